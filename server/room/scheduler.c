/* Runs each of a worker's rooms at its tick rate, from one timer. A room with nothing to do sleeps
 * and costs nothing until it gets input, or one of its real timers is nearly due. */
#include "room/worker_internal.h"

#include <inttypes.h>
#include <math.h>

/* When many rooms are due, one room's output waits at most this long for the others' ticks. */
#define FLUSH_INTERVAL (2 * TL_MILLISECOND)

/* Ticks wait while more output than this is unread by the front end or waits for a commit. */
#define MAX_UNSENT_BYTES (UINT64_C(256) << 20)

/* Sleeping rooms are polled, because the system's clock may jump. A room wakes before its real
 * timer is due, by more than the interval, so that the timer runs in the right tick. */
#define WAKE_POLL_MS 250
#define WAKE_AHEAD_SECONDS 0.5

static void on_tick_timer(uv_timer_t *timer);

void tl_room_worker_arm_timer(tl_room_worker *worker, uint64_t due)
{
    if (due >= worker->tick_timer_due)
        return;
    worker->tick_timer_due = due;
    uint64_t due_ms = (due + TL_MILLISECOND - 1) / TL_MILLISECOND;
    uint64_t now_ms = tl_loop_ms(worker->tick_timer.loop);
    /* The timeout is never 0, and the loop's time is not updated. libuv runs timers for as long as
     * one is due, so a room that is always late would otherwise starve the loop's I/O. */
    uv_timer_start(&worker->tick_timer, on_tick_timer, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

void tl_room_worker_wake_room(tl_room_worker *worker, tl_room *room)
{
    if (room->awake || !room->world)
        return;
    uint64_t ticks_slept = tl_tick_schedule_advance(&room->schedule, tl_now());
    if (tl_world_is_idle(room->world)) /* a world that has just been loaded may not be idle */
        tl_room_skip(room, ticks_slept);
    tl_room_update_time(room);
    room->awake = true;
    TL_PUSH(worker->awake_rooms, room);
    tl_room_worker_arm_timer(worker, tl_tick_schedule_next_due(&room->schedule));
}

static bool has_real_timer(const tl_room *room)
{
    return room->world && isfinite(tl_world_next_real_timer(room->world));
}

/* It reads a copy of the clock, so that a room is not affected by a jump that it sleeps through. */
static bool is_real_timer_near(const tl_room *room)
{
    tl_room_clock clock = room->clock;
    return has_real_timer(room) &&
           tl_world_next_real_timer(room->world) <= tl_room_clock_read(&clock) + WAKE_AHEAD_SECONDS;
}

static void on_wake_timer(uv_timer_t *timer)
{
    tl_room_worker *worker = timer->data;
    bool any_waits = false;
    for (size_t i = 0; i < worker->rooms.capacity; i++) {
        tl_room *room = worker->rooms.items[i];
        if (!room || room->awake)
            continue;
        any_waits |= room->opening || has_real_timer(room);
        if (is_real_timer_near(room))
            tl_room_worker_wake_room(worker, room);
    }
    if (!any_waits)
        uv_timer_stop(timer);
}

void tl_room_worker_watch_real_timers(tl_room_worker *worker)
{
    if (!uv_is_active((uv_handle_t *)&worker->wake_timer))
        uv_timer_start(&worker->wake_timer, on_wake_timer, WAKE_POLL_MS, WAKE_POLL_MS);
}

/* Runs one tick, however many are due. A late room does not run extra ticks to catch up. */
static void run_due_tick(tl_room_worker *worker, tl_room *room, uint64_t now)
{
    uint64_t missed = tl_tick_schedule_advance(&room->schedule, now) - 1;
    tl_gauge_add(&worker->context.gauges.overruns, missed > 0);
    if (missed > 0)
        tl_log_rate_limited(&worker->overrun_warnings,
                            "room %s is running late, by %" PRIu64 " of its %.1f ms ticks; "
                            "its last tick took %.1f ms",
                            tl_quote(room->name).text, missed,
                            (double)room->schedule.period / TL_MILLISECOND,
                            (double)room->last_tick_duration / TL_MILLISECOND);
    tl_room_tick(room);
}

static void record_tick_duration(tl_room *room, uint64_t duration)
{
    int bucket = 0;
    while (bucket < TL_TICK_BUCKETS - 1 && duration > tl_tick_bucket_end(bucket))
        bucket++;
    tl_gauge_add(&room->context->gauges.ticks[bucket], 1);
    tl_gauge_add(&room->context->gauges.tick_time, duration);
    tl_gauge_set(&room->gauges->tick_time, duration);
    room->last_tick_duration = duration;
}

static size_t bytes_awaiting_commit(const tl_room_worker *worker)
{
    return worker->commit_queue ? worker->commit_queue->pending_messages.size : 0;
}

void tl_room_worker_flush_output(tl_room_worker *worker)
{
    if (worker->commit_queue)
        tl_commit_queue_request_commit(worker->commit_queue);
    tl_mailbox_send(&worker->outbox);
    tl_gauge_set(&worker->context.gauges.held_bytes, bytes_awaiting_commit(worker));
}

static void tick_due_rooms(tl_room_worker *worker)
{
    uint64_t now = tl_now(), flush_due = now + FLUSH_INTERVAL, next_due = UINT64_MAX;
    size_t still_awake = 0;
    for (size_t i = 0; i < worker->awake_rooms.count; i++) {
        tl_room *room = worker->awake_rooms.items[i];
        if (room->world && now >= tl_tick_schedule_next_due(&room->schedule)) {
            uint64_t started_at = now;
            run_due_tick(worker, room, now);
            now = tl_now();
            record_tick_duration(room, now - started_at);
            room->awake = !tl_room_may_sleep(room) || is_real_timer_near(room);
            if (!room->awake && has_real_timer(room))
                tl_room_worker_watch_real_timers(worker);
        }
        if (now >= flush_due) {
            tl_room_worker_flush_output(worker);
            flush_due = now + FLUSH_INTERVAL;
        }
        room->awake &= room->world != NULL;
        if (room->awake) {
            worker->awake_rooms.items[still_awake++] = room;
            if (tl_tick_schedule_next_due(&room->schedule) < next_due)
                next_due = tl_tick_schedule_next_due(&room->schedule);
        }
    }
    worker->awake_rooms.count = still_awake;
    tl_room_worker_arm_timer(worker, next_due);
}

/* Returns true if ticks must wait, because the front end or the store cannot keep up. */
static bool poll_backpressure(tl_room_worker *worker)
{
    uint64_t unread = worker->outbox.written - tl_mailbox_bytes_read(&worker->outbox);
    if (worker->commit_queue) {
        tl_commit_queue_poll(worker->commit_queue);
        if (worker->commit_queue->stalled)
            return true;
    }
    return unread + bytes_awaiting_commit(worker) > MAX_UNSENT_BYTES;
}

static void on_tick_timer(uv_timer_t *timer)
{
    tl_room_worker *worker = timer->data;
    tl_mailbox_read(&worker->inbox); /* so that the tick includes the latest input */
    if (worker->stopped)
        return;
    worker->tick_timer_due = UINT64_MAX;
    if (poll_backpressure(worker))
        tl_room_worker_arm_timer(worker, tl_now() + FLUSH_INTERVAL);
    else
        tick_due_rooms(worker);
}
