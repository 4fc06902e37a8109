/* From the parts of a record back to entities. */
#include "absent/parts.h"

static tl_status try_patch(tl_restored *restored, tl_entity *parent, tl_value patch, tl_error *err)
{
    tl_world *world = restored->change.world;
    tl_entity_change *change = &restored->change;
    if (parent != tl_parent_of(restored->entity))
        patch = tl_patch_with_parent(world, restored->entity, &patch, parent ? parent->name : NULL);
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
    /* Its gates must outlast a tag that it loses only for as long as the file is wrong. */
    tl_value gates = tl_gates_as_rows(world, restored->entity);
    tl_entity_change_apply(change, 0);
    tl_gates_from_rows(world, restored->entity, &gates);
    return TL_OK;
}

static void report_misfit(tl_world *world, const tl_entity *entity, const tl_error *why)
{
    tl_error report;
    tl_fail(&report, TL_ERR_BAD_VALUE, "the keys that play gave %s are set aside for now: %s",
            tl_quote(entity->name).text, why->message);
    tl_report_reaction_error(world, &(tl_reaction_context){0}, TL_ERR_BAD_VALUE, report.message);
}

tl_restored tl_refit(tl_world *world, tl_entity *entity, tl_entity *parent,
                     const tl_value *definition, const tl_value *overrides,
                     tl_precedence precedence)
{
    tl_restored restored = {entity, .change.world = world};
    tl_rebase plan = tl_plan_rebase(world, entity, definition, overrides, precedence);
    tl_error why;
    if (try_patch(&restored, parent, plan.patch, &why) != TL_OK) {
        report_misfit(world, entity, &why);
        plan = tl_plan_rebase(world, entity, definition, overrides, TL_DEFINITION_WINS);
        try_patch(&restored, tl_parent_of(entity), plan.patch, NULL);
    }
    tl_hidden_set(world, entity, TL_HIDDEN_OVERRIDES, &plan.hidden);
    restored.vars = plan.vars;
    return restored;
}

/* Without tl_set_enabled, since `on_enable` has had its turn. */
static void restore_switches(tl_world *world, const tl_restored *restored)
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
                       const tl_value *definition, const tl_value *overrides, tl_restored *out)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_value none = tl_map();
    tl_entity_desc outfit;
    if (world->entities.count >= world->limits.entities ||
        tl_depth_of(parent) >= TL_MAX_HIERARCHY ||
        !tl_entity_desc_make(
            world, &checker, &none,
            (tl_entity_desc_options){name, tl_inherited_from(parent, false), .has_children = true},
            &outfit)) {
        tl_error report;
        tl_fail(&report, TL_ERR_LIMIT, "%s is left out: the room is at a limit",
                tl_quote(name).text);
        tl_report_reaction_error(world, &(tl_reaction_context){0}, TL_ERR_LIMIT, report.message);
        return false;
    }
    tl_entity *entity = tl_entity_create(world, name);
    tl_set_parent(world, entity, parent);
    tl_entity_init(world, entity, &outfit, true);
    tl_motion_of(world, entity)->moved_tick = world->tick;
    *out = tl_refit(world, entity, parent, definition, overrides, TL_PLAY_WINS);
    out->is_new = true;
    restore_switches(world, out);
    return true;
}

static void restore_use(tl_world *world, tl_entity *entity, const tl_part *part)
{
    if (!part->used && !part->ready_tick && part->used_by.size == 0)
        return;
    tl_component_state *base = entity->components[TL_INTERACTABLE];
    if (!base) {
        /* A faulty file may lack the component, which must be as used when it comes back. */
        tl_value none = tl_map();
        base = tl_component_create(world, entity, TL_INTERACTABLE);
        base->spec = tl_spec_acquire(world, TL_INTERACTABLE, &none);
        entity->keys_changed = true;
    }
    tl_interactable *state = (tl_interactable *)base;
    state->used = part->used;
    state->ready_tick = part->ready_tick;
    tl_atom_set_add_all(&world->atoms, &state->used_by, &part->used_by);
}

typedef struct restoring {
    tl_world *world;
    const tl_definitions *definitions;
    tl_entities tree;
    tl_name_table places; /* in `tree`, by the names that the parts have */
} restoring;

static void enter_in_tree(restoring *job, const char *name, tl_entity *entity)
{
    tl_name_table_add(&job->places, name, strlen(name), job->tree.count);
    TL_APPEND_IN(job->world->scratch, job->tree) = entity;
}

static tl_entity *find_in_tree(const restoring *job, const char *name)
{
    uint32_t place = name ? tl_name_table_find(&job->places, name, strlen(name)) : TL_NO_NAME;
    return place < job->tree.count ? job->tree.items[place] : NULL;
}

static bool restore_spawned(restoring *job, const tl_part *part, tl_restored *out)
{
    tl_world *world = job->world;
    tl_entity *parent = find_in_tree(job, part->parent);
    /* Another entity may have taken its name meanwhile. */
    const char *name = part->name;
    for (uint32_t number = 1; tl_entity_named(world, name); number++)
        name = tl_numbered_name(world->scratch, part->name, number);
    tl_value none = tl_map();
    if (!parent || !tl_restore_as_new(world, name, parent, &none, &part->overrides, out))
        return false;
    enter_in_tree(job, part->name, out->entity);
    return true;
}

static bool can_adopt(tl_world *world, tl_entity *parent, tl_entity *child)
{
    return parent && !parent->despawning && !tl_depends_on(world, parent, child) &&
           tl_check_depth(world, child, parent, NULL) == TL_OK;
}

static bool restore_defined(restoring *job, const tl_part *part, tl_restored *out)
{
    tl_world *world = job->world;
    const tl_definition *definition = tl_definition_named(job->definitions, part->name);
    tl_entity *entity = definition ? find_in_tree(job, part->name) : NULL;
    if (!entity)
        return false;

    /* A pose means something only under the parent that it had. */
    tl_entity *parent = part->parent ? tl_entity_named(world, part->parent) : NULL;
    tl_value overrides = part->overrides;
    bool keeps_parent = part->reparented ? !part->parent || can_adopt(world, parent, entity)
                                         : parent == tl_parent_of(entity);
    if (!keeps_parent) {
        parent = tl_parent_of(entity);
        overrides = tl_overrides_without_pose(world->scratch, &overrides);
    }
    bool is_of_file = tl_is_from_world_file(world, entity);
    *out = tl_refit(world, entity, parent, &definition->keys, &overrides,
                    is_of_file ? TL_EDITS_WIN : TL_PLAY_WINS);
    restore_switches(world, out);
    return true;
}

void tl_restore_parts(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                      tl_absent *record, tl_restored_list *out)
{
    restoring job = {world, definitions, .places.arena = world->scratch};
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree)
        enter_in_tree(&job, (*entity)->name, *entity);

    tl_parts parts = tl_parts_of(world, record), rest = {0};
    TL_EACH (part, parts) {
        if (part->despawned && tl_definition_named(definitions, part->name))
            continue; /* the caller has left it out */
        tl_restored restored;
        if (part->despawned ||
            !(part->spawned ? restore_spawned : restore_defined)(&job, part, &restored)) {
            TL_APPEND_IN(world->scratch, rest) = *part;
            continue;
        }
        tl_identity_set(world, part->identity, restored.entity, NULL);
        restore_use(world, restored.entity, part);
        tl_gates_from_rows(world, restored.entity, &part->gates);
        TL_APPEND_IN(world->scratch, *out) = restored;
    }
    tl_parts_store(world, record, rest);
}

static void announce_switch(tl_world *world, const tl_entity *entity, const tl_value *keys,
                            const char *component)
{
    const tl_value *enabled = tl_get(keys, "enabled");
    if (enabled)
        tl_emit_event(
            world,
            &(tl_event){tl_enabled_in_patch(enabled) ? TL_EVENT_ENABLED : TL_EVENT_DISABLED,
                        .entity = entity->name, .component = component},
            (tl_event_scope){.subject = entity});
}

void tl_announce_restored(tl_world *world, const tl_restored *restored, const tl_entity *top)
{
    tl_entity *entity = restored->entity;
    const tl_value *patch = &restored->change.patch;
    if (entity != top && (restored->is_new || patch->size > 0))
        tl_emit_appearance(world, restored->is_new ? TL_EVENT_SPAWNED : TL_EVENT_CONFIGURED,
                           entity);
    announce_switch(world, entity, patch, NULL);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        announce_switch(world, entity, tl_get(patch, tl_component_names[component]),
                        tl_component_names[component]);
    tl_set_vars(world, entity, &restored->vars);
}
