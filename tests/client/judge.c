/* The bots' judge, fed with events by hand: it must pass the right ones and fail all others. */
#include "bots/witness.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atlas world;
static tally counts;
static judge bot;

static void load(const char *text)
{
    char path[] = "/tmp/tripline-judge-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
    bool loaded = atlas_load(path, "player", &world);
    unlink(path);
    ck_assert(loaded);
    counts = (tally){.complaints = UINT32_MAX};
    bot = (judge){.world = &world, .counts = &counts, .name = "ann"};
}

static void unload(void)
{
    judge_release(&bot);
    atlas_destroy(&world);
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
} crossing;

/* From x = -10 to 10. The list ends with a zero. */
static void walk(double z, const crossing *told)
{
    judge_begin_leg(&bot, (leg){.from = {-10, 0, z}, .direction = {1, 0, 0}, .length = 20});
    for (; told->kind; told++) {
        tl_event event = {
            .kind = told->kind, .trigger = "zone", .object = "ann", .pos = {told->x, 0, z}};
        judge_hear(&bot, &event);
    }
    judge_end_leg(&bot, 20);
}

#define BOX "shape: box, size: [2, 2, 2]"
#define NOTCHED                                                                                    \
    "shape: prism, height: 2, points: [[-4,-2],[4,-2],[4,2],[2,2],[2,-1],[-2,-1],[-2,2],[-4,2]]"
#define IN(x)                                                                                      \
    {                                                                                              \
        TL_EVENT_ENTER, x                                                                          \
    }
#define OUT(x)                                                                                     \
    {                                                                                              \
        TL_EVENT_EXIT, x                                                                           \
    }

static const struct {
    const char *story, *shape, *trigger;
    double z;
    crossing told[5];
    unsigned judged, missing, unexpected;
} walks[] = {
    {"right", BOX, "", 0, {IN(-1.5), OUT(1.5)}, 2, 0, 0},
    {"silence", BOX, "", 0, {{0}}, 2, 2, 0},
    {"no exit", BOX, "", 0, {IN(-1.5)}, 2, 1, 0},
    {"no enter", BOX, "", 0, {OUT(1.5)}, 2, 1, 1},
    {"an enter 3 cm late", BOX, "", 0, {IN(-1.47), OUT(1.5)}, 2, 1, 1},
    {"twice", BOX, "", 0, {IN(-1.5), IN(-1.5), OUT(1.5)}, 2, 0, 1},
    {"a flicker inside", BOX, "", 0, {IN(-1.5), OUT(0), IN(0), OUT(1.5)}, 2, 0, 2},
    {"passing by", BOX, "", 1.6, {IN(-1), OUT(1)}, 0, 0, 2},
    {"a graze, told", BOX, "", 1.5, {IN(-1), OUT(1)}, 0, 0, 0},
    {"a graze, untold", BOX, "", 1.5, {{0}}, 0, 0, 0},
    {"a graze that never ends", BOX, "", 1.5, {IN(-1)}, 0, 1, 0},
    {"a margin", BOX, "exit_margin: 2", 0, {IN(-1.5), OUT(3.5)}, 2, 0, 0},
    {"a margin ignored", BOX, "exit_margin: 2", 0, {IN(-1.5), OUT(1.5)}, 2, 1, 1},
    {"another tag", BOX, "tags: [npc]", 0, {{0}}, 0, 0, 0},
    {"another layer, told", BOX, "layers: [water]", 0, {IN(-1.5), OUT(1.5)}, 0, 0, 2},
    {"a secret, told", BOX, "audience: backend", 0, {IN(-1.5), OUT(1.5)}, 0, 0, 2},
    {"a condition", BOX, "when: ['tick > 9']", 0, {{0}}, 0, 0, 0},
    {"a condition, unpaired", BOX, "when: ['tick > 9']", 0, {OUT(1.5)}, 0, 0, 1},
    {"a reset", BOX, "on_enter: [{op: reset, entity: $self}]", 0, {IN(-1.5), IN(1)}, 0, 0, 0},
    {"a mover", BOX ", static: false", "", 0, {IN(5), OUT(7)}, 0, 0, 0},
    {"scaled and turned", BOX ", scale: [1, 1, 3], yaw: 90", "", 0, {IN(-3.5), OUT(3.5)}, 2, 0, 0},
    {"concave", NOTCHED, "", 0, {IN(-4.5), OUT(-1.5), IN(1.5), OUT(4.5)}, 4, 0, 0},
    {"concave, taken as convex", NOTCHED, "", 0, {IN(-4.5), OUT(4.5)}, 4, 2, 0},
};

START_TEST(a_walk_is_judged)
{
    load_trigger(walks[_i].shape, walks[_i].trigger);
    walk(walks[_i].z, walks[_i].told);
    ck_assert_msg(counts.judged == walks[_i].judged && counts.missing == walks[_i].missing &&
                      counts.unexpected == walks[_i].unexpected,
                  "%s: %d judged, %d missing, %d unexpected", walks[_i].story, (int)counts.judged,
                  (int)counts.missing, (int)counts.unexpected);
    unload();
}
END_TEST

START_TEST(a_trigger_that_the_file_lacks_is_unexpected_unless_it_was_spawned)
{
    load("entities: []");
    walk(0, (crossing[]){IN(0), {0}});
    ck_assert_uint_eq(counts.unexpected, 1);
    judge_hear(&bot, &(tl_event){.kind = TL_EVENT_SPAWNED, .entity = "zone"});
    walk(0, (crossing[]){IN(0), OUT(1), {0}});
    ck_assert_uint_eq(counts.unexpected, 1);
    unload();
}
END_TEST

START_TEST(an_event_that_one_bot_missed_or_got_out_of_order_is_noticed)
{
    static chronicle room;
    witness ann = {.room = &room}, bob = {.room = &room};
    load_trigger(BOX, "");
    tl_event event = {.kind = TL_EVENT_ENTER, .trigger = "zone", .object = "cy"};
    for (event.seq = 1; event.seq <= 5; event.seq++) {
        witness_hear(&ann, &bot, &event);
        if (event.seq != 3)
            witness_hear(&bob, &bot, &event);
    }
    ck_assert_uint_eq(counts.missing, 1);
    ck_assert_uint_eq(counts.unexpected, 0);
    event.seq = 5;
    witness_hear(&ann, &bot, &event);
    ck_assert_uint_eq(counts.unexpected, 1);
    unload();
}
END_TEST

START_TEST(latency_quantiles_are_within_a_percent)
{
    static durations samples;
    for (int ms = 1; ms <= 1000; ms++)
        durations_add(&samples, ms / 1000.0);
    ck_assert_double_eq_tol(durations_ms(&samples, 0.5), 500, 5);
    ck_assert_double_eq_tol(durations_ms(&samples, 0.99), 990, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_walk_is_judged, 0, TL_COUNT(walks));
    tcase_add_test(tests, a_trigger_that_the_file_lacks_is_unexpected_unless_it_was_spawned);
    tcase_add_test(tests, an_event_that_one_bot_missed_or_got_out_of_order_is_noticed);
    tcase_add_test(tests, latency_quantiles_are_within_a_percent);
}
