/* The string library. Each function is charged for its worst case, and none reveals an address. */
#include "script/sandbox.h"

#include <lualib.h>

enum { STEPS_PER_FORMAT = 20 };

void tl_tostring_push(lua_State *lua, int index)
{
    tl_proxy proxy = tl_proxy_at(lua, index);
    const tl_vec3 *pos = tl_position_at(lua, index);
    if (proxy.kind == TL_PROXY_ENTITY)
        lua_pushstring(lua, tl_check_name(lua, proxy.id));
    else if (pos)
        lua_pushfstring(lua, "(%f, %f, %f)", pos->x, pos->y, pos->z);
    else if (lua_isstring(lua, index) || lua_isboolean(lua, index))
        luaL_tolstring(lua, index, NULL);
    else
        lua_pushstring(lua, luaL_typename(lua, index));
}

int tl_lua_tostring(lua_State *lua)
{
    luaL_checkany(lua, 1);
    tl_lua_charge(lua, STEPS_PER_FORMAT);
    tl_tostring_push(lua, 1);
    return 1;
}

static size_t length_at(lua_State *lua, int index)
{
    size_t size = 0;
    luaL_checklstring(lua, index, &size);
    return size;
}

static int wrap_format(lua_State *lua)
{
    size_t size = length_at(lua, 1);
    const char *format = lua_tostring(lua, 1);
    tl_lua_charge(lua, STEPS_PER_FORMAT * lua_gettop(lua) + (double)size / TL_LUA_BYTES_PER_STEP);
    for (size_t at = 0; at < size; at++) {
        if (format[at] != '%')
            continue;
        at += 1 + strspn(format + at + 1, "-+ #.0123456789");
        if (format[at] == 'p')
            return luaL_error(lua, "'%%p' would show an address, which differs between runs");
    }
    for (int i = lua_gettop(lua); i > 1; i--) {
        if (lua_isuserdata(lua, i) || lua_istable(lua, i) || lua_isfunction(lua, i)) {
            tl_tostring_push(lua, i);
            lua_replace(lua, i);
        }
    }
    return tl_call_original(lua);
}

static int wrap_rep(lua_State *lua)
{
    tl_lua_charge(lua, (double)luaL_checkinteger(lua, 2) / TL_LUA_BYTES_PER_STEP);
    return tl_call_original(lua);
}

static int wrap_byte(lua_State *lua)
{
    int results = tl_call_original(lua);
    tl_lua_charge(lua, results);
    if (results > TL_LUA_VALUES)
        return luaL_error(lua, "over the limit of %d bytes to list", TL_LUA_VALUES);
    return results;
}

/* Finds the end of the [set] that opens at `at`. Its first character may itself be a `]`. */
static size_t end_of_set(const char *pattern, size_t size, size_t at)
{
    at += pattern[at + 1] == '^' ? 2 : 1;
    do
        at += at < size && pattern[at] == '%' ? 2 : 1;
    while (at < size && pattern[at] != ']');
    return at;
}

/* Counts the items of a pattern that can match in many ways, or scan many bytes. */
static size_t count_choices(const char *pattern, size_t size)
{
    size_t choices = 0;
    for (size_t at = 0; at < size; at++) {
        if (pattern[at] == '[') {
            at = end_of_set(pattern, size, at);
        } else if (pattern[at] == '%') {
            char code = pattern[++at];
            choices += code == 'b' || (code >= '1' && code <= '9');
            at += code == 'b' ? 2 : 0;
        } else {
            choices += pattern[at] && strchr("*+-?", pattern[at]);
        }
    }
    return choices;
}

/* The matcher backtracks where no hook can stop it. At worst it tries every way of sharing n bytes
 * among k choices, of which there are (n + k)! / n! k!, and reads the whole pattern for each. */
static void charge_search(lua_State *lua, bool plain, bool may_anchor)
{
    double bytes = (double)length_at(lua, 1);
    size_t size = length_at(lua, 2);
    const char *pattern = lua_tostring(lua, 2);
    size_t choices = plain ? 0 : count_choices(pattern, size);
    if (plain || !may_anchor || *pattern != '^')
        choices++; /* where the match starts */
    double steps = (double)(size + 1) / TL_LUA_BYTES_PER_STEP;
    for (size_t k = 1; k <= choices && steps <= TL_LUA_STEPS; k++)
        steps *= (bytes + (double)k) / (double)k;
    tl_lua_charge(lua, steps);
}

static int wrap_find(lua_State *lua)
{
    charge_search(lua, lua_toboolean(lua, 4), true);
    return tl_call_original(lua);
}

static int wrap_match(lua_State *lua)
{
    charge_search(lua, false, true);
    return tl_call_original(lua);
}

static int wrap_gsub(lua_State *lua)
{
    charge_search(lua, false, true);
    double positions = (double)length_at(lua, 1) + 1;
    if (lua_isstring(lua, 3))
        tl_lua_charge(lua, positions * (double)length_at(lua, 3) / TL_LUA_BYTES_PER_STEP);
    else
        tl_lua_charge(lua, positions);
    return tl_call_original(lua);
}

/* The search was charged only once, so an iterator that has ended or failed must not rerun it. */
static int next_match(lua_State *lua)
{
    lua_settop(lua, 0);
    lua_pushvalue(lua, lua_upvalueindex(1));
    if (lua_isnil(lua, 1))
        return 0;
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    lua_replace(lua, lua_upvalueindex(1));
    lua_call(lua, 0, LUA_MULTRET);
    int results = lua_gettop(lua) - 1;
    tl_lua_charge(lua, results);
    if (results)
        lua_copy(lua, 1, lua_upvalueindex(1));
    return results;
}

static int wrap_gmatch(lua_State *lua)
{
    charge_search(lua, false, false);
    tl_call_original(lua);
    lua_pushcclosure(lua, next_match, 1);
    return 1;
}

static const tl_lua_function string_functions[] = {
    {"byte", wrap_byte},         {"char", tl_call_original},
    {"find", wrap_find},         {"format", wrap_format},
    {"gmatch", wrap_gmatch},     {"gsub", wrap_gsub},
    {"lower", tl_call_original}, {"len", NULL},
    {"match", wrap_match},       {"reverse", tl_call_original},
    {"rep", wrap_rep},           {"sub", NULL},
    {"upper", tl_call_original}, {0}};

void tl_strings_open(lua_State *lua)
{
    int top = lua_gettop(lua);
    tl_library_register(lua, luaopen_string, TL_SLOT_STRING, string_functions);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_STRING);
    lua_setfield(lua, -2, "__index");

    /* The first large buffer creates a metatable. Do that now, so that no script is charged. */
    luaL_Buffer buffer;
    luaL_buffinitsize(lua, &buffer, 2 * (size_t)LUAL_BUFFERSIZE);
    luaL_pushresult(&buffer);
    lua_settop(lua, top);
}
