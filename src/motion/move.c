/* Adds a move or a teleport to the path that an entity takes in this tick. */
#include "motion/motion.h"

static tl_path_position mark_path_end(tl_world *world, tl_entity *entity)
{
    tl_entity_path *path = tl_ensure_path(world, entity);
    path->stops.items[path->stops.count - 1].point.has_event = true;
    return (tl_path_position){path, path->stops.count - 1};
}

/* Returns the current end of a path, and marks it with has_event. The path is that of the nearest
 * entity that has moved, among this entity and its pose parents. If none has moved yet, all their
 * paths are marked, so that a later move of any of them sorts after the mark. */
tl_path_position tl_mark_path_position(tl_world *world, tl_entity *entity)
{
    tl_entity *mover = entity;
    while (!tl_has_moved(world, mover) && tl_pose_parent_of(mover))
        mover = tl_pose_parent_of(mover);
    if (tl_has_moved(world, mover))
        return mark_path_end(world, mover);
    for (tl_entity *base = tl_pose_parent_of(entity); base; base = tl_pose_parent_of(base))
        mark_path_end(world, base);
    return mark_path_end(world, entity);
}

static bool teleports_after(const tl_entity_path *path, uint32_t stop)
{
    return path && stop + 1 < path->stops.count && path->stops.items[stop + 1].point.teleport;
}

/* Returns the round of a command deferred to this position: before the next teleport, if any. */
uint32_t tl_path_position_round(tl_path_position position)
{
    bool teleport_follows = teleports_after(position.path, position.stop);
    if (position.stop == 0)
        for (const tl_entity *base = tl_pose_parent_of(position.path->entity); base;
             base = tl_pose_parent_of(base))
            teleport_follows |= teleports_after(base->path, 0);
    return teleport_follows ? position.path->stops.items[position.stop].point.at.substep / 2
                            : TL_ROUND_DEFERRED_COMMANDS;
}

tl_move tl_free_part_of_move(const tl_world *world, const tl_entity *entity, tl_move move)
{
    entity = tl_moved_by(entity);
    const tl_mover *mover = tl_motion_may_run(entity) ? tl_mover_of(world, entity) : NULL;
    if (tl_rides_as(entity, TL_RIDE_SEAT) || (mover && mover->is_travelling))
        move.pos = NULL;
    if (mover && (mover->spins || tl_mover_faces(mover)))
        move.rot = NULL;
    return move;
}

tl_status tl_move_check(const tl_world *world, const tl_entity *entity, tl_move move, tl_error *err)
{
    if (!tl_is_ordinary_teleport(move))
        entity = tl_moved_by(entity);
    if (entity->is_static)
        return tl_fail(err, TL_ERR_STATIC, "%s is static; give it static: false to move it",
                       tl_quote(entity->name).text);
    if (entity->path && entity->path->stops.count > TL_MAX_PATH)
        return tl_fail(err, TL_ERR_LIMIT, "%s has made %d moves in this tick, which is the limit",
                       tl_quote(entity->name).text, TL_MAX_PATH);
    if (tl_carrier_of(entity) && !tl_is_ordinary_teleport(move))
        return TL_OK;
    tl_move allowed = move.teleport ? move : tl_free_part_of_move(world, entity, move);
    if (allowed.pos != move.pos || allowed.rot != move.rot)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "%s is %s by its `motion`; teleport it, or configure the motion",
                       tl_quote(entity->name).text, allowed.pos != move.pos ? "moved" : "turned");
    if (!move.rot || !tl_parent_of(entity))
        return TL_OK;

    tl_vec3 scale = tl_scale_of(tl_parent_of(entity)), before = scale, after = scale;
    tl_scale_in_rotated_frame(scale, entity->hierarchy->local.rot, &before);
    if (tl_scale_in_rotated_frame(scale, *move.rot, &after) && tl_vec3_equal(before, after))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "turning %s within a parent of uneven scale would shear it",
                   tl_quote(entity->name).text);
}

uint32_t tl_next_epoch(tl_entity *entity)
{
    tl_entity *driver = tl_driver_of(entity);
    if (driver)
        tl_next_epoch(driver);
    return ++entity->epoch;
}

void tl_emit_teleported(tl_world *world, tl_entity *entity, uint32_t epoch, tl_teleport_cause cause)
{
    tl_arena *arena = world->scratch;
    tl_pose pose = tl_pose_now(world, entity);
    tl_value details = tl_map();
    tl_map_add_text(arena, &details, "by", cause.by);
    tl_add_tilt(world, arena, &details, "rot", pose.rot);
    if (entity->hierarchy)
        tl_add_ride_poses(world, entity, arena, &details);
    tl_event event = {.kind = TL_EVENT_TELEPORTED,
                      .entity = entity->name,
                      .reason = cause.reason ? cause.reason : TL_REASON_TELEPORT,
                      .epoch = epoch,
                      .pos = pose.pos,
                      .yaw = tl_quat_yaw(pose.rot, world->settings.up),
                      .details = details.size > 0 ? tl_event_copy_value(world, &details) : NULL};
    tl_emit_event(world, &event,
                  (tl_event_scope){entity, .source = tl_peek_named(world, cause.by)});

    tl_entity *driver = tl_driver_of(entity);
    if (driver)
        tl_emit_teleported(world, driver, driver->epoch, cause);
}

/* A reaction to an earlier command may have excluded (frozen) the entity from this tick's search.
 * The search has not run yet, so undo that: the new move must be swept. */
void tl_unfreeze_for_move(tl_world *world, tl_entity *entity)
{
    if (!entity->frozen_volumes)
        return;
    tl_entities followers = tl_with_followers(world, entity);
    TL_EACH (follower, followers) {
        (*follower)->frozen_volumes = 0;
        tl_update_motion_flags(world, *follower);
    }
}

bool tl_try_linear_move(tl_world *world, tl_entity *entity, tl_move move)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (move.teleport || !tl_may_move_linearly(world, motion))
        return false;
    tl_yaw yaw;
    bool turns = move.rot && motion->role == TL_GROUP_ROOT;
    if (turns && !tl_yaw_from_quat(*move.rot, world->settings.up, &yaw))
        return false;
    if (move.rot && !turns && !tl_quat_equal(*move.rot, entity->rot)) {
        if (!motion->ignores_yaw || !tl_is_yaw_only(*move.rot, world->settings.up))
            return false;
        entity->rot = *move.rot;
    }
    tl_move_linearly(world, entity->slot, move.pos ? *move.pos : motion->pos, turns ? &yaw : NULL);
    return true;
}

void tl_move_entity(tl_world *world, tl_entity *entity, tl_move move)
{
    if (tl_carrier_of(entity)) {
        entity = tl_moved_by(entity);
        if (tl_rides_as(entity, TL_RIDE_SEAT))
            move.pos = NULL;
        if (!move.pos && !move.rot && !move.teleport)
            return;
    }
    if (tl_is_ordinary_teleport(move) || !entity->placed)
        tl_pose_history_before_teleport(world, entity);
    tl_mover *mover = tl_motion_of(world, entity)->has_mover ? tl_mover_of(world, entity) : NULL;
    if (mover)
        mover->commanded_tick = world->tick;
    if (mover && (move.teleport || mover->is_outdated))
        tl_mover_interrupt(world, entity);
    if (tl_is_too_late_for_search(world) || !entity->placed) {
        tl_set_pose(world, entity, move);
        if (move.teleport)
            tl_emit_teleported(world, entity, tl_next_epoch(entity), move.cause);
        return;
    }
    tl_unfreeze_for_move(world, entity);
    if (tl_try_linear_move(world, entity, move))
        return;

    tl_entity_path *path = tl_ensure_path(world, entity);
    tl_path_stop *stop = &TL_APPEND_IN(world->events->arena, path->stops);
    *stop = (tl_path_stop){{.teleport = move.teleport, .has_event = move.teleport},
                           .cause = move.cause};
    stop->point.pose.pos = move.pos ? *move.pos : stop[-1].point.pose.pos;
    stop->point.pose.rot = move.rot ? *move.rot : stop[-1].point.pose.rot;
    if (move.teleport)
        stop->epoch = tl_next_epoch(entity);
    tl_index_moved_solids(world, entity);
}
