/* Forms and dissolves rigid groups. */
#include "world/group_access.h"

static bool may_be_grouped(const tl_world *world, const tl_entity *entity)
{
    return !world->avoids_caches && !tl_motion_of(world, entity)->dirty &&
           !entity->needs_overlap_test && !(entity->hierarchy && entity->hierarchy->riders.first) &&
           tl_may_skip_path(entity) && !tl_pose_history_update(world, entity);
}

static bool may_be_member(const tl_world *world, const tl_entity *entity)
{
    const tl_entity *parent = tl_parent_of(entity);
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    tl_pose implied =
        tl_pose_to_world(tl_pose_of(world, parent), tl_scale_of(parent), entity->hierarchy->local);
    return may_be_grouped(world, entity) && !motion->has_mover && !tl_carrier_of(entity) &&
           tl_depth_of(entity) <= TL_GROUP_MAX_DEPTH &&
           motion->moved_tick == tl_motion_of(world, parent)->moved_tick &&
           tl_pose_equal(implied, tl_pose_of(world, entity));
}

/* Returns the root and its members, or none if any of them does not qualify. */
static tl_entities list_group(tl_world *world, tl_entity *root)
{
    tl_entities tree = {0};
    TL_APPEND_IN(world->scratch, tree) = root;
    for (uint32_t i = 0; i < tree.count && tree.items[i]->hierarchy; i++) {
        TL_EACH_LINKED (tl_hierarchy_node, child, tree.items[i]->hierarchy->children, as_child) {
            if (tree.count > TL_GROUP_MAX_MEMBERS || !may_be_member(world, child->entity))
                return (tl_entities){0};
            TL_APPEND_IN(world->scratch, tree) = child->entity;
        }
    }
    return tree;
}

static uint32_t take_group_index(tl_world *world)
{
    tl_groups *groups = &world->paths.groups;
    if (groups->unused.count > 0)
        return groups->unused.items[--groups->unused.count];
    TL_RESERVE(&world->heap, groups->list, groups->list.count + 1);
    return groups->list.count++;
}

static void form(tl_world *world, tl_entities tree, tl_yaw yaw)
{
    uint32_t index = take_group_index(world), root = tree.items[0]->slot, next = root;
    tl_group_layout *layout = tl_group_layout_acquire(world, tree);
    tl_entity_motion *motion = tl_motion_of(world, tree.items[0]);
    for (uint32_t i = tree.count; i-- > 1;) {
        tl_entity_motion *member = tl_motion_of(world, tree.items[i]);
        motion->safe_distance = glm_min(motion->safe_distance, member->safe_distance);
        member->role = TL_GROUP_MEMBER;
        member->has_neighbours = member->has_summary = false;
        member->member.root = root;
        member->member.next = next;
        next = tree.items[i]->slot;
    }
    world->paths.groups.list.items[index] = (tl_group){.first_member = next, .layout = layout};
    motion->role = TL_GROUP_ROOT;
    motion->has_neighbours = motion->has_summary = false;
    motion->can_move_linearly = true;
    motion->root.yaw = yaw;
    motion->root.group = index;
    motion->root.turn_radius = (float)(layout->turn_radius * (1 + 1e-6));
}

void tl_group_try_form(tl_world *world, tl_entity *root)
{
    const tl_entity_motion *motion = tl_motion_of(world, root);
    bool has_children = root->hierarchy && root->hierarchy->children.first;
    tl_yaw yaw;
    if (motion->role != TL_UNGROUPED || (motion->ignores_yaw && !has_children) ||
        tl_is_moving_linearly(world, motion) || tl_pose_parent_of(root) || root->is_static ||
        !tl_yaw_from_quat(root->rot, world->settings.up, &yaw) || !may_be_grouped(world, root))
        return;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities tree = list_group(world, root);
    if (tree.count > 0)
        form(world, tree, yaw);
    tl_arena_rewind(world->scratch, mark);
}

bool tl_group_has_track(const tl_world *world, const tl_entity *any_of_it)
{
    uint32_t slot = tl_root_slot(world, any_of_it->slot);
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    if (motion->role == TL_UNGROUPED || !tl_is_moving_linearly(world, motion))
        return false;
    const tl_group *group = tl_group_of(world, motion);
    return group->first_member != slot || group->spin_rate > 0 ||
           group->from_yaw.sine != motion->root.yaw.sine ||
           group->from_yaw.cosine != motion->root.yaw.cosine;
}

/* What an entity has to take over from its group. */
typedef struct former_member {
    tl_entity *entity;
    tl_pose pose;
    tl_track track;
} former_member;

static void ungroup(tl_world *world, const former_member *former, const tl_entity_motion *root)
{
    tl_entity_motion *motion = tl_motion_of(world, former->entity);
    motion->role = TL_UNGROUPED;
    motion->pos = former->pose.pos;
    former->entity->rot = former->pose.rot;
    motion->has_neighbours = false;
    motion->safe_distance = root->safe_distance;
    if (root->dirty && !motion->dirty) {
        motion->dirty = true;
        world->space.dirty.items[world->space.dirty.count++] = former->entity->slot;
    }
}

/* Before the tick, the root gets the path that its move would have made. Once the tick has begun,
 * each entity gets the track that would have been built from that path. The move needed no new pose
 * history when it was made, so none begins here. */
static void restore_paths(tl_world *world, const former_member *formers, uint32_t count,
                          uint32_t order, tl_pose end)
{
    bool has_begun = world->phase != TL_PHASE_COMMANDS;
    for (uint32_t i = 0; i < (has_begun ? count : 1); i++) {
        tl_entity_path *path = tl_create_path(world, formers[i].entity);
        if (has_begun)
            path->track = formers[i].track;
        if (i > 0)
            continue;
        TL_APPEND_IN(world->events->arena, path->stops) = (tl_path_stop){.point.pose = end};
        path->order = order;
        world->paths.is_out_of_order = true;
    }
}

void tl_group_dissolve(tl_world *world, const tl_entity *any_of_it)
{
    if (tl_motion_of(world, any_of_it)->role == TL_UNGROUPED)
        return;
    uint32_t root = tl_root_slot(world, any_of_it->slot), count = 0;
    tl_entity_motion *motion = &world->entities.motions.items[root];
    const tl_group group = *tl_group_of(world, motion);
    bool has_track = tl_group_has_track(world, any_of_it);
    bool needs_paths = has_track && world->paths.any_linear_move; /* the tick is not over */
    bool is_waiting = has_track && world->phase == TL_PHASE_COMMANDS;
    tl_pose end = {motion->pos, tl_yaw_to_quat(motion->root.yaw, world->settings.up)};

    former_member formers[TL_GROUP_MAX_MEMBERS + 1];
    TL_EACH_IN_GROUP (slot, world, root) {
        tl_entity *entity = tl_entity_at(world, slot);
        formers[count] = (former_member){entity, .pose = tl_pose_of(world, entity)};
        if (needs_paths && !is_waiting)
            formers[count].track = tl_track_of(
                world, entity, tl_arena_alloc(world->events->arena, sizeof(tl_track_storage)));
        /* The group's safe distance leaves out pairs within it, which can cross if they are two
         * objects. */
        if (slot != root && entity->root)
            motion->safe_distance = 0;
        count++;
    }
    TL_APPEND(&world->heap, world->paths.groups.unused) = motion->root.group;
    tl_group_layout_release(world, group.layout);
    for (uint32_t i = 0; i < count; i++)
        ungroup(world, &formers[i], motion);
    for (uint32_t i = 1; i < count; i++) /* a move that is still waiting has yet to be logged */
        tl_motion_of(world, formers[i].entity)->moved_tick = motion->moved_tick - is_waiting;
    motion->from = group.from;
    motion->moved_linearly &= !has_track;
    motion->can_move_linearly = count == 1;
    if (needs_paths)
        restore_paths(world, formers, count, group.order, end);
}

void tl_groups_log_members(tl_world *world)
{
    tl_slots *moved = &world->change_log.moved;
    for (uint32_t i = 0, count = moved->count; i < count; i++) {
        uint32_t root = moved->items[i];
        if (world->entities.motions.items[root].role == TL_GROUP_ROOT)
            TL_EACH_IN_GROUP (slot, world, root)
                if (slot != root)
                    moved->items[moved->count++] = slot;
    }
}
