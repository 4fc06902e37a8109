/* Feeds the bots' checks of their views with scripted events. They must accept the right ones and
 * reject the rest. */
#include "bot_world.h"

#include "base/each.h"
#include "bots/range_checker.h"
#include "schema/events.h"
#include <tripline/formats.h>

static bot_counters counters;
static bot_view_budget budget;
static bot_view_checker views[2];
static bot_range_checker ranges[2], *cell;
static bot_crowd crowd;

static void load(const char *text)
{
    static const char *const names[] = {"player-1", "player-2"};
    load_world(text);
    counters = (bot_counters){.problems = UINT32_MAX};
    budget = (bot_view_budget){.max_bytes = SIZE_MAX};
    cell = NULL;
    crowd = (bot_crowd){.cells = &cell, .cell_count = 1};
    for (size_t i = 0; i < TL_COUNT(views); i++) {
        views[i] = (bot_view_checker){&world, &counters, &budget, .name = names[i]};
        ranges[i] = (bot_range_checker){
            &crowd, .view = &views[i],
            .team = world.player.teams.count ? world.player.teams.items[0] : NULL};
        bot_view_checker_reset(&views[i]);
    }
}

static void unload(void)
{
    for (size_t i = 0; i < TL_COUNT(views); i++) {
        bot_range_checker_reset(&ranges[i]);
        bot_view_checker_reset(&views[i]);
    }
    ck_assert_uint_eq(budget.bytes, 0);
    free(crowd.by_name.slots);
    unload_world();
}

/* The first bot hears `events`, which are JSON with single quotes and a comma after each. */
static void hear(const char *events)
{
    char text[1024];
    int size = snprintf(text, sizeof text, "[%s{'ev': 'pong'}]", events);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    tl_value list;
    ck_assert_int_eq(tl_json_read(world.arena, text, (size_t)size, &list, NULL), TL_OK);
    EACH_ITEM (item, &list) {
        tl_event event;
        ck_assert_int_eq(tl_event_from_value(world.arena, item, &event, NULL), TL_OK);
        bot_view_checker_on_event(&views[0], &event);
    }
}

static void expect_faults(const char *description, unsigned missing, unsigned unexpected)
{
    ck_assert_msg(counters.missing == missing && counters.unexpected == unexpected,
                  "%s: %d missing, %d unexpected", description, (int)counters.missing,
                  (int)counters.unexpected);
}

#define WORLD                                                                                      \
    "entities:\n"                                                                                  \
    "- {name: zone, shape: sphere, radius: 1, trigger: {}}\n"                                      \
    "- {name: hill, shape: sphere, radius: 1, trigger: {audience: all}}\n"                         \
    "- {name: mine, audience: team, team: red, shape: sphere, radius: 1, trigger: {}}\n"           \
    "- {name: cart, static: false, children: [{name: lid, interactable: {}}]}\n"                   \
    "- {name: lever, interactable: {}}\n"
#define ME "player-1"
#define BOB "player-2"
#define ABOUT(kind, entity) "{'ev': '" kind "', 'entity': '" entity "'},"
#define APPEARED(entity) ABOUT("appeared", entity)
#define DISAPPEARED(entity) ABOUT("disappeared", entity)
#define DESPAWNED(entity) ABOUT("despawned", entity)
#define CROSS(kind, trigger, who)                                                                  \
    "{'ev': '" kind "', 'trigger': '" trigger "', 'object': '" who "'},"
#define ENTER(trigger, who) CROSS("enter", trigger, who)
#define EXIT(trigger, who) CROSS("exit", trigger, who)
#define AIM(kind, target, who)                                                                     \
    "{'ev': '" kind "', 'target': '" target "', 'object': '" who "', 'interactor': '" who "'},"
#define FOCUS(target, who) AIM("focus", target, who)
#define UNFOCUS(target, who) AIM("unfocus", target, who)
#define RIDE(kind, who) "{'ev': '" kind "', 'entity': '" who "', 'carrier': 'cart'},"
#define IN_ZONE "[{'trigger': 'zone', 'object': '" BOB "'}]"
#define APPEARED_INSIDE "{'ev': 'appeared', 'entity': '" BOB "', 'inside': " IN_ZONE "},"

static const struct {
    const char *description, *events;
    unsigned missing, unexpected;
} streams[] = {
    {"a visit", APPEARED(BOB) ENTER("zone", BOB) EXIT("zone", BOB) DESPAWNED(BOB), 0, 0},
    {"begun out of view", APPEARED_INSIDE EXIT("zone", BOB), 0, 0},
    {"ended out of view", APPEARED_INSIDE DISAPPEARED(BOB) APPEARED(BOB) ENTER("zone", BOB), 0, 0},
    {"ended twice", APPEARED_INSIDE DISAPPEARED(BOB) EXIT("zone", BOB), 0, 1},
    {"begun twice", APPEARED_INSIDE ENTER("zone", BOB), 0, 1},
    {"its own, begun twice", ENTER("zone", ME) ENTER("zone", ME), 0, 1},
    {"its own, never begun", EXIT("zone", ME), 0, 1},
    {"a reset", ENTER("zone", ME) "{'ev': 'empty', 'trigger': 'zone'}," ENTER("zone", ME), 0, 0},
    {"a focus", APPEARED(BOB) FOCUS("lever", BOB) UNFOCUS("lever", BOB), 0, 0},
    {"a focus begun twice", APPEARED(BOB) FOCUS("lever", BOB) FOCUS("lever", BOB), 0, 1},
    {"a focus never begun", UNFOCUS("lever", ME), 0, 1},
    {"despawned inside", APPEARED_INSIDE DESPAWNED(BOB), 1, 0},
    {"despawned with a focus", FOCUS("lever", ME) DESPAWNED(ME), 1, 0},
    {"an occupied trigger despawned", ENTER("zone", ME) DESPAWNED("zone"), 1, 0},
    {"an occupied trigger hidden", ENTER("zone", ME) DISAPPEARED("zone"), 1, 0},
    {"a focused child hidden",
     APPEARED("cart")
         FOCUS("cart/lid", ME) "{'ev': 'disappeared', 'entity': 'cart', 'children': ['cart/lid']},",
     1, 0},
    {"an unseen player enters", ENTER("zone", BOB), 0, 1},
    {"an unseen player presses", AIM("interact", "lever", BOB), 0, 1},
    {"an unseen player's var", ABOUT("changed", BOB), 0, 1},
    {"an unseen player leaves", DESPAWNED(BOB), 0, 1},
    {"an announcement", ENTER("hill", BOB) EXIT("hill", BOB), 0, 0},
    {"an announcement ended twice", ENTER("hill", BOB) EXIT("hill", BOB) EXIT("hill", BOB), 0, 1},
    {"a hidden trigger", ENTER("mine", ME), 0, 1},
    {"a trigger that is no longer hidden", APPEARED("mine") ENTER("mine", ME), 0, 0},
    {"the child of an unseen object", "{'ev': 'used', 'target': 'cart/lid'},", 0, 1},
    {"a shot", ENTER("zone", "bullet") EXIT("zone", "bullet"), 0, 0},
    {"scenery is hidden", DISAPPEARED("lever"), 0, 0},
    {"disappeared twice", APPEARED(BOB) DISAPPEARED(BOB) DISAPPEARED(BOB), 0, 1},
    {"a ride", APPEARED(BOB) APPEARED("cart") RIDE("attached", BOB) RIDE("detached", BOB), 0, 0},
    {"an unseen rider", APPEARED("cart") RIDE("attached", BOB) RIDE("detached", BOB), 0, 2},
    {"an unseen carrier is named", RIDE("attached", ME), 0, 1},
    {"an unseen carrier is left out", ABOUT("attached", ME), 0, 0},
    {"an unseen arrival", ABOUT("arrived", "cart"), 0, 1},
    {"an interrupted motion keeps its visits",
     APPEARED_INSIDE ABOUT("configured", BOB) ABOUT("arrived", BOB) EXIT("zone", BOB), 0, 0},
    {"an unseen player acts", ABOUT("act", BOB), 0, 1},
    {"an unseen player is hit", "{'ev': 'hit', 'entity': '" ME "', 'target': '" BOB "'},", 0, 1},
    {"never appeared", DISAPPEARED("cart") DISAPPEARED("ghost"), 0, 2},
};

START_TEST(a_stream_is_judged)
{
    load(WORLD);
    hear(streams[_i].events);
    expect_faults(streams[_i].description, streams[_i].missing, streams[_i].unexpected);
    unload();
}
END_TEST

START_TEST(a_view_beyond_the_budget_keeps_only_the_bots_own_visits)
{
    load(WORLD);
    hear(ENTER("zone", ME));
    budget.max_bytes = budget.bytes;
    hear(APPEARED_INSIDE);
    ck_assert_uint_eq(counters.views_dropped, 1);
    ck_assert_uint_eq(budget.bytes, budget.max_bytes);
    hear(EXIT("zone", BOB) ENTER("zone", BOB) DISAPPEARED(BOB) EXIT("zone", ME));
    expect_faults("a right stream", 0, 0);
    hear(EXIT("zone", ME));
    expect_faults("its own exit twice", 0, 1);
    unload();
}
END_TEST

/* The bot has walked along x since its last confirmation. */
static void confirm(int bot, uint64_t tick, double from, double to)
{
    bot_range_checker_on_confirmed(&ranges[bot], tick, (tl_vec3){to, 0, 0},
                                   (bot_aabb){{from, 0, 0}, {to, 0, 0}});
}

/* The first bot stands at the origin, and samples the second in tick 20. */
static void sample(double x, bool is_seen)
{
    confirm(0, 10, 0, 0);
    confirm(1, 10, x, x);
    hear(is_seen ? APPEARED(BOB) : "");
    confirm(0, 20, 0, 0);
}

#define ROOM(audience) "settings: {audience: " audience "}\n"
#define PLAYER(keys) "prefabs: {player: {shape: sphere, radius: 0.5, " keys "}}\n"

static const struct {
    const char *description, *world;
    double from, to;
    bool is_seen;
    unsigned checks, missing, unexpected;
} sightings[] = {
    {"near and seen", ROOM("near"), 40, 45, true, 1, 0, 0},
    {"near and unseen", ROOM("near"), 40, 45, false, 1, 1, 0},
    {"far and unseen", ROOM("near"), 60, 70, false, 1, 0, 0},
    {"far and seen", ROOM("near"), 60, 70, true, 1, 0, 1},
    {"in the margin", ROOM("near"), 52, 53, true, 0, 0, 0},
    {"on its way out", ROOM("near"), 40, 70, false, 0, 0, 0},
    {"a smaller range", "settings: {near_radius: 20}", 40, 45, true, 1, 0, 1},
    {"far but public", ROOM("all"), 60, 70, false, 1, 1, 0},
    {"near but private", ROOM("actor"), 1, 2, true, 1, 0, 1},
    {"a prefab's own audience", ROOM("all") PLAYER("audience: near"), 60, 70, true, 1, 0, 1},
    {"a far teammate", ROOM("[near, team]") PLAYER("team: red"), 60, 70, false, 1, 1, 0},
    {"far, without teams", ROOM("[near, team]"), 60, 70, true, 1, 0, 1},
    {"perhaps in one trigger", ROOM("[near, inside]"), 60, 70, true, 0, 0, 0},
    {"perhaps in its aura", PLAYER("trigger: {area: {shape: sphere, radius: 99}}"), 60, 70, true, 0,
     0, 0},
};

START_TEST(a_sighting_is_judged)
{
    load(sightings[_i].world);
    sample(sightings[_i].from, sightings[_i].is_seen);
    confirm(1, 30, sightings[_i].from, sightings[_i].to);
    ck_assert_uint_eq(counters.range_checks, sightings[_i].checks);
    expect_faults(sightings[_i].description, sightings[_i].missing, sightings[_i].unexpected);
    unload();
}
END_TEST

START_TEST(a_sample_is_void_if_its_bot_was_teleported)
{
    load(ROOM("near"));
    sample(1, false);
    bot_range_checker_reset(&ranges[1]);
    confirm(1, 30, 1, 1);
    expect_faults("teleported", 0, 0);
    unload();
}
END_TEST

START_TEST(a_sample_waits_for_the_path_that_covers_its_tick)
{
    load(ROOM("near"));
    sample(1, false);
    confirm(1, 15, 1, 90); /* It was delayed on the way. */
    confirm(1, 30, 90, 90);
    ck_assert_uint_eq(counters.range_checks, 1);
    expect_faults("a slow answer", 0, 0);
    unload();
}
END_TEST

START_TEST(a_changed_file_ends_the_checks_that_depend_on_it)
{
    load(WORLD);
    ck_assert_int_eq(truncate(world_path, 0), 0);
    sample(1, false);
    confirm(1, 30, 1, 1);
    hear(ENTER("mine", ME) ENTER("zone", BOB));
    expect_faults("other audiences", 0, 0);
    hear(ENTER("zone", BOB));
    expect_faults("begun twice", 0, 1);
    unload();
}
END_TEST

START_TEST(what_is_hidden_is_no_destination)
{
    load(WORLD);
    ck_assert_uint_eq(world.destination_count, 4);
    unload();
    load(WORLD PLAYER("team: red"));
    ck_assert_uint_eq(world.destination_count, 5);
    unload();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stream_is_judged, 0, TL_COUNT(streams));
    tcase_add_test(tests, a_view_beyond_the_budget_keeps_only_the_bots_own_visits);
    tcase_add_loop_test(tests, a_sighting_is_judged, 0, TL_COUNT(sightings));
    tcase_add_test(tests, a_sample_is_void_if_its_bot_was_teleported);
    tcase_add_test(tests, a_sample_waits_for_the_path_that_covers_its_tick);
    tcase_add_test(tests, a_changed_file_ends_the_checks_that_depend_on_it);
    tcase_add_test(tests, what_is_hidden_is_no_destination);
}
