/* A table from names to numbers that lives in an arena. */
#pragma once

#include "base/base.h"

#define TL_NO_NAME UINT32_MAX

typedef struct tl_name_slot {
    const char *text; /* borrowed; NULL in an empty slot */
    uint32_t size, number;
} tl_name_slot;

/* Start with only `arena` set. */
typedef struct tl_name_table {
    tl_arena *arena;
    tl_name_slot *slots;
    uint32_t count, capacity;
} tl_name_table;

/* Returns the number that the name already had, and keeps that one; else TL_NO_NAME. */
uint32_t tl_name_table_add(tl_name_table *table, const char *text, size_t size, uint32_t number);
uint32_t tl_name_table_find(const tl_name_table *table, const char *text, size_t size);
