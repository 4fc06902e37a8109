/* Runs one call into Lua, and turns its outcome into a status and a message. */
#include "base/utf8.h"
#include "script/sandbox.h"

#include <math.h>

enum { STEPS_PER_CALL = 50 };

static int open_sandbox(lua_State *lua)
{
    tl_library_open(lua);
    tl_strings_open(lua);
    tl_globals_open(lua);
    tl_proxies_open(lua);
    tl_positions_open(lua);
    tl_chunks_open(lua);
    return 0;
}

tl_script *tl_script_create(tl_world *world, const tl_allocator *allocator)
{
    tl_script *script = tl_resize(allocator, NULL, sizeof *script);
    if (!script)
        return NULL;
    *script = (tl_script){.world = world, .arena = tl_arena_create(allocator)};
    if (allocator)
        script->budget.allocator = *allocator;
    script->lua = tl_lua_budget_open(&script->budget);
    if (script->lua && script->arena) {
        lua_pushcfunction(script->lua, open_sandbox);
        if (lua_pcall(script->lua, 0, 0, 0) == LUA_OK && script->budget.status == TL_OK)
            return script;
    }
    tl_script_destroy(script);
    return NULL;
}

void tl_script_destroy(tl_script *script)
{
    if (!script)
        return;
    tl_allocator allocator = script->budget.allocator;
    tl_lua_budget_close(&script->budget, script->lua);
    tl_arena_destroy(script->arena);
    tl_resize(&allocator, script, 0);
}

static void push_globals(lua_State *lua, tl_lua_kind kind)
{
    if (kind != TL_LUA_SCRIPT) {
        tl_proxy_push(lua, TL_PROXY_GLOBALS, (tl_entity_id){0});
        return;
    }
    lua_newtable(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_SCRIPT_ENV);
    lua_setmetatable(lua, -2);
}

static int run_for_value(lua_State *thread)
{
    lua_call(thread, 1, 1);
    tl_script_of(thread)->call->value = tl_value_at(thread, -1);
    return 0;
}

/* Each call gets a new Lua thread, so that it cannot reuse a stack that an earlier call grew. */
static void run_chunk(lua_State *lua, tl_script_call *call)
{
    tl_lua_budget *budget = tl_lua_budget_of(lua);
    lua_State *thread = call->thread = lua_newthread(lua);
    if (call->wants_value)
        lua_pushcfunction(lua, run_for_value);
    lua_pushvalue(lua, 1);
    push_globals(lua, call->kind);
    int arguments = call->wants_value ? 2 : 1;
    lua_xmove(lua, thread, arguments + 1);
    tl_lua_install_step_hook(thread);

    /* Resuming from the outer thread inherits its C call depth, which prevents stack overflow. */
    int results = 0;
    budget->running = true;
    int status = lua_resume(thread, call->outer ? call->outer->thread : NULL, arguments, &results);
    budget->running = false;
    if (status != LUA_OK) {
        lua_xmove(thread, lua, 1);
        lua_error(lua);
    }
    call->is_true = results > 0 && lua_toboolean(thread, -1);
}

static int run_protected(lua_State *lua)
{
    tl_script *script = tl_script_of(lua);
    tl_script_call *call = script->call;
    if (call->outer) {
        size_t steps = STEPS_PER_CALL + strlen(call->source) / TL_LUA_BYTES_PER_STEP;
        tl_lua_check_abort(lua);
        tl_lua_charge(lua, (double)steps);
    }
    size_t outer_longest = script->budget.usage.longest_text;
    tl_chunk_push(lua, call->source, call->kind);
    if (outer_longest > script->budget.usage.longest_text)
        script->budget.usage.longest_text = outer_longest;
    if (call->scope)
        run_chunk(lua, call);
    return 0;
}

/* Sanitizes the message, since a script can put any bytes in it. */
static tl_status fail_with_message(const char *cause, const char *source, tl_error *err)
{
    char clean[176];
    size_t size = 0;
    for (size_t left = strlen(cause); left && size + 4 < sizeof clean;) {
        uint32_t code = 0;
        size_t length = tl_utf8_decode(cause, left, &code);
        if (length && code >= ' ' && (code < 0x7f || code > 0x9f)) {
            memcpy(clean + size, cause, length);
            size += length;
        } else {
            length = length ? length : 1;
            clean[size++] = '?';
        }
        cause += length;
        left -= length;
    }
    return tl_fail(err, TL_ERR_SCRIPT, "%.*s, in %s", (int)size, clean, tl_quote(source).text);
}

static tl_status call_status(tl_script *script, const tl_script_call *call, bool raised,
                             tl_error *err)
{
    const tl_lua_budget *budget = &script->budget;
    if (budget->status == TL_ERR_SCRIPT) {
        /* Nested calls share the budget, so only the outermost call reports that it ran out. */
        bool outer_reports = call->outer && call->scope && !call->wants_value;
        return outer_reports ? TL_OK : fail_with_message(budget->cause.message, call->source, err);
    }
    if (budget->status != TL_OK)
        return tl_fail(err, budget->status, "%s", budget->cause.message);
    if (!raised)
        return TL_OK;
    bool has_text = lua_type(script->lua, -1) == LUA_TSTRING;
    return fail_with_message(
        has_text ? lua_tostring(script->lua, -1) : "an error without a message", call->source, err);
}

static tl_status run_call(tl_script *script, tl_script_call *call, tl_error *err)
{
    lua_State *lua = script->lua;
    tl_lua_budget *budget = &script->budget;
    call->outer = script->call;
    if (!call->outer) {
        tl_lua_collect_garbage(budget, lua);
        tl_arena_reset(script->arena);
        budget->usage = (tl_lua_usage){0};
        if (budget->status != TL_ERR_MEMORY)
            budget->status = TL_OK;
    }
    int top = lua_gettop(lua);
    size_t outer_longest = budget->usage.longest_text;
    script->call = call;
    budget->running = false;

    lua_pushcfunction(lua, run_protected);
    bool raised = lua_pcall(lua, 0, 0, 0) != LUA_OK;
    tl_status status = call_status(script, call, raised, err);

    if (call->has_event) {
        lua_pushnil(lua);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, call);
    }
    lua_settop(lua, top);
    script->call = call->outer;
    budget->usage.longest_text = outer_longest;
    budget->running = call->outer != NULL;
    if (!call->outer)
        script->steps += STEPS_PER_CALL + (uint64_t)fmin(budget->usage.steps, TL_LUA_STEPS);
    return status;
}

uint64_t tl_script_steps(const tl_script *script)
{
    return script->steps;
}

tl_status tl_script_compile(tl_script *script, const char *source, tl_lua_kind kind, tl_error *err)
{
    return run_call(script, &(tl_script_call){.source = source, .kind = kind}, err);
}

tl_status tl_script_test(tl_script *script, const char *source, const tl_script_scope *scope,
                         bool *out, tl_error *err)
{
    tl_script_call call = {.source = source, .kind = TL_LUA_EXPRESSION, .scope = scope};
    tl_status status = run_call(script, &call, err);
    *out = status == TL_OK && call.is_true;
    return status;
}

tl_status tl_script_value(tl_script *script, const char *source, const tl_script_scope *scope,
                          tl_arena *arena, tl_value *out, tl_error *err)
{
    tl_script_call call = {
        .source = source, .kind = TL_LUA_EXPRESSION, .scope = scope, .wants_value = true};
    tl_status status = run_call(script, &call, err);
    *out = status == TL_OK ? tl_value_copy(arena, &call.value) : tl_null();
    return tl_arena_failed(arena) ? tl_fail(err, TL_ERR_MEMORY, "out of memory") : status;
}

tl_status tl_script_run(tl_script *script, const char *source, const tl_script_scope *scope,
                        tl_error *err)
{
    return run_call(
        script, &(tl_script_call){.source = source, .kind = TL_LUA_SCRIPT, .scope = scope}, err);
}
