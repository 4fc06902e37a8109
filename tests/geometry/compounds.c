/* Concave prisms and unions must each behave as one volume, without seams between their pieces. */
#include "base/limits.h"
#include "geometry/bodies.h"
#include "geometry/piece.h"

enum { MANY_POINTS = 1024 };

static bool inside_at(const test_crossings *seen, double time)
{
    bool inside = false;
    for (int i = 0; i < seen->count && seen->times[i] <= time; i++)
        inside = !inside;
    return inside;
}

static double winding_angle(const tl_vec3 *points, uint32_t count, double x, double y)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 a = tl_sub(points[i], V(x, y, 0)), b = tl_sub(points[(i + 1) % count], V(x, y, 0));
        sum += atan2(tl_cross(a, b).z, tl_dot(a, b));
    }
    return sum;
}

/* Columns of random heights on a grid of tenths, so that many corners repeat or lie in line. */
static uint32_t skyline(uint64_t *seed, tl_vec3 *points)
{
    uint32_t columns = 2 + random_bits(seed) % 12, count = 4 * columns;
    for (uint32_t i = 0; i < columns; i++) {
        double top = 0.1 * (double)(1 + random_bits(seed) % 4);
        double bottom = -0.1 * (double)(random_bits(seed) % 3);
        for (uint32_t side = 0; side < 2; side++) {
            points[2 * i + side] = V(0.1 * (i + side) - 0.7, top, 0);
            points[count - 1 - 2 * i - side] = V(0.1 * (i + side) - 0.7, bottom, 0);
        }
    }
    return count;
}

static uint32_t star(uint64_t *seed, tl_vec3 *points, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count, radius = random_between(seed, 0.1, 1);
        points[i] = V(radius * cos(angle), radius * sin(angle), 0);
    }
    return count;
}

static uint32_t spiral(uint64_t *seed, tl_vec3 *points, uint32_t count)
{
    double turns = random_between(seed, 1, 3);
    for (uint32_t i = 0; i < count / 2; i++) {
        double share = 2.0 * i / count, angle = 2 * M_PI * turns * share;
        tl_vec3 out = V(cos(angle), sin(angle), 0);
        points[i] = tl_scale(out, 0.1 + 0.8 * share);
        points[count - 1 - i] = tl_scale(out, 0.2 + 0.8 * share);
    }
    return count;
}

static uint32_t random_outline(uint64_t *seed, int round, tl_vec3 *points)
{
    uint32_t count = round < 2        ? (round ? spiral : star)(seed, points, MANY_POINTS)
                     : round % 4 == 0 ? star(seed, points, 3 + random_bits(seed) % 30)
                     : round % 4 == 1 ? spiral(seed, points, 100)
                                      : skyline(seed, points);
    /* After a rotation, collinear corners are collinear only to within rounding. */
    tl_quat turn = tl_quat_from_yaw(round % 3 ? random_between(seed, 0, 360) : 0, TL_UP_Z);
    for (uint32_t i = 0; i < count; i++)
        points[i] = tl_scale(tl_rotate(turn, points[i]), 10);
    return count;
}

START_TEST(a_concave_prism_agrees_with_its_winding_number)
{
    uint64_t seed = 6;
    int samples[2] = {0};
    for (int round = 0; round < rounds(300); round++) {
        tl_vec3 points[MANY_POINTS];
        uint32_t count = random_outline(&seed, round, points);
        test_body prism = body_at(SHAPE(PRISM, .height = 2, .points = {points, count}), V(0));
        tl_vec3 from = tl_mul_components(random_vector(&seed, 10), V(1, 0, 1));
        tl_vec3 motion =
            tl_sub(tl_mul_components(random_vector(&seed, 3), V(1, 0, 1)), tl_scale(from, 2));
        const test_crossings *seen = sweep(prism, body_at(POINT, from), motion, 0, false);
        for (int i = 0; i < 40; i++) {
            double time = random_between(&seed, 0, 1);
            tl_vec3 at = tl_add(from, tl_scale(motion, time));
            bool inside = fabs(winding_angle(points, count, at.x, at.z)) > M_PI;
            samples[inside]++;
            REQUIRE(inside == inside_at(seen, time), "round %d: wrong at %g", round, time);
        }
        for (int i = 1; i + 1 < seen->count; i += 2) {
            tl_vec3 at = tl_add(from, tl_scale(motion, (seen->times[i] + seen->times[i + 1]) / 2));
            REQUIRE(fabs(winding_angle(points, count, at.x, at.z)) < M_PI, "round %d: a seam",
                    round);
        }
    }
    ck_assert_int_gt(samples[false], 1000);
    ck_assert_int_gt(samples[true], 1000);
}
END_TEST

enum { PARTS = 5 };

/* A union, and its parts as bodies of their own. */
typedef struct test_union {
    test_body whole, parts[PARTS];
} test_union;

static test_union random_union(uint64_t *seed, tl_up_axis up, tl_vec3 pos)
{
    tl_pose pose = {pos, random_rotation(seed, up)};
    tl_shape_def defs[PARTS];
    test_union made;
    for (int i = 0; i < PARTS; i++) {
        defs[i] = random_convex(seed, TL_SHAPE_POINT + random_bits(seed) % CONVEX_KINDS, 0.5, up);
        defs[i].offset = random_vector(seed, 2);
        made.parts[i] = scaled_body(defs[i], V(2, 2, 2), up, pose);
    }
    tl_shape_def halves[] = {SHAPE(UNION, .parts = {defs, 2}),
                             SHAPE(UNION, .parts = {defs + 2, PARTS - 2})};
    made.whole = scaled_body(SHAPE(UNION, .parts = LIST(halves)), V(2, 2, 2), up, pose);
    return made;
}

static double least_distance(const test_union *a, const test_union *b, tl_vec3 motion, double time)
{
    double least = INFINITY;
    for (int i = 0; i < PARTS * PARTS; i++)
        least = fmin(least, distance_at(a->parts[i / PARTS], b->parts[i % PARTS], motion, time));
    return least;
}

START_TEST(two_unions_agree_with_samples_of_their_parts)
{
    uint64_t seed = 7;
    int returns = 0;
    for (int round = 0; round < rounds(100); round++) {
        test_union volume = random_union(&seed, round % 2, V(0));
        test_union visitor = random_union(&seed, round % 2, random_vector(&seed, 10));
        tl_vec3 motion = tl_scale(visitor.whole.pose.pos, -2);
        double margin = round % 3 ? 0 : 0.3;
        test_crossings seen = *sweep(volume.whole, visitor.whole, motion, margin, false);
        returns += seen.count > 2;
        for (int i = 0; i < seen.count; i++) {
            double gap = least_distance(&volume, &visitor, motion, seen.times[i]);
            REQUIRE(fabs(gap - i % 2 * margin) < 1e-4, "round %d: crossed at a gap of %g", round,
                    gap);
        }
        for (int i = 0; i < 20; i++) {
            double time = i / 20.0, gap = least_distance(&volume, &visitor, motion, time);
            bool inside = inside_at(&seen, time);
            REQUIRE(inside ? gap < margin + 1e-4 : gap > 0, "round %d: wrong at %g", round, time);
            REQUIRE(fabs(distance_at(volume.whole, visitor.whole, motion, time) - gap) < 1e-5,
                    "round %d: the wrong distance at %g", round, time);

            test_body there = visitor.whole;
            there.pose.pos = tl_add(there.pose.pos, tl_scale(motion, time));
            double clear = tl_clearance(BODY(volume.whole), BODY(there), margin, inside);
            REQUIRE(inside_at(&seen, time + clear / tl_length(motion)) == inside &&
                        (inside || clear <= gap),
                    "round %d: too much clearance at %g", round, time);
        }
    }
    ck_assert_int_gt(returns, 10);
}
END_TEST

static test_body row_of_tiles(double pitch, tl_vec3 along, tl_vec3 pos)
{
    static tl_shape_def tiles[TL_MAX_PARTS];
    for (int i = 0; i < TL_MAX_PARTS; i++)
        tiles[i] = SHAPE(BOX, .size = {1, 1, 1}, .offset = tl_scale(along, i * pitch));
    return body_at(SHAPE(UNION, .parts = LIST(tiles)), pos);
}

START_TEST(abutting_parts_have_no_seam_and_spaced_ones_do)
{
    test_body floor = row_of_tiles(1, V(1, 0, 0), V(0.5, 0, 0));
    test_body stones = row_of_tiles(1.002, V(1, 0, 0), V(0.5, 0, 0));
    test_body visitor =
        _i ? row_of_tiles(1, V(0, 0, 1), V(-512, 0, -500)) : body_at(POINT, V(-512, 0, 0));
    const test_crossings *seen = sweep(floor, visitor, V(2048, 0, 0), 0, false);
    ck_assert_int_eq(seen->count, 2);
    ck_assert_double_eq_tol(seen->times[0], 0.25 - _i / 4096.0, 1e-12);
    ck_assert_double_eq_tol(seen->times[1], 0.75 + _i / 4096.0, 1e-12);
    ck_assert_int_eq(sweep(stones, visitor, V(2048, 0, 0), 0, false)->count, _i ? 2 : 2048);
    ck_assert_int_eq(sweep(stones, visitor, V(2048, 0, 0), 0.01, false)->count, 2);
}
END_TEST

typedef struct area_sum {
    const tl_vec3 *points;
    double area; /* doubled */
} area_sum;

static void add_area(void *context, const uint16_t *corners, uint32_t count)
{
    area_sum *sum = context;
    double left = 0, right = 0;
    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 a = sum->points[corners[i]], b = sum->points[corners[(i + 1) % count]];
        tl_vec3 c = sum->points[corners[(i + 2) % count]], hub = sum->points[corners[0]];
        double bend = tl_cross(tl_sub(b, a), tl_sub(c, b)).z;
        left = fmax(left, bend);
        right = fmax(right, -bend);
        sum->area += fabs(tl_cross(tl_sub(a, hub), tl_sub(b, hub)).z);
    }
    REQUIRE(fmin(left, right) < 1e-6, "a piece is concave");
}

/* A wrong cut is rare and thin, so sampling seldom meets it; it always shows in the area. */
START_TEST(the_pieces_of_a_prism_are_convex_and_add_up_to_it)
{
    uint64_t seed = 8;
    for (int round = 0; round < rounds(3000); round++) {
        tl_vec3 points[MANY_POINTS];
        area_sum sum = {points, 0};
        uint32_t count = random_outline(&seed, round, points);
        REQUIRE(tl_polygon_decompose(points, count, NULL, add_area, &sum, NULL) == TL_OK,
                "round %d", round);
        double whole = 0;
        for (uint32_t i = 0; i < count; i++)
            whole += tl_cross(points[i], points[(i + 1) % count]).z;
        REQUIRE(fabs(sum.area - fabs(whole)) < 1e-6, "round %d: not the same area", round);
    }
}
END_TEST

void add_compound_tests(TCase *tests)
{
    tcase_add_test(tests, a_concave_prism_agrees_with_its_winding_number);
    tcase_add_test(tests, the_pieces_of_a_prism_are_convex_and_add_up_to_it);
    tcase_add_test(tests, two_unions_agree_with_samples_of_their_parts);
    tcase_add_loop_test(tests, abutting_parts_have_no_seam_and_spaced_ones_do, 0, 2);
}
