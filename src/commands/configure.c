/* The `configure` command. */
#include "commands/change.h"
#include "commands/commands.h"

/* Under a new parent the entity keeps its world pose, unless the patch gives a pose. */
static void keep_world_pose(tl_entity_change *change)
{
    tl_world *world = change->world;
    tl_pose pose = tl_pose_relative_to(world, change->entity, change->parent);
    tl_value patch = tl_map_copy(world->scratch, &change->patch);
    if (!tl_get(&patch, "pos") && change->entity->placed &&
        (!change->parent || change->parent->placed))
        tl_map_add(world->scratch, &patch, "pos", tl_vector(world->scratch, pose.pos));
    if (!TL_HAS_ANY(&patch, "yaw", "rot"))
        tl_map_add(world->scratch, &patch, "rot", tl_quat_to_value(world->scratch, pose.rot));
    change->patch = patch;
}

static tl_status choose_parent(tl_entity_change *change, tl_error *err)
{
    change->parent = tl_parent_of(change->entity);
    if (!tl_get(&change->patch, "parent"))
        return TL_OK;
    tl_status status = tl_find_parent(change->world, &change->patch, &change->parent, err);
    if (status != TL_OK || change->parent == tl_parent_of(change->entity))
        return status;
    if (change->parent && tl_depends_on(change->world, change->parent, change->entity))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s cannot be the parent of %s, which it is under",
                       tl_quote(change->parent->name).text, tl_quote(change->entity->name).text);
    if (!tl_carrier_of(change->entity))
        keep_world_pose(change);
    return change->parent ? tl_check_depth(change->world, change->entity, change->parent, err)
                          : TL_OK;
}

/* An entity whose motion is removed does not become static. */
static void keep_movable(tl_world *world, const tl_entity *entity, tl_value *patch)
{
    const tl_value *motion = tl_get(patch, "motion");
    if (!motion || motion->kind != TL_NULL || !tl_mover_of(world, entity) ||
        tl_get(patch, "static"))
        return;
    *patch = tl_map_copy(world->scratch, patch);
    tl_map_add(world->scratch, patch, "static", tl_bool(false));
}

tl_status tl_do_configure(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_entity *entity = resolved->entity;
    if (entity->despawning)
        return tl_unknown_entity(entity->name, err);
    resolved->command.keys = tl_resolve_keys(world, &resolved->command.keys, resolved->context);
    keep_movable(world, entity, &resolved->command.keys);
    tl_entity_change change = {world, entity, .patch = resolved->command.keys,
                               .effects = tl_patch_effects_of(&resolved->command.keys)};
    if (change.effects.pose && tl_defer_pose_change(world, resolved))
        return TL_OK;

    change.tree = change.effects.descendants ? tl_with_descendants(world, entity)
                                             : (tl_entities){&entity, 1, 1};
    tl_status status = tl_check_names_in(world, entity->name, &change.patch, err);
    if (status == TL_OK)
        status = choose_parent(&change, err);
    if (status == TL_OK)
        status = tl_entity_change_prepare(&change, err);
    if (status != TL_OK)
        return status;

    /* A command overrides the team that a token gave. */
    tl_participant *participant =
        tl_get(&change.patch, "team") ? tl_participant_named(world, entity->name) : NULL;
    if (participant && participant->team) {
        tl_participant_set_team(world, participant, NULL);
        tl_mark_changed(world, entity, TL_CHANGE_AUDIENCE);
    }
    tl_entity_change_apply(&change, resolved->reply.sender);
    tl_announce_appearance(world, TL_EVENT_CONFIGURED, entity);
    tl_entity_change_finish(&change);
    return TL_OK;
}
