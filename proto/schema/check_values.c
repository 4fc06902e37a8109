/* Checks a value of any type. It handles {lua: ...}, lists, vectors and maps whose keys the user
 * chooses, and passes the other forms on. */
#include "base/each.h"
#include "base/name_table.h"
#include "schema/check.h"

#include <math.h>

/* Allows the deepest hierarchy, at a list and a map for each level, with reactions below it. */
static uint32_t max_depth(const tl_key_path *path)
{
    return 2 * TL_MAX_HIERARCHY + 2 * tl_limits_of(path->checker)->nesting;
}

static tl_value check_items(const tl_key_path *path, const tl_type *item, const tl_value *given,
                            uint32_t count)
{
    tl_value *items = tl_arena_alloc(path->checker->arena, count * sizeof *items);
    if (!items)
        return tl_report_out_of_memory(path->checker);
    for (uint32_t i = 0; i < count; i++) {
        tl_key_path here = tl_key_path_item(path, i);
        items[i] = tl_check_value(&here, item, &given[i]);
    }
    return (tl_value){.kind = TL_LIST, .size = count, .items = items};
}

/* Lua cannot tell an empty list from an empty map. */
static bool is_empty(const tl_value *value)
{
    return tl_is_container(value) && value->size == 0;
}

static tl_value report_too_many(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    return tl_report_fault(path, value, TL_ERR_LIMIT, "has %u entries, over the limit of %.0f",
                           value->size, type->max);
}

tl_value tl_check_list(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    if (is_empty(value) && type->min > 0)
        return tl_report_fault(path, value, TL_ERR_BAD_VALUE, "is empty, must have an item");
    if (value->kind == TL_LIST || is_empty(value))
        return value->size > type->max ? report_too_many(path, type, value)
                                       : check_items(path, type->item, value->items, value->size);
    if (!type->allows_single)
        return tl_report_mismatch(path, value, "a list");
    if (value->kind == TL_PLAIN && type->item->form == TL_FORM_NAME && strchr(value->text, ','))
        tl_checker_warn(path->checker, value, "%s is one name; a list of several is written [a, b]",
                        tl_quote(value->text).text);
    tl_value *item = tl_arena_alloc(path->checker->arena, sizeof *item);
    if (!item)
        return tl_report_out_of_memory(path->checker);
    tl_key_path here = *path;
    here.is_patch = false;
    *item = tl_check_value(&here, type->item, value);
    return (tl_value){.kind = TL_LIST, .size = 1, .items = item};
}

static tl_value check_vector(const tl_key_path *path, const tl_type *type, const tl_value *value,
                             uint32_t min, uint32_t max, const char *expected)
{
    if (value->kind != TL_LIST || value->size < min || value->size > max)
        return tl_report_mismatch(path, value, "%s", expected);
    tl_type number = *type;
    number.form = TL_FORM_NUMBER;
    return check_items(path, &number, value->items, value->size);
}

static tl_value check_rotation(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    tl_value rot = check_vector(path, type, value, 4, 4, "a quaternion [x, y, z, w]");
    for (uint32_t i = 0; i < rot.size; i++)
        if (fabs(tl_as_number(&rot.items[i], 1)) > 1e-9)
            return rot;
    if (tl_is_invalid(&rot))
        return rot;
    return tl_report_fault(path, value, TL_ERR_BAD_VALUE,
                           "is all zeros, which is no rotation; [0, 0, 0, 1] turns nothing");
}

bool tl_check_key(const tl_key_path *path, const tl_value *key)
{
    if (tl_as_text(key) && strlen(key->text) == key->size && tl_utf8_valid(key->text, key->size))
        return true;
    tl_report_fault(path, key, TL_ERR_BAD_VALUE,
                    "has a key that is not UTF-8 text, or holds a NUL byte");
    return false;
}

/* Small maps are searched linearly, because a hash table would take several times their memory. */
static bool is_duplicate(const tl_value *map, const tl_member *entry, tl_name_table *seen)
{
    enum { INDEX_THRESHOLD = 16 };
    if (map->size > INDEX_THRESHOLD)
        return tl_name_table_add(seen, entry->key.text, entry->key.size, 0) != TL_NAME_NOT_FOUND;
    for (const tl_member *earlier = map->members; earlier < entry; earlier++)
        if (tl_value_equal(&earlier->key, &entry->key))
            return true;
    return false;
}

static tl_value check_entry(const tl_key_path *path, const tl_type *type, const tl_member *entry,
                            bool repeated)
{
    const tl_value *key = &entry->key;
    tl_key_path here = tl_key_path_member(path, key->text);
    if (repeated)
        return tl_report_fault(&here, key, TL_ERR_BAD_VALUE, "is given twice");
    if (type->form == TL_FORM_DATA)
        return tl_check_value(&here, type, &entry->value);
    if (key->size == 0 || key->size > TL_MAX_NAME)
        return tl_report_fault(&here, key, TL_ERR_BAD_VALUE, "is no name: one has 1 to %d bytes",
                               TL_MAX_NAME);
    tl_value given = tl_evaluate_if_lua(&here, &entry->value);
    if (tl_is_null(&given) && type->item->form != TL_FORM_RECORD)
        return tl_null();
    return tl_check_value(&here, type->item, &given);
}

tl_value tl_check_map(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    if (value->kind != TL_MAP && !is_empty(value))
        return tl_report_mismatch(path, value, "a map");
    if (type->form == TL_FORM_MAP && value->size > type->max)
        return report_too_many(path, type, value);
    tl_name_table seen = {.arena = path->checker->arena};
    tl_member *members = tl_arena_alloc(seen.arena, value->size * sizeof *members);
    if (!members)
        return tl_report_out_of_memory(path->checker);
    uint32_t count = 0;
    EACH_MEMBER (given, value) {
        tl_member entry = {tl_text(""), tl_invalid_marker(value)};
        if (tl_check_key(path, &given->key))
            entry = (tl_member){given->key,
                                check_entry(path, type, given, is_duplicate(value, given, &seen))};
        if (entry.value.kind != TL_NULL || path->is_patch || type->form == TL_FORM_DATA)
            members[count++] = entry;
    }
    return (tl_value){.kind = TL_MAP, .size = count, .members = members};
}

/* Checks free-form data. Here the type's `max` counts the lists and maps that enclose the value. */
static tl_value check_data(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    tl_type inner = {.form = TL_FORM_DATA, .max = type->max + 1};
    if (tl_is_null(value))
        return tl_null();
    if (value->kind == TL_BYTES)
        return *value;
    if (!tl_is_container(value))
        return tl_check_scalar(path, &tl_scalar_type, value);
    uint32_t nesting = tl_limits_of(path->checker)->nesting;
    if (inner.max >= nesting)
        return tl_report_fault(path, value, TL_ERR_LIMIT,
                               "passes the limit of %u nested lists and maps (--max-nesting)",
                               nesting);
    return value->kind == TL_MAP ? tl_check_map(path, &inner, value)
                                 : check_items(path, &inner, value->items, value->size);
}

static tl_value check_form(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    if (type->or_true || type->or_false) {
        tl_value typed = tl_parse_plain_scalar(value);
        if (typed.kind == TL_BOOL && (typed.boolean ? type->or_true : type->or_false))
            return typed;
    }
    switch (type->form) {
    case TL_FORM_VECTOR:
        return check_vector(path, type, value, 3, 3, "three numbers [x, y, z]");
    case TL_FORM_SCALE:
        if (value->kind != TL_LIST)
            return tl_check_scalar(path, type, value);
        return check_vector(path, type, value, 3, 3, "one number or three");
    case TL_FORM_POINT:
        return check_vector(path, type, value, 2, 3, "two or three numbers");
    case TL_FORM_ROTATION:
        return check_rotation(path, type, value);
    case TL_FORM_DATA:
        return check_data(path, type, value);
    case TL_FORM_NAMES:
        return tl_check_names(path, type, value);
    case TL_FORM_NUMBERS:
        return tl_check_numbers(path, type, value);
    case TL_FORM_MAP:
        return tl_check_map(path, type, value);
    case TL_FORM_LIST:
    case TL_FORM_FLAGS:
        return tl_check_list(path, type, value);
    case TL_FORM_RECORD:
        if (type->or_true && !tl_is_container(value) && !tl_is_blank(value))
            return tl_report_mismatch(path, value, "true, false or a map");
        return tl_check_record(path, type->record, type->used_in, value);
    case TL_FORM_ACTION:
        return tl_check_action(path, value);
    default:
        return tl_check_scalar(path, type, value);
    }
}

const tl_value *tl_inline_lua_source(const tl_value *value)
{
    return value && value->kind == TL_MAP && value->size == 1 ? tl_get(value, "lua") : NULL;
}

static tl_value check_deferred_lua(const tl_key_path *path, const tl_value *value)
{
    tl_key_path outside = *path;
    outside.lua_mode = TL_LUA_AS_DATA;
    tl_value source =
        tl_check_value(&outside, tl_conditions_type.item, tl_inline_lua_source(value));
    tl_member *kept = tl_arena_alloc(path->checker->arena, sizeof *kept);
    if (!kept || tl_is_invalid(&source))
        return kept ? source : tl_report_out_of_memory(path->checker);
    *kept = (tl_member){value->members[0].key, source};
    return (tl_value){.kind = TL_MAP, .size = 1, .members = kept};
}

tl_value tl_evaluate_if_lua(tl_key_path *path, const tl_value *value)
{
    const char *source =
        path->lua_mode == TL_LUA_EVALUATED ? tl_as_text(tl_inline_lua_source(value)) : NULL;
    if (!source)
        return *value;
    path->lua_mode = TL_LUA_AS_DATA; /* A result is data, even if it looks like {lua: ...}. */
    tl_value result = tl_null();
    tl_error err = {""};
    tl_status status = path->checker->evaluate(path->checker->context, source, &result, &err);
    return status == TL_OK ? result
                           : tl_report_fault(path, value, status, "failed: %s", err.message);
}

tl_value tl_check_value(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    tl_value checked;
    if (tl_is_invalid(value)) {
        checked = *value;
    } else if (path->depth > max_depth(path)) {
        checked = tl_report_fault(path, value, TL_ERR_LIMIT,
                                  "passes the limit of %u nested lists and maps", max_depth(path));
    } else if (path->lua_mode == TL_LUA_AS_DATA || type->is_literal ||
               !tl_inline_lua_source(value)) {
        checked = check_form(path, type, value);
    } else if (path->lua_mode == TL_LUA_DEFERRED) {
        checked = check_deferred_lua(path, value);
    } else {
        tl_key_path here = *path;
        tl_value result = tl_evaluate_if_lua(&here, value);
        checked = tl_is_invalid(&result) ? result : check_form(&here, type, &result);
    }
    checked.line = value->line;
    checked.column = value->column;
    return checked;
}
