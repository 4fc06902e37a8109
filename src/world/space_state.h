/* x */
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
    tl_slots stale;        /* an index catches up only when it is searched */
    tl_slots path_proxies; /* berths of long paths, for one search */
} tl_spatial_index;

typedef struct tl_space {
    tl_spatial_index indexes[TL_VOLUME_COUNT];
    tl_slots dirty; /* has room for every slot */
    tl_entities frozen;
    bool any_hits_triggers; /* some trigger has had hits_triggers */
    tl_workers workers;
    struct tl_thread_state *threads;
    tl_aabbs boxes;
    tl_grid_search sight_search;
    tl_crossings crossings; /* of this tick, sorted */
} tl_space;
