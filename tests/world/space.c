/* Checks the grid against a plain list of boxes, and the AVX scan against the portable one. */
#include "grid/grid.h"
#include "world/fixture.h"

#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>

enum { BOXES = 600, ROUNDS = 4000, WALKERS = 150, TICKS = 80, POSTS = 11 };

/* Sizes range from a millimetre to the whole world, and most boxes are in one crowded spot. */
static tl_aabb random_box(uint64_t *seed)
{
    double spread = random_bits(seed) % 4 ? 5 : pow(10, random_between(seed, 1, 7));
    double size = pow(10, random_between(seed, -3, random_bits(seed) % 16 ? 1 : 8.5));
    double corner[2][3];
    for (int axis = 0; axis < 3; axis++) {
        double centre = random_between(seed, -spread, spread), half = random_between(seed, 0, size);
        corner[0][axis] = centre - half;
        corner[1][axis] = centre + half;
    }
    return tl_aabb_from_bounds((tl_bounds){{corner[0][0], corner[0][1], corner[0][2]},
                                           {corner[1][0], corner[1][1], corner[1][2]}});
}

static bool overlap(const tl_aabb *a, const tl_aabb *b)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |=
            a->corners[0][axis] > b->corners[1][axis] || b->corners[0][axis] > a->corners[1][axis];
    return !apart;
}

START_TEST(a_search_finds_each_overlapping_box_once)
{
    static tl_aabb boxes[BOXES];
    uint32_t proxy_ids[BOXES] = {0}, wrong = 0, found = 0, levels = 0;
    uint64_t seed = 5;
    tl_heap heap = {0};
    tl_grid grid = {0};
    tl_grid_search search = {.portable = _i};
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t slot = random_bits(&seed) % BOXES, *proxy_id = &proxy_ids[slot];
        boxes[slot] = random_box(&seed);
        if (*proxy_id && random_bits(&seed) % 4 == 0) {
            tl_grid_remove(&grid, *proxy_id);
            *proxy_id = 0;
        } else {
            *proxy_id = *proxy_id ? tl_grid_move(&heap, &grid, *proxy_id, &boxes[slot], slot)
                                  : tl_grid_add(&heap, &grid, &boxes[slot], slot);
        }

        tl_aabb wanted = random_box(&seed);
        TL_APPEND(&heap, search.queries) = (tl_grid_query){wanted, &grid, 0};
        tl_grid_search_run(&heap, &search);
        int times[BOXES] = {0};
        TL_EACH (hit, search.hits)
            times[hit->slot]++;
        for (int i = 0; i < BOXES; i++)
            wrong += times[i] != (proxy_ids[i] && overlap(&boxes[i], &wanted));
        found += search.hits.count;
        levels |= grid.occupied_levels;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_gt(found, ROUNDS);
    ck_assert_uint_eq(levels & 0x3fff, 0x3fff); /* the 14 finest levels were all used */
    tl_heap_free_all(&heap);
}
END_TEST

/* Spawns a line of posts with growing gaps, and a second post just off the line beside each. */
static void spawn_posts(const char *keys)
{
    for (int i = 0; i < POSTS; i++) {
        double at = pow(4.5, i);
        SUBMIT("op: spawn, name: p%d, pos: [%f, %f, %f], %s", i, at, at / 2, -at, keys);
        SUBMIT("op: spawn, name: q%d, pos: [%f, %f, %f], %s", i, at, at / 2 + 3, -at, keys);
    }
    run_ticks(1);
}

static void expect_each_post_entered(bool posts_are_triggers)
{
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    int entered = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (event->kind != TL_EVENT_ENTER)
            continue;
        char post[16];
        snprintf(post, sizeof post, "p%d", entered++);
        ck_assert_str_eq(posts_are_triggers ? event->trigger : event->object, post);
    }
    ck_assert_int_eq(entered, POSTS);
}

START_TEST(a_path_across_the_world_meets_all_that_is_on_it)
{
    const char *body = "shape: sphere, radius: 0.1",
               *trigger = "shape: sphere, radius: 0.1, trigger: {}";
    bool trigger_moves = _i & 1, posts_change = _i & 2;
    create_world("{}");
    SUBMIT("op: spawn, name: shot, pos: [-9e6, -4.5e6, 9e6], %s", trigger_moves ? trigger : body);
    spawn_posts(trigger_moves ? body : trigger);
    for (int i = 0; posts_change && i < POSTS; i++)
        SUBMIT("op: configure, entity: p%d, radius: 0.2", i);
    move_to("shot", 9e6, 4.5e6, -9e6);
    expect_each_post_entered(!trigger_moves);
    destroy_world();
}
END_TEST

START_TEST(space_is_clear_while_no_box_is_in_it)
{
    tl_heap heap = {0};
    tl_grid grid = {0};
    const tl_aabb here = {{{0, 0, 0}, {1, 1, 1}}},
                  far = {{{9e6F, 0, 9e6F}, {9e6F + 1, 1, 9e6F + 1}}},
                  between = {{{5e3F, 0, 5e3F}, {8e6F, 1, 8e6F}}},
                  off_diagonal = {{{6e6F, 0, 7e3F}, {6e6F + 1, 1, 7001}}};
    tl_grid_add(&heap, &grid, &here, 0);
    tl_grid_add(&heap, &grid, &far, 1);
    ck_assert(tl_grid_is_clear(&grid, &between, 1e7));
    uint32_t proxy_id = tl_grid_add(&heap, &grid, &off_diagonal, 2);
    ck_assert(!tl_grid_is_clear(&grid, &between, 1e7));
    tl_grid_remove(&grid, proxy_id);
    ck_assert(tl_grid_is_clear(&grid, &between, 1e7));
    tl_heap_free_all(&heap);
}
END_TEST

static void walk_a_town(bool portable, tl_buffer *bytes)
{
    uint64_t seed = 11;
    double at[WALKERS][2];
    create_world("{}");
    if (portable)
        tl_world_use_portable_code(world);
    for (int i = 0; i < WALKERS; i++) {
        double x = random_between(&seed, -60, 60), z = random_between(&seed, -60, 60);
        SUBMIT("op: spawn, name: t%d, pos: [%f, 0, %f], yaw: %d, shape: box, size: [%d, 2, 3], "
               "trigger: {}",
               i, x, z, i * 7, 1 + i % 20);
        SUBMIT("op: spawn, name: w%d, shape: capsule, radius: 0.4, height: 1.8", i);
        at[i][0] = z;
        at[i][1] = x;
    }
    tl_arena *arena = tl_arena_create(NULL);
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < WALKERS; i++) {
            char name[16];
            snprintf(name, sizeof name, "w%d", i);
            at[i][0] += random_between(&seed, -0.5, 1);
            at[i][1] += random_between(&seed, -1, 0.5);
            move_to(name, at[i][0], 0, at[i][1]);
        }
        ck_assert_int_eq(tl_world_step(world), TL_OK);
        for (size_t i = 0; tl_world_event(world, i); i++) {
            tl_value value = tl_event_to_value(arena, tl_world_event(world, i));
            tl_json_write(bytes, &value);
        }
    }
    tl_arena_destroy(arena);
    destroy_world();
}

START_TEST(the_vector_and_portable_paths_give_the_same_bytes)
{
    tl_buffer vector = {0}, portable = {0};
    walk_a_town(false, &vector);
    walk_a_town(true, &portable);
    ck_assert_uint_gt(vector.size, 200000);
    ck_assert_uint_eq(vector.size, portable.size);
    ck_assert(memcmp(vector.bytes, portable.bytes, vector.size) == 0);
    tl_buffer_release(&vector);
    tl_buffer_release(&portable);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_search_finds_each_overlapping_box_once, 0, 2);
    tcase_add_loop_test(tests, a_path_across_the_world_meets_all_that_is_on_it, 0, 4);
    tcase_add_test(tests, space_is_clear_while_no_box_is_in_it);
    tcase_add_test(tests, the_vector_and_portable_paths_give_the_same_bytes);
}
