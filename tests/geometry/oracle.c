/* Checks sweeps of every pair of convex kinds against libccd, which gets the shapes straight from
 * their keys and uses its own vector arithmetic. */
#include "geometry/bodies.h"

#include <ccd/ccd.h>
#include <ccd/quat.h>

/* The volume that a body sweeps over part of its move, widened by `padding`. */
typedef struct swept_body {
    const tl_shape_def *def;
    const test_body *body;
    tl_vec3 from, to;
    double padding;
} swept_body;

static tl_vec3 turned(tl_quat q, tl_vec3 v)
{
    ccd_vec3_t result = {{v.x, v.y, v.z}};
    ccdQuatRotVec(&result, &(ccd_quat_t){{q.x, q.y, q.z, q.w}});
    return V(result.v[0], result.v[1], result.v[2]);
}

static tl_vec3 of_length(tl_vec3 v, double length)
{
    return tl_length(v) > 1e-14 ? tl_scale(v, length / tl_length(v)) : V(0);
}

static tl_vec3 best_point(const tl_shape_def *def, tl_vec3 d, tl_up_axis up)
{
    tl_vec3 best = {0};
    for (uint32_t i = 0; i < def->points.count; i++) {
        tl_vec3 p = def->points.items[i];
        if (def->kind == TL_SHAPE_PRISM && up == TL_UP_Y)
            p = V(p.x, 0, p.y);
        if (i == 0 || tl_dot(p, d) > tl_dot(best, d))
            best = p;
    }
    return best;
}

static tl_vec3 own_support(const tl_shape_def *def, tl_vec3 d, tl_up_axis up)
{
    tl_vec3 axis = up == TL_UP_Y ? V(0, 1, 0) : V(0, 0, 1);
    tl_vec3 top = tl_scale(axis, tl_dot(d, axis) < 0 ? -1 : 1);
    tl_vec3 level = tl_sub(d, tl_mul_components(d, axis));
    switch (def->kind) {
    case TL_SHAPE_SPHERE:
        return of_length(d, def->radius);
    case TL_SHAPE_BOX:
        return tl_mul_components(def->size,
                                 V(copysign(0.5, d.x), copysign(0.5, d.y), copysign(0.5, d.z)));
    case TL_SHAPE_CYLINDER:
        return tl_add(tl_scale(top, def->height / 2), of_length(level, def->radius));
    case TL_SHAPE_CAPSULE:
        return tl_add(tl_scale(top, def->height / 2 - def->radius), of_length(d, def->radius));
    case TL_SHAPE_PRISM:
        return tl_add(tl_scale(top, def->height / 2), best_point(def, d, up));
    default:
        return best_point(def, d, up);
    }
}

static tl_vec3 body_support(const tl_shape_def *def, const test_body *body, tl_vec3 d)
{
    tl_quat own = def->orientation.has_rot ? def->orientation.rot : TL_QUAT_IDENTITY;
    d = turned(tl_quat_inverse(own), turned(tl_quat_inverse(body->pose.rot), d));
    tl_vec3 point = tl_add(turned(own, own_support(def, d, body->shape.up)), def->offset);
    return turned(body->pose.rot, point);
}

static void swept_support(const void *object, const ccd_vec3_t *direction, ccd_vec3_t *out)
{
    const swept_body *swept = object;
    tl_vec3 d = V(direction->v[0], direction->v[1], direction->v[2]);
    d = tl_scale(d, 1 / (tl_length(d) + 1e-300));
    tl_vec3 point = tl_add(body_support(swept->def, swept->body, d), swept->body->pose.pos);
    point = tl_add(point, tl_dot(swept->from, d) > tl_dot(swept->to, d) ? swept->from : swept->to);
    point = tl_add(point, tl_scale(d, swept->padding));
    ccdVec3Set(out, point.x, point.y, point.z);
}

/* Gives a point well inside the swept body. */
static void swept_centre(const void *object, ccd_vec3_t *out)
{
    ccdVec3Set(out, 0, 0, 0);
    for (int i = 0; i < 8; i++) {
        ccd_vec3_t corner;
        swept_support(object, &(ccd_vec3_t){{i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1}},
                      &corner);
        ccdVec3Scale(&corner, 1.0 / 8);
        ccdVec3Add(out, &corner);
    }
}

static bool oracle_hits(const test_pair *pair, double from, double to, double padding)
{
    swept_body volume = {&pair->defs[0], &pair->volume, V(0), V(0), 0};
    swept_body visitor = {&pair->defs[1], &pair->visitor, tl_scale(pair->motion, from),
                          tl_scale(pair->motion, to),
                          padding + 1e-6}; /* libccd needs some volume, even between two points */
    ccd_t ccd;
    CCD_INIT(&ccd);
    ccd.support1 = ccd.support2 = swept_support;
    ccd.center1 = ccd.center2 = swept_centre;
    ccd.max_iterations = 500;
    ccd.mpr_tolerance = 1e-7;
    return ccdMPRIntersect(&volume, &visitor, &ccd);
}

START_TEST(sweeps_agree_with_libccd)
{
    const double near = 1e-4, along = 0.01; /* metres: of a gap, and of the path */
    uint64_t seed = 1000 + _i;
    int hits = 0, misses = 0;
    for (int round = 0; round < rounds(300); round++) {
        test_pair pair = random_pair(&seed, _i, 1, 1);
        double margin = round % 3 ? 0 : 0.5, moment = along / tl_length(pair.motion);
        const test_crossings *seen = sweep(pair.volume, pair.visitor, pair.motion, margin, false);
        REQUIRE(seen->count <= 2, "round %d: %d crossings", round, seen->count);
        if (seen->count == 0) {
            REQUIRE(!oracle_hits(&pair, 0, 1, 0), "round %d: a hit was missed", round);
            misses++;
            continue;
        }
        hits++;
        double in = seen->times[0], out = seen->inside ? 1 : seen->times[1];
        REQUIRE(oracle_hits(&pair, in, in, near), "round %d: entered early", round);
        REQUIRE(oracle_hits(&pair, out, out, margin + near), "round %d: left late", round);
        REQUIRE(in < moment || !oracle_hits(&pair, 0, in - moment, 0), "round %d: entered late",
                round);
        REQUIRE(out > 1 - moment || !oracle_hits(&pair, out + moment, 1, margin),
                "round %d: left early", round);
    }
    ck_assert_int_gt(hits, 10);
    ck_assert_int_gt(misses, 10);
}
END_TEST

START_TEST(bounds_are_tight)
{
    uint64_t seed = 2000;
    for (int round = 0; round < rounds(2000); round++) {
        test_pair pair = random_pair(&seed, round % CONVEX_KINDS, 1, 1);
        tl_bounds bounds = tl_shape_bounds(&pair.visitor.shape, pair.visitor.pose.rot);
        const tl_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        for (int i = 0; i < 6; i++) {
            tl_vec3 d = tl_scale(axes[i / 2], i % 2 ? -1 : 1);
            tl_vec3 error = tl_sub(i % 2 ? bounds.min : bounds.max,
                                   body_support(&pair.defs[1], &pair.visitor, d));
            REQUIRE(fabs(tl_dot(error, d)) < 1e-12, "round %d: off by %g", round, tl_dot(error, d));
        }
    }
}
END_TEST

void add_oracle_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sweeps_agree_with_libccd, 0, CONVEX_KINDS * CONVEX_KINDS);
    tcase_add_test(tests, bounds_are_tight);
}
