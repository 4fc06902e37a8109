#include "cluster/peers.h"

#include "common/log.h"
#include "common/loop.h"
#include <sodium.h>

#define MOURNING (600 * TL_SECOND) /* for which a node that is gone stays in the table */

enum { ROLL_INTERVAL_MS = 100 };

typedef struct peer {
    tl_node node;
    uint64_t heard_at; /* of this revision, and so no sooner than it was written */
    bool is_proven;    /* it was seen to renew its lease, and not only found in the bucket */
} peer;

struct tl_peers {
    tl_nats *nats;
    tl_listener *pulses;
    uv_mutex_t lock;
    TL_ARRAY(peer) all;
    tl_holders departed;
    void (*on_newcomer)(void *context);
    void *context;
};

static peer *named(tl_peers *self, const char *name)
{
    for (size_t i = 0; i < self->all.count; i++)
        if (strcmp(self->all.items[i].node.id.name, name) == 0)
            return &self->all.items[i];
    return NULL;
}

static void note(tl_peers *self, const tl_node *node, bool is_fresh)
{
    uv_mutex_lock(&self->lock);
    peer *known = named(self, node->id.name);
    if (is_fresh && self->on_newcomer &&
        (!known || !known->is_proven || known->node.id.run != node->id.run))
        self->on_newcomer(self->context);
    if (!known) {
        TL_PUSH(self->all, (peer){*node, tl_now(), is_fresh});
    } else if (node->revision > known->node.revision || node->revision == 0) {
        bool is_same_run = node->id.run == known->node.id.run;
        if (!known->node.gone && (node->gone || !is_same_run))
            TL_PUSH(self->departed, known->node.id);
        *known = (peer){*node, tl_now(), is_fresh || is_same_run};
    } else {
        known->is_proven |= is_fresh && node->id.run == known->node.id.run;
    }
    uv_mutex_unlock(&self->lock);
}

void tl_peers_note(tl_peers *self, const tl_node *node)
{
    note(self, node, true);
}

static void on_pulse(natsConnection *connection, natsSubscription *subscription, natsMsg *pulse,
                     void *context)
{
    (void)connection, (void)subscription;
    tl_node node;
    if (tl_pulse_read(pulse, &node))
        note(context, &node, true);
    natsMsg_Destroy(pulse);
}

tl_peers *tl_peers_listen(tl_nats *nats)
{
    tl_peers *self = TL_NEW(tl_peers, 1);
    self->nats = nats;
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    self->pulses = tl_listener_open(nats, tl_pulse_subject(nats).text, NULL, on_pulse, self);
    return self;
}

void tl_peers_on_newcomer(tl_peers *self, void (*call)(void *context), void *context)
{
    uv_mutex_lock(&self->lock);
    self->on_newcomer = call;
    self->context = context;
    uv_mutex_unlock(&self->lock);
}

void tl_peers_destroy(tl_peers *self)
{
    tl_listener_close(self->pulses);
    uv_mutex_destroy(&self->lock);
    free(self->all.items);
    free(self->departed.items);
    free(self);
}

/* A few missed pulses are enough to send no more clients there. */
static tl_standing standing_of(const peer *known, uint64_t now)
{
    if (known->node.gone)
        return TL_GONE;
    bool is_recent = now < known->heard_at + tl_duration(known->node.lease * 3 / 8);
    return known->is_proven && is_recent ? TL_ALIVE : TL_SILENT;
}

tl_standing tl_peers_standing(tl_peers *self, const tl_holder *holder, tl_node *out)
{
    uv_mutex_lock(&self->lock);
    const peer *known = named(self, holder->name);
    bool is_known = known && known->node.id.run == holder->run;
    tl_standing standing = is_known ? standing_of(known, tl_now()) : TL_UNHEARD_OF;
    if (is_known && out)
        *out = known->node;
    uv_mutex_unlock(&self->lock);
    return standing;
}

static tl_status look_up(tl_peers *self, const char *name, tl_node *out, tl_error *err)
{
    tl_status status = tl_node_fetch(self->nats, name, out, err);
    if (status == TL_OK)
        note(self, out, false);
    return status;
}

tl_status tl_peers_inquire(tl_peers *self, const tl_holder *holder, tl_standing *out, tl_error *err)
{
    *out = holder->run ? tl_peers_standing(self, holder, NULL) : TL_GONE;
    tl_node node;
    /* The clients of a node that has resigned may be here before its last pulse. */
    if (*out == TL_ALIVE && look_up(self, holder->name, &node, NULL) == TL_OK)
        *out = tl_peers_standing(self, holder, NULL);
    if (*out != TL_UNHEARD_OF)
        return TL_OK;
    tl_status status = look_up(self, holder->name, &node, err);
    *out = node.gone || node.id.run != holder->run ? TL_GONE : TL_SILENT;
    return status;
}

tl_status tl_peers_call_roll(tl_peers *self, tl_error *err)
{
    tl_keys keys;
    tl_status status =
        tl_nats_list(self->nats, TL_BUCKET_NODES, self->nats->roots[TL_BUCKET_NODES], &keys, err);
    char name[TL_MAX_NAME + 1];
    tl_node node;
    for (size_t i = 0; i < keys.count && status == TL_OK; i++)
        if (tl_unescape(keys.items[i], name))
            status = look_up(self, name, &node, err);
    tl_keys_release(&keys);
    return status;
}

/* Returns whether a node that has not been heard may still be. */
static bool pick_alive(tl_peers *self, tl_node *out)
{
    bool is_open = false;
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->all.count; i++) {
        const peer *known = &self->all.items[i];
        if (standing_of(known, tl_now()) == TL_ALIVE)
            *out = known->node;
        is_open |= !known->node.gone && tl_now() < known->heard_at + tl_duration(known->node.lease);
    }
    uv_mutex_unlock(&self->lock);
    return is_open;
}

tl_status tl_peers_find_alive(tl_nats *nats, tl_node *out, tl_error *err)
{
    tl_peers *self = tl_peers_listen(nats);
    tl_status status = tl_peers_call_roll(self, err);
    *out = (tl_node){.gone = true};
    while (status == TL_OK && pick_alive(self, out) && out->gone) {
        uv_sleep(ROLL_INTERVAL_MS);
        status = tl_peers_call_roll(self, err);
    }
    tl_peers_destroy(self);
    return status;
}

/* It fails if the node has renewed its lease after all, and only its pulse was lost. */
static void revoke(tl_peers *self, tl_node node)
{
    node.gone = true;
    node.open = false;
    tl_status status = tl_node_store(self->nats, &node, NULL);
    if (status == TL_OK) {
        note(self, &node, true);
        tl_log(TL_LOG_WARNING, "node %s has been silent for %g s, and loses its rooms",
               tl_quote(node.id.name).text, node.lease);
    } else if (status == TL_ERR_REPLACED) {
        look_up(self, node.id.name, &(tl_node){0}, NULL);
    }
}

void tl_peers_revoke_silent(tl_peers *self, const char *own_name, uint64_t since)
{
    TL_ARRAY(tl_node) silent = {0};
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    for (size_t i = self->all.count; i-- > 0;) {
        peer *known = &self->all.items[i];
        uint64_t began = known->heard_at > since ? known->heard_at : since;
        if (known->node.gone && now > began + MOURNING)
            *known = self->all.items[--self->all.count];
        else if (!known->node.gone && now > began + tl_duration(known->node.lease) &&
                 strcmp(known->node.id.name, own_name) != 0)
            TL_PUSH(silent, known->node);
    }
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < silent.count; i++)
        revoke(self, silent.items[i]);
    free(silent.items);
}

/* Rendezvous hashing: each node draws a lot for each room, and the highest wins. */
static uint64_t lot_of(const tl_node *node, const char *room)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = {0}, hash[crypto_shorthash_BYTES];
    for (size_t i = 0; i < sizeof node->id.run; i++)
        key[i] = (uint8_t)(node->id.run >> 8 * i);
    crypto_shorthash(hash, (const uint8_t *)room, strlen(room), key);
    uint64_t lot = 0;
    for (size_t i = 0; i < sizeof hash; i++)
        lot = lot << 8 | hash[i];
    return lot | 1;
}

bool tl_peers_heir(tl_peers *self, const char *room, const char *except, tl_node *out)
{
    uint64_t highest = 0;
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    for (size_t i = 0; i < self->all.count; i++) {
        const peer *known = &self->all.items[i];
        if (!known->node.open || standing_of(known, now) != TL_ALIVE ||
            (except && strcmp(known->node.id.name, except) == 0))
            continue;
        uint64_t lot = lot_of(&known->node, room);
        if (lot > highest) {
            highest = lot;
            *out = known->node;
        }
    }
    uv_mutex_unlock(&self->lock);
    return highest > 0;
}

tl_standing tl_peers_with_world(tl_peers *self, uint64_t world, tl_node *out)
{
    tl_standing best = TL_GONE;
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->all.count; i++) {
        tl_standing standing = standing_of(&self->all.items[i], tl_now());
        if (self->all.items[i].node.world == world && standing < best) {
            best = standing;
            *out = self->all.items[i].node;
        }
    }
    uv_mutex_unlock(&self->lock);
    return best;
}

void tl_peers_take_departed(tl_peers *self, tl_holders *onto)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->departed.count; i++)
        TL_PUSH(*onto, self->departed.items[i]);
    self->departed.count = 0;
    uv_mutex_unlock(&self->lock);
}

tl_census tl_peers_count(tl_peers *self)
{
    tl_census census = {.lowest_run = UINT64_MAX};
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->all.count; i++) {
        const tl_node *node = &self->all.items[i].node;
        if (node->gone)
            continue;
        census.nodes++;
        census.lowest_run = node->id.run < census.lowest_run ? node->id.run : census.lowest_run;
        census.history = node->history > census.history ? node->history : census.history;
    }
    uv_mutex_unlock(&self->lock);
    return census;
}
