/* Turns one tick of each path and spin into a linear move, or into timed waypoints. */
#include "motion/motion.h"

/* A leg turns along the shorter arc, so a longer turn is split. */
#define MAX_LEG_DEGREES 90.0

static tl_steady_leg leg_of(const tl_mover *mover)
{
    tl_vec3 velocity =
        tl_scale(tl_sub(mover->to, mover->from), 1 / (mover->arrives - mover->departs));
    return (tl_steady_leg){mover->from, velocity, mover->departs, .slot = mover->slot};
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
        return mover->def.spin * (tick - mover->planned_at) / mover->tick_rate;
    if (tick >= mover->turn_ends)
        return mover->yaw + mover->turn;
    if (tick <= mover->departs)
        return mover->yaw;
    return mover->yaw + mover->turn * (tick - mover->departs) / (mover->turn_ends - mover->departs);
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
    tl_waypoint *last = &builder->points.items[builder->points.count - 1];
    tl_waypoint point = {.at.time = tick - builder->start, .pose = last->pose};
    if (mover->is_travelling)
        point.pose.pos = position_at(mover, tick);
    if (mover->spins)
        point.pose.rot = tl_quat_mul(mover->rot, tl_quat_from_yaw(degrees_at(mover, tick), up));
    else if (tl_mover_faces(mover))
        point.pose.rot = tl_quat_from_yaw(degrees_at(mover, tick), up);
    point.curve = tl_curve_between(last, &point, up);
    if (point.at.time > last->at.time)
        TL_APPEND_IN(builder->world->scratch, builder->points) = point;
}

/* Between the last waypoint and `tick`, the mover goes straight and turns evenly. */
static void extend_to(track_builder *builder, double tick)
{
    double from = builder->start + builder->points.items[builder->points.count - 1].at.time;
    tick = tl_min(tick, builder->start + 1);
    if (tick <= from)
        return;
    double degrees = fabs(degrees_at(builder->mover, tick) - degrees_at(builder->mover, from));
    int legs = (int)ceil(degrees / MAX_LEG_DEGREES);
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
    tl_arena_mark mark = tl_arena_save(world->scratch);
    track_builder builder = {world, mover, .start = (double)(world->tick - 1)};
    TL_APPEND_IN(world->scratch, builder.points) =
        (tl_waypoint){.pose = tl_local_pose_after_moves(world, entity)};
    follow_path(&builder, mover, entity);
    extend_to(&builder, builder.start + 1);

    const tl_pose *end = &builder.points.items[builder.points.count - 1].pose;
    tl_unfreeze_for_move(world, entity);
    if (builder.points.count > 2 ||
        !tl_try_linear_move(world, entity, (tl_move){&end->pos, .rot = &end->rot})) {
        size_t size = builder.points.count * sizeof(tl_waypoint);
        const tl_waypoint *points =
            memcpy(tl_arena_alloc(world->events->arena, size), builder.points.items, size);
        tl_entity_path *path = tl_ensure_path(world, entity);
        path->motion = (tl_track){points, .last = points + builder.points.count - 1};
        path->motion_moves = moves;
        path->motion_turns = turns;
    }
    tl_arena_rewind(world->scratch, mark);
}

/* Returns whether the mover is active. */
static bool run_mover(tl_world *world, tl_mover *mover, tl_steady_leg *leg)
{
    double end = (double)world->tick;
    leg->ticks_left = 0;
    if (!tl_mover_is_active(mover))
        return false;
    bool waits = end <= mover->departs && end < mover->arrives;
    if (mover->spins || (mover->is_travelling && !waits))
        run_general(world, mover);
    if (mover->is_travelling && !mover->spins && mover->departs <= end && mover->turn_ends <= end &&
        mover->arrives > end + 1) {
        *leg = leg_of(mover);
        leg->ticks_left = (uint32_t)tl_min(ceil(mover->arrives) - end - 1, UINT32_MAX);
    }
    return true;
}

void tl_run_movers(tl_world *world)
{
    tl_steady_leg *legs = world->movers.legs.items;
    double end = (double)world->tick;
    bool any_active = false;
    for (uint32_t i = 0, count = world->movers.legs.count; i < count; i++) {
        tl_steady_leg *leg = &legs[i];
        if (leg->ticks_left > 0 &&
            tl_may_move_linearly(world, &world->entities.motions.items[leg->slot])) {
            leg->ticks_left--;
            tl_move_linearly(world, leg->slot, position_on(leg, end));
            any_active = true;
        } else {
            any_active |= run_mover(world, &world->movers.list.items[i], leg);
        }
    }
    world->movers.may_be_active = any_active;
}
