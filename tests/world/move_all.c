/* tl_world_move_all must give the same events as single moves, on any number of threads. */
#include "base/base.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/threads.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>
#include <tripline/tripline.h>

enum { WALKERS = 17000 }; /* enough for the moves to be shared */

typedef enum listing { ASCENDING, SHUFFLED, WITH_REPEATS, WITH_FAULTS, LISTINGS } listing;

typedef struct transform {
    double pos[3], scale[3];
} transform;

static tl_world *create_world_with_walkers(tl_workers workers, tl_entity_id *ids, uint32_t count)
{
    static const char level[] = "entities:\n"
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
        tl_map_add(arena, &spawn, "shape", tl_text("point"));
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
        to[i] = (transform){.pos = {random_between(seed, -5, 5), 0, random_between(seed, -60, 60)}};
        tl_entity_id *other = &ids[random_bits(seed) % (i + 1)], own = ids[i];
        if (kind == SHUFFLED) {
            ids[i] = *other;
            *other = own;
        }
        if (kind == WITH_REPEATS && i % 10 == 0)
            ids[i] = *other;
    }
    if (kind == WITH_FAULTS) {
        to[7].pos[1] = NAN;
        ids[9000].generation++;
        ids[WALKERS - 1].slot = UINT32_MAX;
    }
}

START_TEST(moves_at_once_give_the_bytes_of_moves_in_turn)
{
    static tl_entity_id ids[WALKERS], listed[WALKERS];
    static transform to[WALKERS];
    tl_world *in_turn = create_world_with_walkers((tl_workers){0}, ids, WALKERS);
    tl_world *at_once =
        create_world_with_walkers((tl_workers){run_on_threads, NULL, LANES}, ids, WALKERS);
    tl_buffer expected = {0}, got = {0};
    uint64_t seed = 3;
    for (int tick = 0; tick <= LISTINGS; tick++) {
        listing kind = tick > 0 ? tick - 1 : ASCENDING; /* tick 0 only places the walkers */
        memcpy(listed, ids, sizeof ids);
        list_moves(kind, &seed, listed, to);
        for (uint32_t i = 0; i < WALKERS; i++)
            tl_world_move(in_turn, listed[i], (tl_vec3){to[i].pos[0], to[i].pos[1], to[i].pos[2]},
                          NULL, NULL);
        tl_error err;
        tl_moves moves = {WALKERS, listed, .doubles = to->pos, .stride = sizeof *to};
        tl_status status = tl_world_move_all(at_once, &moves, &err);
        ck_assert_int_eq(status, kind == WITH_FAULTS ? TL_ERR_BAD_VALUE : TL_OK);
        ck_assert(status == TL_OK || strstr(err.message, "move 7: pos must be"));
        ck_assert_uint_gt(step_and_write(in_turn, &expected), 500);
        step_and_write(at_once, &got);
    }
    ck_assert_uint_eq(got.size, expected.size);
    ck_assert(memcmp(got.bytes, expected.bytes, got.size) == 0);
    tl_buffer_release(&expected);
    tl_buffer_release(&got);
    tl_world_destroy(in_turn);
    tl_world_destroy(at_once);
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
}
