/* Builds JSON Schemas from the tables, for the world file's schema and for the OpenAPI description.
 * All results live in the builder's arena. There is no shared state. */
#pragma once

#include "describe/describe.h"

typedef struct schema_builder {
    tl_arena *arena;
    const char *ref_prefix;        /* what a $ref to a definition starts with */
    tl_value started, definitions; /* maps by name */
} schema_builder;

static inline void put(schema_builder *b, tl_value *map, const char *key, tl_value value)
{
    tl_map_add(b->arena, map, key, value);
}

static inline tl_value map_with(schema_builder *b, const char *key, tl_value value)
{
    tl_value map = tl_map();
    put(b, &map, key, value);
    return map;
}

static inline tl_value list_of(schema_builder *b, tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(b->arena, &list, item);
    return list;
}

static inline tl_value schema_of_type(schema_builder *b, const char *type)
{
    return map_with(b, "type", tl_text(type));
}

schema_builder tl_schema_builder_create(tl_arena *arena, const char *ref_prefix);
tl_value tl_schema_ref(schema_builder *b, const char *name);
tl_value tl_schema_any_of(schema_builder *b, tl_value first, tl_value second);
tl_value tl_schema_of_record(schema_builder *b, const tl_record *record);
void tl_print_schema(const tl_value *schema);
