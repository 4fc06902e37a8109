/* Tests triggers through the interface of a program that embeds the library. */
#include "world/fixture.h"

#include <math.h>

static void create_yard(void)
{
    create_world("entities:\n"
                 "- {name: pool, shape: sphere, radius: 2, trigger: {}}\n"
                 "- {name: wire, pos: [50, 0, 0], shape: box, size: [0.01, 9, 9], trigger: {}}\n");
    SUBMIT("op: spawn, name: ann, pos: [10, 0, 0]");
    run_ticks(1);
}

START_TEST(a_wire_crossed_in_one_tick_gets_both_events)
{
    move_to("ann", 9000, 0, 0);
    run_ticks(2);
    EXPECT("2 enter wire ann; 2 exit wire ann left");
}
END_TEST

START_TEST(a_slow_walk_is_noticed_in_the_tick_that_arrives)
{
    for (int step = 1; step <= 1300; step++) {
        move_to("ann", 10.005 - step * 0.01, 0, 0);
        run_ticks(1);
    }
    EXPECT("802 enter pool ann; 1202 exit pool ann left");
}
END_TEST

START_TEST(two_approaching_entities_cross_on_time)
{
    SUBMIT("op: spawn, name: net, pos: [20.05, 0, 0], shape: sphere, radius: 1, trigger: {}");
    for (int step = 1; step <= 50; step++) {
        move_to("ann", 10 + step * 0.1, 0, 0);
        move_to("net", 20.05 - step * 0.1, 0, 0);
        run_ticks(1);
    }
    EXPECT("47 enter net ann");
}
END_TEST

START_TEST(a_disconnect_ends_the_path_first)
{
    const tl_sender connection = {.id = 7};
    ck_assert_int_eq(
        submit_as(&connection, "op: spawn, name: bob, pos: [9, 0, 0], transient: true"), TL_OK);
    run_ticks(1);
    move_to("bob", 0, 0, 0);
    ck_assert_int_eq(tl_world_disconnect(world, connection.id), TL_OK);
    run_ticks(1);
    EXPECT("3 enter pool bob; 3 exit pool bob disconnected");
}
END_TEST

START_TEST(a_name_that_is_taken_again_is_never_inside_twice)
{
    move_to("ann", 0, 0, 0);
    run_ticks(1);
    move_to("ann", 1, 0, 0);
    SUBMIT("op: despawn, entity: ann");
    SUBMIT("op: spawn, name: ann, pos: [0, 0, 0]");
    run_ticks(2);
    EXPECT("2 enter pool ann; 3 exit pool ann despawned; 3 enter pool ann");
}
END_TEST

START_TEST(a_refused_move_changes_nothing)
{
    tl_entity_id ann = tl_world_find(world, "ann"), pool = tl_world_find(world, "pool");
    const double endless = INFINITY;
    tl_error err;
    ck_assert_int_eq(tl_world_move(world, ann, (tl_vec3){NAN, 0, 0}, NULL, &err), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_world_move(world, ann, (tl_vec3){0, 2e7, 0}, NULL, &err), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_world_move(world, ann, (tl_vec3){0}, &endless, &err), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_world_move(world, pool, (tl_vec3){10, 0, 0}, NULL, &err), TL_ERR_STATIC);
    ck_assert_str_eq(err.message, "\"pool\" is static; give it static: false to move it");
    run_ticks(2);
    EXPECT("");
}
END_TEST

START_TEST(an_id_does_not_pass_to_the_next_in_its_slot)
{
    tl_entity_id ann = tl_world_find(world, "ann");
    SUBMIT("op: despawn, entity: ann");
    run_ticks(3);
    SUBMIT("op: spawn, name: bob, pos: [10, 0, 0]");
    ck_assert_uint_eq(tl_world_find(world, "bob").slot, ann.slot);
    ck_assert_int_eq(tl_world_move(world, ann, (tl_vec3){0}, NULL, NULL), TL_ERR_UNKNOWN_ENTITY);
    run_ticks(1);
    EXPECT("");
}
END_TEST

START_TEST(events_outlast_the_commands_given_while_reading_them)
{
    move_to("ann", 0, 0, 0);
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    const tl_event *enter = tl_world_event(world, 1);
    SUBMIT("op: despawn, entity: ann");
    for (int i = 0; i < 300; i++)
        SUBMIT("op: spawn, name: guest%d", i);
    ck_assert_int_eq(enter->kind, TL_EVENT_ENTER);
    ck_assert_str_eq(enter->object, "ann");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create_yard, destroy_world);
    tcase_add_test(tests, a_wire_crossed_in_one_tick_gets_both_events);
    tcase_add_test(tests, a_slow_walk_is_noticed_in_the_tick_that_arrives);
    tcase_add_test(tests, two_approaching_entities_cross_on_time);
    tcase_add_test(tests, a_disconnect_ends_the_path_first);
    tcase_add_test(tests, a_name_that_is_taken_again_is_never_inside_twice);
    tcase_add_test(tests, a_refused_move_changes_nothing);
    tcase_add_test(tests, an_id_does_not_pass_to_the_next_in_its_slot);
    tcase_add_test(tests, events_outlast_the_commands_given_while_reading_them);
}
