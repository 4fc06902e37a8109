/* What one player, ann, is told in particular cases. tests/properties/views.c has the rule. */
#include "host/interest_api.h"
#include "world/fixture.h"

#include <stdio.h>
#include <string.h>

static tl_viewer *ann;
static char heard[1024];

static void add_word(const char *before, const char *word)
{
    size_t size = strlen(heard);
    if (word)
        snprintf(heard + size, sizeof heard - size, "%s%s", size ? before : "", word);
}

static void hear(void *context, const tl_event *event, tl_viewer *const *viewers, uint32_t count)
{
    (void)context, (void)viewers, (void)count;
    if (!event->entity)
        return;
    add_word("; ", tl_event_kind_name(event->kind));
    add_word(" ", event->entity);
    add_word(" under ", tl_get_text(event->details, "parent"));
    add_word(" on ", tl_get_text(event->details, "carrier"));
    add_word(" ", tl_get(event->details, "motion") ? "moving" : NULL);
}

static void ignore(void *context, size_t index)
{
    (void)context, (void)index;
}

/* Returns the events that name an `entity`, such as "appeared car; appeared bob on car". */
static const char *next_tick(void)
{
    heard[0] = '\0';
    run_ticks(1);
    const tl_event_sink sink = {hear, ignore, .kinds = UINT64_MAX};
    ck_assert_int_eq(tl_world_route_events(world, &sink), TL_OK);
    return heard;
}

static void watch(const char *world_file)
{
    create_world(world_file);
    ann = tl_viewer_create(world, &(tl_viewer_def){.name = "ann"});
    next_tick();
}

/* The crate's visit outlasts it, but the crate is then no part of ann's object. */
START_TEST(a_despawned_part_no_longer_shows_what_it_touched)
{
    watch("settings: {near_radius: 5}\n"
          "entities:\n"
          "- {name: ann, pos: [0, 0, 0], static: false}\n"
          "- {name: crate, pos: [40, 0, 0], static: false}\n"
          "- {name: lid, parent: crate, pos: [10, 0, 0], shape: point}\n"
          "- {name: pit, pos: [50, 0, 0], shape: sphere, radius: 1, audience: near,\n"
          "   trigger: {sweep_interval: 0}}\n");
    SUBMIT("op: despawn, entity: lid");
    next_tick();
    SUBMIT("op: configure, entity: crate, parent: ann");
    next_tick();
    ck_assert(tl_viewer_sees(world, ann, tl_world_find(world, "pit")));
    SUBMIT("op: despawn, entity: crate");
    ck_assert_str_eq(next_tick(), "despawned crate; disappeared pit");
}
END_TEST

#define SHIP_AND_SAILOR                                                                            \
    "settings: {near_radius: 5, audience: near}\n"                                                 \
    "entities:\n"                                                                                  \
    "- {name: ann, pos: [-50, 0, 0], static: false}\n"                                             \
    "- {name: sailor, pos: [0, 0, 0], static: false}\n"                                            \
    "- {name: ship, pos: [8, 0, 0], static: false}\n"

static const char *next_tick_at(double x)
{
    SUBMIT("op: teleport, entity: ann, pos: [%g, 0, 0]", x);
    const char *events = next_tick();
    const char *own = "teleported ann; ";
    ck_assert_int_eq(strncmp(events, own, strlen(own)), 0);
    return events + strlen(own);
}

START_TEST(a_rider_is_described_again_when_its_carrier_comes_and_goes)
{
    watch(SHIP_AND_SAILOR);
    SUBMIT("op: attach, entity: sailor, to: ship");
    next_tick();
    ck_assert_str_eq(next_tick_at(-1), "appeared sailor");
    ck_assert_str_eq(next_tick_at(4), "appeared ship; configured sailor on ship");
    ck_assert_str_eq(next_tick_at(-1), "disappeared ship; configured sailor");
}
END_TEST

START_TEST(a_carrier_appears_before_its_older_rider_and_they_go_together)
{
    watch(SHIP_AND_SAILOR);
    SUBMIT("op: attach, entity: sailor, to: ship");
    next_tick();
    ck_assert_str_eq(next_tick_at(4), "appeared ship; appeared sailor on ship");
    ck_assert_str_eq(next_tick_at(50), "disappeared ship; disappeared sailor");
}
END_TEST

START_TEST(a_child_gets_its_parent_and_motion_when_the_parent_comes)
{
    watch(SHIP_AND_SAILOR);
    SUBMIT("op: configure, entity: sailor, parent: ship, root: true, motion: {spin: 9}");
    ck_assert_str_eq(next_tick_at(-1), "appeared sailor");
    ck_assert_str_eq(next_tick_at(4), "appeared ship; configured sailor under ship moving");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, destroy_world);
    tcase_add_test(tests, a_despawned_part_no_longer_shows_what_it_touched);
    tcase_add_test(tests, a_rider_is_described_again_when_its_carrier_comes_and_goes);
    tcase_add_test(tests, a_carrier_appears_before_its_older_rider_and_they_go_together);
    tcase_add_test(tests, a_child_gets_its_parent_and_motion_when_the_parent_comes);
}
