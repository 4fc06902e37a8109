#include "bots/nav/walker.h"

/* After lost packets, the server's path may be 5 cm from the bot's. */
#define PASSING_MARGIN 0.06
#define FLOOR_TEST_METRES 1.0 /* The bot jumps over narrower gaps in the floor. */
#define MAX_DROP_METRES 15.0
#define REFUSAL_SECONDS 60.0

static double passing_radius(const bot_walker *self)
{
    return (self->room->world->player.core.radius + PASSING_MARGIN) / BOT_SWEEP_ACCURACY;
}

/* With the default core, this is a little less than the body's radius. */
double bot_walker_clearance(const bot_walker *self)
{
    return passing_radius(self) + 0.4 * self->room->world->player.core.radius;
}

typedef struct obstacle_query {
    const bot_walker *walker;
    bool ignores_doors;
    bot_sweep sweep;
} obstacle_query;

static bool was_refused_by(const bot_walker *self, const bot_entity *solid)
{
    for (uint32_t i = 0; i < self->refusal_count; i++) {
        if (self->refusals[i].solid == tl_hash_text(solid->name))
            return true;
    }
    return false;
}

static void shorten_sweep(void *context, void *data)
{
    obstacle_query *query = context;
    const bot_piece *piece = data;
    if (!query->ignores_doors || !piece->entity->is_door ||
        was_refused_by(query->walker, piece->entity))
        query->sweep.length = bot_primitive_sweep(piece->shape, &query->sweep);
}

static obstacle_query query_between(const bot_walker *self, tl_vec3 from, tl_vec3 to, double radius)
{
    tl_vec3 offset = self->room->world->player.core.offset;
    return (obstacle_query){
        .walker = self,
        .sweep = bot_sweep_between(vec_add(from, offset), vec_add(to, offset), radius)};
}

static double run_query(obstacle_query *query)
{
    bot_room_solids_query(query->walker->room, bot_sweep_bounds(&query->sweep), shorten_sweep,
                          query);
    return query->sweep.length;
}

static bool is_clear(const bot_walker *self, tl_vec3 from, tl_vec3 to, double radius)
{
    obstacle_query query = query_between(self, from, to, radius);
    double length = query.sweep.length;
    for (uint32_t i = 0; i < self->refusal_count; i++) {
        const bot_primitive spot = {.kind = TL_SHAPE_POINT,
                                    .centre = self->refusals[i].core,
                                    .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        if (bot_primitive_sweep(&spot, &query.sweep) < length)
            return false;
    }
    query.ignores_doors = self->is_optimistic;
    return run_query(&query) == length;
}

/* Returns how much of `height` is free above `pos`, or below it if `height` is negative. A door may
 * be a floor, so doors always count. */
static double free_height(const bot_walker *self, tl_vec3 pos, double height)
{
    tl_vec3 end = bot_world_raise(self->room->world, pos, height);
    obstacle_query query = query_between(self, pos, end, bot_walker_clearance(self));
    double length = query.sweep.length;
    return run_query(&query) == length ? fabs(height) : query.sweep.length;
}

static void test_overlap(void *context, void *data)
{
    bot_sweep *ball = context;
    const bot_piece *piece = data;
    ball->radius = min_of(ball->radius, bot_primitive_distance(piece->shape, ball->from).low);
}

static void test_overlap_with_wall(void *context, void *data)
{
    if (!((const bot_piece *)data)->entity->is_door)
        test_overlap(context, data);
}

static bool is_free(const bot_walker *self, tl_vec3 pos, double radius, bot_bvh_visitor *test)
{
    bot_sweep ball = query_between(self, pos, pos, radius).sweep;
    bot_room_solids_query(self->room, bot_sweep_bounds(&ball), test, &ball);
    return ball.radius == radius;
}

bool bot_walker_fits(const bot_walker *self, tl_vec3 pos)
{
    return is_free(self, pos, bot_walker_clearance(self), test_overlap);
}

bool bot_walker_is_in_wall(const bot_walker *self, tl_vec3 pos)
{
    return !is_free(self, pos, self->room->world->player.core.radius, test_overlap_with_wall);
}

/* Returns the gap under the ball while the body stands on a floor. */
static double standing_gap(const bot_walker *self)
{
    return max_of(self->room->world->player.core_height - bot_walker_clearance(self), 0.05);
}

bool bot_walker_land(const bot_walker *self, tl_vec3 *pos, double max_drop)
{
    const bot_world *world = self->room->world;
    double reach = standing_gap(self) + max_drop, gap = free_height(self, *pos, -reach);
    if (gap == reach)
        return false;
    double rise = standing_gap(self) - gap;
    tl_vec3 standing =
        bot_world_raise(world, *pos, rise > 0 ? free_height(self, *pos, rise) : rise);
    tl_vec3 allowed = aabb_clamp(world->limits, standing);
    if (vec_distance(allowed, standing) >= BOT_JUMP_METRES)
        return false;
    *pos = allowed;
    return true;
}

bool bot_walker_can_walk(const bot_walker *self, tl_vec3 from, tl_vec3 to)
{
    if (!is_clear(self, from, to, bot_walker_clearance(self)))
        return false;
    double reach = standing_gap(self) + BOT_JUMP_METRES;
    int tests = self->on_ground ? (int)ceil(vec_distance(from, to) / FLOOR_TEST_METRES) : 0;
    for (int i = 1; i < tests; i++) {
        if (free_height(self, vec_lerp(from, to, (double)i / tests), -reach) == reach)
            return false;
    }
    return true;
}

bool bot_walker_can_pass(const bot_walker *self, tl_vec3 from, tl_vec3 to)
{
    return is_clear(self, from, to, passing_radius(self));
}

static bool step_over(const bot_walker *self, tl_vec3 from, tl_vec3 across, double height,
                      bot_step *out)
{
    const bot_world *world = self->room->world;
    tl_vec3 top = bot_world_raise(world, from, height > 0 ? free_height(self, from, height) : 0);
    out->rise =
        clamp(bot_world_height(world, vec_sub(aabb_clamp(world->limits, top), from)), 0, height);
    top = bot_world_raise(world, from, out->rise);
    out->to = vec_add(top, across);
    return is_clear(self, top, out->to, bot_walker_clearance(self)) &&
           (!self->on_ground ||
            (bot_walker_land(self, &out->to, out->rise + MAX_DROP_METRES) &&
             bot_world_height(world, vec_sub(out->to, from)) <= max_of(height, BOT_JUMP_METRES)));
}

static double distance_outside_limits(const bot_world *world, tl_vec3 pos)
{
    return vec_distance(aabb_clamp(world->limits, pos), pos);
}

bool bot_walker_step(const bot_walker *self, tl_vec3 from, tl_vec3 across, bot_step *out)
{
    const bot_world *world = self->room->world;
    if (distance_outside_limits(world, vec_add(from, across)) >
        distance_outside_limits(world, from) + 1e-9)
        return false;
    if (step_over(self, from, across, 0, out))
        return true;
    double climb = self->is_optimistic ? self->highest - bot_world_height(world, from) : 0;
    return self->on_ground &&
           (step_over(self, from, across, BOT_JUMP_METRES, out) ||
            (climb > BOT_JUMP_METRES && step_over(self, from, across, climb + 0.1, out)));
}

static void drop_oldest_refusal(bot_walker *self)
{
    memmove(self->refusals, self->refusals + 1, --self->refusal_count * sizeof *self->refusals);
}

void bot_walker_add_refusal(bot_walker *self, tl_vec3 pos, tl_vec3 move, const char *solid,
                            double now)
{
    if (self->refusal_count == BOT_MAX_REFUSALS)
        drop_oldest_refusal(self);
    self->refusals[self->refusal_count++] =
        (bot_refusal){.core = vec_add(vec_add(pos, move), self->room->world->player.core.offset),
                      .solid = tl_hash_text(solid),
                      .until = now + REFUSAL_SECONDS};
}

void bot_walker_expire_refusals(bot_walker *self, double now)
{
    while (self->refusal_count > 0 && self->refusals[0].until < now)
        drop_oldest_refusal(self);
}
