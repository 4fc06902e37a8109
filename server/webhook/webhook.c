/* The thread that posts: one body at a time, until the receiver has taken all. */
#include "webhook/webhook.h"

#include "common/log.h"
#include "common/loop.h"
#include "webhook/backlog.h"
#include "webhook/batch.h"
#include "webhook/sender.h"
#include <inttypes.h>
#include <sodium.h>

#define FIRST_PAUSE (TL_SECOND / 4)
#define LONGEST_PAUSE (10 * TL_SECOND)
#define UPKEEP_INTERVAL TL_SECOND
#define LAST_CHANCE (2 * TL_SECOND)
#define LEAST_PATIENCE TL_SECOND /* even with --history 0, an event must get as far as its post */

struct tl_webhook {
    tl_webhook_sender *poster;
    uv_thread_t thread;
    bool started;
    _Atomic uint64_t give_up_at; /* 0 until the server stops */
    tl_log_limiter troubles;
    tl_webhook_batch batch;

    uv_mutex_t lock; /* of all below */
    uv_cond_t news;
    tl_webhook_queue queue;
    uint64_t batch_time; /* of the oldest event in the batch; UINT64_MAX if it has none */
    tl_webhook_cursors cursors;
    tl_webhook_stats figures;
};

/* These are called with the lock held. */
static void pause_until(tl_webhook *self, uint64_t due)
{
    for (uint64_t now; !self->give_up_at && (now = tl_now()) < due;)
        uv_cond_timedwait(&self->news, &self->lock, due - now);
}

static void fill_batch(tl_webhook *self)
{
    for (tl_webhook_items turn; !tl_webhook_batch_is_full(&self->batch) &&
                                (turn = tl_webhook_queue_take(&self->queue)).first;) {
        if (turn.first->time < self->batch_time)
            self->batch_time = turn.first->time;
        uv_mutex_unlock(&self->lock);
        tl_webhook_batch_add(&self->batch, turn);
        uv_mutex_lock(&self->lock);
    }
}

static void advance_cursor(tl_webhook *self, const tl_webhook_item *item)
{
    tl_webhook_cursor *cursor =
        tl_webhook_cursor_find(&self->cursors, item->room, item->stretch.incarnation);
    if (cursor && cursor->delivered < item->stretch.through) {
        cursor->delivered = item->stretch.through;
        cursor->unsaved = true;
    }
    tl_webhook_backlog_advance(&self->cursors, item->room, &item->stretch);
}

static void conclude_post(tl_webhook *self)
{
    tl_webhook_items posted = tl_webhook_batch_take_posted(&self->batch);
    for (const tl_webhook_item *item = posted.first; item; item = item->next) {
        self->figures.delivered += item->is_gap ? 0 : item->stretch.count;
        self->figures.gaps += item->is_gap;
        if (item->is_gap)
            tl_log_rate_limited(&self->troubles, "the webhook has missed events of room %s",
                                tl_quote(item->room).text);
        const tl_webhook_item *next = item->next;
        if (!next || next->stretch.through < item->stretch.through ||
            strcmp(next->room, item->room) != 0 ||
            strcmp(next->stretch.incarnation, item->stretch.incarnation) != 0)
            advance_cursor(self, item);
    }
    tl_webhook_items_free(&posted);
    self->batch_time = UINT64_MAX;
    for (const tl_webhook_item *item = self->batch.items.first; item; item = item->next)
        if (item->time < self->batch_time)
            self->batch_time = item->time;
}

/* False if the receiver needs a pause. */
static bool post(tl_webhook *self, tl_error *err)
{
    tl_webhook_batch *batch = &self->batch;
    uv_mutex_unlock(&self->lock);
    tl_webhook_batch_compose(batch);
    tl_status status = batch->body.size > 0
                           ? tl_webhook_sender_post(self->poster, tl_bytes_of(&batch->body), err)
                           : TL_OK;
    uv_mutex_lock(&self->lock);
    if (status == TL_OK) {
        conclude_post(self);
        return true;
    }
    self->figures.failures++;
    if (status != TL_ERR_LIMIT || !tl_webhook_batch_shrink(batch))
        return false;
    if (batch->events_in_body == 1)
        tl_log_rate_limited(
            &self->troubles,
            "the webhook's receiver refuses an event of %zu bytes as too large, and "
            "gets a gap in its place",
            batch->body.size);
    return true;
}

/* Returns the length of the next pause. */
static uint64_t back_off(tl_webhook *self, uint64_t pause, const tl_error *why)
{
    if (pause == FIRST_PAUSE || pause == LONGEST_PAUSE)
        tl_log_rate_limited(&self->troubles, "the webhook failed: %s", why->message);
    tl_webhook_cursors_save(&self->cursors);
    /* By chance, so that many servers do not all return to one receiver at once. */
    pause_until(self, tl_now() + pause / 2 + pause / 2048 * randombytes_uniform(1024));
    tl_webhook_batch_expire(&self->batch, tl_now(), self->queue.max_age);
    return 2 * pause < LONGEST_PAUSE ? 2 * pause : LONGEST_PAUSE;
}

static void run(void *context)
{
    tl_webhook *self = context;
    uv_mutex_lock(&self->lock);
    for (uint64_t upkeep_due = 0, pause = FIRST_PAUSE;;) {
        uint64_t now = tl_now();
        if (now >= upkeep_due) {
            tl_webhook_queue_expire(&self->queue, now);
            tl_webhook_backlog_expire(&self->cursors, now, self->queue.max_age);
            tl_webhook_cursors_save(&self->cursors);
            upkeep_due = now + UPKEEP_INTERVAL;
        }
        fill_batch(self);
        bool is_stopping = self->give_up_at, is_idle = !self->batch.items.first;
        if (is_stopping && (is_idle || now > self->give_up_at))
            break;
        tl_error why;
        if (is_idle) {
            uv_cond_timedwait(&self->news, &self->lock, UPKEEP_INTERVAL);
        } else if (post(self, &why)) {
            if (pause > FIRST_PAUSE)
                tl_log(TL_LOG_INFO, "the webhook's receiver is back");
            pause = FIRST_PAUSE;
        } else {
            pause = back_off(self, pause, &why);
            if (is_stopping)
                break;
        }
    }
    tl_webhook_cursors_save(&self->cursors);
    uv_mutex_unlock(&self->lock);
}

tl_webhook *tl_webhook_create(const tl_config *config, const tl_secret *token_secret)
{
    tl_webhook *self = TL_NEW(tl_webhook, 1);
    self->poster = tl_webhook_sender_create(config, token_secret, &self->give_up_at);
    if (!self->poster) {
        free(self);
        return NULL;
    }
    uint64_t history = tl_duration(config->history);
    self->queue.max_age = history > LEAST_PATIENCE ? history : LEAST_PATIENCE;
    self->queue.max_bytes = (size_t)config->history_bytes * config->threads;
    self->troubles.per_second = 2;
    tl_webhook_batch_init(&self->batch);
    self->batch_time = UINT64_MAX;
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_cond_init(&self->news), "make a wake-up signal");
    return self;
}

tl_status tl_webhook_load_backlog(tl_webhook *self, const char *room, tl_error *err)
{
    tl_loaded_parts parts;
    tl_status status = tl_webhook_backlog_load(self->cursors.storage->store, room, &parts, err);
    uv_mutex_lock(&self->lock);
    tl_webhook_backlog_enqueue(&self->cursors, &self->queue, &parts);
    uv_cond_signal(&self->news);
    uv_mutex_unlock(&self->lock);
    return status;
}

void tl_webhook_start(tl_webhook *self, tl_storage *storage)
{
    if (storage)
        tl_webhook_cursors_load(&self->cursors, storage);
    tl_error why;
    if (storage && storage->store->methods->each_metadata &&
        tl_webhook_load_backlog(self, NULL, &why) != TL_OK)
        tl_log(TL_LOG_ERROR, "deleted rooms' events wait for the next start: %s", why.message);
    tl_uv_require(uv_thread_create(&self->thread, run, self), "start a thread");
    self->started = true;
}

void tl_webhook_destroy(tl_webhook *self)
{
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->give_up_at = tl_now() + LAST_CHANCE;
    uv_cond_signal(&self->news);
    uv_mutex_unlock(&self->lock);
    if (self->started)
        uv_thread_join(&self->thread);

    uint64_t left = tl_webhook_items_count_events(&self->batch.items) +
                    tl_webhook_queue_count_events(&self->queue);
    if (left > 0)
        tl_log(TL_LOG_WARNING, "%" PRIu64 " events have not reached the webhook, and %s", left,
               self->cursors.storage ? "stay in storage for the next server to post"
                                     : "without --data are lost");
    tl_webhook_batch_release(&self->batch);
    tl_webhook_queue_release(&self->queue);
    tl_webhook_cursors_release(&self->cursors);
    tl_webhook_sender_destroy(self->poster);
    uv_cond_destroy(&self->news);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void tl_webhook_enqueue(tl_webhook *self, const uint8_t *body, size_t size)
{
    tl_webhook_range stretch;
    memcpy(&stretch, body, sizeof stretch);
    const char *room = (const char *)body + sizeof stretch;
    size_t head = sizeof stretch + strlen(room) + 1;

    uv_mutex_lock(&self->lock);
    tl_webhook_cursor *cursor =
        self->cursors.storage
            ? tl_webhook_cursor_for_incarnation(&self->cursors, room, stretch.incarnation)
            : NULL;
    if (cursor && stretch.after > cursor->queued) {
        tl_webhook_range missed = stretch;
        missed.after = cursor->queued, missed.through = stretch.after, missed.count = 0;
        tl_webhook_queue_add(&self->queue, tl_webhook_item_create(room, missed, (tl_bytes){0}));
    }
    if (cursor ? stretch.through > cursor->queued : stretch.count > 0) {
        tl_webhook_queue_add(
            &self->queue,
            tl_webhook_item_create(room, stretch, (tl_bytes){body + head, size - head}));
        if (cursor)
            cursor->queued = stretch.through;
        uv_cond_signal(&self->news);
    }
    uv_mutex_unlock(&self->lock);
}

uint64_t tl_webhook_queued_seq(tl_webhook *self, const char *room, const char *incarnation)
{
    uv_mutex_lock(&self->lock);
    const tl_webhook_cursor *cursor = tl_webhook_cursor_find(&self->cursors, room, incarnation);
    uint64_t seq = cursor ? cursor->queued : 0;
    uv_mutex_unlock(&self->lock);
    return seq;
}

uint64_t tl_webhook_delivered_seq(tl_webhook *self, const char *room, const char *incarnation)
{
    uv_mutex_lock(&self->lock);
    const tl_webhook_cursor *cursor = tl_webhook_cursor_find(&self->cursors, room, incarnation);
    uint64_t seq = cursor ? cursor->delivered : 0;
    uv_mutex_unlock(&self->lock);
    return seq;
}

void tl_webhook_store_backlog(tl_webhook *self, const char *room, tl_webhook_range stretch,
                              tl_bytes events)
{
    uv_mutex_lock(&self->lock);
    tl_webhook_backlog_add(&self->cursors, room, stretch, events);
    uv_mutex_unlock(&self->lock);
}

void tl_webhook_store_gap(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor && cursor->delivered < cursor->queued) {
        tl_webhook_range gap = {.after = cursor->delivered, .through = cursor->queued};
        memcpy(gap.incarnation, cursor->incarnation, sizeof gap.incarnation);
        tl_webhook_backlog_add(&self->cursors, room, gap, (tl_bytes){0});
    }
    uv_mutex_unlock(&self->lock);
}

void tl_webhook_room_deleted(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor && cursor->backlog.count > 0) {
        /* This empty item removes any part whose events were delivered while it was being made. */
        tl_webhook_range last = {.after = cursor->queued, .through = cursor->queued};
        memcpy(last.incarnation, cursor->incarnation, sizeof last.incarnation);
        tl_webhook_queue_add(
            &self->queue, tl_webhook_item_create(room, last, (tl_bytes){(const uint8_t *)"", 0}));
        uv_cond_signal(&self->news);
    }
    tl_webhook_cursor_reset(&self->cursors, room);
    uv_mutex_unlock(&self->lock);
}

void tl_webhook_room_moved(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->lock);
    tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor)
        cursor->backlog.count = 0;
    tl_webhook_cursor_reset(&self->cursors, room);
    uv_mutex_unlock(&self->lock);
}

void tl_webhook_set_cursor(tl_webhook *self, const char *room, tl_event_position delivered)
{
    uv_mutex_lock(&self->lock);
    tl_webhook_cursor *cursor =
        tl_webhook_cursor_for_incarnation(&self->cursors, room, delivered.incarnation);
    cursor->queued = cursor->delivered = delivered.seq;
    uv_mutex_unlock(&self->lock);
}

bool tl_webhook_get_cursor(tl_webhook *self, const char *room, tl_event_position *delivered)
{
    *delivered = (tl_event_position){0};
    uv_mutex_lock(&self->lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor) {
        memcpy(delivered->incarnation, cursor->incarnation, sizeof cursor->incarnation);
        delivered->seq = cursor->delivered;
    }
    bool is_complete =
        !cursor || (cursor->delivered >= cursor->queued && cursor->backlog.count == 0);
    uv_mutex_unlock(&self->lock);
    return is_complete;
}

const char *tl_webhook_pending_room(const tl_webhook *self, size_t index)
{
    return index < self->cursors.stragglers.count ? self->cursors.stragglers.items[index] : NULL;
}

tl_webhook_stats tl_webhook_get_stats(tl_webhook *self)
{
    uv_mutex_lock(&self->lock);
    tl_webhook_stats figures = self->figures;
    uint64_t oldest = tl_webhook_queue_oldest_time(&self->queue);
    oldest = self->batch_time < oldest ? self->batch_time : oldest;
    figures.lag = oldest < UINT64_MAX ? tl_now() - oldest : 0;
    figures.bytes = self->queue.bytes;
    uv_mutex_unlock(&self->lock);
    return figures;
}
