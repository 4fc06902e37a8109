#include "script/meter.h"

enum {
    HOOK_INTERVAL = 50,
    LEAST_GARBAGE = 64 << 10,
    SHORT_STRING_BYTES = 72, /* the most that an interned string takes, with its header */
    TEXT_BYTES_A_STEP = 64,
    HASH_BYTES_A_STEP = 16 << 10
};

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void pass_verdict(tl_meter *meter, tl_status verdict, const char *cause)
{
    if (meter->verdict == TL_OK || verdict == TL_ERR_MEMORY)
        meter->verdict = tl_fail(&meter->cause, verdict, "%s", cause);
}

static size_t grains(size_t size)
{
    return (size + TL_SPARE_GRAIN - 1) / TL_SPARE_GRAIN;
}

static void *take_block(tl_meter *meter, size_t size)
{
    size_t list = grains(size);
    if (list >= TL_SPARE_SIZES || !meter->spare[list])
        return tl_resize(&meter->allocator, NULL, list * TL_SPARE_GRAIN);
    void **block = meter->spare[list];
    meter->spare[list] = *block;
    meter->spare_bytes -= list * TL_SPARE_GRAIN;
    return block;
}

static void give_block(tl_meter *meter, void *block, size_t size)
{
    size_t list = grains(size);
    if (list >= TL_SPARE_SIZES || meter->spare_bytes > 2 * meter->collect_at) {
        tl_resize(&meter->allocator, block, 0);
        return;
    }
    *(void **)block = meter->spare[list];
    meter->spare[list] = block;
    meter->spare_bytes += list * TL_SPARE_GRAIN;
}

/* Short strings are interned, so whether one needs memory, or makes their table grow, depends on
 * earlier calls. They go uncounted: each takes a step to make, and that bounds them. */
static bool afford(tl_meter *meter, const void *block, size_t old_size_or_type, size_t size)
{
    tl_usage *usage = &meter->usage;
    if (!block && old_size_or_type == LUA_TSTRING) {
        if (size <= SHORT_STRING_BYTES)
            return true;
        usage->longest_text = larger(usage->longest_text, size);
    } else if (meter->running && (!block || block != meter->string_table)) {
        usage->largest_block = larger(usage->largest_block, size);
        /* An array grows in place; a hash part is always made anew. */
        if (!block)
            usage->largest_hash = larger(usage->largest_hash, size);
    } else {
        return true;
    }
    if (!meter->running)
        return true;
    if (size > TL_LUA_BYTES - usage->bytes) {
        pass_verdict(meter, TL_ERR_SCRIPT, "over the limit of 8 MiB of memory");
        return false;
    }
    usage->bytes += size;
    return true;
}

static void *allocate(void *context, void *block, size_t old_size_or_type, size_t size)
{
    tl_meter *meter = context;
    size_t old_size = block ? old_size_or_type : 0;
    void *fresh = NULL;
    if (size) {
        if (size > old_size && !afford(meter, block, old_size_or_type, size))
            return NULL;
        fresh = take_block(meter, size);
        if (!fresh) {
            pass_verdict(meter, TL_ERR_MEMORY, "out of memory");
            return NULL;
        }
    }
    if (block && fresh) {
        memcpy(fresh, block, size < old_size ? size : old_size);
        meter->last_resized = fresh;
        if (block == meter->string_table)
            meter->string_table = fresh;
    }
    if (block)
        give_block(meter, block, old_size);
    meter->held_bytes += size - old_size;
    return fresh;
}

/* Lua does not say which block is its string table, but making strings resizes no other. */
static int find_string_table(lua_State *lua)
{
    tl_meter *meter = tl_meter_of(lua);
    meter->last_resized = NULL;
    for (int i = 0; !meter->last_resized; i++) {
        lua_pushfstring(lua, "%d", i);
        lua_pop(lua, 1);
    }
    meter->string_table = meter->last_resized;
    return 0;
}

lua_State *tl_meter_open(tl_meter *meter)
{
    lua_State *lua = lua_newstate(allocate, meter);
    if (lua) {
        *(tl_meter **)lua_getextraspace(lua) = meter;
        lua_gc(lua, LUA_GCSTOP);
        lua_pushcfunction(lua, find_string_table);
        if (lua_pcall(lua, 0, 0, 0) == LUA_OK)
            return lua;
    }
    tl_meter_close(meter, lua);
    return NULL;
}

void tl_meter_close(tl_meter *meter, lua_State *lua)
{
    if (lua)
        lua_close(lua);
    for (size_t list = 0; list < TL_SPARE_SIZES; list++)
        while (meter->spare[list])
            tl_resize(&meter->allocator, take_block(meter, list * TL_SPARE_GRAIN), 0);
}

tl_meter *tl_meter_of(lua_State *lua)
{
    return *(tl_meter **)lua_getextraspace(lua);
}

void tl_meter_tidy(tl_meter *meter, lua_State *lua)
{
    if (meter->held_bytes < meter->collect_at)
        return;
    lua_gc(lua, LUA_GCCOLLECT);
    meter->collect_at = meter->held_bytes + larger(meter->held_bytes, LEAST_GARBAGE);
}

int tl_meter_stop(lua_State *lua, tl_status verdict, const char *cause)
{
    pass_verdict(tl_meter_of(lua), verdict, cause);
    return luaL_error(lua, "stopped");
}

void tl_meter_check(lua_State *lua)
{
    if (tl_meter_of(lua)->verdict != TL_OK)
        luaL_error(lua, "stopped");
}

void tl_meter_charge(lua_State *lua, double steps)
{
    tl_usage *usage = &tl_meter_of(lua)->usage;
    if (steps > 0)
        usage->steps += steps;
    if (usage->steps > TL_LUA_STEPS)
        tl_meter_stop(lua, TL_ERR_SCRIPT, "over the limit of 1000000 steps");
}

/* One instruction can compare two long texts, or search a table whose keys all collide. No hook
 * tells us which do, so all are priced as if they did. */
void tl_meter_charge_dear(lua_State *lua, double steps)
{
    const tl_usage *usage = &tl_meter_of(lua)->usage;
    size_t price =
        1 + usage->longest_text / TEXT_BYTES_A_STEP + usage->largest_hash / HASH_BYTES_A_STEP;
    tl_meter_charge(lua, steps * (double)price);
}

/* One instruction can also copy all of `...`, or all that a deep recursion returns. */
static void check_call(lua_State *lua, lua_Debug *call)
{
    lua_Debug deepest;
    if (lua_getstack(lua, TL_LUA_DEPTH, &deepest))
        tl_meter_stop(lua, TL_ERR_SCRIPT, "over the limit of 200 nested calls");
    if (lua_getlocal(lua, call, -(TL_LUA_VALUES + 1)))
        tl_meter_stop(lua, TL_ERR_SCRIPT, "over the limit of 256 values in `...`");
}

static void hook(lua_State *lua, lua_Debug *debug)
{
    if (debug->event != LUA_HOOKCOUNT) {
        check_call(lua, debug);
        return;
    }
    tl_meter_charge_dear(lua, HOOK_INTERVAL);
    /* Most conditions end before they get here, and so never pay for having their calls watched. */
    lua_sethook(lua, hook, LUA_MASKCOUNT | LUA_MASKCALL, HOOK_INTERVAL);
}

void tl_meter_watch(lua_State *thread)
{
    lua_sethook(thread, hook, LUA_MASKCOUNT, HOOK_INTERVAL);
}
