/* Figures that the rooms' threads keep for the gate's to read. Each has one writer. */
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

/* Ticks are counted by how long they took: up to this many nanoseconds, or else in the last. */
enum { TL_TICK_BUCKETS = 13 };

static inline uint64_t tl_tick_bucket_end(int bucket)
{
    return UINT64_C(125000) << bucket;
}

typedef struct tl_worker_gauges {
    tl_gauge ticks[TL_TICK_BUCKETS], tick_time, overruns, events;
    tl_gauge held_bytes; /* that wait for the disk */
} tl_worker_gauges;

/* As of the room's last tick. */
typedef struct tl_room_gauges {
    tl_gauge open, players, backends, seq, tick_time;
} tl_room_gauges;
