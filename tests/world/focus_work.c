/* When a focus is judged again. Judging a target counts as work, and so does a search for walls. */
#include "world/fixture.h"

#include <stdio.h>

static void create_yard(const char *interactor_keys)
{
    create_world("entities:\n"
                 "- {name: wall, pos: [0, 0, 2], shape: box, size: [4, 4, 0.2], solid: true}\n");
    SUBMIT("op: spawn, name: ann, pos: [0, 0, -20], shape: capsule, radius: 0.4, height: 1.8, "
           "interactor: {area: {shape: sphere, radius: 6}, %s}, "
           "children: [{name: hand, pos: [0.5, 0, 0], shape: sphere, radius: 0.1}]",
           interactor_keys);
}

static void add_item(const char *name, double x, double z)
{
    SUBMIT("op: spawn, name: %s, pos: [%f, 0, %f], static: true, shape: sphere, radius: 0.1, "
           "interactable: {}",
           name, x, z);
}

/* Ann sways as she walks along the z axis. Returns the work, without that of events. */
static uint64_t work_of_walk(double from, double to, int ticks)
{
    uint64_t work = tl_world_work(world), seq = tl_world_seq(world);
    for (int tick = 1; tick <= ticks; tick++) {
        double yaw = from == to ? 0 : tick % 3;
        tl_vec3 pos = {0, 0, from + (to - from) * tick / ticks};
        ck_assert_int_eq(tl_world_move(world, tl_world_find(world, "ann"), pos, &yaw, NULL), TL_OK);
        run_ticks(1);
    }
    return tl_world_work(world) - work - (tl_world_seq(world) - seq) * TL_WORK_PER_EVENT;
}

static void create_yard_with_three_items(void)
{
    create_yard("max_angle: 60");
    add_item("ahead", 0, 0);
    add_item("hidden", 0, 3);
    add_item("behind", 0, -5);
    run_ticks(1);
}

START_TEST(a_player_that_is_far_from_every_target_judges_none)
{
    create_yard_with_three_items();
    ck_assert_uint_eq(work_of_walk(-20, -12, 40), 0);
    ck_assert_uint_gt(work_of_walk(-12, -2, 40), 0);
}
END_TEST

START_TEST(a_player_that_stands_among_targets_judges_none)
{
    create_yard_with_three_items();
    work_of_walk(-20, -2, 40);
    work_of_walk(-2, -2, 2);
    take_event_log();
    ck_assert_uint_eq(work_of_walk(-2, -2, 40), 0);
    uint64_t work = tl_world_work(world);
    run_ticks(40);
    ck_assert_uint_eq(tl_world_work(world), work);

    SUBMIT("op: despawn, entity: wall");
    run_ticks(1);
    EXPECT("124 unfocus ahead ann replaced; 124 focus hidden ann");
}
END_TEST

START_TEST(a_moving_solid_makes_only_players_near_it_judge_again)
{
    create_yard_with_three_items();
    SUBMIT("op: spawn, name: lift, pos: [200, 0, 0], shape: box, size: [4, 4, 0.2], solid: true, "
           "motion: {spin: 90}");
    SUBMIT("op: spawn, name: door, pos: [-200, 0, -1], shape: box, size: [4, 4, 0.2], solid: true");
    work_of_walk(-20, -2, 40);
    work_of_walk(-2, -2, 2);
    take_event_log();
    ck_assert_uint_eq(work_of_walk(-2, -2, 40), 0);

    move_to("door", 0, 0, -1);
    run_ticks(1);
    EXPECT("84 unfocus ahead ann left");
    move_to("door", -200, 0, -1);
    run_ticks(1);
    EXPECT("85 focus ahead ann");
}
END_TEST

START_TEST(a_player_that_walks_among_targets_seldom_judges_them)
{
    uint64_t work[2];
    for (int has_caches = 0; has_caches < 2; has_caches++) {
        destroy_world();
        create_yard_with_three_items();
        if (!has_caches)
            tl_world_avoid_caches(world);
        work_of_walk(-20, -2.5, 40);
        work[has_caches] = work_of_walk(-2.5, -1.5, 40);
    }
    ck_assert_uint_ge(work[false], 3 * 40);
    ck_assert_uint_lt(work[true], work[false] / 8);
}
END_TEST

static void create_pile(const char *interactor_keys, int items)
{
    destroy_world();
    create_yard(interactor_keys);
    uint64_t seed = 7;
    for (int i = 0; i < items; i++) {
        char name[16];
        snprintf(name, sizeof name, "i%d", i);
        double x = random_between(&seed, -1, 1);
        add_item(name, x, random_between(&seed, -1, 1));
    }
    run_ticks(1);
}

static uint64_t work_of_entering_pile(const char *interactor_keys, int items)
{
    create_pile(interactor_keys, items);
    return work_of_walk(-20, -4, 80);
}

static const char *const pile_keys[] = {"single_focus: true", "single_focus: false",
                                        "max_angle: 60", "prefer: nearest"};

START_TEST(walking_into_a_pile_is_linear_in_its_size)
{
    uint64_t small = work_of_entering_pile(pile_keys[_i], 50);
    ck_assert_uint_ge(small, 50);
    ck_assert_uint_le(work_of_entering_pile(pile_keys[_i], 500), 12 * small);
}
END_TEST

START_TEST(an_edge_of_the_view_within_a_pile_leaves_most_verdicts_standing)
{
    uint64_t work = work_of_entering_pile("max_angle: 5", 500);
    create_pile("max_angle: 5", 500);
    tl_world_avoid_caches(world);
    ck_assert_uint_lt(work, work_of_walk(-20, -4, 80) / 4);
}
END_TEST

/* Her body is beyond the wall and her core is not, and only a player looks from its core. */
START_TEST(a_first_move_as_a_player_changes_the_view_even_if_it_goes_nowhere)
{
    create_world("entities:\n"
                 "- {name: wall, pos: [0, 0, 1], shape: box, size: [9, 9, 0.1], solid: true}\n"
                 "- {name: gem, pos: [0, 0, 3], interactable: {}}\n"
                 "- {name: ann, static: false, shape: sphere, radius: 0.2, offset: [0, 0, 2],\n"
                 "   core: {offset: [0, 0, 0]}, interactor: {area: {shape: sphere, radius: 6}}}\n");
    run_ticks(3);
    ck_assert_int_eq(submit_as(&(tl_sender){.player = "ann"}, "op: move, pos: [0, 0, 0]"), TL_OK);
    run_ticks(1);
    EXPECT("1 focus gem ann; 4 unfocus gem ann left");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, destroy_world);
    tcase_add_test(tests, a_first_move_as_a_player_changes_the_view_even_if_it_goes_nowhere);
    tcase_add_test(tests, a_player_that_is_far_from_every_target_judges_none);
    tcase_add_test(tests, a_player_that_stands_among_targets_judges_none);
    tcase_add_test(tests, a_moving_solid_makes_only_players_near_it_judge_again);
    tcase_add_test(tests, a_player_that_walks_among_targets_seldom_judges_them);
    tcase_add_test(tests, an_edge_of_the_view_within_a_pile_leaves_most_verdicts_standing);
    tcase_add_loop_test(tests, walking_into_a_pile_is_linear_in_its_size, 0, TL_COUNT(pile_keys));
}
