/* Decides whether solids keep a player out of a trigger that its body touches. The server tests a
 * few lines, and this gives a definite answer only where any choice of lines would. */
#include "bots/world/model.h"

/* A line this close to a solid may count as blocked, since the server closes narrow gaps. */
#define GAP_MARGIN 0.11
#define GRADIENT_STEP 1e-4
enum { BOX_CORNERS = 8 };

/* The lines from `eye` to a convex region, which `corners` enclose. */
typedef struct occlusion_query {
    const bot_entity *trigger;
    tl_vec3 eye, corners[BOX_CORNERS];
    uint32_t corner_count;
    tl_vec3 target; /* If the line to this point is clear by `margin`, nothing is in the way. */
    double margin;
    bot_occlusion result;
} occlusion_query;

static bool passes_through(const bot_primitive *shape, tl_vec3 from, tl_vec3 to)
{
    bot_sweep line = bot_sweep_between(from, to, -0.01);
    return bot_primitive_distance(shape, from).low > 0 &&
           bot_primitive_distance(shape, to).low > 0 &&
           bot_primitive_sweep(shape, &line) < line.length;
}

static const bot_entity *top_of(const bot_entity *entity)
{
    return entity->parent ? top_of(entity->parent) : entity;
}

/* A convex piece that hides all corners of a region hides all of it. A solid may be
 * exempt if it is part of the trigger's object. */
static bool hides_everything(const occlusion_query *query, const bot_piece *piece)
{
    if (!bot_entity_is_fixed_solid(piece->entity) ||
        top_of(piece->entity) == top_of(query->trigger) || piece->entity->is_transparent ||
        query->corner_count == 0 ||
        (piece->shape->kind == TL_SHAPE_PRISM && query->corner_count > 1))
        return false;
    for (uint32_t i = 0; i < query->corner_count; i++) {
        if (!passes_through(piece->shape, query->eye, query->corners[i]))
            return false;
    }
    return true;
}

static void test_piece(void *context, void *data)
{
    occlusion_query *query = context;
    const bot_piece *piece = data;
    bot_sweep line = bot_sweep_between(query->eye, query->target, query->margin);
    if (query->result == BOT_HIDDEN ||
        (bot_primitive_distance(piece->shape, query->eye).low > query->margin &&
         bot_primitive_sweep(piece->shape, &line) == line.length))
        return;
    query->result = hides_everything(query, piece) ? BOT_HIDDEN : BOT_MAYBE_HIDDEN;
}

static double slope_along(const bot_shape *shape, tl_vec3 point, tl_vec3 axis)
{
    tl_vec3 step = vec_scale(axis, GRADIENT_STEP);
    return (bot_shape_distance(shape, vec_add(point, step)).high -
            bot_shape_distance(shape, vec_sub(point, step)).high) /
           (2 * GRADIENT_STEP);
}

/* The gradient of the distance leads to the nearest point. Where two points are equally near, it is
 * shorter than 1, and all that is known is that they lie within `distance` of the core. */
static void aim_at_nearest_point(occlusion_query *query, tl_vec3 core, double distance)
{
    const bot_shape *shape = &query->trigger->shape;
    tl_vec3 gradient = {slope_along(shape, core, (tl_vec3){1, 0, 0}),
                        slope_along(shape, core, (tl_vec3){0, 1, 0}),
                        slope_along(shape, core, (tl_vec3){0, 0, 1})};
    query->eye = query->target = core;
    if (vec_length(gradient) < 0.99) {
        query->margin += distance;
        return;
    }
    query->target = vec_sub(core, vec_scale(gradient, distance));
    query->corners[query->corner_count++] = query->target;
}

static void aim_at_body(occlusion_query *query, const bot_body *player, tl_vec3 pos)
{
    bot_aabb body = aabb_sweep(aabb_around(pos, 0), player->bounds);
    query->eye = aabb_centre(query->trigger->shape.bounds);
    query->target = aabb_centre(body);
    /* With several colliders, the one that touches the trigger may be anywhere in the body. */
    query->margin += player->count > 1 ? vec_length(aabb_size(body)) / 2 : 0;
    for (int i = 0; i < BOX_CORNERS; i++)
        query->corners[query->corner_count++] =
            (tl_vec3){i & 1 ? body.high.x : body.low.x, i & 2 ? body.high.y : body.low.y,
                      i & 4 ? body.high.z : body.low.z};
}

static bot_occlusion run_query(const bot_world *world, occlusion_query *query)
{
    bot_sweep line = bot_sweep_between(query->eye, query->target, query->margin);
    query->result = world->solids_may_move ? BOT_MAYBE_HIDDEN : BOT_NOT_HIDDEN;
    bot_bvh_query(world->solids.items, world->solids.count, bot_sweep_bounds(&line), test_piece,
                  query);
    return query->result;
}

bot_occlusion bot_world_occlusion(const bot_world *world, const bot_entity *trigger, tl_vec3 pos)
{
    if (!bot_world_may_have_solids(world))
        return BOT_NOT_HIDDEN;
    occlusion_query reach = {.trigger = trigger, .margin = GAP_MARGIN}, sight = reach;
    tl_vec3 core = vec_add(pos, world->player.core.offset);
    double distance = bot_shape_distance(&trigger->shape, core).high;
    if (distance > world->player.core.radius - trigger->tolerance) {
        aim_at_nearest_point(&reach, core, distance);
        /* An outstretched collider may touch another part of the trigger, which is in the open. */
        if (world->player.count > 1 ||
            vec_distance(world->player.core.offset, aabb_centre(world->player.bounds)) > 1e-6)
            reach.corner_count = 0;
        run_query(world, &reach);
    }
    if (trigger->needs_sight) {
        aim_at_body(&sight, &world->player, pos);
        run_query(world, &sight);
    }
    return reach.result > sight.result ? reach.result : sight.result;
}
