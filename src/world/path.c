/* Creates an entity's path, and decides whether the entity can do without one. */
#include "world/group_access.h"

#include <assert.h>

static bool ignores_yaw(const tl_world *world, const tl_entity *entity)
{
    const tl_trigger *trigger = tl_trigger_of(entity);
    const tl_interactor *interactor = tl_interactor_of(entity);
    if (interactor && (interactor->sensor.base.spec->interactor.has_max_angle ||
                       !tl_shape_ignores_yaw(interactor->sensor.area)))
        return false;
    if (trigger && trigger->sensor.area && !tl_shape_ignores_yaw(trigger->sensor.area))
        return false;
    return tl_is_yaw_only(entity->rot, world->settings.up) &&
           (entity->shape.kind == TL_SHAPE_NONE || tl_shape_ignores_yaw(&entity->shape));
}

void tl_update_motion_flags(tl_world *world, tl_entity *entity)
{
    tl_group_dissolve(world, entity);
    const tl_hierarchy_node *node = entity->hierarchy;
    bool alone =
        !node || !(tl_pose_parent_of(entity) || node->children.first || node->riders.first);
    tl_entity_motion *motion = tl_motion_of(world, entity);
    bool needs_history = tl_pose_history_update(world, entity);
    motion->can_move_linearly =
        alone && !needs_history && !entity->is_static && tl_may_skip_path(entity);
    motion->ignores_yaw = !entity->is_static && ignores_yaw(world, entity);

    const tl_mover *mover = tl_mover_of(world, entity);
    motion->has_mover = mover != NULL;
    if (mover && mover->is_paused == tl_motion_may_run(entity))
        tl_mover_interrupt(world, entity);
}

tl_entity_path *tl_ensure_path(tl_world *world, tl_entity *entity)
{
    tl_group_dissolve(world, entity);
    if (entity->path)
        return entity->path;
    tl_pose_history_before_move(world, entity);
    return tl_create_path(world, entity);
}

tl_entity_path *tl_create_path(tl_world *world, tl_entity *entity)
{
    tl_entity_path *path =
        tl_arena_alloc(world->events->arena, sizeof *path + 2 * sizeof(tl_path_stop));
    *path = (tl_entity_path){entity, .stops = {.items = (tl_path_stop *)(path + 1), .capacity = 2},
                             .order = world->paths.clock};

    tl_entity_motion *motion = tl_motion_of(world, entity);
    tl_pose pose = tl_local_pose(world, entity), start = pose;
    bool moved_linearly = tl_is_moving_linearly(world, motion);
    if (moved_linearly)
        start.pos = motion->pos = motion->from;
    TL_APPEND_IN(world->events->arena, path->stops) =
        (tl_path_stop){.point = {.has_event = entity->needs_overlap_test, .pose = start}};
    if (moved_linearly)
        TL_APPEND_IN(world->events->arena, path->stops) = (tl_path_stop){.point.pose = pose};
    motion->moved_linearly = motion->can_move_linearly = false;
    TL_APPEND(&world->heap, world->paths.list) = path;
    return entity->path = path;
}

static tl_pose pose_in_group(const tl_world *world, const tl_entity *entity, bool before_move)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (motion->role == TL_GROUP_MEMBER) {
        const tl_entity *parent = entity->hierarchy->parent;
        assert(parent);
        return tl_pose_to_world(pose_in_group(world, parent, before_move), parent->hierarchy->scale,
                                entity->hierarchy->local);
    }
    if (!before_move)
        return (tl_pose){motion->pos, tl_yaw_to_quat(motion->root.yaw, world->settings.up)};
    const tl_group *group = tl_group_of(world, motion);
    return (tl_pose){group->from, tl_yaw_to_quat(group->from_yaw, world->settings.up)};
}

/* A group's move waits for the tick, as the path that it stands for would. */
tl_pose tl_pose_of(const tl_world *world, const tl_entity *entity)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    if (motion->role == TL_UNGROUPED)
        return (tl_pose){motion->pos, entity->rot};
    return pose_in_group(world, entity,
                         world->phase == TL_PHASE_COMMANDS && tl_group_has_track(world, entity));
}

uint64_t tl_moved_tick_of(const tl_world *world, const tl_entity *entity)
{
    return tl_root_motion(world, entity->slot)->moved_tick;
}

bool tl_has_moved(const tl_world *world, const tl_entity *entity)
{
    return entity->path ? tl_path_has_moves(entity->path)
                        : tl_is_moving_linearly(world, tl_motion_of(world, entity));
}

tl_pose tl_local_pose(const tl_world *world, const tl_entity *entity)
{
    return tl_pose_parent_of(entity) ? entity->hierarchy->local : tl_pose_of(world, entity);
}

tl_pose tl_pose_to_local(tl_pose base, tl_vec3 scale, tl_pose pose)
{
    tl_quat inverse = tl_quat_inverse(base.rot);
    tl_vec3 pos = tl_rotate(inverse, tl_sub(pose.pos, base.pos));
    return (tl_pose){{pos.x / scale.x, pos.y / scale.y, pos.z / scale.z},
                     tl_quat_mul(inverse, pose.rot)};
}

tl_pose tl_local_pose_after_moves(const tl_world *world, const tl_entity *entity)
{
    if (tl_motion_of(world, entity)->role == TL_GROUP_ROOT)
        return pose_in_group(world, entity, false);
    const tl_entity_path *path = world->phase == TL_PHASE_COMMANDS ? entity->path : NULL;
    return path ? path->stops.items[path->stops.count - 1].point.pose
                : tl_local_pose(world, entity);
}

/* Until a tick runs, a path has not changed the world pose of its entity or of its followers. */
static bool awaits_a_path(const tl_world *world, const tl_entity *entity)
{
    if (world->phase != TL_PHASE_COMMANDS)
        return false;
    while (entity && !entity->path)
        entity = tl_pose_parent_of(entity);
    return entity;
}

tl_pose tl_pose_after_moves(const tl_world *world, const tl_entity *entity)
{
    if (tl_motion_of(world, entity)->role != TL_UNGROUPED)
        return pose_in_group(world, entity, false);
    if (!awaits_a_path(world, entity))
        return tl_pose_of(world, entity);
    tl_pose local = tl_local_pose_after_moves(world, entity);
    const tl_entity *base = tl_pose_parent_of(entity);
    return base ? tl_pose_to_world(tl_pose_after_moves(world, base), tl_scale_of(base), local)
                : local;
}
