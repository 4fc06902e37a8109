/* Lists the entities near a line, outside the search for crossings. */
#include "space/space.h"

/* The box of a slanting wall is mostly empty, so this saves reading most walls' entities. */
static bool may_be_near(const tl_world *world, const tl_entity_motion *motion, tl_ball_move ball)
{
    return !motion->has_summary || motion->dirty ||
           tl_line_nears_upright(
               ball.from, ball.to, ball.radius,
               &(tl_placed_upright){&motion->summary, &motion->pos, .up = world->settings.up});
}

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
    const tl_entity_motion *motions = world->entities.motions.items;
    TL_EACH (hit, space->line_search.hits) {
        __builtin_prefetch(&motions[hit->slot]);
        tl_prefetch_slot(world, hit->slot);
    }
    TL_EACH (hit, space->line_search.hits)
        if (grid != &space->static_solids || may_be_near(world, &motions[hit->slot], ball))
            TL_APPEND_IN(world->scratch, *list) =
                tl_entity_prefetch(world, hit->slot, sizeof(tl_entity));
}
