/* Resolves and checks the entity names inside a command's keys. */
#include "commands/commands.h"

tl_status tl_require_component(const tl_entity *entity, tl_component component, tl_error *err)
{
    if (tl_component_of(entity, component))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "%s has no %s", tl_quote(entity->name).text,
                   tl_component_names[component]);
}

const tl_entity *tl_object_in_role(const char *name, const tl_reaction_context *context)
{
    const tl_entity *entity = context && name[0] == '$' ? tl_entity_in_role(name, context) : NULL;
    return entity ? entity->object : NULL;
}

/* Returns the map with a role such as $object under `key` replaced by that entity's name. */
static tl_value with_role_resolved(tl_world *world, const tl_value *map, const char *key,
                                   const tl_reaction_context *context)
{
    const char *name = tl_get_text(map, key);
    const tl_entity *entity =
        name && name[0] == '$' ? tl_resolve_entity(world, name, context) : NULL;
    return entity ? tl_map_with(world->scratch, map, key, tl_text(entity->name)) : *map;
}

tl_value tl_resolve_keys(tl_world *world, const tl_value *keys, const tl_reaction_context *context)
{
    tl_value resolved = with_role_resolved(world, keys, "parent", context);
    const tl_value *trigger = tl_get(keys, "trigger");
    if (!tl_get(trigger, "owner"))
        return resolved;
    return tl_map_with(world->scratch, &resolved, "trigger",
                       with_role_resolved(world, trigger, "owner", context));
}

static tl_status check_reference(tl_world *world, const char *own_name, const tl_value *reference,
                                 tl_error *err)
{
    const char *name = tl_as_text(reference);
    size_t size = strlen(own_name);
    /* The entity and its children do not exist yet, but may be referred to. */
    if (!name || strncmp(name, "$self", 5) == 0 || tl_entity_named(world, name) ||
        (strncmp(name, own_name, size) == 0 && (name[size] == '\0' || name[size] == '/')))
        return TL_OK;
    return tl_unknown_entity(name, err);
}

tl_status tl_check_names_in(tl_world *world, const char *name, const tl_value *keys, tl_error *err)
{
    tl_status status = check_reference(world, name, tl_get(tl_get(keys, "trigger"), "owner"), err);
    EACH_MEMBER (connector, tl_get(keys, "connectors"))
        if (status == TL_OK)
            status = check_reference(world, name, &connector->value, err);
    return status;
}

tl_status tl_find_parent(tl_world *world, const tl_value *keys, tl_entity **out, tl_error *err)
{
    const char *name = tl_get_text(keys, "parent");
    *out = tl_entity_named(world, name);
    return name && (!*out || (*out)->despawning) ? tl_unknown_entity(name, err) : TL_OK;
}
