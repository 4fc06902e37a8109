#include "support/table.h"

#include <assert.h>

static void put(tl_table *table, struct tl_table_slot slot)
{
    uint32_t i = slot.hash & table->mask;
    while (table->slots[i].item)
        i = (i + 1) & table->mask;
    table->slots[i] = slot;
}

static void grow(tl_heap *heap, tl_table *table)
{
    tl_table old = *table;
    uint32_t size = old.slots ? (old.mask + 1) * 2 : 8;
    table->slots = tl_heap_alloc(heap, size * sizeof *table->slots);
    table->mask = size - 1;
    for (uint32_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].item)
            put(table, old.slots[i]);
    tl_heap_free(heap, old.slots);
}

void tl_table_add(tl_heap *heap, tl_table *table, uint64_t hash, void *item)
{
    if (table->count >= table->mask - table->mask / 5)
        grow(heap, table);
    put(table, (struct tl_table_slot){hash, item});
    table->count++;
}

void tl_table_remove(tl_table *table, uint64_t hash, const void *item)
{
    uint32_t mask = table->mask, hole = hash & mask;
    for (; table->slots[hole].item != item; hole = (hole + 1) & mask)
        assert(table->slots[hole].item);

    /* Those that probed past the hole move back, so that no tombstone is needed. */
    for (uint32_t i = (hole + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
        if (((i - table->slots[i].hash) & mask) >= ((i - hole) & mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole].item = NULL;
    table->count--;
}
