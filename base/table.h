/* The hash table: a set of pointers with open addressing, in which the caller supplies the hash and
 * the comparison. A zeroed one is empty. It has no lock, and does not own its items. Its order is
 * arbitrary, so nothing that decides an event may iterate over one. */
#pragma once

#include "base/base.h"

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

TL_PREFETCHER void tl_table_prefetch(const tl_table *table, uint64_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash & table->mask]);
}

/* Makes space for `count` items. Call it before copying a table, or probe chains grow long. */
bool tl_table_reserve(tl_allocator allocator, tl_table *table, uint32_t count);

/* Does not look for a duplicate. Adds nothing if the allocator returns NULL. */
void tl_table_add(tl_allocator allocator, tl_table *table, uint64_t hash, void *item);
void tl_table_remove(tl_table *table, uint64_t hash, const void *item); /* must be present */
void tl_table_clear(tl_table *table);                                   /* keeps its memory */

/* Returns the next item, or NULL at the end. Start `cursor` at 0, and do not change the table. */
void *tl_table_next(const tl_table *table, uint32_t *cursor);

/* Empties a table whose slots and items all come from malloc. */
void tl_table_free_all(tl_table *table);

static inline uint64_t tl_hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a * 0x9e3779b97f4a7c15U ^ b) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 32;
}
