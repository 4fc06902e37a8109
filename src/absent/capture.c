/* From entities to the parts of a record. */
#include "absent/parts.h"

void tl_begin_leaving(tl_world *world, tl_entity *top, tl_reason reason)
{
    if (top->leaving)
        return;
    top->leaving = true;
    tl_entities tree = tl_with_descendants(world, top);
    tl_refresh_entities(world, tree, 0);
    tl_end_inactive_contacts(world, tree, reason);
}

static void capture_use(tl_world *world, const tl_interactable *state, tl_part *part)
{
    part->used = state->used;
    part->ready_tick = state->ready_tick > world->tick ? state->ready_tick : 0;
    if (state->used_by.count > 0)
        part->used_by = tl_atom_set_to_value(world->scratch, &state->used_by);
}

static tl_part part_for(tl_world *world, tl_entity *entity, const tl_definition *definition)
{
    tl_value none = tl_map();
    bool is_player = tl_player_of(entity);
    tl_part part = {
        .name = entity->name,
        .parent = tl_parent_of(entity) && !is_player ? tl_parent_of(entity)->name : NULL,
        .spawned = !definition && !is_player,
        .identity = tl_identity_of(world, entity),
        .overrides = tl_overrides_of(world, entity, definition ? &definition->keys : &none),
        .gates = tl_gates_as_rows(world, entity)};
    part.reparented =
        definition && !is_player &&
        tl_note_reparenting(world->scratch, entity, definition->parent, &part.overrides);
    /* Even if a faulty file has taken the component away for now. */
    if (entity->components[TL_INTERACTABLE])
        capture_use(world, (tl_interactable *)entity->components[TL_INTERACTABLE], &part);
    return part;
}

typedef struct capturing {
    const tl_definitions *definitions, *apart;
    tl_parts *parts;
} capturing;

static void capture(tl_world *world, const capturing *job, tl_entity *entity,
                    const tl_definition *definition)
{
    tl_part part = part_for(world, entity, definition);
    TL_APPEND_IN(world->scratch, *job->parts) = part;
    if (!entity->hierarchy)
        return;
    TL_EACH_LINKED (tl_hierarchy_node, family, entity->hierarchy->children, as_child) {
        tl_entity *child = family->entity;
        if (child->name_released || tl_player_of(child) || tl_transient_owner_of(child) ||
            (job->apart && tl_definition_named(job->apart, child->name)))
            continue;
        const tl_definition *own =
            definition ? tl_definition_named(job->definitions, child->name) : NULL;
        capture(world, job, child, own && tl_has_parent_named(child, own->parent) ? own : NULL);
    }
}

void tl_capture(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                const tl_definitions *apart, tl_parts *parts)
{
    capture(world, &(capturing){definitions, apart, parts}, top,
            tl_definition_named(definitions, top->name));
}

void tl_capture_despawned(tl_world *world, const char *name, tl_parts *parts)
{
    TL_APPEND_IN(world->scratch, *parts) = (tl_part){name, .despawned = true};
}
