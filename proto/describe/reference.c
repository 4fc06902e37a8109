/* Generates docs/reference.md. */
#include "describe/describe.h"
#include "schema/events.h"

#include <stdio.h>

static void print_range(const tl_type *type)
{
    /* Larger bounds only keep arithmetic safe. docs/limits.md lists them. */
    enum { MAX_SHOWN = 1000 };
    if (type->min == type->max)
        printf(": %g", type->min);
    else if (type->max < MAX_SHOWN)
        printf(", %g to %g", type->min, type->max);
    else if (type->exclusive_min || (type->min > 0 && type->min < 1))
        printf(", above 0");
    else if (type->min >= 0)
        printf(", %g or more", type->min);
}

static void print_choices(const tl_type *type)
{
    if (type->choices == tl_event_specs) {
        printf("[event](#events) name");
        return;
    }
    for (int i = (int)type->min; i <= (int)type->max; i++)
        printf("%s`%s`",
               i == type->min   ? ""
               : i == type->max ? " or "
                                : ", ",
               tl_choice_name(type, i));
}

static void print_type(const tl_type *type)
{
    static const char *const forms[] = {[TL_FORM_BOOL] = "boolean",
                                        [TL_FORM_INT] = "integer",
                                        [TL_FORM_NUMBER] = "number",
                                        [TL_FORM_PERIOD] = "boolean or seconds",
                                        [TL_FORM_TEXT] = "text",
                                        [TL_FORM_NAME] = "name",
                                        [TL_FORM_ENTITY] = "entity name",
                                        [TL_FORM_LUA] = "Lua",
                                        [TL_FORM_CHOICE] = "",
                                        [TL_FORM_VECTOR] = "[x, y, z]",
                                        [TL_FORM_SCALE] = "number or [x, y, z]",
                                        [TL_FORM_POINT] = "point",
                                        [TL_FORM_ROTATION] = "[x, y, z, w]",
                                        [TL_FORM_INT_OR_FLOAT] = "number",
                                        [TL_FORM_SCALAR] = "number, text or boolean",
                                        [TL_FORM_DATA] = "anything",
                                        [TL_FORM_NAMES] = "list: ",
                                        [TL_FORM_NUMBERS] = "numbers or bytes",
                                        [TL_FORM_MAP] = "map: ",
                                        [TL_FORM_LIST] = "list: ",
                                        [TL_FORM_FLAGS] = "list: ",
                                        [TL_FORM_RECORD] = "",
                                        [TL_FORM_ACTION] = "[command](#reactions)"};
    if (type->or_false)
        printf(type->or_true ? "boolean or " : "false or ");
    printf("%s", type->allows_single ? "one or more: " : forms[type->form]);
    if (type->item)
        print_type(type->item);
    else if (type->record)
        printf("[%s](#%s)", type->record->name, type->record->name);
    else if (type->form == TL_FORM_CHOICE)
        print_choices(type);
    else if (type->form == TL_FORM_LUA)
        printf(type->lua == TL_LUA_SCRIPT ? " script" : " expression");
    else if (type->form == TL_FORM_INT || type->form == TL_FORM_NUMBER ||
             type->form == TL_FORM_VECTOR || type->form == TL_FORM_SCALE)
        print_range(type);
}

static void print_value(const tl_value *value)
{
    if (value->kind == TL_BOOL)
        printf(value->boolean ? "true" : "false");
    else if (value->kind == TL_FLOAT)
        printf("%g", value->number);
    else if (value->kind == TL_TEXT)
        printf("`%s`", value->text);
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++) {
        printf(i ? ", " : "[");
        print_value(&value->items[i]);
        printf("%s", i + 1 == value->size ? "]" : "");
    }
}

static void print_row(tl_arena *arena, const tl_field *field)
{
    tl_value default_value = tl_field_default(arena, field);
    printf("| `%s` | ", field->name);
    print_type(field->type);
    printf(" | %s", tl_is_required(field) ? "required"
                    : field->default_doc  ? field->default_doc
                                          : "");
    print_value(&default_value);
    printf(" | %s%s |\n", field->doc, field->flags & TL_BACKEND_ONLY ? " Backends only." : "");
}

/* Prints a table of the record's fields. Entity keys that a command accepts are only named. */
static void print_fields(tl_arena *arena, const tl_record *record)
{
    tl_field_match rows[TL_MAX_FIELDS];
    size_t count = tl_fields_list(record, 0, rows), direct = 0;
    while (direct < count && !rows[direct].used_in)
        direct++;
    if (direct > 0)
        printf("\n| key | type | default | meaning |\n|---|---|---|---|\n");
    for (size_t i = 0; i < direct; i++)
        print_row(arena, rows[i].field);
    for (size_t i = direct; i < count; i++)
        printf("%s`%s`%s", i == direct ? "\nIt takes these keys of an [entity](#entity): " : "",
               rows[i].field->name, i + 1 == count ? ".\n" : ", ");
}

/* Prints the record and those it contains, skipping any whose name is already in `printed`. */
static void print_records(tl_arena *arena, const tl_record *record, tl_value *printed)
{
    if (tl_get(printed, record->name))
        return;
    tl_map_add(arena, printed, record->name, tl_null());
    printf("\n### %s\n\n%s\n", record->name, record->doc);
    print_fields(arena, record);
    tl_field_match rows[TL_MAX_FIELDS];
    for (size_t i = 0, count = tl_fields_list(record, 0, rows); i < count; i++) {
        const tl_type *type = rows[i].field->type;
        type = type->item ? type->item : type;
        if (type->record)
            print_records(arena, type->record, printed);
    }
}

static void print_shapes(void)
{
    printf("\n## Shapes\n\n| `shape` | needs | |\n|---|---|---|\n");
    for (size_t i = TL_SHAPE_POINT; i < TL_COUNT(tl_shapes); i++) {
        const tl_shape_spec *shape = &tl_shapes[i];
        printf("| `%s` |", shape->name);
        for (size_t k = 0; k < TL_COUNT(shape->needs) && shape->needs[k]; k++)
            printf("%s `%s`", k ? "," : "", shape->needs[k]);
        printf(" | %s |\n", shape->doc);
    }
}

static void print_reactions(tl_arena *arena)
{
    printf(
        "\n## Reactions\n\nA reaction is a list of [commands](#commands). Any value in one may be\n"
        "`{lua: EXPRESSION}`, and an entity may be `$self`, `$object`, `$collider` or `$target`, "
        "each\nwith an optional `/child`. %s\n",
        tl_action_keys.doc);
    print_fields(arena, &tl_action_keys);
}

static void print_commands(tl_arena *arena)
{
    printf("\n## Commands\n\nA backend must give `entity`, except to `emit` and to a graph without "
           "`per`. A player may\n"
           "leave it out, and so may a reaction. %s\n",
           tl_command_keys.doc);
    print_fields(arena, &tl_command_keys);
    for (size_t i = 0; i < TL_COUNT(tl_ops); i++) {
        const tl_record *record = &tl_ops[i].record;
        printf("\n### op: %s\n\n%s%s%s\n", record->name, record->doc,
               tl_ops[i].for_players ? " Players may send it." : "",
               i < TL_ACTION_OP_COUNT ? "" : " Not for reactions or scripts.");
        print_fields(arena, record);
    }
}

static void print_message(const char *prefix, const tl_event_spec *spec)
{
    static const char *const types[] = {[TL_AS_TEXT] = "text",
                                        [TL_AS_BOOL] = "boolean",
                                        [TL_AS_INT32] = "integer",
                                        [TL_AS_UINT32] = "integer",
                                        [TL_AS_UINT64] = "integer",
                                        [TL_AS_NUMBER] = "number",
                                        [TL_AS_VECTOR] = "[x, y, z]",
                                        [TL_AS_REASON] = "text",
                                        [TL_AS_STATUS] = "[code](#error-codes)",
                                        [TL_AS_VALUE] = "any",
                                        [TL_AS_DETAIL] = "in `details`"};
    printf("\n### %s%s\n\n%s\n\n| field | type | meaning |\n|---|---|---|\n", prefix, spec->name,
           spec->doc);
    for (const tl_event_field *const *field = spec->fields; *field; field++) {
        bool marked =
            (*field)->optional && (*field)->type != TL_AS_REASON && (*field)->type != TL_AS_DETAIL;
        printf("| `%s`%s | %s | %s |\n", (*field)->name, marked ? "?" : "", types[(*field)->type],
               (*field)->doc);
    }
}

static void print_events(void)
{
    printf("\n## Events\n\nEach has `ev` and `tick`, and all but replies have `seq`, which counts "
           "a room's events from 1.\n"
           "For backends, those also have `unix_time`, in seconds since 1970.\n"
           "A field marked ? is left out where it does not apply. In C, a field that is \"in "
           "`details`\" is\n"
           "found in that map of `tl_event`; on the wire it is an ordinary field.\n");
    for (size_t i = TL_EVENT_UNKNOWN + 1; i < TL_COUNT(tl_event_specs); i++)
        print_message("ev: ", &tl_event_specs[i]);
    printf("\n## Maps within events\n");
    for (size_t i = 0; i < TL_COUNT(tl_snapshot_row_specs); i++)
        print_message("", &tl_snapshot_row_specs[i]);
}

static void print_statuses(void)
{
#define ROW(id, name, doc) {name, doc},
    static const char *const rows[][2] = {TL_STATUSES(ROW)};
    printf("\n## Error codes\n\n| `code` | meaning |\n|---|---|\n");
    for (size_t i = TL_ERR_UNKNOWN + 1; i < TL_COUNT(rows); i++)
        printf("| `%s` | %s |\n", rows[i][0], rows[i][1]);
}

void tl_print_reference(tl_arena *arena)
{
    printf(
        "<!-- Made from the tables in proto/schema by: cmake --build build --target docs -->\n"
        "# Reference\n\n[World keys](#world-keys) · [Shapes](#shapes) · [Reactions](#reactions) ·\n"
        "[Commands](#commands) · [Events](#events) · [Error codes](#error-codes)\n\n"
        "Lengths are in metres and times in seconds. A name is 1 to %d bytes of UTF-8. \"One or "
        "more\" is a\nlist, or a single item without brackets. [World files](world-files.md) "
        "explains prefabs and errors,\nand [Limits](limits.md) has the upper bounds.\n\n## World "
        "keys\n",
        TL_MAX_NAME);
    tl_value printed = tl_map();
    print_records(arena, &tl_world_keys, &printed);
    print_shapes();
    print_reactions(arena);
    print_commands(arena);
    print_events();
    print_statuses();
}
