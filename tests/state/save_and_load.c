/* A world that is saved and loaded at random ticks must behave like one that is not. */
#include "base/limits.h"
#include "formats/packed.h"
#include "state/saving.h"

#include <inttypes.h>

static void play_tick(fixture *fix, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        fixture_submit(fix, line);
    if (tick->size % 4 == 1)
        world_query_submit(fix);
    fixture_step(fix);
    if (tl_world_event(fix->world, MAX_TICK_EVENTS))
        discard_case();
}

/* Seeds the choice of ticks from a part of the test case that shrinking leaves unchanged. */
static generator generator_for(const test_case *input)
{
    const tl_value *graphs = tl_get(&input->world, "graphs");
    return (generator){.random = graphs ? tl_value_pack(graphs, NULL) : 0};
}

static void save_and_load(const test_case *input)
{
    generator chooser = generator_for(input);
    fixture original, loaded;
    fixture_open(&original, input, (tl_workers){0});
    fixture_open(&loaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        if (chance(&chooser, 25)) {
            fixture_reopen(&loaded, &input->world);
            compare_states(&original, &loaded);
            count_checked(1);
        }
        play_tick(&original, tick);
        play_tick(&loaded, tick);
        compare_events(&original, &loaded);
    }
    compare_states(&original, &loaded);
    fixture_close(&original);
    fixture_close(&loaded);
}

START_TEST(a_loaded_world_emits_the_same_events)
{
    ck_assert_uint_gt(check_property(generate_keyed_commands, save_and_load, 40), 200);
}
END_TEST

START_TEST(a_damaged_list_of_names_is_reported_with_its_key)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value saved = generate_value(
        &gen,
        "{tripline_state: 1, level: 0, tick: 1, seq: 1, vars: {}, components: [{interactable: "
        "{}}], "
        "entities: [{name: gem, spawned: true, keys: {}, interactable: {keys: 0, used_by: [7]}}]}");
    tl_world *world;
    tl_error err;
    ck_assert_int_eq(tl_world_create(&(tl_world_def){.saved = &saved}, &world, &err),
                     TL_ERR_MALFORMED);
    ck_assert_str_eq(err.message,
                     "the saved state is damaged: entities[0]: `used_by` must be a list of names");
    tl_arena_destroy(gen.arena);
}
END_TEST

static tl_status load_at_tick(tl_arena *arena, uint64_t tick, tl_world **world, tl_error *err)
{
    tl_value saved =
        generate_value(&(generator){.arena = arena},
                       "{tripline_state: 1, level: 0, tick: %" PRIu64 ", seq: 1, vars: {}}", tick);
    return tl_world_create(&(tl_world_def){.saved = &saved}, world, err);
}

START_TEST(a_world_runs_on_from_the_last_tick_and_a_later_one_is_refused)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_world *world;
    tl_error err;
    ck_assert_int_eq(load_at_tick(gen.arena, TL_MAX_TICK + 1, &world, &err), TL_ERR_MALFORMED);
    ck_assert_str_eq(err.message,
                     "the saved state is damaged: `tick` must be at most 2199023255552");

    ck_assert_int_eq(load_at_tick(gen.arena, TL_MAX_TICK, &world, &err), TL_OK);
    tl_value spawn = generate_value(&gen, "{op: spawn, name: ann, pos: [0, 0, 0]}");
    ck_assert_int_eq(tl_world_submit(world, &spawn, NULL, NULL), TL_OK);
    tl_entity_id ann = tl_world_find(world, "ann");
    ck_assert_int_eq(tl_world_move(world, ann, (tl_vec3){1, 0, 0}, NULL, NULL), TL_OK);
    ck_assert_int_eq(tl_world_step(world), TL_OK);
    tl_entity_location location;
    ck_assert(tl_world_locate(world, ann, &location));
    ck_assert_uint_eq(location.moved_tick, TL_MAX_TICK + 1);
    tl_world_destroy(world);
    tl_arena_destroy(gen.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_world_runs_on_from_the_last_tick_and_a_later_one_is_refused);
    tcase_add_test(tests, a_damaged_list_of_names_is_reported_with_its_key);
    tcase_add_test(tests, a_loaded_world_emits_the_same_events);
}
