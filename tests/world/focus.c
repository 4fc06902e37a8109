/* Focus and presses, with a player's rights. */
#include "world/fixture.h"

static const tl_sender ann = {.id = 1, .player = "ann"}, bob = {.id = 2, .player = "bob"};

static void create_vault(void)
{
    create_world("prefabs: {thief: {interactor: {area: {shape: sphere, radius: 2}}}}\n"
                 "entities:\n"
                 "- {name: gem, interactable: {single_use: true}}\n"
                 "- {name: lamp, pos: [3, 0, 0], interactable: {}}\n");
    SUBMIT("op: spawn, name: ann, prefab: thief, pos: [-9, 0, 0]");
    SUBMIT("op: spawn, name: bob, prefab: thief, pos: [-3, 0, 0]");
    run_ticks(1);
}

START_TEST(the_focus_goes_to_the_newest_and_comes_back)
{
    move_to("ann", 1.5, 0, 0);
    run_ticks(1);
    move_to("ann", 0, 0, 0);
    run_ticks(1);
    EXPECT("2 focus gem ann; 2 unfocus gem ann replaced; 2 focus lamp ann; "
           "3 unfocus lamp ann left; 3 focus gem ann");
}
END_TEST

START_TEST(of_two_presses_that_carry_a_move_the_first_sent_wins)
{
    ck_assert_int_eq(submit_as(&ann, "op: interact, target: gem, pos: [-1, 0, 0]"), TL_OK);
    ck_assert_int_eq(submit_as(&bob, "op: interact, target: gem, pos: [-1, 0, 0]"), TL_OK);
    run_ticks(1);
    EXPECT("2 focus gem bob; 2 focus gem ann; 2 interact gem ann; "
           "2 unfocus gem ann used; 2 unfocus gem bob used; 2 denied gem bob used");
}
END_TEST

START_TEST(a_player_acts_only_for_itself_and_never_by_force)
{
    ck_assert_int_eq(submit_as(&ann, "op: move, entity: bob, pos: [0, 0, 0]"), TL_ERR_FORBIDDEN);
    ck_assert_int_eq(submit_as(&ann, "op: interact, target: gem, force: true"), TL_ERR_FORBIDDEN);
    ck_assert_int_eq(submit_as(&ann, "op: teleport, pos: [0, 0, 0]"), TL_ERR_FORBIDDEN);
    run_ticks(1);
    EXPECT("2 error forbidden; 2 error forbidden; 2 error forbidden");
}
END_TEST

START_TEST(a_press_from_before_a_teleport_does_not_carry_the_player_back)
{
    SUBMIT("op: teleport, entity: ann, pos: [500, 0, 0]");
    run_ticks(1);
    ck_assert_int_eq(submit_as(&ann, "op: interact, target: gem, pos: [0, 0, 0]"), TL_OK);
    run_ticks(1);
    EXPECT("3 denied gem ann out_of_range");
}
END_TEST

START_TEST(a_players_interactor_may_be_in_its_hand)
{
    SUBMIT("op: spawn, name: eve, pos: [0, 0, 1], children: [{name: hand, prefab: thief}]");
    ck_assert_int_eq(submit_as(&(tl_sender){.player = "eve"}, "op: interact"), TL_OK);
    run_ticks(1);
    EXPECT("2 focus gem eve; 2 interact gem eve; 2 unfocus gem eve used");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create_vault, destroy_world);
    tcase_add_test(tests, the_focus_goes_to_the_newest_and_comes_back);
    tcase_add_test(tests, of_two_presses_that_carry_a_move_the_first_sent_wins);
    tcase_add_test(tests, a_player_acts_only_for_itself_and_never_by_force);
    tcase_add_test(tests, a_press_from_before_a_teleport_does_not_carry_the_player_back);
    tcase_add_test(tests, a_players_interactor_may_be_in_its_hand);
}
