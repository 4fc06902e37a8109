/* docs/world.schema.json, in draft 7, which editors know best. It must never object to a file that
 * loads, so it leaves to `tripline check` whatever depends on prefabs or on other keys. */
#include "describe/json_schema.h"

#include <stdio.h>
#include <tripline/formats.h>

typedef struct context {
    uint8_t used_in;
    bool patch, in_reaction;
} context;

tl_value tl_schema_any_of(schema_builder *m, tl_value first, tl_value second)
{
    const tl_value *inner = tl_get(&first, "anyOf");
    tl_value options = inner ? *inner : list_of(m, first);
    tl_list_add(m->arena, &options, second);
    return only(m, "anyOf", options);
}

tl_value tl_schema_ref(schema_builder *m, const char *name)
{
    return only(m, "$ref", tl_text(tl_concat(m->arena, m->home, name)));
}

/* True the first time, when the caller must make the definition. Definitions hold one another. */
static bool start(schema_builder *m, const char *name)
{
    bool fresh = !tl_get(&m->started, name);
    if (fresh)
        put(m, &m->started, name, tl_null());
    return fresh;
}

static tl_value literal_of(schema_builder *m, const tl_type *type, context c);
static tl_value schema_of(schema_builder *m, const tl_type *type, context c);

static tl_value property_of(schema_builder *m, const tl_field *field, context c)
{
    tl_value schema = schema_of(m, field->type, c);
    if (field->flags & TL_NULLABLE || !tl_is_required(field) ||
        (c.patch && field->flags & TL_REQUIRED))
        schema = tl_schema_any_of(m, schema, typed(m, "null"));
    else if (tl_get(&schema, "$ref")) /* draft 7 ignores what stands beside one */
        schema = only(m, "allOf", list_of(m, schema));
    tl_value initial = tl_field_default(m->arena, field);
    put(m, &schema, "description", tl_text(field->doc));
    if (initial.kind != TL_NULL)
        put(m, &schema, "default", initial);
    return schema;
}

static tl_value object_of(schema_builder *m, const tl_record *record, context c)
{
    tl_value properties = tl_map(), required = tl_list(), object = typed(m, "object");
    tl_field_match rows[TL_MAX_FIELDS];
    for (size_t i = 0, count = tl_fields_list(record, c.used_in, rows); i < count; i++) {
        const tl_field *field = rows[i].field;
        context inner = {.patch = c.patch || rows[i].used_in, .in_reaction = c.in_reaction};
        if (field->flags & TL_NOT_BUILT)
            continue;
        put(m, &properties, field->name, property_of(m, field, inner));
        if (field->flags & (inner.patch ? TL_REQUIRED_IN_PATCH : TL_REQUIRED))
            tl_list_add(m->arena, &required, tl_text(field->name));
    }
    put(m, &object, "additionalProperties", tl_bool(false));
    if (required.size > 0)
        put(m, &object, "required", required);
    put(m, &object, "properties", properties);
    return object;
}

static tl_value record_of(schema_builder *m, const tl_type *type, context c)
{
    const char *base = type->used_in == TL_IN_CHILD    ? "child"
                       : type->used_in == TL_IN_PREFAB ? "prefab"
                                                       : type->record->name;
    const char *name = tl_concat(m->arena, base, c.in_reaction ? "_in_reaction" : "");
    c.used_in = type->used_in;
    if (start(m, name))
        put(m, &m->definitions, name, object_of(m, type->record, c));
    return tl_schema_ref(m, name);
}

static tl_value words_of(schema_builder *m, const tl_type *choice)
{
    tl_value choices = tl_list();
    for (int i = (int)choice->min; i <= (int)choice->max; i++)
        tl_list_add(m->arena, &choices, tl_text(tl_choice_name(choice, i)));
    return only(m, "enum", choices);
}

static tl_value having_op(schema_builder *m, tl_value op)
{
    tl_value schema = only(m, "properties", only(m, "op", op));
    put(m, &schema, "required", list_of(m, tl_text("op")));
    return schema;
}

static tl_value action(schema_builder *m)
{
    if (!start(m, "action"))
        return tl_schema_ref(m, "action");
    tl_value cases = tl_list();
    for (int op = 0; op < TL_ACTION_OP_COUNT; op++) {
        tl_command_record_storage parts;
        tl_record record = tl_command_record((tl_op)op, true, &parts);
        tl_value branch =
            only(m, "if", having_op(m, only(m, "const", tl_text(tl_op_name((tl_op)op)))));
        put(m, &branch, "then", object_of(m, &record, (context){.in_reaction = true}));
        tl_list_add(m->arena, &cases, branch);
    }
    tl_type ops = tl_op_type;
    ops.max = TL_ACTION_OP_COUNT - 1;
    tl_value schema = having_op(m, tl_schema_any_of(m, words_of(m, &ops), tl_schema_ref(m, "lua")));
    put(m, &schema, "type", tl_text("object"));
    put(m, &schema, "allOf", cases);
    put(m, &m->definitions, "action", schema);
    return tl_schema_ref(m, "action");
}

static tl_value number_of(schema_builder *m, const tl_type *type)
{
    tl_value schema = typed(m, type->form == TL_FORM_INT ? "integer" : "number");
    put(m, &schema, type->exclusive_min ? "exclusiveMinimum" : "minimum", tl_float(type->min));
    put(m, &schema, "maximum", tl_float(type->max));
    return schema;
}

static tl_value array_of(schema_builder *m, tl_value item, double fewest, double max)
{
    tl_value schema = typed(m, "array");
    put(m, &schema, "items", item);
    if (fewest > 0)
        put(m, &schema, "minItems", tl_int((int64_t)fewest));
    put(m, &schema, "maxItems", tl_int((int64_t)max));
    return schema;
}

static tl_value or_lua(schema_builder *m, tl_value schema, context c)
{
    return c.in_reaction ? tl_schema_any_of(m, schema, tl_schema_ref(m, "lua")) : schema;
}

static tl_value numbers_of(schema_builder *m, const tl_type *type, context c, double fewest,
                           double max)
{
    return array_of(m, or_lua(m, number_of(m, type), c), fewest, max);
}

static tl_value items_of(schema_builder *m, const tl_type *type, context c)
{
    c.patch = false;
    tl_value list = array_of(m, schema_of(m, type->item, c), 0, type->max);
    return type->allows_single ? tl_schema_any_of(m, literal_of(m, type->item, c), list) : list;
}

static tl_value map_of(schema_builder *m, const tl_type *type, context c)
{
    tl_value schema = typed(m, "object");
    put(m, &schema, "additionalProperties",
        tl_schema_any_of(m, schema_of(m, type->item, c), typed(m, "null")));
    return schema;
}

static tl_value literal_of(schema_builder *m, const tl_type *type, context c)
{
    switch (type->form) {
    case TL_FORM_BOOL:
        return typed(m, "boolean");
    case TL_FORM_INT:
    case TL_FORM_NUMBER:
        return number_of(m, type);
    case TL_FORM_INT_OR_FLOAT:
        return typed(m, "number");
    case TL_FORM_PERIOD:
        return tl_schema_any_of(m, typed(m, "boolean"), number_of(m, type));
    case TL_FORM_CHOICE:
        return words_of(m, type);
    case TL_FORM_VECTOR:
        return numbers_of(m, type, c, 3, 3);
    case TL_FORM_SCALE:
        return tl_schema_any_of(m, number_of(m, type), numbers_of(m, type, c, 3, 3));
    case TL_FORM_POINT:
        return numbers_of(m, type, c, 2, 3);
    case TL_FORM_ROTATION:
        return numbers_of(m, type, c, 4, 4);
    case TL_FORM_NUMBERS:
        return numbers_of(m, type, c, 0, 3.0 * TL_MAX_ENTITIES);
    case TL_FORM_DATA:
        return tl_map();
    case TL_FORM_MAP:
        return map_of(m, type, c);
    case TL_FORM_NAMES:
    case TL_FORM_LIST:
    case TL_FORM_FLAGS:
        return items_of(m, type, c);
    case TL_FORM_RECORD:
        return record_of(m, type, c);
    case TL_FORM_ACTION:
        return action(m);
    default:
        return tl_schema_ref(m, "scalar"); /* to an editor, the name 007 looks like a number */
    }
}

static tl_value schema_of(schema_builder *m, const tl_type *type, context c)
{
    return or_lua(m, literal_of(m, type, c), c);
}

static void define_basics(schema_builder *m)
{
    const tl_field source[] = {{TL_KEY("lua", tl_conditions_type.item), .flags = TL_REQUIRED,
                                .doc = "An expression, worked out when the command runs."}};
    tl_value scalar = tl_schema_any_of(
        m, tl_schema_any_of(m, typed(m, "string"), typed(m, "number")), typed(m, "boolean"));
    put(m, &m->definitions, "scalar", scalar);
    put(m, &m->definitions, "lua", object_of(m, &(tl_record){TL_FIELDS(source)}, (context){0}));
}

static void print_compact(const tl_value *value)
{
    tl_buffer line = {0};
    tl_json_write(&line, value);
    printf("%.*s", (int)line.size, line.bytes);
    tl_buffer_release(&line);
}

/* A line for each key of a record, so that a change to the tables makes a short diff. */
static void print(const tl_value *value, int indent)
{
    bool is_map = value->kind == TL_MAP;
    const tl_value *description = tl_get(value, "description");
    bool opens = is_map ? !tl_as_text(description) && !tl_get(value, "anyOf")
                        : value->kind == TL_LIST && tl_get(value->items, "if");
    if (!opens || value->size == 0) {
        print_compact(value);
        return;
    }
    for (uint32_t i = 0; i < value->size; i++) {
        printf("%s\n%*s", i ? "," : is_map ? "{" : "[", indent + 1, "");
        if (is_map)
            printf("\"%s\": ", value->members[i].key.text);
        print(is_map ? &value->members[i].value : &value->items[i], indent + 1);
    }
    printf("\n%*s%s", indent, "", is_map ? "}" : "]");
}

void tl_print_schema(const tl_value *schema)
{
    print(schema, 0);
    printf("\n");
}

schema_builder tl_schema_builder_create(tl_arena *arena, const char *home)
{
    schema_builder m = {arena, home, tl_map(), tl_map()};
    define_basics(&m);
    return m;
}

tl_value tl_schema_of_record(schema_builder *m, const tl_record *record)
{
    return object_of(m, record, (context){0});
}

void tl_print_json_schema(tl_arena *arena)
{
    schema_builder m = tl_schema_builder_create(arena, "#/definitions/");
    tl_value world = tl_schema_of_record(&m, &tl_world_keys);
    tl_value schema = only(&m, "$schema", tl_text("http://json-schema.org/draft-07/schema#"));
    put(&m, &schema, "$comment",
        tl_text("Made from proto/schema/tables by: cmake --build build --target docs"));
    put(&m, &schema, "title", tl_text("Tripline world file"));
    for (uint32_t i = 0; i < world.size; i++)
        put(&m, &schema, world.members[i].key.text, world.members[i].value);
    put(&m, &schema, "definitions", m.definitions);
    tl_print_schema(&schema);
}
