#include "cluster/room_ownership.h"

#include "common/packets.h"
#include "frontend/pending_join.h"
#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"

#define RETRY_INTERVAL (100 * TL_MILLISECOND)
#define IDLE_TIME TL_SECOND           /* for which a room that is not open is kept */
#define OUTAGE_PATIENCE TL_SECOND     /* a petition's, while NATS is away */
#define TAKEOVER_TIME (3 * TL_SECOND) /* beyond the lease that it waits out */

enum { BEAT_MS = 50, BEATS_PER_SAVE = 10 };

struct tl_tenure {
    tl_task task;
    tl_tenures *tenures;
    size_t index;
    TL_ARRAY(tl_petition *) petitions;
    bool is_busy;
    uint64_t retry_at, used_at;
    double awaited_lease; /* seconds; that of a silent owner */
    tl_error trouble;     /* why petitions still wait */
    tl_book *book;

    /* The task's, while it is busy. */
    tl_lease lease;
    tl_standing standing; /* of its holder */
    tl_book *claimed;
    tl_status status;
    tl_error why;

    char room[];
};

static void advance(tl_tenure *self);

static tl_listing *listing_of(const tl_tenure *self)
{
    return tl_name_map_get(&self->tenures->gate->directory.by_name, self->room);
}

static bool is_held(const tl_tenure *self)
{
    return self && self->book && !tl_book_is_lost(self->book) &&
           self->tenures->stage == TL_SERVING &&
           tl_cluster_check_reach(self->tenures->cluster, NULL) == TL_OK;
}

bool tl_tenures_hold(tl_tenures *tenures, const char *room)
{
    return is_held(tl_name_map_get(&tenures->by_name, room));
}

tl_book *tl_tenures_book(const tl_tenures *tenures, const char *room)
{
    return ((const tl_tenure *)tl_name_map_get(&tenures->by_name, room))->book;
}

bool tl_tenures_was_deleted(const tl_tenures *tenures, const char *room)
{
    const tl_tenure *self = tl_name_map_get(&tenures->by_name, room);
    if (!self || !self->book)
        return false;
    const tl_listing *listing = listing_of(self); /* which is ahead of the journal */
    return listing ? listing->deleted : tl_book_was_deleted(self->book);
}

static bool has_space(const tl_tenures *tenures, bool is_main)
{
    const tl_gate *gate = tenures->gate;
    return tenures->stage == TL_SERVING && gate->in_rooms < gate->config->max_clients &&
           (is_main ||
            gate->directory.by_name.entries.count + tenures->taking < gate->config->max_rooms);
}

typedef bool petition_test(const tl_tenure *self, const tl_petition *petition);

/* Those that pass the test, or without one all. An answer may bring a new petition. */
static void answer(tl_tenure *self, petition_test *test, const tl_ruling *ruling)
{
    TL_ARRAY(tl_petition *) chosen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < self->petitions.count; i++) {
        tl_petition *petition = self->petitions.items[i];
        if (!petition->def.answer || !test || test(self, petition))
            TL_PUSH(chosen, petition);
        else
            self->petitions.items[kept++] = petition;
    }
    self->petitions.count = kept;
    for (size_t i = 0; i < chosen.count; i++)
        tl_petition_hear(chosen.items[i], ruling);
    free(chosen.items);
}

static void send_elsewhere(tl_tenure *self, tl_status otherwise, const char *message)
{
    const tl_cluster *cluster = self->tenures->cluster;
    tl_ruling ruling = {.status = TL_ERR_REDIRECT};
    if (!tl_peers_heir(cluster->peers, self->room, cluster->config->node, &ruling.owner))
        ruling.status = tl_fail(&ruling.why, otherwise, "%s", message);
    answer(self, NULL, &ruling);
}

static void begin_task(tl_tenure *self, tl_task_step *work, tl_task_step *done)
{
    self->is_busy = true;
    self->task = (tl_task){work, .done = done};
    tl_tenures_assign(self->tenures, tl_desk_for(self->room, strlen(self->room)), &self->task);
}

static void end_task(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_tenures *tenures = self->tenures;
    self->is_busy = false;
    if (self->status == TL_ERR_STORAGE) {
        self->trouble = self->why;
        self->retry_at = tl_now() + RETRY_INTERVAL;
    }
    advance(self);
    tl_tenures_count_done(tenures);
}

static void take(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_cluster *cluster = self->tenures->cluster;
    self->claimed = NULL;
    tl_status status = tl_cluster_check_reach(cluster, &self->why);
    if (status == TL_OK)
        status = tl_membership_check_world(cluster->membership, &self->why);
    if (status == TL_OK)
        status = tl_lease_take(cluster->nats, self->room, &self->lease, &self->why);
    if (status == TL_OK)
        status =
            tl_jetstream_claim(cluster->storage->store, self->room, &self->claimed, &self->why);
    struct tl_webhook *webhook = self->tenures->gate->webhook;
    if (status == TL_OK && webhook &&
        (status = tl_webhook_load_backlog(webhook, self->room, &self->why)) != TL_OK) {
        tl_book_close(self->claimed);
        self->claimed = NULL;
    }
    self->status = status;
}

static void on_taken(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_tenures *tenures = self->tenures;
    tenures->taking--;
    uint64_t run = tl_membership_footing(tenures->cluster->membership).node.id.run;
    if (self->claimed && self->lease.holder.run != run)
        tl_book_close(self->claimed);
    else
        self->book = self->claimed;
    if (self->book && tenures->gate->webhook)
        tl_webhook_resume(tenures->gate->webhook, self->room, tl_book_delivered(self->book));
    self->used_at = tl_now();
    self->lease.holder.run = self->book ? run : 0;
    end_task(task);
}

static bool may_not_open(const tl_tenure *self, const tl_petition *petition)
{
    (void)self;
    return !petition->def.may_open;
}

/* Returns whether it has begun to take it. */
static bool consider_free_room(tl_tenure *self)
{
    tl_tenures *tenures = self->tenures;
    answer(self, may_not_open, &(tl_ruling){.status = TL_ERR_NOT_FOUND});
    tl_footing footing = tl_membership_footing(tenures->cluster->membership);
    if (self->petitions.count == 0 || !footing.is_good)
        return false;
    if (!footing.has_world) {
        send_elsewhere(
            self, TL_ERR_FULL,
            "this node has a different world file from the cluster's, and no other has space");
    } else if (!has_space(tenures, strcmp(self->room, TL_MAIN_ROOM) == 0)) {
        send_elsewhere(self, TL_ERR_FULL, "every node is full (--max-rooms, --max-clients)");
    } else {
        tenures->taking++;
        self->lease.holder = footing.node.id;
        begin_task(self, take, on_taken);
        return true;
    }
    return false;
}

/* A lease of this node's own is left from a task that failed half way. */
static void find(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_cluster *cluster = self->tenures->cluster;
    tl_status status = tl_cluster_check_reach(cluster, &self->why);
    if (status == TL_OK)
        status = tl_lease_fetch(cluster->nats, self->room, &self->lease, &self->why);
    tl_footing footing = tl_membership_footing(cluster->membership);
    if (status == TL_OK && tl_same_holder(&self->lease.holder, &footing.node.id)) {
        status = tl_lease_give_up(cluster->nats, self->room, &self->lease, &self->why);
        self->lease = (tl_lease){0};
    }
    if (status == TL_OK)
        status = tl_peers_inquire(cluster->peers, &self->lease.holder, &self->standing, &self->why);
    self->status = status;
}

static void on_found(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_tenures *tenures = self->tenures;
    tl_ruling redirect = {.status = TL_ERR_REDIRECT};
    bool is_known = self->status == TL_OK && tenures->stage == TL_SERVING;
    if (is_known && self->standing == TL_GONE) {
        if (consider_free_room(self)) {
            tl_tenures_count_done(tenures);
            return;
        }
        self->lease.holder.run = 0;
    } else if (is_known) {
        if (tl_peers_standing(tenures->cluster->peers, &self->lease.holder, &redirect.owner) ==
            TL_ALIVE)
            answer(self, NULL, &redirect);
        self->awaited_lease = redirect.owner.lease;
        tl_fail(&self->trouble, TL_ERR_STORAGE, "its owner, node %s, is silent",
                tl_quote(self->lease.holder.name).text);
    }
    end_task(task);
}

static void give_up(tl_task *task)
{
    tl_tenure *self = (tl_tenure *)task;
    tl_cluster *cluster = self->tenures->cluster;
    self->status = tl_cluster_check_reach(cluster, &self->why);
    if (self->status == TL_OK)
        self->status = tl_lease_give_up(cluster->nats, self->room, &self->lease, &self->why);
    self->lease.holder.run = 0;
}

/* Returns whether the webhook has had all that it was given. */
static bool save_delivery(tl_tenure *self)
{
    struct tl_webhook *webhook = self->tenures->gate->webhook;
    if (!webhook)
        return true;
    tl_cursor_mark mark;
    bool is_complete = tl_webhook_progress(webhook, self->room, &mark);
    tl_book_set_delivered(self->book, mark);
    return is_complete;
}

static void close_book(tl_tenure *self)
{
    tl_book_close(self->book);
    self->book = NULL;
    if (self->tenures->gate->webhook)
        tl_webhook_hand_over(self->tenures->gate->webhook, self->room);
}

/* A room stays listed until all that it filed has been stored or dropped. */
static void tend_book(tl_tenure *self)
{
    tl_listing *listing = listing_of(self);
    bool is_lost = tl_book_is_lost(self->book);
    if (listing || self->petitions.count > 0)
        self->used_at = tl_now();
    if (is_lost && listing) {
        tl_gate_evict(self->tenures->gate, listing);
    } else if (is_lost) {
        close_book(self);
        self->lease.holder.run = 0;
    } else if (self->petitions.count > 0 && is_held(self)) {
        answer(self, NULL, &(tl_ruling){.status = TL_OK});
    } else if (tl_now() - self->used_at >= IDLE_TIME && is_held(self) && save_delivery(self) &&
               tl_book_is_settled(self->book)) {
        close_book(self);
        begin_task(self, give_up, end_task);
    }
}

static bool has_waited_enough(const tl_tenure *self, const tl_petition *petition)
{
    tl_cluster *cluster = self->tenures->cluster;
    double own = cluster->config->lease,
           lease = self->awaited_lease > own ? self->awaited_lease : own;
    uint64_t waited = tl_now() - petition->began;
    return waited > tl_duration(lease) + TAKEOVER_TIME ||
           (waited > OUTAGE_PATIENCE && tl_cluster_check_reach(cluster, NULL) != TL_OK);
}

static void expire_petitions(tl_tenure *self)
{
    tl_ruling ruling = {.status = TL_ERR_STORAGE};
    if (tl_cluster_check_reach(self->tenures->cluster, &ruling.why) == TL_OK)
        tl_fail(&ruling.why, TL_ERR_STORAGE, "the room cannot be had for now: %s",
                self->trouble.message[0] ? self->trouble.message : "NATS is slow");
    answer(self, has_waited_enough, &ruling);
}

static void advance(tl_tenure *self)
{
    tl_tenures *tenures = self->tenures;
    if (tenures->stage == TL_HANDED_OVER)
        send_elsewhere(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    if (self->is_busy || tenures->stage != TL_SERVING)
        return;
    if (self->book)
        tend_book(self);
    if (!self->book && !self->is_busy && self->petitions.count > 0 && tl_now() >= self->retry_at &&
        tl_peers_standing(tenures->cluster->peers, &self->lease.holder, NULL) != TL_SILENT)
        begin_task(self, find, on_found);
}

static void destroy(tl_tenure *self)
{
    tl_tenures *tenures = self->tenures;
    tl_name_map_remove(&tenures->by_name, self->room);
    tl_tenure *last = tenures->all.items[--tenures->all.count];
    tenures->all.items[last->index = self->index] = last;
    free(self->petitions.items);
    free(self);
}

void tl_tenures_seek(tl_tenures *tenures, tl_petition *petition)
{
    tl_tenure *self = tl_name_map_get(&tenures->by_name, petition->room);
    if (!self) {
        size_t size = strlen(petition->room) + 1;
        self = tl_must_alloc(calloc(1, sizeof *self + size));
        memcpy(self->room, petition->room, size);
        self->tenures = tenures;
        self->index = tenures->all.count;
        TL_PUSH(tenures->all, self);
        tl_name_map_put(&tenures->by_name, self->room, self);
    }
    TL_PUSH(self->petitions, petition);
    advance(self);
}

void tl_tenures_tend(tl_tenures *tenures)
{
    for (size_t i = tenures->all.count; i-- > 0;) {
        tl_tenure *self = tenures->all.items[i];
        advance(self);
        if (self->petitions.count > 0 && tenures->stage == TL_SERVING)
            expire_petitions(self);
        if (!self->book && !self->is_busy && self->petitions.count == 0)
            destroy(self);
    }
}

void tl_tenures_save_deliveries(tl_tenures *tenures)
{
    for (size_t i = 0; i < tenures->all.count; i++)
        if (tenures->all.items[i]->book)
            save_delivery(tenures->all.items[i]);
}

void tl_tenures_assign(tl_tenures *tenures, size_t desk, tl_task *task)
{
    tenures->tasks++;
    tl_clerks_assign(tenures->cluster->clerks, desk, task);
}

void tl_tenures_count_done(tl_tenures *tenures)
{
    tenures->tasks--;
    tl_handover_go_on(tenures);
}

static void open_orphan(void *context, const char *room, const tl_ruling *ruling)
{
    tl_tenures *tenures = context;
    if (ruling->status == TL_OK && tl_book_has_room(tl_tenures_book(tenures, room)))
        tl_gate_open(tenures->gate, room);
}

static void adopt(void *context, const char *room)
{
    tl_tenures *tenures = context;
    tl_petition_def def = {room, .may_open = true, .answer = open_orphan, .context = tenures};
    if (tenures->stage == TL_SERVING)
        tl_petition_submit(tl_petition_create(tenures, &def));
}

static void on_beat(uv_timer_t *timer)
{
    tl_tenures *tenures = timer->data;
    tl_tenures_tend(tenures);
    if (++tenures->beats % BEATS_PER_SAVE == 0)
        tl_tenures_save_deliveries(tenures);
    tl_membership_set_space(tenures->cluster->membership, has_space(tenures, false));
    tl_survey_tend(tenures->survey);
    tl_janitor_tend(&tenures->janitor);
}

tl_tenures *tl_tenures_create(tl_gate *gate, tl_cluster *cluster, uv_loop_t *loop)
{
    tl_tenures *tenures = TL_NEW(tl_tenures, 1);
    *tenures = (tl_tenures){.gate = gate,
                            .cluster = cluster,
                            .survey = tl_survey_create(cluster, adopt, tenures),
                            .janitor.cluster = cluster};
    uv_timer_init(loop, &tenures->timer);
    tenures->timer.data = tenures;
    uv_timer_start(&tenures->timer, on_beat, BEAT_MS, BEAT_MS);
    return tenures;
}

void tl_tenures_destroy(tl_tenures *tenures)
{
    for (size_t i = 0; i < tenures->all.count; i++) {
        free(tenures->all.items[i]->petitions.items);
        free(tenures->all.items[i]);
    }
    tl_survey_destroy(tenures->survey);
    tl_name_map_release(&tenures->by_name);
    free(tenures->all.items);
    free(tenures);
}
