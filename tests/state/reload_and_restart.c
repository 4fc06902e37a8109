/* Property tests in which the world file is reloaded and the server restarts during random play. */
#include "state/changes.h"

#include <inttypes.h>

static void play_changing_tick(fixture *fix, const tl_value **level, const tl_value *tick)
{
    apply_changes(fix, level, tick);
    submit_commands(fix, tick);
    fixture_query_and_step(fix);
}

static void check_tracked_state(event_tracker *tracked, fixture *fix, tl_arena *arena)
{
    track_tick(tracked, fix, NULL, NULL);
    world_query now = world_query_read(fix, arena);
    world_query_check_facts(&now, tracked, fix);
}

static void change_and_load(const test_case *input)
{
    static event_tracker tracked;
    tl_arena *arena = tl_arena_create(NULL);
    const tl_value *levels[] = {&input->world, &input->world};
    fixture original, loaded;
    fixture_open(&original, input, (tl_workers){0});
    fixture_open(&loaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        const tl_value *before = levels[0];
        play_changing_tick(&original, &levels[0], tick);
        play_changing_tick(&loaded, &levels[1], tick);
        check_tracked_state(&tracked, &original, arena);
        compare_events(&original, &loaded);
        if (tick->size > 0 && is_change(tick->items)) {
            fixture_reopen(&loaded, levels[1]);
            compare_states(&original, &loaded);
        }
        count_checked(levels[0] != before);
    }
    fixture_close(&original);
    fixture_close(&loaded);
}

START_TEST(events_pair_up_across_changes_and_a_changed_world_can_be_loaded)
{
    ck_assert_uint_gt(check_property(generate_with_reloads, change_and_load, 40), 60);
}
END_TEST

static tl_value without(tl_arena *arena, const tl_value *value, const char *key)
{
    tl_value rest = value->kind == TL_MAP ? tl_map() : value->kind == TL_LIST ? tl_list() : *value;
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        tl_list_add(arena, &rest, without(arena, &value->items[i], key));
    for (uint32_t i = 0; value->kind == TL_MAP && i < value->size; i++)
        if (!same(value->members[i].key.text, key))
            tl_map_add(arena, &rest, value->members[i].key.text,
                       without(arena, &value->members[i].value, key));
    return rest;
}

static void reload_before_first_tick(const test_case *input)
{
    const tl_value *first = input->ticks.size ? input->ticks.items : NULL, *level = &input->world;
    if (!first || first->size == 0 || !is_op(first->items, "reload"))
        discard_case();
    tl_arena *arena = tl_arena_create(NULL);
    fixture reloaded, fresh;
    fixture_open(&reloaded, input, (tl_workers){0});
    tl_value line =
        without(arena, first->items, "on_enable"); /* an edit can set this reaction off */
    apply_change(&reloaded, &level, &line);
    fixture_open(&fresh, &(test_case){.world = *level}, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        fixture *const fixtures[] = {&reloaded, &fresh};
        world_query seen[2];
        for (int i = 0; i < 2; i++) {
            submit_commands(fixtures[i], tick);
            fixture_query_and_step(fixtures[i]);
            seen[i] = world_query_read(fixtures[i], arena);
        }
        for (int i = 0; i < NAMES; i++)
            compare_maps(&seen[1].answers[i], &seen[0].answers[i]);
    }
    count_checked(level != &input->world);
    fixture_close(&reloaded);
    fixture_close(&fresh);
}

START_TEST(reloading_an_unplayed_world_equals_loading_the_new_file)
{
    ck_assert_uint_gt(check_property(generate_with_reloads, reload_before_first_tick, 30), 15);
}
END_TEST

static void reload_same_file(const test_case *input)
{
    const tl_value *level = &input->world;
    fixture untouched, reloaded;
    fixture_open(&untouched, input, (tl_workers){0});
    fixture_open(&reloaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        if (tick->size % 2 && reload(&reloaded, &level, level) != TL_OK)
            fail_case("a reload fails");
        submit_commands(&untouched, tick);
        submit_commands(&reloaded, tick);
        fixture_query_and_step(&untouched);
        fixture_query_and_step(&reloaded);
        compare_events(&untouched, &reloaded);
        count_checked(tick->size % 2);
    }
    fixture_close(&untouched);
    fixture_close(&reloaded);
}

START_TEST(a_reload_of_the_same_file_changes_no_byte)
{
    ck_assert_uint_gt(check_property(generate_any_commands, reload_same_file, 15), 50);
}
END_TEST

static void collect_events(fixture *fix, tl_arena *arena, tl_value *list)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++) {
        tl_value value = tl_event_to_value(fix->arena, event);
        tl_list_add(arena, list, tl_value_copy(arena, &value));
    }
}

/* An entity may take the name of one that is still making its exits. Their events cannot be told
 * apart. */
static void discard_if_a_name_is_shared(const fixture *fix)
{
    const tl_event *event, *later;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++)
        for (size_t j = i;
             event->kind == TL_EVENT_SPAWNED && (later = tl_world_event(fix->world, j)); j++)
            if (later->kind == TL_EVENT_UNFOCUS && later->reason == TL_REASON_DESPAWNED &&
                same(later->object, event->entity))
                discard_case();
}

/* A replay that skips some commands simulates a build whose simulation differs. */
static void restart_after_diverging_replay(const test_case *input)
{
    static event_tracker tracked;
    enum { CHECKPOINT_TICK = 10, CRASH_TICK = 24 };
    tl_arena *arena = tl_arena_create(NULL);
    tl_value announced = tl_list();
    fixture original, replay, checkpoint;
    fixture *const fixtures[] = {&original, &replay, &checkpoint};
    for (size_t i = 0; i < TL_COUNT(fixtures); i++)
        fixture_open(fixtures[i], input, (tl_workers){0});
    for (uint32_t n = 0; n < input->ticks.size && n < CRASH_TICK; n++) {
        for (size_t i = 0; i < TL_COUNT(fixtures) - (n >= CHECKPOINT_TICK); i++) {
            if (fixtures[i] != &replay || n < CHECKPOINT_TICK || n % 3)
                submit_commands(fixtures[i], &input->ticks.items[n]);
            fixture_query_and_step(fixtures[i]);
        }
        track_tick(&tracked, &original, NULL, NULL);
        if (n < CHECKPOINT_TICK)
            continue;
        collect_events(&original, arena, &announced);
        discard_if_a_name_is_shared(&original);
    }
    count_checked(tracked.count);
    tl_error err;
    if (tl_world_restart_as_announced(replay.world, checkpoint.world, &announced, &err) != TL_OK)
        fail_case("the restart fails: %s", err.message);
    tracked.ignores_slots = true;
    fixture_query_and_step(&replay);
    check_tracked_state(&tracked, &replay, arena);
    fixture_reopen(&replay, &input->world);
    for (size_t i = 0; i < TL_COUNT(fixtures); i++)
        fixture_close(fixtures[i]);
}

START_TEST(events_still_pair_up_after_a_replay_that_diverged)
{
    ck_assert_uint_gt(check_property(generate_any_commands, restart_after_diverging_replay, 30),
                      100);
}
END_TEST

static tl_status save_and_load_counted(fixture *fix, const tl_value *level)
{
    tl_allocator allocator = counting_allocator(&fix->memory);
    tl_arena *arena = tl_arena_create(&allocator);
    tl_value saved;
    tl_world *copy = NULL;
    tl_status status = arena ? tl_world_save(fix->world, arena, &saved, NULL) : TL_ERR_MEMORY;
    if (status == TL_OK)
        status = tl_world_create(
            &(tl_world_def){.level = level, .saved = &saved, .allocator = allocator}, &copy, NULL);
    tl_world_destroy(copy);
    tl_arena_destroy(arena);
    return status;
}

/* Fails the nth allocation of a save, load and change from tick 4 on. Returns true if they need
 * fewer allocations than that. */
static bool completes_before_failure(const test_case *input, uint64_t nth)
{
    const tl_value *level = &input->world;
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    bool refused = false;
    EACH_ITEM (tick, &input->ticks) {
        if (tl_world_tick(fix.world) < 4 || tick->size == 0 || !is_change(tick->items)) {
            play_changing_tick(&fix, &level, tick);
            continue;
        }
        fix.memory.fail_at = fix.memory.allocations + nth;
        tl_status status = save_and_load_counted(&fix, level);
        if (status == TL_OK)
            status = apply_change(&fix, &level, tick->items);
        refused = fix.memory.allocations >= fix.memory.fail_at;
        if (status != (refused ? TL_ERR_MEMORY : TL_OK))
            fail_case("with allocation %" PRIu64 " failing, the status is %s", nth,
                      tl_status_name(status));
        break;
    }
    fixture_close(&fix);
    return !refused;
}

static void fail_allocations_in_turn(const test_case *input)
{
    uint64_t random_state = input->ticks.size ? input->ticks.items[0].size : 0;
    for (uint64_t nth = 1; !completes_before_failure(input, nth);
         nth += 1 + random_bits(&random_state) % (1 + nth / 4))
        count_checked(1);
}

START_TEST(saving_loading_and_reloading_survive_a_refused_allocation)
{
    ck_assert_uint_gt(check_property(generate_with_reloads, fail_allocations_in_turn, 4), 50);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_pair_up_across_changes_and_a_changed_world_can_be_loaded);
    tcase_add_test(tests, reloading_an_unplayed_world_equals_loading_the_new_file);
    tcase_add_test(tests, a_reload_of_the_same_file_changes_no_byte);
    tcase_add_test(tests, events_still_pair_up_after_a_replay_that_diverged);
    tcase_add_test(tests, saving_loading_and_reloading_survive_a_refused_allocation);
}
