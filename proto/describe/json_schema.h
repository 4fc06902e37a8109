/* JSON Schemas from the tables, for world files and for the HTTP routes. */
#pragma once

#include "describe/describe.h"

typedef struct schema_builder {
    tl_arena *arena;
    const char *home;              /* of the definitions, as a reference starts */
    tl_value started, definitions; /* maps by name */
} schema_builder;

static inline void put(schema_builder *m, tl_value *map, const char *key, tl_value value)
{
    tl_map_add(m->arena, map, key, value);
}

static inline tl_value only(schema_builder *m, const char *key, tl_value value)
{
    tl_value map = tl_map();
    put(m, &map, key, value);
    return map;
}

static inline tl_value list_of(schema_builder *m, tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(m->arena, &list, item);
    return list;
}

static inline tl_value typed(schema_builder *m, const char *type)
{
    return only(m, "type", tl_text(type));
}

schema_builder tl_schema_builder_create(tl_arena *arena, const char *home);
tl_value tl_schema_ref(schema_builder *m, const char *name);
tl_value tl_schema_any_of(schema_builder *m, tl_value first, tl_value second);
tl_value tl_schema_of_record(schema_builder *m, const tl_record *record);
void tl_print_schema(const tl_value *schema);
