#include "cluster/room_ownership.h"

#include "common/packets.h"
#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"

#define RETRY_INTERVAL (100 * TL_MILLISECOND)
#define IDLE_TIME TL_SECOND           /* for which a room that is not open is kept */
#define OUTAGE_PATIENCE TL_SECOND     /* a petition's, while NATS is away */
#define TAKEOVER_TIME (3 * TL_SECOND) /* beyond the lease that it waits out */

enum { BEAT_MS = 50, BEATS_PER_SAVE = 10 };

struct tl_tracked_room {
    tl_nats_task task;
    tl_room_ownership *ownership;
    size_t index;
    TL_ARRAY(tl_room_lookup *) lookups;
    bool is_busy;
    uint64_t retry_at, used_at;
    double awaited_lease; /* seconds; that of a silent owner */
    tl_error trouble;     /* why petitions still wait */
    tl_room_log *book;

    /* The task's, while it is busy. */
    tl_room_lease lease;
    tl_peer_liveness liveness; /* of its holder */
    tl_room_log *claimed;
    tl_status status;
    tl_error why;

    char room[];
};

static void advance(tl_tracked_room *self);

static bool is_held(const tl_tracked_room *self)
{
    return self && self->book && !tl_room_log_is_lost(self->book) &&
           self->ownership->stage == TL_NODE_SERVING &&
           tl_cluster_check_lease(self->ownership->cluster, NULL) == TL_OK;
}

bool tl_room_ownership_is_held(tl_room_ownership *ownership, const char *room)
{
    return is_held(tl_name_map_get(&ownership->by_name, room));
}

tl_room_log *tl_room_ownership_log(const tl_room_ownership *ownership, const char *room)
{
    return ((const tl_tracked_room *)tl_name_map_get(&ownership->by_name, room))->book;
}

bool tl_room_ownership_was_deleted(const tl_room_ownership *ownership, const char *room)
{
    const tl_tracked_room *self = tl_name_map_get(&ownership->by_name, room);
    return self && self->book && tl_room_log_was_deleted(self->book);
}

static bool has_space(const tl_room_ownership *ownership, const char *room)
{
    return ownership->stage == TL_NODE_SERVING &&
           ownership->callbacks->has_space(ownership->context, room,
                                           ownership->rooms_being_acquired);
}

typedef bool petition_test(const tl_tracked_room *self, const tl_room_lookup *lookup);

/* Those that pass the test, or without one all. An answer may bring a new petition. */
static void answer(tl_tracked_room *self, petition_test *test, const tl_room_lookup_result *result)
{
    TL_ARRAY(tl_room_lookup *) chosen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->lookups.count; i++) {
        tl_room_lookup *lookup = self->lookups.items[i];
        if (!lookup->def.answer || !test || test(self, lookup))
            TL_PUSH(chosen, lookup);
        else
            self->lookups.items[kept++] = lookup;
    }
    self->lookups.count = kept;
    for (size_t i = 0; i < chosen.count; i++)
        tl_room_lookup_on_resolved(chosen.items[i], result);
    free(chosen.items);
}

static void send_elsewhere(tl_tracked_room *self, tl_status otherwise, const char *message)
{
    const tl_cluster *cluster = self->ownership->cluster;
    tl_room_lookup_result result = {.status = TL_ERR_REDIRECT};
    if (!tl_peers_choose_successor(cluster->peers, self->room, cluster->config->node,
                                   &result.owner))
        result.status = tl_fail(&result.why, otherwise, "%s", message);
    answer(self, NULL, &result);
}

static void begin_task(tl_tracked_room *self, tl_nats_task_step *work, tl_nats_task_step *done)
{
    self->is_busy = true;
    self->task = (tl_nats_task){work, .done = done};
    tl_room_ownership_submit_task(
        self->ownership, tl_nats_worker_for_key(self->room, strlen(self->room)), &self->task);
}

static void end_task(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    self->is_busy = false;
    if (self->status == TL_ERR_STORAGE) {
        self->trouble = self->why;
        self->retry_at = tl_now() + RETRY_INTERVAL;
    }
    advance(self);
    tl_room_ownership_task_done(ownership);
}

static void take(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_cluster *cluster = self->ownership->cluster;
    self->claimed = NULL;
    tl_status status = tl_cluster_check_lease(cluster, &self->why);
    if (status == TL_OK)
        status = tl_membership_check_world(cluster->membership, &self->why);
    if (status == TL_OK)
        status = tl_room_lease_acquire(cluster->nats, self->room, &self->lease, &self->why);
    if (status == TL_OK)
        status =
            tl_jetstream_claim(cluster->storage->store, self->room, &self->claimed, &self->why);
    struct tl_webhook *webhook = self->ownership->webhook;
    if (status == TL_OK && webhook &&
        (status = tl_webhook_load_backlog(webhook, self->room, &self->why)) != TL_OK) {
        tl_room_log_close(self->claimed);
        self->claimed = NULL;
    }
    self->status = status;
}

static void on_taken(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    ownership->rooms_being_acquired--;
    uint64_t run = tl_membership_get_status(ownership->cluster->membership).node.instance.id;
    if (self->claimed && self->lease.holder.id != run)
        tl_room_log_close(self->claimed);
    else
        self->book = self->claimed;
    if (self->book && ownership->webhook)
        tl_webhook_set_cursor(ownership->webhook, self->room, tl_room_log_delivered(self->book));
    self->used_at = tl_now();
    self->lease.holder.id = self->book ? run : 0;
    end_task(task);
}

static bool may_not_open(const tl_tracked_room *self, const tl_room_lookup *lookup)
{
    (void)self;
    return !lookup->def.may_open;
}

/* Returns whether it has begun to take it. */
static bool consider_free_room(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    answer(self, may_not_open, &(tl_room_lookup_result){.status = TL_ERR_NOT_FOUND});
    tl_membership_status membership = tl_membership_get_status(ownership->cluster->membership);
    if (self->lookups.count == 0 || !membership.has_lease)
        return false;
    if (!membership.has_world) {
        send_elsewhere(
            self, TL_ERR_FULL,
            "this node has a different world file from the cluster's, and no other has space");
    } else if (!has_space(ownership, self->room)) {
        send_elsewhere(self, TL_ERR_FULL, "every node is full (--max-rooms, --max-clients)");
    } else {
        ownership->rooms_being_acquired++;
        self->lease.holder = membership.node.instance;
        begin_task(self, take, on_taken);
        return true;
    }
    return false;
}

/* A lease of this node's own is left from a task that failed half way. */
static void find(tl_nats_task *task)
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

static void on_found(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_room_ownership *ownership = self->ownership;
    tl_room_lookup_result redirect = {.status = TL_ERR_REDIRECT};
    bool is_known = self->status == TL_OK && ownership->stage == TL_NODE_SERVING;
    if (is_known && self->liveness == TL_PEER_GONE) {
        if (consider_free_room(self)) {
            tl_room_ownership_task_done(ownership);
            return;
        }
        self->lease.holder.id = 0;
    } else if (is_known) {
        if (tl_peers_liveness(ownership->cluster->peers, &self->lease.holder, &redirect.owner) ==
            TL_PEER_ALIVE)
            answer(self, NULL, &redirect);
        self->awaited_lease = redirect.owner.lease;
        tl_fail(&self->trouble, TL_ERR_STORAGE, "its owner, node %s, is silent",
                tl_quote(self->lease.holder.name).text);
    }
    end_task(task);
}

static void give_up(tl_nats_task *task)
{
    tl_tracked_room *self = (tl_tracked_room *)task;
    tl_cluster *cluster = self->ownership->cluster;
    self->status = tl_cluster_check_lease(cluster, &self->why);
    if (self->status == TL_OK)
        self->status = tl_room_lease_release(cluster->nats, self->room, &self->lease, &self->why);
    self->lease.holder.id = 0;
}

/* Returns whether the webhook has had all that it was given. */
static bool save_delivery(tl_tracked_room *self)
{
    struct tl_webhook *webhook = self->ownership->webhook;
    if (!webhook)
        return true;
    tl_event_position mark;
    bool is_complete = tl_webhook_get_cursor(webhook, self->room, &mark);
    tl_room_log_set_delivered(self->book, mark);
    return is_complete;
}

static void close_book(tl_tracked_room *self)
{
    tl_room_log_close(self->book);
    self->book = NULL;
    if (self->ownership->webhook)
        tl_webhook_room_moved(self->ownership->webhook, self->room);
}

/* A room stays listed until all that it filed has been stored or dropped. */
static void tend_book(tl_tracked_room *self)
{
    const tl_room_ownership *ownership = self->ownership;
    bool is_open = ownership->callbacks->is_room_open(ownership->context, self->room);
    bool is_lost = tl_room_log_is_lost(self->book);
    if (is_open || self->lookups.count > 0)
        self->used_at = tl_now();
    if (is_lost && is_open) {
        ownership->callbacks->evict_room(ownership->context, self->room);
    } else if (is_lost) {
        close_book(self);
        self->lease.holder.id = 0;
    } else if (self->lookups.count > 0 && is_held(self)) {
        answer(self, NULL, &(tl_room_lookup_result){.status = TL_OK});
    } else if (tl_now() - self->used_at >= IDLE_TIME && is_held(self) && save_delivery(self) &&
               tl_room_log_is_flushed(self->book)) {
        close_book(self);
        begin_task(self, give_up, end_task);
    }
}

static bool has_waited_enough(const tl_tracked_room *self, const tl_room_lookup *lookup)
{
    tl_cluster *cluster = self->ownership->cluster;
    double own = cluster->config->lease,
           lease = self->awaited_lease > own ? self->awaited_lease : own;
    uint64_t waited = tl_now() - lookup->began;
    return waited > tl_duration(lease) + TAKEOVER_TIME ||
           (waited > OUTAGE_PATIENCE && tl_cluster_check_lease(cluster, NULL) != TL_OK);
}

static void expire_petitions(tl_tracked_room *self)
{
    tl_room_lookup_result result = {.status = TL_ERR_STORAGE};
    if (tl_cluster_check_lease(self->ownership->cluster, &result.why) == TL_OK)
        tl_fail(&result.why, TL_ERR_STORAGE, "the room cannot be had for now: %s",
                self->trouble.message[0] ? self->trouble.message : "NATS is slow");
    answer(self, has_waited_enough, &result);
}

static void advance(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    if (ownership->stage == TL_NODE_HANDED_OVER)
        send_elsewhere(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    if (self->is_busy || ownership->stage != TL_NODE_SERVING)
        return;
    if (self->book)
        tend_book(self);
    if (!self->book && !self->is_busy && self->lookups.count > 0 && tl_now() >= self->retry_at &&
        tl_peers_liveness(ownership->cluster->peers, &self->lease.holder, NULL) != TL_PEER_SILENT)
        begin_task(self, find, on_found);
}

static void destroy(tl_tracked_room *self)
{
    tl_room_ownership *ownership = self->ownership;
    tl_name_map_remove(&ownership->by_name, self->room);
    tl_tracked_room *last = ownership->rooms.items[--ownership->rooms.count];
    ownership->rooms.items[last->index = self->index] = last;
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
            expire_petitions(self);
        if (!self->book && !self->is_busy && self->lookups.count == 0)
            destroy(self);
    }
}

void tl_room_ownership_save_webhook_cursors(tl_room_ownership *ownership)
{
    for (size_t i = 0; i < ownership->rooms.count; i++)
        if (ownership->rooms.items[i]->book)
            save_delivery(ownership->rooms.items[i]);
}

void tl_room_ownership_submit_task(tl_room_ownership *ownership, size_t desk, tl_nats_task *task)
{
    ownership->pending_tasks++;
    tl_nats_workers_submit(ownership->cluster->workers, desk, task);
}

void tl_room_ownership_task_done(tl_room_ownership *ownership)
{
    ownership->pending_tasks--;
    tl_handover_continue(ownership);
}

static void open_orphan(void *context, const char *room, const tl_room_lookup_result *result)
{
    tl_room_ownership *ownership = context;
    if (result->status == TL_OK && tl_room_log_has_room(tl_room_ownership_log(ownership, room)))
        ownership->callbacks->open_room(ownership->context, room);
}

static void adopt(void *context, const char *room)
{
    tl_room_ownership *ownership = context;
    tl_room_lookup_def def = {room, .may_open = true, .answer = open_orphan, .context = ownership};
    if (ownership->stage == TL_NODE_SERVING)
        tl_room_lookup_submit(tl_room_lookup_create(ownership, &def));
}

static void on_beat(uv_timer_t *timer)
{
    tl_room_ownership *ownership = timer->data;
    tl_room_ownership_poll(ownership);
    if (++ownership->poll_count % BEATS_PER_SAVE == 0)
        tl_room_ownership_save_webhook_cursors(ownership);
    tl_membership_set_space(ownership->cluster->membership, has_space(ownership, NULL));
    tl_orphan_scan_poll(ownership->orphan_scan);
    tl_cluster_retention_poll(&ownership->retention);
}

tl_room_ownership *tl_room_ownership_create(uv_loop_t *loop, const tl_room_ownership_setup *setup)
{
    tl_cluster *cluster = setup->cluster;
    tl_room_ownership *ownership = TL_NEW(tl_room_ownership, 1);
    *ownership =
        (tl_room_ownership){.cluster = cluster,
                            .access = setup->access,
                            .webhook = setup->webhook,
                            .callbacks = setup->callbacks,
                            .context = setup->context,
                            .orphan_scan = tl_orphan_scan_create(cluster, adopt, ownership),
                            .retention.cluster = cluster};
    uv_timer_init(loop, &ownership->timer);
    ownership->timer.data = ownership;
    uv_timer_start(&ownership->timer, on_beat, BEAT_MS, BEAT_MS);
    return ownership;
}

void tl_room_ownership_destroy(tl_room_ownership *ownership)
{
    for (size_t i = 0; i < ownership->rooms.count; i++) {
        free(ownership->rooms.items[i]->lookups.items);
        free(ownership->rooms.items[i]);
    }
    tl_orphan_scan_destroy(ownership->orphan_scan);
    tl_name_map_release(&ownership->by_name);
    free(ownership->rooms.items);
    free(ownership);
}
