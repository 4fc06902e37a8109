/* Plans a motion: the leg that it is on, and when each part of it ends. docs/protocol.md gives the
 * same rules to clients. */
#include "motion/motion.h"

#define TURN_SECONDS 0.25
#define MIN_SIDEWAYS_METRES 0.001
#define SAME_POINT_METRES 1e-6
/* Rounding must not choose the side on which an entity turns back the way that it came. */
#define MAX_TURN_DEGREES 180.01

/* A leg that should take whole ticks must not end in the tick after, by a rounding error. */
static double snap_to_tick(double tick)
{
    return fabs(tick - round(tick)) < 1e-7 ? round(tick) : tick;
}

void tl_mover_begin_leg(tl_mover *mover, tl_up_axis up)
{
    mover->is_travelling = !mover->has_ended && mover->def.speed > 0;
    mover->spin = mover->def.spin / mover->tick_rate;
    mover->spins = mover->spin != 0;
    mover->turn = mover->turn_ends = 0;
    if (!mover->is_travelling)
        return;
    mover->to = mover->def.path.items[mover->next];
    tl_vec3 way = tl_sub(mover->to, mover->from);
    mover->arrives =
        snap_to_tick(mover->departs + tl_length(way) / mover->def.speed * mover->tick_rate);
    if (!mover->def.face)
        return;
    mover->turn_ends = tl_min(mover->departs + TURN_SECONDS * mover->tick_rate, mover->arrives);
    if (tl_length(tl_horizontal(way, up)) < MIN_SIDEWAYS_METRES)
        return;
    mover->turn = remainder(tl_yaw_of_direction(way, up) - mover->yaw, 360);
    if (mover->turn <= MAX_TURN_DEGREES - 360)
        mover->turn += 360;
}

static void choose_next_point(tl_mover *mover)
{
    uint32_t count = mover->def.path.count;
    bool is_at_end = mover->backward ? mover->next == 0 : mover->next + 1 >= count;
    mover->has_ended = count < 2 || (is_at_end && mover->def.repeat == TL_REPEAT_ONCE);
    if (mover->has_ended)
        return;
    mover->backward ^= is_at_end && mover->def.repeat == TL_REPEAT_BOUNCE;
    mover->next = mover->backward ? mover->next - 1 : (mover->next + 1) % count;
}

void tl_mover_arrive(tl_mover *mover, tl_up_axis up)
{
    mover->from = mover->to;
    mover->yaw = remainder(mover->yaw + mover->turn, 360);
    mover->departs =
        snap_to_tick(mover->arrives + mover->def.wait.items[mover->next] * mover->tick_rate);
    choose_next_point(mover);
    mover->is_outdated = mover->has_ended;
    tl_mover_begin_leg(mover, up);
}

void tl_mover_cut_short(tl_world *world, const tl_entity *entity)
{
    tl_mover *mover = tl_mover_of(world, entity);
    if (!mover || world->phase != TL_PHASE_CROSSINGS)
        return;
    tl_arrival *arrivals = world->movers.arrivals.items;
    const tl_arrival *first_missed = NULL;
    for (uint32_t i = mover->first_arrival;
         i < world->movers.arrivals.count && arrivals[i].entity == entity; i++) {
        if (arrivals[i].point == 0 || arrivals[i].time <= world->now.time || arrivals[i].is_missed)
            continue;
        arrivals[i].is_missed = true;
        first_missed = first_missed ? first_missed : &arrivals[i];
    }
    /* A reaction may also have given it a new path. */
    if (!first_missed || mover->planned_at == (double)world->tick ||
        (uint32_t)first_missed->point > mover->def.path.count)
        return;
    mover->next = (uint32_t)first_missed->point - 1;
    mover->backward = first_missed->backward && mover->def.repeat == TL_REPEAT_BOUNCE;
    mover->departs = first_missed->departs;
    mover->has_ended = false;
    tl_mover_begin_leg(mover, world->settings.up);
    tl_mover_interrupt(world, entity);
}

static void restart_path(tl_mover *mover)
{
    mover->next = 0;
    mover->backward = false;
    mover->has_ended = mover->def.path.count == 0 ||
                       tl_length(tl_sub(mover->def.path.items[0], mover->from)) < SAME_POINT_METRES;
}

/* Once a tick runs, its part of the motion has been made. */
static double planning_tick(const tl_world *world)
{
    return (double)(world->tick - (world->phase == TL_PHASE_COMMANDS));
}

/* The seconds until `tick` that were left when the mover last ran. */
static double seconds_left(const tl_world *world, const tl_mover *mover, double tick)
{
    double since = mover->is_paused ? mover->planned_at : planning_tick(world);
    return tick > since ? (tick - since) / mover->tick_rate : 0;
}

tl_motion_progress tl_mover_progress(const tl_world *world, const tl_mover *mover)
{
    return (tl_motion_progress){mover->next + 1,
                                mover->backward,
                                mover->has_ended,
                                mover->is_scaling,
                                seconds_left(world, mover, mover->departs),
                                seconds_left(world, mover, mover->scale_ends)};
}

void tl_mover_resume(tl_world *world, const tl_entity *entity, tl_motion_progress progress)
{
    tl_mover *mover = tl_mover_of(world, entity);
    tl_pose pose = tl_local_pose_after_moves(world, entity);
    mover->from = pose.pos;
    mover->rot = pose.rot;
    mover->yaw = tl_quat_yaw(pose.rot, world->settings.up);
    mover->scale_from = mover->scale;

    mover->next = progress.point - 1;
    mover->backward = progress.backward && mover->def.repeat == TL_REPEAT_BOUNCE;
    mover->has_ended = progress.has_ended;
    if (mover->next >= mover->def.path.count) {
        restart_path(mover);
        progress.wait = 0;
    }
    if (mover->has_ended)
        choose_next_point(mover);
    mover->is_scaling = progress.is_scaling && mover->def.has_scale_to;

    double now = mover->planned_at = planning_tick(world);
    mover->tick_rate = world->settings.tick_rate;
    mover->departs = snap_to_tick(now + progress.wait * mover->tick_rate);
    mover->scale_ends = snap_to_tick(now + progress.scaling * mover->tick_rate);
    mover->is_paused = !tl_motion_may_run(entity);
    mover->is_new = mover->is_interrupted = mover->is_outdated = false;
    tl_mover_begin_leg(mover, world->settings.up);
    world->movers.legs.items[mover - world->movers.list.items].ticks_left = 0;
    world->movers.may_be_active = true;
    world->movers.may_be_scaling |= mover->is_scaling;
}

void tl_mover_plan(tl_world *world, const tl_entity *entity, unsigned restart)
{
    const tl_mover *mover = tl_mover_of(world, entity);
    if (!mover)
        return;
    tl_motion_progress progress = tl_mover_progress(world, mover);
    if (mover->is_new || restart & TL_RESTART_PATH)
        progress.point = 0;
    if (mover->is_new || restart & TL_RESTART_SCALING) {
        progress.is_scaling = true;
        progress.scaling = mover->def.scale_seconds;
    }
    tl_mover_resume(world, entity, progress);
}
