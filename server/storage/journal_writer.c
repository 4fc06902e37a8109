#include "storage/journal_writer.h"

#include "common/log.h"
#include "common/loop.h"

#define RETRY_INTERVAL (250 * TL_MILLISECOND)
#define FORGET_INTERVAL TL_SECOND
#define CLOCK_CHECK_INTERVAL (3600 * TL_SECOND)
#define PATIENCE (5 * TL_SECOND) /* with one commit */
#define MAX_WAITING_BYTES (UINT64_C(256) << 20)

typedef TL_ARRAY(tl_store_entry) entry_list; /* each owns the buffer that starts at its `events` */

struct tl_journal_writer {
    tl_store *store;
    int64_t history_ms;
    uv_thread_t thread;
    tl_journal_clock system_clock; /* as it was at the last check */
    uint64_t clock_check_due;

    uv_mutex_t lock; /* of all below */
    uv_cond_t work, attempted;
    entry_list waiting;
    uint64_t waiting_bytes;
    tl_write_serial handed_in, durable;
    tl_write_serial reported; /* as durable */
    uint64_t trusted_until;
    uint64_t attempts;
    uint64_t waiting_since, group_since; /* 0 where there are no such entries */
    uint64_t busy_since;                 /* 0 while the store is not being called */
    bool failing, lagging, stopping;
    TL_ARRAY(uv_async_t *) bells;
    tl_log_limiter lags;
};

static void empty(entry_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free((void *)list->items[i].events.at);
    list->count = 0;
}

static void report(const tl_journal_writer *self, tl_status status, const tl_error *why)
{
    if (status != TL_OK && !self->failing)
        tl_log(TL_LOG_ERROR, "cannot store: %s; rooms are paused until that is put right",
               why->message);
    else if (status == TL_OK && self->failing)
        tl_log(TL_LOG_INFO, "storing works again, and rooms go on");
}

static void ring_bells(const tl_journal_writer *self)
{
    for (size_t i = 0; i < self->bells.count; i++)
        uv_async_send(self->bells.items[i]);
}

/* These two are called with the lock held, and release it for the store's part. */
static void commit(tl_journal_writer *self, entry_list *group)
{
    for (size_t i = 0; i < self->waiting.count; i++)
        TL_PUSH(*group, self->waiting.items[i]);
    self->waiting.count = self->waiting_bytes = 0;
    self->group_since = self->group_since ? self->group_since : self->waiting_since;
    self->waiting_since = 0;
    tl_write_serial last = self->handed_in;
    self->busy_since = tl_now();
    uv_mutex_unlock(&self->lock);

    tl_error why;
    tl_status status = self->store->methods->write(self->store, group->items, group->count, &why);
    report(self, status, &why);
    if (status == TL_OK)
        empty(group);

    uv_mutex_lock(&self->lock);
    self->busy_since = 0;
    self->attempts++;
    self->failing = status != TL_OK;
    self->lagging = false;
    if (status == TL_OK) {
        self->durable = last;
        self->group_since = 0;
    }
    uv_cond_broadcast(&self->attempted);
    ring_bells(self);
}

/* The system's time, but late to follow a step forward, which may soon be taken back. */
static int64_t time_for_notes(tl_journal_writer *self)
{
    int64_t now = tl_wall_time_ms();
    if (tl_now() >= self->clock_check_due) {
        self->system_clock = tl_journal_clock_starting_at(now);
        self->clock_check_due = tl_now() + CLOCK_CHECK_INTERVAL;
    }
    int64_t steady = tl_journal_clock_now(self->system_clock);
    return steady < now ? steady : now;
}

static bool forget(tl_journal_writer *self)
{
    uv_mutex_unlock(&self->lock);
    int64_t before = tl_journal_clock_now(self->store->clock) - self->history_ms;
    bool more = self->store->methods->trim(self->store, before, time_for_notes(self));
    uv_mutex_lock(&self->lock);
    return more;
}

static void run(void *context)
{
    tl_journal_writer *self = context;
    entry_list group = {0};
    uint64_t forget_due = 0;
    uv_mutex_lock(&self->lock);
    for (bool last = false; !last;) {
        last = self->stopping;
        if (self->durable < self->handed_in)
            commit(self, &group);
        uint64_t now = tl_now();
        if (now >= forget_due)
            forget_due = forget(self) ? now : now + FORGET_INTERVAL;
        if (!self->stopping && (self->failing || self->durable == self->handed_in))
            uv_cond_timedwait(&self->work, &self->lock,
                              self->failing ? RETRY_INTERVAL : forget_due - now);
    }
    uv_mutex_unlock(&self->lock);
    empty(&group);
    free(group.items);
}

tl_journal_writer *tl_journal_writer_start(tl_store *store, double history)
{
    tl_journal_writer *self = TL_NEW(tl_journal_writer, 1);
    self->store = store;
    self->trusted_until = UINT64_MAX;
    self->lags.per_second = 1;
    self->history_ms = (int64_t)(history * 1000);
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_cond_init(&self->work), "make a wake-up signal");
    tl_uv_require(uv_cond_init(&self->attempted), "make a wake-up signal");
    tl_uv_require(uv_thread_create(&self->thread, run, self), "start a thread");
    return self;
}

bool tl_journal_writer_stop(tl_journal_writer *self)
{
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->work);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);

    bool all_stored = self->durable == self->handed_in;
    uv_cond_destroy(&self->work);
    uv_cond_destroy(&self->attempted);
    uv_mutex_destroy(&self->lock);
    free(self->waiting.items);
    free(self->bells.items);
    free(self);
    return all_stored;
}

tl_write_serial tl_journal_writer_submit(tl_journal_writer *self, tl_store_entry *entries,
                                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        tl_store_entry_copy_into(&entries[i], &(tl_buffer){.allocator = tl_aborting_allocator});
    uv_mutex_lock(&self->lock);
    for (const tl_store_entry *entry = entries; entry < entries + count; entry++) {
        TL_PUSH(self->waiting, *entry);
        self->waiting_bytes += entry->events.size + entry->body.size;
    }
    if (count > 0 && !self->waiting_since)
        self->waiting_since = tl_now();
    tl_write_serial serial = self->handed_in += count;
    uv_mutex_unlock(&self->lock);
    return serial;
}

void tl_journal_writer_flush(tl_journal_writer *self)
{
    uv_cond_signal(&self->work);
}

static bool is_slow(const tl_journal_writer *self)
{
    return self->busy_since && tl_now() - self->busy_since > PATIENCE;
}

tl_write_progress tl_journal_writer_progress(tl_journal_writer *self)
{
    uv_mutex_lock(&self->lock);
    bool swamped = self->busy_since && self->waiting_bytes > MAX_WAITING_BYTES;
    if (!self->lagging && !self->failing && (swamped || is_slow(self))) {
        self->lagging = true;
        tl_log_rate_limited(&self->lags, "%s does not keep up; rooms are paused until it has",
                            self->store->medium);
    }
    uint64_t since = self->group_since ? self->group_since : self->waiting_since;
    uint64_t now = tl_now();
    bool trusted = now < self->trusted_until;
    if (trusted)
        self->reported = self->durable;
    tl_write_progress progress = {self->handed_in, self->reported, since ? now - since : 0,
                                  self->failing || self->lagging || !trusted};
    uv_mutex_unlock(&self->lock);
    return progress;
}

void tl_journal_writer_set_lease_deadline(tl_journal_writer *self, uint64_t time)
{
    uv_mutex_lock(&self->lock);
    if (tl_now() >= self->trusted_until)
        ring_bells(self);
    self->trusted_until = time;
    uv_mutex_unlock(&self->lock);
}

bool tl_journal_writer_wait(tl_journal_writer *self, tl_write_serial serial)
{
    uv_mutex_lock(&self->lock);
    uint64_t attempts = self->attempts;
    if (self->durable < serial)
        uv_cond_signal(&self->work);
    while (self->durable < serial && !(self->failing && self->attempts > attempts) &&
           !is_slow(self))
        uv_cond_timedwait(&self->attempted, &self->lock, RETRY_INTERVAL);
    bool durable = self->durable >= serial;
    uv_mutex_unlock(&self->lock);
    return durable;
}

void tl_journal_writer_add_wakeup(tl_journal_writer *self, uv_async_t *bell)
{
    uv_mutex_lock(&self->lock);
    TL_PUSH(self->bells, bell);
    uv_mutex_unlock(&self->lock);
}

void tl_journal_writer_remove_wakeup(tl_journal_writer *self, uv_async_t *bell)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->bells.count; i++)
        if (self->bells.items[i] == bell)
            self->bells.items[i] = self->bells.items[--self->bells.count];
    uv_mutex_unlock(&self->lock);
}
