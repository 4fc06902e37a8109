#include "storage/journal_writer.h"

#include "common/log.h"
#include "common/loop.h"
#include "common/thread.h"
#include <assert.h>

#define RETRY_INTERVAL (250 * TL_MILLISECOND)
#define TRIM_INTERVAL TL_SECOND
#define CLOCK_CHECK_INTERVAL (3600 * TL_SECOND)
#define SLOW_COMMIT (5 * TL_SECOND)
#define MAX_WAITING_BYTES (UINT64_C(256) << 20)

struct tl_journal_writer {
    tl_store *store;
    int64_t history_ms;
    tl_journal_clock system_clock; /* system time at the last check, advanced monotonically */
    uint64_t clock_check_due;

    tl_thread thread; /* its lock guards the fields below */
    uv_cond_t attempted;
    tl_store_entries waiting; /* for the next group */
    uint64_t waiting_bytes;
    tl_write_serial submitted, finished;
    tl_write_serial reportable; /* follows `finished`, but only while the lease is valid */
    uint64_t lease_deadline, attempts;
    uint64_t waiting_since, group_since; /* each is 0 while its list has no entries */
    uint64_t commit_started;             /* 0 unless a commit is in progress */
    bool failing, lagging;               /* the last commit failed; the current one is too slow */
    tl_error failure;                    /* of the last commit, while `failing` */
    TL_ARRAY(tl_write_tracker *) trackers;
    tl_log_limiter lag_warnings;
};

/* The next three functions are called with the lock held. */
static void wake_trackers(const tl_journal_writer *self)
{
    TL_EACH (tracker, self->trackers)
        uv_async_send((*tracker)->wakeup);
}

/* Resolves the tracked writes in `group`, which holds the entries after serial `finished`. */
static void record_outcomes(tl_journal_writer *self, const tl_store_entries *group)
{
    assert(group->items);
    tl_write_serial before = self->finished;
    self->finished += group->count;
    TL_EACH (tracker, self->trackers) {
        TL_EACH (write, (*tracker)->writes) {
            if (write->outcome != TL_WRITE_PENDING || write->last > self->finished)
                continue;
            bool is_committed = true;
            for (tl_write_serial serial = write->after; serial < write->last; serial++)
                is_committed &= group->items[serial - before].is_committed;
            write->outcome = is_committed ? TL_WRITE_COMMITTED : TL_WRITE_LOST;
        }
    }
}

/* Unlocks during the write. `group` still holds the entries of a failed attempt, if any. */
static void commit(tl_journal_writer *self, tl_store_entries *group)
{
    TL_EACH (entry, self->waiting)
        TL_PUSH(*group, *entry);
    self->waiting.count = self->waiting_bytes = 0;
    self->group_since = self->group_since ? self->group_since : self->waiting_since;
    self->waiting_since = 0;
    self->commit_started = tl_now();
    uv_mutex_unlock(&self->thread.lock);

    tl_error why;
    tl_status status = self->store->methods->write(self->store, group->items, group->count, &why);
    if (status != TL_OK && !self->failing)
        tl_log(TL_LOG_ERROR, "cannot store: %s; rooms are paused until that is put right",
               why.message);
    else if (status == TL_OK && self->failing)
        tl_log(TL_LOG_INFO, "storing works again, and rooms go on");

    uv_mutex_lock(&self->thread.lock);
    self->commit_started = 0;
    self->attempts++;
    self->failing = status != TL_OK;
    self->lagging = false;
    if (status == TL_OK) {
        record_outcomes(self, group);
        self->group_since = 0;
    } else {
        self->failure = why;
    }
    uv_cond_broadcast(&self->attempted);
    wake_trackers(self);
}

/* Returns the system time, but ignores a forward jump until the next hourly check. The jump may be
 * a mistake that is soon corrected, and expired metadata cannot be brought back. */
static int64_t time_for_expiry(tl_journal_writer *self)
{
    int64_t now = tl_wall_time_ms();
    if (tl_now() >= self->clock_check_due) {
        self->system_clock = tl_journal_clock_starting_at(now);
        self->clock_check_due = tl_now() + CLOCK_CHECK_INTERVAL;
    }
    int64_t steady = tl_journal_clock_now(self->system_clock);
    return steady < now ? steady : now;
}

static bool trim(tl_journal_writer *self)
{
    int64_t before = tl_journal_clock_now(self->store->clock) - self->history_ms;
    return self->store->methods->trim(self->store, before, time_for_expiry(self));
}

static void run(void *context)
{
    tl_journal_writer *self = context;
    tl_store_entries group = {0};
    uint64_t trim_due = 0;
    uv_mutex_lock(&self->thread.lock);
    for (bool is_last_round = false; !is_last_round;) {
        is_last_round = self->thread.stopping;
        if (self->finished < self->submitted)
            commit(self, &group);

        uv_mutex_unlock(&self->thread.lock);
        if (!self->failing)
            tl_store_entries_truncate(&group, 0);
        uint64_t now = tl_now();
        if (now >= trim_due)
            trim_due = trim(self) ? now : now + TRIM_INTERVAL;
        uv_mutex_lock(&self->thread.lock);

        if (self->failing || self->finished == self->submitted)
            tl_thread_wait(&self->thread, self->failing ? RETRY_INTERVAL : trim_due - now);
    }
    uv_mutex_unlock(&self->thread.lock);
    tl_store_entries_truncate(&group, 0);
    free(group.items);
}

tl_journal_writer *tl_journal_writer_start(tl_store *store, double history)
{
    tl_journal_writer *self = TL_NEW(tl_journal_writer, 1);
    *self = (tl_journal_writer){store, (int64_t)(history * 1000), .lease_deadline = UINT64_MAX,
                                .lag_warnings.per_second = 1};
    tl_thread_init(&self->thread);
    tl_uv_require(uv_cond_init(&self->attempted), "make a wake-up signal");
    tl_thread_start(&self->thread, run, self);
    return self;
}

bool tl_journal_writer_stop(tl_journal_writer *self)
{
    tl_thread_release(&self->thread);

    bool all_finished = self->finished == self->submitted;
    uv_cond_destroy(&self->attempted);
    free(self->waiting.items);
    free(self->trackers.items);
    free(self);
    return all_finished;
}

void tl_journal_writer_add_tracker(tl_journal_writer *self, tl_write_tracker *tracker)
{
    uv_mutex_lock(&self->thread.lock);
    TL_PUSH(self->trackers, tracker);
    uv_mutex_unlock(&self->thread.lock);
}

void tl_journal_writer_remove_tracker(tl_journal_writer *self, tl_write_tracker *tracker)
{
    uv_mutex_lock(&self->thread.lock);
    TL_REMOVE(self->trackers, tracker);
    uv_mutex_unlock(&self->thread.lock);
    free(tracker->writes.items);
    *tracker = (tl_write_tracker){0};
}

void tl_journal_writer_submit_tracked(tl_journal_writer *self, tl_store_entry *entries,
                                      size_t count, tl_write_tracker *tracker, size_t output_size)
{
    for (size_t i = 0; i < count; i++)
        tl_store_entry_copy_into(&entries[i], &(tl_buffer){.allocator = tl_aborting_allocator});
    uv_mutex_lock(&self->thread.lock);
    for (size_t i = 0; i < count; i++) {
        TL_PUSH(self->waiting, entries[i]);
        self->waiting_bytes += entries[i].events.size + entries[i].body.size;
    }
    if (count > 0 && !self->waiting_since)
        self->waiting_since = tl_now();
    tl_tracked_write write = {self->submitted, self->submitted + count,
                              count > 0 ? TL_WRITE_PENDING : TL_WRITE_COMMITTED, output_size};
    if (tracker)
        TL_PUSH(tracker->writes, write);
    self->submitted = write.last;
    uv_mutex_unlock(&self->thread.lock);
}

void tl_journal_writer_submit(tl_journal_writer *self, tl_store_entry *entries, size_t count)
{
    tl_journal_writer_submit_tracked(self, entries, count, NULL, 0);
}

void tl_journal_writer_flush(tl_journal_writer *self)
{
    uv_cond_signal(&self->thread.wakeup);
}

bool tl_journal_writer_take_finished(tl_journal_writer *self, tl_write_tracker *tracker,
                                     tl_tracked_write *out)
{
    uv_mutex_lock(&self->thread.lock);
    if (self->reportable < self->finished && tl_now() < self->lease_deadline)
        self->reportable = self->finished;
    tl_tracked_write *writes = tracker->writes.items;
    size_t left = tracker->writes.count - tracker->taken;
    bool is_finished = left > 0 && writes[tracker->taken].last <= self->reportable;
    if (is_finished) {
        *out = writes[tracker->taken++];
    } else if (tracker->taken > 0) {
        memmove(writes, writes + tracker->taken, left * sizeof *writes);
        tracker->writes.count = left;
        tracker->taken = 0;
    }
    uv_mutex_unlock(&self->thread.lock);
    return is_finished;
}

static bool is_commit_slow(const tl_journal_writer *self)
{
    return self->commit_started && tl_now() - self->commit_started > SLOW_COMMIT;
}

bool tl_journal_writer_wait(tl_journal_writer *self, tl_write_serial serial)
{
    uv_mutex_lock(&self->thread.lock);
    uint64_t attempts = self->attempts;
    if (self->finished < serial)
        uv_cond_signal(&self->thread.wakeup);
    while (self->finished < serial && !(self->failing && self->attempts > attempts) &&
           !is_commit_slow(self))
        uv_cond_timedwait(&self->attempted, &self->thread.lock, RETRY_INTERVAL);
    bool is_finished = self->finished >= serial;
    uv_mutex_unlock(&self->thread.lock);
    return is_finished;
}

tl_write_progress tl_journal_writer_progress(tl_journal_writer *self)
{
    uv_mutex_lock(&self->thread.lock);
    bool is_full = self->commit_started && self->waiting_bytes > MAX_WAITING_BYTES;
    if (!self->lagging && !self->failing && (is_full || is_commit_slow(self))) {
        self->lagging = true;
        tl_log_rate_limited(&self->lag_warnings,
                            "%s does not keep up; rooms are paused until it has",
                            self->store->medium);
    }
    uint64_t now = tl_now(), since = self->group_since ? self->group_since : self->waiting_since;
    tl_write_progress progress = {self->submitted, since ? now - since : 0,
                                  self->failing || self->lagging || now >= self->lease_deadline};
    uv_mutex_unlock(&self->thread.lock);
    return progress;
}

tl_status tl_journal_writer_check(tl_journal_writer *self, tl_error *err)
{
    if (!tl_journal_writer_progress(self).stalled)
        return TL_OK;
    const char *medium = self->store->medium;
    uv_mutex_lock(&self->thread.lock);
    if (self->failing)
        tl_fail(err, TL_ERR_STORAGE, "writing to %s fails: %s", medium, self->failure.message);
    else if (tl_now() >= self->lease_deadline)
        tl_fail(err, TL_ERR_STORAGE, "%s has not renewed this node's lease", medium);
    else
        tl_fail(err, TL_ERR_STORAGE, "%s does not keep up", medium);
    uv_mutex_unlock(&self->thread.lock);
    return TL_ERR_STORAGE;
}

void tl_journal_writer_set_lease_deadline(tl_journal_writer *self, uint64_t time)
{
    uv_mutex_lock(&self->thread.lock);
    if (tl_now() >= self->lease_deadline)
        wake_trackers(self);
    self->lease_deadline = time;
    for (size_t i = 0; time == 0 && i < self->trackers.count; i++)
        TL_EACH (write, self->trackers.items[i]->writes)
            write->outcome = TL_WRITE_LOST;
    uv_mutex_unlock(&self->thread.lock);
}
