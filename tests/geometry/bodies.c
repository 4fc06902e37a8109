#include "geometry/bodies.h"

#include <stdlib.h>

static tl_arena *arena;

static void open_arena(void)
{
    arena = tl_arena_create(NULL);
}

static void close_arena(void)
{
    tl_arena_destroy(arena);
}

static void *from_arena(void *context, void *block, size_t size)
{
    (void)block;
    return size ? tl_arena_alloc(context, size) : NULL;
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_arena, close_arena);
    add_rotation_tests(tests);
    add_exact_tests(tests);
    add_compound_tests(tests);
    add_property_tests(tests);
    add_oracle_tests(tests);
    add_probe_tests(tests);
    add_clearance_tests(tests);
}

test_body scaled_body(tl_shape_def def, tl_vec3 scale, tl_up_axis up, tl_pose pose)
{
    test_body body = {.pose = pose};
    tl_error err = {0};
    tl_status status =
        tl_shape_create(&def, scale, up, &(tl_allocator){from_arena, arena}, &body.shape, &err);
    REQUIRE(status == TL_OK, "%s", err.message);
    return body;
}

test_body body_at(tl_shape_def def, tl_vec3 pos)
{
    return scaled_body(def, V(1, 1, 1), TL_UP_Y, (tl_pose){pos, TL_QUAT_IDENTITY});
}

static void record(void *context, double time)
{
    test_crossings *seen = context;
    REQUIRE(seen->count < (int)TL_COUNT(seen->times), "too many crossings");
    REQUIRE(time >= (seen->count ? seen->times[seen->count - 1] : 0) && time <= 1,
            "a crossing at %g is out of order", time);
    seen->times[seen->count++] = time;
}

const test_crossings *sweep(test_body volume, test_body visitor, tl_vec3 motion, double exit_margin,
                            bool inside)
{
    static test_crossings seen;
    seen.count = 0;
    seen.inside = tl_sweep_run(
        &(tl_sweep){BODY(volume), BODY(visitor), motion, exit_margin, inside, record, &seen});
    REQUIRE(seen.inside == (inside ^ (seen.count % 2)), "the result belies the crossings");
    return &seen;
}

bool touches(test_body volume, test_body visitor)
{
    return sweep(volume, visitor, V(0), 0, false)->inside;
}

double distance_at(test_body volume, test_body visitor, tl_vec3 motion, double time)
{
    visitor.pose.pos = tl_add(visitor.pose.pos, tl_scale(motion, time));
    return tl_distance(BODY(volume), BODY(visitor));
}

int rounds(int usual)
{
    const char *factor = getenv("TRIPLINE_ROUNDS");
    return factor ? usual * (int)strtol(factor, NULL, 10) : usual;
}

tl_vec3 random_vector(uint64_t *seed, double limit)
{
    double x = random_between(seed, -limit, limit), y = random_between(seed, -limit, limit);
    return V(x, y, random_between(seed, -limit, limit));
}

tl_quat random_rotation(uint64_t *seed, tl_up_axis up)
{
    tl_vec3 axis = random_vector(seed, 1);
    double w = random_between(seed, -1, 1);
    switch (random_bits(seed) % 6) {
    case 0:
        return TL_QUAT_IDENTITY;
    case 1:
        return tl_quat_from_yaw(w * 360, up);
    case 2:
        return tl_quat_mul(tl_quat_from_yaw(90 * round(w * 2), TL_UP_Y),
                           tl_quat_from_yaw(90 * round(axis.x * 2), TL_UP_Z));
    default:
        return tl_quat_from_orientation(
            &(tl_orientation){.has_rot = true, .rot = {axis.x, axis.y, axis.z, w}}, up);
    }
}

static void add_random_points(uint64_t *seed, tl_shape_def *def, double size)
{
    static const tl_vec3 flattenings[] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1},
                                          {1, 0, 1}, {1, 1, 0}, {1, 0, 0}, {0, 0, 0}};
    uint32_t count = 3 + random_bits(seed) % 10;
    tl_vec3 *points = tl_arena_alloc(arena, count * sizeof *points);
    tl_vec3 flatten = flattenings[random_bits(seed) % TL_COUNT(flattenings)];
    double winding = random_bits(seed) % 2 ? 1 : -1;
    for (uint32_t i = 0; i < count; i++) {
        double angle = winding * 2 * M_PI * (i + random_between(seed, 0, 0.9)) / count;
        points[i] = def->kind == TL_SHAPE_PRISM
                        ? V(2 * size * cos(angle), size * sin(angle), 0)
                        : tl_mul_components(random_vector(seed, 2 * size), flatten);
    }
    def->points.items = points;
    def->points.count = count;
}

tl_shape_def random_convex(uint64_t *seed, tl_shape_kind kind, double size, tl_up_axis up)
{
    tl_shape_def def = {.kind = kind, .offset = random_vector(seed, size / 2)};
    def.radius = size * random_between(seed, 0.1, 2);
    def.height = size * random_between(seed, 0.1, 4) + (kind == TL_SHAPE_CAPSULE) * 2 * def.radius;
    def.size = tl_add(tl_abs(random_vector(seed, 4 * size)), V(0.01, 0.01, 0.01));
    if (random_bits(seed) % 4 == 0)
        def.orientation = (tl_orientation){.has_rot = true, .rot = random_rotation(seed, up)};
    if (kind == TL_SHAPE_PRISM || kind == TL_SHAPE_HULL)
        add_random_points(seed, &def, size);
    return def;
}

static test_body random_body(uint64_t *seed, tl_shape_def def, tl_up_axis up, double spread)
{
    tl_pose pose = {.pos = random_vector(seed, spread)};
    pose.rot = random_rotation(seed, up);
    return scaled_body(def, V(1, 1, 1), up, pose);
}

test_pair random_pair(uint64_t *seed, int kinds, double volume_size, double visitor_size)
{
    tl_up_axis up = random_bits(seed) % 2 ? TL_UP_Y : TL_UP_Z;
    double size = fmax(volume_size, visitor_size);
    test_pair pair;
    pair.defs[0] = random_convex(seed, TL_SHAPE_POINT + kinds / CONVEX_KINDS, volume_size, up);
    pair.defs[1] = random_convex(seed, TL_SHAPE_POINT + kinds % CONVEX_KINDS, visitor_size, up);
    pair.volume = random_body(seed, pair.defs[0], up, size);
    pair.visitor = random_body(seed, pair.defs[1], up, 5 * size);

    /* The move aims at a point near the volume's centre, or at the centre itself. */
    tl_vec3 aim = random_vector(seed, random_bits(seed) % 4 ? 2 * size : 0);
    aim = tl_add(aim, tl_add(pair.volume.pose.pos,
                             tl_rotate(pair.volume.pose.rot, pair.volume.shape.offset)));
    tl_vec3 from =
        tl_add(pair.visitor.pose.pos, tl_rotate(pair.visitor.pose.rot, pair.visitor.shape.offset));
    pair.motion = tl_scale(tl_sub(aim, from), random_between(seed, 0.3, 3));
    return pair;
}
