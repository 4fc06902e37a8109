/* Captures the state of entities that are about to become absent. */
#include "absent/capture.h"

void tl_begin_leaving(tl_world *world, tl_entity *top, tl_reason reason)
{
    if (top->leaving)
        return;
    top->leaving = true;
    tl_entities tree = tl_with_descendants(world, top);
    tl_refresh_entities(world, tree, 0);
    tl_end_inactive_contacts(world, tree, reason);
}

static void capture_used_state(tl_world *world, const tl_interactable *state,
                               tl_absent_entity *saved)
{
    saved->used = state->used;
    saved->ready_tick = state->ready_tick > world->tick ? state->ready_tick : 0;
    if (state->used_by.count > 0)
        saved->used_by = tl_atom_set_to_value(world->scratch, &state->used_by);
}

static tl_absent_entity capture_entity(tl_world *world, tl_entity *entity,
                                       const tl_definition *definition)
{
    tl_value none = tl_map();
    bool is_player = tl_player_of(entity);
    tl_absent_entity saved = {
        .name = entity->name,
        .parent = tl_parent_of(entity) && !is_player ? tl_parent_of(entity)->name : NULL,
        .spawned = !definition && !is_player,
        .identity = tl_ensure_identity(world, entity),
        .overrides = tl_overrides_of(world, entity, definition ? &definition->keys : &none),
        .gates = tl_gates_to_rows(world, entity)};
    saved.reparented =
        definition && !is_player &&
        tl_record_reparenting(world->scratch, entity, definition->parent, &saved.overrides);
    if (tl_mover_of(world, entity))
        saved.motion = tl_mover_progress(world, tl_mover_of(world, entity));
    /* Capture even a removed component, since the reload that removed it may be undone. */
    if (entity->components[TL_INTERACTABLE])
        capture_used_state(world, tl_interactable_state(entity), &saved);
    return saved;
}

static void capture_tree(tl_world *world, tl_entity *entity, const tl_definition *definition,
                         const tl_definitions *definitions, const tl_definitions *excluded,
                         tl_absent_entities *entities)
{
    tl_absent_entity saved = capture_entity(world, entity, definition);
    TL_APPEND_IN(world->scratch, *entities) = saved;
    if (!entity->hierarchy)
        return;
    TL_EACH_LINKED (tl_hierarchy_node, node, entity->hierarchy->children, as_child) {
        tl_entity *child = node->entity;
        if (child->name_released || tl_player_of(child) || tl_transient_owner_of(child) ||
            (excluded && tl_definition_named(excluded, child->name)))
            continue;
        const tl_definition *child_def =
            definition ? tl_definition_named(definitions, child->name) : NULL;
        if (child_def && !tl_has_parent_named(child, child_def->parent))
            child_def = NULL;
        capture_tree(world, child, child_def, definitions, excluded, entities);
    }
}

void tl_capture(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                const tl_definitions *excluded, tl_absent_entities *entities)
{
    const tl_definition *definition = tl_definition_named(definitions, top->name);
    capture_tree(world, top, definition, definitions, excluded, entities);
}
