/* Generates documents from the schema's tables and prints them on stdout. This is a single-threaded
 * build tool, which the `docs` target runs. It is not installed. */
#pragma once

#include "schema/fields.h"

void tl_print_reference(tl_arena *arena);
void tl_print_json_schema(tl_arena *arena);
void tl_print_messages(tl_arena *arena);
void tl_print_openapi(tl_arena *arena);

/* Returns a field's default as a user would write it, or a null if the default is not a value. */
tl_value tl_field_default(tl_arena *arena, const tl_field *field);

const char *tl_concat(tl_arena *arena, const char *first, const char *second);

static inline bool tl_is_required(const tl_field *field)
{
    return field->flags & (TL_REQUIRED | TL_REQUIRED_IN_PATCH);
}
