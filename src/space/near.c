/* Lists the entities near a line, outside the search for crossings. */
#include "space/space.h"

void tl_add_entities_near(tl_world *world, const tl_grid *grid, tl_ball_move ball,
                          tl_entities *list)
{
    tl_space *space = &world->space;
    if (!grid->occupied_levels)
        return;
    tl_cover_ball(&world->heap, ball, grid, &space->boxes);
    TL_EACH (box, space->boxes)
        TL_APPEND(&world->heap, space->line_search.queries) = (tl_grid_query){*box, grid, 0};
    tl_grid_search_run(&world->heap, &space->line_search);
    world->costs.work += space->boxes.count - 1 + space->line_search.hits.count;
    TL_EACH (hit, space->line_search.hits)
        TL_APPEND_IN(world->scratch, *list) =
            tl_entity_prefetch(world, hit->slot, sizeof(tl_entity));
}
