/* Finding crossings, at a cost that follows what moved near something.
 *
 * Every entity has a leash. For any volume and any collider that it could see, the two can travel
 * their leashes without a crossing. So a move only shortens the leash, and only an entity that has
 * run out of it is roused: searched for in the indexes, tested, and given a new one. */
#pragma once

#include "space/contact.h"
#include <stdatomic.h>

/* Crossings sort by their beat: the instant, the round within it, and the turn within that.
 * Turn 0 is for announcements, odd ones are exits and even ones entries. */
typedef uint64_t tl_time_key;

enum {
    TL_INSTANTS = 65536,
    TL_SEQUENCE_EXITS = 1,
    TL_SEQUENCE_ENTRIES = 2,
    TL_SEQUENCE_LAST = 0xfffff
};

static inline uint32_t tl_instant(double time)
{
    return (uint32_t)(time * TL_INSTANTS + 0.5);
}

static inline tl_time_key tl_time_key_at(uint32_t instant, uint32_t round, uint32_t sequence)
{
    return (tl_time_key)instant << 40 | (tl_time_key)round << 20 | sequence;
}

typedef struct tl_crossing {
    tl_time_key time_key;
    uint64_t sensor_order, collider_order; /* order of creation */
    tl_sensor *sensor;
    tl_entity *collider;
    uint32_t sensor_slot, collider_slot;
    tl_moment at;
    bool entry, teleport;
} tl_crossing;

typedef struct tl_safe_distance_limit {
    uint32_t slot;
    float safe_distance;
    uint8_t halvings;
    bool from_own_search,
        was_overlap_test; /* made by the entity's own search, which was its first at this place */
} tl_safe_distance_limit;

/* The search along one long path. */
typedef struct tl_search_cost {
    const tl_entity *entity;
    uint64_t work;
} tl_search_cost;

/* What one thread writes to, in a job that several share. */
typedef struct tl_thread_state {
    tl_heap heap;
    tl_aabbs boxes;
    tl_grid_search search;
    TL_ARRAY(struct tl_candidate_pair) candidates;
    tl_crossings crossings;
    TL_ARRAY(tl_safe_distance_limit) limits;
    TL_ARRAY(tl_search_cost) costs;
    tl_slots dirty;
    TL_ARRAY(size_t) slow_moves; /* moves that were no glides */
    atomic_size_t next; /* of its share of the items, which others take from once theirs is done */
    size_t end;
    char padding[64]; /* no two lanes share a cache line */
} tl_thread_state;

/* A new leash is at most this many steps like the last, and this many metres. A longer one is
 * renewed less often, but has more neighbours to test each time. */
#define TL_SAFE_DISTANCE_MAX_STEPS 40.0F
#define TL_SAFE_DISTANCE_MAX_METRES 8.0F

/* These two return whether the entity is newly roused, and so is to be listed. */
static inline bool tl_safe_distance_renew(tl_entity_motion *motion, float safe_distance)
{
    bool was_dirty = motion->dirty;
    motion->safe_distance =
        glm_min(safe_distance, TL_SAFE_DISTANCE_MAX_METRES) / (float)(1 << motion->halvings);
    motion->dirty = true;
    return !was_dirty;
}

static inline bool tl_safe_distance_consume(tl_entity_motion *motion, double metres)
{
    if (metres == 0)
        return false;
    motion->safe_distance -= (float)metres + 2e-6F; /* more than float can lose */
    return (motion->safe_distance <= 0 || motion->dirty) &&
           tl_safe_distance_renew(motion, (float)metres * TL_SAFE_DISTANCE_MAX_STEPS);
}

static inline void tl_space_mark_dirty(tl_space *space, tl_entity_motion *motion, uint32_t slot,
                                       float safe_distance)
{
    if (tl_safe_distance_renew(motion, safe_distance))
        space->dirty.items[space->dirty.count++] = slot;
}

/* lanes.c: the first `lanes` do the items in batches, on the host's threads. */
typedef void tl_parallel_function(void *job, tl_thread_state *thread, size_t first, size_t end);
typedef struct tl_parallel_task {
    tl_parallel_function *work;
    void *job;
    size_t items, batch;
} tl_parallel_task;
void tl_parallel_for(tl_world *world, uint32_t lanes, tl_parallel_task task);

/* space.c */
void tl_space_init(tl_world *world, tl_workers workers);
void tl_space_destroy(tl_space *space);
void tl_space_retest(tl_world *world, tl_entity *entity);
/* Works out which volumes take part. Those that are new or `changed` are tested at instant 0: of
 * this tick, or if that is too late, of the next, and they are frozen until then. */
void tl_space_update(tl_world *world, tl_entity *entity, unsigned changed);
void tl_space_unfreeze(tl_world *world);

/* index.c */
const tl_shape *tl_volume_shape(const tl_entity *entity, tl_volume_kind volume);
/* Boxes that cover the shape along the entity's path, and are small where `grid` has anything. The
 * last covers its leash as well. */
void tl_cover_path(tl_heap *heap, const tl_world *world, const tl_entity *entity,
                   const tl_shape *shape, const tl_grid *grid, tl_aabbs *boxes);
void tl_mark_stale(tl_world *world, uint32_t slot);
void tl_indexes_prepare(tl_world *world);
void tl_indexes_remove_paths(tl_world *world);
/* The bodies near a line are its hits, some more than once, until the next call. */
const tl_grid_search *tl_colliders_near_line(tl_world *world, tl_vec3 from, tl_vec3 to);

/* find.c: reads the world, and leaves the tick's crossings in tl_space. */
void tl_find_crossings(tl_world *world);

/* seek.c: finds the crossings of some roused entities, and cuts leashes to fit. */
enum { TL_SEARCH_BATCH = 32 };
void tl_search_batch(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                     uint32_t count);

/* pair.c: adds the pair's crossings to the lane, and returns its clearance at the end. */
double tl_sweep_pair(tl_thread_state *thread, const tl_world *world, tl_sensor *sensor,
                     tl_entity *collider, double exit_margin, bool inside);
