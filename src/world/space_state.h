/* x */
#pragma once

#include "grid/grid.h"
#include "world/entity.h"

typedef TL_ARRAY(struct tl_crossing) tl_crossings;

typedef struct tl_contacts {
    tl_table contacts, presences;
    tl_pool contact_pool, presence_pool;
} tl_contacts;

typedef struct tl_index {
    tl_grid grid;
    tl_slots stale; /* an index catches up only when it is searched */
    tl_slots legs;  /* berths of long paths, for one search */
} tl_index;

typedef struct tl_space {
    tl_index indexes[TL_VOLUME_COUNT];
    tl_slots roused; /* has room for every slot */
    tl_entities frozen;
    bool shells_seen; /* some trigger has had hits_triggers */
    tl_workers workers;
    struct tl_lane *lanes;
    tl_aabbs boxes;
    tl_grid_search sight;
    tl_crossings crossings; /* of this tick, sorted */
} tl_space;
