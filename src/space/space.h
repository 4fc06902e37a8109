/* Finds the crossings of a tick: the moments at which a collider enters or leaves a sensor.
 *
 * Every entity, or rigid group, has a safe distance. Any sensor and any collider that it could
 * detect can both travel their safe distances without a crossing. So a move only reduces the safe
 * distance, and an entity that has used it up becomes dirty. Most often it then tests only a volume
 * or two from its neighbour list. Otherwise it searches: it is looked up in the indexes (the broad
 * phase), and swept against all that is near it (the narrow phase).
 *
 * The search may run on several threads. Each reads the world and writes only to its own
 * tl_thread_state, and the events do not depend on how many there are. */
#pragma once

#include "geometry/probe.h"
#include "space/contact.h"
#include "world/group_access.h"
#include <stdatomic.h>

/* The sort key of everything in a tick: the instant (time in 65536ths of the tick), the round (see
 * tl_moment), then the sequence: 0 for `teleported`, odd for exits and even for entries. */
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
    uint64_t sensor_order, collider_order; /* by creation; these break ties */
    tl_sensor *sensor;
    tl_entity *collider;
    uint32_t sensor_slot, collider_slot;
    tl_moment at;
    bool entry, teleport;
} tl_crossing;

/* An upper bound on an entity's safe distance, which is applied after the threads finish. */
typedef struct tl_safe_distance_limit {
    uint32_t slot;
    float safe_distance;
    uint8_t halvings; /* for tl_entity_motion.halvings */
    bool from_own_search, was_overlap_test;
} tl_safe_distance_limit;

/* The work of searching along one long path or one turn, for metering. */
typedef struct tl_search_cost {
    const tl_entity *entity;
    uint64_t work;
} tl_search_cost;

/* Everything that one thread writes to during tl_parallel_for. */
typedef struct tl_thread_state {
    tl_heap heap;
    tl_aabbs boxes;
    tl_grid_search search;
    TL_ARRAY(struct tl_candidate_pair) candidates;
    tl_crossings crossings;
    TL_ARRAY(tl_safe_distance_limit) limits;
    TL_ARRAY(tl_search_cost) costs;
    tl_slots dirty;              /* slots that this thread's linear moves made dirty */
    TL_ARRAY(size_t) slow_moves; /* indexes of the moves that were not linear */
    atomic_size_t next;          /* the next item of its share; idle threads steal from it */
    size_t end;                  /* the end of its share */
    char padding[64];            /* keeps two threads from sharing a cache line */
} tl_thread_state;

/* A new safe distance is at most this many times the last move, and at most this many metres. A
 * longer one is renewed less often, but has more neighbours to test each time. */
#define TL_SAFE_DISTANCE_MAX_MOVES 40.0F
#define TL_SAFE_DISTANCE_MAX_METRES 8.0F

/* Rounds down. */
static inline float tl_distance_as_float(double metres)
{
    return (float)(metres * (1 - 1e-6));
}

/* Returns true if the entity has become dirty. The caller must then add it to the dirty list. Any
 * move ends a summary, even a spin that sweeps nothing, because focus caches rely on its rotation.
 */
static inline bool tl_safe_distance_consume(tl_entity_motion *motion, double metres)
{
    motion->safe_distance -= metres > 0 ? (float)metres + 2e-6F : 0; /* covers float rounding */
    /* A branch here could not be predicted. */
    bool becomes_dirty =
        (motion->safe_distance <= 0) & ((metres > 0) | motion->has_summary) & !motion->dirty;
    motion->has_summary = false;
    motion->dirty |= becomes_dirty;
    return becomes_dirty;
}

/* Makes an ungrouped entity search in the next tick. */
static inline void tl_space_mark_dirty(tl_space *space, tl_entity_motion *motion, uint32_t slot)
{
    if (!motion->dirty)
        space->dirty.items[space->dirty.count++] = slot;
    motion->dirty = true;
    motion->has_neighbours = false;
    motion->safe_distance = 0;
}

/* parallel.c: runs a task in batches on the first `thread_count` of the host's threads. */
typedef void tl_parallel_function(void *job, tl_thread_state *thread, size_t first, size_t end);
typedef struct tl_parallel_task {
    tl_parallel_function *work;
    void *job;
    size_t items, batch;
} tl_parallel_task;
void tl_parallel_for(tl_world *world, uint32_t thread_count, tl_parallel_task task);

/* space.c */
void tl_space_init(tl_world *world, tl_workers workers);
void tl_space_destroy(tl_space *space);
/* Invalidates the focus caches that rely on this collider being at rest. */
void tl_invalidate_views_of(const tl_entity *collider);
void tl_space_retest(tl_world *world, tl_entity *entity);
/* Recomputes which of the entity's volumes are active. New ones and those in `changed` are tested
 * at time 0 of this tick or, if it is too late for that, frozen until the next tick. */
void tl_space_update(tl_world *world, tl_entity *entity, unsigned changed);
void tl_space_unfreeze(tl_world *world);

/* index.c */
const tl_shape *tl_volume_shape(const tl_entity *entity, tl_volume_kind volume);
void tl_mark_stale(tl_world *world, uint32_t slot);
void tl_indexes_prepare(tl_world *world);
void tl_indexes_remove_paths(tl_world *world);
const tl_grid *tl_updated_grid(tl_world *world,
                               tl_volume_kind volume); /* for use outside a search */

/* cover.c. A box around a shape's bounds at every point from `a` to `b`, and `reach` metres more.
 */
tl_aabb tl_box_along(tl_bounds shape, tl_vec3 a, tl_vec3 b, double reach);
/* These fill `boxes` so that they cover a way, and are small wherever `grid` is occupied. For an
 * entity, the last box also covers its safe distance. */
void tl_cover_path(tl_heap *heap, const tl_world *world, const tl_entity *entity,
                   const tl_shape *shape, const tl_grid *grid, tl_aabbs *boxes);
void tl_cover_step(tl_heap *heap, tl_bounds shape, tl_step step, double safe_distance,
                   const tl_grid *grid, tl_aabbs *boxes);
void tl_cover_ball(tl_heap *heap, tl_ball_move ball, const tl_grid *grid, tl_aabbs *boxes);

/* near.c. Appends the entities whose boxes are near the ball's way, in any order and maybe
 * repeated. The list is in the scratch arena. */
void tl_add_entities_near(tl_world *world, const tl_grid *grid, tl_ball_move ball,
                          tl_entities *list);

/* solids.c. A NULL `def` makes the entity not solid. After any change, index the entity, which does
 * nothing unless it is solid. tl_index_moved_solids also covers what moves with the entity. */
void tl_set_solid(tl_world *world, tl_entity *entity, const tl_solid_def *def);
void tl_index_solid(tl_world *world, tl_entity *entity);
void tl_index_moved_solids(tl_world *world, tl_entity *moved);

/* solid_changes.c. `moved_to` is the new box of a solid that is not static, or else NULL. Where
 * such a solid has been before is not recorded. `since` is a value of tl_solid_changes.clock. */
void tl_note_solid_change(tl_world *world, const tl_aabb *moved_to);
bool tl_solids_may_have_changed(const tl_world *world, uint64_t since, tl_vec3 centre,
                                double radius);

/* Like tl_add_entities_near. The second is quicker for a player's successive moves. */
void tl_add_solids_near(tl_world *world, tl_ball_move ball, tl_entities *list);
void tl_add_solids_near_player(tl_world *world, const tl_entity *player, const tl_ball_move *ball,
                               tl_entities *list);

/* find_crossings.c: leaves the tick's sorted crossings in tl_space. */
void tl_find_crossings(tl_world *world);

/* broad_phase.c: finds the crossings of a batch of searching entities, and their new safe
 * distances. */
enum { TL_SEARCH_BATCH = 32 };
void tl_search_batch(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                     uint32_t count);

/* narrow_phase.c: records one pair's crossings, and returns its clearance after its moves. */
double tl_sweep_pair(tl_thread_state *thread, const tl_world *world, tl_sensor *sensor,
                     tl_entity *collider, double exit_margin, bool inside);
