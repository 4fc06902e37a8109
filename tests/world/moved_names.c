/* Checks that `moves` finds the right entities as its names change, and with few lookups. */
#include "commands/commands.h"
#include "world/fixture.h"

#include <stdio.h>

enum { PLAYERS = 600 };

static char names[PLAYERS][TL_MAX_NAME + 1];
static uint32_t order[PLAYERS];
static uint64_t seed;

/* The names have every length, and the long ones differ only in the middle. */
static void spawn_players(void)
{
    create_world("entities: []");
    for (uint32_t i = 0; i < PLAYERS; i++) {
        size_t size = 4 + i % (TL_MAX_NAME - 3);
        memset(names[i], 'x', size);
        names[i][size / 2 - 2 + sprintf(names[i] + size / 2 - 2, "%03u", i)] = 'x';
        order[i] = i;
        SUBMIT("op: spawn, name: %s, pos: [0, 0, 0]", names[i]);
    }
    run_ticks(1);
}

/* Moves a part of `order`, checks where each entity is, and returns the number of lookups. */
static uint64_t move_players(uint32_t first, uint32_t count)
{
    static float positions[PLAYERS][3];
    tl_arena *arena = tl_arena_create(NULL);
    tl_value list = tl_list();
    for (uint32_t i = 0; i < count; i++) {
        tl_list_add(arena, &list, tl_text(names[order[first + i]]));
        positions[i][0] = (float)random_between(&seed, 1, 1000);
    }
    tl_value pos = {TL_BYTES, count * sizeof *positions, .bytes = (const uint8_t *)positions};
    tl_value command = TL_MAP_OF(arena, {"op", tl_text("moves")}, {"entities", list}, {"pos", pos});
    uint64_t before = world->deferred->name_cache.lookups;
    ck_assert_int_eq(tl_world_submit(world, &command, NULL, NULL), TL_OK);
    run_ticks(1);
    uint32_t misplaced = 0;
    for (uint32_t i = 0; i < count; i++) {
        tl_entity_location found;
        if (tl_world_locate(world, tl_world_find(world, list.items[i].text), &found))
            misplaced += found.pos.x != positions[i][0];
    }
    ck_assert_uint_eq(misplaced, 0);
    tl_arena_destroy(arena);
    return world->deferred->name_cache.lookups - before;
}

static void shuffle(void)
{
    for (uint32_t i = PLAYERS - 1; i > 0; i--) {
        uint32_t other = (uint32_t)(random_bits(&seed) % (i + 1)), kept = order[i];
        order[i] = order[other];
        order[other] = kept;
    }
}

START_TEST(only_a_change_of_order_costs_lookups)
{
    ck_assert_uint_eq(move_players(1, PLAYERS - 1), PLAYERS - 1);
    ck_assert_uint_le(move_players(0, PLAYERS), 8); /* a join at the front */
    ck_assert_uint_le(move_players(5, PLAYERS - 5), 8);
    for (uint32_t chunk = 0; chunk < 12; chunk++)
        ck_assert_uint_le(move_players(chunk * 5 % 6 * 100, 100), 8);
    shuffle();
    move_players(0, PLAYERS);
    ck_assert_uint_le(move_players(0, PLAYERS), 8);

    /* The cache is laid out again for the new order, once. */
    uint64_t lookups = 0;
    for (int tick = 0; tick < 60; tick++)
        lookups += move_players(0, PLAYERS);
    ck_assert(lookups >= PLAYERS / 2 && lookups <= PLAYERS + 60);
}
END_TEST

START_TEST(a_name_follows_its_entity_through_despawns_and_respawns)
{
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 20; i++) {
            const char *name = names[random_bits(&seed) % PLAYERS];
            submit_as(NULL, "op: despawn, entity: %s", name);
            if (random_bits(&seed) % 4)
                SUBMIT("op: spawn, name: %s, pos: [0, 0, 0]", name);
        }
        if (round % 7 == 0)
            shuffle();
        move_players(0, PLAYERS);
    }
}
END_TEST

START_TEST(single_moves_share_the_cache)
{
    move_players(0, PLAYERS);
    SUBMIT("op: despawn, entity: %s", names[7]);
    ck_assert_int_eq(submit_as(NULL, "op: move, entity: %s, yaw: 1", names[7]),
                     TL_ERR_UNKNOWN_ENTITY);
    SUBMIT("op: spawn, name: %s, pos: [0, 0, 0]", names[7]);
    for (uint32_t i = 0; i < PLAYERS; i++)
        SUBMIT("op: teleport, entity: %s, pos: [%u, 0, 0]", names[i], i);
    run_ticks(1);
    ck_assert_uint_le(world->deferred->name_cache.lookups, PLAYERS + 8);
    for (uint32_t i = 0; i < PLAYERS; i++) {
        tl_entity_location found;
        ck_assert(tl_world_locate(world, tl_world_find(world, names[i]), &found) &&
                  found.pos.x == i);
    }
}
END_TEST

START_TEST(names_that_have_gone_do_not_pile_up)
{
    for (uint32_t round = 0; round < 60; round++) {
        for (uint32_t i = 0; i < 100; i++) {
            SUBMIT("op: despawn, entity: %s", names[i]);
            sprintf(names[i], "guest_%u_%u", round, i);
            SUBMIT("op: spawn, name: %s, pos: [0, 0, 0]", names[i]);
        }
        move_players(0, 100);
        ck_assert_uint_le(world->deferred->name_cache.names.count, 3 * PLAYERS);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, spawn_players, destroy_world);
    tcase_add_test(tests, only_a_change_of_order_costs_lookups);
    tcase_add_test(tests, a_name_follows_its_entity_through_despawns_and_respawns);
    tcase_add_test(tests, single_moves_share_the_cache);
    tcase_add_test(tests, names_that_have_gone_do_not_pile_up);
}
