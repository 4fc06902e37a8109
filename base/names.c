#include "base/names.h"

#include <string.h>

static tl_name_slot *slot_for(const tl_name_table *table, const char *text, size_t size)
{
    for (uint64_t at = tl_hash(text, size);; at++) {
        tl_name_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->text || (slot->size == size && memcmp(slot->text, text, size) == 0))
            return slot;
    }
}

static bool grow(tl_name_table *table)
{
    tl_name_table old = *table;
    uint32_t capacity = old.capacity ? 2 * old.capacity : 16;
    tl_name_slot *slots = tl_arena_alloc(table->arena, capacity * sizeof *slots);
    if (!slots)
        return false;
    table->slots = memset(slots, 0, capacity * sizeof *slots);
    table->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].text)
            *slot_for(table, old.slots[i].text, old.slots[i].size) = old.slots[i];
    return true;
}

uint32_t tl_name_table_add(tl_name_table *table, const char *text, size_t size, uint32_t number)
{
    if (table->count >= table->capacity / 2 && !grow(table))
        return TL_NO_NAME;
    tl_name_slot *slot = slot_for(table, text, size);
    if (slot->text)
        return slot->number;
    *slot = (tl_name_slot){text, (uint32_t)size, number};
    table->count++;
    return TL_NO_NAME;
}

uint32_t tl_name_table_find(const tl_name_table *table, const char *text, size_t size)
{
    const tl_name_slot *slot = table->count ? slot_for(table, text, size) : NULL;
    return slot && slot->text ? slot->number : TL_NO_NAME;
}
