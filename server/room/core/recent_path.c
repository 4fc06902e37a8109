#include "room/core/recent_path.h"

#include "common/memory.h"
#include "geometry/vector.h"

/* The ring covers at least 16 m, which is two seconds of running. */
enum { RING_SIZE = 16 };
#define SPACING_METRES 1.0
#define NEXT_TO_METRES 2.0 /* the positions around a late press may have been lost too */

void tl_recent_path_add(tl_recent_path *path, tl_vec3 pos)
{
    if (path->ring && tl_length(tl_sub(path->newest, pos)) <= SPACING_METRES)
        return;
    if (!path->ring)
        path->ring = TL_NEW(tl_vec3, RING_SIZE);
    path->ring[path->count++ % RING_SIZE] = pos;
    path->newest = pos;
}

bool tl_recent_path_has(const tl_recent_path *path, tl_world *world, tl_entity_id player,
                        tl_vec3 pos)
{
    for (uint32_t i = 0; i < RING_SIZE && i < path->count; i++)
        if (tl_length(tl_sub(path->ring[i], pos)) <= NEXT_TO_METRES &&
            tl_world_way_is_clear(world, player, path->ring[i], pos))
            return true;
    return false;
}
