/* Lua's position type: a read-only copy with the fields x, y and z, or [1] to [3]. It
 * serves for directions too, so it can be added, subtracted and scaled. */
#include "script/sandbox.h"

#define POSITION "position"

void tl_position_push(lua_State *lua, tl_vec3 pos)
{
    *(tl_vec3 *)lua_newuserdatauv(lua, sizeof pos, 0) = pos;
    luaL_setmetatable(lua, POSITION);
}

const tl_vec3 *tl_position_at(lua_State *lua, int index)
{
    return luaL_testudata(lua, index, POSITION);
}

static int get_field(lua_State *lua)
{
    const tl_vec3 *pos = lua_touserdata(lua, 1);
    lua_Integer axis = 0;
    if (lua_type(lua, 2) == LUA_TNUMBER)
        axis = lua_tointeger(lua, 2);
    else if (lua_type(lua, 2) == LUA_TSTRING && lua_rawlen(lua, 2) == 1)
        axis = *lua_tostring(lua, 2) - 'x' + 1;
    if (axis < 1 || axis > 3)
        return 0;
    lua_pushnumber(lua, (double[]){pos->x, pos->y, pos->z}[axis - 1]);
    return 1;
}

static int fail_read_only(lua_State *lua)
{
    return luaL_error(lua, "a position is read-only; make a new one as {x, y, z}");
}

static int length(lua_State *lua)
{
    lua_pushinteger(lua, 3);
    return 1;
}

static int equal(lua_State *lua)
{
    const tl_vec3 *a = tl_position_at(lua, 1);
    const tl_vec3 *b = tl_position_at(lua, 2);
    lua_pushboolean(lua, a && b && a->x == b->x && a->y == b->y && a->z == b->z);
    return 1;
}

static int add_times(lua_State *lua, double sign)
{
    const tl_vec3 *a = tl_position_at(lua, 1), *b = tl_position_at(lua, 2);
    if (!a || !b)
        return luaL_error(lua, "only a position or a direction can be added to or taken from one");
    tl_position_push(lua, (tl_vec3){a->x + sign * b->x, a->y + sign * b->y, a->z + sign * b->z});
    return 1;
}

static int add(lua_State *lua)
{
    return add_times(lua, 1);
}

static int subtract(lua_State *lua)
{
    return add_times(lua, -1);
}

static int multiply(lua_State *lua)
{
    int number = tl_position_at(lua, 1) ? 2 : 1;
    const tl_vec3 *a = tl_position_at(lua, 3 - number);
    if (lua_type(lua, number) != LUA_TNUMBER)
        return luaL_error(lua, "a position or a direction can be multiplied only by a number");
    double factor = lua_tonumber(lua, number);
    tl_position_push(lua, (tl_vec3){a->x * factor, a->y * factor, a->z * factor});
    return 1;
}

void tl_positions_open(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"__index", get_field}, {"__newindex", fail_read_only},
                                       {"__len", length},      {"__eq", equal},
                                       {"__add", add},         {"__sub", subtract},
                                       {"__mul", multiply},    {0}};
    luaL_newmetatable(lua, POSITION);
    luaL_setfuncs(lua, methods, 0);
    lua_pop(lua, 1);
}
