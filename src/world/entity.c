/* Allocates entities, finds them by name or id, and counts the references to them. */
#include "world/world.h"

static bool is_named(const void *entity, const void *name)
{
    return strcmp(((const tl_entity *)entity)->name, name) == 0;
}

static uint32_t hash_name(const char *name)
{
    return (uint32_t)tl_hash_text(name);
}

_Static_assert(sizeof(tl_entity_motion) == TL_CACHE_LINE, "a move touches one line");

/* Only the slots after the template's are doubled, because most worlds add few to those. */
void tl_grow_slots(tl_world *world, const tl_entity_motion *motions, uint32_t count)
{
    tl_entity_store *store = &world->entities;
    uint32_t added = count - store->template_slots;
    uint32_t capacity = count + (added ? added : TL_PAGE_ENTITIES);
    tl_entity_motion *grown = tl_heap_alloc_aligned(&world->heap, capacity * sizeof *grown);
    if (count > 0)
        memcpy(grown, motions, count * sizeof *grown);
    tl_heap_free_aligned(&world->heap, store->motions.items);
    store->motions.items = grown;
    store->motions.count = count;
    store->motions.capacity = capacity;
    TL_RESERVE_EXACTLY(&world->heap, world->space.dirty, capacity);
    if (world->change_log.is_on)
        TL_RESERVE_EXACTLY(&world->heap, world->change_log.moved, capacity);
}

static uint32_t take_slot(tl_world *world)
{
    tl_entity_store *store = &world->entities;
    if (store->free_slots.count > 0)
        return store->free_slots.items[--store->free_slots.count];

    uint32_t slot = store->motions.count;
    if ((slot - store->template_slots) % TL_PAGE_ENTITIES == 0) {
        tl_entity *page = tl_heap_alloc_aligned(&world->heap, TL_PAGE_ENTITIES * sizeof *page);
        TL_APPEND(&world->heap, store->pages) = page;
    }
    if (slot == store->motions.capacity)
        tl_grow_slots(world, store->motions.items, slot);
    store->motions.items[store->motions.count++] = (tl_entity_motion){.generation = 1};
    return slot;
}

static tl_entity *init_entity(tl_world *world, uint32_t slot, uint64_t serial, const char *name)
{
    tl_entity *entity = tl_entity_at(world, slot);
    *entity = (tl_entity){.rot = TL_QUAT_IDENTITY,
                          .object = entity,
                          .slot = slot,
                          .serial = serial,
                          .name = tl_heap_copy_text(&world->heap, name),
                          .name_hash = hash_name(name),
                          .ref_count = 1};
    tl_table_add(world->heap_allocator, &world->entities.names, entity->name_hash, entity);
    return entity;
}

tl_entity *tl_entity_create(tl_world *world, const char *name)
{
    world->entities.count++;
    return init_entity(world, take_slot(world), ++world->entities.last_serial, name);
}

tl_entity *tl_entity_replace(tl_world *world, const tl_entity *shared)
{
    tl_entity_store *store = &world->entities;
    uint32_t page = shared->slot / TL_PAGE_ENTITIES;
    tl_entity ***table = &store->directory[page];
    if (*table == store->shared->directory[page]) {
        size_t size = TL_PAGE_ENTITIES * sizeof **table;
        *table = memcpy(tl_heap_resize(&world->heap, NULL, size), *table, size);
    }
    (*table)[shared->slot % TL_PAGE_ENTITIES] =
        tl_pool_alloc(&world->heap, &store->replacement_pool, sizeof(tl_entity));
    return init_entity(world, shared->slot, shared->serial, shared->name);
}

const tl_entity *tl_peek_named(const tl_world *world, const char *name)
{
    if (!name)
        return NULL;
    const tl_entity_store *store = &world->entities;
    uint32_t hash = hash_name(name);
    const tl_entity *entity = tl_table_find(&store->names, hash, is_named, name);
    if (entity || !store->shared)
        return entity;
    entity = tl_table_find(&store->shared->names, hash, is_named, name);
    return entity && tl_is_shared(world, entity->slot) ? entity : NULL;
}

tl_entity *tl_entity_named(tl_world *world, const char *name)
{
    return tl_own(world, tl_peek_named(world, name));
}

tl_status tl_unknown_entity(const char *name, tl_error *err)
{
    return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "no entity is named %s", tl_quote(name).text);
}

tl_entity *tl_entity_by_id(const tl_world *world, tl_entity_id id)
{
    if (id.slot >= world->entities.motions.count ||
        world->entities.motions.items[id.slot].generation != id.generation)
        return NULL;
    tl_entity *entity = tl_entity_at(world, id.slot);
    return entity->name ? entity : NULL;
}

tl_entity_id tl_id_of(const tl_world *world, const tl_entity *entity)
{
    if (!entity)
        return (tl_entity_id){0};
    return (tl_entity_id){entity->slot, tl_motion_of(world, entity)->generation};
}

void tl_entity_release_name(tl_world *world, tl_entity *entity)
{
    if (!entity->name_released)
        tl_table_remove(&world->entities.names, entity->name_hash, entity);
    entity->name_released = true;
    tl_notify_entity(world, entity->name);
    tl_update_motion_flags(world, entity);
}

void tl_entity_retain(tl_entity *entity)
{
    if (entity)
        entity->ref_count++;
}

void tl_entity_release(tl_world *world, tl_entity *entity)
{
    if (!entity || --entity->ref_count > 0 || entity->release_pending)
        return;
    entity->release_pending = true;
    TL_APPEND(&world->heap, world->entities.pending_release) = entity;
}

void tl_entity_free(tl_world *world, tl_entity *entity)
{
    tl_components_free(world, entity);
    tl_extras_free(world, entity);
    if (entity->hierarchy)
        tl_pool_free(&world->entities.hierarchy_pool, entity->hierarchy, sizeof *entity->hierarchy);
    tl_shape_destroy(&entity->shape, &world->heap_allocator);
    tl_entity_clear_keys(world, entity);
    tl_heap_free(&world->heap, entity->name);

    /* The slot may still be in a stale list or the dirty list. Keeping those flags stops its next
     * entity from being listed twice. */
    tl_entity_motion *motion = tl_motion_of(world, entity);
    *motion = (tl_entity_motion){.generation = motion->generation % UINT32_MAX + 1,
                                 .dirty = motion->dirty,
                                 .stale_volumes = motion->stale_volumes};
    TL_APPEND(&world->heap, world->entities.free_slots) = entity->slot;
    *entity = (tl_entity){.slot = entity->slot};
}

bool tl_entity_is_older(const void *a, const void *b)
{
    return (*(tl_entity *const *)a)->serial < (*(tl_entity *const *)b)->serial;
}

void tl_sort_unique(tl_world *world, tl_entities *list)
{
    if (list->count < 2)
        return;
    TL_SORT(world->scratch, *list, tl_entity_is_older);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static tl_entities list_entities(const tl_world *world, tl_arena *arena, bool with_shared)
{
    tl_entities list = {0};
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++)
        if (tl_is_shared(world, slot) ? with_shared : tl_entity_at(world, slot)->ref_count > 0)
            TL_APPEND_IN(arena, list) = tl_entity_at(world, slot);
    TL_SORT(arena, list, tl_entity_is_older);
    return list;
}

tl_entities tl_all_entities(const tl_world *world)
{
    return list_entities(world, world->scratch, false);
}

tl_entities tl_all_entities_in(const tl_world *world, tl_arena *arena)
{
    return list_entities(world, arena, true);
}

tl_entity *tl_existing_entity_by_id(const tl_world *world, tl_entity_id id)
{
    tl_entity *entity = world->heap.failed ? NULL : tl_entity_by_id(world, id);
    return entity && !entity->despawned ? entity : NULL;
}
