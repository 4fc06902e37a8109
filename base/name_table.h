/* A hash table from names to numbers, which lives in an arena and only grows. Start with only
 * `arena` set. If the arena runs out, a name is not added and tl_arena_failed says so. */
#pragma once

#include "base/table.h"

#define TL_NAME_NOT_FOUND UINT32_MAX

typedef struct tl_name_table {
    tl_arena *arena;
    tl_table entries;
} tl_name_table;

/* Returns the number that the name already had, and keeps that one; else TL_NAME_NOT_FOUND. The
 * text is borrowed for as long as the table is used. */
uint32_t tl_name_table_add(tl_name_table *table, const char *text, size_t size, uint32_t number);
uint32_t tl_name_table_find(const tl_name_table *table, const char *text, size_t size);

/* The name that `word` is most likely a misspelling of, or NULL. */
const char *tl_name_table_suggest(const tl_name_table *table, const char *word);
