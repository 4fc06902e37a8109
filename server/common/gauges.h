/* Metrics that the room workers write and the main thread reads. Each gauge has only one writing
 * thread, so adding to it needs no atomic read-modify-write. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint64_t tl_gauge;

static inline uint64_t tl_gauge_get(const tl_gauge *gauge)
{
    return atomic_load_explicit(gauge, memory_order_relaxed);
}

static inline void tl_gauge_set(tl_gauge *gauge, uint64_t value)
{
    atomic_store_explicit(gauge, value, memory_order_relaxed);
}

static inline void tl_gauge_add(tl_gauge *gauge, uint64_t amount)
{
    tl_gauge_set(gauge, tl_gauge_get(gauge) + amount);
}

/* A histogram of tick durations. A bucket counts the ticks that took up to tl_tick_bucket_end
 * nanoseconds, and the last bucket also counts all longer ones. */
enum { TL_TICK_BUCKETS = 13 };

static inline uint64_t tl_tick_bucket_end(int bucket)
{
    return UINT64_C(125000) << bucket;
}

typedef struct tl_worker_gauges {
    tl_gauge ticks[TL_TICK_BUCKETS], tick_time, overruns, events;
    tl_gauge held_bytes; /* output that waits for a commit */
} tl_worker_gauges;

/* The values are those at the end of the room's last tick. */
typedef struct tl_room_gauges {
    tl_gauge open, players, backends, tick_time;
} tl_room_gauges;
