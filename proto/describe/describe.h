/* Generates documents from the schema's tables and prints them on stdout. This is a single-threaded
 * build tool, which the `docs` target runs. It is not installed. */
#pragma once

#include "base/each.h"
#include "schema/fields.h"

void tl_print_reference(tl_arena *arena);
void tl_print_json_schema(tl_arena *arena);
void tl_print_messages(tl_arena *arena);
void tl_print_openapi(tl_arena *arena);

/* Returns a list of the choices whose bits are set. */
tl_value tl_choice_names(tl_arena *arena, const tl_type *choice, uint64_t bits);
/* Returns a field's default as a user would write it, or a null if the default is not a value. */
tl_value tl_field_default(tl_arena *arena, const tl_field *field);

/* Builds JSON Schemas from the tables, for the world file and for the OpenAPI description. */
typedef struct schema_builder {
    tl_arena *arena;
    const char *ref_prefix;        /* what a $ref to a definition starts with */
    tl_value started, definitions; /* maps by name */
} schema_builder;

static inline void put(schema_builder *self, tl_value *map, const char *key, tl_value value)
{
    tl_map_add(self->arena, map, key, value);
}

static inline tl_value map_with(schema_builder *self, const char *key, tl_value value)
{
    return TL_MAP_OF(self->arena, {key, value});
}

static inline tl_value list_of(schema_builder *self, tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(self->arena, &list, item);
    return list;
}

static inline tl_value schema_of_type(schema_builder *self, const char *type)
{
    return map_with(self, "type", tl_text(type));
}

schema_builder tl_schema_builder_create(tl_arena *arena, const char *ref_prefix);
tl_value tl_schema_ref(schema_builder *self, const char *name);
tl_value tl_schema_any_of(schema_builder *self, tl_value first, tl_value second);
tl_value tl_schema_of_record(schema_builder *self, const tl_record *record);
void tl_print_schema(const tl_value *value, int indent);
void tl_print_json(const tl_value *value); /* on one line, without a line end */
