/* A player whose own physics keeps its body out of solids is never troubled by them. It sends its
 * positions in float32, as the SDKs do. */
#include "cheats/room.h"
#include "framework/event_tracker.h"

#include <inttypes.h>

/* A body is a box, widened by a ball. Its `half` is written with Y up. */
static const struct body {
    const char *keys;
    tl_vec3 half;
    double radius;
} bodies[] = {
    {"shape: capsule, radius: 0.4, height: 1.8", {0, 0.5, 0}, 0.4},
    {"shape: capsule, radius: 0.25, height: 1.7", {0, 0.6, 0}, 0.25},
    {"shape: sphere, radius: 0.3", {0, 0, 0}, 0.3},
    {"shape: box, size: [0.8, 0.8, 0.8]", {0.4, 0.4, 0.4}, 0},
};

enum { THINGS = 4 };
#define PAD_RADIUS 0.3

/* The `facts` of a test case. */
typedef struct walk {
    const room *place;
    const struct body *body;
    tl_vec3 pads[THINGS]; /* the centres of ball-shaped triggers, in the world */
    uint32_t thing_count; /* there are as many interactables */
} walk;

static walk *begin_walk(generator *gen, const room *place)
{
    walk *facts = tl_arena_alloc(gen->arena, sizeof *facts);
    *facts = (walk){place, .body = &bodies[pick(gen, TL_COUNT(bodies))]};
    return facts;
}

static tl_value position(generator *gen, const char *op, tl_vec3 pos)
{
    return generate_value(gen, "[{op: %s, player: ann, by_id: true, pos: " VEC "}]", op,
                          (float)pos.x, (float)pos.y, (float)pos.z);
}

static test_case begin_case(generator *gen, room *place, const walk *facts, tl_vec3 start)
{
    tl_list_add(gen->arena, &place->entities,
                generate_value(gen, "{name: start, spawn_point: true, pos: " VEC "}", XYZ(start)));
    tl_value player = generate_value(
        gen, "{%s, interactor: {single_focus: false, area: {shape: sphere, radius: 99}}}",
        facts->body->keys);
    test_case input = {world_of(gen, place, player, "tick_rate: 30"), tl_list(), .facts = facts};
    tl_list_add(gen->arena, &input.ticks, position(gen, "hello", start));
    return input;
}

/* Pushes the body back from each wall in turn, as a character controller does. */
static tl_vec3 slide(const walk *facts, tl_vec3 from, tl_vec3 to)
{
    const room *place = facts->place;
    tl_vec3 half = upright(place, XYZ(facts->body->half));
    for (int pass = 0; pass < 50; pass++) {
        double deepest = 0;
        for (const room_face *face = place->faces; face < place->faces + place->face_count;
             face++) {
            double extent = tl_dot(half, tl_abs(tl_rotate(place->pose.rot, face->normal))) +
                            facts->body->radius;
            double depth = fmax(height_over(face, to) + place->inset + extent, 0);
            to = along(to, face->normal, -depth);
            deepest = fmax(deepest, depth);
        }
        if (deepest < 1e-9)
            return to;
    }
    return from;
}

/* Each thing rests on a wall or is half sunk into it, and is clear of the other walls. */
static void add_things(generator *gen, room *place, walk *facts)
{
    while (facts->thing_count < THINGS) {
        const room_face *face = &place->faces[pick(gen, place->face_count)];
        tl_vec3 spot = place->seam_count > 0 && chance(gen, 80)
                           ? place->seams[pick(gen, place->seam_count)]
                           : point_on_face(gen, face);
        bool is_on_face = fabs(height_over(face, spot)) < 1e-9;
        spot = along(spot, face->normal, -place->inset);
        if (!is_on_face || height_over_room(place, spot, face) > -place->inset - 0.15)
            continue;
        tl_vec3 pos = facts->pads[facts->thing_count] = to_world(place, spot);
        tl_list_add(gen->arena, &place->entities,
                    generate_value(
                        gen, "{name: pad%u, pos: " VEC ", shape: sphere, radius: %f, trigger: {}}",
                        facts->thing_count, XYZ(pos), PAD_RADIUS));
        tl_list_add(gen->arena, &place->entities,
                    generate_value(gen,
                                   "{name: switch%u, pos: " VEC
                                   ", interactable: {}, shape: <%ssphere, "
                                   "radius: 0.1|box, size: [0.2, 0.05, 0.3], @turn>}",
                                   facts->thing_count, XYZ(pos), face->is_covered ? "point|" : ""));
        facts->thing_count++;
    }
}

static test_case generate_walk_in_room(generator *gen)
{
    room *place = generate_room(gen, (room_def){0.1, 2.2, .solid = "true"});
    walk *facts = begin_walk(gen, place);
    add_things(gen, place, facts);
    test_case input = begin_case(gen, place, facts, place->pose.pos);
    tl_vec3 pos = {0}, goal = {0};
    for (int tick = 0; tick < 150; tick++) {
        if (tick % 25 == 0)
            goal = chance(gen, 50) ? to_room(place, facts->pads[pick(gen, THINGS)])
                                   : tl_scale(any_direction(gen), 20);
        pos = slide(facts, pos, along(pos, unit(tl_sub(goal, pos)), between(gen, 0, 0.6)));
        tl_list_add(gen->arena, &input.ticks, position(gen, "move", to_world(place, pos)));
    }
    return input;
}

/* How high the body's middle is when it rests on a step whose edge is `ahead` metres away. */
static double rest_height(const struct body *body, double top, double ahead)
{
    double past = fmax(ahead - body->half.x, 0);
    return past > body->radius
               ? -INFINITY
               : top + body->half.y + sqrt(body->radius * body->radius - past * past);
}

/* Runs up and down at up to 9 m/s. The steps are blocks, or treads with no thickness. */
static test_case generate_stairs(generator *gen)
{
    enum { STEPS = 12 };
    room *place = tl_arena_alloc(gen->arena, sizeof *place);
    *place = (room){chance(gen, 30) ? TL_UP_Z : TL_UP_Y, .entities = tl_list()};
    double metres_away = any_magnitude(gen, 1, 60000);
    place->pose = (tl_pose){tl_scale(any_direction(gen), metres_away), TL_QUAT_IDENTITY};
    const walk *facts = begin_walk(gen, place);
    double rise = between(gen, 0.1, 0.3), run = between(gen, 0.25, 0.6);
    for (int step = 0; step < STEPS; step++) {
        tl_vec3 edge = to_world(place, upright(place, step * run, step * rise, 0));
        tl_vec3 size = upright(place, run, rise, 4), offset = upright(place, run / 2, -rise / 2, 0);
        tl_vec3 back = upright(place, run, 0, 0), side = upright(place, 0, 0, 2);
        tl_list_add(gen->arena, &place->entities,
                    generate_value(gen,
                                   "{name: step%d, solid: true, pos: " VEC
                                   ", shape: <box, size: " VEC ", offset: " VEC
                                   "|hull, points: [[0, 0, 0], " VEC ", " VEC ", " VEC "]>}",
                                   step, XYZ(edge), XYZ(size), XYZ(offset), XYZ(back), XYZ(side),
                                   XYZ(tl_scale(side, -1))));
    }
    test_case input = {0};
    double x = 0, speed = between(gen, 0.02, 0.3);
    for (int tick = 0; tick < 100; tick++) {
        double height = -INFINITY;
        for (int step = 0; step < STEPS; step++)
            height = fmax(height, rest_height(facts->body, step * rise, step * run - x));
        tl_vec3 pos = to_world(place, upright(place, x, height, 0));
        if (tick == 0)
            input = begin_case(gen, place, facts, pos);
        tl_list_add(gen->arena, &input.ticks, position(gen, "move", pos));
        speed *= x + speed < 0 || x + speed > STEPS * run ? -1 : 1;
        x += speed;
    }
    return input;
}

static void check_pads(const walk *facts, const event_tracker *tracker, tl_vec3 pos, uint64_t tick)
{
    static const char *const names[THINGS] = {"pad0", "pad1", "pad2", "pad3"};
    for (uint32_t i = 0; i < facts->thing_count; i++) {
        tl_vec3 past = tl_sub(tl_abs(tl_sub(facts->pads[i], pos)),
                              upright(facts->place, XYZ(facts->body->half)));
        past = (tl_vec3){fmax(past.x, 0), fmax(past.y, 0), fmax(past.z, 0)};
        double gap = tl_length(past) - facts->body->radius - PAD_RADIUS;
        if (fabs(gap) > 1e-3 && (gap < 0) != count_facts(tracker, INSIDE, names[i], "ann"))
            fail_case("tick %" PRIu64 ": %s is %f m away, but the events disagree", tick, names[i],
                      gap);
    }
}

static void is_not_troubled(const test_case *input)
{
    static event_tracker tracker;
    const walk *facts = input->facts;
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        uint64_t now = tl_world_tick(fix.world) + 1;
        EACH_ITEM (line, tick) {
            tl_status status = fixture_submit(&fix, line);
            if (status == TL_ERR_BLOCKED)
                fail_case("tick %" PRIu64 ": the player is put back", now);
            if (status != TL_OK)
                discard_case();
        }
        fixture_step(&fix);
        track_tick(&tracker, &fix, NULL, NULL);
        tl_vec3 pos;
        if (!tl_world_last_move(fix.world, tl_world_find(fix.world, "ann"), &pos))
            discard_case();
        check_pads(facts, &tracker, pos, now);
        if (count_facts(&tracker, FOCUSED, "ann", NULL) != facts->thing_count)
            fail_case("tick %" PRIu64 ": a switch in the open is hidden", now);
        count_checked(facts->thing_count > 0 ? count_facts(&tracker, INSIDE, NULL, NULL) : 1);
    }
    fixture_close(&fix);
}

START_TEST(one_who_slides_along_walls_is_not_put_back_and_misses_nothing)
{
    ck_assert_uint_gt(check_property(generate_walk_in_room, is_not_troubled, 25), 300);
}
END_TEST

START_TEST(one_who_runs_up_and_down_stairs_is_not_put_back)
{
    ck_assert_uint_gt(check_property(generate_stairs, is_not_troubled, 25), 2500);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_who_slides_along_walls_is_not_put_back_and_misses_nothing);
    tcase_add_test(tests, one_who_runs_up_and_down_stairs_is_not_put_back);
}
