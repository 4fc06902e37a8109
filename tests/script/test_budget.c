/* Tests the limits on Lua's steps and memory. */
#include "fake_room.h"

#include <stdio.h>

#define FOR_EVER(body) "while true do " body " end"
#define SPIN "function() while true do end end"
/* A table of 60 entries whose length is 2^59. */
#define SPARSE "local t = {} for i = 59, 0, -1 do t[1 << i] = 1 end "

/* The cases with a fixed loop count would finish if the charge that they test were missing. */
static const struct {
    const char *source, *cause;
} runaways[] = {
    {FOR_EVER(""), "steps"},
    {"::again:: goto again", "steps"},
    {"local function f() return f() end f()", "steps"},
    {"pcall(" SPIN ")", "steps"},
    {"xpcall(" SPIN ", " SPIN ")", "steps"},
    {"xpcall(error, " SPIN ")", "steps"},
    {FOR_EVER("pcall(error)"), "steps"},
    {"table.sort({1, 2}, " SPIN ")", "steps"},
    {"string.gsub('x', 'x', " SPIN ")", "steps"},
    {"local function f() return 1 + f() end pcall(f)", "nested calls"},
    {"local function f() string.gsub('x', 'x', f) end f()", "nested calls"},
    {"local function f(...) return f(1, ...) end f()", "256 values"},
    {"table.unpack({}, 1, 1e6)", "256 values"},
    {"string.byte(('x'):rep(999), 1, -1)", "256 bytes"},
    {"pcall(string.rep, ('x'):rep(99), 1e6)", "memory"},
    {"string.rep('', 1e15)", "steps"},
    {"local s = 'x' " FOR_EVER("s = s .. s"), "limit"},
    {FOR_EVER("local t = {1, 2, 3, 4}"), "memory"},
    {"local a, b = ('x'):rep(1e6), ('x'):rep(1e6) for _ = 1, 999 do local _ = a < b end", "steps"},
    {"local s = (' '):rep(1e6) .. 1 for _ = 1, 999 do local _ = s + 1 end", "steps"},
    {"string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')", "steps"},
    {"string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40))", "steps"},
    {"string.gmatch(('a'):rep(9999), '%b[].-.-.-]')", "steps"},
    {"string.find(('a'):rep(9999), ('a'):rep(4999) .. 'b', 1, true)", "steps"},
    {"string.gsub(('a'):rep(9999), '', ('%0'):rep(9999))", "steps"},
    {"table.move({}, 1, 1e15, 2)", "steps"},
    {"table.concat({}, '', math.mininteger, math.maxinteger)", "steps"},
    {SPARSE "table.insert(t, 1, 0)", "steps"},
    {SPARSE "table.remove(t, 1)", "steps"},
    {SPARSE "table.sort(t)", "steps"},
    {"local t = {} for i = 1, 1e5 do t[1 + i * 2^-50] = 1 end", "steps"},
    {"local t = {} for i = 1, 999 do t[i] = i end for _ = 1, 9999 do next(t) end", "steps"},
    {"local t = {} for _ = 1, 30 do t = {t, t} end command{data = t}", "limit"},
    {"for _ = 1, 1e5 do command{} end", "steps"},
};

START_TEST(a_runaway_is_stopped)
{
    expect_failure(runaways[_i].source, runaways[_i].cause);
}
END_TEST

START_TEST(ordinary_scripts_fit_the_budget)
{
    EXPECT_RUNS("local sum = 0 for i = 1, 400000 do sum = sum + i end");
    EXPECT_RUNS("local t = {} for i = 1, 10000 do table.insert(t, -i) end table.sort(t) "
                "for _ in pairs(t) do end table.concat(t, ',')");
    EXPECT_RUNS("local t = {} for i = 1, 1000 do t['key' .. i] = i end for _ in pairs(t) do end");
    EXPECT_RUNS("local n = 0 for _ in ('word '):rep(200):gmatch('[a-z]+') do n = n + 1 end "
                "assert(n == 200)");
    EXPECT_RUNS("for i = 1, 5000 do command{op = 'emit', name = 'n' .. i} end");
    EXPECT_RUNS("local function f(n) return n == 0 and 0 or 1 + f(n - 1) end f(190)");
}
END_TEST

START_TEST(inner_scripts_share_the_budget_and_its_one_error)
{
    expect_failure("for _ = 1, 9 do command{lua = 'for _ = 1, 300000 do end'} end", "steps");
    ck_assert_uint_eq(room.commands, 4);
    ck_assert_uint_eq(room.inner_failures, 0);
    EXPECT_RUNS("command{lua = 'error()'} assert(event.ev == 'enter')");
    ck_assert_uint_eq(room.inner_failures, 1);
}
END_TEST

START_TEST(scripts_that_nest_cannot_overflow_the_stack)
{
    run("local text = [[local text = %q command{lua = text:format(text)}]] "
        "command{lua = text:format(text)}");
    ck_assert_uint_gt(room.commands, 32);
    ck_assert_uint_le(room.commands, 200);
}
END_TEST

/* The script uses little memory per command, so the count shows exactly when memory ran out. */
static unsigned commands_until_out_of_memory(void)
{
    room.commands = 0;
    expect_failure("local function deep(n) if n > 0 then deep(n - 1) end end deep(150) "
                   "for i = 1, 9999 do local _ = 'text ' .. i end local _ = event.ev "
                   "for _ = 1, 68000 do local _ = {1, 2, 3, 4} end "
                   "local none = {} while true do command(none) end",
                   "memory");
    return room.commands;
}

START_TEST(the_memory_limit_does_not_depend_on_earlier_calls)
{
    unsigned fresh = commands_until_out_of_memory();
    ck_assert_uint_gt(fresh, 0);
    ck_assert_uint_eq(commands_until_out_of_memory(), fresh);
    for (int i = 0; i < 3; i++) {
        EXPECT_RUNS("for i = 1, 300 do local _ = 'text ' .. i end");
        ck_assert_uint_eq(commands_until_out_of_memory(), fresh);
    }
}
END_TEST

START_TEST(a_repeated_condition_stops_allocating)
{
    const char *source = "object.tags.wet and object.pos.y > 1 and count(self) > 0 and event.ev";
    unsigned long warm_allocations = 0;
    unsigned held = 0;
    for (int i = 0; i < 4000; i++) {
        bool holds = false;
        tl_script_test(room.script, source, &pool_scope, &holds, NULL);
        held += holds;
        if (i == 2000)
            warm_allocations = room.allocations;
    }
    ck_assert_uint_eq(held, 4000);
    ck_assert_uint_eq(room.allocations, warm_allocations);
}
END_TEST

START_TEST(the_chunk_cache_is_bounded)
{
    static char source[4096];
    long peak_blocks = 0;
    unsigned failures = 0;
    for (int i = 0; i < 12000; i++) {
        snprintf(source, sizeof source, "return %4000d", i);
        failures += tl_script_compile(room.script, source, TL_LUA_SCRIPT, NULL) != TL_OK;
        peak_blocks = room.blocks > peak_blocks ? room.blocks : peak_blocks;
    }
    ck_assert_uint_eq(failures, 0);
    ck_assert_int_lt(peak_blocks, 12000 * 3); /* each chunk that is kept takes eight blocks */
}
END_TEST

START_TEST(any_allocation_may_fail)
{
    const char *source = "pcall(command, {lua = 'return event.pos', at = objects(self)})";
    close_room();
    for (unsigned long fail_at = 1;; fail_at++) {
        tl_status status = TL_ERR_MEMORY;
        if (open_room(fail_at))
            status = tl_script_run(room.script, source, &pool_scope, NULL);
        bool refused = room.allocations >= fail_at;
        close_room();
        ck_assert_int_eq(status, refused ? TL_ERR_MEMORY : TL_OK);
        if (!refused)
            break;
    }
}
END_TEST

void add_budget_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_runaway_is_stopped, 0, TL_COUNT(runaways));
    tcase_add_test(tests, ordinary_scripts_fit_the_budget);
    tcase_add_test(tests, inner_scripts_share_the_budget_and_its_one_error);
    tcase_add_test(tests, scripts_that_nest_cannot_overflow_the_stack);
    tcase_add_test(tests, the_memory_limit_does_not_depend_on_earlier_calls);
    tcase_add_test(tests, a_repeated_condition_stops_allocating);
    tcase_add_test(tests, the_chunk_cache_is_bounded);
    tcase_add_test(tests, any_allocation_may_fail);
}
