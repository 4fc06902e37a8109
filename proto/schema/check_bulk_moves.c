/* The long lists of `moves`. They come every tick, so what is sound is only glanced at and never
 * copied. Anything else goes the ordinary way, which also words the fault. */
#include "schema/check.h"

#include <math.h>
#include <string.h>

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

/* Sets the top bit of some byte if one is NUL or is not ASCII. */
static uint32_t suspect_bits(uint32_t word)
{
    return word | (word - 0x01010101U);
}

static uint32_t suspect_bits_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return suspect_bits(word);
}

static bool is_ascii_without_nul(const uint8_t *bytes, uint32_t size)
{
    if (size < 4)
        return !(suspect_bits(bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16) & 0x808080U);
    /* Three words, which may overlap, cover most names. */
    uint32_t bits = suspect_bits_at(bytes) | suspect_bits_at(bytes + size / 2 - 2) |
                    suspect_bits_at(bytes + size - 4);
    for (uint32_t at = 4; size > 12 && at + 4 < size; at += 4)
        bits |= suspect_bits_at(bytes + at);
    return !(bits & 0x80808080U);
}

static bool is_sound_name(const tl_value *name)
{
    if (name->kind != TL_TEXT || name->size == 0 || name->size > TL_MAX_NAME ||
        name->text[0] == '$')
        return false;
    return is_ascii_without_nul(name->bytes, name->size) ||
           (!memchr(name->text, '\0', name->size) && tl_utf8_valid(name->text, name->size));
}

tl_value tl_check_names(const tl_key_path *site, const tl_type *type, const tl_value *value)
{
    bool sound = value->kind == TL_LIST && value->size <= type->max;
    for (uint32_t i = 0; sound && i < value->size; i++)
        sound = is_sound_name(&value->items[i]);
    return sound ? *value : tl_check_list(site, type, value);
}

static double number_in(const tl_value *item)
{
    return item->kind == TL_FLOAT ? item->number
           : item->kind == TL_INT ? (double)item->integer
                                  : NAN;
}

static tl_type one_of(const tl_type *numbers)
{
    return (tl_type){.form = TL_FORM_NUMBER, .min = numbers->min, .max = numbers->max};
}

tl_value tl_check_numbers(const tl_key_path *site, const tl_type *type, const tl_value *value)
{
    if (value->kind == TL_BYTES)
        return *value; /* their width is unknown until the entities have been counted */
    bool sound = value->kind == TL_LIST;
    for (uint32_t i = 0; sound && i < value->size; i++)
        sound = fabs(number_in(&value->items[i])) <= type->max;
    tl_type item = one_of(type);
    tl_type list = {.form = TL_FORM_LIST, .item = &item, .max = 3.0 * TL_MAX_ENTITIES};
    return sound ? *value : tl_check_list(site, &list, value);
}

/* Without an early exit, so that the compiler can use vector instructions. */
static bool all_within(const tl_value *packed, size_t total, double max)
{
    unsigned beyond = 0;
    if (packed->size == 4 * total) {
        for (size_t i = 0; i < total; i++)
            beyond |= !(fabsf(float32_at(packed->bytes, i)) <= (float)max);
    } else {
        for (size_t i = 0; i < total; i++)
            beyond |= !(fabs(float64_at(packed->bytes, i)) <= max);
    }
    return !beyond;
}

static void refuse_first_beyond(const tl_key_path *site, const tl_type *type,
                                const tl_value *packed, size_t total)
{
    tl_type item = one_of(type);
    for (uint32_t i = 0; i < total; i++) {
        tl_value number = tl_float(0);
        tl_numbers_read(packed, total, i, 1, &number.number);
        tl_key_path here = tl_key_path_item(site, i);
        if (tl_check_scalar(&here, &item, &number).kind != TL_FLOAT)
            return;
    }
}

void tl_check_numbers_per_entity(const tl_key_path *site, const tl_field *field,
                                 const tl_value *map, size_t count, size_t each)
{
    const tl_value *value = tl_get(map, field->name);
    tl_key_path here = tl_key_path_member(site, field->name);
    size_t total = count * each;
    if (value && value->kind == TL_LIST && value->size != total)
        tl_report_mismatch(&here, value, "%zu numbers: %zu for each of the entities", total, each);
    if (!value || value->kind != TL_BYTES || tl_is_invalid(value))
        return;
    if (value->size != 4 * total && value->size != 8 * total)
        tl_report_mismatch(&here, value, "%zu as float32 or %zu as float64", 4 * total, 8 * total);
    else if (!all_within(value, total, field->type->max))
        refuse_first_beyond(&here, field->type, value, total);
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
