/* Looks up fields and choices in the tables, and defines the types that several tables share. */
#include "schema/fields.h"

#include "base/bytes.h"

const tl_type tl_bool_type = {.form = TL_FORM_BOOL};
const tl_type tl_id_type = {.form = TL_FORM_INT, .min = INT32_MIN, .max = INT32_MAX};
const tl_type tl_seconds_type = {.form = TL_FORM_NUMBER, .max = TL_MAX_SECONDS};
static const char *const clocks[] = {"game", "real"};
const tl_type tl_clock_type = {
    .form = TL_FORM_CHOICE, .is_literal = true, TL_CHOICES(clocks, 0, 1)};
const tl_type tl_metres_type = {.form = TL_FORM_NUMBER, .max = TL_MAX_LENGTH};
const tl_type tl_degrees_type = {
    .form = TL_FORM_NUMBER, .min = -TL_MAX_DEGREES, .max = TL_MAX_DEGREES};
const tl_type tl_position_type = {
    .form = TL_FORM_VECTOR, .min = -TL_MAX_COORDINATE, .max = TL_MAX_COORDINATE};
const tl_type tl_text_type = {.form = TL_FORM_TEXT};
const tl_type tl_name_type = {.form = TL_FORM_NAME};
const tl_type tl_entity_type = {.form = TL_FORM_ENTITY, .meaning = TL_MEANS_ENTITY};
const tl_type tl_script_type = {.form = TL_FORM_LUA, .lua = TL_LUA_SCRIPT};
const tl_type tl_scalar_type = {.form = TL_FORM_SCALAR};
const tl_type tl_vars_type = {.form = TL_FORM_MAP, .item = &tl_scalar_type, .max = TL_MAX_VARS};

static const tl_type condition = {.form = TL_FORM_LUA, .lua = TL_LUA_EXPRESSION};
static const tl_type action = {.form = TL_FORM_ACTION};

const tl_type tl_conditions_type = {
    .form = TL_FORM_LIST, .item = &condition, .max = TL_MAX_ITEMS, .allows_single = true};
const tl_type tl_reaction_type = {
    .form = TL_FORM_LIST, .item = &action, .max = TL_MAX_ITEMS, .allows_single = true};

static const char *const audiences[] = {"all", "near", "team", "inside", "actor", "backend"};
enum { LAST_AUDIENCE = TL_COUNT(audiences) - 1 };
static const tl_type audience = {.form = TL_FORM_CHOICE, TL_CHOICES(audiences, 0, LAST_AUDIENCE)};

/* An empty list is refused, because it could mean either nobody or the default. */
const tl_type tl_audience_type = {
    .form = TL_FORM_FLAGS, .item = &audience, .min = 1, .max = TL_MAX_ITEMS, .allows_single = true};

tl_field_match tl_field_find(const tl_record *record, const tl_value *key)
{
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (field->name) {
            if (field->name_size == key->size && field->name[0] == key->text[0] &&
                tl_same_bytes(field->name, key->text, key->size))
                return (tl_field_match){.field = field};
            continue;
        }
        tl_field_match found = tl_field_find(field->type->record, key);
        if (found.field) {
            found.base_offset += field->value_at ? field->value_at - 1 : 0;
            found.used_in |= field->type->used_in;
            return found;
        }
    }
    return (tl_field_match){0};
}

size_t tl_fields_list(const tl_record *record, uint8_t used_in, tl_field_match out[TL_MAX_FIELDS])
{
    size_t count = 0;
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (!field->name)
            count +=
                tl_fields_list(field->type->record, used_in | field->type->used_in, out + count);
        else if (!(field->not_in & used_in))
            out[count++] = (tl_field_match){.field = field, .used_in = used_in};
    }
    return count;
}

const char *tl_choice_name(const tl_type *choice, int index)
{
    const char *word;
    memcpy(&word, (const char *)choice->choices + (size_t)index * choice->choice_stride,
           sizeof word);
    return word;
}

int tl_choice_index(const tl_type *choice, const char *word)
{
    for (int i = (int)choice->min, last = (int)choice->max; word && i <= last; i++) {
        const char *candidate = tl_choice_name(choice, i);
        if (candidate[0] == word[0] && strcmp(candidate, word) == 0)
            return i;
    }
    return -1;
}
