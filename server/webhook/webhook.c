/* The thread that posts: one batch at a time, until the receiver has taken it. */
#include "webhook/webhook.h"

#include "common/log.h"
#include "common/loop.h"
#include "webhook/cursors.h"
#include "webhook/post.h"
#include <inttypes.h>
#include <sodium.h>

#define FIRST_PAUSE (TL_SECOND / 4)
#define LONGEST_PAUSE (10 * TL_SECOND)
#define SAVE_INTERVAL TL_SECOND
#define LAST_CHANCE (2 * TL_SECOND)
#define LEAST_PATIENCE TL_SECOND /* even with --history 0, an event must get as far as its post */

enum { BATCH_EVENTS = 1000 };

struct tl_webhook {
    tl_poster *poster;
    uv_thread_t thread;
    bool started;
    _Atomic uint64_t give_up_at; /* 0 until the server stops */
    tl_log_topic troubles;

    uv_mutex_t lock; /* of all below */
    uv_cond_t news;
    tl_queue queue;
    tl_items batch; /* on its way */
    tl_cursors cursors;
    tl_webhook_figures figures;
};

/* These are called with the lock held. */
static void pause_until(tl_webhook *self, uint64_t due)
{
    for (uint64_t now; !self->give_up_at && (now = tl_now()) < due;)
        uv_cond_timedwait(&self->news, &self->lock, due - now);
}

static void conclude_batch(tl_webhook *self)
{
    for (const tl_item *item = self->batch.first; item; item = item->next) {
        self->figures.delivered += item->is_gap ? 0 : item->stretch.count;
        self->figures.gaps += item->is_gap;
        if (item->is_gap)
            tl_log_sparingly(&self->troubles, "the webhook has missed events of room %s",
                             tl_quote(item->room).text);
        tl_cursor *cursor = tl_cursor_find(&self->cursors, item->room, item->stretch.incarnation);
        if (cursor) {
            cursor->delivered = item->stretch.through;
            cursor->unsaved = true;
        }
    }
    tl_items_free(&self->batch);
}

/* False if the server stops first. */
static bool deliver_batch(tl_webhook *self)
{
    uv_mutex_unlock(&self->lock);
    bool is_empty = tl_poster_compose(self->poster, &self->batch) == 0;
    uv_mutex_lock(&self->lock);
    for (uint64_t pause = FIRST_PAUSE; !is_empty; pause *= pause < LONGEST_PAUSE ? 2 : 1) {
        bool is_last = self->give_up_at;
        tl_error why;
        uv_mutex_unlock(&self->lock);
        tl_status status = tl_poster_send(self->poster, &why);
        uv_mutex_lock(&self->lock);
        if (status == TL_OK && pause > FIRST_PAUSE)
            tl_log(TL_LOG_INFO, "the webhook's receiver is back");
        if (status == TL_OK)
            break;
        self->figures.failures++;
        if (pause == FIRST_PAUSE || pause >= LONGEST_PAUSE)
            tl_log_sparingly(&self->troubles, "the webhook failed: %s", why.message);
        if (is_last)
            return false;
        tl_cursors_save(&self->cursors);
        /* By chance, so that many servers do not all return to one receiver at once. */
        uint64_t half = (pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE) / 2;
        pause_until(self, tl_now() + half + half / 1024 * randombytes_uniform(1024));
    }
    conclude_batch(self);
    return true;
}

static void run(void *context)
{
    tl_webhook *self = context;
    uv_mutex_lock(&self->lock);
    for (uint64_t save_due = 0;;) {
        uint64_t now = tl_now();
        if (now >= save_due) {
            tl_cursors_save(&self->cursors);
            save_due = now + SAVE_INTERVAL;
        }
        tl_queue_expire(&self->queue, now);
        self->batch = tl_queue_take(&self->queue, BATCH_EVENTS);
        if (self->give_up_at && (!self->batch.first || now > self->give_up_at))
            break;
        if (!self->batch.first)
            uv_cond_timedwait(&self->news, &self->lock, SAVE_INTERVAL);
        else if (!deliver_batch(self))
            break;
    }
    tl_cursors_save(&self->cursors);
    uv_mutex_unlock(&self->lock);
}

tl_webhook *tl_webhook_create(const tl_config *config)
{
    tl_webhook *self = TL_NEW(tl_webhook, 1);
    self->poster = tl_poster_create(config, &self->give_up_at);
    if (!self->poster) {
        free(self);
        return NULL;
    }
    uint64_t history = tl_duration(config->history);
    self->queue.max_age = history > LEAST_PATIENCE ? history : LEAST_PATIENCE;
    self->queue.max_bytes = (size_t)config->history_bytes * config->threads;
    self->troubles.per_second = 2;
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_cond_init(&self->news), "make a wake-up signal");
    return self;
}

void tl_webhook_start(tl_webhook *self, tl_storage *storage)
{
    if (storage)
        tl_cursors_load(&self->cursors, storage);
    tl_uv_require(uv_thread_create(&self->thread, run, self), "start a thread");
    self->started = true;
}

static uint64_t events_in(const tl_items *items)
{
    uint64_t count = 0;
    for (const tl_item *item = items->first; item; item = item->next)
        count += item->is_gap ? 1 : item->stretch.count;
    return count;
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

    uint64_t left =
        events_in(&self->batch) + events_in(&self->queue.gaps) + events_in(&self->queue.waiting);
    if (left > 0)
        tl_log(TL_LOG_WARNING, "%" PRIu64 " events have not reached the webhook, and %s", left,
               self->cursors.storage ? "wait for their rooms to open again"
                                     : "without --data are lost");
    tl_items_free(&self->batch);
    tl_queue_release(&self->queue);
    tl_cursors_release(&self->cursors);
    tl_poster_destroy(self->poster);
    uv_cond_destroy(&self->news);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void tl_webhook_take(tl_webhook *self, const uint8_t *body, size_t size)
{
    tl_stretch stretch;
    memcpy(&stretch, body, sizeof stretch);
    const char *room = (const char *)body + sizeof stretch;
    size_t head = sizeof stretch + strlen(room) + 1;

    uv_mutex_lock(&self->lock);
    tl_cursor *cursor =
        self->cursors.storage ? tl_cursor_for(&self->cursors, room, stretch.incarnation) : NULL;
    if (cursor && stretch.after > cursor->queued) {
        tl_stretch missed = stretch;
        missed.after = cursor->queued, missed.through = stretch.after, missed.count = 0;
        tl_queue_add(&self->queue, room, missed, NULL, 0);
    }
    if (cursor ? stretch.through > cursor->queued : stretch.count > 0) {
        tl_queue_add(&self->queue, room, stretch, body + head, size - head);
        if (cursor)
            cursor->queued = stretch.through;
        uv_cond_signal(&self->news);
    }
    uv_mutex_unlock(&self->lock);
}

uint64_t tl_webhook_cursor(tl_webhook *self, const char *room, const char *incarnation)
{
    uv_mutex_lock(&self->lock);
    const tl_cursor *cursor = tl_cursor_find(&self->cursors, room, incarnation);
    uint64_t seq = cursor ? cursor->queued : 0;
    uv_mutex_unlock(&self->lock);
    return seq;
}

void tl_webhook_forget(tl_webhook *self, const char *room)
{
    uv_mutex_lock(&self->lock);
    tl_cursor_forget(&self->cursors, room);
    uv_mutex_unlock(&self->lock);
}

void tl_webhook_resume(tl_webhook *self, const char *room, tl_cursor_mark delivered)
{
    uv_mutex_lock(&self->lock);
    tl_cursor *cursor = tl_cursor_for(&self->cursors, room, delivered.incarnation);
    cursor->queued = cursor->delivered = delivered.seq;
    uv_mutex_unlock(&self->lock);
}

bool tl_webhook_progress(tl_webhook *self, const char *room, tl_cursor_mark *delivered)
{
    *delivered = (tl_cursor_mark){0};
    uv_mutex_lock(&self->lock);
    const tl_cursor *cursor = tl_lookup_get(&self->cursors.by_room, room);
    if (cursor) {
        memcpy(delivered->incarnation, cursor->incarnation, sizeof cursor->incarnation);
        delivered->seq = cursor->delivered;
    }
    bool is_complete = !cursor || cursor->delivered >= cursor->queued;
    uv_mutex_unlock(&self->lock);
    return is_complete;
}

const char *tl_webhook_straggler(const tl_webhook *self, size_t index)
{
    return index < self->cursors.stragglers.count ? self->cursors.stragglers.items[index] : NULL;
}

tl_webhook_figures tl_webhook_measure(tl_webhook *self)
{
    uv_mutex_lock(&self->lock);
    tl_webhook_figures figures = self->figures;
    const tl_item *oldest = self->batch.first ? self->batch.first : self->queue.waiting.first;
    figures.lag = oldest ? tl_now() - oldest->time : 0;
    figures.bytes = self->queue.bytes;
    uv_mutex_unlock(&self->lock);
    return figures;
}
