/* Generates docs/world.schema.json in JSON Schema draft 7, which editors support best. The schema
 * must never reject a file that loads, so rules that depend on prefabs or on other keys are left to
 * `tripline check`. */
#include "describe/describe.h"

#include <stdio.h>
#include <tripline/formats.h>

typedef struct schema_context {
    uint8_t used_in;
    bool patch, in_reaction;
} schema_context;

tl_value tl_schema_any_of(schema_builder *b, tl_value first, tl_value second)
{
    const tl_value *inner = tl_get(&first, "anyOf");
    tl_value options = inner ? *inner : list_of(b, first);
    tl_list_add(b->arena, &options, second);
    return map_with(b, "anyOf", options);
}

tl_value tl_schema_ref(schema_builder *b, const char *name)
{
    return map_with(b, "$ref", tl_text(tl_concat(b->arena, b->ref_prefix, name)));
}

/* Returns true the first time, when the caller must build the definition. Definitions are
 * recursive, so a name is recorded before its definition is built. */
static bool start_definition(schema_builder *b, const char *name)
{
    bool fresh = !tl_get(&b->started, name);
    if (fresh)
        put(b, &b->started, name, tl_null());
    return fresh;
}

static tl_value literal_of(schema_builder *b, const tl_type *type, schema_context c);
static tl_value schema_of(schema_builder *b, const tl_type *type, schema_context c);

static tl_value property_of(schema_builder *b, const tl_field *field, schema_context c)
{
    tl_value schema = schema_of(b, field->type, c);
    if (field->flags & TL_NULLABLE || !tl_is_required(field) ||
        (c.patch && field->flags & TL_REQUIRED))
        schema = tl_schema_any_of(b, schema, schema_of_type(b, "null"));
    else if (tl_get(&schema, "$ref")) /* Draft 7 ignores the siblings of a $ref. */
        schema = map_with(b, "allOf", list_of(b, schema));
    tl_value default_value = tl_field_default(b->arena, field);
    put(b, &schema, "description", tl_text(field->doc));
    if (default_value.kind != TL_NULL)
        put(b, &schema, "default", default_value);
    return schema;
}

static tl_value object_of(schema_builder *b, const tl_record *record, schema_context c)
{
    tl_value properties = tl_map(), required = tl_list(), object = schema_of_type(b, "object");
    tl_field_match rows[TL_MAX_FIELDS];
    for (size_t i = 0, count = tl_fields_list(record, c.used_in, rows); i < count; i++) {
        const tl_field *field = rows[i].field;
        schema_context inner = {.patch = c.patch || rows[i].used_in, .in_reaction = c.in_reaction};
        put(b, &properties, field->name, property_of(b, field, inner));
        if (field->flags & (inner.patch ? TL_REQUIRED_IN_PATCH : TL_REQUIRED))
            tl_list_add(b->arena, &required, tl_text(field->name));
    }
    put(b, &object, "additionalProperties", tl_bool(false));
    if (required.size > 0)
        put(b, &object, "required", required);
    put(b, &object, "properties", properties);
    return object;
}

static tl_value record_of(schema_builder *b, const tl_type *type, schema_context c)
{
    const char *base = type->used_in == TL_IN_CHILD    ? "child"
                       : type->used_in == TL_IN_PREFAB ? "prefab"
                                                       : type->record->name;
    const char *name = tl_concat(b->arena, base, c.in_reaction ? "_in_reaction" : "");
    c.used_in = type->used_in;
    if (start_definition(b, name))
        put(b, &b->definitions, name, object_of(b, type->record, c));
    return tl_schema_ref(b, name);
}

static tl_value enum_of(schema_builder *b, const tl_type *choice)
{
    tl_value choices = tl_list();
    for (int i = (int)choice->min; i <= (int)choice->max; i++)
        tl_list_add(b->arena, &choices, tl_text(tl_choice_name(choice, i)));
    return map_with(b, "enum", choices);
}

static tl_value require_op(schema_builder *b, tl_value op)
{
    tl_value schema = map_with(b, "properties", map_with(b, "op", op));
    put(b, &schema, "required", list_of(b, tl_text("op")));
    return schema;
}

static tl_value action_schema(schema_builder *b)
{
    if (!start_definition(b, "action"))
        return tl_schema_ref(b, "action");
    tl_value cases = tl_list();
    for (int op = 0; op < TL_ACTION_OP_COUNT; op++) {
        tl_command_record_storage parts;
        tl_record record = tl_command_record((tl_op)op, true, &parts);
        tl_value branch =
            map_with(b, "if", require_op(b, map_with(b, "const", tl_text(tl_op_name((tl_op)op)))));
        put(b, &branch, "then", object_of(b, &record, (schema_context){.in_reaction = true}));
        tl_list_add(b->arena, &cases, branch);
    }
    tl_type ops = tl_op_type;
    ops.max = TL_ACTION_OP_COUNT - 1;
    tl_value schema = require_op(b, tl_schema_any_of(b, enum_of(b, &ops), tl_schema_ref(b, "lua")));
    put(b, &schema, "type", tl_text("object"));
    put(b, &schema, "allOf", cases);
    put(b, &b->definitions, "action", schema);
    return tl_schema_ref(b, "action");
}

static tl_value number_of(schema_builder *b, const tl_type *type)
{
    tl_value schema = schema_of_type(b, type->form == TL_FORM_INT ? "integer" : "number");
    put(b, &schema, type->exclusive_min ? "exclusiveMinimum" : "minimum", tl_float(type->min));
    put(b, &schema, "maximum", tl_float(type->max));
    return schema;
}

static tl_value array_of(schema_builder *b, tl_value item, double min, double max)
{
    tl_value schema = schema_of_type(b, "array");
    put(b, &schema, "items", item);
    if (min > 0)
        put(b, &schema, "minItems", tl_int((int64_t)min));
    put(b, &schema, "maxItems", tl_int((int64_t)max));
    return schema;
}

static tl_value or_lua(schema_builder *b, tl_value schema, schema_context c)
{
    return c.in_reaction ? tl_schema_any_of(b, schema, tl_schema_ref(b, "lua")) : schema;
}

static tl_value numbers_of(schema_builder *b, const tl_type *type, schema_context c, double min,
                           double max)
{
    return array_of(b, or_lua(b, number_of(b, type), c), min, max);
}

static tl_value items_of(schema_builder *b, const tl_type *type, schema_context c)
{
    c.patch = false;
    tl_value list = array_of(b, schema_of(b, type->item, c), 0, type->max);
    return type->allows_single ? tl_schema_any_of(b, literal_of(b, type->item, c), list) : list;
}

static tl_value map_of(schema_builder *b, const tl_type *type, schema_context c)
{
    tl_value schema = schema_of_type(b, "object");
    put(b, &schema, "additionalProperties",
        tl_schema_any_of(b, schema_of(b, type->item, c), schema_of_type(b, "null")));
    return schema;
}

static tl_value literal_of(schema_builder *b, const tl_type *type, schema_context c)
{
    switch (type->form) {
    case TL_FORM_BOOL:
        return schema_of_type(b, "boolean");
    case TL_FORM_INT:
    case TL_FORM_NUMBER:
        return number_of(b, type);
    case TL_FORM_INT_OR_FLOAT:
        return schema_of_type(b, "number");
    case TL_FORM_PERIOD:
        return tl_schema_any_of(b, schema_of_type(b, "boolean"), number_of(b, type));
    case TL_FORM_CHOICE:
        return enum_of(b, type);
    case TL_FORM_VECTOR:
        return numbers_of(b, type, c, 3, 3);
    case TL_FORM_SCALE:
        return tl_schema_any_of(b, number_of(b, type), numbers_of(b, type, c, 3, 3));
    case TL_FORM_POINT:
        return numbers_of(b, type, c, 2, 3);
    case TL_FORM_ROTATION:
        return numbers_of(b, type, c, 4, 4);
    case TL_FORM_NUMBERS:
        return numbers_of(b, type, c, 0, 3.0 * TL_MAX_ENTITIES);
    case TL_FORM_DATA:
        return tl_map();
    case TL_FORM_MAP:
        return map_of(b, type, c);
    case TL_FORM_NAMES:
    case TL_FORM_LIST:
    case TL_FORM_FLAGS:
        return items_of(b, type, c);
    case TL_FORM_RECORD:
        return record_of(b, type, c);
    case TL_FORM_ACTION:
        return action_schema(b);
    default:
        return tl_schema_ref(b, "scalar"); /* An editor reads the name 007 as a number. */
    }
}

static tl_value schema_of(schema_builder *b, const tl_type *type, schema_context c)
{
    return or_lua(b, literal_of(b, type, c), c);
}

schema_builder tl_schema_builder_create(tl_arena *arena, const char *ref_prefix)
{
    schema_builder builder = {arena, ref_prefix, tl_map(), tl_map()}, *b = &builder;
    const tl_field source[] = {{TL_KEY("lua", tl_conditions_type.item), .flags = TL_REQUIRED,
                                .doc = "An expression, worked out when the command runs."}};
    tl_value scalar = tl_schema_any_of(
        b, tl_schema_any_of(b, schema_of_type(b, "string"), schema_of_type(b, "number")),
        schema_of_type(b, "boolean"));
    put(b, &b->definitions, "scalar", scalar);
    put(b, &b->definitions, "lua",
        object_of(b, &(tl_record){TL_FIELDS(source)}, (schema_context){0}));
    return builder;
}

void tl_print_json(const tl_value *value)
{
    tl_buffer line = {0};
    tl_json_write(&line, value);
    if (!line.failed)
        printf("%.*s", (int)line.size, line.bytes);
    tl_buffer_release(&line);
}

/* Prints each key of a record on its own line, so that changing a table makes a short diff. */
void tl_print_schema(const tl_value *value, int indent)
{
    bool is_map = value->kind == TL_MAP;
    const tl_value *description = tl_get(value, "description");
    bool multiline = is_map ? !tl_as_text(description) && !tl_get(value, "anyOf")
                            : value->kind == TL_LIST && tl_get(value->items, "if");
    if (!multiline || value->size == 0) {
        tl_print_json(value);
        return;
    }
    for (uint32_t i = 0; i < value->size; i++) {
        printf("%s\n%*s", i ? "," : is_map ? "{" : "[", indent + 1, "");
        if (is_map)
            printf("\"%s\": ", value->members[i].key.text);
        tl_print_schema(is_map ? &value->members[i].value : &value->items[i], indent + 1);
    }
    printf("\n%*s%s%s", indent, "", is_map ? "}" : "]", indent ? "" : "\n");
}

tl_value tl_schema_of_record(schema_builder *b, const tl_record *record)
{
    return object_of(b, record, (schema_context){0});
}

void tl_print_json_schema(tl_arena *arena)
{
    schema_builder b = tl_schema_builder_create(arena, "#/definitions/");
    tl_value world = tl_schema_of_record(&b, &tl_world_keys);
    tl_value schema = map_with(&b, "$schema", tl_text("http://json-schema.org/draft-07/schema#"));
    put(&b, &schema, "$comment",
        tl_text("Made from the tables in proto/schema by: cmake --build build --target docs"));
    put(&b, &schema, "title", tl_text("Tripline world file"));
    for (uint32_t i = 0; i < world.size; i++)
        put(&b, &schema, world.members[i].key.text, world.members[i].value);
    put(&b, &schema, "definitions", b.definitions);
    tl_print_schema(&schema, 0);
}
