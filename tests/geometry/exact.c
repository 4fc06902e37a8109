/* Cases whose answers can be worked out on paper. */
#include "geometry/bodies.h"

#include <stdlib.h>
#include <string.h>

#define CUBE SHAPE(BOX, .size = {2, 2, 2})
#define BALL SHAPE(SPHERE, .radius = 1)
#define PLAYER SHAPE(CAPSULE, .radius = 0.4, .height = 1.8)
#define ORIGIN ((tl_pose){.rot = TL_QUAT_IDENTITY})

static void expect_times(const test_crossings *seen, double tolerance, const double *times,
                         int count)
{
    ck_assert_int_eq(seen->count, count);
    for (int i = 0; i < count; i++)
        ck_assert_double_eq_tol(seen->times[i], times[i], tolerance);
}

#define EXPECT_TIMES(seen, tolerance, ...)                                                         \
    expect_times(seen, tolerance, (double[]){__VA_ARGS__}, TL_COUNT(((double[]){__VA_ARGS__})))

START_TEST(a_player_crosses_each_primitive)
{
    const tl_shape_def volumes[] = {BALL, CUBE, SHAPE(CYLINDER, .radius = 1, .height = 1),
                                    SHAPE(CAPSULE, .radius = 1, .height = 5)};
    test_body volume = body_at(volumes[_i], V(0)), player = body_at(PLAYER, V(-5, 0, 0));
    EXPECT_TIMES(sweep(volume, player, V(10, 0, 0), 0, false), 1e-12, 0.36, 0.64);
    EXPECT_TIMES(sweep(volume, player, V(10, 0, 0), 1, false), 1e-12, 0.36, 0.74);
    EXPECT_TIMES(sweep(player, volume, V(-10, 0, 0), 0, false), 1e-12, 0.36, 0.64);
    ck_assert_double_eq_tol(tl_distance(BODY(volume), BODY(player)), 3.6, 1e-12);
    ck_assert_double_eq_tol(tl_clearance(BODY(volume), BODY(player), 1, false), 3.6, 1e-4);
    player.pose.pos = V(0.5, 0, 0);
    ck_assert_double_eq_tol(tl_clearance(BODY(volume), BODY(player), 1, true), 1.9, 1e-4);
}
END_TEST

START_TEST(a_pair_with_a_stale_inside_flag_crosses_at_time_zero)
{
    const tl_shape_def parts[] = {CUBE};
    test_body cube = body_at(_i ? SHAPE(UNION, .parts = LIST(parts)) : CUBE, V(0));
    EXPECT_TIMES(sweep(cube, body_at(POINT, V(0)), V(0), 0, false), 1e-12, 0);
    EXPECT_TIMES(sweep(cube, body_at(POINT, V(3, 0, 0)), V(0), 0, true), 1e-12, 0);
    EXPECT_TIMES(sweep(cube, body_at(POINT, V(3, 0, 0)), V(-8, 0, 0), 0, true), 1e-12, 0, 0.25,
                 0.5);
    ck_assert_int_eq(sweep(cube, body_at(POINT, V(3, 0, 0)), V(0), 2, true)->count, 0);
    ck_assert_int_eq(sweep(cube, body_at(POINT, V(1.5, 0, 0)), V(0), 2, false)->count, 0);
}
END_TEST

START_TEST(a_point_that_stops_on_the_surface_is_inside_until_it_moves_off)
{
    test_body volume = body_at(_i ? BALL : CUBE, V(0.1, 0.2, 0.3));
    EXPECT_TIMES(sweep(volume, body_at(POINT, V(4.1, 0.2, 0.3)), V(-3, 0, 0), 0, false), 1e-12, 1);
    ck_assert_int_eq(sweep(volume, body_at(POINT, V(0.1, 0.2, 0.3)), V(1, 0, 0), 0, true)->count,
                     0);
    EXPECT_TIMES(sweep(volume, body_at(POINT, V(1.1, 0.2, 0.3)), V(1, 0, 0), 0, true), 1e-12, 0);
}
END_TEST

START_TEST(a_graze_is_an_entry_and_then_an_exit)
{
    test_body point = body_at(POINT, V(-5, 1, 0));
    EXPECT_TIMES(sweep(body_at(BALL, V(0)), point, V(10, 0, 0), 0, false), 2e-5, 0.5, 0.5);
    EXPECT_TIMES(sweep(body_at(CUBE, V(0)), point, V(10, 0, 0), 0, false), 1e-12, 0.4, 0.6);
    EXPECT_TIMES(sweep(body_at(POINT, V(0, 1, 0)), point, V(10, 0, 0), 0, false), 1e-12, 0.5, 0.5);
}
END_TEST

START_TEST(a_shallow_move_that_nearly_touches_an_edge_is_a_graze)
{
    test_body roof = body_at(SHAPE(BOX, .size = {200, 2, 2}), V(0, -1, 0));
    test_body point = body_at(POINT, V(0, 1e-4 + 5e-9, 0));
    ck_assert_int_eq(sweep(roof, point, V(200, -2e-4, 0), 0, false)->count, 2);
}
END_TEST

START_TEST(a_shot_across_the_whole_range_finds_a_small_target)
{
    test_body coin = body_at(SHAPE(SPHERE, .radius = 0.01), V(5e6, 0, 0));
    EXPECT_TIMES(sweep(coin, body_at(POINT, V(-1e7, 0.006, 0)), V(2e7, 0, 0), 0, false), 1e-14,
                 0.75 - 4e-10, 0.75 + 4e-10);
    ck_assert_int_eq(sweep(coin, body_at(POINT, V(-1e7, 0.011, 0)), V(2e7, 0, 0), 0, false)->count,
                     0);
}
END_TEST

static void expect_half(tl_shape_def def, tl_vec3 scale, tl_up_axis up, tl_vec3 half)
{
    tl_shape shape = scaled_body(def, scale, up, ORIGIN).shape;
    tl_bounds bounds = tl_shape_bounds(&shape, TL_QUAT_IDENTITY);
    ck_assert_double_lt(tl_length(tl_sub(bounds.max, half)), 1e-12);
    ck_assert_double_lt(tl_length(tl_sub(tl_add(shape.offset, shape.half), half)), 1e-12);
}

START_TEST(a_round_shape_takes_the_largest_factor_across_its_radius)
{
    static const tl_vec3 triangle[] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}};
    tl_shape_def can = SHAPE(CYLINDER, .radius = 1, .height = 2);
    tl_shape_def wedge = SHAPE(PRISM, .height = 2, .points = LIST(triangle));
    expect_half(BALL, V(2, 4, 3), TL_UP_Y, V(4, 4, 4));
    expect_half(can, V(2, 4, 3), TL_UP_Y, V(3, 4, 3));
    expect_half(can, V(2, 4, 3), TL_UP_Z, V(4, 4, 3));
    expect_half(PLAYER, V(1, 2, 1), TL_UP_Y, V(0.4, 1.8, 0.4));
    expect_half(PLAYER, V(10, 1, 1), TL_UP_Y, V(4, 4, 4));
    expect_half(wedge, V(2, 4, 3), TL_UP_Y, V(2, 4, 6));
    expect_half(wedge, V(2, 4, 3), TL_UP_Z, V(2, 8, 3));
    expect_half(
        SHAPE(BOX, .size = {2, 4, 6}, .offset = {1, 0, 0}, .orientation = {true, .yaw = 90}),
        V(2, 1, 5), TL_UP_Y, V(8, 2, 5));
}
END_TEST

START_TEST(only_round_shapes_on_the_axis_ignore_yaw)
{
    tl_shape_def raised = SHAPE(CAPSULE, .radius = 1, .height = 3, .offset = {0, 1, 0});
    test_body upright = body_at(raised, V(0)), cube = body_at(CUBE, V(0));
    test_body off_axis = scaled_body(raised, V(1, 1, 1), TL_UP_Z, ORIGIN);
    raised.orientation = (tl_orientation){.has_rot = true, .rot = {1, 0, 0, 1}};
    test_body lying = body_at(raised, V(0));
    ck_assert(tl_shape_ignores_yaw(&upright.shape));
    ck_assert(!tl_shape_ignores_yaw(&cube.shape));
    ck_assert(!tl_shape_ignores_yaw(&off_axis.shape));
    ck_assert(!tl_shape_ignores_yaw(&lying.shape));
}
END_TEST

static void expect_refusal(tl_shape_def def, tl_vec3 scale, const char *cause)
{
    tl_shape shape = {0};
    tl_error err;
    ck_assert_int_eq(tl_shape_create(&def, scale, TL_UP_Y, NULL, &shape, &err), TL_ERR_BAD_VALUE);
    ck_assert_msg(strstr(err.message, cause), "%s", err.message);
    ck_assert_int_eq(shape.kind, TL_SHAPE_NONE);
}

START_TEST(an_impossible_shape_is_refused_with_its_cause)
{
    static const tl_vec3 bow[] = {{0, 0, 0}, {2, 2, 0}, {2, 0, 0}, {0, 2, 0}};
    static const tl_vec3 line[] = {{0, 0, 0}, {1, 1, 0}, {2, 2, 0}};
    static const tl_vec3 spot[] = {{1, 1, 0}, {1, 1, 0}, {1, 1, 0}};
    expect_refusal(SHAPE(PRISM, .height = 1, .points = LIST(bow)), V(1, 1, 1),
                   "from [0, 0] meets the one from [2, 0]");
    expect_refusal(SHAPE(PRISM, .height = 1, .points = LIST(line)), V(1, 1, 1), "no area");
    expect_refusal(SHAPE(PRISM, .height = 1, .points = LIST(spot)), V(1, 1, 1), "no area");
    expect_refusal(SHAPE(BOX, .size = {1, 1, 1}, .orientation = {true, .yaw = 30}), V(1, 1, 2),
                   "shear");
    expect_refusal(BALL, V(1e308, 1, 1), "reaches more than");
    expect_refusal(SHAPE(HULL, .points = LIST(bow)), V(1e308, 1, 1), "reaches more than");
}
END_TEST

static void *limited_allocator(void *context, void *block, size_t size)
{
    if (size == 0) {
        free(block);
        return NULL;
    }
    return (*(int *)context)-- > 0 ? realloc(block, size) : NULL;
}

START_TEST(running_out_of_memory_is_an_error_and_no_leak)
{
    const tl_shape_def parts[] = {CUBE, BALL};
    int blocks = _i;
    tl_allocator allocator = {limited_allocator, &blocks};
    tl_shape shape = {0};
    tl_status status = tl_shape_create(&SHAPE(UNION, .parts = LIST(parts)), V(1, 1, 1), TL_UP_Y,
                                       &allocator, &shape, NULL);
    ck_assert_int_eq(status, _i < 2 ? TL_ERR_MEMORY : TL_OK);
    tl_shape_destroy(&shape, &allocator);
    ck_assert_int_eq(shape.kind, TL_SHAPE_NONE);
}
END_TEST

void add_exact_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_player_crosses_each_primitive, 0, 4);
    tcase_add_loop_test(tests, a_pair_with_a_stale_inside_flag_crosses_at_time_zero, 0, 2);
    tcase_add_loop_test(tests, a_point_that_stops_on_the_surface_is_inside_until_it_moves_off, 0,
                        2);
    tcase_add_test(tests, a_graze_is_an_entry_and_then_an_exit);
    tcase_add_test(tests, a_shallow_move_that_nearly_touches_an_edge_is_a_graze);
    tcase_add_test(tests, a_shot_across_the_whole_range_finds_a_small_target);
    tcase_add_test(tests, a_round_shape_takes_the_largest_factor_across_its_radius);
    tcase_add_test(tests, only_round_shapes_on_the_axis_ignore_yaw);
    tcase_add_test(tests, an_impossible_shape_is_refused_with_its_cause);
    tcase_add_loop_test(tests, running_out_of_memory_is_an_error_and_no_leak, 0, 3);
}
