/* Writes structs as rows, and reads them back with every value validated. */
#include "schema/events.h"
#include "state/codec/codec.h"

#define MAX_COUNTER (INT64_C(1) << 47) /* 18,000 years at the highest tick rate */

static const char *const state_names[] = {"refused", "dwelling", "inside", "lingering"};

bool tl_codec_fail(tl_state_codec *codec, const char *format, ...)
{
    tl_error cause;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&cause, TL_ERR_MALFORMED, format, arguments);
    va_end(arguments);
    if (codec->section)
        tl_fail(codec->err, TL_ERR_MALFORMED, "the saved state is damaged: %s[%u]: %s",
                codec->section, codec->row, cause.message);
    else
        tl_fail(codec->err, TL_ERR_MALFORMED, "the saved state is damaged: %s", cause.message);
    return false;
}

static tl_value write_entity(const tl_state_codec *codec, const tl_entity *entity)
{
    return entity->despawned ? tl_int(codec->row_by_slot[entity->slot]) : tl_text(entity->name);
}

static tl_value write_spec(tl_state_codec *codec, tl_component_spec *spec)
{
    tl_name_table *known = &codec->spec_rows[spec->component];
    known->arena = codec->world->scratch;
    uint32_t next = codec->specs.count;
    uint32_t row = tl_name_table_add(known, (const char *)spec->packed, spec->size, next);
    if (row == TL_NAME_NOT_FOUND)
        TL_APPEND_IN(known->arena, codec->specs) = spec;
    return tl_int(row == TL_NAME_NOT_FOUND ? next : row);
}

static tl_value write_cell(tl_state_codec *codec, tl_cell_type cell, const void *field)
{
    switch (cell) {
    case TL_CELL_FLAG:
        return tl_bool(*(const bool *)field);
    case TL_CELL_ID:
        return tl_int(*(const int32_t *)field);
    case TL_CELL_EPOCH:
        return tl_int(*(const uint32_t *)field);
    case TL_CELL_COUNTER:
    case TL_CELL_BITS:
        return tl_int(*(const int64_t *)field);
    case TL_CELL_NUMBER:
        return tl_float(*(const double *)field);
    case TL_CELL_TEXT:
    case TL_CELL_NAME:
        return tl_text(*(const char *const *)field);
    case TL_CELL_REASON:
        return tl_text(tl_reason_name(*(const tl_reason *)field));
    case TL_CELL_CAUSE:
        return tl_text(tl_cause_names[*(const tl_cause *)field]);
    case TL_CELL_CONTACT_STATE:
        return tl_text(state_names[*(const tl_contact_state *)field]);
    case TL_CELL_VECTOR:
        return tl_vector(codec->arena, *(const tl_vec3 *)field);
    case TL_CELL_ROTATION:
        return tl_quat_to_value(codec->arena, *(const tl_quat *)field);
    case TL_CELL_ENTITY:
        return write_entity(codec, *(tl_entity *const *)field);
    case TL_CELL_SPEC:
        return write_spec(codec, *(tl_component_spec *const *)field);
    default:
        return *(const tl_value *)field;
    }
}

static bool is_omitted(const tl_column *column, const void *field)
{
    static const char zeros[sizeof(tl_quat)];
    if (column->cell >= TL_CELL_LIST)
        return ((const tl_value *)field)->kind == TL_NULL;
    return !column->required && memcmp(field, zeros, column->size) == 0;
}

tl_value tl_row_write(tl_state_codec *codec, const tl_column *columns, const void *row)
{
    tl_value map = tl_map();
    for (const tl_column *column = columns; column->name; column++) {
        const void *field = (const char *)row + column->offset;
        if (!is_omitted(column, field))
            tl_map_add(codec->arena, &map, column->name, write_cell(codec, column->cell, field));
    }
    return map;
}

static bool is_int_in_range(const tl_value *value, int64_t min, int64_t max)
{
    return value->kind == TL_INT && value->integer >= min && value->integer <= max;
}

static const char *valid_text(const tl_value *value)
{
    bool valid = value->kind == TL_TEXT && strlen(value->text) == value->size &&
                 tl_utf8_valid(value->text, value->size);
    return valid ? value->text : NULL;
}

/* `out` is a struct of `count` doubles. */
static bool read_numbers(const tl_value *value, uint32_t count, void *out)
{
    bool valid = value->kind == TL_LIST && value->size == count;
    for (uint32_t i = 0; valid && i < count; i++) {
        double number = tl_as_number(&value->items[i], NAN);
        memcpy((char *)out + i * sizeof number, &number, sizeof number);
        valid = isfinite(number);
    }
    return valid;
}

static bool read_rotation(const tl_value *value, tl_quat *q)
{
    return read_numbers(value, 4, q) &&
           fabs(q->x * q->x + q->y * q->y + q->z * q->z + q->w * q->w - 1) < 1e-3;
}

static bool read_enum(const char *text, const char *const *names, unsigned count, unsigned *out)
{
    for (*out = 0; text && *out < count; ++*out)
        if (strcmp(text, names[*out]) == 0)
            return true;
    return false;
}

static tl_entity *read_entity(const tl_state_codec *codec, const tl_value *value)
{
    if (is_int_in_range(value, 0, (int64_t)codec->row_entities.count - 1))
        return codec->row_entities.items[value->integer];
    return tl_entity_named(codec->world, valid_text(value));
}

static bool read_integer(tl_cell_type cell, const tl_value *value, void *field)
{
    if (cell == TL_CELL_ID && is_int_in_range(value, INT32_MIN, INT32_MAX))
        *(int32_t *)field = (int32_t)value->integer;
    else if (cell == TL_CELL_EPOCH && is_int_in_range(value, 0, UINT32_MAX))
        *(uint32_t *)field = (uint32_t)value->integer;
    else if (cell == TL_CELL_BITS
                 ? value->kind == TL_INT
                 : cell == TL_CELL_COUNTER && is_int_in_range(value, 0, MAX_COUNTER))
        *(int64_t *)field = value->integer;
    else
        return false;
    return true;
}

/* Returns false, without setting an error, if the value does not fit the type. */
bool tl_cell_read(tl_state_codec *codec, tl_cell_type cell, const tl_value *value, void *field)
{
    switch (cell) {
    case TL_CELL_FLAG:
        *(bool *)field = value->kind == TL_BOOL && value->boolean;
        return value->kind == TL_BOOL;
    case TL_CELL_NUMBER:
        return isfinite(*(double *)field = tl_as_number(value, NAN));
    case TL_CELL_TEXT:
        return (*(const char **)field = valid_text(value));
    case TL_CELL_NAME:
        *(const char **)field = valid_text(value);
        return valid_text(value) && value->size > 0 && value->size <= TL_MAX_NAME;
    case TL_CELL_REASON:
        return (*(tl_reason *)field = tl_reason_of(valid_text(value)));
    case TL_CELL_CAUSE:
        return read_enum(valid_text(value), tl_cause_names, TL_CAUSE_COUNT, field);
    case TL_CELL_CONTACT_STATE:
        return read_enum(valid_text(value), state_names, TL_COUNT(state_names), field);
    case TL_CELL_VECTOR:
        return read_numbers(value, 3, field);
    case TL_CELL_ROTATION:
        return read_rotation(value, field);
    case TL_CELL_ENTITY:
        return (*(tl_entity **)field = read_entity(codec, value));
    case TL_CELL_SPEC:
        return is_int_in_range(value, 0, (int64_t)codec->specs.count - 1) &&
               (*(tl_component_spec **)field = codec->specs.items[value->integer]);
    case TL_CELL_LIST:
    case TL_CELL_MAP:
        *(tl_value *)field = *value;
        return value->kind == (cell == TL_CELL_LIST ? TL_LIST : TL_MAP);
    default:
        return read_integer(cell, value, field);
    }
}

static const char *expected_text(tl_cell_type cell)
{
    static const char *const phrases[] = {[TL_CELL_FLAG] = "true or false",
                                          [TL_CELL_NUMBER] = "a finite number",
                                          [TL_CELL_TEXT] = "text",
                                          [TL_CELL_NAME] = "a name",
                                          [TL_CELL_REASON] = "a known reason",
                                          [TL_CELL_CAUSE] = "a known cause",
                                          [TL_CELL_CONTACT_STATE] = "a known contact state",
                                          [TL_CELL_VECTOR] = "three finite numbers",
                                          [TL_CELL_ROTATION] = "a unit quaternion",
                                          [TL_CELL_ENTITY] = "an entity of this room",
                                          [TL_CELL_SPEC] = "a row of `components`",
                                          [TL_CELL_LIST] = "a list",
                                          [TL_CELL_MAP] = "a map"};
    return phrases[cell] ? phrases[cell] : "a whole number within its range";
}

bool tl_row_read(tl_state_codec *codec, const tl_column *columns, const tl_value *map, void *row)
{
    if (map->kind != TL_MAP)
        return tl_codec_fail(codec, "it is not a map");
    EACH_MEMBER (given, map) {
        const tl_column *column = columns;
        while (column->name && strcmp(column->name, given->key.text) != 0)
            column++;
        if (!column->name || !valid_text(&given->key))
            return tl_codec_fail(codec, "%s is an unknown key", tl_quote(given->key.text).text);
        if (tl_get(map, column->name) != &given->value)
            return tl_codec_fail(codec, "`%s` is given twice", column->name);
        if (!tl_cell_read(codec, column->cell, &given->value, (char *)row + column->offset))
            return tl_codec_fail(codec, "`%s` must be %s", column->name,
                                 expected_text(column->cell));
    }
    for (const tl_column *column = columns; column->name; column++)
        if (column->required && !tl_get(map, column->name))
            return tl_codec_fail(codec, "`%s` is missing", column->name);
    return true;
}

bool tl_codec_check_keys(tl_state_codec *codec, const tl_record *record, const tl_value *keys,
                         tl_value *out)
{
    tl_checker checker = tl_checker_for(codec->world, NULL);
    return tl_check(&checker, record, TL_CHECK_WHOLE, keys, out) ||
           tl_codec_fail(codec, "%s", checker.error.message);
}

bool tl_check_name_list(tl_state_codec *codec, const char *key, const tl_value *names)
{
    const char *name;
    EACH_ITEM (item, names)
        if (!tl_cell_read(codec, TL_CELL_NAME, item, &name))
            return tl_codec_fail(codec, "`%s` must be a list of names", key);
    return true;
}
