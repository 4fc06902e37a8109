/* `configure`. */
#include "commands/change.h"
#include "commands/commands.h"

/* Under a new parent it stays where it is in the world, unless the patch says otherwise. */
static void keep_world_pose(tl_entity_change *c)
{
    tl_world *world = c->world;
    tl_pose pose = tl_pose_now(world, c->entity);
    if (c->parent)
        pose = tl_pose_relative_to(tl_pose_now(world, c->parent), tl_scale_of(c->parent), pose);
    tl_value patch = tl_map_copy(world->scratch, &c->patch);
    if (!tl_get(&patch, "pos") && c->entity->placed && (!c->parent || c->parent->placed))
        tl_map_add(world->scratch, &patch, "pos", tl_vector(world->scratch, pose.pos));
    if (!TL_HAS_ANY(&patch, "yaw", "rot"))
        tl_map_add(world->scratch, &patch, "rot", tl_quaternion(world->scratch, pose.rot));
    c->patch = patch;
}

static tl_status choose_parent(tl_entity_change *c, tl_error *err)
{
    c->parent = tl_parent_of(c->entity);
    if (!tl_get(&c->patch, "parent"))
        return TL_OK;
    tl_status status = tl_find_parent(c->world, &c->patch, &c->parent, err);
    if (status != TL_OK || c->parent == tl_parent_of(c->entity))
        return status;
    if (c->parent && tl_depends_on(c->world, c->parent, c->entity))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s cannot be the parent of %s, which it is under",
                       tl_quote(c->parent->name).text, tl_quote(c->entity->name).text);
    if (!tl_carrier_of(c->entity))
        keep_world_pose(c);
    return c->parent ? tl_check_depth(c->world, c->entity, c->parent, err) : TL_OK;
}

tl_status tl_do_configure(tl_world *world, tl_resolved_command *order, tl_error *err)
{
    tl_entity *entity = order->entity;
    if (entity->despawning)
        return tl_unknown_entity(entity->name, err);
    order->command.keys = tl_resolve_keys(world, &order->command.keys, order->context);
    tl_entity_change c = {world, entity, .patch = order->command.keys,
                          .effects = tl_patch_effects_of(&order->command.keys)};
    /* The moves so far were made from the old pose, and must still count. */
    if (c.effects.pose && tl_has_moved(world, entity) && tl_defer_in_path(world, order))
        return TL_OK;

    c.tree =
        c.effects.descendants ? tl_with_descendants(world, entity) : (tl_entities){&entity, 1, 1};
    tl_status status = tl_check_names_in(world, entity->name, &c.patch, err);
    if (status == TL_OK)
        status = choose_parent(&c, err);
    if (status == TL_OK)
        status = tl_entity_change_prepare(&c, err);
    if (status != TL_OK)
        return status;

    tl_entity_change_apply(&c, order->reply.sender);
    tl_emit_appearance(world, TL_EVENT_CONFIGURED, entity);
    tl_entity_change_finish(&c);
    return TL_OK;
}
