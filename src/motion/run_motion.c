/* Turns one tick of each path and spin into a linear move, or into timed waypoints. */
#include "motion/motion.h"

/* A leg turns along the shorter arc, so a longer turn is split. */
#define MAX_LEG_DEGREES 90.0
#define RADIANS_PER_DEGREE_ROUNDED_UP 0.0174533

static tl_steady_leg leg_of(const tl_mover *mover)
{
    tl_vec3 velocity =
        tl_scale(tl_sub(mover->to, mover->from), 1 / (mover->arrives - mover->departs));
    return (tl_steady_leg){
        .from = mover->from, .velocity = velocity, .departs = mover->departs, .slot = mover->slot};
}

static tl_vec3 position_on(const tl_steady_leg *leg, double tick)
{
    return tl_add(leg->from, tl_scale(leg->velocity, tick - leg->departs));
}

static tl_vec3 position_at(const tl_mover *mover, double tick)
{
    if (tick >= mover->arrives)
        return mover->to;
    if (tick <= mover->departs)
        return mover->from;
    const tl_steady_leg leg = leg_of(mover);
    return position_on(&leg, tick);
}

/* With `spin`, this is the angle since it was planned. With `face`, it is the yaw. */
static double degrees_at(const tl_mover *mover, double tick)
{
    if (mover->spins)
        return mover->spin * (tick - mover->planned_at);
    if (tick >= mover->turn_ends)
        return mover->yaw + mover->turn;
    if (tick <= mover->departs)
        return mover->yaw;
    return mover->yaw + mover->turn * (tick - mover->departs) / (mover->turn_ends - mover->departs);
}

/* Two turns give the same quaternion, and fmod is slow for the angle of a long spin. */
static double within_two_turns(double degrees)
{
    return degrees - 720 * trunc(degrees / 720);
}

static tl_quat rotation_at(const tl_mover *mover, double tick, tl_up_axis up)
{
    tl_quat turn = tl_quat_from_yaw(within_two_turns(degrees_at(mover, tick)), up);
    if (!mover->spins)
        return turn;
    tl_quat rot = tl_quat_mul(mover->rot, turn);
    return (tl_quat){rot.x + 0.0, rot.y + 0.0, rot.z + 0.0, rot.w}; /* a tl_yaw has no -0 */
}

static double spin_rate(double degrees_a_tick)
{
    return fabs(degrees_a_tick) * RADIANS_PER_DEGREE_ROUNDED_UP;
}

static tl_curve spin_curve(const tl_mover *mover, tl_up_axis up)
{
    return (tl_curve){spin_rate(mover->spin), .tilts = !tl_is_yaw_only(mover->rot, up)};
}

typedef struct track_builder {
    tl_world *world;
    const tl_mover *mover;
    double start; /* the tick before this one */
    TL_ARRAY(tl_waypoint) points;
} track_builder;

static void add_waypoint(track_builder *builder, double tick)
{
    const tl_mover *mover = builder->mover;
    tl_up_axis up = builder->world->settings.up;
    double time = tick - builder->start;
    if (time <= builder->points.items[builder->points.count - 1].at.time)
        return;
    tl_waypoint *point = &TL_APPEND_IN(builder->world->events->arena, builder->points);
    *point = (tl_waypoint){.at.time = time};
    point->pose.pos = mover->is_travelling ? position_at(mover, tick) : point[-1].pose.pos;
    point->pose.rot =
        mover->spins || tl_mover_faces(mover) ? rotation_at(mover, tick, up) : point[-1].pose.rot;
    point->curve = mover->spins ? spin_curve(mover, up) : tl_curve_between(point - 1, point, up);
}

/* Between the last waypoint and `tick`, the mover goes straight and turns evenly. */
static void extend_to(track_builder *builder, double tick)
{
    double from = builder->start + builder->points.items[builder->points.count - 1].at.time;
    tick = tl_min(tick, builder->start + 1);
    if (tick <= from)
        return;
    double degrees = fabs(degrees_at(builder->mover, tick) - degrees_at(builder->mover, from));
    int legs = degrees > MAX_LEG_DEGREES ? (int)ceil(degrees / MAX_LEG_DEGREES) : 1;
    for (int i = 1; i < legs; i++)
        add_waypoint(builder, from + (tick - from) * i / legs);
    add_waypoint(builder, tick);
}

static void follow_path(track_builder *builder, tl_mover *mover, tl_entity *entity)
{
    tl_world *world = builder->world;
    /* No valid motion reaches this many points, but time stops advancing at absurd tick numbers. */
    double limit = 2 * (mover->def.path.count + TL_MAX_ARRIVALS / mover->tick_rate);
    mover->first_arrival = world->movers.arrivals.count;
    for (uint32_t arrivals = 0; mover->is_travelling && arrivals < limit; arrivals++) {
        extend_to(builder, mover->departs);
        extend_to(builder, mover->turn_ends);
        extend_to(builder, mover->arrives);
        if (mover->arrives > builder->start + 1)
            return;
        TL_APPEND(&world->heap, world->movers.arrivals) =
            (tl_arrival){entity, mover->arrives - builder->start, (int32_t)mover->next + 1,
                         mover->departs, .backward = mover->backward};
        tl_mover_arrive(mover, world->settings.up);
    }
}

static void run_general(tl_world *world, tl_mover *mover)
{
    tl_entity *entity = tl_entity_at(world, mover->slot);
    bool moves = mover->is_travelling, turns = mover->spins || tl_mover_faces(mover);
    tl_arena *arena = world->events->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    track_builder builder = {world,
                             mover,
                             (double)(world->tick - 1),
                             {tl_arena_alloc(arena, 2 * sizeof(tl_waypoint)), 1, 2}};
    builder.points.items[0] = (tl_waypoint){.pose = tl_local_pose_after_moves(world, entity)};
    if (moves)
        follow_path(&builder, mover, entity);
    if (moves || fabs(mover->spin) > MAX_LEG_DEGREES)
        extend_to(&builder, builder.start + 1);
    else
        add_waypoint(&builder, builder.start + 1);

    tl_waypoint *first = builder.points.items, *last = first + builder.points.count - 1;
    tl_unfreeze_for_move(world, entity);
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (builder.points.count <= 2 && (!mover->spins || tl_may_turn_linearly(motion)) &&
        tl_try_linear_move(world, entity, (tl_move){&last->pose.pos, .rot = &last->pose.rot})) {
        if (motion->role == TL_GROUP_ROOT && mover->spins)
            tl_group_of(world, motion)->spin_rate = last->curve.turn_rate;
        tl_arena_rewind(arena, mark);
        return;
    }
    tl_entity_path *path = tl_ensure_path(world, entity);
    first->has_event = path->stops.items[0].point.has_event;
    path->motion = (tl_track){first, .last = last};
    path->motion_moves = moves;
    path->motion_turns = turns;
}

/* Returns whether the mover is active. */
static bool run_mover(tl_world *world, tl_mover *mover, tl_steady_leg *leg)
{
    double end = (double)world->tick;
    leg->ticks_left = 0;
    if (!tl_mover_is_active(mover))
        return false;
    if (mover->spins || (mover->is_travelling && (end > mover->departs || end >= mover->arrives)))
        run_general(world, mover);
    if (mover->is_travelling && !mover->spins && mover->departs <= end && mover->turn_ends <= end &&
        mover->arrives > end + 1) {
        *leg = leg_of(mover);
        leg->ticks_left = (uint32_t)tl_min(ceil(mover->arrives) - end - 1, INT32_MAX);
    }
    tl_yaw yaw;
    if (mover->spins && !mover->is_travelling && fabs(mover->spin) <= MAX_LEG_DEGREES &&
        tl_yaw_from_quat(mover->rot, world->settings.up, &yaw))
        *leg = (tl_steady_leg){.yaw = yaw,
                               .spin = mover->spin,
                               .departs = mover->planned_at,
                               .slot = mover->slot,
                               .ticks_left = INT32_MAX,
                               .spins = true};
    return true;
}

/* Each pass prefetches what the next one reads. */
static bool run_batch(tl_world *world, const uint32_t *indexes, uint32_t count)
{
    tl_mover *movers = world->movers.list.items;
    for (uint32_t i = 0; i < count; i++) {
        const tl_mover *mover = &movers[indexes[i]];
        if (!tl_mover_is_active(mover))
            continue;
        tl_prefetch(mover, mover->is_travelling ? sizeof *mover : offsetof(tl_mover, from));
        tl_entity_prefetch(world, mover->slot, sizeof(tl_entity));
    }
    for (uint32_t i = 0; i < count; i++) {
        const tl_mover *mover = &movers[indexes[i]];
        if (!tl_mover_is_active(mover) || !mover->is_travelling)
            continue;
        tl_prefetch(&mover->def.path.items[mover->next], 2 * sizeof(tl_vec3));
        __builtin_prefetch(&mover->def.wait.items[mover->next]);
        tl_prefetch(tl_entity_at(world, mover->slot)->extras,
                    offsetof(tl_entity_extras, last_core));
    }
    bool any_active = false;
    for (uint32_t i = 0; i < count; i++)
        any_active |= run_mover(world, &movers[indexes[i]], &world->movers.legs.items[indexes[i]]);
    return any_active;
}

/* The same arithmetic as rotation_at, for several spins at once. */
static void run_spins(tl_world *world, const tl_steady_leg *const *legs, uint32_t count)
{
    double degrees[TL_SEARCH_BATCH] = {0};
    tl_yaw turns[TL_SEARCH_BATCH];
    for (uint32_t i = 0; i < count; i++)
        degrees[i] = within_two_turns(legs[i]->spin * ((double)world->tick - legs[i]->departs));
    tl_yaws_from_degrees(degrees, count, world->space.line_search.portable, turns);
    for (uint32_t i = 0; i < count; i++) {
        tl_yaw start = legs[i]->yaw, turn = turns[i];
        tl_yaw yaw = {start.cosine * turn.sine + start.sine * turn.cosine + 0.0,
                      start.cosine * turn.cosine - start.sine * turn.sine};
        const tl_entity_motion *motion = &world->entities.motions.items[legs[i]->slot];
        tl_move_linearly(world, legs[i]->slot, motion->pos, &yaw);
        if (motion->role == TL_GROUP_ROOT)
            tl_group_of(world, motion)->spin_rate = spin_rate(legs[i]->spin);
    }
}

static bool is_steady(const tl_world *world, const tl_steady_leg *leg)
{
    const tl_entity_motion *motion = &world->entities.motions.items[leg->slot];
    return leg->ticks_left > 0 && motion->can_move_linearly && motion->moved_tick != world->tick &&
           (!leg->spins || tl_may_turn_linearly(motion));
}

void tl_run_movers(tl_world *world)
{
    tl_steady_leg *legs = world->movers.legs.items;
    const tl_steady_leg *spins[TL_SEARCH_BATCH];
    uint32_t batch[TL_SEARCH_BATCH], waiting = 0, spinning = 0;
    bool any_active = false;
    for (uint32_t i = 0, count = world->movers.legs.count; i < count; i++) {
        tl_steady_leg *leg = &legs[i];
        if (!is_steady(world, leg)) {
            __builtin_prefetch(&world->movers.list.items[i].slot);
            batch[waiting++] = i;
        } else if (leg->spins) {
            spins[spinning++] = leg;
            any_active = true;
        } else {
            leg->ticks_left--;
            tl_move_linearly(world, leg->slot, position_on(leg, (double)world->tick), NULL);
            any_active = true;
            continue;
        }
        if (waiting == TL_SEARCH_BATCH) {
            any_active |= run_batch(world, batch, waiting);
            waiting = 0;
        }
        if (spinning == TL_SEARCH_BATCH) {
            run_spins(world, spins, spinning);
            spinning = 0;
        }
    }
    run_spins(world, spins, spinning);
    world->movers.may_be_active = run_batch(world, batch, waiting) || any_active;
}
