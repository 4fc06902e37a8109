#include "base/table.h"

#include <assert.h>
#include <stdlib.h>

static void put(tl_table *table, struct tl_table_slot slot)
{
    uint32_t i = slot.hash & table->mask;
    while (table->slots[i].item)
        i = (i + 1) & table->mask;
    table->slots[i] = slot;
}

static bool fits(uint32_t count, uint32_t mask)
{
    return count <= mask - mask / 5;
}

bool tl_table_reserve(tl_allocator allocator, tl_table *table, uint32_t count)
{
    tl_table old = *table;
    if (fits(count, old.mask))
        return true;
    uint32_t size = old.slots ? old.mask + 1 : 8;
    while (!fits(count, size - 1))
        size *= 2;
    void *slots = tl_resize(&allocator, NULL, size * sizeof *table->slots);
    if (!slots)
        return false;
    table->slots = memset(slots, 0, size * sizeof *table->slots);
    table->mask = size - 1;
    for (uint32_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].item)
            put(table, old.slots[i]);
    tl_resize(&allocator, old.slots, 0);
    return true;
}

void tl_table_add(tl_allocator allocator, tl_table *table, uint64_t hash, void *item)
{
    if (!tl_table_reserve(allocator, table, table->count + 1))
        return;
    put(table, (struct tl_table_slot){hash, item});
    table->count++;
}

void tl_table_remove(tl_table *table, uint64_t hash, const void *item)
{
    uint32_t mask = table->mask, hole = hash & mask;
    for (; table->slots[hole].item != item; hole = (hole + 1) & mask)
        assert(table->slots[hole].item);

    /* Items that were placed beyond the hole move back, so that no tombstone is needed. */
    for (uint32_t i = (hole + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
        if (((i - table->slots[i].hash) & mask) >= ((i - hole) & mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole].item = NULL;
    table->count--;
}

void tl_table_clear(tl_table *table)
{
    if (table->count > 0)
        memset(table->slots, 0, ((size_t)table->mask + 1) * sizeof *table->slots);
    table->count = 0;
}

void *tl_table_next(const tl_table *table, uint32_t *cursor)
{
    void *item = NULL;
    while (!item && table->slots && *cursor <= table->mask)
        item = table->slots[(*cursor)++].item;
    return item;
}

void tl_table_free_all(tl_table *table)
{
    void *item;
    for (uint32_t cursor = 0; (item = tl_table_next(table, &cursor));)
        free(item);
    free(table->slots);
    *table = (tl_table){0};
}
