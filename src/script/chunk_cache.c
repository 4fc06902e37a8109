/* Caches compiled Lua by its source text. `script` commands can bring any number of new sources, so
 * the cache has two generations: a full one becomes the old one, and hits move to the new one. */
#include "script/sandbox.h"

enum { CHUNK_OVERHEAD = 256, KINDS = 2 };

/* Globals are an argument and not an upvalue, because a script can be re-entered. */
#define TAKE_GLOBALS "local _ENV = ...; "

static void start_generation(lua_State *lua)
{
    for (int kind = 0; kind < KINDS; kind++) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_NEW_CHUNKS + kind);
        lua_rawseti(lua, LUA_REGISTRYINDEX, TL_SLOT_OLD_CHUNKS + kind);
        lua_newtable(lua);
        lua_rawseti(lua, LUA_REGISTRYINDEX, TL_SLOT_NEW_CHUNKS + kind);
    }
    tl_script_of(lua)->cached_bytes = 0;
}

void tl_chunks_open(lua_State *lua)
{
    start_generation(lua);
    start_generation(lua);
}

/* Compiles a chunk. Its unused _ENV upvalue stores the size of its longest string literal. */
static void load(lua_State *lua, const char *before, const char *source, const char *after)
{
    tl_lua_usage *usage = &tl_lua_budget_of(lua)->usage;
    const char *text = lua_pushfstring(lua, "%s%s%s", before, source, after);
    usage->longest_text = 0;
    if (luaL_loadbufferx(lua, text, strlen(text), "=lua", "t") != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
    lua_pushinteger(lua, (lua_Integer)usage->longest_text);
    lua_setupvalue(lua, -2, 1);
}

static void compile(lua_State *lua, const char *source, tl_lua_kind kind)
{
    if (kind == TL_LUA_SCRIPT) {
        load(lua, TAKE_GLOBALS, source, "");
        return;
    }
    /* The first form accepts `a, b` and the second `a) or (b`. Only one expression passes both. */
    load(lua, TAKE_GLOBALS "return ", source, "");
    lua_pop(lua, 1);
    load(lua, TAKE_GLOBALS "return (", source, "\n)");
}

static bool cache_find(lua_State *lua, int slot, int text)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, slot);
    lua_pushvalue(lua, text);
    bool found = lua_rawget(lua, -2) != LUA_TNIL;
    if (found)
        lua_replace(lua, -2);
    else
        lua_pop(lua, 2);
    return found;
}

static void cache_add(lua_State *lua, int slot, int text)
{
    tl_script *script = tl_script_of(lua);
    if (script->cached_bytes > TL_LUA_CACHE)
        start_generation(lua);
    script->cached_bytes += lua_rawlen(lua, text) + CHUNK_OVERHEAD;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, slot);
    lua_pushvalue(lua, text);
    lua_pushvalue(lua, -3);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

void tl_chunk_push(lua_State *lua, const char *source, tl_lua_kind kind)
{
    int kind_offset = kind == TL_LUA_SCRIPT;
    lua_pushstring(lua, source);
    int text = lua_gettop(lua);
    if (!cache_find(lua, TL_SLOT_NEW_CHUNKS + kind_offset, text)) {
        if (!cache_find(lua, TL_SLOT_OLD_CHUNKS + kind_offset, text))
            compile(lua, source, kind);
        cache_add(lua, TL_SLOT_NEW_CHUNKS + kind_offset, text);
    }
    lua_replace(lua, text);

    lua_getupvalue(lua, -1, 1);
    tl_lua_budget_of(lua)->usage.longest_text = (size_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
}
