/* Applies the state in an absent record to entities that have been created again. */
#include "absent/capture.h"

static tl_status try_patch(tl_restored_entity *restored, tl_entity *parent, tl_value patch,
                           tl_error *err)
{
    tl_world *world = restored->change.world;
    tl_entity_change *change = &restored->change;
    if (parent != tl_parent_of(restored->entity))
        patch = tl_patch_with_parent(world, restored->entity, &patch, tl_name_of(parent));
    *change = (tl_entity_change){
        world, restored->entity, parent, patch, tl_patch_effects_of(&patch), .literal = true};
    if (patch.size == 0)
        return TL_OK;
    if (change->effects.descendants)
        change->tree = tl_with_descendants(world, restored->entity);
    else
        TL_APPEND_IN(world->scratch, change->tree) = restored->entity;
    tl_status status = tl_entity_change_prepare(change, err);
    if (status != TL_OK) {
        change->patch = tl_map();
        return status;
    }
    /* The patch may remove a tag that a graph needs. Keep those gates, in case the tag returns. */
    tl_value gates = tl_gates_to_rows(world, restored->entity);
    tl_entity_change_apply(change, 0);
    tl_gates_from_rows(world, restored->entity, &gates);
    return TL_OK;
}

tl_restored_entity tl_apply_definition(tl_world *world, tl_entity *entity, tl_entity *parent,
                                       const tl_value *definition, const tl_value *overrides,
                                       tl_precedence precedence)
{
    tl_restored_entity restored = {entity, .change.world = world};
    tl_rebase plan = tl_plan_rebase(world, entity, definition, overrides, precedence);
    tl_error cause;
    if (try_patch(&restored, parent, plan.patch, &cause) != TL_OK) {
        tl_report_error(world, NULL, TL_ERR_BAD_VALUE,
                        "the keys that play gave %s are set aside for now: %s",
                        tl_quote(entity->name).text, cause.message);
        plan = tl_plan_rebase(world, entity, definition, overrides, TL_DEFINITION_WINS);
        try_patch(&restored, tl_parent_of(entity), plan.patch, NULL);
    }
    tl_hidden_set(world, entity, TL_HIDDEN_OVERRIDES, &plan.hidden);
    restored.vars = plan.vars;
    return restored;
}

/* Bypasses tl_set_enabled, because `on_enable` already ran when the entity was first enabled. */
static void restore_enabled_flags(tl_world *world, const tl_restored_entity *restored)
{
    tl_entity *entity = restored->entity;
    const tl_value *patch = &restored->change.patch;
    if (patch->size == 0)
        return;
    if (tl_get(patch, "enabled"))
        entity->enabled = tl_enabled_in_patch(tl_get(patch, "enabled"));
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++) {
        const tl_value *enabled = tl_get(tl_get(patch, tl_component_names[component]), "enabled");
        if (enabled && entity->components[component])
            entity->components[component]->enabled = tl_enabled_in_patch(enabled);
    }
    tl_refresh_entities(world, tl_with_descendants(world, entity), 0);
}

bool tl_restore_as_new(tl_world *world, const char *name, tl_entity *parent,
                       const tl_value *definition, const tl_value *overrides,
                       tl_restored_entity *out)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_value none = tl_map();
    tl_entity_desc desc;
    if (world->entities.count >= world->limits.entities ||
        tl_depth_of(parent) >= TL_MAX_HIERARCHY ||
        !tl_entity_desc_make(
            world, &checker, &none,
            (tl_entity_desc_options){name, tl_inherited_from(parent, false), .has_children = true},
            &desc)) {
        tl_report_error(world, NULL, TL_ERR_LIMIT, "%s is left out: the room is at a limit",
                        tl_quote(name).text);
        return false;
    }
    tl_entity *entity = tl_entity_create(world, name);
    tl_set_parent(world, entity, parent);
    tl_entity_init(world, entity, &desc, true);
    tl_mark_moved(world, entity->slot);
    *out = tl_apply_definition(world, entity, parent, definition, overrides, TL_PLAY_WINS);
    out->is_new = true;
    restore_enabled_flags(world, out);
    return true;
}

static void restore_used_state(tl_world *world, tl_entity *entity, const tl_absent_entity *saved)
{
    if (!saved->used && !saved->ready_tick && saved->used_by.size == 0)
        return;
    tl_component_state *base = entity->components[TL_INTERACTABLE];
    if (!base) {
        /* Keep the state in a removed component, in case a later reload brings it back. */
        tl_value none = tl_map();
        base = tl_component_create(world, entity, TL_INTERACTABLE);
        base->spec = tl_spec_acquire(world, TL_INTERACTABLE, &none);
        entity->keys_changed = true;
    }
    tl_interactable *state = (tl_interactable *)base;
    state->used = saved->used;
    state->ready_tick = saved->ready_tick;
    tl_atom_set_add_all(&world->atoms, &state->used_by, &saved->used_by);
}

/* `by_name` maps the names in the record to the restored entities. */
static bool restore_spawned(tl_world *world, tl_name_index *by_name, const tl_absent_entity *saved,
                            tl_restored_entity *out)
{
    tl_entity *parent = tl_name_index_find(by_name, saved->parent);
    /* Another entity may have taken its name meanwhile. */
    const char *name = saved->name;
    for (uint32_t number = 1; tl_entity_named(world, name); number++)
        name = tl_numbered_name(world->scratch, saved->name, number);
    tl_value none = tl_map();
    if (!parent || !tl_restore_as_new(world, name, parent, &none, &saved->overrides, out))
        return false;
    tl_name_index_add(world->scratch, by_name, saved->name, out->entity);
    return true;
}

static bool can_adopt(tl_world *world, tl_entity *parent, tl_entity *child)
{
    return parent && !parent->despawning && !tl_depends_on(world, parent, child) &&
           tl_check_depth(world, child, parent, NULL) == TL_OK;
}

static bool restore_defined(tl_world *world, const tl_name_index *by_name,
                            const tl_definition *definition, const tl_absent_entity *saved,
                            tl_restored_entity *out)
{
    tl_entity *entity = definition ? tl_name_index_find(by_name, saved->name) : NULL;
    if (!entity)
        return false;

    /* A saved pose is relative to the saved parent. Drop it if that parent cannot be restored. */
    tl_entity *parent = tl_entity_named(world, saved->parent);
    tl_value overrides = saved->overrides;
    bool keeps_parent = saved->reparented ? !saved->parent || can_adopt(world, parent, entity)
                                          : parent == tl_parent_of(entity);
    if (!keeps_parent) {
        parent = tl_parent_of(entity);
        overrides = tl_map_without(world->scratch, &overrides, "pos");
        overrides = tl_map_without(world->scratch, &overrides, "rot");
    }
    bool from_file = tl_is_from_world_file(world, entity);
    *out = tl_apply_definition(world, entity, parent, &definition->keys, &overrides,
                               from_file ? TL_EDITS_WIN : TL_PLAY_WINS);
    restore_enabled_flags(world, out);
    return true;
}

void tl_restore_record(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                       tl_absent_record *record, tl_restored_list *out)
{
    tl_name_index by_name = {0};
    tl_entities created = tl_with_descendants(world, top);
    TL_EACH (entity, created)
        tl_name_index_add(world->scratch, &by_name, (*entity)->name, *entity);

    tl_absent_entities entities = tl_absent_unpack(world, record), unrestored = {0};
    TL_EACH (saved, entities) {
        const tl_definition *definition = tl_definition_named(definitions, saved->name);
        if (saved->despawned && definition)
            continue; /* it stays despawned: the caller did not create it */
        tl_restored_entity restored;
        if (saved->despawned ||
            !(saved->spawned ? restore_spawned(world, &by_name, saved, &restored)
                             : restore_defined(world, &by_name, definition, saved, &restored))) {
            TL_APPEND_IN(world->scratch, unrestored) = *saved;
            continue;
        }
        tl_identity_set(world, saved->identity, restored.entity, NULL);
        restore_used_state(world, restored.entity, saved);
        if (saved->motion.point && tl_mover_of(world, restored.entity))
            tl_mover_resume(world, restored.entity, saved->motion);
        tl_gates_from_rows(world, restored.entity, &saved->gates);
        TL_APPEND_IN(world->scratch, *out) = restored;
    }
    tl_absent_pack(world, record, unrestored);
}

static void emit_enabled(tl_world *world, const tl_entity *entity, const tl_value *keys,
                         const char *component)
{
    const tl_value *enabled = tl_get(keys, "enabled");
    if (!enabled)
        return;
    tl_event_kind kind = tl_enabled_in_patch(enabled) ? TL_EVENT_ENABLED : TL_EVENT_DISABLED;
    tl_emit_entity_event(world, entity, &(tl_event){kind, .component = component});
}

void tl_emit_restored(tl_world *world, const tl_restored_entity *restored, const tl_entity *top)
{
    tl_entity *entity = restored->entity;
    const tl_value *patch = &restored->change.patch;
    if (entity != top && (restored->is_new || patch->size > 0))
        tl_announce_appearance(world, restored->is_new ? TL_EVENT_SPAWNED : TL_EVENT_CONFIGURED,
                               entity);
    emit_enabled(world, entity, patch, NULL);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        emit_enabled(world, entity, tl_get(patch, tl_component_names[component]),
                     tl_component_names[component]);
    tl_set_vars(world, entity, &restored->vars);
}
