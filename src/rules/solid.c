/* Finds the solid or the bound that stops a player's core. */
#include "rules/rules.h"

#include <float.h>

#define ON_FLOOR_METRES 0.05 /* a position that is less deep in a floor stands on it */
#define CHORD_ERROR_METRES 0.005
enum { MAX_CHORDS = 32 };

/* A solid that the player wears or carries moves with it. */
static bool moves_with(const tl_entity *solid, const tl_entity *object)
{
    while (solid && solid->object != object->object)
        solid = tl_pose_parent_of(solid);
    return solid;
}

tl_filter_result tl_solid_effect_on(tl_world *world, tl_entity *solid, tl_entity *object)
{
    if (moves_with(solid, object))
        return (tl_filter_result){.cause = TL_CAUSE_OWN_OBJECT};
    if (!solid->extras->solid.conditional)
        return (tl_filter_result){TL_CAUSE_BLOCKED, solid->name};
    tl_value keys = tl_value_unpack(world->scratch, solid->keys);
    tl_solid_def def;
    tl_read_struct(&tl_solid_keys, tl_get(&keys, "solid"), &def, world->scratch);
    tl_condition_result result =
        tl_test_conditions(world, def.when, &(tl_reaction_context){solid, .object = object});
    /* A mistake in a condition must not open the way. */
    return result.failed && !result.had_error
               ? (tl_filter_result){TL_CAUSE_CONDITION, result.failed}
               : (tl_filter_result){TL_CAUSE_BLOCKED, solid->name};
}

/* A player that is outside already may stay or come closer. The margin is for a client that clamps
 * its position to the bound in float32. */
static bool stays_within(double min, double max, double from, double to)
{
    return to >= tl_min(min - fabs(min) * FLT_EPSILON, from) &&
           to <= tl_max(max + fabs(max) * FLT_EPSILON, from);
}

static bool stays_in_bounds(const tl_world *world, tl_vec3 from, tl_vec3 to)
{
    const tl_bounds *box = &world->settings.bounds;
    return !world->settings.has_bounds || (stays_within(box->min.x, box->max.x, from.x, to.x) &&
                                           stays_within(box->min.y, box->max.y, from.y, to.y) &&
                                           stays_within(box->min.z, box->max.z, from.z, to.z));
}

bool tl_is_within_bounds(const tl_world *world, tl_vec3 pos)
{
    return stays_in_bounds(world, world->settings.bounds.min, pos);
}

typedef struct solid_hit {
    tl_entity *solid;
    double time;
} solid_hit;

typedef TL_ARRAY(solid_hit) solid_hits;

static bool is_sooner(const void *a, const void *b)
{
    return ((const solid_hit *)a)->time < ((const solid_hit *)b)->time;
}

/* Appends the solids that stop the ball: the soonest first, and of those the oldest. */
static void add_hits(tl_world *world, const tl_entity *player, const tl_ball_move *ball,
                     solid_hits *hits)
{
    if (tl_vec3_equal(ball->from, ball->to))
        return;
    tl_entities near = {0};
    tl_add_solids_near_player(world, player, ball, &near);
    if (near.count > 1)
        tl_sort_unique(world, &near);
    uint32_t first = hits->count;
    TL_EACH (solid, near) {
        const tl_body body = {&(*solid)->shape, tl_pose_after_moves(world, *solid)};
        double time = tl_ball_stop_time(&body, *ball);
        if (time <= 1 && !moves_with(*solid, player))
            TL_APPEND_IN(world->scratch, *hits) = (solid_hit){*solid, time};
    }
    if (hits->count > first + 1)
        tl_sort(world->scratch, hits->items + first, hits->count - first, sizeof *hits->items,
                is_sooner);
}

static void convert_to_world(const tl_world *world, const tl_entity *entity, tl_pose *local)
{
    const tl_entity *base = tl_pose_parent_of(entity);
    if (base)
        *local = tl_pose_to_world(tl_pose_after_moves(world, base), tl_scale_of(base), *local);
}

static tl_pose current_pose(const tl_world *world, const tl_entity *entity)
{
    return world->phase == TL_PHASE_COMMANDS ? tl_pose_after_moves(world, entity)
                                             : tl_pose_now(world, entity);
}

static const char *first_blocking(tl_world *world, solid_hits hits, const tl_entity *player)
{
    TL_EACH (hit, hits)
        if (tl_solid_effect_on(world, hit->solid, (tl_entity *)player).cause == TL_CAUSE_BLOCKED)
            return hit->solid->name;
    return NULL;
}

/* Solids stop only the core of a vehicle that a player moves. A rider that it has pushed through a
 * wall shares that core. */
static bool find_shared_core(tl_world *world, const tl_entity *rider, tl_core *core)
{
    const tl_entity *vehicle = tl_carrier_of(rider);
    while (vehicle && !tl_is_player(vehicle))
        vehicle = tl_pose_parent_of(vehicle);
    if (!vehicle || !rider->placed || world->space.solid_count == 0)
        return false;
    tl_core shared = tl_core_of(world, vehicle);
    tl_pose pose = current_pose(world, rider);
    tl_ball_move ball = {tl_point_in_pose(current_pose(world, vehicle), shared.offset),
                         tl_point_in_pose(pose, core->offset), tl_min(shared.radius, core->radius)};
    solid_hits hits = {0};
    add_hits(world, vehicle, &ball, &hits);
    if (!first_blocking(world, hits, rider))
        return false;
    core->offset = tl_rotate(tl_quat_inverse(pose.rot), tl_sub(ball.from, pose.pos));
    return true;
}

tl_core tl_core_of(tl_world *world, const tl_entity *player)
{
    tl_core core = tl_defined_core(player);
    if (tl_carrier_of(player) && find_shared_core(world, player, &core))
        return core;
    const tl_last_core *last = &tl_extras_of(player)->last_core;
    if (!last->is_set || tl_vec3_equal(last->offset, core.offset) ||
        !tl_vec3_equal(tl_local_pose_after_moves(world, player).pos, last->pos))
        return core;
    tl_pose pose = current_pose(world, player);
    solid_hits hits = {0};
    add_hits(world, player,
             &(tl_ball_move){tl_point_in_pose(pose, last->offset),
                             tl_point_in_pose(pose, core.offset), core.radius},
             &hits);
    if (hits.count > 0)
        core.offset = last->offset;
    return core;
}

/* A core that is off the axis curves as the player turns, so it is swept along several chords. */
static solid_hits hits_along(tl_world *world, const tl_entity *player, const tl_core *core,
                             const tl_pose *from, const tl_pose *to)
{
    solid_hits hits = {0};
    if (world->space.solid_count == 0)
        return hits;
    tl_up_axis up = world->settings.up;
    bool is_upright = tl_is_yaw_only(from->rot, up) && tl_is_yaw_only(to->rot, up);
    double radius = tl_length(is_upright ? tl_horizontal(core->offset, up) : core->offset);
    double turn = radius > 0 ? tl_turn_bound(from->rot, to->rot) : 0;
    int chords = (int)tl_min(1 + turn * sqrt(radius / 8 / CHORD_ERROR_METRES), MAX_CHORDS);
    tl_ball_move ball = {.to = tl_point_in_pose(*from, core->offset), .radius = core->radius};
    for (int i = 1; i <= chords; i++) {
        double fraction = (double)i / chords;
        tl_pose pose = i == chords ? *to
                                   : (tl_pose){tl_lerp(from->pos, to->pos, fraction),
                                               tl_slerp(from->rot, to->rot, fraction)};
        ball.from = ball.to;
        ball.to = tl_point_in_pose(pose, core->offset);
        add_hits(world, player, &ball, &hits);
    }
    return hits;
}

const char *tl_find_obstacle(tl_world *world, tl_entity *player, const tl_core *core,
                             const tl_move *move)
{
    const tl_entity *moved = tl_moved_by(player);
    tl_pose from = tl_local_pose_after_moves(world, moved);
    tl_pose to = {*(move->pos ? move->pos : &from.pos), *(move->rot ? move->rot : &from.rot)};
    convert_to_world(world, moved, &from);
    convert_to_world(world, moved, &to);
    if (!moved->placed)
        return move->pos && !tl_is_within_bounds(world, to.pos) ? TL_BOUNDS_NAME : NULL;
    const char *solid = first_blocking(world, hits_along(world, moved, core, &from, &to), player);
    return solid || stays_in_bounds(world, from.pos, to.pos) ? solid : TL_BOUNDS_NAME;
}

bool tl_rest_of_ride_is_clear(tl_world *world, const tl_entity *walker, const tl_core *core)
{
    if (!tl_is_player(walker) || world->space.solid_count == 0)
        return true;
    tl_track_storage storage;
    tl_track track = tl_track_of(world, walker, &storage);
    solid_hits hits = {0};
    tl_ball_move ball = {.to = tl_point_in_pose(tl_pose_now(world, walker), core->offset),
                         .radius = core->radius};
    for (; track.first < track.last; track.first++) {
        double from = tl_max(track.first->at.time, world->now.time), to = track.first[1].at.time;
        int chords = track.first[1].curve.turn_rate > 0 ? MAX_CHORDS / 4 : 1;
        for (int i = 1; from < to && i <= chords; i++) {
            ball.from = ball.to;
            ball.to = tl_point_in_pose(tl_pose_on_leg(track, from + (to - from) * i / chords),
                                       core->offset);
            add_hits(world, tl_carrier_of(walker), &ball, &hits);
        }
    }
    return !first_blocking(world, hits, walker);
}

bool tl_way_is_clear(tl_world *world, tl_entity *player, tl_vec3 from, tl_vec3 to)
{
    tl_quat rot = tl_local_pose_after_moves(world, player).rot;
    tl_pose start = {from, rot}, end = {to, rot};
    convert_to_world(world, player, &start);
    convert_to_world(world, player, &end);
    uint64_t work_before = tl_world_work(world);
    tl_core core = tl_core_of(world, player);
    solid_hits hits = hits_along(world, player, &core, &start, &end);
    tl_costs_charge_move(world, player, tl_world_work(world) - work_before);
    return hits.count == 0;
}

const tl_entity *tl_solid_around(tl_world *world, tl_vec3 pos)
{
    *(world->settings.up == TL_UP_Y ? &pos.y : &pos.z) += ON_FLOOR_METRES;
    const tl_ball_move point = {pos, pos, 0};
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities near = {0};
    tl_add_solids_near(world, point, &near);
    tl_sort_unique(world, &near);
    const tl_entity *found = NULL;
    TL_EACH (solid, near)
        if (!found && !(*solid)->extras->solid.conditional &&
            tl_ball_touches(&(tl_body){&(*solid)->shape, tl_pose_after_moves(world, *solid)},
                            point))
            found = *solid;
    tl_arena_rewind(world->scratch, mark);
    return found;
}
