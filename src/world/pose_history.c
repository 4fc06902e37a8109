#include "world/world.h"

/* A box is larger than its poses need, so that it moves in the grid only now and then. */
#define MIN_SPARE_METRES 0.5

uint32_t tl_max_rewind_ticks(const tl_world *world)
{
    return (uint32_t)tl_seconds_to_ticks(world, world->settings.max_rewind);
}

tl_pose_history *tl_pose_history_of(const tl_world *world, const tl_entity *entity)
{
    uint32_t number = world->pose_histories.list.count ? tl_extras_of(entity)->history_number : 0;
    return number ? &world->pose_histories.list.items[number - 1] : NULL;
}

static bool needs_poses(const tl_world *world, const tl_entity *entity)
{
    const tl_hierarchy_node *node = entity->hierarchy;
    unsigned volumes = tl_motion_of(world, entity)->volumes;
    if (world->settings.max_rewind == 0 || !entity->placed || entity->is_shot ||
        entity->despawned || (entity->is_static && !tl_pose_parent_of(entity)))
        return false;
    if (world->pose_histories.has_actions && (volumes || (node && node->children.first)))
        return true;
    return volumes & TL_INTERACTABLE_BIT || (node && node->riders.first) ||
           (world->space.solid_count > 0 && tl_is_solid(entity));
}

static double radius_of(const tl_shape *shape)
{
    return shape ? tl_shape_bounding_radius(shape) : 0;
}

bool tl_pose_history_update(const tl_world *world, const tl_entity *entity)
{
    tl_pose_history *history = tl_pose_history_of(world, entity);
    if (!history)
        return needs_poses(world, entity);
    const tl_trigger *trigger = tl_trigger_of(entity);
    history->keeps_poses = needs_poses(world, entity);
    history->radius =
        tl_max(radius_of(&entity->shape), radius_of(trigger ? trigger->sensor.area : NULL));
    return false;
}

static void fill(const tl_world *world, tl_pose_history *history, tl_pose pose)
{
    for (uint32_t i = 0, length = tl_pose_history_length(world); i < length; i++)
        history->poses[i] = pose;
}

void tl_pose_history_index(tl_world *world, tl_pose_history *history)
{
    tl_vec3 min = history->poses[0].pos, max = min;
    for (uint32_t i = 1, length = tl_pose_history_length(world); i < length; i++) {
        tl_vec3 pos = history->poses[i].pos;
        min = (tl_vec3){tl_min(min.x, pos.x), tl_min(min.y, pos.y), tl_min(min.z, pos.z)};
        max = (tl_vec3){tl_max(max.x, pos.x), tl_max(max.y, pos.y), tl_max(max.z, pos.z)};
    }
    double reach = history->radius + MIN_SPARE_METRES;
    tl_vec3 spare = tl_add(tl_sub(max, min), (tl_vec3){reach, reach, reach});
    history->box = tl_aabb_from_bounds((tl_bounds){tl_sub(min, spare), tl_add(max, spare)});
    tl_grid *grid = &world->pose_histories.grid;
    history->proxy_id =
        history->proxy_id
            ? tl_grid_move(&world->heap, grid, history->proxy_id, &history->box, history->slot)
            : tl_grid_add(&world->heap, grid, &history->box, history->slot);
}

tl_pose_history *tl_pose_history_begin(tl_world *world, tl_entity *entity)
{
    tl_pose *poses = tl_heap_alloc(&world->heap, tl_pose_history_length(world) * sizeof *poses);
    tl_pose_history *history = &TL_APPEND(&world->heap, world->pose_histories.list);
    *history = (tl_pose_history){poses, .slot = entity->slot};
    tl_ensure_extras(world, entity)->history_number = world->pose_histories.list.count;
    fill(world, history, tl_pose_at(world, entity, (tl_moment){0}));
    tl_pose_history_update(world, entity);
    tl_pose_history_index(world, history);
    return history;
}

void tl_pose_history_end(tl_world *world, tl_entity *entity)
{
    tl_pose_histories *all = &world->pose_histories;
    tl_pose_history *history = tl_pose_history_of(world, entity);
    if (!history)
        return;
    tl_grid_remove(&all->grid, history->proxy_id);
    tl_heap_free(&world->heap, history->poses);
    *history = all->list.items[--all->list.count];
    tl_entity_at(world, history->slot)->extras->history_number = entity->extras->history_number;
    entity->extras->history_number = 0;
    tl_update_motion_flags(world, entity);
}

void tl_pose_history_before_move(tl_world *world, tl_entity *entity)
{
    if (!tl_pose_history_of(world, entity) && needs_poses(world, entity))
        tl_pose_history_begin(world, entity);
}

static void note_teleport(tl_world *world, tl_entity *entity)
{
    tl_pose_history *history = tl_pose_history_of(world, entity);
    bool can_press = entity->placed && !entity->despawned &&
                     (tl_interactor_of(entity) || world->pose_histories.has_actions);
    if (!history && (can_press || needs_poses(world, entity)))
        history = tl_pose_history_begin(world, entity);
    if (history)
        history->teleported_tick = world->tick;
}

void tl_pose_history_before_teleport(tl_world *world, tl_entity *entity)
{
    if (world->settings.max_rewind == 0)
        return;
    if (!entity->hierarchy) {
        note_teleport(world, entity);
        return;
    }
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities followers = tl_with_followers(world, entity);
    TL_EACH (follower, followers)
        note_teleport(world, *follower);
    tl_arena_rewind(world->scratch, mark);
}

static bool box_contains(const tl_pose_history *history, tl_vec3 pos)
{
    const float *min = history->box.corners[0], *max = history->box.corners[1];
    double radius = history->radius;
    return pos.x - radius >= min[0] && pos.y - radius >= min[1] && pos.z - radius >= min[2] &&
           pos.x + radius <= max[0] && pos.y + radius <= max[1] && pos.z + radius <= max[2];
}

void tl_pose_histories_record(tl_world *world)
{
    uint32_t length = tl_pose_history_length(world), index = (uint32_t)(world->tick % length);
    for (uint32_t i = world->pose_histories.list.count; i-- > 0;) {
        tl_pose_history *history = &world->pose_histories.list.items[i];
        tl_entity *entity = tl_entity_at(world, history->slot);
        uint64_t moved_tick = history->keeps_poses ? tl_moved_tick_of(world, entity) : 0;
        uint64_t last_change =
            moved_tick > history->teleported_tick ? moved_tick : history->teleported_tick;
        if (last_change == 0 || world->tick - last_change >= length) {
            tl_pose_history_end(world, entity);
            continue;
        }
        history->poses[index] = tl_pose_of(world, entity);
        if (history->teleported_tick == world->tick)
            fill(world, history, history->poses[index]);
        if (!box_contains(history, history->poses[index].pos))
            tl_pose_history_index(world, history);
    }
}

static void update_all_entities(tl_world *world)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities all = tl_all_entities(world);
    TL_EACH (entity, all)
        tl_update_motion_flags(world, *entity);
    tl_arena_rewind(world->scratch, mark);
}

void tl_pose_histories_restart(tl_world *world)
{
    while (world->pose_histories.list.count > 0)
        tl_pose_history_end(world, tl_entity_at(world, world->pose_histories.list.items[0].slot));
    update_all_entities(world);
}

void tl_pose_histories_expect_actions(tl_world *world)
{
    if (world->pose_histories.has_actions)
        return;
    world->pose_histories.has_actions = true;
    update_all_entities(world);
}

tl_pose tl_pose_history_at(const tl_world *world, const tl_pose_history *history, double tick)
{
    uint64_t whole = (uint64_t)tick, length = tl_pose_history_length(world);
    double fraction = tick - (double)whole;
    tl_pose from = history->poses[whole % length], to = history->poses[(whole + 1) % length];
    if (fraction == 0)
        return from;
    return (tl_pose){tl_lerp(from.pos, to.pos, fraction),
                     tl_quat_equal(from.rot, to.rot) ? from.rot
                                                     : tl_slerp(from.rot, to.rot, fraction)};
}
