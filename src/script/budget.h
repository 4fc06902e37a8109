/* Limits a Lua call's memory and steps (VM instructions, or equal work in C), and aborts it at the
 * limit. The outcome must never depend on earlier calls, or a replay would differ. Each world has
 * its own budget, which only the world's thread uses. */
#pragma once

#include "base/base.h"

#include <lauxlib.h>
#include <lua.h>

enum {
    TL_LUA_STEPS = 1000000,    /* for a call and all calls nested in it */
    TL_LUA_BYTES = 8 << 20,    /* also for a call; counts every allocation, even if freed */
    TL_LUA_DEPTH = 200,        /* of function calls */
    TL_LUA_VALUES = 256,       /* in `...`, or from table.unpack or string.byte */
    TL_LUA_CACHE = 4 << 20,    /* bytes of source per generation of the chunk cache */
    TL_LUA_BYTES_PER_STEP = 16 /* bytes that a library function may scan for one step */
};

enum { TL_LUA_SIZE_UNIT = 16, TL_LUA_SIZE_CLASSES = 65 };

/* What the current outermost call has used. It is reset for each such call. */
typedef struct tl_lua_usage {
    double steps;
    size_t bytes;
    size_t longest_text, largest_hash, largest_block; /* bytes; they scale the charges */
} tl_lua_usage;

typedef struct tl_lua_budget {
    tl_allocator allocator;
    void *free_lists[TL_LUA_SIZE_CLASSES]; /* linked lists of freed blocks, by size class */
    size_t free_bytes;                     /* in `free_lists` */
    size_t held_bytes, collect_at;     /* Lua's heap size; the size that triggers a collection */
    void *string_table, *last_resized; /* Lua's intern table, whose growth is not charged */

    bool running; /* false during uncharged work, such as compiling */
    tl_lua_usage usage;
    tl_status status; /* anything but TL_OK ends the call, even through pcall */
    tl_error cause;
} tl_lua_budget;

/* Returns NULL if memory runs out. Zero `budget` except for its allocator, and never move it. */
lua_State *tl_lua_budget_open(tl_lua_budget *budget);
void tl_lua_budget_close(tl_lua_budget *budget, lua_State *lua);

static inline tl_lua_budget *tl_lua_budget_of(lua_State *lua)
{
    return *(tl_lua_budget **)lua_getextraspace(lua);
}

void tl_lua_install_step_hook(lua_State *thread);

/* Call it only between calls. Otherwise a call's outcome would depend on the collector's phase. */
void tl_lua_collect_garbage(tl_lua_budget *budget, lua_State *lua);

/* An abort raises a Lua error. If the script catches it, tl_lua_check_abort raises it again. */
int tl_lua_abort(lua_State *lua, tl_status status, const char *cause);
void tl_lua_check_abort(lua_State *lua);
void tl_lua_charge(lua_State *lua, double steps);
/* Charges for steps that may compare long strings or search large tables. */
void tl_lua_charge_scaled(lua_State *lua, double steps);
