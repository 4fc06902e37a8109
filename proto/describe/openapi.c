/* Generates docs/openapi.json, which is also embedded in the server. */
#include "describe/describe.h"

#include "schema/events.h"
#include "schema/routes.h"
#include <stdlib.h>
#include <tripline/formats.h>

/* Parses JSON written with ' in place of ", for the schemas that do not come from a table. */
static tl_value parse_literal(schema_builder *self, const char *text)
{
    char *quoted = tl_arena_strdup(self->arena, text);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    tl_value value;
    if (tl_json_read(self->arena, quoted, strlen(quoted), &value, NULL) != TL_OK)
        abort();
    return value;
}

static tl_value tagged_union(schema_builder *self, const char *tag, tl_value mapping)
{
    tl_value options = tl_list();
    EACH_MEMBER (option, &mapping)
        tl_list_add(self->arena, &options, map_with(self, "$ref", option->value));
    tl_value selector =
        TL_MAP_OF(self->arena, {"propertyName", tl_text(tag)}, {"mapping", mapping});
    return TL_MAP_OF(self->arena, {"oneOf", options}, {"discriminator", selector});
}

static void add_definition(schema_builder *self, tl_value *mapping, const char *prefix,
                           const char *name, tl_value schema)
{
    const char *full_name = tl_arena_printf(self->arena, "%s%s", prefix, name);
    put(self, &self->definitions, full_name, schema);
    put(self, mapping, name,
        tl_text(tl_arena_printf(self->arena, "%s%s", self->ref_prefix, full_name)));
}

static tl_value command_schema(schema_builder *self, tl_op op)
{
    tl_command_record_storage storage;
    tl_record record = tl_command_record(op, false, &storage);
    tl_value schema = tl_schema_of_record(self, &record);
    *(tl_value *)tl_get(tl_get(&schema, "properties"), "op") =
        map_with(self, "const", tl_text(tl_op_name(op)));
    put(self, &schema, "title", tl_text(tl_ops[op].record.doc));
    return schema;
}

static tl_value field_schema(schema_builder *self, const tl_event_field *field)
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
    tl_value fixed = parse_literal(self, types[field->type]),
             schema = tl_map_copy(self->arena, &fixed);
    put(self, &schema, "description", tl_text(field->doc ? field->doc : ""));
    return schema;
}

static tl_value event_schema(schema_builder *self, const tl_event_spec *spec)
{
    tl_value properties = map_with(self, "ev", map_with(self, "const", tl_text(spec->name)));
    tl_value required = list_of(self, tl_text("ev"));
    put(self, &properties, "tick", schema_of_type(self, "integer"));
    put(self, &properties, "seq", schema_of_type(self, "integer"));
    put(self, &properties, "unix_time", schema_of_type(self, "number"));
    for (const tl_event_field *const *field = spec->fields; *field; field++) {
        put(self, &properties, (*field)->name, field_schema(self, *field));
        if (!(*field)->optional && (*field)->type != TL_AS_DETAIL)
            tl_list_add(self->arena, &required, tl_text((*field)->name));
    }
    return TL_MAP_OF(self->arena, {"type", tl_text("object")}, {"title", tl_text(spec->doc)},
                     {"required", required}, {"properties", properties});
}

static tl_value array_of(schema_builder *self, const char *name)
{
    return TL_MAP_OF(self->arena, {"type", tl_text("array")}, {"items", tl_schema_ref(self, name)});
}

static void define_schemas(schema_builder *self)
{
    tl_value commands = tl_map(), events = tl_map();
    for (tl_op op = 0; op < TL_OP_COUNT; op++)
        if (op != TL_OP_HELLO && op != TL_OP_STEP && op != TL_OP_SUBSCRIBE)
            add_definition(self, &commands, "command_", tl_op_name(op), command_schema(self, op));
    for (int kind = 1; kind < TL_EVENT_KIND_COUNT; kind++)
        add_definition(self, &events, "event_", tl_event_specs[kind].name,
                       event_schema(self, &tl_event_specs[kind]));
    tl_value world = tl_schema_of_record(self, &tl_world_keys);
    tl_value *all = &self->definitions;
    put(self, all, "world", world);
    put(self, all, "command", tagged_union(self, "op", commands));
    put(self, all, "event", tagged_union(self, "ev", events));
    put(self, all, "commands",
        tl_schema_any_of(self, tl_schema_ref(self, "command"), array_of(self, "command")));
    put(self, all, "events", array_of(self, "event"));
    put(self, all, "rooms", array_of(self, "room"));
    put(self, all, "room",
        parse_literal(
            self, "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'open': {'type': "
                  "'boolean'}, 'players': {'type': 'integer'}, 'backends': {'type': 'integer'}, "
                  "'tick_ms': {'type': 'number'}, 'node': {'type': 'string'}}}"));
    put(self, all, "loaded",
        parse_literal(
            self,
            "{'type': 'object', 'properties': {'room': {'type': 'string'}, 'incarnation': "
            "{'type': 'string'}, 'warnings': {'type': 'array', 'items': {'type': 'string'}}}}"));
    put(self, all, "status",
        parse_literal(
            self,
            "{'type': 'object', 'properties': {'node': {'type': 'string'}, 'paused': {'type': "
            "'string'}, 'world_faults': {'type': 'array', 'items': {'type': 'string'}}}}"));
    put(self, all, "health",
        parse_literal(
            self, "{'type': 'object', 'properties': {'status': {'const': 'ok'}, 'node': {'type': "
                  "'string'}}}"));
}

static tl_value content(schema_builder *self, const char *type, const char *schema)
{
    return map_with(self, type, map_with(self, "schema", tl_schema_ref(self, schema)));
}

static tl_value response(schema_builder *self, tl_route_id route, int status)
{
    const char *schema = status >= 400   ? "event_error"
                         : status == 307 ? "event_redirect"
                                         : tl_routes[route].response;
    tl_value result = tl_map(),
             types = schema ? content(self, "application/json", schema) : tl_map();
    put(self, &result, "description", tl_text(tl_http_phrase(status)));
    if (status == 200 && route == TL_ROUTE_EVENTS) {
        put(self, &types, "text/event-stream",
            map_with(self, "schema", schema_of_type(self, "string")));
        put(self, &result, "headers",
            parse_literal(self, "{'Tripline-Incarnation': {'schema': {'type': 'string'}}}"));
    }
    if (status == 200 && !schema)
        put(self, &types, route == TL_ROUTE_METRICS ? "text/plain" : "application/json", tl_map());
    if (types.size > 0)
        put(self, &result, "content", types);
    return result;
}

static tl_value parameters(schema_builder *self, tl_route_id route)
{
    tl_value list = tl_list();
    if (strstr(tl_routes[route].path, "{room}"))
        tl_list_add(self->arena, &list,
                    parse_literal(
                        self, "{'name': 'room', 'in': 'path', 'required': true, 'schema': {'type': "
                              "'string'}}"));
    for (const tl_route_parameter_spec *spec = tl_routes[route].parameters; spec && spec->name;
         spec++)
        tl_list_add(self->arena, &list,
                    TL_MAP_OF(self->arena, {"name", tl_text(spec->name)}, {"in", tl_text("query")},
                              {"description", tl_text(spec->doc)},
                              {"schema", schema_of_type(self, spec->type)}));
    return list;
}

static tl_value operation(schema_builder *self, tl_route_id route)
{
    const tl_route_spec *spec = &tl_routes[route];
    tl_value result = map_with(self, "operationId", tl_text(spec->name)), responses = tl_map();
    put(self, &result, "summary", tl_text(spec->doc));
    put(self, &result, "parameters", parameters(self, route));
    if (spec->is_public)
        put(self, &result, "security", tl_list());
    if (spec->body) {
        tl_value types = content(self, "application/json", spec->body);
        if (spec->takes_yaml)
            put(self, &types, "application/yaml", types.members[0].value);
        tl_value body = TL_MAP_OF(self->arena, {"required", tl_bool(true)}, {"content", types});
        put(self, &result, "requestBody", body);
    }
    const char *statuses =
        tl_arena_printf(self->arena, "%s%s 403 ", spec->statuses, spec->is_public ? "" : " 401");
    for (const char *at = statuses; *at; at += strlen("200 "))
        put(self, &responses, tl_arena_text(self->arena, at, 3),
            response(self, route, (int)strtol(at, NULL, 10)));
    put(self, &result, "responses", responses);
    return result;
}

static tl_value paths(schema_builder *self)
{
    tl_value all = tl_map();
    for (tl_route_id route = 0; route < TL_ROUTE_COUNT; route++) {
        const tl_route_spec *spec = &tl_routes[route];
        char *method = tl_arena_strdup(self->arena, spec->method);
        for (char *at = method; *at; at++)
            *at |= 'a' - 'A';
        if (!tl_get(&all, spec->path))
            put(self, &all, spec->path, tl_map());
        put(self, (tl_value *)tl_get(&all, spec->path), method, operation(self, route));
    }
    return all;
}

void tl_print_openapi(tl_arena *arena)
{
    schema_builder self = tl_schema_builder_create(arena, "#/components/schemas/");
    define_schemas(&self);
    tl_value components = map_with(&self, "schemas", self.definitions);
    put(&self, &components, "securitySchemes",
        parse_literal(&self,
                      "{'token': {'type': 'http', 'scheme': 'bearer', 'bearerFormat': 'JWT'}}"));
    tl_value document = map_with(&self, "openapi", tl_text("3.1.0"));
    const char *description = "A server with a secret answers unencrypted requests from beyond "
                              "loopback with 403, except for `/healthz`, unless it has "
                              "`--allow-plaintext`.";
    put(&self, &document, "info",
        TL_MAP_OF(arena, {"title", tl_text("Tripline")}, {"version", tl_text("1")},
                  {"description", tl_text(description)}));
    put(&self, &document, "security", parse_literal(&self, "[{'token': []}, {}]"));
    put(&self, &document, "paths", paths(&self));
    put(&self, &document, "components", components);
    tl_print_schema(&document, 0);
}
