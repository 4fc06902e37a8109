/* The allowed functions of Lua's base, math and table libraries. Those that loop in C, where the
 * step hook cannot count, are charged first. Metatables and coroutines are left out, so that no
 * code escapes the budget and no state can be kept in shared objects. */
#include "script/sandbox.h"

#include <lualib.h>

enum { STEPS_PER_PCALL = 50 };

int tl_call_original(lua_State *lua)
{
    size_t bytes = 0;
    for (int i = lua_gettop(lua); i > 0; i--)
        bytes += TL_LUA_BYTES_PER_STEP + (lua_type(lua, i) == LUA_TSTRING ? lua_rawlen(lua, i) : 0);
    tl_lua_charge(lua, (double)bytes / TL_LUA_BYTES_PER_STEP);
    /* Calling it in this stack frame makes its errors show the name that the script used. */
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

void tl_library_register(lua_State *lua, lua_CFunction open, int slot,
                         const tl_lua_function *functions)
{
    lua_newtable(lua);
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    for (const tl_lua_function *function = functions; function->name; function++) {
        lua_getfield(lua, -1, function->name);
        if (function->wrapper)
            lua_pushcclosure(lua, function->wrapper, 1);
        lua_setfield(lua, -3, function->name);
    }
    lua_pop(lua, 1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, slot);
}

static bool protected_call(lua_State *lua, int function_index)
{
    tl_lua_charge(lua, STEPS_PER_PCALL);
    bool ran = lua_pcall(lua, lua_gettop(lua) - function_index, LUA_MULTRET, 0) == LUA_OK;
    tl_lua_check_abort(lua);
    luaL_checkstack(lua, 1, NULL);
    return ran;
}

static int return_outcome(lua_State *lua, bool ran)
{
    lua_pushboolean(lua, ran);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

static int wrap_pcall(lua_State *lua)
{
    luaL_checkany(lua, 1);
    return return_outcome(lua, protected_call(lua, 1));
}

/* The handler runs after the stack has unwound. Lua's own xpcall would run it inside the step hook
 * that raised the error, where steps are not counted. */
static int wrap_xpcall(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_remove(lua, 2);
    lua_insert(lua, 1);
    bool ran = protected_call(lua, 2);
    if (ran)
        lua_remove(lua, 1);
    else
        lua_call(lua, 1, 1);
    return return_outcome(lua, ran);
}

static uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U; /* SplitMix64 */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static int math_random(lua_State *lua)
{
    tl_script *script = tl_script_of(lua);
    if (script->call->kind != TL_LUA_SCRIPT)
        return luaL_error(lua, "math.random is for scripts; an expression can change nothing");
    uint64_t *state = tl_room_view_random(script->world);
    int given = lua_gettop(lua);
    if (given == 0) {
        lua_pushnumber(lua, (double)(random_bits(state) >> 11) * 0x1p-53);
        return 1;
    }
    luaL_argcheck(lua, given <= 2, 3, "too many arguments");
    lua_Integer low = given == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, given);
    luaL_argcheck(lua, low <= high, given, "interval is empty");
    uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    uint64_t bits = random_bits(state);
    uint64_t choice = (uint64_t)low + (choices ? bits % choices : bits);
    lua_pushinteger(lua, (lua_Integer)choice);
    return 1;
}

/* Counts the indexes from argument `first` to the next argument. They default to 1 and #list. */
static double range_length(lua_State *lua, int first)
{
    lua_Integer last =
        lua_isnoneornil(lua, first + 1) ? luaL_len(lua, 1) : luaL_checkinteger(lua, first + 1);
    lua_Integer start = luaL_optinteger(lua, first, 1);
    return last < start ? 0 : (double)((uint64_t)last - (uint64_t)start) + 1;
}

static int charge_shift_and_call(lua_State *lua, bool has_index)
{
    if (has_index) {
        uint64_t after = (uint64_t)luaL_len(lua, 1) - (uint64_t)luaL_checkinteger(lua, 2);
        tl_lua_charge_scaled(lua, (double)(int64_t)after);
    }
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int wrap_insert(lua_State *lua)
{
    return charge_shift_and_call(lua, lua_gettop(lua) > 2);
}

static int wrap_remove(lua_State *lua)
{
    return charge_shift_and_call(lua, !lua_isnoneornil(lua, 2));
}

static int wrap_move(lua_State *lua)
{
    tl_lua_charge_scaled(lua, range_length(lua, 2));
    return tl_call_original(lua);
}

static int wrap_concat(lua_State *lua)
{
    tl_lua_charge_scaled(lua, range_length(lua, 3));
    return tl_call_original(lua);
}

static int wrap_unpack(lua_State *lua)
{
    if (range_length(lua, 2) > TL_LUA_VALUES)
        return luaL_error(lua, "over the limit of %d values to unpack", TL_LUA_VALUES);
    return wrap_move(lua);
}

#define CHARGED tl_call_original

/* Each list ends with {0}. A function without a wrapper takes constant time. */
static const tl_lua_function base_functions[] = {
    {"assert", NULL}, {"error", CHARGED},  {"ipairs", NULL},      {"pcall", wrap_pcall},
    {"type", NULL},   {"select", CHARGED}, {"tonumber", CHARGED}, {0}};

static const tl_lua_function math_functions[] = {
    {"abs", NULL},       {"acos", NULL},          {"asin", NULL},
    {"atan", NULL},      {"ceil", NULL},          {"cos", NULL},
    {"deg", NULL},       {"exp", NULL},           {"floor", NULL},
    {"fmod", NULL},      {"huge", NULL},          {"log", NULL},
    {"max", CHARGED},    {"maxinteger", NULL},    {"mininteger", NULL},
    {"min", CHARGED},    {"modf", NULL},          {"pi", NULL},
    {"rad", NULL},       {"random", math_random}, {"sin", NULL},
    {"sqrt", NULL},      {"tan", NULL},           {"type", NULL},
    {"tointeger", NULL}, {"ult", NULL},           {0}};

static const tl_lua_function table_functions[] = {
    {"concat", wrap_concat}, {"insert", wrap_insert}, {"move", wrap_move},     {"pack", CHARGED},
    {"remove", wrap_remove}, {"sort", tl_lua_sort},   {"unpack", wrap_unpack}, {0}};

static void add_library(lua_State *lua, const char *name, uint32_t slot)
{
    tl_proxy_push(lua, TL_PROXY_LIBRARY, (tl_entity_id){.slot = slot});
    lua_setfield(lua, -2, name);
}

void tl_library_open(lua_State *lua)
{
    static const luaL_Reg replaced[] = {{"pairs", tl_lua_pairs},
                                        {"next", tl_lua_next},
                                        {"tostring", tl_lua_tostring},
                                        {"xpcall", wrap_xpcall},
                                        {0}};
    tl_library_register(lua, luaopen_base, TL_SLOT_GLOBALS, base_functions);
    tl_library_register(lua, luaopen_math, TL_SLOT_MATH, math_functions);
    tl_library_register(lua, luaopen_table, TL_SLOT_TABLE, table_functions);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_GLOBALS);
    luaL_setfuncs(lua, replaced, 0);
    add_library(lua, "math", TL_SLOT_MATH);
    add_library(lua, "string", TL_SLOT_STRING);
    add_library(lua, "table", TL_SLOT_TABLE);
    lua_pop(lua, 1);

    /* Drops the functions that are not allowed, so that the collector need not visit them. */
    lua_newtable(lua);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
