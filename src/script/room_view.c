/* Implements Lua's view of a room. The sandbox's tests link a fake room in place of this file. */
#include "script/room_view.h"
#include "world/world.h"

static tl_status execute_command(tl_world *world, void *command, tl_error *err)
{
    tl_status status =
        world->callbacks->execute(world, command, world->rules.script_context, false, err);
    if (world->rules.chain_aborted)
        return tl_fail(err, TL_ERR_REACTION_LOOP, "its reactions were abandoned");
    return status;
}

tl_status tl_view_command(tl_world *world, const tl_value *command, tl_error *err)
{
    return tl_guarded_call(world, execute_command, (void *)command, err);
}

bool tl_view_entity(const tl_world *world, tl_entity_id entity, tl_entity_view *out)
{
    const tl_entity *seen = tl_entity_by_id(world, entity);
    if (!seen)
        return false;
    const tl_entity_extras *extras = tl_extras_of(seen);
    *out = (tl_entity_view){.name = seen->name,
                            .team = tl_team_of(world, seen),
                            .pos = tl_pose_now(world, seen).pos,
                            .placed = seen->placed,
                            .enabled = seen->live,
                            .parent = tl_id_of(world, tl_parent_of(seen)),
                            .carrier = tl_id_of(world, tl_carrier_of(seen)),
                            .vars = tl_vars_value(&extras->vars),
                            .tags = extras->tags.items,
                            .tag_count = extras->tags.count};
    return true;
}

tl_vec3 tl_view_forward(const tl_world *world, tl_entity_id entity, double *yaw)
{
    tl_quat rot = tl_pose_now(world, tl_entity_by_id(world, entity)).rot;
    *yaw = tl_quat_yaw(rot, world->settings.up) + 0.0;
    return tl_forward(rot, world->settings.up);
}

tl_entity_id tl_view_driver(const tl_world *world, tl_entity_id entity)
{
    return tl_id_of(world, tl_driver_of(tl_entity_by_id(world, entity)));
}

tl_value tl_view_vars(const tl_world *world)
{
    return tl_vars_value(&world->vars);
}

uint64_t tl_view_tick(const tl_world *world)
{
    return world->tick;
}

bool tl_view_is_trigger(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *seen = tl_entity_by_id(world, entity);
    return seen && tl_trigger_of(seen);
}

uint64_t *tl_view_random(tl_world *world)
{
    return &world->random;
}
