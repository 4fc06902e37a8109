#include "script/budget.h"

enum {
    HOOK_INTERVAL = 50, /* Lua instructions */
    MIN_GARBAGE_BYTES = 64 << 10,
    SHORT_STRING_BYTES = 72, /* the most that an interned string takes, with its header */
    TEXT_BYTES_PER_STEP = 64,
    HASH_BYTES_PER_STEP = 16 << 10
};

static size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void set_abort_status(tl_lua_budget *budget, tl_status status, const char *cause)
{
    if (budget->status == TL_OK || status == TL_ERR_MEMORY)
        budget->status = tl_fail(&budget->cause, status, "%s", cause);
}

static size_t size_class_of(size_t size)
{
    return (size + TL_LUA_SIZE_UNIT - 1) / TL_LUA_SIZE_UNIT;
}

static void *alloc_block(tl_lua_budget *budget, size_t size)
{
    size_t size_class = size_class_of(size);
    if (size_class >= TL_LUA_SIZE_CLASSES || !budget->free_lists[size_class])
        return tl_resize(&budget->allocator, NULL, size_class * TL_LUA_SIZE_UNIT);
    void **block = budget->free_lists[size_class];
    budget->free_lists[size_class] = *block;
    budget->free_bytes -= size_class * TL_LUA_SIZE_UNIT;
    return block;
}

static void free_block(tl_lua_budget *budget, void *block, size_t size)
{
    size_t size_class = size_class_of(size);
    if (size_class >= TL_LUA_SIZE_CLASSES || budget->free_bytes > 2 * budget->collect_at) {
        tl_resize(&budget->allocator, block, 0);
        return;
    }
    *(void **)block = budget->free_lists[size_class];
    budget->free_lists[size_class] = block;
    budget->free_bytes += size_class * TL_LUA_SIZE_UNIT;
}

/* Short strings are interned, so whether one allocates or grows the string table depends on earlier
 * calls. They are not charged: each takes a step to make, and that bounds them. */
static bool charge_allocation(tl_lua_budget *budget, const void *block, size_t old_size_or_type,
                              size_t size)
{
    tl_lua_usage *usage = &budget->usage;
    if (!block && old_size_or_type == LUA_TSTRING) {
        if (size <= SHORT_STRING_BYTES)
            return true;
        usage->longest_text = max_size(usage->longest_text, size);
    } else if (budget->running && (!block || block != budget->string_table)) {
        usage->largest_block = max_size(usage->largest_block, size);
        /* A table's array is resized, but its hash part is always a fresh allocation. */
        if (!block)
            usage->largest_hash = max_size(usage->largest_hash, size);
    } else {
        return true;
    }
    if (!budget->running)
        return true;
    if (size > TL_LUA_BYTES - usage->bytes) {
        set_abort_status(budget, TL_ERR_SCRIPT, "over the limit of 8 MiB of memory");
        return false;
    }
    usage->bytes += size;
    return true;
}

static void *allocate(void *context, void *block, size_t old_size_or_type, size_t size)
{
    tl_lua_budget *budget = context;
    size_t old_size = block ? old_size_or_type : 0;
    void *new_block = NULL;
    if (size) {
        if (size > old_size && !charge_allocation(budget, block, old_size_or_type, size))
            return NULL;
        new_block = alloc_block(budget, size);
        if (!new_block) {
            set_abort_status(budget, TL_ERR_MEMORY, "out of memory");
            return NULL;
        }
    }
    if (block && new_block) {
        memcpy(new_block, block, size < old_size ? size : old_size);
        budget->last_resized = new_block;
        if (block == budget->string_table)
            budget->string_table = new_block;
    }
    if (block)
        free_block(budget, block, old_size);
    budget->held_bytes += size - old_size;
    return new_block;
}

/* Lua does not expose its string table, but it is the only block that making strings resizes. */
static int find_string_table(lua_State *lua)
{
    tl_lua_budget *budget = tl_lua_budget_of(lua);
    budget->last_resized = NULL;
    for (int i = 0; !budget->last_resized; i++) {
        lua_pushfstring(lua, "%d", i);
        lua_pop(lua, 1);
    }
    budget->string_table = budget->last_resized;
    return 0;
}

lua_State *tl_lua_budget_open(tl_lua_budget *budget)
{
    lua_State *lua = lua_newstate(allocate, budget);
    if (lua) {
        *(tl_lua_budget **)lua_getextraspace(lua) = budget;
        lua_gc(lua, LUA_GCSTOP);
        lua_pushcfunction(lua, find_string_table);
        if (lua_pcall(lua, 0, 0, 0) == LUA_OK)
            return lua;
    }
    tl_lua_budget_close(budget, lua);
    return NULL;
}

void tl_lua_budget_close(tl_lua_budget *budget, lua_State *lua)
{
    if (lua)
        lua_close(lua);
    for (size_t size_class = 0; size_class < TL_LUA_SIZE_CLASSES; size_class++)
        while (budget->free_lists[size_class])
            tl_resize(&budget->allocator, alloc_block(budget, size_class * TL_LUA_SIZE_UNIT), 0);
}

void tl_lua_collect_garbage(tl_lua_budget *budget, lua_State *lua)
{
    if (budget->held_bytes < budget->collect_at)
        return;
    lua_gc(lua, LUA_GCCOLLECT);
    budget->collect_at = budget->held_bytes + max_size(budget->held_bytes, MIN_GARBAGE_BYTES);
}

int tl_lua_abort(lua_State *lua, tl_status status, const char *cause)
{
    set_abort_status(tl_lua_budget_of(lua), status, cause);
    return luaL_error(lua, "stopped");
}

void tl_lua_check_abort(lua_State *lua)
{
    if (tl_lua_budget_of(lua)->status != TL_OK)
        luaL_error(lua, "stopped");
}

void tl_lua_charge(lua_State *lua, double steps)
{
    tl_lua_usage *usage = &tl_lua_budget_of(lua)->usage;
    if (steps > 0)
        usage->steps += steps;
    if (usage->steps > TL_LUA_STEPS)
        tl_lua_abort(lua, TL_ERR_SCRIPT, "over the limit of 1000000 steps");
}

/* One instruction can compare two long strings, or search a table whose keys all collide. No hook
 * shows which instructions do, so all are charged for the worst case. */
void tl_lua_charge_scaled(lua_State *lua, double steps)
{
    const tl_lua_usage *usage = &tl_lua_budget_of(lua)->usage;
    size_t multiplier =
        1 + usage->longest_text / TEXT_BYTES_PER_STEP + usage->largest_hash / HASH_BYTES_PER_STEP;
    tl_lua_charge(lua, steps * (double)multiplier);
}

/* One instruction can also copy all of `...`, or all that a deep recursion returns. */
static void check_call(lua_State *lua, lua_Debug *call)
{
    lua_Debug deepest;
    if (lua_getstack(lua, TL_LUA_DEPTH, &deepest))
        tl_lua_abort(lua, TL_ERR_SCRIPT, "over the limit of 200 nested calls");
    if (lua_getlocal(lua, call, -(TL_LUA_VALUES + 1)))
        tl_lua_abort(lua, TL_ERR_SCRIPT, "over the limit of 256 values in `...`");
}

static void hook(lua_State *lua, lua_Debug *debug)
{
    if (debug->event != LUA_HOOKCOUNT) {
        check_call(lua, debug);
        return;
    }
    tl_lua_charge_scaled(lua, HOOK_INTERVAL);
    /* Call hooks are slow, so enable them only now: most conditions end before this point. */
    lua_sethook(lua, hook, LUA_MASKCOUNT | LUA_MASKCALL, HOOK_INTERVAL);
}

void tl_lua_install_step_hook(lua_State *thread)
{
    lua_sethook(thread, hook, LUA_MASKCOUNT, HOOK_INTERVAL);
}
