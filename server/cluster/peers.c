#include "cluster/peers.h"

#include "common/log.h"
#include <sodium.h>

#define KEEP_GONE_PEER (600 * TL_SECOND)

enum { FETCH_INTERVAL_MS = 100 };

typedef struct peer {
    tl_node_record node;
    uint64_t seen_at; /* when this revision was first seen, which is after it was written */
    bool has_renewed; /* it was seen to renew its lease, and not merely found in the bucket */
} peer;

struct tl_peers {
    tl_nats *nats;
    tl_nats_subscription *heartbeats;
    uv_mutex_t lock;
    TL_ARRAY(peer) all;
    tl_node_instances departed;
    void (*on_new_instance)(void *context);
    void *context;
};

static peer *find_peer(tl_peers *self, const char *name)
{
    TL_EACH (known, self->all)
        if (strcmp(known->node.instance.name, name) == 0)
            return known;
    return NULL;
}

void tl_peers_update(tl_peers *self, const tl_node_record *node, bool is_heartbeat)
{
    uv_mutex_lock(&self->lock);
    peer *known = find_peer(self, node->instance.name);
    if (is_heartbeat && self->on_new_instance &&
        (!known || !known->has_renewed || known->node.instance.id != node->instance.id))
        self->on_new_instance(self->context);
    if (!known) {
        TL_PUSH(self->all, (peer){*node, tl_now(), is_heartbeat});
    } else if (node->revision > known->node.revision || node->revision == 0) {
        bool is_same_instance = node->instance.id == known->node.instance.id;
        if (!known->node.gone && (node->gone || !is_same_instance))
            TL_PUSH(self->departed, known->node.instance);
        *known = (peer){*node, tl_now(), is_heartbeat || is_same_instance};
    } else {
        known->has_renewed |= is_heartbeat && node->instance.id == known->node.instance.id;
    }
    uv_mutex_unlock(&self->lock);
}

static void on_heartbeat(natsConnection *connection, natsSubscription *subscription,
                         natsMsg *heartbeat, void *context)
{
    (void)connection, (void)subscription;
    tl_node_record node;
    if (tl_heartbeat_read(heartbeat, &node))
        tl_peers_update(context, &node, true);
    natsMsg_Destroy(heartbeat);
}

tl_peers *tl_peers_create(tl_nats *nats)
{
    tl_peers *self = TL_NEW(tl_peers, 1);
    self->nats = nats;
    tl_mutex_init(&self->lock);
    self->heartbeats =
        tl_nats_subscribe(nats, tl_heartbeat_subject(nats).text, NULL, on_heartbeat, self);
    return self;
}

void tl_peers_on_new_instance(tl_peers *self, void (*call)(void *context), void *context)
{
    uv_mutex_lock(&self->lock);
    self->on_new_instance = call;
    self->context = context;
    uv_mutex_unlock(&self->lock);
}

void tl_peers_destroy(tl_peers *self)
{
    tl_nats_subscription_close(self->heartbeats);
    uv_mutex_destroy(&self->lock);
    free(self->all.items);
    free(self->departed.items);
    free(self);
}

/* A peer counts as silent after three missed heartbeats, so that no more clients are sent to it. */
static tl_peer_liveness liveness_of(const peer *known, uint64_t now)
{
    if (known->node.gone)
        return TL_PEER_GONE;
    bool is_recent = now < known->seen_at + tl_duration(known->node.lease * 3 / 8);
    return known->has_renewed && is_recent ? TL_PEER_ALIVE : TL_PEER_SILENT;
}

tl_peer_liveness tl_peers_liveness(tl_peers *self, const tl_node_instance *holder,
                                   tl_node_record *out)
{
    uv_mutex_lock(&self->lock);
    const peer *known = find_peer(self, holder->name);
    bool is_known = known && known->node.instance.id == holder->id;
    tl_peer_liveness liveness = is_known ? liveness_of(known, tl_now()) : TL_PEER_UNKNOWN;
    if (is_known && out)
        *out = known->node;
    uv_mutex_unlock(&self->lock);
    return liveness;
}

static tl_status fetch_peer(tl_peers *self, const char *name, tl_node_record *out, tl_error *err)
{
    tl_status status = tl_node_record_fetch(self->nats, name, out, err);
    if (status == TL_OK)
        tl_peers_update(self, out, false);
    return status;
}

tl_status tl_peers_fetch_liveness(tl_peers *self, const tl_node_instance *holder,
                                  tl_peer_liveness *out, tl_error *err)
{
    *out = holder->id ? tl_peers_liveness(self, holder, NULL) : TL_PEER_GONE;
    tl_node_record node;
    /* Clients redirected by a node that has just left may arrive before its last heartbeat does. */
    if (*out == TL_PEER_ALIVE && fetch_peer(self, holder->name, &node, NULL) == TL_OK)
        *out = tl_peers_liveness(self, holder, NULL);
    if (*out != TL_PEER_UNKNOWN)
        return TL_OK;
    tl_status status = fetch_peer(self, holder->name, &node, err);
    *out = node.gone || node.instance.id != holder->id ? TL_PEER_GONE : TL_PEER_SILENT;
    return status;
}

tl_status tl_peers_fetch_all(tl_peers *self, tl_error *err)
{
    tl_strings keys;
    tl_status status = tl_nats_list(self->nats, TL_BUCKET_NODES,
                                    self->nats->prefixes[TL_BUCKET_NODES], &keys, err);
    char name[TL_MAX_NAME + 1];
    tl_node_record node;
    for (size_t i = 0; i < keys.count && status == TL_OK; i++)
        if (tl_nats_unescape(keys.items[i], name))
            status = fetch_peer(self, name, &node, err);
    tl_strings_release(&keys);
    return status;
}

/* Copies a live node to `out`, if there is one. Returns whether any lease is unexpired. */
static bool pick_alive(tl_peers *self, tl_node_record *out)
{
    bool any_lease_left = false;
    uv_mutex_lock(&self->lock);
    TL_EACH (known, self->all) {
        if (liveness_of(known, tl_now()) == TL_PEER_ALIVE)
            *out = known->node;
        any_lease_left |=
            !known->node.gone && tl_now() < known->seen_at + tl_duration(known->node.lease);
    }
    uv_mutex_unlock(&self->lock);
    return any_lease_left;
}

tl_status tl_peers_find_alive(tl_nats *nats, tl_node_record *out, tl_error *err)
{
    tl_peers *self = tl_peers_create(nats);
    tl_status status = tl_peers_fetch_all(self, err);
    *out = (tl_node_record){.gone = true};
    while (status == TL_OK && pick_alive(self, out) && out->gone) {
        uv_sleep(FETCH_INTERVAL_MS);
        status = tl_peers_fetch_all(self, err);
    }
    tl_peers_destroy(self);
    return status;
}

/* Marks the node as gone. The write fails if the node did renew and only its heartbeat was lost. */
static void revoke(tl_peers *self, tl_node_record node)
{
    node.gone = true;
    node.accepts_rooms = false;
    tl_status status = tl_node_record_store(self->nats, &node, NULL);
    if (status == TL_OK) {
        tl_peers_update(self, &node, true);
        tl_log(TL_LOG_WARNING, "node %s has been silent for %g s, and loses its rooms",
               tl_quote(node.instance.name).text, node.lease);
    } else if (status == TL_ERR_REPLACED) {
        fetch_peer(self, node.instance.name, &(tl_node_record){0}, NULL);
    }
}

void tl_peers_revoke_silent(tl_peers *self, const char *own_name, uint64_t since)
{
    TL_ARRAY(tl_node_record) silent = {0};
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    for (size_t i = self->all.count; i-- > 0;) {
        peer *known = &self->all.items[i];
        uint64_t began = known->seen_at > since ? known->seen_at : since;
        if (known->node.gone && now > began + KEEP_GONE_PEER)
            *known = self->all.items[--self->all.count];
        else if (!known->node.gone && now > began + tl_duration(known->node.lease) &&
                 strcmp(known->node.instance.name, own_name) != 0)
            TL_PUSH(silent, known->node);
    }
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < silent.count; i++)
        revoke(self, silent.items[i]);
    free(silent.items);
}

/* Rendezvous hashing: every node has a score for each room, and the highest score wins. */
static uint64_t rendezvous_score(const tl_node_record *node, const char *room)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = {0}, hash[crypto_shorthash_BYTES];
    for (size_t i = 0; i < sizeof node->instance.id; i++)
        key[i] = (uint8_t)(node->instance.id >> 8 * i);
    crypto_shorthash(hash, (const uint8_t *)room, strlen(room), key);
    uint64_t score = 0;
    for (size_t i = 0; i < sizeof hash; i++)
        score = score << 8 | hash[i];
    return score | 1;
}

bool tl_peers_choose_successor(tl_peers *self, const char *room, const char *except,
                               tl_node_record *out)
{
    uint64_t highest = 0;
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    TL_EACH (known, self->all) {
        if (!known->node.accepts_rooms || liveness_of(known, now) != TL_PEER_ALIVE ||
            (except && strcmp(known->node.instance.name, except) == 0))
            continue;
        uint64_t score = rendezvous_score(&known->node, room);
        if (score > highest) {
            highest = score;
            *out = known->node;
        }
    }
    uv_mutex_unlock(&self->lock);
    return highest > 0;
}

tl_peer_liveness tl_peers_find_by_world(tl_peers *self, uint64_t world_hash, tl_node_record *out)
{
    tl_peer_liveness best = TL_PEER_GONE;
    uv_mutex_lock(&self->lock);
    TL_EACH (known, self->all) {
        tl_peer_liveness liveness = liveness_of(known, tl_now());
        if (known->node.world_hash == world_hash && liveness < best) {
            best = liveness;
            *out = known->node;
        }
    }
    uv_mutex_unlock(&self->lock);
    return best;
}

void tl_peers_take_departed(tl_peers *self, tl_node_instances *onto)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->departed.count; i++)
        TL_PUSH(*onto, self->departed.items[i]);
    self->departed.count = 0;
    uv_mutex_unlock(&self->lock);
}

tl_peers_summary tl_peers_summarize(tl_peers *self)
{
    tl_peers_summary summary = {.lowest_instance_id = UINT64_MAX};
    uv_mutex_lock(&self->lock);
    TL_EACH (known, self->all) {
        const tl_node_record *node = &known->node;
        if (node->gone)
            continue;
        summary.nodes++;
        if (node->instance.id < summary.lowest_instance_id)
            summary.lowest_instance_id = node->instance.id;
        summary.history = node->history > summary.history ? node->history : summary.history;
    }
    uv_mutex_unlock(&self->lock);
    return summary;
}
