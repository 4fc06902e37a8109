/* Reads checked values into structs, using the member offsets in the tables. */
#include "schema/check.h"

static void store_flags(const tl_type *type, uint64_t bits, void *at)
{
    if (type->item->max < 32)
        *(uint32_t *)at = (uint32_t)bits;
    else
        *(uint64_t *)at = bits;
}

static void store_number(const tl_type *type, double number, void *at)
{
    switch (type->form) {
    case TL_FORM_BOOL:
        *(bool *)at = number != 0;
        break;
    case TL_FORM_INT:
    case TL_FORM_CHOICE:
        *(uint32_t *)at = (uint32_t)(int64_t)number;
        break;
    case TL_FORM_FLAGS:
        store_flags(type, (uint64_t)number, at);
        break;
    case TL_FORM_SCALE:
        *(tl_vec3 *)at = (tl_vec3){number, number, number};
        break;
    default:
        *(double *)at = number;
    }
}

static void store_defaults(const tl_record *record, char *out)
{
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        char *at = out + (field->value_at ? field->value_at - 1 : 0);
        if (!field->name && !field->type->used_in)
            store_defaults(field->type->record, at);
        else if (field->value_at && field->default_number != 0)
            store_number(field->type, field->default_number, at);
        else if (field->value_at && field->default_text)
            *(const char **)at = field->default_text;
    }
}

static size_t item_size(const tl_type *item)
{
    switch (item->form) {
    case TL_FORM_RECORD:
        return item->record->size;
    case TL_FORM_ACTION:
        return sizeof(tl_action);
    case TL_FORM_POINT:
    case TL_FORM_VECTOR:
        return sizeof(tl_vec3);
    case TL_FORM_NUMBER:
        return sizeof(double);
    default:
        return sizeof(const char *);
    }
}

static void read_list(const tl_type *item, const tl_value *list, void *at, tl_arena *arena)
{
    size_t size = item_size(item);
    char *items = tl_arena_alloc(arena, list->size * size);
    for (uint32_t i = 0; items && i < list->size; i++)
        tl_read_value(item, &list->items[i], items + i * size, arena);
    /* Every list struct has the same layout as tl_texts: `items`, then `count`. */
    tl_texts read = {(const char *const *)(void *)items, items ? list->size : 0};
    memcpy(at, &read, sizeof read);
}

static void read_action(const tl_value *value, tl_action *out, tl_arena *arena)
{
    *out = (tl_action){.command = tl_located_at(tl_map(), value)};
    tl_member *members = tl_arena_alloc(arena, value->size * sizeof *members);
    for (uint32_t i = 0; members && i < value->size; i++) {
        const tl_member *member = &value->members[i];
        const tl_field *field = tl_field_find(&tl_action_keys, &member->key).field;
        const char *lua = tl_as_text(tl_inline_lua_source(&member->value));
        if (!field)
            members[out->command.size++] = *member;
        else if (!lua)
            tl_read_value(field->type, &member->value, (char *)out + field->value_at - 1, arena);
        else if (field->value_at == TL_MEMBER_AT(tl_action, delay))
            out->delay_lua = lua;
        else
            out->timer_lua = lua;
    }
    out->command.members = members;
}

static double number_at(const tl_value *list, uint32_t index)
{
    return index < list->size ? tl_as_number(&list->items[index], 0) : 0;
}

static uint64_t flags_in(const tl_type *type, const tl_value *list)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < list->size; i++) {
        int index = tl_choice_index(type->item, list->items[i].text);
        bits |= index < 0 ? 0 : UINT64_C(1) << index;
    }
    return bits;
}

void tl_read_value(const tl_type *type, const tl_value *value, void *at, tl_arena *arena)
{
    switch (type->form) {
    case TL_FORM_BOOL:
        *(bool *)at = value->boolean;
        break;
    case TL_FORM_PERIOD:
        *(double *)at = value->kind != TL_BOOL ? tl_as_number(value, 0) : value->boolean ? 0 : -1;
        break;
    case TL_FORM_TEXT:
    case TL_FORM_NAME:
    case TL_FORM_ENTITY:
    case TL_FORM_LUA:
        *(const char **)at = value->text;
        break;
    case TL_FORM_CHOICE:
        store_number(type, tl_choice_index(type, value->text), at);
        break;
    case TL_FORM_INT:
    case TL_FORM_NUMBER:
    case TL_FORM_SCALE:
    case TL_FORM_VECTOR:
    case TL_FORM_POINT:
        if (value->kind == TL_LIST)
            *(tl_vec3 *)at =
                (tl_vec3){number_at(value, 0), number_at(value, 1), number_at(value, 2)};
        else
            store_number(type, tl_as_number(value, 0), at);
        break;
    case TL_FORM_ROTATION:
        *(tl_quat *)at = (tl_quat){number_at(value, 0), number_at(value, 1), number_at(value, 2),
                                   number_at(value, 3)};
        break;
    case TL_FORM_LIST:
        read_list(type->item, value, at, arena);
        break;
    case TL_FORM_FLAGS:
        store_flags(type, flags_in(type, value), at);
        break;
    case TL_FORM_RECORD:
        tl_read_struct(type->record, value, at, arena);
        break;
    case TL_FORM_ACTION:
        read_action(value, at, arena);
        break;
    default:
        *(const tl_value **)at = value;
    }
}

void tl_read_struct(const tl_record *record, const tl_value *value, void *out, tl_arena *arena)
{
    memset(out, 0, record->size);
    store_defaults(record, out);
    for (uint32_t i = 0; value && value->kind == TL_MAP && i < value->size; i++) {
        const tl_value *given = &value->members[i].value;
        tl_field_match match = tl_field_find(record, &value->members[i].key);
        const tl_field *field = match.field;
        if (!field || !field->value_at || match.used_in ||
            (given->kind == TL_NULL && !(field->flags & TL_NULLABLE)))
            continue;
        char *base = (char *)out + match.base_offset;
        if (field->present_at)
            *(bool *)(base + field->present_at - 1) = true;
        if (field->flags & TL_KEEP_AS_VALUE)
            *(const tl_value **)(base + field->value_at - 1) = given;
        else
            tl_read_value(field->type, given, base + field->value_at - 1, arena);
    }
}
