/* Converts between tl_value and Lua values. */
#include "script/sandbox.h"

#include <math.h>

enum { STEPS_PER_VALUE = 4, STACK_SLOTS_PER_TABLE = 8 };

void tl_value_push(lua_State *lua, const tl_value *value)
{
    luaL_checkstack(lua, STACK_SLOTS_PER_TABLE, NULL);
    tl_lua_charge(lua, 1);
    switch (value->kind) {
    case TL_NULL:
        lua_pushnil(lua);
        break;
    case TL_BOOL:
        lua_pushboolean(lua, value->boolean);
        break;
    case TL_INT:
        lua_pushinteger(lua, value->integer);
        break;
    case TL_FLOAT:
        lua_pushnumber(lua, value->number);
        break;
    case TL_TEXT:
    case TL_PLAIN:
    case TL_BYTES:
        lua_pushlstring(lua, value->text, value->size);
        break;
    case TL_LIST:
        lua_createtable(lua, (int)value->size, 0);
        for (uint32_t i = 0; i < value->size; i++) {
            tl_value_push(lua, &value->items[i]);
            lua_rawseti(lua, -2, i + 1);
        }
        break;
    case TL_MAP:
        lua_createtable(lua, 0, (int)value->size);
        for (uint32_t i = 0; i < value->size; i++) {
            tl_value_push(lua, &value->members[i].key);
            tl_value_push(lua, &value->members[i].value);
            lua_rawset(lua, -3);
        }
        break;
    }
}

void tl_abort_if_arena_failed(lua_State *lua)
{
    if (tl_arena_failed(tl_script_of(lua)->arena))
        tl_lua_abort(lua, TL_ERR_MEMORY, "out of memory");
}

static tl_value copy_text(lua_State *lua, const char *text, size_t size)
{
    tl_lua_charge(lua, STEPS_PER_VALUE + (double)size / TL_LUA_BYTES_PER_STEP);
    if (memchr(text, 0, size) || !tl_utf8_valid(text, size))
        luaL_error(lua, "a text must be UTF-8, without NUL");
    const char *copy = tl_arena_text(tl_script_of(lua)->arena, text, size);
    tl_abort_if_arena_failed(lua);
    return tl_text(copy);
}

static tl_value read_value(lua_State *lua, int index, int depth);

static tl_value read_number(lua_State *lua, int index)
{
    if (lua_isinteger(lua, index))
        return tl_int(lua_tointeger(lua, index));
    if (!isfinite(lua_tonumber(lua, index)))
        luaL_error(lua, "a number must be finite");
    return tl_float(lua_tonumber(lua, index));
}

static tl_value read_table(lua_State *lua, int table, int depth)
{
    tl_arena *arena = tl_script_of(lua)->arena;
    if (depth >= TL_MAX_NESTING)
        luaL_error(lua, "tables are nested over the limit of %d deep", TL_MAX_NESTING);
    luaL_checkstack(lua, STACK_SLOTS_PER_TABLE, NULL);
    tl_sorted_keys_push(lua, table);
    int keys = lua_gettop(lua);
    int key = keys + 1;
    tl_value result = lua_rawgeti(lua, keys, 1) == LUA_TSTRING ? tl_map() : tl_list();
    lua_pop(lua, 1);
    for (lua_Integer i = 1; lua_rawgeti(lua, keys, i) != LUA_TNIL; i++) {
        bool fits = result.kind == TL_MAP ? lua_type(lua, key) == LUA_TSTRING
                                          : lua_isinteger(lua, key) && lua_tointeger(lua, key) == i;
        if (!fits)
            luaL_error(lua, "a table must be a list without gaps, or have only texts as keys");
        lua_pushvalue(lua, key);
        lua_rawget(lua, table);
        tl_value item = read_value(lua, key + 1, depth + 1);
        if (result.kind == TL_MAP)
            tl_map_add(arena, &result, read_value(lua, key, depth).text, item);
        else
            tl_list_add(arena, &result, item);
        lua_settop(lua, keys);
    }
    lua_settop(lua, keys - 1);
    return result;
}

static tl_value read_tags(lua_State *lua, tl_entity_id id)
{
    tl_texts names = tl_check_tags(lua, id);
    tl_value tags = tl_list();
    for (uint32_t i = 0; i < names.count; i++)
        tl_list_add(tl_script_of(lua)->arena, &tags,
                    copy_text(lua, names.items[i], strlen(names.items[i])));
    return tags;
}

static tl_value read_vars(lua_State *lua, tl_entity_id id, int depth)
{
    tl_value vars = tl_check_vars(lua, id);
    tl_value_push(lua, &vars);
    vars = read_table(lua, lua_gettop(lua), depth);
    lua_pop(lua, 1);
    return vars.size ? vars : tl_map();
}

static tl_value read_userdata(lua_State *lua, int index, int depth)
{
    tl_proxy proxy = tl_proxy_at(lua, index);
    if (proxy.kind == TL_PROXY_ENTITY) {
        const char *name = tl_check_name(lua, proxy.id);
        return copy_text(lua, name, strlen(name));
    }
    if (proxy.kind == TL_PROXY_VARS)
        return read_vars(lua, proxy.id, depth);
    if (proxy.kind == TL_PROXY_TAGS)
        return read_tags(lua, proxy.id);
    const tl_vec3 *pos = tl_position_at(lua, index);
    if (pos)
        return tl_vector(tl_script_of(lua)->arena, *pos);
    luaL_error(lua, "a %s cannot be a value", proxy.kind ? "library" : luaL_typename(lua, index));
    return tl_null();
}

static tl_value read_value(lua_State *lua, int index, int depth)
{
    tl_lua_charge(lua, STEPS_PER_VALUE);
    switch (lua_type(lua, index)) {
    case LUA_TNIL:
        return tl_null();
    case LUA_TBOOLEAN:
        return tl_bool(lua_toboolean(lua, index));
    case LUA_TNUMBER:
        return read_number(lua, index);
    case LUA_TSTRING:
        return copy_text(lua, lua_tostring(lua, index), lua_rawlen(lua, index));
    case LUA_TTABLE:
        return read_table(lua, index, depth);
    default:
        return read_userdata(lua, index, depth);
    }
}

tl_value tl_value_at(lua_State *lua, int index)
{
    tl_value value = read_value(lua, lua_absindex(lua, index), 0);
    tl_abort_if_arena_failed(lua);
    return value;
}
