/* Stores an entity's `keys`. Entities from one prefab usually have the same, and share one copy. */
#include "world/world.h"

typedef struct tl_packed_keys {
    uint32_t ref_count, size;
    uint8_t bytes[];
} tl_packed_keys;

/* A table of all copies would cost a level of unique triggers more than it saves. */
static tl_packed_keys **recent_copy(tl_world *world, const uint8_t *bytes, size_t size)
{
    return &world->entities.recent_keys[tl_hash(bytes, size) % TL_RECENT_KEYS];
}

void tl_entity_clear_keys(tl_world *world, tl_entity *entity)
{
    if (!entity->keys)
        return;
    tl_packed_keys *keys = (tl_packed_keys *)(entity->keys - offsetof(tl_packed_keys, bytes));
    entity->keys = NULL;
    if (--keys->ref_count > 0)
        return;
    tl_packed_keys **recent = recent_copy(world, keys->bytes, keys->size);
    if (*recent == keys)
        *recent = NULL;
    tl_heap_free(&world->heap, keys);
}

void tl_entity_set_keys(tl_world *world, tl_entity *entity, const tl_value *map)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    uint8_t *bytes = tl_arena_alloc(world->scratch, tl_value_pack(map, NULL));
    size_t size = tl_value_pack(map, bytes);
    tl_entity_clear_keys(world, entity);
    tl_packed_keys **recent = recent_copy(world, bytes, size);
    if (!*recent || (*recent)->size != size || memcmp((*recent)->bytes, bytes, size) != 0) {
        *recent = tl_heap_alloc(&world->heap, sizeof **recent + size);
        (*recent)->size = (uint32_t)size;
        memcpy((*recent)->bytes, bytes, size);
    }
    (*recent)->ref_count++;
    entity->keys = (*recent)->bytes;
    tl_arena_rewind(world->scratch, mark);
}
