/* Tests the deterministic trigonometry, and the conversions between yaws, quaternions and
 * scales. */
#include "geometry/bodies.h"

START_TEST(sine_and_cosine_match_the_c_library)
{
    for (int i = -8000; i <= 8000; i++) {
        double degrees = i * 0.125, sine, cosine;
        long double radians = degrees * 3.14159265358979323846264L / 180;
        tl_sincos_degrees(degrees, &sine, &cosine);
        REQUIRE(fabsl(sine - sinl(radians)) + fabsl(cosine - cosl(radians)) < 1e-14, "%g", degrees);
        REQUIRE(i % 720 || (sine == round(sine) && cosine == round(cosine)), "%g is inexact",
                degrees);
    }
    double sine, cosine;
    tl_sincos_degrees(360e12 + 90, &sine, &cosine);
    ck_assert(sine == 1 && cosine == 0);
}
END_TEST

START_TEST(a_yaw_comes_back_as_it_was_written)
{
    for (int tenths = -1799; tenths <= 1800; tenths++) {
        double back = tl_quat_yaw(tl_quat_from_yaw(tenths / 10.0, _i), _i);
        REQUIRE(back == tenths / 10.0, "%d tenths came back as %.17g", tenths, back);
    }
    ck_assert(tl_quat_yaw(tl_quat_from_yaw(-180, _i), _i) == 180);
    ck_assert(tl_quat_yaw(tl_quat_from_yaw(270, _i), _i) == -90);
}
END_TEST

START_TEST(a_quarter_yaw_turns_forward_as_the_rules_say)
{
    tl_vec3 y_up = tl_forward(tl_quat_from_yaw(90, TL_UP_Y), TL_UP_Y);
    tl_vec3 z_up = tl_forward(tl_quat_from_yaw(90, TL_UP_Z), TL_UP_Z);
    ck_assert_double_lt(tl_length(tl_sub(y_up, V(1, 0, 0))), 1e-15);
    ck_assert_double_lt(tl_length(tl_sub(z_up, V(0, 1, 0))), 1e-15);
}
END_TEST

START_TEST(a_rotation_of_any_length_becomes_a_unit_one)
{
    const double lengths[] = {1e-300, 3, 1e300};
    tl_orientation turn = {.has_rot = true, .rot = {0, 0.6 * lengths[_i], 0, 0.8 * lengths[_i]}};
    tl_quat unit = tl_quat_from_orientation(&turn, TL_UP_Y);
    ck_assert_double_eq_tol(unit.y, 0.6, 1e-15);
    ck_assert_double_eq_tol(unit.w, 0.8, 1e-15);
}
END_TEST

START_TEST(scale_passes_through_turns_that_do_not_shear)
{
    tl_vec3 out;
    ck_assert(tl_scale_in_rotated_frame(V(1, 2, 3), tl_quat_from_yaw(90, TL_UP_Y), &out));
    ck_assert(tl_vec3_equal(out, V(3, 2, 1)));
    ck_assert(tl_scale_in_rotated_frame(V(2, 5, 2), tl_quat_from_yaw(30, TL_UP_Y), &out));
    ck_assert(tl_vec3_equal(out, V(2, 5, 2)));
    ck_assert(!tl_scale_in_rotated_frame(V(1, 2, 3), tl_quat_from_yaw(30, TL_UP_Y), &out));
}
END_TEST

void add_rotation_tests(TCase *tests)
{
    tcase_add_test(tests, sine_and_cosine_match_the_c_library);
    tcase_add_loop_test(tests, a_yaw_comes_back_as_it_was_written, TL_UP_Y, TL_UP_Z + 1);
    tcase_add_test(tests, a_quarter_yaw_turns_forward_as_the_rules_say);
    tcase_add_loop_test(tests, a_rotation_of_any_length_becomes_a_unit_one, 0, 3);
    tcase_add_test(tests, scale_passes_through_turns_that_do_not_shear);
}
