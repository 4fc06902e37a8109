/* The checker's internal interface, also used by the tables' rules and the level loader. All state
 * is in the caller's tl_checker.
 *
 * Checking continues after a fault, so that one run finds all faults. An invalid value is replaced
 * by a marker, which later checks treat as "given, but unknown" and do not report. */
#pragma once

#include "schema/fields.h"

/* How a {lua: ...} is treated: as an ordinary map, as an expression to keep until its reaction
 * runs, or as an expression to evaluate now. */
typedef enum tl_lua_mode { TL_LUA_AS_DATA, TL_LUA_DEFERRED, TL_LUA_EVALUATED } tl_lua_mode;

/* The path to the value that is being checked, such as entities[2].trigger.id, and the rules that
 * apply there. Each path segment lives on the stack and points to its parent. */
struct tl_key_path {
    tl_checker *checker;
    const tl_key_path *parent;
    const char *key; /* NULL for an item of a list; optional at the top */
    uint32_t index, depth;
    bool is_patch;  /* the value is merged later: no key is required, and null removes one */
    bool is_entity; /* messages that have a line number omit the path above this segment */
    tl_lua_mode lua_mode;
};

static inline tl_key_path tl_key_path_member(const tl_key_path *map, const char *key)
{
    return (tl_key_path){map->checker,   map,           key,   0,
                         map->depth + 1, map->is_patch, false, map->lua_mode};
}

/* A patch replaces a list and never merges it, so a list's items are not patches. */
static inline tl_key_path tl_key_path_item(const tl_key_path *list, uint32_t index)
{
    return (tl_key_path){list->checker,   list,  NULL,  index,
                         list->depth + 1, false, false, list->lua_mode};
}

/* check_messages.c. Each function that returns a tl_value returns the invalid marker. */

tl_value tl_invalid_marker(const tl_value *at);
bool tl_is_invalid(const tl_value *value); /* `value` may be NULL */

/* These three report "PATH format", "PATH is VALUE, must be format" and "PATH.key is missing". */
tl_value tl_report_fault(const tl_key_path *path, const tl_value *at, tl_status status,
                         const char *format, ...) TL_PRINTF(4, 5);
tl_value tl_report_mismatch(const tl_key_path *path, const tl_value *value, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_report_missing(const tl_key_path *path, const tl_value *map, const char *key);
tl_value tl_report_out_of_memory(tl_checker *checker);
/* Reports a fault and returns false if the checker's arena has run out of memory. */
bool tl_check_memory(tl_checker *checker);

/* Returns false if further messages would be discarded, so that callers can skip building them. */
bool tl_checker_wants_messages(const tl_checker *checker);

typedef struct tl_message_part {
    char text[176];
} tl_message_part;

/* Returns `; did you mean "radius"?`, or an empty text for NULL. */
tl_message_part tl_did_you_mean(const char *nearest);
tl_message_part tl_value_for_message(const tl_value *value);

/* plain_scalars.c */

bool tl_is_null(const tl_value *value); /* also for ~ and null as plain scalars */
bool tl_has_decimal_comma(const char *text);

/* True for a YAML key with nothing after it. A `null` that is written out is a TL_PLAIN in YAML,
 * and has `boolean` set in JSON. */
static inline bool tl_is_blank(const tl_value *value)
{
    return value->kind == TL_NULL && value->line > 0 && !value->boolean;
}

/* Converts a TL_PLAIN that spells a boolean or a number. Any other value is returned unchanged. */
tl_value tl_parse_plain_scalar(const tl_value *value);

/* Each of these checks a value and returns its canonical form, or the invalid marker. */

tl_value tl_check_value(const tl_key_path *path, const tl_type *type, const tl_value *value);
tl_value tl_check_scalar(const tl_key_path *path, const tl_type *type, const tl_value *value);
tl_value tl_check_list(const tl_key_path *path, const tl_type *type, const tl_value *value);
tl_value tl_check_map(const tl_key_path *path, const tl_type *type, const tl_value *value);
tl_value tl_check_record(const tl_key_path *path, const tl_record *record, uint8_t used_in,
                         const tl_value *value);
tl_value tl_check_action(const tl_key_path *path, const tl_value *value);
tl_value tl_check_names(const tl_key_path *path, const tl_type *type, const tl_value *value);
tl_value tl_check_numbers(const tl_key_path *path, const tl_type *type, const tl_value *value);

/* Checks that a TL_FORM_NUMBERS field has `per_entity` valid numbers for `count` entities. */
void tl_check_numbers_per_entity(const tl_key_path *path, const tl_field *field,
                                 const tl_value *map, size_t count, size_t per_entity);

/* Checks required keys and rules, which must wait until a patch has been merged. */
void tl_check_merged(const tl_key_path *path, const tl_record *record, const tl_value *value);

/* Reports a fault and returns false unless the map's key is UTF-8 text without a NUL. */
bool tl_check_key(const tl_key_path *path, const tl_value *key);

/* Returns the expression in a {lua: ...}, or NULL for any other value. */
const tl_value *tl_inline_lua_source(const tl_value *value);

/* Evaluates a {lua: ...} in the mode TL_LUA_EVALUATED. Any other value is returned unchanged. */
tl_value tl_evaluate_if_lua(tl_key_path *path, const tl_value *value);

/* read_struct.c. Stores a checked value as the C type of its form. Only a list needs the arena. */
void tl_read_value(const tl_type *type, const tl_value *value, void *at, tl_arena *arena);

/* The two ways in which tl_command_read works, with the same result. The first is quick, reports
 * nothing, and returns false for a command that is invalid or is not simple. */
bool tl_read_simple_command(tl_checker *checker, const tl_value *value, bool player,
                            tl_command *out);
bool tl_read_any_command(tl_checker *checker, const tl_value *value, bool player, tl_command *out);

/* visit.c */

typedef void tl_visitor(void *context, const tl_key_path *path, const tl_type *type,
                        const tl_value *value);

/* Visits a checked world file and everything in it, except nulls and invalid markers. Within a
 * reaction the path's `lua_mode` is TL_LUA_DEFERRED, and any value may be a {lua: ...}. */
void tl_visit_world(tl_checker *checker, const tl_value *world, tl_visitor *visitor, void *context);
