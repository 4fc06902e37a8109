#include "cluster/room_ownership.h"

#include "common/loop.h"
#include "common/packets.h"
#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"

#define RETRY_INTERVAL (100 * TL_MILLISECOND)
#define IDLE_TIME TL_SECOND           /* how long a closed room's lease is kept */
#define MAX_WAIT_IN_OUTAGE TL_SECOND  /* how long a lookup waits while NATS is unreachable */
#define TAKEOVER_TIME (3 * TL_SECOND) /* how long a lookup waits past a silent owner's lease */

enum { POLL_MS = 50, POLLS_PER_CURSOR_SAVE = 10 };

/* A room that this node owns or is looking for. At most one task runs for it at a time. */
struct tl_tracked_room {
    tl_nats_task task;
    tl_room_ownership *ownership;
    size_t index;
    TL_ARRAY(tl_room_lookup *) lookups;
    bool is_busy;
    uint64_t retry_at, used_at;
    double awaited_lease; /* the silent owner's lease period, in seconds */
    tl_error wait_reason; /* why the lookups are still waiting */
    tl_room_log *log;

    /* Only the task uses these while `is_busy` is set. */
    tl_room_lease lease;
    tl_peer_liveness liveness; /* of the lease's holder */
    tl_room_log *opened_log;
    tl_status status;
    tl_error why;

    char room[];
};

static void advance(tl_tracked_room *self);

static bool is_held(const tl_tracked_room *self)
{
    return self && self->log && !tl_room_log_is_lost(self->log) &&
           self->ownership->stage == TL_NODE_SERVING &&
           tl_cluster_check_lease(self->ownership->cluster, NULL) == TL_OK;
}

bool tl_room_ownership_is_held(tl_room_ownership *ownership, const char *room)
{
    return is_held(tl_name_map_get(&ownership->by_name, room));
}

bool tl_room_ownership_is_lost(const tl_room_ownership *ownership, const char *room)
{
    const tl_tracked_room *self = tl_name_map_get(&ownership->by_name, room);
    return self && self->log && tl_room_log_is_lost(self->log);
}

bool tl_room_ownership_was_deleted(const tl_room_ownership *ownership, const char *room)
{
    const tl_tracked_room *self = tl_name_map_get(&ownership->by_name, room);
    return self && self->log && tl_room_log_was_deleted(self->log);
}

static bool has_capacity(const tl_room_ownership *ownership, const char *room)
{
    return ownership->stage == TL_NODE_SERVING &&
           ownership->callbacks->has_capacity(ownership->context, room,
                                              ownership->rooms_being_acquired);
}

typedef bool lookup_filter(const tl_tracked_room *self, const tl_room_lookup *lookup);

/* Finishes the cancelled lookups and those that pass the filter; with a NULL filter, all of them.
 * They are removed from the list first, because a callback may add a new lookup. */
static void finish_lookups(tl_tracked_room *self, lookup_filter *filter,
                           const tl_room_lookup_result *result)
{
    TL_ARRAY(tl_room_lookup *) chosen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->lookups.count; i++) {
        tl_room_lookup *lookup = self->lookups.items[i];
        if (!lookup->def.on_result || !filter || filter(self, lookup))
            TL_PUSH(chosen, lookup);
        else
            self->lookups.items[kept++] = lookup;
    }
    self->lookups.count = kept;
    TL_EACH (lookup, chosen)
        tl_room_lookup_on_resolved(*lookup, result);
    free(chosen.items);
}

static void redirect_to_successor(tl_tracked_room *self, tl_status otherwise, const char *message)
{
    const tl_cluster *cluster = self->ownership->cluster;
    tl_room_lookup_result result = {.status = TL_ERR_REDIRECT};
    if (!tl_peers_choose_successor(cluster->peers, self->room, cluster->config->node,
                                   &result.owner))
        result.status = tl_fail(&result.why, otherwise, "%s", message);
    finish_lookups(self, NULL, &result);
}

static void begin_task(tl_tracked_room *self, tl_nats_task_fn *work, tl_nats_task_fn *done)
{
    self->is_busy = true;
    self->task = (tl_nats_task){work, .done = done};
    tl_room_ownership_submit_task(self->ownership, tl_hash_text(self->room), &self->task);
}

static void end_task(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    self->is_busy = false;
    if (self->status == TL_ERR_STORAGE) {
        self->wait_reason = self->why;
        self->retry_at = tl_now() + RETRY_INTERVAL;
    }
    advance(self);
    tl_room_ownership_task_done(ownership);
}

static void acquire(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_cluster *cluster = self->ownership->cluster;
    self->opened_log = NULL;
    tl_status status = tl_cluster_check_lease(cluster, &self->why);
    if (status == TL_OK)
        status = tl_membership_refresh_manifest(cluster->membership, &self->why);
    if (status == TL_OK)
        status = tl_room_lease_acquire(cluster->nats, self->room, &self->lease, &self->why);
    if (status == TL_OK)
        status =
            tl_jetstream_claim(cluster->storage->store, self->room, &self->opened_log, &self->why);
    tl_webhook *webhook = self->ownership->webhook;
    if (status == TL_OK && webhook &&
        (status = tl_webhook_load_backlog(webhook, self->room, &self->why)) != TL_OK) {
        tl_room_log_close(self->opened_log);
        self->opened_log = NULL;
    }
    self->status = status;
}

static void on_acquired(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    ownership->rooms_being_acquired--;
    uint64_t instance_id =
        tl_membership_get_status(ownership->cluster->membership).node.instance.id;
    if (self->opened_log && self->lease.holder.id != instance_id)
        tl_room_log_close(self->opened_log);
    else
        self->log = self->opened_log;
    if (self->log && ownership->webhook)
        tl_webhook_set_cursor(ownership->webhook, self->room, tl_room_log_delivered(self->log));
    self->used_at = tl_now();
    self->lease.holder.id = self->log ? instance_id : 0;
    end_task(task);
}

static bool may_not_open(const tl_tracked_room *self, const tl_room_lookup *lookup)
{
    (void)self;
    return !lookup->def.may_open;
}

/* For a room that has no live owner. Returns whether this node has started to acquire it. */
static bool acquire_or_redirect(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    finish_lookups(self, may_not_open, &(tl_room_lookup_result){.status = TL_ERR_NOT_FOUND});
    tl_membership_status membership = tl_membership_get_status(ownership->cluster->membership);
    if (self->lookups.count == 0 || !membership.has_lease)
        return false;
    if (!membership.world_matches) {
        redirect_to_successor(
            self, TL_ERR_FULL,
            "this node has a different world file from the cluster's, and no other has space");
    } else if (!has_capacity(ownership, self->room)) {
        redirect_to_successor(self, TL_ERR_FULL, "every node is full (--max-rooms, --max-clients)");
    } else {
        ownership->rooms_being_acquired++;
        self->lease.holder = membership.node.instance;
        begin_task(self, acquire, on_acquired);
        return true;
    }
    return false;
}

/* Also releases a lease in this node's name, which only a half-failed task can have left. */
static void find_owner(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_cluster *cluster = self->ownership->cluster;
    tl_status status = tl_cluster_check_lease(cluster, &self->why);
    if (status == TL_OK)
        status = tl_room_lease_fetch(cluster->nats, self->room, &self->lease, &self->why);
    tl_membership_status membership = tl_membership_get_status(cluster->membership);
    if (status == TL_OK && tl_node_instance_equal(&self->lease.holder, &membership.node.instance)) {
        status = tl_room_lease_release(cluster->nats, self->room, &self->lease, &self->why);
        self->lease = (tl_room_lease){0};
    }
    if (status == TL_OK)
        status = tl_peers_fetch_liveness(cluster->peers, &self->lease.holder, &self->liveness,
                                         &self->why);
    self->status = status;
}

static void on_owner_found(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    tl_room_lookup_result redirect = {.status = TL_ERR_REDIRECT};
    bool is_known = self->status == TL_OK && ownership->stage == TL_NODE_SERVING;
    if (is_known && self->liveness == TL_PEER_GONE) {
        if (acquire_or_redirect(self)) {
            tl_room_ownership_task_done(ownership);
            return;
        }
        self->lease.holder.id = 0;
    } else if (is_known) {
        if (tl_peers_liveness(ownership->cluster->peers, &self->lease.holder, &redirect.owner) ==
            TL_PEER_ALIVE)
            finish_lookups(self, NULL, &redirect);
        self->awaited_lease = redirect.owner.lease;
        tl_fail(&self->wait_reason, TL_ERR_STORAGE, "its owner, node %s, is silent",
                tl_quote(self->lease.holder.name).text);
    }
    end_task(task);
}

static void release_lease(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_cluster *cluster = self->ownership->cluster;
    self->status = tl_cluster_check_lease(cluster, &self->why);
    if (self->status == TL_OK)
        self->status = tl_room_lease_release(cluster->nats, self->room, &self->lease, &self->why);
    self->lease.holder.id = 0;
}

/* Returns whether the webhook has delivered all of the room's events. */
static bool save_webhook_cursor(tl_tracked_room *self)
{
    tl_webhook *webhook = self->ownership->webhook;
    if (!webhook)
        return true;
    tl_event_position cursor;
    bool is_complete = tl_webhook_get_cursor(webhook, self->room, &cursor);
    tl_room_log_set_delivered(self->log, cursor);
    return is_complete;
}

static void close_log(tl_tracked_room *self)
{
    tl_room_log_close(self->log);
    self->log = NULL;
    if (self->ownership->webhook)
        tl_webhook_room_moved(self->ownership->webhook, self->room);
}

/* The front end keeps a room open until all its journal entries are stored or dropped, so the log
 * is closed only after the room. */
static void advance_owned_room(tl_tracked_room *self)
{
    const tl_room_ownership *ownership = self->ownership;
    bool is_open = ownership->callbacks->is_room_open(ownership->context, self->room);
    bool is_lost = tl_room_log_is_lost(self->log);
    if (is_open || self->lookups.count > 0)
        self->used_at = tl_now();
    if (is_lost && is_open) {
        ownership->callbacks->evict_room(ownership->context, self->room);
    } else if (is_lost) {
        close_log(self);
        self->lease.holder.id = 0;
    } else if (self->lookups.count > 0 && is_held(self)) {
        finish_lookups(self, NULL, &(tl_room_lookup_result){.status = TL_OK});
    } else if (tl_now() - self->used_at >= IDLE_TIME && is_held(self) &&
               save_webhook_cursor(self) && tl_room_log_is_flushed(self->log)) {
        close_log(self);
        begin_task(self, release_lease, end_task);
    }
}

static bool has_waited_enough(const tl_tracked_room *self, const tl_room_lookup *lookup)
{
    tl_cluster *cluster = self->ownership->cluster;
    double own_lease = cluster->config->lease,
           lease = self->awaited_lease > own_lease ? self->awaited_lease : own_lease;
    uint64_t waited = tl_now() - lookup->began;
    return waited > tl_duration(lease) + TAKEOVER_TIME ||
           (waited > MAX_WAIT_IN_OUTAGE && tl_cluster_check_lease(cluster, NULL) != TL_OK);
}

static void expire_lookups(tl_tracked_room *self)
{
    tl_room_lookup_result result = {.status = TL_ERR_STORAGE};
    if (tl_cluster_check_lease(self->ownership->cluster, &result.why) == TL_OK)
        tl_fail(&result.why, TL_ERR_STORAGE, "the room cannot be had for now: %s",
                self->wait_reason.message[0] ? self->wait_reason.message : "NATS is slow");
    finish_lookups(self, has_waited_enough, &result);
}

/* Starts the room's next task, if any. While the last known owner is silent, lookups just wait. */
static void advance(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    if (ownership->stage == TL_NODE_HANDED_OVER)
        redirect_to_successor(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    if (self->is_busy || ownership->stage != TL_NODE_SERVING)
        return;
    if (self->log)
        advance_owned_room(self);
    if (!self->log && !self->is_busy && self->lookups.count > 0 && tl_now() >= self->retry_at &&
        tl_peers_liveness(ownership->cluster->peers, &self->lease.holder, NULL) != TL_PEER_SILENT)
        begin_task(self, find_owner, on_owner_found);
}

static void destroy(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    tl_name_map_remove(&ownership->by_name, self->room);
    TL_REMOVE_INDEXED(ownership->rooms, self);
    free(self->lookups.items);
    free(self);
}

void tl_room_ownership_resolve(tl_room_ownership *ownership, tl_room_lookup *lookup)
{
    tl_tracked_room *self = tl_name_map_get(&ownership->by_name, lookup->room);
    if (!self) {
        size_t size = strlen(lookup->room) + 1;
        self = tl_must_alloc(calloc(1, sizeof *self + size));
        memcpy(self->room, lookup->room, size);
        self->ownership = ownership;
        self->index = ownership->rooms.count;
        TL_PUSH(ownership->rooms, self);
        tl_name_map_put(&ownership->by_name, self->room, self);
    }
    TL_PUSH(self->lookups, lookup);
    advance(self);
}

void tl_room_ownership_poll(tl_room_ownership *ownership)
{
    for (size_t i = ownership->rooms.count; i-- > 0;) {
        tl_tracked_room *self = ownership->rooms.items[i];
        advance(self);
        if (self->lookups.count > 0 && ownership->stage == TL_NODE_SERVING)
            expire_lookups(self);
        if (!self->log && !self->is_busy && self->lookups.count == 0)
            destroy(self);
    }
}

void tl_room_ownership_save_webhook_cursors(tl_room_ownership *ownership)
{
    for (size_t i = 0; i < ownership->rooms.count; i++)
        if (ownership->rooms.items[i]->log)
            save_webhook_cursor(ownership->rooms.items[i]);
}

void tl_room_ownership_submit_task(tl_room_ownership *ownership, uint64_t hash, tl_nats_task *task)
{
    ownership->pending_tasks++;
    tl_nats_workers_submit(ownership->cluster->workers, hash % TL_GENERAL_NATS_WORKERS, task);
}

void tl_room_ownership_task_done(tl_room_ownership *ownership)
{
    ownership->pending_tasks--;
    tl_handover_continue(ownership);
}

static void open_orphan(void *context, const char *room, const tl_room_lookup_result *result)
{
    tl_room_ownership *ownership = context;
    const tl_tracked_room *self = tl_name_map_get(&ownership->by_name, room);
    if (result->status == TL_OK && tl_room_log_has_room(self->log))
        ownership->callbacks->open_room(ownership->context, room);
}

static void on_orphan(void *context, const char *room)
{
    tl_room_ownership *ownership = context;
    tl_room_lookup_def def = {room, .may_open = true, .on_result = open_orphan,
                              .context = ownership};
    if (ownership->stage == TL_NODE_SERVING)
        tl_room_lookup_submit(tl_room_lookup_create(ownership, &def));
}

static void on_timer(uv_timer_t *timer)
{
    tl_room_ownership *ownership = timer->data;
    tl_room_ownership_poll(ownership);
    if (++ownership->poll_count % POLLS_PER_CURSOR_SAVE == 0)
        tl_room_ownership_save_webhook_cursors(ownership);
    tl_membership_set_has_capacity(ownership->cluster->membership, has_capacity(ownership, NULL));
    tl_orphan_scan_poll(&ownership->orphan_scan);
    tl_cluster_retention_poll(&ownership->retention);
}

tl_room_ownership *tl_room_ownership_create(uv_loop_t *loop, tl_cluster *cluster, tl_access *access,
                                            tl_webhook *webhook,
                                            const tl_room_ownership_callbacks *callbacks,
                                            void *context)
{
    tl_room_ownership *ownership = TL_NEW(tl_room_ownership, 1);
    *ownership = (tl_room_ownership){{0}, cluster, access, webhook, callbacks, .context = context};
    ownership->orphan_scan = (tl_orphan_scan){.cluster = cluster, on_orphan, ownership};
    ownership->retention.cluster = cluster;
    tl_repeat_every(loop, &ownership->timer, POLL_MS, on_timer, ownership);
    return ownership;
}

void tl_room_ownership_destroy(tl_room_ownership *ownership)
{
    for (size_t i = 0; i < ownership->rooms.count; i++) {
        free(ownership->rooms.items[i]->lookups.items);
        free(ownership->rooms.items[i]);
    }
    tl_orphan_scan_release(&ownership->orphan_scan);
    tl_name_map_release(&ownership->by_name);
    free(ownership->rooms.items);
    free(ownership);
}
