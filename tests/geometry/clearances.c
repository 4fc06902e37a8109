/* Checks the quick measures that let a test be skipped. Each must never promise too much, and must
 * promise enough to be of use. */
#include "geometry/bodies.h"
#include "geometry/probe.h"
#include "geometry/signed_gap.h"
#include "geometry/upright_set.h"

#define TOLERANCE 1e-4 /* metres; GJK is only about this exact for round shapes */

static const tl_shape_kind primitives[] = {TL_SHAPE_BOX,      TL_SHAPE_BOX,     TL_SHAPE_SPHERE,
                                           TL_SHAPE_CYLINDER, TL_SHAPE_CAPSULE, TL_SHAPE_POINT};

static tl_quat random_yaw(uint64_t *seed, tl_up_axis up)
{
    double degrees = random_between(seed, -360, 360);
    return tl_quat_from_yaw(random_bits(seed) % 4 ? degrees : 45 * round(degrees / 45), up);
}

static test_body random_upright(uint64_t *seed, tl_shape_kind kind, tl_up_axis up, double spread)
{
    tl_shape_def def = random_convex(seed, kind, 1, up);
    def.orientation = (tl_orientation){0};
    tl_vec3 pos = random_vector(seed, spread);
    return scaled_body(def, V(1, 1, 1), up, (tl_pose){pos, random_yaw(seed, up)});
}

static test_body random_primitive(uint64_t *seed, tl_up_axis up, double spread)
{
    return random_upright(seed, primitives[random_bits(seed) % TL_COUNT(primitives)], up, spread);
}

static test_body random_body(uint64_t *seed, tl_up_axis up, double spread)
{
    tl_shape_kind kind = TL_SHAPE_POINT + random_bits(seed) % CONVEX_KINDS;
    tl_shape_def def = random_convex(seed, kind, 1, up);
    tl_vec3 pos = random_vector(seed, spread);
    return scaled_body(def, V(1, 1, 1), up, (tl_pose){pos, random_rotation(seed, up)});
}

static tl_vec3 random_step(uint64_t *seed, double metres)
{
    tl_vec3 way = random_vector(seed, 1);
    return tl_scale(way, metres / tl_length(way));
}

/* The same box, in a form that only GJK can test. */
static test_body as_hull(test_body box)
{
    tl_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        tl_vec3 signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        corners[i] = tl_add(box.shape.offset, tl_mul_components(box.shape.half, signs));
    }
    return scaled_body(SHAPE(HULL, .points = LIST(corners)), V(1, 1, 1), box.shape.up, box.pose);
}

/* Two upright boxes come apart soonest along one of their axes. */
static bool can_part_within(test_body a, test_body b, double metres)
{
    for (int i = 0; i < 12; i++) {
        tl_vec3 axis = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        tl_vec3 way = tl_rotate(i % 6 < 3 ? a.pose.rot : b.pose.rot, axis);
        if (distance_at(a, b, way, i < 6 ? metres : -metres) > 0)
            return true;
    }
    return false;
}

START_TEST(the_gap_of_two_upright_boxes_is_that_of_their_hulls)
{
    uint64_t seed = 4000;
    int overlaps = 0, count = rounds(1500);
    for (int round = 0; round < count; round++) {
        test_body a = random_upright(&seed, TL_SHAPE_BOX, _i, 2);
        test_body b = random_upright(&seed, TL_SHAPE_BOX, _i, 2);
        tl_signed_gap gap;
        REQUIRE(tl_signed_gap_of(BODY(a), BODY(b), &gap), "round %d has no gap", round);
        a = as_hull(a), b = as_hull(b);
        double distance = tl_distance(BODY(a), BODY(b));
        REQUIRE(fabs(fmax(gap.width, 0) - distance) < TOLERANCE, "round %d: %g, not %g", round,
                gap.width, distance);
        if (gap.width > -TOLERANCE)
            continue;
        overlaps++;
        REQUIRE(!can_part_within(a, b, -gap.width - TOLERANCE) &&
                    can_part_within(a, b, -gap.width + TOLERANCE),
                "round %d: the depth is not %g", round, -gap.width);
    }
    ck_assert(overlaps > count / 5 && overlaps < count * 4 / 5);
}
END_TEST

START_TEST(a_tilted_box_or_a_hull_has_no_signed_gap)
{
    test_body box = body_at(SHAPE(BOX, .size = {1, 2, 3}), V(0)), tilted = box, hull = as_hull(box);
    tilted.pose.rot = tl_quat_from_yaw(10, TL_UP_Z);
    tl_signed_gap gap;
    ck_assert(!tl_signed_gap_of(BODY(box), BODY(tilted), &gap));
    ck_assert(!tl_signed_gap_of(BODY(hull), BODY(box), &gap));
}
END_TEST

static void check_lane(test_body own, test_body other, double margin, double clearance, int round)
{
    tl_signed_gap gap;
    REQUIRE(tl_signed_gap_of(BODY(other), BODY(own), &gap), "round %d has no gap", round);
    double exact = fmax(fmax(gap.width - 2 * gap.skin - margin, -gap.width), 0);
    REQUIRE(clearance * gap.width >= 0, "round %d: the wrong side", round);
    clearance = fabs(clearance);
    REQUIRE(clearance <= exact, "round %d: %.9g is above %.9g", round, clearance, exact);
    bool may_be_low = own.shape.kind == TL_SHAPE_BOX && other.shape.kind == TL_SHAPE_BOX;
    double least = may_be_low && gap.width > 0 ? gap.width / 2 - margin : exact;
    REQUIRE(clearance > least - 1e-3, "round %d: %g is far below %g", round, clearance, exact);
}

START_TEST(each_lane_of_a_set_has_almost_its_exact_clearance)
{
    uint64_t seed = 4001;
    for (int round = 0; round < rounds(3000); round++) {
        tl_vec3 origin = round % 2 ? V(9e6, -4e5, 7e6) : V(0);
        tl_pose pose = {origin, random_yaw(&seed, _i)};
        tl_yaw yaw;
        REQUIRE(tl_yaw_from_quat(pose.rot, _i, &yaw), "round %d has no yaw", round);
        tl_upright_set set = {0};
        test_body parts[TL_SET_LANES];
        double margins[TL_SET_LANES], other_margin = round % 3 ? 0 : 0.25;
        int used = 1 + round % 7 % TL_SET_LANES;
        for (int lane = 0; lane < used; lane++) {
            test_body *part = &parts[lane];
            *part = random_primitive(&seed, _i, 2);
            margins[lane] = random_bits(&seed) % 3 ? 0 : random_between(&seed, 0, 1);
            tl_upright_set_put(&set, lane, BODY(*part), margins[lane]);
            part->pose = (tl_pose){tl_add(origin, tl_rotate(pose.rot, part->pose.pos)),
                                   tl_quat_mul(pose.rot, part->pose.rot)};
        }
        test_body other = random_primitive(&seed, _i, 3);
        other.pose.pos = tl_add(other.pose.pos, origin);
        tl_upright shape;
        tl_vec3 centre;
        REQUIRE(tl_upright_of(BODY(other), &shape, &centre), "round %d is not upright", round);
        const tl_placed_upright placed = {&shape, &centre, (float)other_margin, _i};
        tl_floats found = tl_upright_set_clearances(&set, &origin, yaw, &placed);
        for (int lane = 0; lane < used; lane++) {
            const test_body *part = &parts[lane];
            float alone = tl_upright_clearance(&part->shape, &part->pose.pos, &part->pose.rot,
                                               margins[lane], &placed);
            check_lane(*part, other, margins[lane] + other_margin, found[lane], round);
            check_lane(*part, other, margins[lane] + other_margin, alone, round);
        }
        REQUIRE(used == TL_SET_LANES || found[used] == 0, "round %d: an unused lane", round);
    }
}
END_TEST

/* Poses along the move are tested exactly. */
START_TEST(a_lane_that_stays_clear_crosses_nowhere_on_its_move)
{
    uint64_t seed = 4002;
    int promised = 0;
    for (int round = 0; round < rounds(6000); round++) {
        test_body part = random_primitive(&seed, _i, 1), other = random_primitive(&seed, _i, 2);
        tl_upright_set set = {0};
        tl_upright_set_put(&set, 0, BODY(part), 0);
        tl_upright shape;
        tl_vec3 centre, ends[2] = {random_vector(&seed, 1)};
        ck_assert(tl_upright_of(BODY(other), &shape, &centre));
        const tl_placed_upright placed = {&shape, &centre, 0, _i};
        ends[1] = tl_add(ends[0], random_vector(&seed, round % 2 ? 2 : 0.3));
        double degrees = random_between(&seed, 0, 360),
               turn = random_between(&seed, -1, 1) * (round % 3 ? 15 : 120);
        tl_yaw yaws[2];
        tl_yaws_from_degrees((double[]){degrees, degrees + turn}, 2, true, yaws);
        tl_floats before = tl_upright_set_clearances(&set, &ends[0], yaws[0], &placed);
        tl_floats after = tl_upright_set_clearances(&set, &ends[1], yaws[1], &placed);
        if (!tl_upright_set_stays_clear(&set, before, after,
                                        (float)tl_length(tl_sub(ends[1], ends[0])),
                                        (float)tl_yaw_turn_bound(yaws[0], yaws[1]), &shape))
            continue;
        promised++;
        for (int step = 0; step <= 32; step++) {
            tl_pose root = {tl_lerp(ends[0], ends[1], step / 32.0),
                            tl_quat_from_yaw(degrees + turn * step / 32, _i)};
            tl_signed_gap gap;
            ck_assert(tl_signed_gap_of(
                BODY(other), &(tl_body){&part.shape, tl_pose_compose(root, part.pose)}, &gap));
            REQUIRE(before[0] > 0 ? gap.width > 2 * gap.skin : gap.width < 0, "round %d crosses",
                    round);
        }
    }
    ck_assert_int_gt(promised, 1000);
}
END_TEST

START_TEST(a_line_that_is_said_to_miss_a_primitive_does)
{
    uint64_t seed = 4003;
    int misses = 0;
    for (int round = 0; round < rounds(3000); round++) {
        test_body body = random_primitive(&seed, _i, 2);
        tl_upright shape;
        tl_vec3 centre;
        ck_assert(tl_upright_of(BODY(body), &shape, &centre));
        tl_ball_move line = {random_vector(&seed, 5), random_vector(&seed, 5),
                             random_between(&seed, 0, 1)};
        if (tl_line_nears_upright(line.from, line.to, line.radius,
                                  &(tl_placed_upright){&shape, &centre, 0, _i}))
            continue;
        misses++;
        REQUIRE(!tl_ball_touches(BODY(body), line), "round %d touches", round);
    }
    ck_assert_int_gt(misses, 300);
}
END_TEST

START_TEST(a_set_promises_nothing_for_what_is_tilted)
{
    test_body box = body_at(SHAPE(BOX, .size = {1, 2, 3}), V(0)), tilted = box;
    tilted.pose.rot = tl_quat_from_yaw(10, TL_UP_Z);
    tl_upright_set set = {0};
    tl_upright_set_put(&set, 0, BODY(box), 0);
    tl_upright_set_put(&set, 1, BODY(tilted), 0);
    tl_upright shape;
    tl_vec3 centre, pos = V(9, 0, 0);
    ck_assert(!tl_upright_of(BODY(tilted), &shape, &centre));
    ck_assert(tl_upright_of(BODY(box), &shape, &centre));
    const tl_placed_upright placed = {&shape, &centre, 0, TL_UP_Y};
    tl_floats found = tl_upright_set_clearances(&set, &pos, (tl_yaw){0, 1}, &placed);
    ck_assert_float_eq_tol(found[0], 8, 1e-3);
    ck_assert_float_eq(found[1], 0);
    ck_assert_float_eq(tl_upright_clearance(&tilted.shape, &pos, &tilted.pose.rot, 0, &placed), 0);
}
END_TEST

/* The distance is convex along the line, so a ternary search finds its least value. */
static double distance_from_line(test_body body, tl_vec3 from, tl_vec3 to)
{
    test_body point =
        scaled_body(POINT, V(1, 1, 1), body.shape.up, (tl_pose){from, TL_QUAT_IDENTITY});
    tl_vec3 way = tl_sub(to, from);
    double low = 0, high = 1;
    while (high - low > 1e-6) {
        double first = (2 * low + high) / 3, second = (low + 2 * high) / 3;
        if (distance_at(body, point, way, first) <= distance_at(body, point, way, second))
            high = second;
        else
            low = first;
    }
    return distance_at(body, point, way, low);
}

START_TEST(a_lines_clearance_is_at_most_its_distance)
{
    uint64_t seed = 4002;
    double promised = 0, possible = 0;
    for (int round = 0; round < rounds(1000); round++) {
        test_body body = random_body(&seed, _i, 1);
        tl_ball_move line = {.from = random_vector(&seed, 5)};
        line.to = random_vector(&seed, 5);
        line.radius = random_between(&seed, 0, 3);
        double clearance = tl_line_clearance(BODY(body), line);
        double distance = distance_from_line(body, line.from, line.to);
        REQUIRE(clearance <= fmin(distance + TOLERANCE, line.radius) &&
                    (distance > 0 || clearance < 0),
                "round %d: %g, at a distance of %g", round, clearance, distance);
        promised += fmax(clearance, 0);
        possible += fmin(distance, line.radius);
    }
    ck_assert_double_gt(promised, possible / 2);
}
END_TEST

static bool hides(test_body blocker, tl_vec3 eye, tl_vec3 point)
{
    static tl_sight_line line;
    return tl_sight_line_init(&line, eye, point, true) && tl_sight_line_test(&line, BODY(blocker));
}

START_TEST(a_target_in_shadow_is_hidden_from_wherever_the_eye_may_go)
{
    uint64_t seed = 4003;
    int shadows = 0, count = rounds(3000);
    for (int round = 0; round < count; round++) {
        tl_shape_def def = SHAPE(BOX, .size = tl_add(V(6, 6, 1), random_vector(&seed, 0.99)));
        def.offset = random_vector(&seed, 1);
        test_body wall =
            scaled_body(def, V(1, 1, 1), _i, (tl_pose){V(0), random_rotation(&seed, _i)});
        test_body target = random_body(&seed, _i, 3);
        tl_vec3 across = tl_rotate(wall.pose.rot, V(0, 0, round % 2 ? 3 : -3));
        target.pose.pos = tl_add(target.pose.pos, across);
        tl_vec3 eye = tl_sub(random_vector(&seed, 3), across);
        double depth = tl_shadow_depth(BODY(wall), eye, BODY(target), 1);
        REQUIRE(depth <= 1, "round %d: %g is beyond the limit", round, depth);
        shadows += depth > 0;
        for (int look = 0; depth >= 0 && look < 50; look++) {
            tl_vec3 point =
                tl_nearest_point(BODY(target), tl_add(target.pose.pos, random_step(&seed, 20)));
            REQUIRE(hides(wall, tl_add(eye, random_step(&seed, depth)), point),
                    "round %d: the target shows within %g", round, depth);
        }
    }
    ck_assert_int_gt(shadows, count / 10);
}
END_TEST

START_TEST(only_a_box_casts_a_shadow)
{
    test_body target = body_at(POINT, V(0, 0, 9)),
              box = body_at(SHAPE(BOX, .size = {8, 8, 8}), V(0));
    test_body ball = body_at(SHAPE(SPHERE, .radius = 4), V(0));
    ck_assert_double_eq(tl_shadow_depth(BODY(box), V(0, 0, -9), BODY(target), 1), 1);
    ck_assert_double_lt(tl_shadow_depth(BODY(ball), V(0, 0, -9), BODY(target), 1), 0);
}
END_TEST

void add_clearance_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_gap_of_two_upright_boxes_is_that_of_their_hulls, TL_UP_Y,
                        TL_UP_Z + 1);
    tcase_add_test(tests, a_tilted_box_or_a_hull_has_no_signed_gap);
    tcase_add_loop_test(tests, each_lane_of_a_set_has_almost_its_exact_clearance, TL_UP_Y,
                        TL_UP_Z + 1);
    tcase_add_loop_test(tests, a_lane_that_stays_clear_crosses_nowhere_on_its_move, TL_UP_Y,
                        TL_UP_Z + 1);
    tcase_add_loop_test(tests, a_line_that_is_said_to_miss_a_primitive_does, TL_UP_Y, TL_UP_Z + 1);
    tcase_add_test(tests, a_set_promises_nothing_for_what_is_tilted);
    tcase_add_loop_test(tests, a_lines_clearance_is_at_most_its_distance, TL_UP_Y, TL_UP_Z + 1);
    tcase_add_loop_test(tests, a_target_in_shadow_is_hidden_from_wherever_the_eye_may_go, TL_UP_Y,
                        TL_UP_Z + 1);
    tcase_add_test(tests, only_a_box_casts_a_shadow);
}
