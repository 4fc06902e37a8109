/* Fixed and random shapes for the geometry tests. */
#pragma once

#include "base/base.h"
#include "geometry/geometry.h"
#include "support/suite.h"

#define V(...) ((tl_vec3){__VA_ARGS__})
#define SHAPE(name, ...) ((tl_shape_def){.kind = TL_SHAPE_##name, __VA_ARGS__})
#define POINT SHAPE(POINT)
#define LIST(array)                                                                                \
    {                                                                                              \
        array, TL_COUNT(array)                                                                     \
    }

/* Check's own assertions make a system call even when they pass, which is too slow for a loop. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : (void)ck_abort_msg(__VA_ARGS__))

typedef struct test_body {
    tl_shape shape;
    tl_pose pose;
} test_body;

#define BODY(test) (&(tl_body){&(test).shape, (test).pose})

/* The bodies' memory lasts until the test ends. */
test_body scaled_body(tl_shape_def def, tl_vec3 scale, tl_up_axis up, tl_pose pose);
test_body body_at(tl_shape_def def, tl_vec3 pos);

typedef struct test_crossings {
    double times[2048];
    int count;
    bool inside;
} test_crossings;

/* Also checks what holds for every sweep. The result lasts until the next call. */
const test_crossings *sweep(test_body volume, test_body visitor, tl_vec3 motion, double exit_margin,
                            bool inside);
bool touches(test_body volume, test_body visitor);
double distance_at(test_body volume, test_body visitor, tl_vec3 motion, double time);

/* Returns `usual`, multiplied by $TRIPLINE_ROUNDS if that is set. */
int rounds(int usual);

tl_vec3 random_vector(uint64_t *seed, double limit);
tl_quat random_rotation(uint64_t *seed, tl_up_axis up); /* none, a yaw, quarter turns or any */

enum { CONVEX_KINDS = TL_SHAPE_HULL - TL_SHAPE_POINT + 1 };

/* The shape is a few times `size` metres across. A hull may be flat, a line or a point. */
tl_shape_def random_convex(uint64_t *seed, tl_shape_kind kind, double size, tl_up_axis up);

/* Two convex shapes near the origin, and a move that often brings them together. */
typedef struct test_pair {
    tl_shape_def defs[2];
    test_body volume, visitor;
    tl_vec3 motion;
} test_pair;

/* `kinds` selects the pair of shape kinds, and is below CONVEX_KINDS squared. */
test_pair random_pair(uint64_t *seed, int kinds, double volume_size, double visitor_size);

void add_clearance_tests(TCase *tests);
void add_compound_tests(TCase *tests);
void add_exact_tests(TCase *tests);
void add_oracle_tests(TCase *tests);
void add_probe_tests(TCase *tests);
void add_property_tests(TCase *tests);
void add_rotation_tests(TCase *tests);
