#include "world/sharing.h"

/* A world keeps lists of the others, and they change without being touched. */
bool tl_may_share(const tl_world *world, const tl_entity *entity)
{
    const tl_entity_extras *extras = tl_extras_of(entity);
    return entity->is_static && !entity->components[TL_INTERACTOR] && !extras->spawn_point &&
           !extras->graph_states && !tl_mover_of(world, entity);
}

void tl_sharing_prepare(tl_world *source)
{
    tl_entity_store *store = &source->entities;
    size_t pages = store->pages.count;
    tl_entity **pointers =
        tl_heap_alloc(&source->heap, pages * TL_PAGE_ENTITIES * sizeof *pointers);
    for (uint32_t slot = 0; slot < store->motions.count; slot++)
        pointers[slot] = tl_entity_at(source, slot);
    store->directory = tl_heap_alloc(&source->heap, pages * sizeof *store->directory);
    for (size_t page = 0; page < pages; page++)
        store->directory[page] = pointers + page * TL_PAGE_ENTITIES;

    uint32_t cursor = 0;
    for (tl_component_spec *spec; (spec = tl_table_next(&source->components.specs, &cursor));)
        spec->is_shared = true;
}

static void share_entities(tl_world *world, const tl_entity_store *source)
{
    tl_entity_store *store = &world->entities;
    store->shared = source;
    store->template_slots = store->count = source->motions.count;
    store->last_serial = store->last_file_serial = source->last_file_serial;
    store->public_in_file = source->public_in_file;

    size_t size = source->pages.count * sizeof *store->directory;
    store->directory = memcpy(tl_heap_alloc(&world->heap, size), source->directory, size);
    tl_grow_slots(world, source->motions.items, source->motions.count);
}

static void share_space(tl_world *world, const tl_space *source)
{
    tl_space *space = &world->space;
    for (tl_volume_kind volume = 0; volume < TL_VOLUME_COUNT; volume++)
        tl_grid_set_base(&world->heap, &space->indexes[volume].grid, &source->indexes[volume].grid,
                         world->entities.template_slots);
    tl_grid_set_base(&world->heap, &space->static_solids, &source->static_solids,
                     world->entities.template_slots);
    space->static_solids_version = source->static_solids_version;
    space->solid_count = source->solid_count;
    space->any_hits_triggers = source->any_hits_triggers;
}

void tl_sharing_begin(tl_world *world, const tl_world *source)
{
    share_entities(world, &source->entities);
    share_space(world, &source->space);
    world->components.shared = &source->components;
    /* Shared entities and specs refer to layers by number. */
    TL_EACH (layer, source->components.layers) {
        const char *atom = tl_atom_acquire(&world->atoms, *layer);
        TL_APPEND(&world->heap, world->components.layers) = atom;
    }
}

static void copy_component(tl_world *world, tl_entity *entity, tl_component component,
                           const tl_component_state *shared)
{
    tl_component_state *state = tl_component_create(world, entity, component);
    *state = *shared;
    state->entity = entity;
    const tl_shape *area = component == TL_TRIGGER ? ((const tl_sensor *)shared)->area : NULL;
    if (area) {
        tl_shape borrowed = tl_shape_borrow(area);
        tl_sensor_set_area(world, (tl_sensor *)state, &borrowed);
    }
}

static void copy_extras(tl_world *world, tl_entity *entity, const tl_entity_extras *shared)
{
    tl_entity_extras *extras = tl_ensure_extras(world, entity);
    *extras = *shared;
    extras->entity = entity;
    extras->tags = (tl_atom_set){0};
    extras->vars = (tl_vars){0};
    if (shared->core) {
        extras->core = tl_heap_alloc(&world->heap, sizeof *extras->core);
        *extras->core = *shared->core;
    }
    if (shared->team)
        extras->team = tl_atom_acquire(&world->atoms, shared->team);
    TL_EACH (tag, shared->tags)
        tl_atom_set_add(&world->atoms, &extras->tags, *tag);
    tl_value vars = tl_vars_value(&shared->vars);
    tl_vars_assign(world, &extras->vars, &vars);
}

static void copy_keys(tl_world *world, tl_entity *entity, const tl_entity *shared)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value keys = tl_value_unpack(world->scratch, shared->keys);
    entity->keys = NULL;
    tl_entity_set_keys(world, entity, &keys);
    tl_arena_rewind(world->scratch, mark);
}

/* The copy keeps its boxes in the shared indexes, until it moves or removes them. */
static tl_entity *copy_entity(tl_world *world, const tl_entity *shared)
{
    tl_entity *entity = tl_entity_replace(world, shared);
    char *name = entity->name;
    *entity = *shared;
    entity->name = name;
    entity->hierarchy = NULL;
    entity->extras = NULL;
    entity->shape = tl_shape_borrow(&shared->shape);
    copy_keys(world, entity, shared);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (shared->components[component])
            copy_component(world, entity, component, shared->components[component]);
    if (shared->extras)
        copy_extras(world, entity, shared->extras);
    return entity;
}

static void copy_tree(tl_world *world, const tl_entity *shared, tl_entity *parent)
{
    tl_entity *entity = copy_entity(world, shared);
    entity->object = tl_entity_at(world, shared->object->slot);
    if (shared->hierarchy) {
        tl_hierarchy_node *node = tl_ensure_hierarchy_node(world, entity);
        *node = *shared->hierarchy;
        node->entity = entity;
        node->parent = parent;
        node->children = (tl_list_head){0};
        if (parent)
            tl_list_append(&parent->hierarchy->children, &node->as_child);
        TL_EACH_LINKED (tl_hierarchy_node, child, shared->hierarchy->children, as_child)
            copy_tree(world, child->entity, entity);
    }
    world->callbacks->entity_copied(world, entity);
}

tl_entity *tl_own(tl_world *world, const tl_entity *entity)
{
    if (!entity)
        return NULL;
    if (tl_is_shared(world, entity->slot)) {
        const tl_entity *top = entity;
        while (tl_parent_of(top))
            top = tl_parent_of(top);
        copy_tree(world, top, NULL);
    }
    return tl_entity_at(world, entity->slot);
}

void tl_own_all(tl_world *world)
{
    for (uint32_t slot = 0; slot < world->entities.template_slots; slot++)
        tl_own(world, tl_entity_at(world, slot));
}
