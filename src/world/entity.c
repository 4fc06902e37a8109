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

static void grow_motions(tl_world *world)
{
    tl_entity_store *store = &world->entities;
    uint32_t count = store->motions.count, capacity = count ? 2 * count : TL_PAGE_ENTITIES;
    tl_entity_motion *motions = tl_heap_alloc_aligned(&world->heap, capacity * sizeof *motions);
    if (count > 0)
        memcpy(motions, store->motions.items, count * sizeof *motions);
    tl_heap_free_aligned(&world->heap, store->motions.items);
    store->motions.items = motions;
    store->motions.capacity = capacity;
}

static uint32_t take_slot(tl_world *world)
{
    tl_entity_store *store = &world->entities;
    if (store->free_slots.count > 0)
        return store->free_slots.items[--store->free_slots.count];

    uint32_t slot = store->motions.count;
    if (slot % TL_PAGE_ENTITIES == 0) {
        tl_entity *page = tl_heap_alloc_aligned(&world->heap, TL_PAGE_ENTITIES * sizeof *page);
        TL_APPEND(&world->heap, store->pages) = page;
    }
    TL_RESERVE(&world->heap, world->space.dirty, slot + 1);
    if (world->change_log.is_on)
        TL_RESERVE(&world->heap, world->change_log.moved, slot + 1);
    if (slot == store->motions.capacity)
        grow_motions(world);
    store->motions.items[store->motions.count++] = (tl_entity_motion){.generation = 1};
    return slot;
}

tl_entity *tl_entity_create(tl_world *world, const char *name)
{
    uint32_t slot = take_slot(world);
    tl_entity *entity = tl_entity_at(world, slot);
    *entity = (tl_entity){.rot = TL_QUAT_IDENTITY,
                          .object = entity,
                          .slot = slot,
                          .serial = ++world->entities.last_serial,
                          .name = tl_heap_copy_text(&world->heap, name),
                          .name_hash = hash_name(name),
                          .ref_count = 1};
    tl_table_add(world->heap_allocator, &world->entities.names, entity->name_hash, entity);
    world->entities.count++;
    return entity;
}

tl_entity *tl_entity_named(const tl_world *world, const char *name)
{
    return name ? tl_table_find(&world->entities.names, hash_name(name), is_named, name) : NULL;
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
    tl_heap_free(&world->heap, entity->keys);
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

tl_entities tl_all_entities_in(const tl_world *world, tl_arena *arena)
{
    tl_entities all_entities = {0};
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++)
        if (tl_entity_at(world, slot)->ref_count > 0)
            TL_APPEND_IN(arena, all_entities) = tl_entity_at(world, slot);
    TL_SORT(arena, all_entities, tl_entity_is_older);
    return all_entities;
}

tl_entities tl_all_entities(const tl_world *world)
{
    return tl_all_entities_in(world, world->scratch);
}

tl_entity *tl_existing_entity_by_id(const tl_world *world, tl_entity_id id)
{
    tl_entity *entity = world->heap.failed ? NULL : tl_entity_by_id(world, id);
    return entity && !entity->despawned ? entity : NULL;
}
