/* Saves and loads components: their specs (settings that many share) and their individual state. */
#include "state/state.h"

void tl_save_specs(tl_state_codec *codec, tl_value *section)
{
    TL_EACH (spec, codec->specs) {
        const char *name = tl_component_names[(*spec)->component];
        tl_section_add(codec, section, TL_MAP_OF(codec->arena, {name, (*spec)->keys}));
    }
}

bool tl_load_spec(tl_state_codec *codec, const tl_value *row)
{
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++) {
        const tl_value *given = tl_get(row, tl_component_names[component]);
        tl_value keys;
        if (!given || row->size > 1)
            continue;
        if (!tl_codec_check_keys(codec, tl_component_keys[component], given, &keys))
            return false;
        tl_component_spec *spec = tl_spec_acquire(codec->world, component, &keys);
        TL_APPEND(&codec->world->heap, codec->specs) = spec;
        return true;
    }
    return tl_codec_fail(codec, "it is not one component");
}

typedef struct component_row {
    tl_component_spec *spec; /* NULL if the world file's spec applies */
    int32_t id;
    bool removed, disabled;
    bool occupied, active, needs_update;
    bool polled, needs_new_focus;
    bool used;
    uint64_t ready_tick;
    tl_value used_by;
} component_row;

/* The names are on disk, so "busy", "watching" and "vacant" cannot follow their fields' names. */
static const tl_column columns[] = {{TL_COLUMN("keys", SPEC, component_row, spec)},
                                    {TL_COLUMN("id", ID, component_row, id)},
                                    {TL_COLUMN("removed", FLAG, component_row, removed)},
                                    {TL_COLUMN("disabled", FLAG, component_row, disabled)},
                                    {TL_COLUMN("occupied", FLAG, component_row, occupied)},
                                    {TL_COLUMN("active", FLAG, component_row, active)},
                                    {TL_COLUMN("busy", FLAG, component_row, needs_update)},
                                    {TL_COLUMN("watching", FLAG, component_row, polled)},
                                    {TL_COLUMN("vacant", FLAG, component_row, needs_new_focus)},
                                    {TL_COLUMN("used", FLAG, component_row, used)},
                                    {TL_COLUMN("ready", COUNTER, component_row, ready_tick)},
                                    {TL_COLUMN("used_by", LIST, component_row, used_by)},
                                    {0}};

bool tl_component_is_pristine(const tl_component_state *state)
{
    const tl_trigger *trigger = (const tl_trigger *)state;
    const tl_interactor *interactor = (const tl_interactor *)state;
    const tl_interactable *interactable = (const tl_interactable *)state;
    switch (state->spec->component) {
    case TL_TRIGGER:
        return !trigger->occupied && !trigger->active && !trigger->needs_update;
    case TL_INTERACTOR:
        return !interactor->polled && !interactor->needs_new_focus;
    case TL_INTERACTABLE:
        return !interactable->used && !interactable->ready_tick && !interactable->used_by.count;
    default:
        return true;
    }
}

tl_value tl_save_component_state(tl_state_codec *codec, const tl_component_state *state)
{
    const tl_entity *entity = state->entity;
    component_row row = {.removed = !state->present, .disabled = !state->enabled};
    if (entity->keys_changed) {
        row.spec = state->spec;
        row.id = state->id;
    }
    if (state->spec->component == TL_TRIGGER && !entity->despawned) {
        const tl_trigger *trigger = (const tl_trigger *)state;
        row.occupied = trigger->occupied;
        row.active = trigger->active;
        row.needs_update = trigger->needs_update;
    } else if (state->spec->component == TL_INTERACTOR && !entity->despawned) {
        row.polled = ((const tl_interactor *)state)->polled;
        row.needs_new_focus = ((const tl_interactor *)state)->needs_new_focus;
    } else if (state->spec->component == TL_INTERACTABLE) {
        const tl_interactable *interactable = (const tl_interactable *)state;
        row.used = interactable->used;
        row.ready_tick = interactable->ready_tick;
        TL_EACH (name, interactable->used_by)
            tl_section_add(codec, &row.used_by, tl_text(*name));
    }
    return tl_row_write(codec, columns, &row);
}

/* Adds the component's settings to the entity keys from which the entity will be rebuilt. */
bool tl_add_component_keys(tl_state_codec *codec, tl_component component, const tl_value *row,
                           tl_value *keys)
{
    component_row fields = {0};
    if (!tl_row_read(codec, columns, row, &fields))
        return false;
    const char *name = tl_component_names[component];
    if (!fields.spec || fields.spec->component != component)
        return tl_codec_fail(codec, "`%s` lacks the keys of one", name);
    if (!fields.removed)
        tl_map_add(codec->world->scratch, keys, name, fields.spec->keys);
    return true;
}

bool tl_load_component_state(tl_state_codec *codec, tl_entity *entity, tl_component component,
                             const tl_value *row)
{
    tl_world *world = codec->world;
    component_row fields = {0};
    if (!tl_row_read(codec, columns, row, &fields))
        return false;
    tl_component_state *state = entity->components[component];
    if (entity->keys_changed) {
        /* Even a removed component is created, because pending work may still refer to it. */
        state = state ? state : tl_component_create(world, entity, component);
        tl_spec_retain(fields.spec);
        tl_spec_release(world, state->spec);
        state->spec = fields.spec;
        state->id = fields.id;
    }
    if (!state || state->present == fields.removed)
        return tl_codec_fail(codec, "`%s` does not fit the entity's keys",
                             tl_component_names[component]);
    state->enabled = !fields.disabled;
    if (component == TL_TRIGGER && !entity->despawned) {
        tl_trigger *trigger = (tl_trigger *)state;
        trigger->occupied = fields.occupied;
        trigger->active = fields.active;
        trigger->needs_update = fields.needs_update;
        if (fields.needs_update)
            TL_APPEND(&world->heap, world->rules.triggers_to_update) = entity;
    } else if (component == TL_INTERACTOR && !entity->despawned) {
        ((tl_interactor *)state)->needs_new_focus = fields.needs_new_focus;
        ((tl_interactor *)state)->polled = fields.polled;
        if (fields.polled)
            TL_APPEND(&world->heap, world->rules.polled_interactors) = entity;
    } else if (component == TL_INTERACTABLE) {
        if (!tl_check_name_list(codec, "used_by", &fields.used_by))
            return false;
        tl_interactable *interactable = (tl_interactable *)state;
        interactable->used = fields.used;
        interactable->ready_tick = fields.ready_tick;
        tl_atom_set_add_all(&world->atoms, &interactable->used_by, &fields.used_by);
    }
    return true;
}
