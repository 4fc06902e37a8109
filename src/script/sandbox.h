/* The Lua sandbox's internals, for the world's thread. Any call with a lua_State may raise. */
#pragma once

#include "base/limits.h"
#include "script/budget.h"
#include "script/room_view.h"

typedef struct tl_script_call {
    struct tl_script_call *outer; /* the script whose command led to this call */
    const char *source;
    tl_lua_kind kind;
    const tl_script_scope *scope; /* NULL to compile only */
    lua_State *thread;
    bool wants_value;
    bool has_event; /* the registry holds its event table, keyed by this struct's address */
    bool is_true;
    tl_value value;
} tl_script_call;

struct tl_script {
    tl_lua_budget budget; /* first, so that tl_script_of is a cast */
    tl_world *world;
    lua_State *lua;
    tl_arena *arena;
    tl_script_call *call; /* the innermost running call */
    size_t cached_bytes;  /* in the chunk cache's new generation */
    uint64_t steps;       /* the total of all finished calls */
};

static inline tl_script *tl_script_of(lua_State *lua)
{
    return (tl_script *)tl_lua_budget_of(lua);
}

/* Registry keys for the sandbox's tables, above those that Lua reserves. */
enum {
    TL_SLOT_GLOBALS = LUA_RIDX_LAST + 8,
    TL_SLOT_MATH,
    TL_SLOT_STRING,
    TL_SLOT_TABLE,
    TL_SLOT_SCRIPT_ENV, /* the metatable of a script's own globals */
    TL_SLOT_NEW_CHUNKS, /* one for expressions, then one for scripts */
    TL_SLOT_OLD_CHUNKS = TL_SLOT_NEW_CHUNKS + 2
};

/* chunk_cache.c. tl_chunk_push pushes the compiled source, a function that takes its globals as an
 * argument. It sets the budget's `longest_text` to the size of the source's longest literal. */
void tl_chunks_open(lua_State *lua);
void tl_chunk_push(lua_State *lua, const char *source, tl_lua_kind kind);

/* proxy.c. Everything that outlives a call is shown to Lua as a read-only proxy. */
typedef enum tl_proxy_kind {
    TL_PROXY_NONE,
    TL_PROXY_ENTITY,
    TL_PROXY_VARS, /* of an entity; with a zero id, the room's */
    TL_PROXY_TAGS,
    TL_PROXY_LIBRARY, /* `id.slot` is its slot in the registry */
    TL_PROXY_GLOBALS
} tl_proxy_kind;

typedef struct tl_proxy {
    tl_proxy_kind kind;
    tl_entity_id id;
} tl_proxy;

void tl_proxies_open(lua_State *lua);
void tl_proxy_push(lua_State *lua, tl_proxy_kind kind, tl_entity_id id);
tl_proxy tl_proxy_at(lua_State *lua, int index);
void tl_entity_push(lua_State *lua, tl_entity_id id); /* nil for the zero id */
/* These raise an error if the entity no longer exists. */
const char *tl_check_name(lua_State *lua, tl_entity_id id);
tl_value tl_check_vars(lua_State *lua, tl_entity_id id);
tl_texts tl_check_tags(lua_State *lua, tl_entity_id id);

/* position.c */
void tl_positions_open(lua_State *lua);
void tl_position_push(lua_State *lua, tl_vec3 pos);
const tl_vec3 *tl_position_at(lua_State *lua, int index); /* or NULL */

/* convert.c. Values that are read from Lua live in the script's arena. */
void tl_value_push(lua_State *lua, const tl_value *value);
tl_value tl_value_at(lua_State *lua, int index);
void tl_abort_if_arena_failed(lua_State *lua);

/* ordering.c */
void tl_sorted_keys_push(lua_State *lua, int table); /* as a list */
void tl_sort_in_key_order(lua_State *lua, int list);
int tl_lua_pairs(lua_State *lua);
int tl_lua_next(lua_State *lua);
int tl_lua_sort(lua_State *lua);

/* library.c and strings.c: the subset of Lua's library that is bounded and deterministic. */
typedef struct tl_lua_function {
    const char *name;
    lua_CFunction wrapper; /* charges, then calls the original; NULL if it is free */
} tl_lua_function;

void tl_library_open(lua_State *lua);
void tl_strings_open(lua_State *lua);
void tl_library_register(lua_State *lua, lua_CFunction open, int slot,
                         const tl_lua_function *functions);
int tl_call_original(lua_State *lua);
int tl_lua_tostring(lua_State *lua);
void tl_tostring_push(lua_State *lua, int index);

/* globals.c */
void tl_globals_open(lua_State *lua);
int tl_global_get(lua_State *lua); /* the __index metamethod of the globals */
