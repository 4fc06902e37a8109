/* Parses JSON and YAML, and reads typed fields from the values. A value of the wrong type fails the
 * import, with its location in the message. No shared state. */
#pragma once

#include "base/each.h"
#include "import/model/context.h"

#define TL_IMPORT_MAX_NUMBER 1e15 /* products of a few such numbers stay finite */

/* These parse decoded text. Only tl_parse_yaml leaves scalars untyped (TL_PLAIN). */
tl_value tl_parse_yaml(tl_import_ctx *ctx, const tl_import_file *text, const tl_limits *limits);
tl_value tl_parse_json(tl_import_ctx *ctx, const tl_import_file *text);

/* Copies the text into a TL_PLAIN that has the location of `at`. */
tl_value tl_untyped_text(tl_import_ctx *ctx, const char *text, size_t size, const tl_value *at);
/* For formats without types: converts text that spells a number or a boolean to that type. */
tl_value tl_guess_type(tl_value text);

/* `name` is what the error message calls the value. */
double tl_expect_number(tl_import_ctx *ctx, const tl_value *value, const char *name);
int64_t tl_expect_uint(tl_import_ctx *ctx, const tl_value *value, const char *name);
const tl_value *tl_expect_map(tl_import_ctx *ctx, const tl_value *value, const char *name);

/* A field that is absent or null gives `fallback`, an empty value or NULL. `map` may be NULL. */
const tl_value *tl_optional_field(const tl_value *map, const char *key);
double tl_number_field(tl_import_ctx *ctx, const tl_value *map, const char *key, double fallback);
int64_t tl_uint_field(tl_import_ctx *ctx, const tl_value *map, const char *key, int64_t fallback);
const char *tl_text_field(tl_import_ctx *ctx, const tl_value *map, const char *key);
const tl_value *tl_list_field(tl_import_ctx *ctx, const tl_value *map, const char *key);
const tl_value *tl_map_field(tl_import_ctx *ctx, const tl_value *map, const char *key);

/* If the field is absent, returns false and leaves `numbers` unchanged. */
bool tl_numbers_field(tl_import_ctx *ctx, const tl_value *map, const char *key, double *numbers,
                      uint32_t count);

const tl_value *tl_required_field(tl_import_ctx *ctx, const tl_value *map, const char *key);

/* Returns the map owner[key][index], after checking the index. */
const tl_value *tl_indexed_item(tl_import_ctx *ctx, const tl_value *owner, const char *key,
                                const tl_value *index);

tl_quoted tl_format_value(const tl_value *value);
