/* docs/openapi.json, which the server also has built in. */
#include "describe/json_schema.h"

#include "schema/events.h"
#include "schema/routes.h"
#include <stdlib.h>
#include <string.h>
#include <tripline/formats.h>

/* For the parts that no table holds. */
static tl_value json(schema_builder *m, const char *text)
{
    char *quoted = tl_arena_text(m->arena, text, strlen(text));
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    tl_value value;
    if (tl_json_read(m->arena, quoted, strlen(quoted), &value, NULL) != TL_OK)
        abort();
    return value;
}

static tl_value tagged_union(schema_builder *m, const char *tag, tl_value mapping)
{
    tl_value options = tl_list(), by = only(m, "propertyName", tl_text(tag));
    for (uint32_t i = 0; i < mapping.size; i++)
        tl_list_add(m->arena, &options, only(m, "$ref", mapping.members[i].value));
    put(m, &by, "mapping", mapping);
    tl_value schema = only(m, "oneOf", options);
    put(m, &schema, "discriminator", by);
    return schema;
}

static void define(schema_builder *m, tl_value *mapping, const char *prefix, const char *name,
                   tl_value schema)
{
    const char *full_name = tl_concat(m->arena, prefix, name);
    put(m, &m->definitions, full_name, schema);
    put(m, mapping, name, tl_text(tl_concat(m->arena, m->home, full_name)));
}

static tl_value command_schema(schema_builder *m, tl_op op)
{
    tl_command_record_storage parts;
    tl_record record = tl_command_record(op, false, &parts);
    tl_value schema = tl_schema_of_record(m, &record);
    *(tl_value *)tl_get(tl_get(&schema, "properties"), "op") =
        only(m, "const", tl_text(tl_op_name(op)));
    put(m, &schema, "title", tl_text(tl_ops[op].record.doc));
    return schema;
}

static tl_value field_schema(schema_builder *m, const tl_event_field *field)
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
    tl_value fixed = json(m, types[field->type]), schema = tl_map();
    for (uint32_t i = 0; i < fixed.size; i++)
        put(m, &schema, fixed.members[i].key.text, fixed.members[i].value);
    put(m, &schema, "description", tl_text(field->doc ? field->doc : ""));
    return schema;
}

static tl_value event_schema(schema_builder *m, const tl_event_spec *spec)
{
    tl_value properties = only(m, "ev", only(m, "const", tl_text(spec->name)));
    tl_value required = list_of(m, tl_text("ev")), schema = typed(m, "object");
    put(m, &properties, "tick", typed(m, "integer"));
    put(m, &properties, "seq", typed(m, "integer"));
    for (const tl_event_field *const *field = spec->fields; *field; field++) {
        put(m, &properties, (*field)->name, field_schema(m, *field));
        if (!(*field)->optional && (*field)->type != TL_AS_DETAIL)
            tl_list_add(m->arena, &required, tl_text((*field)->name));
    }
    put(m, &schema, "title", tl_text(spec->doc));
    put(m, &schema, "required", required);
    put(m, &schema, "properties", properties);
    return schema;
}

static tl_value array_of(schema_builder *m, const char *name)
{
    tl_value schema = typed(m, "array");
    put(m, &schema, "items", tl_schema_ref(m, name));
    return schema;
}

static void define_schemas(schema_builder *m)
{
    tl_value commands = tl_map(), events = tl_map();
    for (tl_op op = 0; op < TL_OP_COUNT; op++)
        if (op != TL_OP_HELLO && op != TL_OP_STEP && op != TL_OP_SUBSCRIBE)
            define(m, &commands, "command_", tl_op_name(op), command_schema(m, op));
    for (int kind = 1; kind < TL_EVENT_KIND_COUNT; kind++)
        define(m, &events, "event_", tl_event_specs[kind].name,
               event_schema(m, &tl_event_specs[kind]));
    tl_value world = tl_schema_of_record(m, &tl_world_keys);
    tl_value *all = &m->definitions;
    put(m, all, "world", world);
    put(m, all, "command", tagged_union(m, "op", commands));
    put(m, all, "event", tagged_union(m, "ev", events));
    put(m, all, "commands",
        tl_schema_any_of(m, tl_schema_ref(m, "command"), array_of(m, "command")));
    put(m, all, "events", array_of(m, "event"));
    put(m, all, "rooms", array_of(m, "room"));
    put(m, all, "room",
        json(m, "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'open': {'type': "
                "'boolean'}, 'players': {'type': 'integer'}, 'backends': {'type': 'integer'}, "
                "'tick_ms': {'type': 'number'}, 'node': {'type': 'string'}}}"));
    put(m, all, "loaded",
        json(m,
             "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'incarnation': "
             "{'type': 'string'}, 'warnings': {'type': 'array', 'items': {'type': 'string'}}}}"));
    put(m, all, "health",
        json(m, "{'type': 'object', 'properties': {'status': {'const': 'ok'}, 'node': {'type': "
                "'string'}}}"));
}

static tl_value content(schema_builder *m, const char *type, const char *schema)
{
    return only(m, type, only(m, "schema", tl_schema_ref(m, schema)));
}

static tl_value response(schema_builder *m, tl_route_id route, int status)
{
    const char *schema = status >= 400   ? "event_error"
                         : status == 307 ? "event_redirect"
                                         : tl_routes[route].response;
    tl_value answer = tl_map(), types = schema ? content(m, "application/json", schema) : tl_map();
    put(m, &answer, "description", tl_text(tl_http_phrase(status)));
    if (status == 200 && route == TL_ROUTE_EVENTS) {
        put(m, &types, "text/event-stream", only(m, "schema", typed(m, "string")));
        put(m, &answer, "headers",
            json(m, "{'Tripline-Incarnation': {'schema': {'type': 'string'}}}"));
    }
    if (status == 200 && !schema)
        put(m, &types, route == TL_ROUTE_METRICS ? "text/plain" : "application/json", tl_map());
    if (types.size > 0)
        put(m, &answer, "content", types);
    return answer;
}

static tl_value parameters(schema_builder *m, tl_route_id route)
{
    tl_value list = tl_list();
    if (strstr(tl_routes[route].path, "{room}"))
        tl_list_add(m->arena, &list,
                    json(m, "{'name': 'room', 'in': 'path', 'required': true, 'schema': {'type': "
                            "'string'}}"));
    for (const tl_route_parameter_spec *p = tl_event_parameters;
         route == TL_ROUTE_EVENTS && p->name; p++) {
        tl_value parameter = only(m, "name", tl_text(p->name));
        put(m, &parameter, "in", tl_text("query"));
        put(m, &parameter, "description", tl_text(p->doc));
        put(m, &parameter, "schema", typed(m, p->type));
        tl_list_add(m->arena, &list, parameter);
    }
    return list;
}

static tl_value operation(schema_builder *m, tl_route_id route)
{
    const tl_route_spec *spec = &tl_routes[route];
    tl_value self = only(m, "operationId", tl_text(spec->name)), responses = tl_map();
    put(m, &self, "summary", tl_text(spec->doc));
    put(m, &self, "parameters", parameters(m, route));
    if (spec->is_public)
        put(m, &self, "security", tl_list());
    if (spec->body) {
        tl_value types = content(m, "application/json", spec->body);
        if (spec->takes_yaml)
            put(m, &types, "application/yaml", types.members[0].value);
        tl_value body = only(m, "required", tl_bool(true));
        put(m, &body, "content", types);
        put(m, &self, "requestBody", body);
    }
    const char *statuses =
        tl_concat(m->arena, spec->statuses, spec->is_public ? " 403 " : " 401 403 ");
    for (const char *at = statuses; *at; at += strlen("200 "))
        put(m, &responses, tl_arena_text(m->arena, at, 3),
            response(m, route, (int)strtol(at, NULL, 10)));
    put(m, &self, "responses", responses);
    return self;
}

static tl_value paths(schema_builder *m)
{
    tl_value all = tl_map();
    for (tl_route_id route = 0; route < TL_ROUTE_COUNT; route++) {
        const tl_route_spec *spec = &tl_routes[route];
        char *method = tl_arena_text(m->arena, spec->method, strlen(spec->method));
        for (char *at = method; *at; at++)
            *at |= 'a' - 'A';
        if (!tl_get(&all, spec->path))
            put(m, &all, spec->path, tl_map());
        put(m, (tl_value *)tl_get(&all, spec->path), method, operation(m, route));
    }
    return all;
}

void tl_print_openapi(tl_arena *arena)
{
    schema_builder m = tl_schema_builder_create(arena, "#/components/schemas/");
    define_schemas(&m);
    tl_value components = only(&m, "schemas", m.definitions);
    put(&m, &components, "securitySchemes",
        json(&m, "{'token': {'type': 'http', 'scheme': 'bearer', 'bearerFormat': 'JWT'}}"));
    tl_value document = only(&m, "openapi", tl_text("3.1.0"));
    put(&m, &document, "info", json(&m, "{'title': 'Tripline', 'version': '1'}"));
    put(&m, &document, "security", json(&m, "[{'token': []}, {}]"));
    put(&m, &document, "paths", paths(&m));
    put(&m, &document, "components", components);
    tl_print_schema(&document);
}
