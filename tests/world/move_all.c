/* tl_world_move_all must give the same events as single moves, on any number of threads. */
#include "base/base.h"
#include "host/host_api.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/threads.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>
#include <tripline/tripline.h>

enum { WALKERS = 17000 }; /* enough for the moves to be shared */

typedef enum listing { ASCENDING, SHORT_STEPS, SHUFFLED, WITH_REPEATS, WITH_FAULTS } listing;

typedef struct transform {
    double pos[3], yaw;
    float float_yaw;
} transform;

/* How a call gives its yaws. */
typedef enum yaw_layout {
    NO_YAWS,
    PACKED_FLOATS,
    SPACED_FLOATS,
    PACKED_DOUBLES,
    SPACED_DOUBLES,
    YAW_LAYOUTS
} yaw_layout;

/* A yaw means nothing to a point, turns a plank, and swings a hand round. */
static const char *const walker_prefabs[] = {"point", "point", "plank", "point", "handed"};

static tl_world *create_world_with_walkers(tl_workers workers, tl_entity_id *ids, uint32_t count)
{
    static const char level[] =
        "prefabs:\n"
        "  point: {shape: point}\n"
        "  plank: {shape: box, size: [2, 0.1, 0.1]}\n"
        "  handed: {children: [{name: hand, pos: [1, 0, 0], shape: point}]}\n"
        "entities:\n"
        "  - {name: pond, shape: sphere, radius: 3, trigger: {}}\n";
    tl_arena *arena = tl_arena_create(NULL);
    tl_value read;
    tl_world *world;
    ck_assert_int_eq(tl_world_file_read(arena, level, sizeof level - 1, NULL, &read, NULL), TL_OK);
    tl_world_def def = {.level = &read, .workers = workers};
    ck_assert_int_eq(tl_world_create(&def, &world, NULL), TL_OK);
    for (uint32_t i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "w%u", i);
        tl_arena_reset(arena);
        tl_value spawn = tl_map();
        tl_map_add(arena, &spawn, "op", tl_text("spawn"));
        tl_map_add(arena, &spawn, "name", tl_text(name));
        tl_map_add(arena, &spawn, "prefab", tl_text(walker_prefabs[i % TL_COUNT(walker_prefabs)]));
        tl_world_submit(world, &spawn, NULL, NULL);
        ids[i] = tl_world_find(world, name);
    }
    tl_arena_destroy(arena);
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    return world;
}

static size_t step_and_write(tl_world *world, tl_buffer *bytes)
{
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    tl_arena *arena = tl_arena_create(NULL);
    size_t count = 0;
    for (const tl_event *event; (event = tl_world_event(world, count)); count++) {
        tl_value value = tl_event_to_value(arena, event);
        tl_json_write(bytes, &value);
    }
    tl_arena_destroy(arena);
    return count;
}

static void list_moves(listing kind, uint64_t *seed, tl_entity_id *ids, transform *to)
{
    for (uint32_t i = 0; i < WALKERS; i++) {
        if (kind == SHORT_STEPS) { /* which use neighbour lists */
            to[i].pos[0] += i % 2 ? 0.4 : -0.4;
            to[i].yaw = to[i].float_yaw += 9;
            continue;
        }
        to[i] = (transform){.pos = {random_between(seed, -5, 5), 0, random_between(seed, -60, 60)}};
        to[i].yaw = to[i].float_yaw = (float)random_between(seed, -800, 800);
        tl_entity_id *other = &ids[random_bits(seed) % (i + 1)], own = ids[i];
        if (kind == SHUFFLED) {
            ids[i] = *other;
            *other = own;
        }
        if (kind == WITH_REPEATS && i % 10 == 0)
            ids[i] = *other;
    }
    if (kind == WITH_FAULTS) {
        to[4].yaw = to[4].float_yaw = INFINITY;
        to[7].pos[1] = NAN;
        to[5000].yaw = to[5000].float_yaw = NAN;
        ids[9000].generation++;
        ids[WALKERS - 1].slot = UINT32_MAX;
    }
}

static tl_moves describe_moves(const tl_entity_id *ids, const transform *to, yaw_layout layout)
{
    static float floats[WALKERS];
    static double doubles[WALKERS];
    for (uint32_t i = 0; i < WALKERS; i++)
        doubles[i] = floats[i] = to[i].float_yaw;
    const tl_moves layouts[YAW_LAYOUTS] = {
        [PACKED_FLOATS] = {.float_yaws = floats},
        [SPACED_FLOATS] = {.float_yaws = &to->float_yaw, .yaw_stride = sizeof *to},
        [PACKED_DOUBLES] = {.double_yaws = doubles},
        [SPACED_DOUBLES] = {.double_yaws = &to->yaw, .yaw_stride = sizeof *to}};
    tl_moves moves = layouts[layout];
    moves.count = WALKERS;
    moves.entities = ids;
    moves.doubles = to->pos;
    moves.stride = sizeof *to;
    return moves;
}

static uint32_t count_different_poses(const tl_world *one, const tl_world *other,
                                      const tl_entity_id *ids)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < WALKERS; i++) {
        tl_entity_location a, b;
        count += !tl_world_locate(one, ids[i], &a) || !tl_world_locate(other, ids[i], &b) ||
                 a.yaw != b.yaw || a.pos.x != b.pos.x || a.pos.z != b.pos.z;
    }
    return count;
}

START_TEST(moves_at_once_give_the_bytes_of_moves_in_turn)
{
    /* The first tick only places the walkers, and the second forms their groups. */
    static const struct {
        listing kind;
        yaw_layout yaws;
        const char *error;
    } ticks[] = {{ASCENDING, .yaws = PACKED_FLOATS},
                 {ASCENDING, .yaws = NO_YAWS},
                 {SHORT_STEPS, .yaws = PACKED_FLOATS},
                 {SHORT_STEPS, .yaws = PACKED_DOUBLES},
                 {SHORT_STEPS, .yaws = SPACED_FLOATS},
                 {SHUFFLED, .yaws = SPACED_FLOATS},
                 {SHUFFLED, .yaws = NO_YAWS},
                 {WITH_FAULTS, SPACED_DOUBLES, "move 4: yaw must be a finite number"},
                 {WITH_FAULTS, NO_YAWS, "move 7: pos must be"},
                 {WITH_REPEATS, .yaws = SPACED_DOUBLES},
                 {WITH_REPEATS, .yaws = NO_YAWS}};
    static tl_entity_id ids[WALKERS], listed[WALKERS];
    static transform to[WALKERS];
    tl_world *in_turn = create_world_with_walkers((tl_workers){0}, ids, WALKERS);
    tl_world *at_once =
        create_world_with_walkers((tl_workers){run_on_threads, NULL, LANES}, ids, WALKERS);
    tl_buffer expected = {0}, got = {0};
    uint64_t seed = 3;
    for (size_t tick = 0; tick < TL_COUNT(ticks); tick++) {
        memcpy(listed, ids, sizeof ids);
        list_moves(ticks[tick].kind, &seed, listed, to);
        for (uint32_t i = 0; i < WALKERS; i++)
            tl_world_move(in_turn, listed[i], (tl_vec3){to[i].pos[0], to[i].pos[1], to[i].pos[2]},
                          ticks[tick].yaws == NO_YAWS ? NULL : &to[i].yaw, NULL);
        tl_error err;
        tl_moves moves = describe_moves(listed, to, ticks[tick].yaws);
        tl_status status = tl_world_move_all(at_once, &moves, &err);
        ck_assert_int_eq(status, ticks[tick].error ? TL_ERR_BAD_VALUE : TL_OK);
        ck_assert(status == TL_OK || strstr(err.message, ticks[tick].error));
        ck_assert_uint_gt(step_and_write(in_turn, &expected), 100);
        step_and_write(at_once, &got);
        ck_assert_uint_eq(count_different_poses(in_turn, at_once, ids), 0);
    }
    ck_assert_uint_eq(got.size, expected.size);
    ck_assert(memcmp(got.bytes, expected.bytes, got.size) == 0);
    tl_buffer_release(&expected);
    tl_buffer_release(&got);
    tl_world_destroy(in_turn);
    tl_world_destroy(at_once);
}
END_TEST

START_TEST(yaws_are_floats_or_doubles_but_not_both)
{
    tl_entity_id id;
    tl_world *world = create_world_with_walkers((tl_workers){0}, &id, 1);
    const float floats[3] = {0};
    tl_moves both = {1, &id, floats, .float_yaws = floats, .double_yaws = &(double){0}};
    tl_error err;
    ck_assert_int_eq(tl_world_move_all(world, &both, &err), TL_ERR_BAD_VALUE);
    ck_assert_str_eq(err.message, "moves take float_yaws or double_yaws, not both");
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    ck_assert_ptr_null(tl_world_event(world, 0));
    tl_world_destroy(world);
}
END_TEST

START_TEST(positions_are_packed_floats_or_doubles_but_not_both)
{
    tl_entity_id ids[2];
    tl_world *world = create_world_with_walkers((tl_workers){0}, ids, 2);
    const float floats[] = {9, 0, 0, 1, 0, 0};
    const double doubles[6] = {0};
    tl_moves both = {2, ids, floats, .doubles = doubles}, neither = {2, .entities = ids};
    ck_assert_int_eq(tl_world_move_all(world, &both, NULL), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_world_move_all(world, &neither, NULL), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_world_move_all(world, &(tl_moves){0}, NULL), TL_OK);
    ck_assert_int_eq(tl_world_move_all(world, &(tl_moves){2, ids, .floats = floats}, NULL), TL_OK);
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    ck_assert_str_eq(tl_world_event(world, 1)->object, "w1");
    ck_assert_ptr_null(tl_world_event(world, 2));
    tl_world_destroy(world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, moves_at_once_give_the_bytes_of_moves_in_turn);
    tcase_add_test(tests, positions_are_packed_floats_or_doubles_but_not_both);
    tcase_add_test(tests, yaws_are_floats_or_doubles_but_not_both);
}
