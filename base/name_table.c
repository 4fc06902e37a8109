#include "base/name_table.h"

typedef struct entry {
    const char *text;
    uint32_t size, number;
} entry;

static bool has_name(const void *item, const void *key)
{
    const entry *a = item, *b = key;
    return a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}

/* An arena works as a tl_table's allocator, because a table never resizes a block in place. */
static void *allocate_in(void *arena, void *block, size_t size)
{
    return block ? NULL : tl_arena_alloc(arena, size);
}

uint32_t tl_name_table_add(tl_name_table *table, const char *text, size_t size, uint32_t number)
{
    entry wanted = {text, (uint32_t)size, number};
    uint64_t hash = tl_hash(text, size);
    const entry *found = tl_table_find(&table->entries, hash, has_name, &wanted);
    if (found)
        return found->number;
    entry *added = tl_arena_alloc(table->arena, sizeof *added);
    if (added) {
        *added = wanted;
        tl_table_add((tl_allocator){allocate_in, table->arena}, &table->entries, hash, added);
    }
    return TL_NAME_NOT_FOUND;
}

uint32_t tl_name_table_find(const tl_name_table *table, const char *text, size_t size)
{
    entry wanted = {text, (uint32_t)size, 0};
    const entry *found = tl_table_find(&table->entries, tl_hash(text, size), has_name, &wanted);
    return found ? found->number : TL_NAME_NOT_FOUND;
}

const char *tl_name_table_suggest(const tl_name_table *table, const char *word)
{
    tl_suggestion suggestion = {.word = word};
    const entry *name;
    for (uint32_t cursor = 0; (name = tl_table_next(&table->entries, &cursor));)
        tl_suggestion_consider(&suggestion, name->text);
    return suggestion.best;
}
