/* Presses and shots are judged as the player saw the room, within the limits of the rewind. */
#include "rewind/rewind.h"

START_TEST(a_press_is_accepted_exactly_if_its_target_is_or_was_in_reach)
{
    ck_assert_uint_gt(check_property(generate_presses, check_presses, 40), 100);
}
END_TEST

START_TEST(a_shot_hits_what_a_slow_search_says_in_the_room_that_was_seen)
{
    ck_assert_uint_gt(check_property(generate_shots, check_shots, 20), 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_press_is_accepted_exactly_if_its_target_is_or_was_in_reach);
    tcase_add_test(tests, a_shot_hits_what_a_slow_search_says_in_the_room_that_was_seen);
}
