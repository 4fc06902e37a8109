/* Checks the long lists of `moves`. They arrive in every tick, so a valid list is scanned quickly
 * and never copied. Any other list goes through the general checker, which reports the fault. */
#include "base/bytes.h"
#include "schema/check.h"

#include <math.h>

static float float32_at(const uint8_t *bytes, size_t index)
{
    uint32_t bits = tl_load_le32(bytes + 4 * index);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double float64_at(const uint8_t *bytes, size_t index)
{
    uint64_t bits = tl_load_le32(bytes + 8 * index) | (uint64_t)tl_load_le32(bytes + 8 * index + 4)
                                                          << 32;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static bool is_valid_name(const tl_value *name)
{
    if (name->kind != TL_TEXT || name->size == 0 || name->size > TL_MAX_NAME ||
        name->text[0] == '$')
        return false;
    return tl_is_ascii(name->text, name->size) ||
           (!memchr(name->text, '\0', name->size) && tl_utf8_valid(name->text, name->size));
}

tl_value tl_check_names(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    bool valid = value->kind == TL_LIST && value->size <= type->max;
    for (uint32_t i = 0; valid && i < value->size; i++)
        valid = is_valid_name(&value->items[i]);
    return valid ? *value : tl_check_list(path, type, value);
}

static double number_in(const tl_value *item)
{
    return item->kind == TL_FLOAT ? item->number
           : item->kind == TL_INT ? (double)item->integer
                                  : NAN;
}

tl_value tl_check_numbers(const tl_key_path *path, const tl_type *type, const tl_value *value)
{
    if (value->kind == TL_BYTES)
        return *value; /* The float width is unknown until the entities are counted. */
    bool valid = value->kind == TL_LIST;
    for (uint32_t i = 0; valid && i < value->size; i++)
        valid = fabs(number_in(&value->items[i])) <= type->max;
    tl_type item = {.form = TL_FORM_NUMBER, .min = type->min, .max = type->max};
    tl_type list = {.form = TL_FORM_LIST, .item = &item, .max = 3.0 * TL_MAX_ENTITIES};
    return valid ? *value : tl_check_list(path, &list, value);
}

/* The loops have no early exit, so that the compiler can vectorize them. */
static bool all_in_range(const tl_value *packed, size_t total, double max)
{
    unsigned out_of_range = 0;
    if (packed->size == 4 * total) {
        for (size_t i = 0; i < total; i++)
            out_of_range |= !(fabsf(float32_at(packed->bytes, i)) <= (float)max);
    } else {
        for (size_t i = 0; i < total; i++)
            out_of_range |= !(fabs(float64_at(packed->bytes, i)) <= max);
    }
    return !out_of_range;
}

static void report_first_out_of_range(const tl_key_path *path, const tl_type *type,
                                      const tl_value *packed, size_t total)
{
    for (uint32_t i = 0; i < total; i++) {
        tl_value number = tl_float(0);
        tl_numbers_read(packed, total, i, 1, &number.number);
        tl_key_path here = tl_key_path_item(path, i);
        if (tl_check_scalar(&here, type, &number).kind != TL_FLOAT)
            return;
    }
}

void tl_check_numbers_per_entity(const tl_key_path *path, const tl_field *field,
                                 const tl_value *map, size_t count, size_t per_entity)
{
    const tl_value *value = tl_get(map, field->name);
    tl_key_path here = tl_key_path_member(path, field->name);
    size_t total = count * per_entity;
    if (value && value->kind == TL_LIST && value->size != total)
        tl_report_mismatch(&here, value, "%zu numbers: %zu for each of the entities", total,
                           per_entity);
    if (!value || value->kind != TL_BYTES || tl_is_invalid(value))
        return;
    if (value->size != 4 * total && value->size != 8 * total)
        tl_report_mismatch(&here, value, "%zu as float32 or %zu as float64", 4 * total, 8 * total);
    else if (!all_in_range(value, total, field->type->max))
        report_first_out_of_range(&here, field->type, value, total);
}

void tl_numbers_read(const tl_value *numbers, size_t total, size_t first, size_t count, double *out)
{
    if (numbers->kind == TL_LIST) {
        for (size_t i = 0; i < count; i++)
            out[i] = number_in(&numbers->items[first + i]);
    } else if (numbers->size == 4 * total) {
        for (size_t i = 0; i < count; i++)
            out[i] = float32_at(numbers->bytes, first + i);
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = float64_at(numbers->bytes, first + i);
    }
}
