/* Parents and children, carriers and riders. */
#include "world/world.h"

tl_family *tl_family_of(tl_world *world, tl_entity *entity)
{
    if (!entity->family) {
        entity->family = tl_pool_take(&world->heap, &world->population.families, sizeof(tl_family));
        entity->family->self = entity;
        entity->family->scale = (tl_vec3){1, 1, 1};
    }
    return entity->family;
}

/* What is about to have followers needs a trip for them to follow, and cannot glide. */
static tl_family *join(tl_world *world, tl_entity *entity)
{
    if (world->phase == TL_PHASE_COMMANDS && tl_has_moved(world, entity))
        tl_trip_of(world, entity);
    tl_motion_of(world, entity)->plain = false;
    return tl_family_of(world, entity);
}

void tl_set_parent(tl_world *world, tl_entity *entity, tl_entity *parent)
{
    tl_entity *former = tl_parent_of(entity);
    if (former == parent)
        return;
    tl_family *family = tl_family_of(world, entity);
    if (former) {
        tl_unlink(&former->family->children, &family->as_child);
        tl_motion_review(world, former);
    }
    family->parent = parent;
    if (parent)
        tl_link_last(&join(world, parent)->children, &family->as_child);
}

void tl_set_carrier(tl_world *world, tl_entity *entity, tl_entity *carrier)
{
    tl_family *family = tl_family_of(world, entity);
    if (family->carrier) {
        tl_unlink(&family->carrier->family->riders, &family->as_rider);
        tl_motion_review(world, family->carrier);
    }
    family->carrier = carrier;
    if (carrier)
        tl_link_last(&join(world, carrier)->riders, &family->as_rider);
}

typedef enum kinship { DESCENDANTS, FOLLOWERS, DEPENDANTS } kinship;

static void enlist(tl_world *world, tl_entities *list, tl_entity *entity)
{
    /* A dependant can be reached both through its parent and through its carrier. */
    if (!entity->marked)
        TL_APPEND_IN(world->scratch, *list) = entity;
    entity->marked = true;
}

static tl_entities gather(tl_world *world, tl_entity *top, kinship kin)
{
    tl_entities list = {0};
    TL_APPEND_IN(world->scratch, list) = top;
    top->marked = true;
    for (uint32_t i = 0; i < list.count; i++) {
        const tl_family *family = list.items[i]->family;
        if (!family)
            continue;
        TL_EACH_LINKED (tl_family, child, family->children, as_child)
            if (kin != FOLLOWERS || !child->carrier)
                enlist(world, &list, child->self);
        TL_EACH_LINKED (tl_family, rider, family->riders, as_rider)
            if (kin != DESCENDANTS)
                enlist(world, &list, rider->self);
    }
    TL_EACH (entity, list)
        (*entity)->marked = false;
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
    while ((entity = tl_base_of(entity)))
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
