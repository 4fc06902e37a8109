/* The memory and the steps that Lua uses, and the budget that ends a call which wants too many. */
#pragma once

#include "base/base.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    TL_LUA_STEPS = 1000000,    /* for a call, and all that it sets off */
    TL_LUA_BYTES = 8 << 20,    /* likewise; what is allocated counts, whether or not it is kept */
    TL_LUA_DEPTH = 200,        /* of function calls */
    TL_LUA_VALUES = 256,       /* in `...`, or from table.unpack or string.byte */
    TL_LUA_CACHE = 4 << 20,    /* bytes of source that stay compiled however they are used */
    TL_LUA_BYTES_PER_STEP = 16 /* what a library function may scan for the price of a step */
};

enum { TL_LUA_SIZE_STEP = 16, TL_LUA_SIZE_CLASSES = 65 };

/* What one outermost call has used. It starts from zero, and owes nothing to earlier calls. */
typedef struct tl_lua_usage {
    double steps;
    size_t bytes;
    size_t longest_text, largest_hash, largest_block; /* these make single steps slow */
} tl_lua_usage;

typedef struct tl_lua_budget {
    tl_allocator allocator;
    void *free_lists[TL_LUA_SIZE_CLASSES]; /* freed blocks by size, each pointing to the next */
    size_t free_bytes;
    size_t held_bytes, collect_at;
    void *string_table, *last_resized;

    bool running; /* false while Lua works for us, as in compiling */
    tl_lua_usage usage;
    tl_status status; /* once it is not TL_OK the call is over, whatever the script catches */
    tl_error cause;
} tl_lua_budget;

/* NULL if memory runs out. The meter must be zero but for its allocator, and must not move. */
lua_State *tl_lua_budget_open(tl_lua_budget *budget);
void tl_lua_budget_close(tl_lua_budget *budget, lua_State *lua);

tl_lua_budget *tl_lua_budget_of(lua_State *lua);

/* Counts the steps of a new thread. */
void tl_lua_count_steps(lua_State *thread);

/* Only between calls. The collector never runs within one, or verdicts would depend on its phase.
 */
void tl_lua_collect_garbage(tl_lua_budget *budget, lua_State *lua);

/* These raise a Lua error that tl_lua_check_abort raises again, if the script catches it. */
int tl_lua_abort(lua_State *lua, tl_status status, const char *cause);
void tl_lua_check_abort(lua_State *lua);
void tl_lua_charge(lua_State *lua, double steps);
void tl_lua_charge_scaled(lua_State *lua, double steps); /* that may compare texts or find keys */
