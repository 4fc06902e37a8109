/* A hash table from names to numbers. It lives in an arena and only grows, and belongs to the
 * arena's thread. Initialize it with only `arena` set. If the arena runs out of memory, the name is
 * not added and tl_arena_failed returns true. */
#pragma once

#include "base/table.h"

#define TL_NAME_NOT_FOUND UINT32_MAX

typedef struct tl_name_table {
    tl_arena *arena;
    tl_table entries;
} tl_name_table;

/* Adds the name and returns TL_NAME_NOT_FOUND. If the name is already there, it returns the
 * existing number and changes nothing. The text is borrowed for as long as the table is used. */
uint32_t tl_name_table_add(tl_name_table *table, const char *text, size_t size, uint32_t number);
uint32_t tl_name_table_find(const tl_name_table *table, const char *text, size_t size);

/* Returns the name that `word` is most likely a misspelling of, or NULL. */
const char *tl_name_table_suggest(const tl_name_table *table, const char *word);
