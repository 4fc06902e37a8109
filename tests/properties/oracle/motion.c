/* Runs each entity's `motion`, as docs/moving.md describes it, and checks its arrivals. */
#include "oracle/model.h"

#include <inttypes.h>

void configure_motion(model *m, model_entity *entity, const tl_value *patch)
{
    model_motion *motion = &entity->motion;
    if (!entity->def.motion) {
        *motion = (model_motion){0};
        return;
    }
    traveller *path = &motion->path;
    tl_read_struct(&tl_motion_keys, entity->def.motion, &path->def, m->arena);
    path->tick_rate = m->tick_rate;
    path->up = m->up;
    path->pos = entity->local.pos;
    path->has_departed &= !patch;
    if (tl_get(patch, "path"))
        traveller_start(path);
    if (tl_get(patch, "scale_to")) {
        motion->is_scaling = path->def.has_scale_to;
        motion->scale_ticks = path->def.scale_seconds * m->tick_rate;
    }
}

static void add_arrival(model_motion *motion, int point, double time)
{
    if (motion->arrival_count == TL_COUNT(motion->arrivals))
        discard_case();
    motion->arrivals[motion->arrival_count++] = (arrival){point, time};
}

static void scale(model_entity *entity)
{
    model_motion *motion = &entity->motion;
    entity->scale =
        tl_lerp(entity->scale, motion->path.def.scale_to, 1 / tl_max(motion->scale_ticks, 1));
    motion->is_scaling = --motion->scale_ticks > 1e-7;
    if (!motion->is_scaling)
        add_arrival(motion, 0, 1);
}

static void add_corner(model_motion *motion, const traveller *path, double time)
{
    if (motion->corner_count == TL_COUNT(motion->corners))
        discard_case();
    motion->corners[motion->corner_count++] = (motion_corner){time, path->pos, path->yaw};
}

static void follow_path(model_entity *entity)
{
    model_motion *motion = &entity->motion;
    tl_pose start = local_pose_at(entity, (moment){0, ALL_JUMPS});
    motion->path.pos = start.pos;
    motion->path.yaw = tl_quat_yaw(start.rot, motion->path.up);
    motion->path.has_departed &= jumps_at(entity, 0) == 0;

    /* The manual does not say how `face` brings a tilted entity upright. */
    if (motion->path.def.face &&
        radians_between(start.rot, tl_quat_from_yaw(motion->path.yaw, motion->path.up)) > 1e-9)
        entity->unchecked_from = 0, entity->is_undecided = true;

    traveller path = motion->path;
    add_corner(motion, &path, 0);
    for (double left = 1; left > 0;) {
        int point;
        left -= traveller_step(&path, left, &point);
        add_corner(motion, &path, 1 - left);
        if (point)
            add_arrival(motion, point, 1 - left);
    }
}

bool begin_motion(model_entity *entity)
{
    model_motion *motion = &entity->motion;
    if (!entity->def.motion || !is_enabled(entity) || entity->carrier || !is_placed(entity)) {
        motion->path.has_departed = false;
        return false;
    }
    bool travels = motion->path.is_on_path && motion->path.def.speed > 0;
    /* The manual does not say what a motion does before a teleport in mid-tick. */
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        if (!entity->waypoints[i].teleport || time_of_waypoint(entity, i + 1) == 0)
            continue;
        if (travels)
            discard_case();
        if (motion->path.def.spin != 0 &&
            !tl_quat_equal(entity->local.rot,
                           entity->waypoints[entity->waypoint_count - 1].pose.rot))
            entity->unchecked_from = 0, entity->is_undecided = true;
    }
    if (travels)
        follow_path(entity);
    motion->spin_degrees = motion->path.def.spin / motion->path.tick_rate;
    if (!motion->is_scaling)
        return false;
    scale(entity);
    return true;
}

tl_pose apply_motion(const model_motion *motion, tl_pose pose, double time)
{
    for (uint32_t i = 1; i < motion->corner_count; i++) {
        const motion_corner *from = &motion->corners[i - 1], *to = from + 1;
        if (time <= from->time)
            break;
        double fraction = time >= to->time ? 1 : (time - from->time) / (to->time - from->time);
        pose.pos = tl_lerp(from->pos, to->pos, fraction);
        if (motion->path.def.face)
            pose.rot =
                tl_quat_from_yaw(from->yaw + (to->yaw - from->yaw) * fraction, motion->path.up);
    }
    if (motion->spin_degrees != 0)
        pose.rot =
            tl_quat_mul(pose.rot, tl_quat_from_yaw(motion->spin_degrees * time, motion->path.up));
    return pose;
}

void end_motion(model_entity *entity, double time)
{
    model_motion *motion = &entity->motion;
    if (motion->corner_count > 0) {
        traveller_advance(&motion->path, time);
        motion->path.wait_ticks -= 1 - time;
    }
    motion->path.has_departed &= !entity->teleported_by_reaction;
    motion->corner_count = motion->arrival_count = 0;
    motion->spin_degrees = 0;
}

static void check_arrivals_of(const model *m, const model_entity *entity, const tl_world *world)
{
    const model_motion *motion = &entity->motion;
    /* Arrivals are sent at the end of the tick, which a despawned entity does not see. */
    double until = despawn_time(entity) <= 1
                       ? -1
                       : tl_min(entity_end(entity), entity->unchecked_from) - TIME_TOLERANCE;
    bool was_sent[TL_COUNT(motion->arrivals)] = {0};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (event->kind != TL_EVENT_ARRIVED || !same(event->entity, entity->name))
            continue;
        uint32_t n = 0;
        while (n < motion->arrival_count &&
               (was_sent[n] || motion->arrivals[n].point != event->index ||
                (event->index && fabs(motion->arrivals[n].time - event->at) > TIME_TOLERANCE)))
            n++;
        if (n == motion->arrival_count ||
            (event->index && event->at > entity->motion_ends + TIME_TOLERANCE))
            fail_case("tick %" PRIu64 ": %s does not reach point %d at %f", m->tick, entity->name,
                      event->index, event->at);
        was_sent[n] = true;
        count_checked(1);
    }
    for (uint32_t n = 0; n < motion->arrival_count; n++)
        if (!was_sent[n] && motion->arrivals[n].time < until)
            fail_case("tick %" PRIu64 ": %s reaches point %d at %f, without an event", m->tick,
                      entity->name, motion->arrivals[n].point, motion->arrivals[n].time);
}

void check_arrivals(model *m, const tl_world *world)
{
    EACH_MODEL_ENTITY (entity, m)
        check_arrivals_of(m, entity, world);
}
