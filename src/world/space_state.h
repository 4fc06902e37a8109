/* The data that space/ keeps in a world. See space/space.h for how it is used. */
#pragma once

#include "grid/grid.h"
#include "world/entity.h"

typedef TL_ARRAY(struct tl_crossing) tl_crossings;

typedef struct tl_contact_store {
    tl_table contacts, presences;
    tl_pool contact_pool, presence_pool;
} tl_contact_store;

typedef struct tl_spatial_index {
    tl_grid grid;
    tl_slots stale;        /* slots whose boxes are updated before the next search */
    tl_slots path_proxies; /* boxes along long paths, removed once the crossings are applied */
} tl_spatial_index;

enum { TL_SOLID_CHANGE_CELLS = 512 };

/* When solids have changed, for focus caches. Times are values of `clock`. */
typedef struct tl_solid_changes {
    uint64_t clock;
    uint64_t anywhere; /* the last change other than those below */
    uint64_t *by_cell; /* hashed: when a moving solid was last placed in a cell; or NULL */
} tl_solid_changes;

typedef struct tl_space {
    tl_spatial_index indexes[TL_VOLUME_COUNT];
    tl_grid static_solids, moving_solids; /* those that are enabled and have a position */
    uint64_t static_solids_version;       /* counts the changes of that grid */
    tl_solid_changes solid_changes;
    /* Counts the changes that could affect any interactor's own side. It wraps round, which is
     * harmless: a focus cache that needs it is checked in every tick. */
    uint32_t shapes_version;
    uint32_t solid_count; /* including those in neither grid */
    tl_slots dirty;       /* slots to test; has capacity for every slot */
    tl_slots due;         /* those of them that test only their neighbours */
    TL_ARRAY(struct tl_neighbours *) neighbour_pages; /* see space/neighbours.h */
    tl_pool neighbour_pool;
    tl_entities frozen;     /* changed too late for this tick's search; retested in the next */
    bool any_hits_triggers; /* set once any trigger has used `hits_triggers` */
    tl_workers workers;
    struct tl_thread_state *threads;
    tl_aabbs boxes;
    tl_grid_search line_search;
    tl_crossings crossings; /* this tick's crossings, in order */
    const struct tl_crossing
        *last_exit; /* the latest that has been applied in this tick, or NULL */
} tl_space;
