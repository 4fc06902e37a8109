/* The memory and the steps that Lua uses, and the budget that ends a call which wants too many. */
#pragma once

#include "base/base.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    TL_LUA_STEPS = 1000000,  /* for a call, and all that it sets off */
    TL_LUA_BYTES = 8 << 20,  /* likewise; what is allocated counts, whether or not it is kept */
    TL_LUA_DEPTH = 200,      /* of function calls */
    TL_LUA_VALUES = 256,     /* in `...`, or from table.unpack or string.byte */
    TL_LUA_CACHE = 4 << 20,  /* bytes of source that stay compiled however they are used */
    TL_LUA_BYTES_A_STEP = 16 /* what a library function may scan for the price of a step */
};

enum { TL_SPARE_GRAIN = 16, TL_SPARE_SIZES = 65 };

/* What one outermost call has used. It starts from zero, and owes nothing to earlier calls. */
typedef struct tl_usage {
    double steps;
    size_t bytes;
    size_t longest_text, largest_hash, largest_block; /* these make single steps slow */
} tl_usage;

typedef struct tl_meter {
    tl_allocator allocator;
    void *spare[TL_SPARE_SIZES]; /* freed blocks by size, each pointing to the next */
    size_t spare_bytes;
    size_t held_bytes, collect_at;
    void *string_table, *last_resized;

    bool running; /* false while Lua works for us, as in compiling */
    tl_usage usage;
    tl_status verdict; /* once it is not TL_OK the call is over, whatever the script catches */
    tl_error cause;
} tl_meter;

/* NULL if memory runs out. The meter must be zero but for its allocator, and must not move. */
lua_State *tl_meter_open(tl_meter *meter);
void tl_meter_close(tl_meter *meter, lua_State *lua);

tl_meter *tl_meter_of(lua_State *lua);

/* Counts the steps of a new thread. */
void tl_meter_watch(lua_State *thread);

/* Only between calls. The collector never runs within one, or verdicts would depend on its phase.
 */
void tl_meter_tidy(tl_meter *meter, lua_State *lua);

/* These raise a Lua error that tl_meter_check raises again, if the script catches it. */
int tl_meter_stop(lua_State *lua, tl_status verdict, const char *cause);
void tl_meter_check(lua_State *lua);
void tl_meter_charge(lua_State *lua, double steps);
void tl_meter_charge_dear(lua_State *lua, double steps); /* that may compare texts or find keys */
