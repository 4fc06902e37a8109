/* Runs the model's tick: runs the motions, applies the reactions, and keeps where each ended. */
#include "oracle/model.h"

/* A turn of 180 degrees has no shorter arc, so the library may go either way. */
static double time_of_first_half_turn(const model_entity *entity)
{
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        tl_quat before = i ? entity->waypoints[i - 1].pose.rot : entity->local.rot;
        if (!entity->waypoints[i].teleport &&
            radians_between(before, entity->waypoints[i].pose.rot) > M_PI - 1e-9)
            return time_of_waypoint(entity, i);
    }
    return 2;
}

void model_begin_tick(model *m)
{
    bool scales = false;
    EACH_MODEL_ENTITY (entity, m) {
        if (entity->waits_for)
            entity->ends = time_of_waypoint(entity->waits_for, entity->waits_at);
        entity->unchecked_from = tl_min(entity->unchecked_from, time_of_first_half_turn(entity));
        scales |= begin_motion(entity);
    }
    if (scales)
        reshape_all(m);
}

/* The rest of its crossings are left to the next tick. */
static void interrupt(model_entity *entity, double time)
{
    entity->is_undecided |= entity_unchecked_from(entity) <= time;
    entity->unchecked_from = tl_min(entity->unchecked_from, time);
}

static bool has_exit_at(const tl_world *world, double time)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == TL_EVENT_COLLIDER_EXIT && event->reason == TL_REASON_LEFT &&
            event->at == time)
            return true;
    return false;
}

/* A rider that is stopped at an exit goes a little further, so that it does not enter again. */
static void stop_rider(model_entity *rider, const tl_world *world, double time)
{
    interrupt(rider, time);
    rider->ride_ends = tl_min(rider->ride_ends, time);
    tl_vec3 before = pose_at(rider, (moment){tl_max(time - TIME_TOLERANCE, 0), 0}).pos;
    tl_vec3 after = pose_at(rider, (moment){time + TIME_TOLERANCE, 0}).pos;
    rider->leeway = 1e-4 + tl_length(tl_sub(after, before));
    rider->is_undecided |= rider->waypoint_count > 0 || rider->mode == TL_RIDE_WALK ||
                           has_exit_at(world, time) || rider->parent ||
                           jumpers_at((sensor_pair){.sensor = rider}, time) > 0;
}

/* The model does not know when an `attach` is refused. */
static bool is_attached_after(const tl_world *world, const tl_event *cause)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->seq == cause->seq + 1)
            return event->kind == TL_EVENT_ATTACHED;
    return false;
}

static void run_command(model *m, const tl_world *world, const tl_value *command,
                        const tl_event *event)
{
    model_entity *self = model_entity_named(m, event->trigger);
    bool own = same(tl_get_text(command, "entity"), "$self");
    model_entity *entity = own ? self : model_entity_named(m, event->object);
    if (is_op(command, "despawn") || is_op(command, "disable")) {
        entity->ends = tl_min(entity->ends, event->at);
        *(is_op(command, "despawn") ? &entity->despawns : &entity->disables) = true;
    } else if (is_op(command, "teleport") && !is_static(entity)) {
        if (!tl_get(command, "pos") || !tl_get(command, "yaw"))
            discard_case();
        interrupt(entity, event->at);
        entity->teleport_pose = pose_from_command(m, command, entity->local);
        entity->motion_ends = tl_min(entity->motion_ends, event->at);
        entity->teleported_by_reaction = true;
    } else if (is_op(command, "attach") && !is_static(entity)) {
        interrupt(entity, event->at);
        entity->is_undecided = true;
        if (ride_mode_of(command) != TL_RIDE_WALK && is_attached_after(world, event))
            entity->motion_ends = tl_min(entity->motion_ends, event->at);
    } else if (is_op(command, "detach") && entity->carrier &&
               (!tl_get(command, "from") || entity->carrier == self)) {
        if (entity->mode == TL_RIDE_WALK && !entity->parent)
            entity->walks_off = true;
        else
            stop_rider(entity, world, event->at);
    }
}

/* Whether each `enter` and `exit` itself was right is checked in crossings.c. */
void model_react(model *m, const tl_world *world)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (event->kind != TL_EVENT_ENTER && event->kind != TL_EVENT_EXIT)
            continue;
        const tl_trigger_def *trigger = &model_entity_named(m, event->trigger)->trigger;
        tl_reaction reaction = event->kind == TL_EVENT_ENTER ? trigger->on_enter : trigger->on_exit;
        /* Only an exit for another reason can come among the commands, which the model cannot
         * follow. The generator's condition excludes those. */
        if (event->kind == TL_EVENT_EXIT && event->reason != TL_REASON_LEFT) {
            if (reaction.count > 0 && reaction.items->when.count == 0)
                discard_case();
            continue;
        }
        for (uint32_t n = 0; n < reaction.count; n++)
            run_command(m, world, &reaction.items[n].command, event);
    }
    EACH_MODEL_ENTITY (rider, m)
        if (despawn_time(rider->carrier) <= 1)
            stop_rider(rider, world, despawn_time(rider->carrier));
    EACH_MODEL_ENTITY (rider, m)
        rider->is_undecided |= rider->walks_off && entity_unchecked_from(rider) <= 1;
}

static tl_pose final_pose(const model_entity *entity)
{
    if (entity->teleported_by_reaction)
        return entity->teleport_pose;
    if (entity->walks_off)
        return pose_at(entity, TICK_END);
    if (entity->ride_ends > 1)
        return local_pose_at(entity, TICK_END);
    moment at = {entity->ride_ends, 0};
    return pose_in_frame_of(entity->parent, pose_at(entity, at), at);
}

static void settle(model_entity *entity, tl_pose pose)
{
    bool ends_ride = entity->teleported_by_reaction || entity->walks_off || entity->ride_ends <= 1;
    end_motion(entity, tl_min(entity->motion_ends, 1));
    entity->local = pose;
    entity->carrier = ends_ride ? NULL : entity->carrier;
    entity->enabled &= !entity->disables;
    entity->waypoint_count = 0;
}

void model_end_tick(model *m)
{
    tl_pose poses[MAX_MODEL_ENTITIES];
    for (uint32_t i = 0; i < m->count; i++)
        poses[i] = final_pose(&m->entities[i]);
    for (uint32_t i = 0; i < m->count; i++)
        settle(&m->entities[i], poses[i]);
    EACH_MODEL_ENTITY (entity, m)
        if (entity->despawns)
            model_despawn(m, entity);
    EACH_MODEL_ENTITY (entity, m) {
        entity->ends = entity->unchecked_from = entity->ride_ends = entity->motion_ends = 2;
        entity->waits_for = NULL;
        entity->despawns = entity->disables = entity->walks_off = entity->contacts_reset =
            entity->teleported_by_reaction = false;
    }
    m->tick++;
}
