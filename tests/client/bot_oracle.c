/* Feeds the bots' oracle with scripted events. It must accept the right ones and reject the
 * rest. */
#include "bot_world.h"

#include "bots/stream_checker.h"

static bot_counters counters;
static bot_oracle oracle;

static void load(const char *text)
{
    load_world(text);
    counters = (bot_counters){.problems = UINT32_MAX};
    oracle = (bot_oracle){.world = &world, .counters = &counters, .name = "ann"};
}

static void unload(void)
{
    bot_oracle_reset(&oracle);
    unload_world();
}

static void load_trigger(const char *shape, const char *trigger)
{
    char text[512];
    snprintf(text, sizeof text,
             "prefabs: {player: {tags: [player], shape: sphere, radius: 0.5}}\n"
             "entities: [{name: zone, %s, trigger: {%s}}]",
             shape, trigger);
    load(text);
}

typedef struct crossing {
    tl_event_kind kind;
    double x;
    tl_reason reason;
} crossing;

/* Walks from x = -10 along x, and reports the crossings in `events`, which ends with a zeroed
 * item. */
static void walk_to(tl_vec3 end, const crossing *events)
{
    bot_oracle_begin_path(&oracle, (tl_vec3){-10, 0, end.z}, false);
    bot_path_extend(&oracle.path, end);
    for (; events->kind; events++) {
        tl_event event = {.kind = events->kind,
                          .trigger = "zone",
                          .object = "ann",
                          .pos = {events->x, 0, end.z},
                          .reason = events->reason};
        bot_oracle_on_event(&oracle, &event);
    }
    bot_oracle_end_path(&oracle);
}

static void walk(double z, const crossing *events)
{
    walk_to((tl_vec3){10, 0, z}, events);
}

#define BOX "shape: box, size: [2, 2, 2]"
#define NOTCHED                                                                                    \
    "shape: prism, height: 2, points: [[-4,-2],[4,-2],[4,2],[2,2],[2,-1],[-2,-1],[-2,2],[-4,2]]"
#define IN(x)                                                                                      \
    {                                                                                              \
        TL_EVENT_ENTER, x, TL_REASON_NONE                                                          \
    }
#define OUT(x)                                                                                     \
    {                                                                                              \
        TL_EVENT_EXIT, x, TL_REASON_LEFT                                                           \
    }

static const struct {
    const char *description, *shape, *trigger;
    double z;
    crossing events[5];
    unsigned judged, missing, unexpected;
} walks[] = {
    {"right", BOX, "", 0, {IN(-1.5), OUT(1.5)}, 2, 0, 0},
    {"no events", BOX, "", 0, {{0}}, 2, 2, 0},
    {"no exit", BOX, "", 0, {IN(-1.5)}, 2, 1, 0},
    {"no enter", BOX, "", 0, {OUT(1.5)}, 2, 1, 0},
    {"an enter 3 cm late", BOX, "", 0, {IN(-1.47), OUT(1.5)}, 2, 1, 1},
    {"a flicker inside", BOX, "", 0, {IN(-1.5), OUT(0), IN(0), OUT(1.5)}, 2, 0, 2},
    {"passing by", BOX, "", 1.6, {IN(-1), OUT(1)}, 0, 0, 2},
    {"a graze, reported", BOX, "", 1.5, {IN(-1), OUT(1)}, 0, 0, 0},
    {"a graze, not reported", BOX, "", 1.5, {{0}}, 0, 0, 0},
    {"a graze that never ends", BOX, "", 1.5, {IN(-1)}, 0, 1, 0},
    {"a margin", BOX, "exit_margin: 2", 0, {IN(-1.5), OUT(3.5)}, 2, 0, 0},
    {"a margin ignored", BOX, "exit_margin: 2", 0, {IN(-1.5), OUT(1.5)}, 2, 1, 1},
    {"another tag", BOX, "tags: [npc]", 0, {{0}}, 0, 0, 0},
    {"another layer, reported", BOX, "layers: [water]", 0, {IN(-1.5), OUT(1.5)}, 0, 0, 2},
    {"backend only, reported", BOX, "audience: backend", 0, {IN(-1.5), OUT(1.5)}, 0, 0, 2},
    {"hidden", BOX ", audience: team, team: red", "", 0, {{0}}, 0, 0, 0},
    {"hidden, reported", BOX ", audience: backend", "", 0, {IN(-1.5), OUT(1.5)}, 0, 0, 2},
    {"told only to its actor", BOX, "audience: [team, actor]", 0, {{0}}, 2, 2, 0},
    {"a condition", BOX, "when: ['tick > 9']", 0, {{0}}, 0, 0, 0},
    {"a reset", BOX, "on_enter: [{op: reset, entity: $self}]", 0, {IN(-1.5), IN(1)}, 0, 0, 0},
    {"a mover", BOX ", static: false", "", 0, {IN(5), OUT(7)}, 0, 0, 0},
    {"a motion", BOX ", motion: {spin: 90}", "", 0, {IN(-1.9), OUT(1.7)}, 0, 0, 0},
    {"beside a lift", BOX, "on_enter: {op: attach, to: $self}", 1.6, {IN(-1), OUT(1)}, 0, 0, 2},
    {"scaled and turned", BOX ", scale: [1, 1, 3], yaw: 90", "", 0, {IN(-3.5), OUT(3.5)}, 2, 0, 0},
    {"concave", NOTCHED, "", 0, {IN(-4.5), OUT(-1.5), IN(1.5), OUT(4.5)}, 4, 0, 0},
    {"concave, taken as convex", NOTCHED, "", 0, {IN(-4.5), OUT(4.5)}, 4, 2, 0},
};

START_TEST(a_walk_is_judged)
{
    load_trigger(walks[_i].shape, walks[_i].trigger);
    walk(walks[_i].z, walks[_i].events);
    ck_assert_msg(counters.judged == walks[_i].judged && counters.missing == walks[_i].missing &&
                      counters.unexpected == walks[_i].unexpected,
                  "%s: %d judged, %d missing, %d unexpected", walks[_i].description,
                  (int)counters.judged, (int)counters.missing, (int)counters.unexpected);
    unload();
}
END_TEST

/* The bot walks along z = 0 and rests at `stop`. Its body reaches through a thin wall at z = 0.3,
 * which ends at x = 0, and into a trigger behind that. */
#define BEHIND_WALL(solid)                                                                         \
    "- {name: wall, pos: [-10, 0, 0.3], shape: box, size: [20, 9, 0.05], solid: " solid "}\n"      \
    "- {name: zone, pos: [0, 0, 1.35], shape: box, size: [8, 2, 2], trigger: {}}"
/* From the trigger's middle, the pillar hides x = -2 to 2. */
#define BEHIND_PILLAR(solid)                                                                       \
    "- {name: pillar, pos: [0, 0, 2], shape: box, size: [2, 9, 0.2], solid: " solid "}\n"          \
    "- {name: zone, pos: [0, 0, 4], shape: box, size: [12, 2, 12], trigger: {sight: true}}"
#define CRATE                                                                                      \
    "- {name: crate, pos: [0, 0, 50], " BOX ", solid: true, static: false}\n"                      \
    "- {name: zone, " BOX ", trigger: {}}"
#define HIDDEN(x)                                                                                  \
    {                                                                                              \
        TL_EVENT_EXIT, x, TL_REASON_FILTERED                                                       \
    }

static const struct {
    const char *description, *entities;
    double stop;
    crossing events[5];
    unsigned missing, unexpected;
} walks_among_solids[] = {
    {"behind the wall", BEHIND_WALL("true"), -2, {{0}}, 0, 0},
    {"entered through the wall", BEHIND_WALL("true"), -2, {IN(-4.357)}, 0, 1},
    {"entered past its end", BEHIND_WALL("true"), 2, {IN(0.4)}, 0, 0},
    {"not entered past its end", BEHIND_WALL("true"), 2, {{0}}, 1, 0},
    {"a door, shut", BEHIND_WALL("{when: world.shut}"), -2, {{0}}, 0, 0},
    {"a door, open", BEHIND_WALL("{when: world.shut}"), -2, {IN(-4.357)}, 0, 0},
    {"past a crate that may have moved", CRATE, 10, {IN(-1.2), OUT(1.5)}, 0, 0},
    {"no events, past that crate", CRATE, 10, {{0}}, 1, 0},
    {"hidden", BEHIND_PILLAR("true"), 0, {IN(-6.5), HIDDEN(-1)}, 0, 0},
    {"seen while hidden", BEHIND_PILLAR("true"), 0, {IN(-6.5)}, 1, 0},
    {"hidden in the open", BEHIND_PILLAR("true"), -4, {IN(-6.5), HIDDEN(-5)}, 0, 1},
    {"seen again", BEHIND_PILLAR("true"), 4, {IN(-6.5), HIDDEN(-1), IN(2)}, 0, 0},
    {"not seen again", BEHIND_PILLAR("true"), 4, {IN(-6.5), HIDDEN(-1)}, 1, 0},
    {"seen through glass", BEHIND_PILLAR("{transparent: true}"), 0, {IN(-6.5)}, 0, 0},
};

START_TEST(a_walk_among_solids_is_judged)
{
    char text[512];
    snprintf(text, sizeof text, "prefabs: {player: {shape: sphere, radius: 0.5}}\nentities:\n%s",
             walks_among_solids[_i].entities);
    load(text);
    walk_to((tl_vec3){walks_among_solids[_i].stop, 0, 0}, walks_among_solids[_i].events);
    ck_assert_msg(counters.missing == walks_among_solids[_i].missing &&
                      counters.unexpected == walks_among_solids[_i].unexpected,
                  "%s: %d missing, %d unexpected", walks_among_solids[_i].description,
                  (int)counters.missing, (int)counters.unexpected);
    unload();
}
END_TEST

START_TEST(the_way_in_is_told_from_the_way_back)
{
    load_trigger(BOX, "");
    bot_oracle_begin_path(&oracle, (tl_vec3){-10, 0, 0}, false);
    for (int leg = 0; leg < 4; leg++)
        bot_path_extend(&oracle.path, (tl_vec3){leg % 2 ? -10 : 0, 0, 0});
    for (int leg = 0; leg < 4; leg++) {
        tl_event event = {.kind = leg % 2 ? TL_EVENT_EXIT : TL_EVENT_ENTER,
                          .trigger = "zone",
                          .object = "ann",
                          .pos = {-1.5, 0, 0},
                          .velocity = {leg % 2 ? -5 : 5, 0, 0}};
        ck_assert_double_eq_tol(bot_oracle_on_event(&oracle, &event),
                                10 * leg + (leg % 2 ? 1.5 : 8.5), 1e-6);
    }
    bot_oracle_end_path(&oracle);
    ck_assert_uint_eq(counters.judged, 4);
    ck_assert_uint_eq(counters.missing + counters.unexpected, 0);
    unload();
}
END_TEST

START_TEST(a_crossing_is_not_put_at_an_earlier_near_miss)
{
    load_trigger(BOX, "");
    bot_oracle_begin_path(&oracle, (tl_vec3){-10, 0, 0}, false);
    const double turns[] = {-1.53, -10, 0};
    for (size_t i = 0; i < TL_COUNT(turns); i++)
        bot_path_extend(&oracle.path, (tl_vec3){turns[i], 0, 0});
    tl_event enter = {.kind = TL_EVENT_ENTER,
                      .trigger = "zone",
                      .object = "ann",
                      .pos = {-1.5, 0, 0},
                      .velocity = {5, 0, 0}};
    ck_assert_double_eq_tol(bot_oracle_on_event(&oracle, &enter), 2 * 8.47 + 8.5, 1e-6);
    unload();
}
END_TEST

START_TEST(a_crossing_is_not_put_at_an_earlier_graze)
{
    load_trigger(BOX, "");
    bot_oracle_begin_path(&oracle, (tl_vec3){-10, 0, 0}, false);
    const double turns[] = {-1.487, -10, 0}, distances[] = {8.5, 8.526, 25.526};
    for (size_t i = 0; i < TL_COUNT(turns); i++)
        bot_path_extend(&oracle.path, (tl_vec3){turns[i], 0, 0});
    for (size_t leg = 0; leg < TL_COUNT(turns); leg++) {
        tl_event event = {.kind = leg % 2 ? TL_EVENT_EXIT : TL_EVENT_ENTER,
                          .trigger = "zone",
                          .object = "ann",
                          .pos = {-1.5, 0, 0},
                          .velocity = {leg % 2 ? -5 : 5, 0, 0}};
        ck_assert_double_eq_tol(bot_oracle_on_event(&oracle, &event), distances[leg], 1e-6);
    }
    bot_oracle_end_path(&oracle);
    ck_assert_uint_eq(counters.missing + counters.unexpected, 0);
    unload();
}
END_TEST

START_TEST(only_the_walks_during_a_ride_go_unjudged)
{
    load_trigger(BOX, "");
    bot_oracle_begin_path(&oracle, (tl_vec3){-10, 0, 0}, false);
    bot_oracle_on_event(&oracle, &(tl_event){.kind = TL_EVENT_ATTACHED, .entity = "ann"});
    walk(0, (crossing[]){IN(7), OUT(8), {0}});
    ck_assert_uint_eq(counters.judged + counters.missing + counters.unexpected, 0);
    bot_oracle_on_event(&oracle, &(tl_event){.kind = TL_EVENT_DETACHED, .entity = "ann"});
    bot_oracle_on_event(&oracle, &(tl_event){.kind = TL_EVENT_ATTACHED, .entity = "bob"});
    walk(0, (crossing[]){{0}});
    ck_assert_uint_eq(counters.missing, 2);
    unload();
}
END_TEST

START_TEST(a_trigger_that_the_file_lacks_is_unexpected_unless_it_was_spawned)
{
    load("entities: []");
    walk(0, (crossing[]){IN(0), {0}});
    ck_assert_uint_eq(counters.unexpected, 1);
    bot_oracle_on_event(&oracle, &(tl_event){.kind = TL_EVENT_SPAWNED, .entity = "zone"});
    walk(0, (crossing[]){IN(0), OUT(1), {0}});
    ck_assert_uint_eq(counters.unexpected, 1);
    unload();
}
END_TEST

START_TEST(an_event_that_one_bot_missed_or_got_out_of_order_is_noticed)
{
    static bot_event_order room;
    bot_stream_checker ann = {.room = &room}, bob = {.room = &room};
    load_trigger(BOX, "audience: all");
    tl_event event = {.kind = TL_EVENT_ENTER, .trigger = "zone", .object = "player-3"};
    for (event.seq = 1; event.seq <= 5; event.seq++) {
        bot_stream_check(&ann, &oracle, &event);
        if (event.seq != 3)
            bot_stream_check(&bob, &oracle, &event);
    }
    ck_assert_uint_eq(counters.missing, 1);
    ck_assert_uint_eq(counters.unexpected, 0);
    event.seq = 5;
    bot_stream_check(&ann, &oracle, &event);
    ck_assert_uint_eq(counters.unexpected, 1);
    unload();
}
END_TEST

START_TEST(latency_quantiles_are_within_a_percent)
{
    static bot_histogram samples;
    for (int ms = 1; ms <= 1000; ms++)
        bot_histogram_add(&samples, ms / 1000.0);
    ck_assert_double_eq_tol(bot_histogram_ms(&samples, 0.5), 500, 5);
    ck_assert_double_eq_tol(bot_histogram_ms(&samples, 0.99), 990, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_walk_is_judged, 0, TL_COUNT(walks));
    tcase_add_loop_test(tests, a_walk_among_solids_is_judged, 0, TL_COUNT(walks_among_solids));
    tcase_add_test(tests, the_way_in_is_told_from_the_way_back);
    tcase_add_test(tests, a_crossing_is_not_put_at_an_earlier_near_miss);
    tcase_add_test(tests, a_crossing_is_not_put_at_an_earlier_graze);
    tcase_add_test(tests, only_the_walks_during_a_ride_go_unjudged);
    tcase_add_test(tests, a_trigger_that_the_file_lacks_is_unexpected_unless_it_was_spawned);
    tcase_add_test(tests, an_event_that_one_bot_missed_or_got_out_of_order_is_noticed);
    tcase_add_test(tests, latency_quantiles_are_within_a_percent);
}
