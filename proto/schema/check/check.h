/* The parts of checking, for one another and for the tables' rules.
 *
 * Checking goes on after a fault, so that all are found at once. What was at fault is replaced by a
 * marker; later checks take it for "given, but unknown" and say no more about it. */
#pragma once

#include "schema/tables/table.h"

typedef enum tl_lua_use { TL_LUA_ABSENT, TL_LUA_KEPT, TL_LUA_EVALUATED } tl_lua_use;

/* Where a value stands: the path to it, as a chain up the stack, and what holds there. */
struct tl_site {
    tl_checker *checker;
    const tl_site *up;
    const char *key; /* NULL for an item of a list, and maybe at the top */
    uint32_t index, depth;
    bool patch;
    bool landmark;  /* an entity: where there is a line number, the path is shown from here on */
    tl_lua_use lua; /* what becomes of a {lua: ...} */
};

static inline tl_site tl_site_key(const tl_site *up, const char *key)
{
    return (tl_site){up->checker, up, key, 0, up->depth + 1, up->patch, false, up->lua};
}

/* Lists are replaced and never merged, so their items must be whole. */
static inline tl_site tl_site_item(const tl_site *up, uint32_t index)
{
    return (tl_site){up->checker, up, NULL, index, up->depth + 1, false, false, up->lua};
}

/* report.c. Those that return a value return the marker. */

tl_value tl_faulty(const tl_value *at);
bool tl_is_faulty(const tl_value *value); /* takes NULL */

/* "PATH format", "PATH is VALUE, must be format" and "PATH.key is missing". */
tl_value tl_refuse(const tl_site *site, const tl_value *at, tl_status status, const char *format,
                   ...) TL_PRINTF(4, 5);
tl_value tl_mismatch(const tl_site *site, const tl_value *value, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_missing(const tl_site *site, const tl_value *map, const char *key);
tl_value tl_out_of_memory(tl_checker *checker);

/* False once nobody will read another message, so that none needs to be worked out. */
bool tl_checker_listens(const tl_checker *checker);

typedef struct tl_phrase {
    char text[176];
} tl_phrase;

tl_phrase tl_hint(const char *nearest); /* `; did you mean "radius"?`, or nothing for NULL */
tl_phrase tl_describe(const tl_value *value);

/* plain.c: unquoted YAML scalars. */

bool tl_is_null(const tl_value *value);
bool tl_has_decimal_comma(const char *text);

/* A TL_PLAIN as the boolean or number that it spells; anything else as it is. */
tl_value tl_plain_typed(const tl_value *value);

/* Each of the rest returns the canonical value. */

tl_value tl_check_value(const tl_site *site, const tl_type *type, const tl_value *value);
tl_value tl_check_scalar(const tl_site *site, const tl_type *type, const tl_value *value);
tl_value tl_check_list(const tl_site *site, const tl_type *type, const tl_value *value);
tl_value tl_check_map(const tl_site *site, const tl_type *type, const tl_value *value);
tl_value tl_check_record(const tl_site *site, const tl_record *record, uint8_t place,
                         const tl_value *value);
tl_value tl_check_action(const tl_site *site, const tl_value *value);
tl_value tl_check_names(const tl_site *site, const tl_type *type, const tl_value *value);
tl_value tl_check_numbers(const tl_site *site, const tl_type *type, const tl_value *value);

/* Whether a field of TL_FORM_NUMBERS has `each` usable numbers for each of `count` entities. */
void tl_check_packed(const tl_site *site, const tl_field *field, const tl_value *map, size_t count,
                     size_t each);

/* What checking a patch leaves undone, once it has been merged: required keys and rules. */
void tl_check_merged(const tl_site *site, const tl_record *record, const tl_value *value);

/* False, after a fault, if a map's key is not clean text. */
bool tl_check_key(const tl_site *site, const tl_value *key);

const tl_value *tl_lua_of(const tl_value *value); /* the source in a {lua: ...}, or NULL */

/* The result of a {lua: ...} that is due at this site; any other value as it is. */
tl_value tl_evaluated(tl_site *site, const tl_value *value);

/* Like tl_read, but over what `out` already holds. */
void tl_read_over(const tl_record *record, const tl_value *value, void *out, tl_arena *arena);
