/* Allocates components' state, interns their specs, and numbers the layers. */
#include "world/world.h"

_Static_assert(TL_MAX_LAYERS <= 1 << 8, "an entity has 8 bits for its layer");

static const size_t state_sizes[TL_COMPONENT_COUNT] = {
    [TL_TRIGGER] = sizeof(tl_trigger),
    [TL_INTERACTOR] = sizeof(tl_interactor),
    [TL_INTERACTABLE] = sizeof(tl_interactable),
    [TL_CONTROLLER] = sizeof(tl_component_state),
};

int tl_ensure_layer(tl_world *world, const char *name)
{
    tl_component_store *store = &world->components;
    for (uint32_t i = 0; i < store->layers.count; i++)
        if (strcmp(store->layers.items[i], name) == 0)
            return (int)i;
    if (store->layers.count >= world->limits.layers)
        return -1;
    const char *atom = tl_atom_acquire(&world->atoms, name);
    TL_APPEND(&world->heap, store->layers) = atom;
    return (int)store->layers.count - 1;
}

void tl_layers_truncate(tl_world *world, uint32_t keep)
{
    while (world->components.layers.count > keep)
        tl_atom_release(&world->atoms,
                        world->components.layers.items[--world->components.layers.count]);
}

static void fill_layer_set(tl_world *world, tl_layer_set *set, tl_texts names, bool all_if_absent)
{
    memset(set, !names.items && all_if_absent ? 0xff : 0, sizeof *set);
    TL_EACH (name, names) {
        unsigned layer = (unsigned)tl_ensure_layer(world, *name) % TL_MAX_LAYERS;
        set->words[layer / 64] |= UINT64_C(1) << layer % 64;
    }
}

typedef struct spec_key {
    tl_component component;
    tl_packed_key packed;
} spec_key;

static bool has_key(const void *item, const void *wanted)
{
    const tl_component_spec *spec = item;
    const spec_key *key = wanted;
    return spec->component == key->component &&
           tl_packed_keys_equal((tl_packed_key){spec->packed, spec->size}, key->packed);
}

static tl_component_spec *create_spec(tl_world *world, const spec_key *key, uint64_t hash)
{
    tl_component_spec *spec = tl_heap_alloc(&world->heap, sizeof *spec + key->packed.size);
    spec->component = key->component;
    spec->hash = hash;
    spec->size = key->packed.size;
    memcpy(spec->packed, key->packed.bytes, key->packed.size);
    spec->arena = tl_arena_create(&world->heap_allocator);
    spec->keys = tl_value_unpack(spec->arena, spec->packed);
    tl_read_struct(tl_component_keys[key->component], &spec->keys, &spec->base, spec->arena);

    if (key->component == TL_TRIGGER) {
        fill_layer_set(world, &spec->layers, spec->trigger.filter.layers, true);
        world->space.any_hits_triggers |= spec->trigger.filter.hits_triggers;
    } else if (key->component == TL_INTERACTOR) {
        fill_layer_set(world, &spec->layers, spec->interactor.filter.layers, true);
        fill_layer_set(world, &spec->blockers, spec->interactor.blocked_by, false);
    }
    tl_table_add(world->heap_allocator, &world->components.specs, hash, spec);
    return spec;
}

tl_component_spec *tl_spec_acquire(tl_world *world, tl_component component, const tl_value *keys)
{
    tl_value shared = tl_map_without(world->scratch, keys, "id");
    shared = tl_map_without(world->scratch, &shared, "enabled");
    spec_key key = {component, tl_pack_key(world->scratch, &shared)};
    uint64_t hash = tl_hash(key.packed.bytes, key.packed.size);
    const tl_component_store *store = &world->components;
    tl_component_spec *spec = tl_table_find(&store->specs, hash, has_key, &key);
    if (!spec && store->shared)
        spec = tl_table_find(&store->shared->specs, hash, has_key, &key);
    if (!spec)
        spec = create_spec(world, &key, hash);
    tl_spec_retain(spec);
    return spec;
}

tl_value tl_reaction_spec_keys(tl_arena *arena, const tl_value *reaction, const tl_value *audience)
{
    tl_value keys = TL_MAP_OF(arena, {"on_activate", *reaction});
    if (audience)
        tl_map_add(arena, &keys, "audience", *audience);
    return keys;
}

tl_component_spec *tl_reaction_spec_acquire(tl_world *world, const tl_value *reaction,
                                            const tl_value *audience)
{
    tl_value keys = tl_reaction_spec_keys(world->scratch, reaction, audience);
    return tl_spec_acquire(world, TL_CONTROLLER, &keys);
}

void tl_spec_retain(tl_component_spec *spec)
{
    if (spec && !spec->is_shared)
        spec->ref_count++;
}

void tl_spec_release(tl_world *world, tl_component_spec *spec)
{
    if (!spec || spec->is_shared || --spec->ref_count > 0 || spec->release_pending)
        return;
    spec->release_pending = true;
    TL_APPEND(&world->heap, world->components.pending_release) = spec;
}

tl_component_state *tl_component_create(tl_world *world, tl_entity *entity, tl_component component)
{
    tl_component_state *state = tl_pool_alloc(
        &world->heap, &world->components.state_pools[component], state_sizes[component]);
    state->entity = entity;
    return entity->components[component] = state;
}

void tl_sensor_set_area(tl_world *world, tl_sensor *sensor, const tl_shape *area)
{
    if (sensor->area)
        tl_shape_destroy(sensor->area, &world->heap_allocator);
    tl_heap_free(&world->heap, sensor->area);
    sensor->area = NULL;
    if (area && area->kind != TL_SHAPE_NONE)
        sensor->area = memcpy(tl_heap_alloc(&world->heap, sizeof *area), area, sizeof *area);
}

void tl_components_free(tl_world *world, tl_entity *entity)
{
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++) {
        tl_component_state *state = entity->components[component];
        if (!state)
            continue;
        if (component == TL_TRIGGER || component == TL_INTERACTOR)
            tl_sensor_set_area(world, (tl_sensor *)state, NULL);
        if (component == TL_INTERACTABLE)
            tl_atom_set_clear(&world->atoms, &((tl_interactable *)state)->used_by);
        tl_spec_release(world, state->spec);
        tl_pool_free(&world->components.state_pools[component], state, state_sizes[component]);
        entity->components[component] = NULL;
    }
}
