/* The webhook's thread posts one body at a time, and retries with exponential backoff. */
#include "webhook/webhook.h"

#include "common/log.h"
#include "common/thread.h"
#include "webhook/backlog.h"
#include "webhook/batch.h"
#include "webhook/sender.h"
#include <inttypes.h>
#include <sodium.h>

#define FIRST_BACKOFF (TL_SECOND / 4)
#define MAX_BACKOFF (10 * TL_SECOND)
#define MAINTENANCE_INTERVAL TL_SECOND
#define SHUTDOWN_TIMEOUT (2 * TL_SECOND)
#define MIN_EVENT_LIFETIME TL_SECOND /* lets an event be posted even with --history 0 */

struct tl_webhook {
    tl_webhook_sender *sender;
    _Atomic uint64_t stop_deadline; /* 0 until the server stops */
    tl_log_limiter warnings;
    tl_webhook_batch batch;

    tl_thread thread; /* its lock guards the fields below */
    tl_webhook_queue queue;
    uint64_t batch_time; /* of the oldest event in the batch; UINT64_MAX if it has none */
    tl_webhook_cursors cursors;
    tl_webhook_stats stats;
};

/* The functions from here to `run` need the lock. They drop it to sleep, encode or post. */
static void sleep_until(tl_webhook *self, uint64_t due)
{
    for (uint64_t now; !self->stop_deadline && (now = tl_now()) < due;)
        tl_thread_wait(&self->thread, due - now);
}

static void fill_batch(tl_webhook *self)
{
    for (tl_webhook_items turn; self->batch.bytes < self->batch.limit &&
                                (turn = tl_webhook_queue_take(&self->queue)).first;) {
        if (turn.first->time < self->batch_time)
            self->batch_time = turn.first->time;
        uv_mutex_unlock(&self->thread.lock);
        tl_webhook_batch_add(&self->batch, turn);
        uv_mutex_lock(&self->thread.lock);
    }
}

static void advance_cursor(tl_webhook *self, const tl_webhook_item *item)
{
    tl_webhook_cursor *cursor =
        tl_webhook_cursor_find(&self->cursors, item->room, item->range.incarnation);
    if (cursor && cursor->delivered.seq < item->range.through) {
        cursor->delivered.seq = item->range.through;
        cursor->unsaved = true;
    }
    tl_webhook_backlog_advance(&self->cursors, item);
}

static void on_posted(tl_webhook *self)
{
    tl_webhook_items posted = tl_webhook_batch_take_posted(&self->batch);
    for (const tl_webhook_item *item = posted.first; item; item = item->next) {
        self->stats.delivered += item->is_gap ? 0 : item->range.count;
        self->stats.gaps += item->is_gap;
        if (item->is_gap)
            tl_log_rate_limited(&self->warnings, "the webhook has missed events of room %s",
                                tl_quote(item->room).text);
        const tl_webhook_item *next = item->next; /* only a room's last item moves its cursor */
        if (!next || next->range.through < item->range.through ||
            strcmp(next->room, item->room) != 0 ||
            strcmp(next->range.incarnation, item->range.incarnation) != 0)
            advance_cursor(self, item);
    }
    tl_webhook_items_free(&posted);
    self->batch_time = UINT64_MAX;
    for (const tl_webhook_item *item = self->batch.items.first; item; item = item->next)
        if (item->time < self->batch_time)
            self->batch_time = item->time;
}

/* Posts one body. Returns false if the caller should back off. */
static bool post(tl_webhook *self, tl_error *err)
{
    tl_webhook_batch *batch = &self->batch;
    uv_mutex_unlock(&self->thread.lock);
    tl_webhook_batch_compose(batch);
    tl_status status = batch->body.size > 0
                           ? tl_webhook_sender_post(self->sender, tl_bytes_of(&batch->body), err)
                           : TL_OK;
    uv_mutex_lock(&self->thread.lock);
    if (status == TL_OK) {
        on_posted(self);
        return true;
    }
    self->stats.failures++;
    if (status != TL_ERR_LIMIT || !tl_webhook_batch_shrink(batch))
        return false;
    if (batch->events_in_body == 1)
        tl_log_rate_limited(
            &self->warnings,
            "the webhook's receiver refuses an event of %zu bytes as too large, and "
            "gets a gap in its place",
            batch->body.size);
    return true;
}

/* Sleeps, and returns the next backoff. */
static uint64_t back_off(tl_webhook *self, uint64_t backoff, const tl_error *why)
{
    if (backoff == FIRST_BACKOFF || backoff == MAX_BACKOFF)
        tl_log_rate_limited(&self->warnings, "the webhook failed: %s", why->message);
    tl_webhook_cursors_save(&self->cursors);
    /* The jitter keeps many servers from returning to one receiver at the same moment. */
    sleep_until(self, tl_now() + backoff / 2 + backoff / 2048 * randombytes_uniform(1024));
    tl_webhook_batch_expire(&self->batch, tl_now(), self->queue.max_age);
    return 2 * backoff < MAX_BACKOFF ? 2 * backoff : MAX_BACKOFF;
}

static void run(void *context)
{
    tl_webhook *self = context;
    uv_mutex_lock(&self->thread.lock);
    for (uint64_t maintenance_due = 0, backoff = FIRST_BACKOFF;;) {
        uint64_t now = tl_now();
        if (now >= maintenance_due) {
            tl_webhook_queue_expire(&self->queue, now);
            tl_webhook_backlog_expire(&self->cursors, now, self->queue.max_age);
            tl_webhook_cursors_save(&self->cursors);
            maintenance_due = now + MAINTENANCE_INTERVAL;
        }
        fill_batch(self);
        bool is_stopping = self->stop_deadline, is_idle = !self->batch.items.first;
        if (is_stopping && (is_idle || now > self->stop_deadline))
            break;
        tl_error why;
        if (is_idle) {
            tl_thread_wait(&self->thread, MAINTENANCE_INTERVAL);
        } else if (post(self, &why)) {
            if (backoff > FIRST_BACKOFF)
                tl_log(TL_LOG_INFO, "the webhook's receiver is back");
            backoff = FIRST_BACKOFF;
        } else {
            backoff = back_off(self, backoff, &why);
            if (is_stopping)
                break;
        }
    }
    tl_webhook_cursors_save(&self->cursors);
    uv_mutex_unlock(&self->thread.lock);
}

tl_webhook *tl_webhook_create(const tl_config *config, tl_secrets *secrets)
{
    tl_webhook *self = TL_NEW(tl_webhook, 1);
    self->sender = tl_webhook_sender_create(config, secrets, &self->stop_deadline);
    if (!self->sender) {
        free(self);
        return NULL;
    }
    uint64_t history = tl_duration(config->history);
    self->queue.max_age = history > MIN_EVENT_LIFETIME ? history : MIN_EVENT_LIFETIME;
    self->queue.max_bytes = (size_t)config->history_bytes * config->threads;
    self->warnings.per_second = 2;
    tl_webhook_batch_init(&self->batch);
    self->batch_time = UINT64_MAX;
    tl_thread_init(&self->thread);
    return self;
}

tl_status tl_webhook_load_backlog(tl_webhook *self, const char *room, tl_error *err)
{
    tl_loaded_parts parts;
    tl_status status = tl_webhook_backlog_load(self->cursors.storage->store, room, &parts, err);
    uv_mutex_lock(&self->thread.lock);
    tl_webhook_backlog_enqueue(&self->cursors, &self->queue, parts);
    uv_cond_signal(&self->thread.wakeup);
    uv_mutex_unlock(&self->thread.lock);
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
    tl_thread_start(&self->thread, run, self);
}

void tl_webhook_destroy(tl_webhook *self)
{
    if (!self)
        return;
    self->stop_deadline = tl_now() + SHUTDOWN_TIMEOUT;
    tl_thread_release(&self->thread);

    uint64_t left = tl_webhook_items_count_events(&self->batch.items) +
                    tl_webhook_queue_count_events(&self->queue);
    if (left > 0)
        tl_log(TL_LOG_WARNING, "%" PRIu64 " events have not reached the webhook, and %s", left,
               self->cursors.storage ? "stay in storage for the next server to post"
                                     : "without --data are lost");
    tl_webhook_batch_release(&self->batch);
    tl_webhook_queue_release(&self->queue);
    tl_webhook_cursors_release(&self->cursors);
    tl_webhook_sender_destroy(self->sender);
    free(self);
}

static void add_item(tl_webhook *self, const char *room, tl_webhook_range range, tl_bytes events)
{
    tl_webhook_queue_add(&self->queue, tl_webhook_item_create(room, range, events));
    uv_cond_signal(&self->thread.wakeup);
}

static tl_webhook_range range_of(const tl_webhook_cursor *cursor, uint64_t after, uint64_t through)
{
    tl_webhook_range range = {.after = after, .through = through};
    tl_incarnation_copy(range.incarnation, cursor->delivered.incarnation);
    return range;
}

void tl_webhook_enqueue(tl_webhook *self, const uint8_t *body, size_t size)
{
    tl_webhook_range range;
    memcpy(&range, body, sizeof range);
    const char *room = (const char *)body + sizeof range;
    size_t header_size = sizeof range + strlen(room) + 1;

    uv_mutex_lock(&self->thread.lock);
    tl_webhook_cursor *cursor = tl_webhook_cursor_find(&self->cursors, room, range.incarnation);
    if (!cursor && self->cursors.storage) {
        cursor = tl_webhook_cursor_set(&self->cursors, room, (tl_event_position){0});
        tl_incarnation_copy(cursor->delivered.incarnation, range.incarnation);
    }
    if (cursor && range.after > cursor->queued) /* the events in between become a gap */
        add_item(self, room, range_of(cursor, cursor->queued, range.after), (tl_bytes){0});
    if (cursor ? range.through > cursor->queued : range.count > 0) {
        add_item(self, room, range, (tl_bytes){body + header_size, size - header_size});
        if (cursor)
            cursor->queued = range.through;
    }
    uv_mutex_unlock(&self->thread.lock);
}

tl_webhook_range tl_webhook_undelivered(tl_webhook *self, const char *room, const char *incarnation)
{
    uv_mutex_lock(&self->thread.lock);
    const tl_webhook_cursor *cursor = tl_webhook_cursor_find(&self->cursors, room, incarnation);
    tl_webhook_range range =
        cursor ? range_of(cursor, cursor->delivered.seq, cursor->queued) : (tl_webhook_range){0};
    uv_mutex_unlock(&self->thread.lock);
    return range;
}

void tl_webhook_store_backlog(tl_webhook *self, const char *room, tl_webhook_range range,
                              tl_bytes events)
{
    uv_mutex_lock(&self->thread.lock);
    tl_webhook_backlog_add(&self->cursors, room, range, events);
    uv_mutex_unlock(&self->thread.lock);
}

void tl_webhook_store_gap(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->thread.lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor && cursor->delivered.seq < cursor->queued) {
        tl_webhook_range gap = range_of(cursor, cursor->delivered.seq, cursor->queued);
        tl_webhook_backlog_add(&self->cursors, room, gap, (tl_bytes){0});
    }
    uv_mutex_unlock(&self->thread.lock);
}

void tl_webhook_room_deleted(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->thread.lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    /* Once posted, this empty item removes backlog parts that were delivered while being stored. */
    if (cursor && cursor->backlog.count > 0)
        add_item(self, room, range_of(cursor, cursor->queued, cursor->queued),
                 (tl_bytes){(const uint8_t *)"", 0});
    tl_webhook_cursor_reset(&self->cursors, room);
    uv_mutex_unlock(&self->thread.lock);
}

void tl_webhook_room_moved(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->thread.lock);
    tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    if (cursor)
        cursor->backlog.count = 0;
    tl_webhook_cursor_reset(&self->cursors, room);
    uv_mutex_unlock(&self->thread.lock);
}

void tl_webhook_set_cursor(tl_webhook *self, const char *room, tl_event_position delivered)
{
    uv_mutex_lock(&self->thread.lock);
    tl_webhook_cursor_set(&self->cursors, room, delivered);
    uv_mutex_unlock(&self->thread.lock);
}

bool tl_webhook_get_cursor(tl_webhook *self, const char *room, tl_event_position *delivered)
{
    uv_mutex_lock(&self->thread.lock);
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->cursors.by_room, room);
    *delivered = cursor ? cursor->delivered : (tl_event_position){0};
    bool is_complete = !cursor || (delivered->seq >= cursor->queued && cursor->backlog.count == 0);
    uv_mutex_unlock(&self->thread.lock);
    return is_complete;
}

const char *tl_webhook_pending_room(const tl_webhook *self, size_t index)
{
    return index < self->cursors.pending_rooms.count ? self->cursors.pending_rooms.items[index]
                                                     : NULL;
}

tl_webhook_stats tl_webhook_get_stats(tl_webhook *self)
{
    uv_mutex_lock(&self->thread.lock);
    tl_webhook_stats stats = self->stats;
    uint64_t oldest = tl_webhook_queue_oldest_time(&self->queue);
    oldest = self->batch_time < oldest ? self->batch_time : oldest;
    stats.lag = oldest < UINT64_MAX ? tl_now() - oldest : 0;
    stats.bytes = self->queue.bytes;
    uv_mutex_unlock(&self->thread.lock);
    return stats;
}
