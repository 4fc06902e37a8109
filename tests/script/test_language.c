/* Tests what Lua can and cannot see and do. */
#include "fake_room.h"

#include <string.h>

static const char *const true_expressions[] = {
    "self.name == 'pool' and object == entity('ida') and object ~= self and target == nil",
    "entity('nobody') == nil and entity(object) == object and self.parent == nil",
    "object.pos.x == 3 and object.pos[2] == 4 and #object.pos == 3 and object.pos.w == nil",
    "object.pos == object.pos and object.pos ~= self.pos",
    "object.tags.wet == true and object.tags.dry == nil and self.tags.wet == nil",
    "object.vars.air == 9 and world.cold and world.warm == nil and self.vars.air == nil",
    "event.ev == 'enter' and event.pos.z == 3 and event == event",
    "tick == 7 and time == 0.7 and unix_time == 1767225600.5 and since == nil",
    "inside('pool', object) and not inside(self, 'nobody')",
    "count(self) == 1 and count(self, 'dry') == 0 and objects('pool', 'wet')[1] == object",
    "distance(self, 'ida') == 5 and distance(object.pos, {3, 4, 2}) == 2",
    "({[object] = 1})[entity('ida')] == 1",
    "tostring({}) .. tostring(type) .. tostring(object) .. tostring(nil) == 'tablefunctionidanil'",
    "('%s %s %5.1f%%p'):format({}, object.pos, 2) == 'table (3.0, 4.0, 0.0)   2.0%p'",
    "('gate_12'):match('^(%a+)_(%d+)$') == 'gate' and ('a b'):gsub(' ', '-') == 'a-b'",
    "next({b = 1, a = 2, 3}) == 1 and next({b = 1, a = 2}, 'a') == 'b' and next({}) == nil",
    "next(object.tags) == 'brave' and next(world, 'air') == 'cold'",
    "select(2, xpcall(error, function(e) return e .. '!' end, 'x')) == 'x!'",
    "select(2, xpcall(math.abs, error, -2)) == 2 and not pcall(error)",
    "0 -- a comment, and in Lua zero is true",
    "not (io or os or load or dofile or loadfile or require or package or debug or coroutine)",
    "not (print or warn or collectgarbage or _G or string.dump or ('').dump or math.randomseed)",
    "not (getmetatable or setmetatable or rawget or rawset)",
};

START_TEST(these_expressions_hold)
{
    for (size_t i = 0; i < TL_COUNT(true_expressions); i++) {
        tl_error err = {{0}};
        bool holds = false;
        tl_script_test(room.script, true_expressions[i], &pool_scope, &holds, &err);
        ck_assert_msg(holds, "%s: %s", true_expressions[i], err.message);
    }
}
END_TEST

START_TEST(an_expression_changes_nothing)
{
    static const char *const attempts[] = {"command{op = 'emit'}", "math.random()",
                                           "(function() leak = 1 return true end)()"};
    for (size_t i = 0; i < TL_COUNT(attempts); i++) {
        bool holds = true;
        ck_assert_int_eq(tl_script_test(room.script, attempts[i], &pool_scope, &holds, NULL),
                         TL_ERR_SCRIPT);
        ck_assert(!holds);
    }
    ck_assert(room.commands == 0 && room.random == 0);
}
END_TEST

START_TEST(only_one_whole_expression_compiles)
{
    static const char *const refused[] = {"", "1, 2", "1) or (2", "x = 1", "1;", "\033Lua"};
    for (size_t i = 0; i < TL_COUNT(refused); i++)
        ck_assert_int_eq(tl_script_compile(room.script, refused[i], TL_LUA_EXPRESSION, NULL),
                         TL_ERR_SCRIPT);
    ck_assert_int_eq(tl_script_compile(room.script, "x = 1", TL_LUA_SCRIPT, NULL), TL_OK);
    ck_assert_int_eq(tl_script_compile(room.script, "x = 1", TL_LUA_EXPRESSION, NULL),
                     TL_ERR_SCRIPT);
}
END_TEST

START_TEST(nothing_is_kept_from_one_call_to_the_next)
{
    EXPECT_RUNS("kept = 1 math = nil event.ev = 'other' _ENV = nil");
    EXPECT_RUNS("assert(kept == nil and math.pi and event.ev == 'enter')");
    expect_failure("math.kept = 1", "read-only");
    expect_failure("table.insert(string, 1)", "bad argument");
    expect_failure("table.move({1}, 1, 1, 1, table)", "read-only");
    expect_failure("object.vars.air = 1", "read-only");
    expect_failure("object.tags.admin = true", "read-only");
    expect_failure("object.pos.x = 1", "read-only");
    expect_failure("world.air = 1", "read-only");
    expect_failure("local _, t = pairs(math)", "table expected");
}
END_TEST

START_TEST(failures_name_their_cause)
{
    expect_failure("\n\nlocal x = nil + 1", "lua:3: attempt to perform arithmetic");
    expect_failure("return object.air", "but no \"air\"");
    expect_failure("return count('ida')", "\"ida\" is not a trigger");
    expect_failure("return count('lake')", "no entity is named \"lake\"");
    expect_failure("return distance(self, 4)", "entity or name expected");
    expect_failure("return ('%-9p'):format({})", "address");
    expect_failure("for _ in pairs{[{}] = 1, [{}] = 2} do end", "order");
    expect_failure("error({})", "without a message");
    expect_failure("error('a\\n\\255\\27b')", "a???b");
    expect_failure("error(('é'):rep(999))", "ééé");
}
END_TEST

START_TEST(order_is_the_same_on_every_run)
{
    EXPECT_RUNS("local seen = '' "
                "for k in pairs{z = 1, a = 1, [2] = 1, [-1.5] = 1, [true] = 1, [self] = 1, "
                "[object] = 1} do seen = seen .. tostring(k) .. ' ' end "
                "assert(seen == '-1.5 2 a z true ida pool ', seen)");
    EXPECT_RUNS("local t, n = {a = 1, b = 2, c = 3}, 0 "
                "for _, v in pairs(t) do t.b = nil n = n + v end assert(n == 4)");
    EXPECT_RUNS("local t = {} for i = 1, 500 do t[i] = {key = i * 7 % 10, i = i} end "
                "table.sort(t, function(a, b) return a.key < b.key end) "
                "for i = 2, 500 do local a, b = t[i - 1], t[i] "
                "assert(a.key < b.key or a.key == b.key and a.i < b.i) end");
    EXPECT_RUNS("local t = {3, 1, 2} table.sort(t, function() return true end) table.sort(t) "
                "assert(table.concat(t) == '123')");
}
END_TEST

START_TEST(random_numbers_depend_on_the_room_alone)
{
    /* The first output of SplitMix64 from a zero state. */
    EXPECT_RUNS("assert(math.random(0, (1 << 32) - 1) == 0xe220a8397b1dcdaf & 0xffffffff)");
    EXPECT_RUNS("local seen = {} for _ = 1, 99 do seen[math.random(3)] = true "
                "local r = math.random() assert(r >= 0 and r < 1) end "
                "assert(#seen == 3 and not seen[0])");
    EXPECT_RUNS("math.random(math.mininteger, math.maxinteger)");
    expect_failure("math.random(0)", "empty");
}
END_TEST

START_TEST(values_come_out_as_names_lists_and_sorted_maps)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value value;
    const char *source = "{who = object, at = object.pos, tags = object.tags, vars = world}";
    ck_assert_int_eq(tl_script_value(room.script, source, &pool_scope, arena, &value, NULL), TL_OK);
    EXPECT_RUNS("command{other = 'work reuses the memory of the call'}");
    ck_assert_str_eq(value.members[0].key.text, "at");
    tl_value at = tl_vector(arena, (tl_vec3){3, 4, 0});
    ck_assert(tl_value_equal(tl_get(&value, "at"), &at));
    ck_assert_str_eq(tl_as_text(tl_get(&value, "who")), "ida");
    ck_assert_str_eq(tl_get(&value, "tags")->items[1].text, "wet");
    ck_assert_int_eq(tl_get(tl_get(&value, "vars"), "air")->integer, 9);
    tl_arena_destroy(arena);

    expect_failure("command{a = 0 / 0}", "finite");
    expect_failure("command{a = '\\255'}", "UTF-8");
    expect_failure("command{a = 'x\\0y'}", "NUL");
    expect_failure("command{a = {1, nil, 3}}", "without gaps");
    expect_failure("command{1, a = 2}", "without gaps");
    expect_failure("command{a = type}", "a function cannot");
    expect_failure("local t = {} t.t = t command(t)", "128 deep");
}
END_TEST

void add_language_tests(TCase *tests)
{
    tcase_add_test(tests, these_expressions_hold);
    tcase_add_test(tests, an_expression_changes_nothing);
    tcase_add_test(tests, only_one_whole_expression_compiles);
    tcase_add_test(tests, nothing_is_kept_from_one_call_to_the_next);
    tcase_add_test(tests, failures_name_their_cause);
    tcase_add_test(tests, order_is_the_same_on_every_run);
    tcase_add_test(tests, random_numbers_depend_on_the_room_alone);
    tcase_add_test(tests, values_come_out_as_names_lists_and_sorted_maps);
}
