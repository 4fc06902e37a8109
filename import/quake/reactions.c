/* Builds the components and reactions of imported objects. */
#include "import/quake/reader.h"

static tl_value *member_of(tl_import_ctx *ctx, tl_value *map, const char *key, tl_value initial)
{
    if (!tl_get(map, key))
        tl_map_add(ctx->arena, map, key, initial);
    return (tl_value *)tl_get(map, key);
}

void tl_quake_set_key(tl_import_ctx *ctx, tl_import_object *object, const char *component,
                      const char *key, tl_value value)
{
    *member_of(ctx, member_of(ctx, &object->keys, component, tl_map()), key, value) = value;
}

void tl_quake_react(tl_import_ctx *ctx, tl_import_object *object, const char *component,
                    const char *reaction, tl_quake_command command)
{
    enum { WORK_PER_COMMAND = 8 };
    tl_import_add_work(ctx, &object->at, WORK_PER_COMMAND);
    tl_value written = TL_MAP_OF(ctx->arena, {"op", tl_text(command.op)});
    if (command.entity)
        tl_map_add(ctx->arena, &written, "entity", tl_text(command.entity->name));
    tl_map_add_all(ctx->arena, &written, &command.fields);
    if (command.when)
        tl_map_add(ctx->arena, &written, "when", tl_text(command.when));
    if (command.delay > 0)
        tl_put_length(ctx, &written, "delay", command.delay);
    if (command.timer)
        tl_map_add(ctx->arena, &written, "timer", tl_text(command.timer));
    tl_value *keys = member_of(ctx, &object->keys, component, tl_map());
    tl_list_add(ctx->arena, member_of(ctx, keys, reaction, tl_list()), written);
}

void tl_quake_on_activate(tl_import_ctx *ctx, tl_import_object *controller,
                          tl_quake_command command)
{
    tl_quake_react(ctx, controller, "controller", "on_activate", command);
}

tl_quake_command tl_quake_set_var(tl_import_ctx *ctx, const tl_import_object *entity,
                                  const char *var, tl_value value, const char *when)
{
    return (tl_quake_command){"set", entity,
                              TL_MAP_OF(ctx->arena, {"var", tl_text(var)}, {"value", value}),
                              .when = when};
}

const char *tl_quake_lua_name(tl_import_ctx *ctx, const tl_import_object *object)
{
    char *quoted = TL_IMPORT_NEW(ctx, char, 4 * strlen(object->name) + 3), *end = quoted;
    *end++ = '\'';
    for (const char *c = object->name; *c; c++) {
        if (*c == '\'' || *c == '\\' || (uint8_t)*c < ' ')
            end += snprintf(end, sizeof "\\000", "\\%03u", (uint8_t)*c);
        else
            *end++ = *c;
    }
    *end = '\'';
    return quoted;
}

tl_quake_command tl_quake_count_use(tl_import_ctx *ctx, const tl_import_object *controller)
{
    return (tl_quake_command){
        "add", .entity = controller,
        .fields = TL_MAP_OF(ctx->arena, {"var", tl_text("uses")}, {"value", tl_int(1)})};
}

tl_import_object *tl_quake_output_of(const tl_quake_reader *self, const tl_quake_node *node)
{
    const tl_quake_name *target = tl_quake_named_by(self, node, "target");
    return node->targets ? node->targets : target ? target->controller : NULL;
}
