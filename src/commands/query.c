/* Builds the reply to `query`. */
#include "commands/commands.h"

static void describe_trigger(tl_world *world, const tl_trigger *trigger, tl_value *answer)
{
    tl_value inside = tl_list(), colliders = tl_list();
    TL_EACH_LINKED (tl_presence, presence, trigger->sensor.presences, in_sensor)
        tl_list_add(world->scratch, &inside, tl_text(presence->entity->name));
    TL_EACH_LINKED (tl_contact, contact, trigger->sensor.contacts, in_sensor)
        if (contact->presence)
            tl_list_add(world->scratch, &colliders, tl_text(contact->collider->name));
    tl_map_add(world->scratch, answer, "inside", inside);
    tl_map_add(world->scratch, answer, "colliders", colliders);
    tl_map_add(world->scratch, answer, "active", tl_bool(trigger->active));
}

static void describe_interactor(tl_world *world, const tl_interactor *interactor, tl_value *answer)
{
    tl_value inside = tl_list(), candidates = tl_list(), focused = tl_list();
    TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor) {
        if (presence->collider_count > 0)
            tl_list_add(world->scratch, &inside, tl_text(presence->entity->name));
        if (presence->candidate)
            tl_list_add(world->scratch, &candidates, tl_text(presence->entity->name));
        if (presence->focused)
            tl_list_add(world->scratch, &focused, tl_text(presence->entity->name));
    }
    if (!tl_get(answer, "inside"))
        tl_map_add(world->scratch, answer, "inside", inside);
    tl_map_add(world->scratch, answer, "candidates", candidates);
    tl_map_add(world->scratch, answer, "focused", focused);
}

static tl_value triggers_around(tl_world *world, const tl_entity *entity)
{
    tl_value within = tl_list();
    if (entity->object == entity) {
        TL_EACH_LINKED (tl_presence, presence, entity->presences, in_entity)
            if (!tl_is_area(presence->sensor))
                tl_list_add(world->scratch, &within, tl_text(presence->sensor->base.entity->name));
    } else {
        TL_EACH_LINKED (tl_contact, contact, entity->contacts, in_collider)
            if (contact->presence && !tl_is_area(contact->sensor))
                tl_list_add(world->scratch, &within, tl_text(contact->sensor->base.entity->name));
    }
    return within;
}

tl_value tl_answer_query(tl_world *world, tl_entity *entity)
{
    tl_arena *arena = world->scratch;
    if (!entity)
        return TL_MAP_OF(arena, {"vars", tl_vars_value(&world->vars)});
    tl_value answer = tl_current_keys(world, entity, arena);
    tl_pose local = tl_local_pose(world, entity);
    if (entity->placed)
        tl_map_add(arena, &answer, "pos", tl_vector(arena, tl_pose_now(world, entity).pos));
    if (tl_pose_parent_of(entity))
        tl_map_add(arena, &answer, "local_pos", tl_vector(arena, local.pos));
    tl_map_add(arena, &answer, "yaw", tl_float(tl_quat_yaw(local.rot, world->settings.up)));
    if (!tl_get(&answer, "static"))
        tl_map_add(arena, &answer, "static", tl_bool(entity->is_static));
    if (!tl_get(&answer, "layer"))
        tl_map_add(arena, &answer, "layer", tl_text(world->components.layers.items[entity->layer]));
    answer = tl_map_without(arena, &answer, "team"); /* a token's team overrides the key */
    tl_map_add_text(arena, &answer, "team", tl_team_of(world, entity));
    tl_map_add_text(arena, &answer, "attached_to", tl_name_of(tl_carrier_of(entity)));
    if (tl_carrier_of(entity))
        tl_map_add(arena, &answer, "mode", tl_text(tl_ride_mode_names[entity->hierarchy->mode]));
    tl_map_add(arena, &answer, "object", tl_text(entity->object->name));
    tl_map_add(arena, &answer, "within", triggers_around(world, entity));

    if (tl_trigger_of(entity))
        describe_trigger(world, tl_trigger_of(entity), &answer);
    if (tl_interactor_of(entity))
        describe_interactor(world, tl_interactor_of(entity), &answer);
    if (tl_interactable_of(entity))
        tl_map_add(arena, &answer, "used", tl_bool(tl_interactable_of(entity)->used));
    return answer;
}
