/* Generates docs/openapi.json, which is also embedded in the server. */
#include "describe/describe.h"

#include "schema/events.h"
#include "schema/routes.h"
#include <stdlib.h>
#include <tripline/formats.h>

/* Parses JSON that is written with ' in place of ", for the parts that do not come from a table. */
static tl_value parse_literal(schema_builder *b, const char *text)
{
    char *quoted = tl_arena_text(b->arena, text, strlen(text));
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    tl_value value;
    if (tl_json_read(b->arena, quoted, strlen(quoted), &value, NULL) != TL_OK)
        abort();
    return value;
}

static tl_value tagged_union(schema_builder *b, const char *tag, tl_value mapping)
{
    tl_value options = tl_list(), discriminator = map_with(b, "propertyName", tl_text(tag));
    for (uint32_t i = 0; i < mapping.size; i++)
        tl_list_add(b->arena, &options, map_with(b, "$ref", mapping.members[i].value));
    put(b, &discriminator, "mapping", mapping);
    tl_value schema = map_with(b, "oneOf", options);
    put(b, &schema, "discriminator", discriminator);
    return schema;
}

static void add_definition(schema_builder *b, tl_value *mapping, const char *prefix,
                           const char *name, tl_value schema)
{
    const char *full_name = tl_concat(b->arena, prefix, name);
    put(b, &b->definitions, full_name, schema);
    put(b, mapping, name, tl_text(tl_concat(b->arena, b->ref_prefix, full_name)));
}

static tl_value command_schema(schema_builder *b, tl_op op)
{
    tl_command_record_storage parts;
    tl_record record = tl_command_record(op, false, &parts);
    tl_value schema = tl_schema_of_record(b, &record);
    *(tl_value *)tl_get(tl_get(&schema, "properties"), "op") =
        map_with(b, "const", tl_text(tl_op_name(op)));
    put(b, &schema, "title", tl_text(tl_ops[op].record.doc));
    return schema;
}

static tl_value field_schema(schema_builder *b, const tl_event_field *field)
{
    static const char *const types[] = {
        [TL_AS_TEXT] = "{'type': ['string', 'null']}",
        [TL_AS_BOOL] = "{'type': 'boolean'}",
        [TL_AS_INT32] = "{'type': 'integer'}",
        [TL_AS_UINT32] = "{'type': 'integer'}",
        [TL_AS_UINT64] = "{'type': 'integer'}",
        [TL_AS_NUMBER] = "{'type': 'number'}",
        [TL_AS_VECTOR] =
            "{'type': 'array', 'items': {'type': 'number'}, 'minItems': 3, 'maxItems': 3}",
        [TL_AS_REASON] = "{'type': 'string'}",
        [TL_AS_STATUS] = "{'type': 'string'}",
        [TL_AS_VALUE] = "{}",
        [TL_AS_DETAIL] = "{}"};
    tl_value fixed = parse_literal(b, types[field->type]), schema = tl_map_copy(b->arena, &fixed);
    put(b, &schema, "description", tl_text(field->doc ? field->doc : ""));
    return schema;
}

static tl_value event_schema(schema_builder *b, const tl_event_spec *spec)
{
    tl_value properties = map_with(b, "ev", map_with(b, "const", tl_text(spec->name)));
    tl_value required = list_of(b, tl_text("ev")), schema = schema_of_type(b, "object");
    put(b, &properties, "tick", schema_of_type(b, "integer"));
    put(b, &properties, "seq", schema_of_type(b, "integer"));
    for (const tl_event_field *const *field = spec->fields; *field; field++) {
        put(b, &properties, (*field)->name, field_schema(b, *field));
        if (!(*field)->optional && (*field)->type != TL_AS_DETAIL)
            tl_list_add(b->arena, &required, tl_text((*field)->name));
    }
    put(b, &schema, "title", tl_text(spec->doc));
    put(b, &schema, "required", required);
    put(b, &schema, "properties", properties);
    return schema;
}

static tl_value array_of(schema_builder *b, const char *name)
{
    tl_value schema = schema_of_type(b, "array");
    put(b, &schema, "items", tl_schema_ref(b, name));
    return schema;
}

static void define_schemas(schema_builder *b)
{
    tl_value commands = tl_map(), events = tl_map();
    for (tl_op op = 0; op < TL_OP_COUNT; op++)
        if (op != TL_OP_HELLO && op != TL_OP_STEP && op != TL_OP_SUBSCRIBE)
            add_definition(b, &commands, "command_", tl_op_name(op), command_schema(b, op));
    for (int kind = 1; kind < TL_EVENT_KIND_COUNT; kind++)
        add_definition(b, &events, "event_", tl_event_specs[kind].name,
                       event_schema(b, &tl_event_specs[kind]));
    tl_value world = tl_schema_of_record(b, &tl_world_keys);
    tl_value *all = &b->definitions;
    put(b, all, "world", world);
    put(b, all, "command", tagged_union(b, "op", commands));
    put(b, all, "event", tagged_union(b, "ev", events));
    put(b, all, "commands",
        tl_schema_any_of(b, tl_schema_ref(b, "command"), array_of(b, "command")));
    put(b, all, "events", array_of(b, "event"));
    put(b, all, "rooms", array_of(b, "room"));
    put(b, all, "room",
        parse_literal(
            b, "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'open': {'type': "
               "'boolean'}, 'players': {'type': 'integer'}, 'backends': {'type': 'integer'}, "
               "'tick_ms': {'type': 'number'}, 'node': {'type': 'string'}}}"));
    put(b, all, "loaded",
        parse_literal(
            b, "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'incarnation': "
               "{'type': 'string'}, 'warnings': {'type': 'array', 'items': {'type': 'string'}}}}"));
    put(b, all, "health",
        parse_literal(
            b, "{'type': 'object', 'properties': {'status': {'const': 'ok'}, 'node': {'type': "
               "'string'}}}"));
}

static tl_value content(schema_builder *b, const char *type, const char *schema)
{
    return map_with(b, type, map_with(b, "schema", tl_schema_ref(b, schema)));
}

static tl_value response(schema_builder *b, tl_route_id route, int status)
{
    const char *schema = status >= 400   ? "event_error"
                         : status == 307 ? "event_redirect"
                                         : tl_routes[route].response;
    tl_value result = tl_map(), types = schema ? content(b, "application/json", schema) : tl_map();
    put(b, &result, "description", tl_text(tl_http_phrase(status)));
    if (status == 200 && route == TL_ROUTE_EVENTS) {
        put(b, &types, "text/event-stream", map_with(b, "schema", schema_of_type(b, "string")));
        put(b, &result, "headers",
            parse_literal(b, "{'Tripline-Incarnation': {'schema': {'type': 'string'}}}"));
    }
    if (status == 200 && !schema)
        put(b, &types, route == TL_ROUTE_METRICS ? "text/plain" : "application/json", tl_map());
    if (types.size > 0)
        put(b, &result, "content", types);
    return result;
}

static tl_value parameters(schema_builder *b, tl_route_id route)
{
    tl_value list = tl_list();
    if (strstr(tl_routes[route].path, "{room}"))
        tl_list_add(
            b->arena, &list,
            parse_literal(b, "{'name': 'room', 'in': 'path', 'required': true, 'schema': {'type': "
                             "'string'}}"));
    for (const tl_route_parameter_spec *p = tl_event_parameters;
         route == TL_ROUTE_EVENTS && p->name; p++) {
        tl_value parameter = map_with(b, "name", tl_text(p->name));
        put(b, &parameter, "in", tl_text("query"));
        put(b, &parameter, "description", tl_text(p->doc));
        put(b, &parameter, "schema", schema_of_type(b, p->type));
        tl_list_add(b->arena, &list, parameter);
    }
    return list;
}

static tl_value operation(schema_builder *b, tl_route_id route)
{
    const tl_route_spec *spec = &tl_routes[route];
    tl_value result = map_with(b, "operationId", tl_text(spec->name)), responses = tl_map();
    put(b, &result, "summary", tl_text(spec->doc));
    put(b, &result, "parameters", parameters(b, route));
    if (spec->is_public)
        put(b, &result, "security", tl_list());
    if (spec->body) {
        tl_value types = content(b, "application/json", spec->body);
        if (spec->takes_yaml)
            put(b, &types, "application/yaml", types.members[0].value);
        tl_value body = map_with(b, "required", tl_bool(true));
        put(b, &body, "content", types);
        put(b, &result, "requestBody", body);
    }
    const char *statuses =
        tl_concat(b->arena, spec->statuses, spec->is_public ? " 403 " : " 401 403 ");
    for (const char *at = statuses; *at; at += strlen("200 "))
        put(b, &responses, tl_arena_text(b->arena, at, 3),
            response(b, route, (int)strtol(at, NULL, 10)));
    put(b, &result, "responses", responses);
    return result;
}

static tl_value paths(schema_builder *b)
{
    tl_value all = tl_map();
    for (tl_route_id route = 0; route < TL_ROUTE_COUNT; route++) {
        const tl_route_spec *spec = &tl_routes[route];
        char *method = tl_arena_text(b->arena, spec->method, strlen(spec->method));
        for (char *at = method; *at; at++)
            *at |= 'a' - 'A';
        if (!tl_get(&all, spec->path))
            put(b, &all, spec->path, tl_map());
        put(b, (tl_value *)tl_get(&all, spec->path), method, operation(b, route));
    }
    return all;
}

void tl_print_openapi(tl_arena *arena)
{
    schema_builder b = tl_schema_builder_create(arena, "#/components/schemas/");
    define_schemas(&b);
    tl_value components = map_with(&b, "schemas", b.definitions);
    put(&b, &components, "securitySchemes",
        parse_literal(&b,
                      "{'token': {'type': 'http', 'scheme': 'bearer', 'bearerFormat': 'JWT'}}"));
    tl_value document = map_with(&b, "openapi", tl_text("3.1.0"));
    put(&b, &document, "info", parse_literal(&b, "{'title': 'Tripline', 'version': '1'}"));
    put(&b, &document, "security", parse_literal(&b, "[{'token': []}, {}]"));
    put(&b, &document, "paths", paths(&b));
    put(&b, &document, "components", components);
    tl_print_schema(&document, 0);
}
