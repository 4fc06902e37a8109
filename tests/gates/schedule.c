/* Tests which gates a tick evaluates, in what order, and how much Lua that takes. */
#include "script/script.h"
#include "world/world.h"

#include "world/fixture.h" /* last, because its global `world` would be shadowed */

#include <stdio.h>

enum { PLAYERS = 40 };

/* `when` is one condition. The players are p0 and so on, and stand outside the pool. */
static void create_crowd(const char *when)
{
    char file[512];
    snprintf(file, sizeof file,
             "entities: [{name: pool, shape: sphere, radius: 2, trigger: {}}]\n"
             "graphs: [{name: g, per: player, gates: [{name: x, when: '%s'}],\n"
             "          roots: [{name: r, gates: [x], once: true}]}]\n",
             when);
    create_world(file);
    for (int i = 0; i < PLAYERS; i++)
        SUBMIT("op: spawn, name: p%d, pos: [10, 0, 0], tags: [player]", i);
    run_ticks(2);
}

/* Every call costs 50 steps, and these conditions add too few to make another 50. */
static uint64_t calls_in_next_tick(void)
{
    uint64_t before = tl_script_steps(world->rules.script);
    run_ticks(1);
    return (tl_script_steps(world->rules.script) - before) / 50;
}

static const struct {
    const char *when, *unrelated, *related;
    uint64_t calls;
} changes[] = {
    {"object.vars.gold == 9", "set, entity: p1, var: hp, value: 1",
     "set, entity: p1, var: gold, value: 1", 1},
    {"world.open == true", "set, entity: $world, var: shut, value: true",
     "set, entity: $world, var: open, value: false", PLAYERS},
    {"object.tags.a and object.tags.b", "tag, entity: p1, tag: b", "tag, entity: p1, tag: a", 1},
    {"inside(\"pool\", object)", "move, entity: p1, pos: [9, 0, 0]",
     "move, entity: p1, pos: [0, 0, 0]", 1},
    {"object.pos.x < 0", "spawn, name: crate", "move, entity: p1, pos: [9, 0, 0]", 1},
    {"object.team == \"red\"", "spawn, name: crate", "configure, entity: p1, team: blue", 1},
    {"entity(\"boss\")", "spawn, name: crate", "spawn, name: boss", PLAYERS},
    {"since < 5 or not object.enabled", "disable, entity: pool", "configure, entity: p1, yaw: 9",
     1}};

START_TEST(a_gate_runs_lua_only_after_what_it_read_has_changed)
{
    create_crowd(changes[_i].when);
    ck_assert_uint_eq(calls_in_next_tick(), 0);
    SUBMIT("op: %s", changes[_i].unrelated);
    ck_assert_uint_eq(calls_in_next_tick(), 0);
    SUBMIT("op: %s", changes[_i].related);
    ck_assert_uint_eq(calls_in_next_tick(), changes[_i].calls);
    ck_assert_uint_eq(calls_in_next_tick(), 0);
}
END_TEST

START_TEST(a_room_of_unchanged_gates_is_idle)
{
    create_crowd("count(\"pool\", \"boss\") > 0 or object.vars.gold");
    ck_assert(tl_world_is_idle(world));
}
END_TEST

static const char *const never_skipped[] = {"tick < 0", "time < 0", "unix_time < 0", "object.gold"};

START_TEST(a_gate_that_reads_the_time_or_fails_runs_in_every_tick)
{
    create_crowd(never_skipped[_i]);
    ck_assert_uint_eq(calls_in_next_tick(), PLAYERS);
    ck_assert(!tl_world_is_idle(world));
}
END_TEST

/* Lists the objects whose root ran in the next tick. */
static const char *next_runs(void)
{
    static char names[256];
    size_t size = 0;
    run_ticks(1);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == TL_EVENT_RUN)
            size += (size_t)snprintf(names + size, sizeof names - size, "%s", event->entity);
    names[size] = '\0';
    return names;
}

START_TEST(the_last_of_too_many_reads_is_not_missed)
{
    create_crowd(
        "object.name == \"p7\" and "
        "(function() for i = 1, 99 do if world[\"v\" .. i] then return true end end end)()");
    SUBMIT("op: set, entity: $world, var: v99, value: 1");
    ck_assert_str_eq(next_runs(), "p7");
}
END_TEST

/* `wait` is triggered in the first tick, and its reset reads `since` while that is infinite. */
START_TEST(since_is_read_again_once_a_root_has_run)
{
    create_world("entities: [{name: a, tags: [t]}]\n"
                 "graphs: [{name: g, per: t, roots: [{name: r, gates: [wait, go], once: true}],\n"
                 "  gates: [{name: wait, reset_when: since < 9}, {name: go, when: world.go}]}]\n");
    run_ticks(3);
    SUBMIT("op: set, entity: $world, var: go, value: true");
    ck_assert_str_eq(next_runs(), "a");
    ck_assert_str_eq(next_runs(), "");
    ck_assert_str_eq(next_runs(), "a");
}
END_TEST

static void join_ann(const char *team, bool is_resumed)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value fields = TL_MAP_OF(arena, {"name", tl_text("ann")}, {"team", tl_text(team)},
                                {"resumed", tl_bool(is_resumed)});
    ck_assert_int_eq(tl_world_join(world, &fields, 1, NULL), TL_OK);
    tl_arena_destroy(arena);
}

START_TEST(a_new_token_with_another_team_is_noticed)
{
    create_world("prefabs: {player: {tags: [t]}}\n"
                 "graphs: [{name: g, per: t, gates: [{name: x, when: object.team == 'red'}],\n"
                 "          roots: [{name: r, gates: [x], once: true}]}]\n");
    join_ann("blue", false);
    ck_assert_str_eq(next_runs(), "");
    join_ann("red", true);
    ck_assert_str_eq(next_runs(), "ann");
}
END_TEST

/* Each of a to e runs its root once `go` is set. The root of c also does `reaction`. */
static void create_row(const char *reaction)
{
    char file[1024];
    snprintf(file, sizeof file,
             "entities: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]\n"
             "graphs: [{name: g, per: t, gates: [{name: x, when: world.go or object.vars.go}],\n"
             "  roots: [{name: r, gates: [x], once: true, do: [{op: script,\n"
             "    when: object.name == 'c', lua: '%s'}]}]}]\n",
             reaction);
    create_world(file);
    for (const char *name = "dacb"; *name; name++)
        SUBMIT("op: tag, entity: %c, tag: t", *name);
    run_ticks(2);
    SUBMIT("op: set, entity: c, var: go, value: true");
}

#define ALL_GO "command{op = \"set\", entity = \"$world\", var = \"go\", value = true} "
#define RETAG(op, name) "command{op = \"" op "\", entity = \"" name "\", tag = \"t\"} "

static const struct {
    const char *reaction, *first, *second;
} passes[] = {{ALL_GO, "cd", "ab"},
              {ALL_GO RETAG("tag", "e"), "cd", "abe"},
              {ALL_GO RETAG("untag", "d") RETAG("untag", "a"), "c", "b"},
              {RETAG("untag", "d") RETAG("tag", "d") ALL_GO, "cd", "ab"},
              {RETAG("tag", "e") RETAG("untag", "e") RETAG("tag", "e") ALL_GO, "cd", "abe"}};

START_TEST(a_change_reaches_the_younger_members_in_the_same_tick)
{
    create_row(passes[_i].reaction);
    ck_assert_str_eq(next_runs(), passes[_i].first);
    ck_assert_str_eq(next_runs(), passes[_i].second);
    ck_assert_str_eq(next_runs(), "");
}
END_TEST

START_TEST(members_that_wake_in_any_order_run_oldest_first)
{
    create_crowd("object.vars.go");
    char expected[256] = "";
    for (int i = 0; i < PLAYERS; i++) {
        SUBMIT("op: set, entity: p%d, var: go, value: true", i * 37 % PLAYERS);
        snprintf(expected + strlen(expected), sizeof expected - strlen(expected), "p%d", i);
    }
    ck_assert_str_eq(next_runs(), expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, destroy_world);
    tcase_add_loop_test(tests, a_gate_runs_lua_only_after_what_it_read_has_changed, 0,
                        TL_COUNT(changes));
    tcase_add_test(tests, a_room_of_unchanged_gates_is_idle);
    tcase_add_loop_test(tests, a_gate_that_reads_the_time_or_fails_runs_in_every_tick, 0,
                        TL_COUNT(never_skipped));
    tcase_add_test(tests, the_last_of_too_many_reads_is_not_missed);
    tcase_add_test(tests, since_is_read_again_once_a_root_has_run);
    tcase_add_test(tests, a_new_token_with_another_team_is_noticed);
    tcase_add_loop_test(tests, a_change_reaches_the_younger_members_in_the_same_tick, 0,
                        TL_COUNT(passes));
    tcase_add_test(tests, members_that_wake_in_any_order_run_oldest_first);
}
