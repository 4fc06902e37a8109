/* Tests how much a world allocates, and what it does when an allocation fails. */
#include "any_command/world_query.h"

#include <inttypes.h>

/* Returns false once memory has run out. Nothing may be announced after that. */
static bool play_until_refused(fixture *fix, const test_case *input)
{
    tl_status status = TL_OK;
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            status = fixture_submit(fix, line);
            if (fix->memory.allocations >= fix->memory.fail_at && status != TL_ERR_MEMORY)
                fail_case("allocation %" PRIu64 " fails, and a command says %s",
                          fix->memory.fail_at, tl_status_name(status));
        }
        status = tl_world_step(fix->world);
        if (fix->memory.allocations >= fix->memory.fail_at &&
            (status != TL_ERR_MEMORY || tl_world_event(fix->world, 0)))
            fail_case("allocation %" PRIu64 " fails, and a step goes on", fix->memory.fail_at);
        if (tl_world_event(fix->world, 2000))
            discard_case();
    }
    return status == TL_OK;
}

static bool survives(const test_case *input, uint64_t fail_at)
{
    fixture fix = {.arena = tl_arena_create(NULL), .memory.fail_at = fail_at};
    tl_allocator allocator = counting_allocator(&fix.memory);
    tl_world_template *loaded;
    tl_status status = tl_world_template_create(
        &(tl_world_template_def){&input->world, .allocator = allocator}, &loaded, NULL);
    if (status == TL_OK)
        status = tl_world_create(&(tl_world_def){.allocator = allocator, .world_template = loaded},
                                 &fix.world, NULL);
    tl_world_template_destroy(loaded);
    if (status != TL_OK && status != TL_ERR_MEMORY && fix.memory.allocations < fail_at)
        discard_case();
    if (fix.memory.allocations >= fail_at && (status != TL_ERR_MEMORY || fix.world))
        fail_case("allocation %" PRIu64 " fails, and creating says %s", fail_at,
                  tl_status_name(status));
    bool survived = fix.world && play_until_refused(&fix, input);
    fixture_close(&fix);
    return survived;
}

/* Fails the nth allocation for a growing n. Over many seeds this reaches every place that
 * allocates. */
static void fail_allocations_in_turn(const test_case *input)
{
    uint64_t random_state = input->ticks.size ? input->ticks.items[0].size : 0;
    for (uint64_t nth = 1; !survives(input, nth);
         nth += 1 + random_bits(&random_state) % (1 + nth / 4))
        count_checked(1);
}

START_TEST(a_refused_allocation_fails_the_world_and_leaks_nothing)
{
    ck_assert_uint_gt(check_property(generate_any_commands, fail_allocations_in_turn, 4), 100);
}
END_TEST

static const char TOWN[] =
    "{settings: {tick_rate: 10},"
    " prefabs: {player: {shape: sphere, radius: 0.5, tags: [player],"
    "   children: [{name: hand, shape: point, pos: [0, 0, 1]}],"
    "   interactor: {area: {shape: sphere, radius: 2}, max_angle: 170, blocked_by: [wall]}}},"
    " entities: ["
    "  {name: wall, solid: true, layer: wall, shape: box, size: [1, 1, 1], pos: [6, 0, 1]},"
    "  {name: lava, shape: box, size: [3, 3, 3], controller: {}, trigger: {stay: true, dwell: 0.1,"
    "   on_enter: [{op: add, var: burns, value: 1, delay: 0.3}, {op: emit, name: late, delay: 9,"
    "   timer: once}]}},"
    "  {name: lever, pos: [4, 0, 0], interactable: {auto: true, hold: 0.1, delay: 0.2}}],"
    " graphs: [{name: each, per: player, gates: [{name: on, auto_reset: true}],"
    "   roots: [{name: r, gates: [on]}]}]}";

typedef void round_function(fixture *fix, generator *gen, uint32_t round);

static void add_command(fixture *fix, tl_value command)
{
    tl_error err;
    ck_assert_msg(tl_world_submit(fix->world, &command, NULL, &err) == TL_OK, "%s", err.message);
}

/* Returns the allocations of the last three quarters of the rounds, after a warm-up. */
static alloc_counter play_rounds(round_function *play, uint32_t rounds)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    fixture fix;
    fixture_open(&fix, &(test_case){.world = generate_value(&gen, "%s", TOWN)}, (tl_workers){0});
    add_command(&fix,
                generate_value(&gen, "{op: spawn, name: ann, prefab: player, pos: [-8, 0, 0]}"));
    add_command(&fix, generate_value(&gen, "{op: spawn, name: dot, pos: [-8, 0, 0]}"));
    alloc_counter warm = {0};
    for (uint32_t round = 0; round < rounds; round++) {
        if (round == rounds / 4)
            warm = fix.memory;
        tl_arena_reset(gen.arena);
        play(&fix, &gen, round);
        fixture_step(&fix);
    }
    ck_assert_uint_gt(tl_world_seq(fix.world), rounds);
    alloc_counter added = {fix.memory.allocations - warm.allocations, fix.memory.bytes - warm.bytes,
                           0};
    fixture_close(&fix);
    tl_arena_destroy(gen.arena);
    return added;
}

static void walk_back_and_forth(fixture *fix, generator *gen, uint32_t round)
{
    int x = (int)(round % 20) - 8;
    tl_entity_id dot = tl_world_find(fix->world, "dot");
    ck_assert_int_eq(tl_world_move(fix->world, dot, (tl_vec3){-x, 0, 0}, NULL, NULL), TL_OK);
    add_command(
        fix,
        generate_value(gen, "{op: moves, entities: [ann], pos: [%d, 0, 0], yaw: [90], ref: 1}", x));
    add_command(fix, generate_value(gen, "{op: interact, entity: ann}"));
    tl_entity_id ann = tl_world_find(fix->world, "ann");
    if (x == 6)
        ck_assert_int_eq(tl_world_move_player(fix->world, ann, (tl_vec3){6, 0, 3}, NULL, NULL),
                         TL_ERR_BLOCKED);
    else if (x == 2)
        ck_assert_int_eq(tl_world_move_player(fix->world, ann, (tl_vec3){1, 0, 0}, NULL, NULL),
                         TL_OK);
}

START_TEST(a_steady_tick_allocates_nothing)
{
    ck_assert_uint_eq(play_rounds(walk_back_and_forth, 400).allocations, 0);
}
END_TEST

/* No name, tag, var or setting is ever used twice. */
static void spawn_and_despawn(fixture *fix, generator *gen, uint32_t round)
{
    uint32_t n = 100000 + round;
    add_command(
        fix, generate_value(
                 gen,
                 "{op: spawn, name: p%u, prefab: player, pos: [0, 0, 0], vars: {v%u: t%u}, "
                 "trigger: {area: {shape: hull, points: [[0, 0, 0], [%u, 1, 0], [0, 1, 0], [0, 0, "
                 "1]]}, tags: [t%u]}}",
                 n, n, n, 1 + round % 4, n));
    add_command(
        fix,
        generate_value(
            gen, "{op: configure, entity: lever, interactable: {prompt: m%u}, tags: [t%u]}", n, n));
    add_command(fix, generate_value(gen, "{op: sweep, name: s%u, from: [-9, 0, 0], to: [9, 0, %u]}",
                                    n, round % 4));
    if (round >= 8) {
        add_command(fix, generate_value(gen, "{op: move, entity: p%u, pos: [4, 0, 0]}", n - 4));
        add_command(fix, generate_value(gen, "{op: despawn, entity: p%u}", n - 8));
    }
}

START_TEST(memory_does_not_grow_as_things_come_and_go)
{
    ck_assert_int_le((int64_t)play_rounds(spawn_and_despawn, 1600).bytes, 0);
}
END_TEST

START_TEST(an_id_is_refused_once_its_entity_has_gone_though_the_slot_is_reused)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    fixture fix;
    fixture_open(&fix, &(test_case){.world = tl_map()}, (tl_workers){0});
    tl_entity_id ids[8] = {{0}};
    uint32_t reused = 0;
    for (size_t round = 1; round < TL_COUNT(ids); round++) {
        add_command(&fix, generate_value(&gen, "{op: spawn, name: ann, pos: [0, 0, 0]}"));
        ids[round] = tl_world_find(fix.world, "ann");
        ck_assert_int_eq(tl_world_move(fix.world, ids[round], (tl_vec3){1, 0, 0}, NULL, NULL),
                         TL_OK);
        if (round % 2)
            fixture_step(&fix);
        for (size_t old = 0; old <= round; old++) {
            if (old == round)
                add_command(&fix, generate_value(&gen, "{op: despawn, entity: ann}"));
            reused += old > 0 && old < round && ids[old].slot == ids[round].slot;
            ck_assert_int_eq(tl_world_move(fix.world, ids[old], (tl_vec3){2, 0, 0}, NULL, NULL),
                             TL_ERR_UNKNOWN_ENTITY);
        }
        fixture_step(&fix);
        ck_assert(!tl_world_locate(fix.world, ids[round], &(tl_entity_location){0}));
    }
    ck_assert_uint_gt(reused, 0);
    fixture_close(&fix);
    tl_arena_destroy(gen.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_refused_allocation_fails_the_world_and_leaks_nothing);
    tcase_add_test(tests, a_steady_tick_allocates_nothing);
    tcase_add_test(tests, memory_does_not_grow_as_things_come_and_go);
    tcase_add_test(tests, an_id_is_refused_once_its_entity_has_gone_though_the_slot_is_reused);
}
