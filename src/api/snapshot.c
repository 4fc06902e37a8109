/* The room as it is, for a client that has just joined. */
#include "definition/definition.h"

typedef struct survey {
    tl_world *world;
    tl_arena *arena;
    tl_snapshot_filter *may_know;
    void *context;
    const char *viewer;
    tl_value inside, focused, disabled, used, vars, entities;
    tl_value inside_ids;
    bool has_ids;
} survey;

static bool may_tell(const survey *s, tl_event event, tl_event_scope about)
{
    if (!s->may_know)
        return true;
    tl_route route = tl_route_for(s->world, about);
    return s->may_know(s->context, &event, &route);
}

static tl_value two_names(const survey *s, const char *key, const char *name, const char *other_key,
                          const char *other)
{
    tl_value map = tl_map();
    tl_map_add(s->arena, &map, key, tl_text(name));
    if (other)
        tl_map_add(s->arena, &map, other_key, tl_text(other));
    return map;
}

static void survey_trigger(survey *s, const tl_sensor *sensor)
{
    const tl_entity *entity = sensor->base.entity;
    TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor) {
        const char *object = presence->entity->name;
        tl_event event = {.kind = TL_EVENT_ENTER, .trigger = entity->name, .object = object};
        if (!may_tell(s, event,
                      (tl_event_scope){entity, presence->entity, .spec = sensor->base.spec}))
            continue;
        tl_list_add(s->arena, &s->inside, two_names(s, "trigger", entity->name, "object", object));
        tl_list_add(s->arena, &s->inside_ids, tl_int(sensor->base.id));
        s->has_ids |= sensor->base.id != -1;
    }
}

static void survey_interactor(survey *s, const tl_interactor *interactor)
{
    tl_entities targets = tl_focused_by(s->world, interactor);
    while (targets.count > 0) {
        const tl_entity *target = targets.items[--targets.count];
        tl_event event = tl_interaction_event(TL_EVENT_FOCUS, interactor, target);
        if (!may_tell(s, event, tl_interaction_scope(interactor, target)))
            continue;
        tl_value focus = two_names(s, "interactor", event.interactor, "object", event.object);
        tl_map_add(s->arena, &focus, "interactor_id", tl_int(event.interactor_id));
        tl_map_add(s->arena, &focus, "target", tl_text(event.target));
        tl_map_add(s->arena, &focus, "index", tl_int(event.index));
        if (event.prompt)
            tl_map_add(s->arena, &focus, "prompt", tl_text(event.prompt));
        if (event.seconds > 0)
            tl_map_add(s->arena, &focus, "hold", tl_float(event.seconds));
        tl_list_add(s->arena, &s->focused, focus);
    }
}

static void survey_disabled(survey *s, const tl_entity *entity, const char *component)
{
    tl_event event = {.kind = TL_EVENT_DISABLED, .entity = entity->name, .component = component};
    if (may_tell(s, event, (tl_event_scope){.subject = entity}))
        tl_list_add(s->arena, &s->disabled,
                    two_names(s, "entity", entity->name, "component", component));
}

static void survey_vars(survey *s, const tl_entity *entity, const tl_vars *vars)
{
    const char *name = entity ? entity->name : "$world";
    tl_value known = tl_map();
    TL_EACH (var, *vars) {
        tl_event event = {.kind = TL_EVENT_CHANGED, .entity = name, .name = var->key.text};
        if (may_tell(s, event, (tl_event_scope){.subject = entity}))
            tl_map_add(s->arena, &known, var->key.text, var->value);
    }
    if (known.size > 0)
        tl_map_add(s->arena, &s->vars, name, known);
}

static void survey_entity(survey *s, const tl_entity *entity)
{
    if (entity->appearance_announced &&
        may_tell(s, (tl_event){TL_EVENT_SPAWNED, .entity = entity->name},
                 (tl_event_scope){.subject = entity}))
        tl_list_add(s->arena, &s->entities, tl_appearance(s->world, entity, s->arena));
    if (!entity->enabled)
        survey_disabled(s, entity, NULL);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(entity, component) && !entity->components[component]->enabled)
            survey_disabled(s, entity, tl_component_names[component]);
    if (entity->extras && !entity->name_released)
        survey_vars(s, entity, &entity->extras->vars);

    if (tl_trigger_of(entity))
        survey_trigger(s, &tl_trigger_of(entity)->sensor);
    if (tl_interactor_of(entity))
        survey_interactor(s, tl_interactor_of(entity));
    const tl_interactable *interactable = tl_interactable_of(entity);
    if (interactable && tl_is_used(interactable, s->viewer) &&
        may_tell(s, (tl_event){TL_EVENT_INTERACT, .target = entity->name},
                 (tl_event_scope){.subject = entity, .uses_up = true}))
        tl_list_add(s->arena, &s->used, tl_text(entity->name));
}

static tl_status survey_room(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    tl_entities everyone = tl_all_entities(world);
    survey_vars(job, NULL, &world->vars);
    TL_EACH (entity, everyone)
        if (!(*entity)->despawned)
            survey_entity(job, *entity);
    return TL_OK;
}

bool tl_world_may_have_used_by(const tl_world *world, const char *viewer)
{
    /* Whatever has been used by an object holds its name. */
    return !world->heap.failed && tl_atom_exists(&world->atoms, viewer);
}

tl_value tl_world_snapshot(tl_world *world, tl_arena *arena, const char *viewer,
                           tl_snapshot_filter *may_know, void *context)
{
    survey s = {world, arena, may_know, context, viewer, .vars = tl_map()};
    s.inside = s.inside_ids = s.focused = s.disabled = s.used = s.entities = tl_list();
    tl_value snapshot = tl_map(), despawned = tl_list();
    if (tl_guarded_call(world, survey_room, &s, NULL) != TL_OK)
        return snapshot;
    TL_EACH (name, world->entities.despawned_file_entities)
        tl_list_add(arena, &despawned, tl_text(*name));
    tl_map_add(arena, &snapshot, "inside", s.inside);
    if (s.has_ids)
        tl_map_add(arena, &snapshot, "inside_ids", s.inside_ids);
    tl_map_add(arena, &snapshot, "focused", s.focused);
    tl_map_add(arena, &snapshot, "disabled", s.disabled);
    tl_map_add(arena, &snapshot, "used", s.used);
    tl_map_add(arena, &snapshot, "vars", s.vars);
    tl_map_add(arena, &snapshot, "entities", s.entities);
    tl_map_add(arena, &snapshot, "despawned", despawned);
    return snapshot;
}
