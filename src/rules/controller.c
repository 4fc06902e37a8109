/* Passes a trigger's activation and deactivation on to its controllers. */
#include "rules/rules.h"

void tl_controller_signal(tl_world *world, tl_entity *entity, tl_event_kind kind,
                          const tl_trigger *trigger, tl_entity *object)
{
    const tl_component_state *controller = tl_component_of(entity, TL_CONTROLLER);
    const tl_component_state *source = trigger ? &trigger->sensor.base : NULL;
    /* A trigger's own controller is signalled even while their entity is despawning. */
    bool same_entity = source && source->entity == entity;
    if (!controller || !controller->enabled || !(same_entity || entity->live))
        return;

    tl_component_spec *spec = controller->spec;
    tl_event event = {.kind = kind,
                      .controller = entity->name,
                      .trigger = source ? source->entity->name : NULL,
                      .object = tl_name_of(object)};
    /* The event reveals who is in the trigger, so it defaults to the trigger's audience. */
    const tl_component_spec *ruling = same_entity && !spec->base.audience ? source->spec : spec;
    tl_emit_event(world, &event,
                  (tl_event_scope){entity, object, source ? source->entity : NULL,
                                   .audience = ruling->base.audience});
    tl_debug_log(world, controller, tl_event_kind_name(kind), object, NULL);

    const tl_controller_def *def = &spec->controller;
    bool activate = kind == TL_EVENT_ACTIVATE;
    tl_reaction_context context = {entity, object, .subject = entity, .spec = spec,
                                   .event = &event};
    tl_run_reaction(world, activate ? def->on_activate : def->on_deactivate, &context);
    if (def->script && def->handles & (activate ? TL_HANDLES_ACTIVATE : TL_HANDLES_DEACTIVATE))
        tl_run_script_reaction(world, def->script, &context);
}

static tl_entity *connected_entity(tl_world *world, tl_entity *entity, const char *connector)
{
    tl_value keys = tl_value_unpack(world->scratch, entity->keys);
    const char *name = tl_get_text(tl_get(&keys, "connectors"), connector);
    return name ? tl_resolve_entity(world, name, &(tl_reaction_context){.self = entity}) : NULL;
}

static tl_entities controllers_for(tl_world *world, tl_entity *entity, const char *connector)
{
    tl_entities list = {0};
    if (!tl_component_of(entity, TL_CONTROLLER))
        entity = connected_entity(world, entity, connector);
    if (entity && tl_component_of(entity, TL_CONTROLLER))
        TL_APPEND_IN(world->scratch, list) = entity;
    else if (entity && entity->hierarchy)
        TL_EACH_LINKED (tl_hierarchy_node, child, entity->hierarchy->children, as_child)
            TL_APPEND_IN(world->scratch, list) = child->entity;
    return list;
}

static void signal_controllers(tl_world *world, tl_trigger *trigger, tl_event_kind kind,
                               const char *connector, tl_entity *object)
{
    tl_entity *entity = trigger->sensor.base.entity;
    if (!connector && !tl_component_of(entity, TL_CONTROLLER))
        return;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities list = controllers_for(world, entity, connector);
    TL_EACH (controller, list)
        tl_controller_signal(world, *controller, kind, trigger, object);
    tl_arena_rewind(world->scratch, mark);
}

void tl_trigger_activate(tl_world *world, tl_trigger *trigger, tl_entity *object)
{
    trigger->active = true;
    trigger->activated_tick = world->tick;
    signal_controllers(world, trigger, TL_EVENT_ACTIVATE,
                       trigger->sensor.base.spec->trigger.activates, object);
}

void tl_trigger_deactivate(tl_world *world, tl_trigger *trigger)
{
    trigger->active = false;
    signal_controllers(world, trigger, TL_EVENT_DEACTIVATE,
                       trigger->sensor.base.spec->trigger.deactivates, NULL);
}
