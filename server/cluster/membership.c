#include "cluster/membership.h"

#include "cluster/cluster.h"
#include "cluster/manifest.h"
#include "common/log.h"
#include "common/thread.h"
#include "storage/jetstream/jetstream.h"
#include <sodium.h>

#define RECONNECT_GRACE TL_SECOND           /* for other nodes to reconnect after an outage */
#define STARTUP_RETRY_TIME (15 * TL_SECOND) /* while JetStream may be electing a leader */

enum { RENEWALS_PER_LEASE = 8, RETRY_MS = 50 };

struct tl_membership {
    const tl_cluster *cluster;

    /* Only the renewal thread uses these while it runs. */
    tl_node_record record; /* as last sent */
    bool is_failing;

    tl_thread thread;    /* the renewal thread; its lock guards all fields below */
    tl_node_record node; /* as other threads see it; its instance id is 0 after a lost lease */
    uint64_t lease_valid_until, stable_since;
    tl_cluster_manifest manifest; /* the newest that any thread has read */
    bool has_capacity, must_publish_world, must_renew;
};

static bool world_matches(const tl_membership *self)
{
    return self->must_publish_world || self->node.world_hash == self->manifest.world_hash;
}

tl_membership_status tl_membership_get_status(tl_membership *self)
{
    uv_mutex_lock(&self->thread.lock);
    tl_membership_status membership = {self->node, tl_now() < self->lease_valid_until,
                                       world_matches(self), self->stable_since};
    uv_mutex_unlock(&self->thread.lock);
    return membership;
}

/* The caller holds the lock. */
static void request_renewal(tl_membership *self)
{
    self->must_renew = true;
    uv_cond_signal(&self->thread.wakeup);
}

/* A new node counts this one as alive only after a heartbeat, so one is sent at once. */
static void on_new_instance(void *context)
{
    tl_membership *self = context;
    uv_mutex_lock(&self->thread.lock);
    request_renewal(self);
    uv_mutex_unlock(&self->thread.lock);
}

void tl_membership_set_has_capacity(tl_membership *self, bool has_capacity)
{
    uv_mutex_lock(&self->thread.lock);
    if (self->has_capacity != has_capacity)
        request_renewal(self);
    self->has_capacity = has_capacity;
    uv_mutex_unlock(&self->thread.lock);
}

void tl_membership_set_world_hash(tl_membership *self, uint64_t world_hash)
{
    uv_mutex_lock(&self->thread.lock);
    self->node.world_hash = world_hash;
    self->must_publish_world = true;
    request_renewal(self);
    uv_mutex_unlock(&self->thread.lock);
}

static void update_manifest(tl_membership *self, tl_cluster_manifest manifest)
{
    uv_mutex_lock(&self->thread.lock);
    bool world_matched = world_matches(self);
    if (manifest.revision > self->manifest.revision)
        self->manifest = manifest;
    self->must_publish_world &= self->manifest.world_hash != self->node.world_hash;
    if (world_matched != world_matches(self))
        request_renewal(self);
    if (world_matched && !world_matches(self))
        tl_log(TL_LOG_WARNING, "the cluster has gone on to another world file; this node keeps "
                               "its rooms, and takes no more until it has loaded that file");
    uv_mutex_unlock(&self->thread.lock);
}

static tl_status fetch_manifest(tl_membership *self, tl_cluster_manifest *out, tl_error *err)
{
    tl_status status = tl_cluster_manifest_fetch(self->cluster->nats, out, err);
    if (status == TL_OK && out->is_restoring)
        return tl_fail(err, TL_ERR_VERSION, TL_RESTORING_MESSAGE);
    return status;
}

static tl_status refresh_manifest(tl_membership *self, tl_error *err)
{
    tl_cluster_manifest manifest;
    tl_status status = fetch_manifest(self, &manifest, err);
    if (status == TL_ERR_STORAGE)
        return status;
    update_manifest(self,
                    (tl_cluster_manifest){manifest.revision,
                                          .world_hash = status == TL_OK ? manifest.world_hash : 0});
    if (status == TL_OK && !tl_membership_get_status(self).world_matches)
        return tl_fail(err, TL_ERR_VERSION, "the cluster has another world file");
    return status;
}

tl_status tl_membership_refresh_manifest(tl_membership *self, tl_error *err)
{
    tl_status status = tl_nats_verify_id(self->cluster->nats, err);
    return status == TL_OK ? refresh_manifest(self, err) : status;
}

static void sync_manifest(tl_membership *self)
{
    uv_mutex_lock(&self->thread.lock);
    bool must_publish_world = self->must_publish_world;
    uint64_t world_hash = self->node.world_hash;
    uv_mutex_unlock(&self->thread.lock);
    tl_cluster_manifest manifest;
    if (must_publish_world && fetch_manifest(self, &manifest, NULL) == TL_OK &&
        manifest.world_hash != world_hash)
        tl_cluster_manifest_store(
            self->cluster->nats,
            &(tl_cluster_manifest){manifest.revision, .world_hash = world_hash}, NULL);
    refresh_manifest(self, NULL);
}

static void set_lease_expiry(tl_membership *self, uint64_t time)
{
    uv_mutex_lock(&self->thread.lock);
    self->lease_valid_until = time;
    self->node.instance.id = time ? self->record.instance.id : 0;
    uv_mutex_unlock(&self->thread.lock);
    tl_journal_writer_set_lease_deadline(self->cluster->storage->writer, time);
}

static void begin_instance(tl_membership *self, uint64_t after_revision)
{
    randombytes_buf(&self->record.instance.id, sizeof self->record.instance.id);
    self->record.instance.id |= 1;
    self->record.revision = after_revision;
}

/* This node times its lease from before the write and its peers from after, so the lease always
 * expires here first. */
static tl_status send_record(tl_membership *self, tl_error *err)
{
    tl_node_record *record = &self->record;
    uv_mutex_lock(&self->thread.lock);
    record->world_hash = self->node.world_hash;
    record->accepts_rooms = self->has_capacity && world_matches(self) && !record->gone;
    uv_mutex_unlock(&self->thread.lock);
    record->renewals++;
    uint64_t sent_at = tl_now();
    tl_status status = tl_node_record_store(self->cluster->nats, record, err);
    if (status == TL_OK) {
        tl_peers_update(self->cluster->peers, record, true);
        set_lease_expiry(self, record->gone ? 0 : sent_at + tl_duration(record->lease));
    }
    return status;
}

/* If the stored record has changed, either an earlier renewal succeeded but its acknowledgement was
 * lost, or another node has revoked this instance. */
static tl_status renew(tl_membership *self, tl_error *err)
{
    tl_status status = send_record(self, err);
    tl_node_record found;
    if (status != TL_ERR_REPLACED ||
        (status = tl_node_record_fetch(self->cluster->nats, self->record.instance.name, &found,
                                       err)) != TL_OK)
        return status;
    if (found.instance.id == self->record.instance.id && !found.gone) {
        self->record.revision = found.revision;
        return send_record(self, err);
    }
    if (self->record.gone)
        return TL_OK;
    if (tl_nats_verify_id(self->cluster->nats, err) != TL_OK)
        return TL_ERR_STORAGE;
    if (tl_membership_get_status(self).node.instance.id)
        tl_log(TL_LOG_WARNING, "this node was silent past its lease, and has lost its rooms");
    /* Do this first, so that nothing more is committed. */
    tl_jetstream_mark_all_lost(self->cluster->storage->store);
    set_lease_expiry(self, 0);
    if (!found.gone)
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "another node has taken the name %s",
                       tl_quote(found.instance.name).text);
    begin_instance(self, found.revision);
    return send_record(self, err);
}

/* A node that is cut off receives no heartbeats, so peers' silence counts from `stable_since`. */
static void renew_and_revoke_silent(tl_membership *self)
{
    tl_error why;
    uv_mutex_lock(&self->thread.lock);
    uint64_t unstable_at = self->lease_valid_until - tl_duration(self->record.lease / 2);
    uv_mutex_unlock(&self->thread.lock);
    bool failed = renew(self, &why) != TL_OK;
    if (failed && !self->is_failing)
        tl_log(TL_LOG_WARNING, "cannot renew this node's lease: %s; rooms pause when it runs out",
               why.message);
    else if (self->is_failing && !failed)
        tl_log(TL_LOG_INFO, "this node has its lease again");

    uv_mutex_lock(&self->thread.lock);
    if (failed || self->is_failing || tl_now() > unstable_at)
        self->stable_since = tl_now() + RECONNECT_GRACE;
    uint64_t since = self->stable_since;
    uv_mutex_unlock(&self->thread.lock);
    self->is_failing = failed;
    tl_peers_revoke_silent(self->cluster->peers, self->record.instance.name, since);
}

/* Sets the estimate of NATS's clock from the timestamp of the renewal just stored. */
static tl_status sync_clock(tl_membership *self, tl_error *err)
{
    tl_node_record stored;
    tl_status status =
        tl_node_record_fetch(self->cluster->nats, self->record.instance.name, &stored, err);
    if (status == TL_OK && stored.revision)
        tl_nats_set_time(self->cluster->nats, stored.stored_at);
    return status;
}

static void run_renewal_thread(void *context)
{
    tl_membership *self = context;
    uint64_t period = tl_duration(self->record.lease / RENEWALS_PER_LEASE), manifest_due = 0;
    uv_mutex_lock(&self->thread.lock);
    while (!self->thread.stopping) {
        bool manifest_is_due = self->must_publish_world || tl_now() >= manifest_due;
        self->must_renew = false;
        uv_mutex_unlock(&self->thread.lock);
        renew_and_revoke_silent(self);
        if (manifest_is_due && !self->is_failing) {
            sync_clock(self, NULL);
            sync_manifest(self);
            manifest_due = tl_now() + TL_SECOND;
        }
        uv_mutex_lock(&self->thread.lock);
        if (!self->must_renew)
            tl_thread_wait(&self->thread, period);
    }
    uv_mutex_unlock(&self->thread.lock);
}

/* The previous node with this name may be alive, or may have just crashed. Watching its record for
 * one lease period tells which. */
static tl_status claim_name(tl_membership *self, tl_error *err)
{
    const tl_cluster *cluster = self->cluster;
    tl_node_record first, found;
    tl_status status = tl_node_record_fetch(cluster->nats, self->record.instance.name, &first, err);
    found = first;
    uint64_t due = tl_now() + tl_duration(first.lease);
    /* An earlier attempt may have stored the record, although its acknowledgement was lost. */
    bool is_own = first.instance.id == self->record.instance.id;
    while (status == TL_OK && !found.gone && !is_own && tl_now() < due) {
        uv_sleep(RETRY_MS);
        status = tl_node_record_fetch(cluster->nats, self->record.instance.name, &found, err);
        if (status == TL_OK && !found.gone && found.revision != first.revision)
            return tl_fail(err, TL_ERR_DUPLICATE_NAME,
                           "the node at %s is named %s too; give each its own --node",
                           found.address, tl_quote(found.instance.name).text);
    }
    if (status != TL_OK)
        return status;
    begin_instance(self, found.revision);
    return send_record(self, err);
}

static tl_status check_format(tl_membership *self, tl_error *err)
{
    return fetch_manifest(self, &(tl_cluster_manifest){0}, err);
}

/* Runs after the node's record is stored, so of two nodes starting together, one sees the other. */
static tl_status agree_on_world(tl_membership *self, tl_error *err)
{
    const tl_cluster *cluster = self->cluster;
    uint64_t world_hash = tl_membership_get_status(self).node.world_hash;
    tl_cluster_manifest manifest;
    tl_status status = fetch_manifest(self, &manifest, err);
    if (status == TL_OK)
        status = tl_peers_fetch_all(cluster->peers, err);
    if (status != TL_OK || (manifest.world_hash == world_hash && !manifest.is_outdated))
        return status;
    tl_node_record other;
    tl_peer_liveness liveness = TL_PEER_GONE;
    while (manifest.world_hash != world_hash && !cluster->config->replace_world &&
           (liveness = tl_peers_find_by_world(cluster->peers, manifest.world_hash, &other)) ==
               TL_PEER_SILENT) {
        if (!tl_membership_get_status(self).has_lease)
            return tl_nats_failure(NATS_TIMEOUT, err);
        uv_sleep(RETRY_MS);
    }
    if (liveness == TL_PEER_ALIVE)
        return tl_fail(err, TL_ERR_VERSION,
                       "node %s runs a different world file; give all nodes the same one, or "
                       "start this one with --replace-world",
                       tl_quote(other.instance.name).text);
    status = tl_cluster_manifest_store(
        cluster->nats, &(tl_cluster_manifest){manifest.revision, .world_hash = world_hash}, err);
    if (status == TL_OK && manifest.is_outdated)
        tl_log(TL_LOG_INFO,
               "the cluster now has format %d; older nodes keep their rooms, and take no more",
               TL_CLUSTER_FORMAT);
    return status;
}

/* Waits until this is announced, so another node can be drained as soon as this one is ready. */
static void start_accepting_rooms(tl_membership *self)
{
    tl_membership_set_has_capacity(self, true);
    tl_node_instance instance = tl_membership_get_status(self).node.instance;
    tl_node_record seen = {0};
    for (uint64_t due = tl_now() + TL_SECOND; !seen.accepts_rooms && tl_now() < due; uv_sleep(1))
        tl_peers_liveness(self->cluster->peers, &instance, &seen);
}

static tl_status retry(tl_membership *self, tl_status (*attempt)(tl_membership *, tl_error *),
                       tl_error *err)
{
    for (uint64_t due = tl_now() + STARTUP_RETRY_TIME;; uv_sleep(RETRY_MS)) {
        tl_status status = attempt(self, err);
        if ((status != TL_ERR_STORAGE && status != TL_ERR_REPLACED) || tl_now() > due)
            return status;
    }
}

tl_status tl_membership_join(tl_cluster *cluster, const tl_node_record *node, tl_error *err)
{
    tl_membership *self = cluster->membership = TL_NEW(tl_membership, 1);
    *self = (tl_membership){cluster, .record = *node, .node = *node};
    tl_thread_init(&self->thread);
    tl_status status = retry(self, check_format, err);
    if (status == TL_OK)
        status = retry(self, claim_name, err);
    if (status == TL_OK)
        status = retry(self, sync_clock, err);
    if (status != TL_OK)
        return status;

    tl_peers_on_new_instance(cluster->peers, on_new_instance, self);
    tl_thread_start(&self->thread, run_renewal_thread, self);
    status = retry(self, agree_on_world, err);
    if (status == TL_OK)
        status = retry(self, tl_membership_refresh_manifest, err);
    if (status == TL_OK)
        start_accepting_rooms(self);
    return status;
}

void tl_membership_leave(tl_membership *self)
{
    if (!self->thread.is_running)
        return;
    tl_peers_on_new_instance(self->cluster->peers, NULL, NULL);
    tl_thread_stop(&self->thread);

    tl_error why;
    self->record.gone = true;
    if (renew(self, &why) != TL_OK)
        tl_log(TL_LOG_WARNING, "cannot hand the rooms over: %s; they wait for the lease to run out",
               why.message);
}

void tl_membership_destroy(tl_membership *self)
{
    if (!self)
        return;
    tl_membership_leave(self);
    tl_thread_release(&self->thread);
    free(self);
}
