/* Links entities as parent and child or as carrier and rider, and lists the entities below one. */
#include "world/world.h"

tl_hierarchy_node *tl_ensure_hierarchy_node(tl_world *world, tl_entity *entity)
{
    tl_group_dissolve(world, entity); /* the caller is about to change the node */
    if (!entity->hierarchy) {
        entity->hierarchy =
            tl_pool_alloc(&world->heap, &world->entities.hierarchy_pool, sizeof(tl_hierarchy_node));
        entity->hierarchy->entity = entity;
        entity->hierarchy->scale = (tl_vec3){1, 1, 1};
    }
    return entity->hierarchy;
}

/* A parent or carrier cannot use the linear fast path: its followers need a path to follow. */
static tl_hierarchy_node *prepare_for_followers(tl_world *world, tl_entity *entity)
{
    tl_group_dissolve(world, entity);
    if (world->phase == TL_PHASE_COMMANDS && tl_has_moved(world, entity))
        tl_ensure_path(world, entity);
    tl_motion_of(world, entity)->can_move_linearly = false;
    return tl_ensure_hierarchy_node(world, entity);
}

void tl_set_parent(tl_world *world, tl_entity *entity, tl_entity *parent)
{
    tl_entity *old_parent = tl_parent_of(entity);
    if (old_parent == parent)
        return;
    tl_hierarchy_node *node = tl_ensure_hierarchy_node(world, entity);
    if (old_parent) {
        tl_list_remove(&old_parent->hierarchy->children, &node->as_child);
        tl_update_motion_flags(world, old_parent);
    }
    node->parent = parent;
    tl_notify_entity(world, entity->name);
    if (!parent)
        return;
    tl_list_append(&prepare_for_followers(world, parent)->children, &node->as_child);
    tl_pose_history_update(world, parent);
}

static void set_driver(tl_world *world, tl_entity *carrier, tl_entity *driver)
{
    carrier->hierarchy->driver = driver;
    tl_notify_entity(world, carrier->name);
}

void tl_set_carrier(tl_world *world, tl_entity *entity, tl_entity *carrier)
{
    tl_hierarchy_node *node = tl_ensure_hierarchy_node(world, entity);
    tl_notify_entity(world, entity->name);
    if (node->carrier) {
        if (tl_driver_of(node->carrier) == entity)
            set_driver(world, node->carrier, NULL);
        tl_list_remove(&node->carrier->hierarchy->riders, &node->as_rider);
        tl_update_motion_flags(world, node->carrier);
    }
    node->carrier = carrier;
    if (!carrier)
        return;
    tl_list_append(&prepare_for_followers(world, carrier)->riders, &node->as_rider);
    tl_pose_history_update(world, carrier);
}

void tl_set_ride_mode(tl_world *world, tl_entity *rider, tl_ride_mode mode)
{
    rider->hierarchy->mode = mode;
    if (mode == TL_RIDE_DRIVE)
        set_driver(world, rider->hierarchy->carrier, rider);
}

tl_entity *tl_driver_of(const tl_entity *carrier)
{
    return carrier->hierarchy ? carrier->hierarchy->driver : NULL;
}

typedef enum relation { DESCENDANTS, FOLLOWERS, DEPENDANTS } relation;

/* Only a rider can be reached twice: through its parent and through its carrier. No other entity is
 * marked, because it may be shared. */
static void add_once(tl_world *world, tl_entities *list, tl_entity *entity)
{
    if (!entity->visited)
        TL_APPEND_IN(world->scratch, *list) = entity;
    if (tl_carrier_of(entity))
        entity->visited = true;
}

static tl_entities gather(tl_world *world, tl_entity *top, relation wanted)
{
    tl_entities list = {0};
    TL_APPEND_IN(world->scratch, list) = top;
    for (uint32_t i = 0; i < list.count; i++) {
        const tl_hierarchy_node *node = list.items[i]->hierarchy;
        if (!node)
            continue;
        TL_EACH_LINKED (tl_hierarchy_node, child, node->children, as_child)
            if (wanted != FOLLOWERS || !child->carrier)
                add_once(world, &list, child->entity);
        TL_EACH_LINKED (tl_hierarchy_node, rider, node->riders, as_rider)
            if (wanted != DESCENDANTS)
                add_once(world, &list, rider->entity);
    }
    TL_EACH (entity, list)
        if (tl_carrier_of(*entity))
            (*entity)->visited = false;
    return list;
}

tl_entities tl_with_descendants(tl_world *world, tl_entity *top)
{
    return gather(world, top, DESCENDANTS);
}

tl_entities tl_with_followers(tl_world *world, tl_entity *top)
{
    return gather(world, top, FOLLOWERS);
}

bool tl_depends_on(tl_world *world, const tl_entity *entity, tl_entity *other)
{
    tl_entities dependants = gather(world, other, DEPENDANTS);
    TL_EACH (dependant, dependants)
        if (*dependant == entity)
            return true;
    return false;
}

uint32_t tl_depth_of(const tl_entity *entity)
{
    uint32_t depth = 0;
    while ((entity = tl_pose_parent_of(entity)))
        depth++;
    return depth;
}

tl_status tl_check_depth(tl_world *world, tl_entity *entity, const tl_entity *base, tl_error *err)
{
    tl_entities followers = gather(world, entity, FOLLOWERS);
    uint32_t height = tl_depth_of(followers.items[followers.count - 1]) - tl_depth_of(entity);
    if (tl_depth_of(base) + 1 + height <= TL_MAX_HIERARCHY)
        return TL_OK;
    return tl_fail(err, TL_ERR_LIMIT, "%s would have more than %d ancestors and carriers",
                   tl_quote(followers.items[followers.count - 1]->name).text, TL_MAX_HIERARCHY);
}

tl_entity *tl_find_object(tl_entity *entity)
{
    const tl_entity *parent = tl_parent_of(entity);
    return parent && !entity->root ? parent->object : entity;
}
