/* Components in a saved state: the keys that many share, and the state of each. */
#include "state/state.h"

void tl_save_specs(tl_state_codec *codec, tl_value *section)
{
    TL_EACH (spec, codec->specs) {
        tl_value row = tl_map();
        tl_map_add(codec->arena, &row, tl_component_names[(*spec)->component], (*spec)->keys);
        tl_section_add(codec, section, row);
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
    tl_component_spec *spec; /* unless the level gave it */
    int32_t id;
    bool removed, disabled;
    bool occupied, active, busy;
    bool watching, vacant;
    bool used;
    uint64_t ready_tick;
    tl_value used_by;
} component_row;

static const tl_column columns[] = {{TL_COLUMN("keys", SPEC, component_row, spec)},
                                    {TL_COLUMN("id", ID, component_row, id)},
                                    {TL_COLUMN("removed", FLAG, component_row, removed)},
                                    {TL_COLUMN("disabled", FLAG, component_row, disabled)},
                                    {TL_COLUMN("occupied", FLAG, component_row, occupied)},
                                    {TL_COLUMN("active", FLAG, component_row, active)},
                                    {TL_COLUMN("busy", FLAG, component_row, busy)},
                                    {TL_COLUMN("watching", FLAG, component_row, watching)},
                                    {TL_COLUMN("vacant", FLAG, component_row, vacant)},
                                    {TL_COLUMN("used", FLAG, component_row, used)},
                                    {TL_COLUMN("ready", COUNT, component_row, ready_tick)},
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
        row.busy = trigger->needs_update;
    } else if (state->spec->component == TL_INTERACTOR && !entity->despawned) {
        row.watching = ((const tl_interactor *)state)->polled;
        row.vacant = ((const tl_interactor *)state)->needs_new_focus;
    } else if (state->spec->component == TL_INTERACTABLE) {
        const tl_interactable *interactable = (const tl_interactable *)state;
        row.used = interactable->used;
        row.ready_tick = interactable->ready_tick;
        TL_EACH (name, interactable->used_by)
            tl_section_add(codec, &row.used_by, tl_text(*name));
    }
    return tl_row_write(codec, columns, &row);
}

/* Adds the component to the keys that its entity is about to wear. */
bool tl_add_component_keys(tl_state_codec *codec, tl_component component, const tl_value *row,
                           tl_value *keys)
{
    component_row read = {0};
    if (!tl_row_read(codec, columns, row, &read))
        return false;
    const char *name = tl_component_names[component];
    if (!read.spec || read.spec->component != component)
        return tl_codec_fail(codec, "`%s` lacks the keys of one", name);
    if (!read.removed)
        tl_map_add(codec->world->scratch, keys, name, read.spec->keys);
    return true;
}

bool tl_load_component_state(tl_state_codec *codec, tl_entity *entity, tl_component component,
                             const tl_value *row)
{
    tl_world *world = codec->world;
    component_row read = {0};
    if (!tl_row_read(codec, columns, row, &read))
        return false;
    tl_component_state *state = entity->components[component];
    if (entity->keys_changed) {
        /* One that was removed is still known to the work that it left waiting. */
        state = state ? state : tl_component_create(world, entity, component);
        read.spec->ref_count++;
        tl_spec_release(world, state->spec);
        state->spec = read.spec;
        state->id = read.id;
    }
    if (!state || state->present == read.removed)
        return tl_codec_fail(codec, "`%s` does not fit the entity's keys",
                             tl_component_names[component]);
    state->enabled = !read.disabled;
    if (component == TL_TRIGGER && !entity->despawned) {
        tl_trigger *trigger = (tl_trigger *)state;
        trigger->occupied = read.occupied;
        trigger->active = read.active;
        trigger->needs_update = read.busy;
        if (read.busy)
            TL_APPEND(&world->heap, world->rules.triggers_to_update) = entity;
    } else if (component == TL_INTERACTOR && !entity->despawned) {
        ((tl_interactor *)state)->needs_new_focus = read.vacant;
        ((tl_interactor *)state)->polled = read.watching;
        if (read.watching)
            TL_APPEND(&world->heap, world->rules.polled_interactors) = entity;
    } else if (component == TL_INTERACTABLE) {
        if (!tl_check_name_list(codec, &read.used_by))
            return false;
        tl_interactable *interactable = (tl_interactable *)state;
        interactable->used = read.used;
        interactable->ready_tick = read.ready_tick;
        tl_atom_set_add_all(&world->atoms, &interactable->used_by, &read.used_by);
    }
    return true;
}
