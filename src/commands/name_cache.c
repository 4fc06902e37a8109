#include "commands/name_cache.h"

#include "base/bytes.h"

enum {
    MAX_BATCH = 64,       /* of lookups whose cache misses overlap */
    NEAR_BYTES = 1024,    /* a link this short leads to memory that has been prefetched */
    FAR_LINKS_A_NAME = 16 /* cost about as much as adding the name again */
};

_Static_assert(TL_MAX_NAME <= UINT8_MAX, "a name's size is kept in a byte");

static inline bool has_name(const void *item, const void *key)
{
    const tl_cached_name *entry = item;
    const tl_value *name = key;
    return entry->size == name->size && tl_same_bytes(entry->text, name->text, name->size);
}

static bool is_any_entry(const void *item, const void *key)
{
    (void)item, (void)key;
    return true;
}

/* The caller reads this next, to check the id. */
TL_PREFETCHER void prefetch_motion(const tl_world *world, const tl_cached_name *entry)
{
    __builtin_prefetch(&world->entities.motions.items[entry->id.slot]);
}

/* Starting again drops the names of entities that have gone, and puts the rest in today's order. */
static void clear_if_outdated(const tl_world *world, tl_name_cache *cache)
{
    uint64_t count = cache->names.count;
    if (count <= 2 * (uint64_t)world->entities.count &&
        cache->far_links <= FAR_LINKS_A_NAME * count)
        return;
    tl_table_clear(&cache->names);
    tl_arena_reset(cache->arena);
    cache->last = NULL;
    cache->far_links = 0;
}

static tl_cached_name *add(tl_world *world, tl_name_cache *cache, const tl_value *name,
                           uint64_t hash)
{
    const tl_entity *entity = name->text[0] == '$' ? NULL : tl_entity_named(world, name->text);
    if (!entity)
        return NULL;
    if (!cache->arena)
        cache->arena = tl_arena_create(&world->heap_allocator);
    tl_cached_name *entry =
        tl_arena_alloc(cache->arena, offsetof(tl_cached_name, text) + name->size);
    entry->next = NULL;
    entry->id = tl_id_of(world, entity);
    entry->size = (uint8_t)name->size;
    memcpy(entry->text, name->text, name->size);
    tl_table_add(world->heap_allocator, &cache->names, hash, entry);
    return entry;
}

static void look_up(tl_world *world, tl_name_cache *cache, const tl_value *names, uint32_t count,
                    tl_cached_name **out)
{
    uint64_t hashes[MAX_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = tl_hash(names[i].text, names[i].size);
        tl_table_prefetch(&cache->names, hashes[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        tl_prefetch(tl_table_find(&cache->names, hashes[i], is_any_entry, NULL),
                    offsetof(tl_cached_name, text) + names[i].size);
    for (uint32_t i = 0; i < count; i++) {
        tl_cached_name *entry = tl_table_find(&cache->names, hashes[i], has_name, &names[i]);
        out[i] = entry = entry ? entry : add(world, cache, &names[i], hashes[i]);
        if (!entry)
            continue;
        prefetch_motion(world, entry);
        if (cache->last)
            cache->last->next = entry;
        cache->last = entry;
    }
    cache->lookups += count;
}

/* Returns how many of the names come in the order in which they came before. */
static uint32_t follow_links(const tl_world *world, tl_name_cache *cache, const tl_value *names,
                             uint32_t count, tl_cached_name **out)
{
    tl_cached_name *last = cache->last;
    uint32_t found = 0, far_links = 0;
    while (last && found < count && last->next && has_name(last->next, &names[found])) {
        far_links += (uintptr_t)last->next - (uintptr_t)last > NEAR_BYTES;
        out[found++] = last = last->next;
        __builtin_prefetch((const char *)last + NEAR_BYTES);
        prefetch_motion(world, last);
    }
    cache->last = last;
    cache->far_links += far_links;
    return found;
}

void tl_name_cache_find(tl_world *world, tl_name_cache *cache, const tl_value *names,
                        uint32_t count, tl_cached_name **out)
{
    clear_if_outdated(world, cache);
    /* The batches of lookups grow for as long as the links are of no use. */
    for (uint32_t done = 0, batch = 1; done < count; done += batch) {
        uint32_t found = follow_links(world, cache, names + done, count - done, out + done);
        done += found;
        if (done == count)
            return;
        batch = found > 0 ? 1 : batch < MAX_BATCH ? 2 * batch : batch;
        batch = batch < count - done ? batch : count - done;
        look_up(world, cache, names + done, batch, out + done);
    }
}

tl_entity *tl_cached_entity(tl_world *world, tl_cached_name *entry, const char *name)
{
    tl_entity *entity = tl_entity_by_id(world, entry->id);
    if (!entity || entity->name_released) {
        entity = tl_entity_named(world, name);
        entry->id = tl_id_of(world, entity);
    }
    return entity;
}

tl_entity *tl_next_moved_entity(tl_world *world, tl_name_cache *cache, const char *name)
{
    tl_cached_name *entry;
    tl_name_cache_find(world, cache, &(tl_value){TL_TEXT, (uint32_t)strlen(name), .text = name}, 1,
                       &entry);
    if (entry && entry->next)
        tl_entity_prefetch(world, entry->next->id.slot, sizeof(tl_entity));
    return entry ? tl_cached_entity(world, entry, name) : NULL;
}
