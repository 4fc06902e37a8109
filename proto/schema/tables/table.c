/* Looking things up in the tables, and the types that several of them share. */
#include "schema/tables/table.h"

#include <string.h>

const tl_type tl_bool_type = {.form = TL_FORM_BOOL};
const tl_type tl_id_type = {.form = TL_FORM_INT, .least = INT32_MIN, .most = INT32_MAX};
const tl_type tl_seconds_type = {.form = TL_FORM_NUMBER, .most = TL_MAX_SECONDS};
const tl_type tl_metres_type = {.form = TL_FORM_NUMBER, .most = TL_MAX_LENGTH};
const tl_type tl_degrees_type = {
    .form = TL_FORM_NUMBER, .least = -TL_MAX_DEGREES, .most = TL_MAX_DEGREES};
const tl_type tl_position_type = {
    .form = TL_FORM_VECTOR, .least = -TL_MAX_COORDINATE, .most = TL_MAX_COORDINATE};
const tl_type tl_text_type = {.form = TL_FORM_TEXT};
const tl_type tl_name_type = {.form = TL_FORM_NAME};
const tl_type tl_entity_type = {.form = TL_FORM_ENTITY, .meaning = TL_MEANS_ENTITY};
const tl_type tl_script_type = {.form = TL_FORM_LUA, .lua = TL_LUA_SCRIPT};
const tl_type tl_scalar_type = {.form = TL_FORM_SCALAR};
const tl_type tl_vars_type = {.form = TL_FORM_MAP, .item = &tl_scalar_type, .most = TL_MAX_VARS};

static const tl_type condition = {.form = TL_FORM_LUA, .lua = TL_LUA_EXPRESSION};
static const tl_type action = {.form = TL_FORM_ACTION};

const tl_type tl_conditions_type = {
    .form = TL_FORM_LIST, .item = &condition, .most = TL_MAX_ITEMS, .lone = true};
const tl_type tl_reaction_type = {
    .form = TL_FORM_LIST, .item = &action, .most = TL_MAX_ITEMS, .lone = true};

static const char *const audiences[] = {"", "all", "near", "inside", "actor", "backend"};

const tl_type tl_audience_type = {.form = TL_FORM_CHOICE,
                                  TL_WORDS(audiences, TL_AUDIENCE_ALL, TL_AUDIENCE_BACKEND)};

tl_found tl_field_find(const tl_record *record, const tl_value *key)
{
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (field->name) {
            if (field->name_size == key->size && field->name[0] == key->text[0] &&
                memcmp(field->name, key->text, key->size) == 0)
                return (tl_found){.field = field};
            continue;
        }
        tl_found found = tl_field_find(field->type->record, key);
        if (found.field) {
            found.base += field->slot ? field->slot - 1 : 0;
            found.place |= field->type->place;
            return found;
        }
    }
    return (tl_found){0};
}

size_t tl_fields_list(const tl_record *record, uint8_t place, tl_found out[TL_MAX_FIELDS])
{
    size_t count = 0;
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (!field->name)
            count += tl_fields_list(field->type->record, place | field->type->place, out + count);
        else if (!(field->not_in & place))
            out[count++] = (tl_found){.field = field, .place = place};
    }
    return count;
}

const char *tl_word(const tl_type *choice, int index)
{
    const char *word;
    memcpy(&word, (const char *)choice->words + (size_t)index * choice->word_stride, sizeof word);
    return word;
}

int tl_word_index(const tl_type *choice, const char *word)
{
    for (int i = (int)choice->least, last = (int)choice->most; word && i <= last; i++) {
        const char *candidate = tl_word(choice, i);
        if (candidate[0] == word[0] && strcmp(candidate, word) == 0)
            return i;
    }
    return -1;
}
