/* State that the present world file has no place for, kept in case a later one has. */
#include "world/world.h"

tl_value tl_hidden_get(const tl_world *world, const tl_entity *entity, tl_hidden_kind kind,
                       tl_arena *arena)
{
    const uint8_t *packed = !entity          ? world->hidden[kind]
                            : entity->extras ? entity->extras->hidden[kind]
                                             : NULL;
    return packed ? tl_value_unpack(arena, packed) : tl_null();
}

void tl_hidden_set(tl_world *world, tl_entity *entity, tl_hidden_kind kind, const tl_value *value)
{
    if (!entity) {
        tl_heap_store_packed(&world->heap, &world->hidden[kind], value);
    } else if (entity->extras || value->size > 0) {
        tl_heap_store_packed(&world->heap, &tl_ensure_extras(world, entity)->hidden[kind], value);
        entity->state_changed |= value->size > 0;
    }
}
