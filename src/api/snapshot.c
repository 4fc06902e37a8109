/* Builds a snapshot of the room's current state, for a client that has just joined. */
#include "definition/definition.h"

typedef struct snapshot_builder {
    tl_world *world;
    tl_arena *arena;
    tl_snapshot_filter *filter;
    void *context;
    const char *viewer; /* the object whose `once_per_object` uses count, or NULL */
    tl_value inside, focused, disabled, used, vars, entities;
    tl_value inside_ids; /* the trigger's `id` for each item of `inside` */
    bool has_ids;
} snapshot_builder;

static bool passes_filter(const snapshot_builder *builder, tl_event event, tl_event_scope scope)
{
    if (!builder->filter)
        return true;
    tl_route route = tl_route_for(builder->world, scope);
    return builder->filter(builder->context, &event, &route);
}

static void add_trigger(snapshot_builder *builder, const tl_sensor *sensor)
{
    const tl_entity *entity = sensor->base.entity;
    TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor) {
        const char *object = presence->entity->name;
        tl_event event = {.kind = TL_EVENT_ENTER, .trigger = entity->name, .object = object};
        if (!passes_filter(builder, event,
                           (tl_event_scope){entity, presence->entity, .spec = sensor->base.spec}))
            continue;
        tl_list_add(builder->arena, &builder->inside,
                    TL_MAP_OF(builder->arena, {"trigger", tl_text(entity->name)},
                              {"object", tl_text(object)}));
        tl_list_add(builder->arena, &builder->inside_ids, tl_int(sensor->base.id));
        builder->has_ids |= sensor->base.id != -1;
    }
}

static void add_interactor(snapshot_builder *builder, const tl_interactor *interactor)
{
    tl_entities targets = tl_focused_by(builder->world, interactor);
    while (targets.count > 0) {
        const tl_entity *target = targets.items[--targets.count];
        tl_event event = tl_interaction_event(TL_EVENT_FOCUS, interactor, target);
        if (!passes_filter(builder, event, tl_interaction_scope(interactor, target)))
            continue;
        tl_value focus = TL_MAP_OF(
            builder->arena, {"interactor", tl_text(event.interactor)},
            {"object", tl_text(event.object)}, {"interactor_id", tl_int(event.interactor_id)},
            {"target", tl_text(event.target)}, {"index", tl_int(event.index)});
        tl_map_add_text(builder->arena, &focus, "prompt", event.prompt);
        if (event.seconds > 0)
            tl_map_add(builder->arena, &focus, "hold", tl_float(event.seconds));
        tl_list_add(builder->arena, &builder->focused, focus);
    }
}

static void add_disabled(snapshot_builder *builder, const tl_entity *entity, const char *component)
{
    tl_event event = {.kind = TL_EVENT_DISABLED, .entity = entity->name, .component = component};
    if (!passes_filter(builder, event, (tl_event_scope){.subject = entity}))
        return;
    tl_value fact = TL_MAP_OF(builder->arena, {"entity", tl_text(entity->name)});
    tl_map_add_text(builder->arena, &fact, "component", component);
    tl_list_add(builder->arena, &builder->disabled, fact);
}

static void add_vars(snapshot_builder *builder, const tl_entity *entity, const tl_vars *vars)
{
    const char *name = entity ? entity->name : "$world";
    tl_value visible = tl_map();
    TL_EACH (var, *vars) {
        tl_event event = {.kind = TL_EVENT_CHANGED, .entity = name, .name = var->key.text};
        if (passes_filter(builder, event, (tl_event_scope){.subject = entity}))
            tl_map_add(builder->arena, &visible, var->key.text, var->value);
    }
    if (visible.size > 0)
        tl_map_add(builder->arena, &builder->vars, name, visible);
}

static void add_entity(snapshot_builder *builder, const tl_entity *entity)
{
    if (entity->appearance_announced &&
        passes_filter(builder, (tl_event){TL_EVENT_SPAWNED, .entity = entity->name},
                      (tl_event_scope){.subject = entity})) {
        tl_value appearance = TL_MAP_OF(builder->arena, {"entity", tl_text(entity->name)});
        tl_add_appearance(builder->world, entity, builder->arena, &appearance);
        tl_list_add(builder->arena, &builder->entities, appearance);
    }
    if (!entity->enabled)
        add_disabled(builder, entity, NULL);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(entity, component) && !entity->components[component]->enabled)
            add_disabled(builder, entity, tl_component_names[component]);
    if (entity->extras && !entity->name_released)
        add_vars(builder, entity, &entity->extras->vars);

    if (tl_trigger_of(entity))
        add_trigger(builder, &tl_trigger_of(entity)->sensor);
    if (tl_interactor_of(entity))
        add_interactor(builder, tl_interactor_of(entity));
    const tl_interactable *interactable = tl_interactable_of(entity);
    if (interactable && tl_is_used(interactable, builder->viewer) &&
        passes_filter(builder, (tl_event){TL_EVENT_INTERACT, .target = entity->name},
                      (tl_event_scope){.subject = entity, .uses_up = true}))
        tl_list_add(builder->arena, &builder->used, tl_text(entity->name));
}

static tl_status add_room(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    tl_entities all_entities = tl_all_entities(world);
    add_vars(job, NULL, &world->vars);
    TL_EACH (entity, all_entities)
        if (!(*entity)->despawned)
            add_entity(job, *entity);
    return TL_OK;
}

bool tl_world_may_have_used_by(const tl_world *world, const char *viewer)
{
    /* `used_by` sets hold interned names (atoms), so a name that is not interned is in none. */
    return !world->heap.failed && tl_atom_exists(&world->atoms, viewer);
}

tl_value tl_world_snapshot(tl_world *world, tl_arena *arena, const char *viewer,
                           tl_snapshot_filter *filter, void *context)
{
    snapshot_builder builder = {world, arena, filter, context, viewer, .vars = tl_map()};
    builder.inside = builder.inside_ids = builder.focused = builder.disabled = builder.used =
        builder.entities = tl_list();
    tl_value snapshot = tl_map(), despawned = tl_list();
    if (tl_guarded_call(world, add_room, &builder, NULL) != TL_OK)
        return snapshot;
    TL_EACH (name, world->entities.despawned_file_entities)
        tl_list_add(arena, &despawned, tl_text(*name));
    tl_map_add(arena, &snapshot, "inside", builder.inside);
    if (builder.has_ids)
        tl_map_add(arena, &snapshot, "inside_ids", builder.inside_ids);
    tl_map_add(arena, &snapshot, "focused", builder.focused);
    tl_map_add(arena, &snapshot, "disabled", builder.disabled);
    tl_map_add(arena, &snapshot, "used", builder.used);
    tl_map_add(arena, &snapshot, "vars", builder.vars);
    tl_map_add(arena, &snapshot, "entities", builder.entities);
    tl_map_add(arena, &snapshot, "despawned", despawned);
    return snapshot;
}
