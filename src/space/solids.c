/* Keeps the indexes of solids. A player's move is judged as it arrives, so unlike the others these
 * are updated at once, and hold each solid where its moves so far have taken it. */
#include "space/space.h"

/* A cached region reaches this many moves ahead, and a margin to each side. */
#define MOVES_AHEAD 32
#define MAX_METRES_AHEAD 8.0
#define MARGIN_METRES 1.0
#define SLACK_METRES 0.001 /* a ball touches a solid a little before it reaches it */

static tl_grid *grid_to_change(tl_world *world, const tl_solid_state *solid)
{
    tl_space *space = &world->space;
    if (solid->is_indexed_as_static)
        tl_note_solid_change(world, NULL);
    space->static_solids_version += solid->is_indexed_as_static;
    return solid->is_indexed_as_static ? &space->static_solids : &space->moving_solids;
}

static void remove_from_index(tl_world *world, tl_solid_state *solid)
{
    if (solid->proxy_id)
        tl_grid_remove(grid_to_change(world, solid), solid->proxy_id);
    solid->proxy_id = 0;
}

void tl_set_solid(tl_world *world, tl_entity *entity, const tl_solid_def *def)
{
    bool is_solid = def && !entity->despawned;
    if (!is_solid && !tl_is_solid(entity))
        return;
    tl_solid_state *solid = &tl_ensure_extras(world, entity)->solid;
    if (is_solid != solid->present)
        tl_note_solid_change(world, NULL);
    world->space.solid_count += is_solid - solid->present;
    solid->present = is_solid;
    solid->conditional = is_solid && def->when.count > 0;
    solid->transparent = is_solid && def->transparent;
    if (!is_solid)
        remove_from_index(world, solid);
}

void tl_index_solid(tl_world *world, tl_entity *entity)
{
    if (!tl_is_solid(entity))
        return;
    tl_solid_state *solid = &entity->extras->solid;
    if (!entity->live || !entity->placed || entity->shape.kind == TL_SHAPE_NONE) {
        remove_from_index(world, solid);
        return;
    }
    tl_pose pose = tl_pose_after_moves(world, entity);
    tl_aabb box = tl_box_along(tl_shape_bounds(&entity->shape, pose.rot), pose.pos, pose.pos, 0);
    if (solid->is_indexed_as_static != entity->is_static)
        remove_from_index(world, solid);
    solid->is_indexed_as_static = entity->is_static;
    if (!entity->is_static)
        tl_note_solid_change(world, &box);
    tl_grid *grid = grid_to_change(world, solid);
    solid->proxy_id = solid->proxy_id
                          ? tl_grid_move(&world->heap, grid, solid->proxy_id, &box, entity->slot)
                          : tl_grid_add(&world->heap, grid, &box, entity->slot);
}

void tl_index_moved_solids(tl_world *world, tl_entity *moved)
{
    if (world->space.solid_count == 0)
        return;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities followers = tl_with_followers(world, moved);
    TL_EACH (follower, followers)
        tl_index_solid(world, *follower);
    tl_arena_rewind(world->scratch, mark);
}

void tl_add_solids_near(tl_world *world, tl_ball_move ball, tl_entities *list)
{
    tl_add_entities_near(world, &world->space.static_solids, ball, list);
    tl_add_entities_near(world, &world->space.moving_solids, ball, list);
}

static bool covers_span(const tl_aabb *region, int axis, double from, double to, double reach)
{
    return tl_min(from, to) - reach > region->corners[0][axis] &&
           tl_max(from, to) + reach < region->corners[1][axis];
}

static bool covers(const tl_aabb *region, const tl_ball_move *ball)
{
    double reach = ball->radius + SLACK_METRES;
    return covers_span(region, 0, ball->from.x, ball->to.x, reach) &&
           covers_span(region, 1, ball->from.y, ball->to.y, reach) &&
           covers_span(region, 2, ball->from.z, ball->to.z, reach);
}

/* Returns false if the move is too long to be cached, or is near too many solids. */
static bool fill_cache(tl_world *world, tl_solid_cache *cache, tl_ball_move ball)
{
    tl_space *space = &world->space;
    double metres = tl_length(tl_sub(ball.to, ball.from));
    if (metres > MAX_METRES_AHEAD / 2 || !space->static_solids.occupied_levels)
        return false;
    tl_vec3 ahead = tl_lerp(ball.from, ball.to, tl_min(MOVES_AHEAD, MAX_METRES_AHEAD / metres));
    tl_aabb region = tl_box_along((tl_bounds){0}, ball.from, ahead, ball.radius + MARGIN_METRES);
    tl_aabb box = tl_box_along((tl_bounds){0}, ball.from, ball.to, ball.radius);
    tl_grid_search *search = &space->line_search;
    tl_grid_search_region(&world->heap, search, &space->static_solids, box, &region);
    if (search->hits.count > TL_COUNT(cache->slots))
        return false;
    *cache = (tl_solid_cache){space->static_solids_version, region, .count = 0};
    TL_EACH (hit, search->hits)
        cache->slots[cache->count++] = hit->slot;
    return true;
}

void tl_add_solids_near_player(tl_world *world, const tl_entity *player, const tl_ball_move *ball,
                               tl_entities *list)
{
    tl_solid_cache *cache = player->extras ? &player->extras->near_solids : NULL;
    bool is_cached = cache && cache->version == world->space.static_solids_version &&
                     covers(&cache->region, ball);
    if (!is_cached && !(cache && fill_cache(world, cache, *ball))) {
        tl_add_solids_near(world, *ball, list);
        return;
    }
    for (uint32_t i = 0; i < cache->count; i++)
        TL_APPEND_IN(world->scratch, *list) = tl_entity_at(world, cache->slots[i]);
    if (world->space.moving_solids.occupied_levels)
        tl_add_entities_near(world, &world->space.moving_solids, *ball, list);
}
