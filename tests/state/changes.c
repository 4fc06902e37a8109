/* Random stories whose world file changes, and whose server restarts. */
#include "state/keeping.h"

#include <inttypes.h>

static const tl_value *named(const tl_value *entities, const tl_value *name)
{
    EACH_ITEM (entity, entities)
        if (tl_value_equal(tl_get(entity, "name"), name))
            return entity;
    return NULL;
}

static tl_value crossbreed(generator *a, const tl_value *one, const tl_value *other)
{
    static const char *const traded[] = {"pos",  "tags",    "vars",       "layer",
                                         "yaw",  "trigger", "interactor", "interactable",
                                         "root", "enabled", "controller", "parent"};
    const char *key = traded[pick(a, TL_COUNT(traded))];
    tl_value child = tl_map();
    for (const tl_member *m = one->members; m < one->members + one->size; m++)
        if (!same(m->key.text, key))
            tl_map_add(a->arena, &child, m->key.text, m->value);
    if (tl_get(other, key))
        tl_map_add(a->arena, &child, key, *tl_get(other, key));
    return child;
}

static tl_value edited(generator *a, const tl_value *level)
{
    tl_value other = generate_any_commands(a).world, entities = tl_list(), edit = tl_map();
    const tl_value *ours = tl_get(level, "entities"), *theirs = tl_get(&other, "entities");
    EACH_ITEM (entity, ours) {
        const tl_value *rival = named(theirs, tl_get(entity, "name"));
        if (rival && chance(a, 50))
            tl_list_add(a->arena, &entities, chance(a, 40) ? *rival : crossbreed(a, entity, rival));
        else if (chance(a, 85))
            tl_list_add(a->arena, &entities, *entity);
    }
    EACH_ITEM (entity, theirs)
        if (!named(ours, tl_get(entity, "name")))
            tl_list_add(a->arena, &entities, *entity);

    tl_map_add(a->arena, &edit, "entities", entities);
    tl_map_add(a->arena, &edit, "settings",
               generate_value(a, "{tick_rate: <10|10|10|25>, <10%% up: z>}"));
    tl_map_add(a->arena, &edit, "prefabs", *tl_get(chance(a, 30) ? &other : level, "prefabs"));
    tl_map_add(a->arena, &edit, "graphs", *tl_get(chance(a, 30) ? &other : level, "graphs"));
    return tl_value_copy(a->arena, &edit); /* shrinking must not cut two levels at once */
}

/* A tick that starts with {op: reload, level} or {op: crash} begins so. */
static test_case tell_a_changing_tale(generator *a)
{
    test_case input = generate_any_commands(a);
    tl_value level = input.world, ticks = tl_list();
    EACH_ITEM (tick, &input.ticks) {
        tl_value lines = tl_list();
        if (ticks.size > 0 && chance(a, 4))
            tl_list_add(a->arena, &lines, generate_value(a, "{op: crash}"));
        if (ticks.size == 0 || chance(a, 10)) {
            tl_value line = generate_value(a, "{op: reload}");
            tl_map_add(a->arena, &line, "level", level = edited(a, &level));
            tl_list_add(a->arena, &lines, line);
        }
        EACH_ITEM (line, tick)
            tl_list_add(a->arena, &lines, *line);
        tl_list_add(a->arena, &ticks, lines);
    }
    return (test_case){input.world, ticks};
}

/* TL_OK also if the edit has a fault, for then the level stays. */
static tl_status reload(fixture *s, const tl_value **level, const tl_value *after)
{
    tl_revision *revision;
    tl_revision_def def = {*level, after, .allocator = counting_allocator(&s->alloc_counter)};
    tl_status status = tl_revision_create(&def, &revision, NULL);
    if (status != TL_OK)
        return status == TL_ERR_MEMORY ? status : TL_OK;
    status = tl_world_reload(s->world, revision, NULL);
    tl_revision_destroy(revision);
    *level = after;
    return status;
}

static tl_status change(fixture *s, const tl_value **level, const tl_value *line)
{
    return is_op(line, "crash") ? tl_world_restart(s->world, NULL)
                                : reload(s, level, tl_get(line, "level"));
}

static bool is_change(const tl_value *line)
{
    return is_op(line, "crash") || is_op(line, "reload");
}

static void give_commands(fixture *s, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (!is_change(line))
            fixture_submit(s, line);
}

static void play_changing_tick(fixture *s, const tl_value **level, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (is_change(line) && change(s, level, line) != TL_OK)
            fail_case("a change fails");
    give_commands(s, tick);
    fixture_ask_and_step(s);
}

static void listen_and_check(event_tracker *tracked, fixture *s, tl_arena *arena)
{
    track_tick(tracked, s, NULL, NULL);
    world_query now = world_query_read(s, arena);
    world_query_check_facts(&now, tracked, s);
}

static void change_and_load(const test_case *input)
{
    static event_tracker tracked;
    tl_arena *arena = tl_arena_create(NULL);
    const tl_value *levels[] = {&input->world, &input->world};
    fixture kept, loaded;
    fixture_open(&kept, input, (tl_workers){0});
    fixture_open(&loaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        const tl_value *before = levels[0];
        play_changing_tick(&kept, &levels[0], tick);
        play_changing_tick(&loaded, &levels[1], tick);
        listen_and_check(&tracked, &kept, arena);
        compare_events(&kept, &loaded);
        if (tick->size > 0 && is_change(tick->items)) {
            fixture_reopen(&loaded, levels[1]);
            compare_states(&kept, &loaded);
        }
        count_checked(levels[0] != before);
    }
    fixture_close(&kept);
    fixture_close(&loaded);
}

START_TEST(events_pair_up_across_changes_and_a_changed_world_can_be_loaded)
{
    ck_assert_uint_gt(check_property(tell_a_changing_tale, change_and_load, 40), 60);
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

static void reload_the_unplayed(const test_case *input)
{
    const tl_value *first = input->ticks.size ? input->ticks.items : NULL, *level = &input->world;
    if (!first || first->size == 0 || !is_op(first->items, "reload"))
        discard_case();
    tl_arena *arena = tl_arena_create(NULL);
    fixture reloaded, fresh;
    fixture_open(&reloaded, input, (tl_workers){0});
    tl_value line = without(arena, first->items, "on_enable"); /* which an edit can set off */
    change(&reloaded, &level, &line);
    fixture_open(&fresh, &(test_case){.world = *level}, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        fixture *const fixtures[] = {&reloaded, &fresh};
        world_query seen[2];
        for (int i = 0; i < 2; i++) {
            give_commands(fixtures[i], tick);
            fixture_ask_and_step(fixtures[i]);
            seen[i] = world_query_read(fixtures[i], arena);
        }
        for (int i = 0; i < NAMES; i++)
            compare_maps(&seen[1].answers[i], &seen[0].answers[i]);
    }
    count_checked(level != &input->world);
    fixture_close(&reloaded);
    fixture_close(&fresh);
}

START_TEST(a_reload_of_an_unplayed_world_makes_the_new_file_s)
{
    ck_assert_uint_gt(check_property(tell_a_changing_tale, reload_the_unplayed, 30), 15);
}
END_TEST

static void reload_the_same(const test_case *input)
{
    const tl_value *level = &input->world;
    fixture left, reloaded;
    fixture_open(&left, input, (tl_workers){0});
    fixture_open(&reloaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        if (tick->size % 2 && reload(&reloaded, &level, level) != TL_OK)
            fail_case("a reload fails");
        give_commands(&left, tick);
        give_commands(&reloaded, tick);
        fixture_ask_and_step(&left);
        fixture_ask_and_step(&reloaded);
        compare_events(&left, &reloaded);
        count_checked(tick->size % 2);
    }
    fixture_close(&left);
    fixture_close(&reloaded);
}

START_TEST(a_reload_of_the_same_file_changes_no_byte)
{
    ck_assert_uint_gt(check_property(generate_any_commands, reload_the_same, 15), 50);
}
END_TEST

static void note_announced(fixture *s, tl_arena *arena, tl_value *list)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++) {
        tl_value value = tl_event_to_value(s->arena, event);
        tl_list_add(arena, list, tl_value_copy(arena, &value));
    }
}

/* A replay that misses commands stands for a build whose simulation differs. */
static void replay_astray(const test_case *input)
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
                give_commands(fixtures[i], &input->ticks.items[n]);
            fixture_ask_and_step(fixtures[i]);
        }
        track_tick(&tracked, &original, NULL, NULL);
        if (n >= CHECKPOINT_TICK)
            note_announced(&original, arena, &announced);
    }
    count_checked(tracked.count);
    tl_error err;
    if (tl_world_restart_as_announced(replay.world, checkpoint.world, &announced, &err) != TL_OK)
        fail_case("the restart fails: %s", err.message);
    tracked.ignores_slots = true;
    fixture_ask_and_step(&replay);
    listen_and_check(&tracked, &replay, arena);
    fixture_reopen(&replay, &input->world);
    for (size_t i = 0; i < TL_COUNT(fixtures); i++)
        fixture_close(fixtures[i]);
}

START_TEST(after_a_replay_that_went_astray_events_still_pair_up)
{
    ck_assert_uint_gt(check_property(generate_any_commands, replay_astray, 30), 100);
}
END_TEST

static tl_status save_and_load_metered(fixture *s, const tl_value *level)
{
    tl_allocator allocator = counting_allocator(&s->alloc_counter);
    tl_arena *arena = tl_arena_create(&allocator);
    tl_value saved;
    tl_world *copy = NULL;
    tl_status status = arena ? tl_world_save(s->world, arena, &saved, NULL) : TL_ERR_MEMORY;
    if (status == TL_OK)
        status = tl_world_create(
            &(tl_world_def){.level = level, .saved = &saved, .allocator = allocator}, &copy, NULL);
    tl_world_destroy(copy);
    tl_arena_destroy(arena);
    return status;
}

/* Counts from the first change after the story is well under way. */
static bool survives(const test_case *input, uint64_t nth)
{
    const tl_value *level = &input->world;
    fixture s;
    fixture_open(&s, input, (tl_workers){0});
    bool refused = false;
    EACH_ITEM (tick, &input->ticks) {
        if (tl_world_tick(s.world) < 4 || tick->size == 0 || !is_change(tick->items)) {
            play_changing_tick(&s, &level, tick);
            continue;
        }
        s.alloc_counter.fail_at = s.alloc_counter.allocations + nth;
        tl_status status = save_and_load_metered(&s, level);
        if (status == TL_OK)
            status = change(&s, &level, tick->items);
        refused = s.alloc_counter.allocations >= s.alloc_counter.fail_at;
        if (status != (refused ? TL_ERR_MEMORY : TL_OK))
            fail_case("with allocation %" PRIu64 " failing, the status is %s", nth,
                      tl_status_name(status));
        break;
    }
    fixture_close(&s);
    return !refused;
}

static void refuse_in_turn(const test_case *input)
{
    uint64_t dice = input->ticks.size ? input->ticks.items[0].size : 0;
    for (uint64_t nth = 1; !survives(input, nth); nth += 1 + random_bits(&dice) % (1 + nth / 4))
        count_checked(1);
}

START_TEST(saving_loading_and_reloading_survive_a_refused_allocation)
{
    ck_assert_uint_gt(check_property(tell_a_changing_tale, refuse_in_turn, 4), 50);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_pair_up_across_changes_and_a_changed_world_can_be_loaded);
    tcase_add_test(tests, a_reload_of_an_unplayed_world_makes_the_new_file_s);
    tcase_add_test(tests, a_reload_of_the_same_file_changes_no_byte);
    tcase_add_test(tests, after_a_replay_that_went_astray_events_still_pair_up);
    tcase_add_test(tests, saving_loading_and_reloading_survive_a_refused_allocation);
}
