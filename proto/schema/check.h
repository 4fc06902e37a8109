/* The parts of checking, for one another and for the tables' rules.
 *
 * Checking goes on after a fault, so that all are found at once. What was at fault is replaced by a
 * marker; later checks take it for "given, but unknown" and say no more about it. */
#pragma once

#include "schema/fields.h"

typedef enum tl_lua_mode { TL_LUA_AS_DATA, TL_LUA_DEFERRED, TL_LUA_EVALUATED } tl_lua_mode;

/* Where a value stands: the path to it, as a chain up the stack, and what holds there. */
struct tl_key_path {
    tl_checker *checker;
    const tl_key_path *parent;
    const char *key; /* NULL for an item of a list, and maybe at the top */
    uint32_t index, depth;
    bool is_patch;
    bool is_entity; /* an entity: where there is a line number, the path is shown from here on */
    tl_lua_mode lua_mode; /* what becomes of a {lua: ...} */
};

static inline tl_key_path tl_key_path_member(const tl_key_path *up, const char *key)
{
    return (tl_key_path){up->checker, up, key, 0, up->depth + 1, up->is_patch, false, up->lua_mode};
}

/* Lists are replaced and never merged, so their items must be whole. */
static inline tl_key_path tl_key_path_item(const tl_key_path *up, uint32_t index)
{
    return (tl_key_path){up->checker, up, NULL, index, up->depth + 1, false, false, up->lua_mode};
}

/* report.c. Those that return a value return the marker. */

tl_value tl_invalid_marker(const tl_value *at);
bool tl_is_invalid(const tl_value *value); /* takes NULL */

/* "PATH format", "PATH is VALUE, must be format" and "PATH.key is missing". */
tl_value tl_report_fault(const tl_key_path *site, const tl_value *at, tl_status status,
                         const char *format, ...) TL_PRINTF(4, 5);
tl_value tl_report_mismatch(const tl_key_path *site, const tl_value *value, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_report_missing(const tl_key_path *site, const tl_value *map, const char *key);
tl_value tl_report_out_of_memory(tl_checker *checker);

/* False once nobody will read another message, so that none needs to be worked out. */
bool tl_checker_wants_messages(const tl_checker *checker);

typedef struct tl_message_part {
    char text[176];
} tl_message_part;

tl_message_part
tl_did_you_mean(const char *nearest); /* `; did you mean "radius"?`, or nothing for NULL */
tl_message_part tl_value_for_message(const tl_value *value);

/* plain.c: unquoted YAML scalars. */

bool tl_is_null(const tl_value *value);
bool tl_has_decimal_comma(const char *text);

/* A TL_PLAIN as the boolean or number that it spells; anything else as it is. */
tl_value tl_parse_plain_scalar(const tl_value *value);

/* Each of the rest returns the canonical value. */

tl_value tl_check_value(const tl_key_path *site, const tl_type *type, const tl_value *value);
tl_value tl_check_scalar(const tl_key_path *site, const tl_type *type, const tl_value *value);
tl_value tl_check_list(const tl_key_path *site, const tl_type *type, const tl_value *value);
tl_value tl_check_map(const tl_key_path *site, const tl_type *type, const tl_value *value);
tl_value tl_check_record(const tl_key_path *site, const tl_record *record, uint8_t used_in,
                         const tl_value *value);
tl_value tl_check_action(const tl_key_path *site, const tl_value *value);
tl_value tl_check_names(const tl_key_path *site, const tl_type *type, const tl_value *value);
tl_value tl_check_numbers(const tl_key_path *site, const tl_type *type, const tl_value *value);

/* Whether a field of TL_FORM_NUMBERS has `each` usable numbers for each of `count` entities. */
void tl_check_numbers_per_entity(const tl_key_path *site, const tl_field *field,
                                 const tl_value *map, size_t count, size_t each);

/* What checking a patch leaves undone, once it has been merged: required keys and rules. */
void tl_check_merged(const tl_key_path *site, const tl_record *record, const tl_value *value);

/* False, after a fault, if a map's key is not clean text. */
bool tl_check_key(const tl_key_path *site, const tl_value *key);

const tl_value *
tl_inline_lua_source(const tl_value *value); /* the source in a {lua: ...}, or NULL */

/* The result of a {lua: ...} that is due at this site; any other value as it is. */
tl_value tl_evaluate_if_lua(tl_key_path *site, const tl_value *value);

/* Like tl_read_struct, but over what `out` already holds. */
void tl_read_struct_fields(const tl_record *record, const tl_value *value, void *out,
                           tl_arena *arena);
