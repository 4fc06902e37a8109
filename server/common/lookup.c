#include "common/lookup.h"

#include "base/base.h"
#include "common/memory.h"

typedef struct tl_lookup_entry {
    const char *name; /* NULL: free */
    void *value;
    uint64_t hash;
} entry;

static entry *probe(const tl_lookup *table, const char *name, uint64_t hash)
{
    size_t mask = table->capacity - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        entry *found = &table->entries[at];
        if (!found->name || (found->hash == hash && strcmp(found->name, name) == 0))
            return found;
    }
}

static entry *find(const tl_lookup *table, const char *name)
{
    entry *found = table->count ? probe(table, name, tl_hash_text(name)) : NULL;
    return found && found->name ? found : NULL;
}

static void grow(tl_lookup *table)
{
    tl_lookup old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 8;
    table->entries = TL_NEW(entry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *probe(table, old.entries[i].name, old.entries[i].hash) = old.entries[i];
    free(old.entries);
}

void *tl_lookup_get(const tl_lookup *table, const char *name)
{
    const entry *found = find(table, name);
    return found ? found->value : NULL;
}

void tl_lookup_put(tl_lookup *table, const char *name, void *value)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    uint64_t hash = tl_hash_text(name);
    entry *found = probe(table, name, hash);
    table->count += !found->name;
    *found = (entry){name, value, hash};
}

void tl_lookup_remove(tl_lookup *table, const char *name)
{
    entry *entries = table->entries, *found = find(table, name);
    if (!found)
        return;

    /* Whatever had to probe past the hole moves back into it, so no tombstones gather. */
    size_t mask = table->capacity - 1, hole = (size_t)(found - entries);
    for (size_t at = (hole + 1) & mask; entries[at].name; at = (at + 1) & mask) {
        if (((at - entries[at].hash) & mask) >= ((at - hole) & mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole] = (entry){0};
    table->count--;
}

void tl_lookup_release(tl_lookup *table)
{
    free(table->entries);
    *table = (tl_lookup){0};
}
