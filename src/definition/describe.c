/* Reads an entity back as its keys (its properties, as in a world file) or its appearance (what a
 * client needs to draw it). Also announces the appearance: emits it in a `spawned` or `configured`
 * event, and flags the entity so that later snapshots include it. */
#include "definition/definition.h"

static tl_value component_keys(tl_arena *arena, const tl_component_state *state)
{
    tl_value keys = tl_map();
    if (state->spec->component == TL_TRIGGER || state->spec->component == TL_INTERACTOR)
        tl_map_add(arena, &keys, "id", tl_int(state->id));
    tl_map_add(arena, &keys, "enabled", tl_bool(state->enabled));
    tl_map_add_all(arena, &keys, &state->spec->keys);
    return keys;
}

tl_value tl_current_keys(tl_world *world, const tl_entity *entity, tl_arena *arena)
{
    tl_value keys = TL_MAP_OF(arena, {"name", tl_text(entity->name)});
    tl_map_add_text(arena, &keys, "parent", tl_name_of(tl_parent_of(entity)));
    tl_pose local = tl_local_pose(world, entity);
    tl_map_add(arena, &keys, "rot", tl_quat_to_value(arena, local.rot));
    tl_map_add(arena, &keys, "enabled", tl_bool(entity->enabled));
    tl_map_add(arena, &keys, "tags", tl_atom_set_to_value(arena, &tl_extras_of(entity)->tags));
    tl_value vars = tl_vars_value(&tl_extras_of(entity)->vars);
    tl_map_add(arena, &keys, "vars", tl_value_copy(arena, &vars));

    tl_value stored = tl_value_unpack(arena, entity->keys);
    tl_map_add_all(arena, &keys, &stored);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(entity, component))
            tl_map_add(arena, &keys, tl_component_names[component],
                       component_keys(arena, entity->components[component]));
    return keys;
}

void tl_add_appearance(tl_world *world, const tl_entity *entity, tl_arena *arena, tl_value *out)
{
    tl_map_add_text(arena, out, "parent", tl_name_of(tl_parent_of(entity)));
    /* No `moved` will tell a player where this tick's motion has ended. */
    const tl_mover *mover = tl_mover_of(world, entity);
    tl_pose pose = mover ? tl_pose_after_moves(world, entity) : tl_pose_now(world, entity);
    if (entity->placed)
        tl_map_add(arena, out, "pos", tl_vector(arena, pose.pos));
    tl_map_add(arena, out, "rot", tl_quat_to_value(arena, pose.rot));
    /* Adding zero turns -0 into 0. */
    tl_map_add(arena, out, "yaw", tl_float(tl_quat_yaw(pose.rot, world->settings.up) + 0.0));
    tl_map_add(arena, out, "tags", tl_atom_set_to_value(arena, &tl_extras_of(entity)->tags));

    tl_add_ride(world, entity, arena, out);
    if (mover && tl_mover_is_active(mover))
        tl_map_add(arena, out, "motion", tl_describe_motion(world, entity, arena));
    if (tl_is_solid(entity))
        tl_map_add(arena, out, "solid", tl_bool(true));
    tl_value stored = tl_value_unpack(arena, entity->keys);
    EACH_MEMBER (member, &stored) {
        const char *key = member->key.text;
        if (tl_is_shape_key(key) || strcmp(key, "prefab") == 0 || strcmp(key, "scale") == 0)
            tl_map_add(arena, out, key, member->value);
    }
}

void tl_add_disabled_rows(tl_arena *arena, const tl_entity *entity, tl_value *rows)
{
    if (!entity->enabled)
        tl_list_add(arena, rows, TL_MAP_OF(arena, {"entity", tl_text(entity->name)}));
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(entity, component) && !entity->components[component]->enabled)
            tl_list_add(arena, rows,
                        TL_MAP_OF(arena, {"entity", tl_text(entity->name)},
                                  {"component", tl_text(tl_component_names[component])}));
}

static void announce(tl_world *world, tl_event_kind kind, tl_entity *entity)
{
    tl_value *details = tl_arena_alloc(world->events->arena, sizeof *details);
    *details = tl_map();
    tl_add_appearance(world, entity, world->events->arena, details);
    entity->appearance_announced = true;
    tl_emit_entity_event(world, entity, &(tl_event){kind, .details = details});
}

static bool has_motion_in_tree(tl_world *world, tl_entity *top)
{
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree)
        if (tl_mover_of(world, *entity))
            return true;
    return false;
}

/* A motion is relative to the parent, so a client needs the poses of all ancestors. */
static void announce_ancestors(tl_world *world, tl_entity *parent, tl_entity *entity)
{
    while (parent && parent->appearance_announced)
        parent = tl_parent_of(parent);
    if (!parent || !has_motion_in_tree(world, entity))
        return;
    announce_ancestors(world, tl_parent_of(parent), entity);
    tl_mark_changed(world, parent, TL_CHANGE_OTHER);
    announce(world, TL_EVENT_CONFIGURED, parent);
}

void tl_announce_appearance(tl_world *world, tl_event_kind kind, tl_entity *entity)
{
    announce(world, kind, entity);
    if (world->movers.list.count > 0)
        announce_ancestors(world, tl_parent_of(entity), entity);
}
