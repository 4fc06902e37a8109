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

START_TEST(the_bound_on_a_turn_is_never_below_its_angle_and_little_above)
{
    for (int from = -720; from <= 720; from += 37) {
        for (int tenths = -7200; tenths <= 7200; tenths += 3) {
            tl_yaw yaws[2];
            tl_yaws_from_degrees((double[]){from, from + tenths / 10.0}, 2, true, yaws);
            double bound = tl_yaw_turn_bound(yaws[0], yaws[1]);
            double radians = fabs(remainder(tenths / 10.0, 360)) * M_PI / 180;
            REQUIRE(bound >= radians - 1e-14 && bound <= 1.2 * radians + 1e-14,
                    "%d tenths from %d have the bound %g", tenths, from, bound);
        }
    }
}
END_TEST

static double awkward_angle(uint64_t *seed)
{
    static const double rare[] = {0.0, -0.0, 5e-324, -5e-324, 1e300, -1e300, 88, -88};
    double round_angle = 45 * round(random_between(seed, -18, 18));
    switch (random_bits(seed) % 16) {
    case 0:
        return rare[random_bits(seed) % TL_COUNT(rare)];
    case 1:
        return round_angle * pow(10, round(random_between(seed, 0, 15)));
    case 2:
    case 3:
        return nextafter(round_angle, random_between(seed, -999, 999));
    case 4:
    case 5:
    case 6:
        return round_angle;
    default:
        return random_between(seed, -730, 730);
    }
}

static bool is_same_double(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

START_TEST(yaws_at_once_have_the_bits_of_yaws_in_turn)
{
    uint64_t seed = 4100;
    for (int round = 0; round < rounds(5000); round++) {
        double degrees[19];
        tl_yaw yaws[TL_COUNT(degrees)];
        size_t count = round % (TL_COUNT(degrees) + 1);
        for (size_t i = 0; i < count; i++)
            degrees[i] = awkward_angle(&seed);
        tl_yaws_from_degrees(degrees, count, _i, yaws);
        for (size_t i = 0; i < count; i++) {
            tl_quat one = tl_quat_from_yaw(degrees[i], TL_UP_Y);
            REQUIRE(is_same_double(yaws[i].sine, one.y) && is_same_double(yaws[i].cosine, one.w),
                    "%.17g gives %a and %a, not %a and %a", degrees[i], yaws[i].sine,
                    yaws[i].cosine, one.y, one.w);
        }
    }
}
END_TEST

START_TEST(an_angle_that_is_not_finite_gives_no_yaw)
{
    const double degrees[] = {0, NAN, 0, 0, INFINITY, 0, 0, 0, -INFINITY};
    tl_yaw yaws[TL_COUNT(degrees)];
    tl_yaws_from_degrees(degrees, TL_COUNT(degrees), _i, yaws);
    for (size_t i = 0; i < TL_COUNT(degrees); i++)
        ck_assert(isfinite(degrees[i]) ? yaws[i].cosine == 1 : isnan(yaws[i].sine));
}
END_TEST

void add_rotation_tests(TCase *tests)
{
    tcase_add_test(tests, the_bound_on_a_turn_is_never_below_its_angle_and_little_above);
    tcase_add_loop_test(tests, yaws_at_once_have_the_bits_of_yaws_in_turn, 0, 2);
    tcase_add_loop_test(tests, an_angle_that_is_not_finite_gives_no_yaw, 0, 2);
    tcase_add_test(tests, sine_and_cosine_match_the_c_library);
    tcase_add_loop_test(tests, a_yaw_comes_back_as_it_was_written, TL_UP_Y, TL_UP_Z + 1);
    tcase_add_test(tests, a_quarter_yaw_turns_forward_as_the_rules_say);
    tcase_add_loop_test(tests, a_rotation_of_any_length_becomes_a_unit_one, 0, 3);
    tcase_add_test(tests, scale_passes_through_turns_that_do_not_shear);
}
