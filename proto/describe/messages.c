/* Describes the commands and events as JSON, from which sdk/generate makes each SDK's types. A type
 * is written as in tl_event_field's `sdk_type`, and a choice as its names joined by |. */
#include "describe/describe.h"
#include "schema/events.h"

#include <stdio.h>

typedef struct catalog {
    tl_arena *arena;
    tl_value records, seen; /* the records in commands, innermost first, and their names */
} catalog;

static tl_value named_map(tl_arena *arena, const char *name, const char *doc)
{
    tl_value map = tl_map();
    tl_map_add(arena, &map, "name", tl_text(name));
    tl_map_add(arena, &map, "doc", tl_text(doc));
    return map;
}

static tl_value with_type(tl_arena *arena, tl_value field, const char *type, bool required)
{
    tl_map_add(arena, &field, "type", tl_text(type));
    tl_map_add(arena, &field, "required", tl_bool(required));
    return field;
}

static tl_value events_of(tl_arena *arena, const tl_event_spec *specs, size_t count)
{
    static const char *const types[] = {
        [TL_AS_TEXT] = "text",      [TL_AS_BOOL] = "boolean",   [TL_AS_INT32] = "integer",
        [TL_AS_UINT32] = "integer", [TL_AS_UINT64] = "integer", [TL_AS_NUMBER] = "number",
        [TL_AS_VECTOR] = "vector",  [TL_AS_REASON] = "text",    [TL_AS_STATUS] = "text",
        [TL_AS_VALUE] = "any",      [TL_AS_DETAIL] = "any"};
    tl_value events = tl_list();
    for (const tl_event_spec *spec = specs; spec < specs + count; spec++) {
        tl_value event = named_map(arena, spec->name, spec->doc), fields = tl_list();
        for (const tl_event_field *const *at = spec->fields; *at; at++) {
            const tl_event_field *field = *at;
            tl_list_add(arena, &fields,
                        with_type(arena, named_map(arena, field->name, field->doc),
                                  field->sdk_type ? field->sdk_type : types[field->type],
                                  !field->optional));
        }
        tl_map_add(arena, &event, "fields", fields);
        tl_list_add(arena, &events, event);
    }
    return events;
}

static const char *join_choices(tl_arena *arena, const tl_type *choice)
{
    const char *choices = tl_choice_name(choice, (int)choice->min);
    for (int i = (int)choice->min + 1; i <= (int)choice->max; i++)
        choices = tl_concat(arena, tl_concat(arena, choices, "|"), tl_choice_name(choice, i));
    return choices;
}

static tl_value fields_of(catalog *all, const tl_record *record, uint8_t used_in, bool is_patch);

static const char *add_record(catalog *all, const tl_type *type)
{
    const char *name = tl_concat(all->arena, type->record->name, "_keys");
    if (!tl_get(&all->seen, name)) {
        tl_map_add(all->arena, &all->seen, name, tl_null());
        tl_value record = named_map(all->arena, name, type->record->doc);
        tl_map_add(all->arena, &record, "fields",
                   fields_of(all, type->record, type->used_in, true));
        tl_list_add(all->arena, &all->records, record);
    }
    return name;
}

static const char *type_of(catalog *all, const tl_type *type)
{
    switch (type->form) {
    case TL_FORM_BOOL:
        return "boolean";
    case TL_FORM_INT:
        return "integer";
    case TL_FORM_NUMBER:
    case TL_FORM_INT_OR_FLOAT:
        return "number";
    case TL_FORM_PERIOD:
        return "period";
    case TL_FORM_TEXT:
    case TL_FORM_NAME:
    case TL_FORM_ENTITY:
    case TL_FORM_LUA:
        return "text";
    case TL_FORM_CHOICE:
        return type->choices == tl_event_specs ? "kind" : join_choices(all->arena, type);
    case TL_FORM_VECTOR:
        return "vector";
    case TL_FORM_SCALE:
        return "scale";
    case TL_FORM_POINT:
        return "number[]";
    case TL_FORM_ROTATION:
        return "rotation";
    case TL_FORM_SCALAR:
        return "scalar";
    case TL_FORM_DATA:
        return "any";
    case TL_FORM_NUMBERS:
        return "numbers";
    case TL_FORM_MAP:
        return tl_concat(all->arena, type_of(all, type->item), "{}");
    case TL_FORM_NAMES:
    case TL_FORM_LIST:
    case TL_FORM_FLAGS:
        return tl_concat(all->arena, type_of(all, type->item), "[]");
    case TL_FORM_RECORD:
        return add_record(all, type);
    case TL_FORM_ACTION: /* Any value in an action may be a {lua: ...}. */
        return "any{}";
    }
    return "any";
}

/* In a patch no key is required, because a prefab may supply it, and null removes a key. */
static tl_value fields_of(catalog *all, const tl_record *record, uint8_t used_in, bool is_patch)
{
    tl_field_match rows[TL_MAX_FIELDS];
    tl_value fields = tl_list();
    for (size_t i = 0, count = tl_fields_list(record, used_in, rows); i < count; i++) {
        const tl_field *field = rows[i].field;
        if (strcmp(field->name, "op") == 0)
            continue;
        bool patches = (is_patch || rows[i].used_in) && !(field->flags & TL_REQUIRED_IN_PATCH);
        const char *type = tl_concat(all->arena, type_of(all, field->type),
                                     patches || field->flags & TL_NULLABLE ? "?" : "");
        tl_list_add(all->arena, &fields,
                    with_type(all->arena, named_map(all->arena, field->name, field->doc), type,
                              tl_is_required(field) && !patches));
    }
    return fields;
}

static tl_value commands_of(catalog *all)
{
    tl_value commands = tl_list();
    for (tl_op op = 0; op < TL_OP_COUNT; op++) {
        if (op == TL_OP_HELLO ||
            op == TL_OP_STEP) /* The SDK sends `hello`, and servers refuse `step`. */
            continue;
        tl_command_record_storage parts;
        tl_record whole = tl_command_record(op, false, &parts);
        tl_value command = named_map(all->arena, tl_ops[op].record.name, tl_ops[op].record.doc);
        tl_map_add(all->arena, &command, "fields", fields_of(all, &whole, 0, false));
        tl_list_add(all->arena, &commands, command);
    }
    return commands;
}

void tl_print_messages(tl_arena *arena)
{
    catalog all = {arena, tl_list(), tl_map()};
    tl_value top = tl_map(), codes = tl_list();
#define ADD_CODE(id, name, doc) tl_list_add(arena, &codes, tl_text(name));
    TL_STATUSES(ADD_CODE)
    tl_map_add(arena, &top, "codes", codes);
    tl_map_add(arena, &top, "rows",
               events_of(arena, tl_snapshot_row_specs, TL_COUNT(tl_snapshot_row_specs)));
    tl_map_add(arena, &top, "events",
               events_of(arena, tl_event_specs + 1, TL_EVENT_KIND_COUNT - 1));
    tl_map_add(arena, &top, "commands", commands_of(&all));
    tl_map_add(arena, &top, "records", all.records);
    tl_print_json(&top);
    printf("\n");
}
