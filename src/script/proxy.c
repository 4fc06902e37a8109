/* Read-only proxies for entities, vars, tags and libraries. Each is a light userdata that encodes
 * its kind and entity id, so it allocates nothing, compares with == and works as a table key. */
#include "script/sandbox.h"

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

const char *tl_check_name(lua_State *lua, tl_entity_id id)
{
    const char *name = tl_room_view_name(tl_script_of(lua)->world, id);
    if (!name)
        luaL_error(lua, "the entity no longer exists");
    return name;
}

/* Returns the world, once it is known that the entity can be read. The zero id is the room. */
static const tl_world *world_with(lua_State *lua, tl_entity_id id)
{
    if (!is_zero(id))
        tl_check_name(lua, id);
    return tl_script_of(lua)->world;
}

tl_value tl_check_vars(lua_State *lua, tl_entity_id id)
{
    return tl_room_view_vars(world_with(lua, id), id);
}

tl_texts tl_check_tags(lua_State *lua, tl_entity_id id)
{
    return tl_room_view_tags(world_with(lua, id), id);
}

static void push_var(lua_State *lua, tl_entity_id id, const char *name)
{
    const tl_value *var = tl_room_view_var(world_with(lua, id), id, name);
    if (var)
        tl_value_push(lua, var);
    else
        lua_pushnil(lua);
}

static void push_facing(lua_State *lua, tl_entity_id id, bool as_yaw)
{
    double yaw;
    tl_vec3 forward = tl_room_view_forward(tl_script_of(lua)->world, id, &yaw);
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
    const tl_world *world = world_with(lua, id);
    tl_vec3 pos;
    if (!strcmp(field, "name"))
        lua_pushstring(lua, tl_room_view_name(world, id));
    else if (!strcmp(field, "team"))
        lua_pushstring(lua, tl_room_view_team(world, id));
    else if (!strcmp(field, "enabled"))
        lua_pushboolean(lua, tl_room_view_enabled(world, id));
    else if (!strcmp(field, "parent"))
        tl_entity_push(lua, tl_room_view_parent(world, id));
    else if (!strcmp(field, "carrier"))
        tl_entity_push(lua, tl_room_view_carrier(world, id));
    else if (!strcmp(field, "driver"))
        tl_entity_push(lua, tl_room_view_driver(world, id));
    else if (!strcmp(field, "yaw") || !strcmp(field, "forward"))
        push_facing(lua, id, !strcmp(field, "yaw"));
    else if (strcmp(field, "pos") != 0)
        luaL_error(
            lua,
            "an entity has name, pos, yaw, forward, enabled, parent, carrier, driver, team, vars "
            "and tags, but no %s",
            tl_quote(field).text);
    else if (tl_room_view_position(world, id, &pos))
        tl_position_push(lua, pos);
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
        if (!tl_room_view_has_tag(world_with(lua, proxy.id), proxy.id, key))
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
