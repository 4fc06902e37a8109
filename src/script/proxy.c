/* Read-only proxies for entities, vars, tags and libraries. Each is a light userdata that encodes
 * its kind and entity id, so it allocates nothing, compares with == and works as a table key. */
#include "script/sandbox.h"

#include <stdlib.h>

enum { KIND_BITS = 4 };

_Static_assert(sizeof(void *) >= sizeof(uint64_t), "a proxy must fit in a pointer");
_Static_assert(TL_MAX_ENTITIES < 1 << (32 - KIND_BITS), "a slot must fit beside the kind");

void tl_proxy_push(lua_State *lua, tl_proxy_kind kind, tl_entity_id id)
{
    uintptr_t bits = (uintptr_t)id.generation << 32 | (uintptr_t)id.slot << KIND_BITS | kind;
    lua_pushlightuserdata(lua, (void *)bits); /* NOLINT(performance-no-int-to-ptr) */
}

tl_proxy tl_proxy_at(lua_State *lua, int index)
{
    uintptr_t bits = lua_islightuserdata(lua, index) ? (uintptr_t)lua_touserdata(lua, index) : 0;
    return (tl_proxy){.kind = bits & ((1 << KIND_BITS) - 1),
                      .id = {.slot = (uint32_t)bits >> KIND_BITS, .generation = bits >> 32}};
}

static bool is_zero(tl_entity_id id)
{
    return !id.slot && !id.generation;
}

void tl_entity_push(lua_State *lua, tl_entity_id id)
{
    if (is_zero(id))
        lua_pushnil(lua);
    else
        tl_proxy_push(lua, TL_PROXY_ENTITY, id);
}

tl_entity_view tl_check_entity_view(lua_State *lua, tl_entity_id id)
{
    tl_entity_view entity = {0};
    if (!tl_view_entity(tl_script_of(lua)->world, id, &entity))
        luaL_error(lua, "the entity no longer exists");
    return entity;
}

tl_value tl_check_vars_view(lua_State *lua, tl_entity_id id)
{
    return is_zero(id) ? tl_view_vars(tl_script_of(lua)->world)
                       : tl_check_entity_view(lua, id).vars;
}

bool tl_entity_has_tag(const tl_entity_view *entity, const char *tag)
{
    return entity->tag_count &&
           bsearch(&tag, entity->tags, entity->tag_count, sizeof tag, tl_compare_texts);
}

static int compare_var(const void *name, const void *member)
{
    return strcmp(name, ((const tl_member *)member)->key.text);
}

static void push_var(lua_State *lua, tl_entity_id id, const char *name)
{
    tl_value vars = tl_check_vars_view(lua, id);
    const tl_member *var =
        vars.size ? bsearch(name, vars.members, vars.size, sizeof *var, compare_var) : NULL;
    if (var)
        tl_value_push(lua, &var->value);
    else
        lua_pushnil(lua);
}

static void push_facing(lua_State *lua, tl_entity_id id, bool as_yaw)
{
    double yaw;
    tl_vec3 forward = tl_view_forward(tl_script_of(lua)->world, id, &yaw);
    if (as_yaw)
        lua_pushnumber(lua, yaw);
    else
        tl_position_push(lua, forward);
}

static void push_field(lua_State *lua, tl_entity_id id, const char *field)
{
    if (!strcmp(field, "vars")) {
        tl_proxy_push(lua, TL_PROXY_VARS, id);
        return;
    }
    if (!strcmp(field, "tags")) {
        tl_proxy_push(lua, TL_PROXY_TAGS, id);
        return;
    }
    tl_entity_view entity = tl_check_entity_view(lua, id);
    if (!strcmp(field, "name"))
        lua_pushstring(lua, entity.name);
    else if (!strcmp(field, "team"))
        lua_pushstring(lua, entity.team);
    else if (!strcmp(field, "enabled"))
        lua_pushboolean(lua, entity.enabled);
    else if (!strcmp(field, "parent"))
        tl_entity_push(lua, entity.parent);
    else if (!strcmp(field, "carrier"))
        tl_entity_push(lua, entity.carrier);
    else if (!strcmp(field, "driver"))
        tl_entity_push(lua, tl_view_driver(tl_script_of(lua)->world, id));
    else if (!strcmp(field, "yaw") || !strcmp(field, "forward"))
        push_facing(lua, id, !strcmp(field, "yaw"));
    else if (strcmp(field, "pos") != 0)
        luaL_error(
            lua,
            "an entity has name, pos, yaw, forward, enabled, parent, carrier, driver, team, vars "
            "and tags, but no %s",
            tl_quote(field).text);
    else if (entity.placed)
        tl_position_push(lua, entity.pos);
    else
        lua_pushnil(lua);
}

static int get_field(lua_State *lua)
{
    tl_proxy proxy = tl_proxy_at(lua, 1);
    if (proxy.kind == TL_PROXY_GLOBALS)
        return tl_global_get(lua);
    if (lua_type(lua, 2) != LUA_TSTRING)
        return 0;
    const char *key = lua_tostring(lua, 2);
    if (proxy.kind == TL_PROXY_ENTITY) {
        push_field(lua, proxy.id, key);
    } else if (proxy.kind == TL_PROXY_VARS) {
        push_var(lua, proxy.id, key);
    } else if (proxy.kind == TL_PROXY_TAGS) {
        tl_entity_view entity = tl_check_entity_view(lua, proxy.id);
        if (!tl_entity_has_tag(&entity, key))
            return 0;
        lua_pushboolean(lua, true);
    } else {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, proxy.id.slot);
        lua_pushvalue(lua, 2);
        lua_rawget(lua, -2);
    }
    return 1;
}

static int fail_read_only(lua_State *lua)
{
    tl_tostring_push(lua, 2);
    return luaL_error(lua, "%s is read-only; only a script's command{} changes the room",
                      tl_quote(lua_tostring(lua, -1)).text);
}

void tl_proxies_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"__index", get_field}, {"__newindex", fail_read_only}, {0}};
    lua_pushlightuserdata(lua, NULL);
    luaL_newlib(lua, methods);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
