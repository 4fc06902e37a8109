/* A hash set of pointers. Nothing walks one, so its order never shows in events. */
#pragma once

#include "support/heap.h"

typedef struct tl_table {
    struct tl_table_slot {
        uint64_t hash;
        void *item;
    } * slots;
    uint32_t count, mask;
} tl_table;

typedef bool tl_matches(const void *item, const void *key);

static inline void *tl_table_find(const tl_table *table, uint64_t hash, tl_matches *matches,
                                  const void *key)
{
    if (table->count == 0)
        return NULL;
    for (uint32_t i = hash & table->mask; table->slots[i].item; i = (i + 1) & table->mask)
        if (table->slots[i].hash == hash && matches(table->slots[i].item, key))
            return table->slots[i].item;
    return NULL;
}

TL_FETCHER void tl_table_fetch(const tl_table *table, uint64_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash & table->mask]);
}

void tl_table_add(tl_heap *heap, tl_table *table, uint64_t hash, void *item);
void tl_table_remove(tl_table *table, uint64_t hash, const void *item); /* which must be there */

static inline uint64_t tl_hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a * 0x9e3779b97f4a7c15U ^ b) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 32;
}
