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

static tl_value crossbreed(author *a, const tl_value *one, const tl_value *other)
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

static tl_value edited(author *a, const tl_value *level)
{
    tl_value other = tell_a_wild_tale(a).world, entities = tl_list(), edit = tl_map();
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
    tl_map_add(a->arena, &edit, "settings", invent(a, "{tick_rate: <10|10|10|25>, <10%% up: z>}"));
    tl_map_add(a->arena, &edit, "prefabs", *tl_get(chance(a, 30) ? &other : level, "prefabs"));
    tl_map_add(a->arena, &edit, "graphs", *tl_get(chance(a, 30) ? &other : level, "graphs"));
    return tl_value_copy(a->arena, &edit); /* shrinking must not cut two levels at once */
}

/* A tick that starts with {op: reload, level} or {op: crash} begins so. */
static story tell_a_changing_tale(author *a)
{
    story told = tell_a_wild_tale(a);
    tl_value level = told.world, ticks = tl_list();
    EACH_ITEM (tick, &told.ticks) {
        tl_value lines = tl_list();
        if (ticks.size > 0 && chance(a, 4))
            tl_list_add(a->arena, &lines, invent(a, "{op: crash}"));
        if (ticks.size == 0 || chance(a, 10)) {
            tl_value line = invent(a, "{op: reload}");
            tl_map_add(a->arena, &line, "level", level = edited(a, &level));
            tl_list_add(a->arena, &lines, line);
        }
        EACH_ITEM (line, tick)
            tl_list_add(a->arena, &lines, *line);
        tl_list_add(a->arena, &ticks, lines);
    }
    return (story){told.world, ticks};
}

/* TL_OK also if the edit has a fault, for then the level stays. */
static tl_status reload(stage *s, const tl_value **level, const tl_value *after)
{
    tl_revision *revision;
    tl_revision_def def = {*level, after, .allocator = metered(&s->meter)};
    tl_status status = tl_revision_create(&def, &revision, NULL);
    if (status != TL_OK)
        return status == TL_ERR_MEMORY ? status : TL_OK;
    status = tl_world_reload(s->world, revision, NULL);
    tl_revision_destroy(revision);
    *level = after;
    return status;
}

static tl_status change(stage *s, const tl_value **level, const tl_value *line)
{
    return is_op(line, "crash") ? tl_world_restart(s->world, NULL)
                                : reload(s, level, tl_get(line, "level"));
}

static bool is_change(const tl_value *line)
{
    return is_op(line, "crash") || is_op(line, "reload");
}

static void give_commands(stage *s, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (!is_change(line))
            stage_give(s, line);
}

static void play_changing_tick(stage *s, const tl_value **level, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (is_change(line) && change(s, level, line) != TL_OK)
            complain("a change fails");
    give_commands(s, tick);
    stage_ask_and_step(s);
}

static void listen_and_check(listener *heard, stage *s, tl_arena *arena)
{
    listen_to_tick(heard, s, NULL, NULL);
    census now = census_read(s, arena);
    census_check_facts(&now, heard, s);
}

static void change_and_load(const story *told)
{
    static listener heard;
    tl_arena *arena = tl_arena_create(NULL);
    const tl_value *levels[] = {&told->world, &told->world};
    stage kept, loaded;
    stage_open(&kept, told, (tl_workers){0});
    stage_open(&loaded, told, (tl_workers){0});
    EACH_ITEM (tick, &told->ticks) {
        const tl_value *before = levels[0];
        play_changing_tick(&kept, &levels[0], tick);
        play_changing_tick(&loaded, &levels[1], tick);
        listen_and_check(&heard, &kept, arena);
        compare_events(&kept, &loaded);
        if (tick->size > 0 && is_change(tick->items)) {
            stage_reopen(&loaded, levels[1]);
            compare_states(&kept, &loaded);
        }
        count_judged(levels[0] != before);
    }
    stage_close(&kept);
    stage_close(&loaded);
}

START_TEST(events_pair_up_across_changes_and_a_changed_world_can_be_loaded)
{
    ck_assert_uint_gt(try_stories(tell_a_changing_tale, change_and_load, 40), 60);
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

static void reload_the_unplayed(const story *told)
{
    const tl_value *first = told->ticks.size ? told->ticks.items : NULL, *level = &told->world;
    if (!first || first->size == 0 || !is_op(first->items, "reload"))
        abstain();
    tl_arena *arena = tl_arena_create(NULL);
    stage reloaded, fresh;
    stage_open(&reloaded, told, (tl_workers){0});
    tl_value line = without(arena, first->items, "on_enable"); /* which an edit can set off */
    change(&reloaded, &level, &line);
    stage_open(&fresh, &(story){.world = *level}, (tl_workers){0});
    EACH_ITEM (tick, &told->ticks) {
        stage *const stages[] = {&reloaded, &fresh};
        census seen[2];
        for (int i = 0; i < 2; i++) {
            give_commands(stages[i], tick);
            stage_ask_and_step(stages[i]);
            seen[i] = census_read(stages[i], arena);
        }
        for (int i = 0; i < NAMES; i++)
            compare_maps(&seen[1].answers[i], &seen[0].answers[i]);
    }
    count_judged(level != &told->world);
    stage_close(&reloaded);
    stage_close(&fresh);
}

START_TEST(a_reload_of_an_unplayed_world_makes_the_new_file_s)
{
    ck_assert_uint_gt(try_stories(tell_a_changing_tale, reload_the_unplayed, 30), 15);
}
END_TEST

static void reload_the_same(const story *told)
{
    const tl_value *level = &told->world;
    stage left, reloaded;
    stage_open(&left, told, (tl_workers){0});
    stage_open(&reloaded, told, (tl_workers){0});
    EACH_ITEM (tick, &told->ticks) {
        if (tick->size % 2 && reload(&reloaded, &level, level) != TL_OK)
            complain("a reload fails");
        give_commands(&left, tick);
        give_commands(&reloaded, tick);
        stage_ask_and_step(&left);
        stage_ask_and_step(&reloaded);
        compare_events(&left, &reloaded);
        count_judged(tick->size % 2);
    }
    stage_close(&left);
    stage_close(&reloaded);
}

START_TEST(a_reload_of_the_same_file_changes_no_byte)
{
    ck_assert_uint_gt(try_stories(tell_a_wild_tale, reload_the_same, 15), 50);
}
END_TEST

static void note_announced(stage *s, tl_arena *arena, tl_value *list)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++) {
        tl_value value = tl_event_to_value(s->arena, event);
        tl_list_add(arena, list, tl_value_copy(arena, &value));
    }
}

/* A replay that misses commands stands for a build whose simulation differs. */
static void replay_astray(const story *told)
{
    static listener heard;
    enum { CHECKPOINT_TICK = 10, CRASH_TICK = 24 };
    tl_arena *arena = tl_arena_create(NULL);
    tl_value announced = tl_list();
    stage original, replay, checkpoint;
    stage *const stages[] = {&original, &replay, &checkpoint};
    for (size_t i = 0; i < TL_COUNT(stages); i++)
        stage_open(stages[i], told, (tl_workers){0});
    for (uint32_t n = 0; n < told->ticks.size && n < CRASH_TICK; n++) {
        for (size_t i = 0; i < TL_COUNT(stages) - (n >= CHECKPOINT_TICK); i++) {
            if (stages[i] != &replay || n < CHECKPOINT_TICK || n % 3)
                give_commands(stages[i], &told->ticks.items[n]);
            stage_ask_and_step(stages[i]);
        }
        listen_to_tick(&heard, &original, NULL, NULL);
        if (n >= CHECKPOINT_TICK)
            note_announced(&original, arena, &announced);
    }
    count_judged(heard.count);
    tl_error err;
    if (tl_world_restart_as_announced(replay.world, checkpoint.world, &announced, &err) != TL_OK)
        complain("the restart fails: %s", err.message);
    heard.by_name_alone = true;
    stage_ask_and_step(&replay);
    listen_and_check(&heard, &replay, arena);
    stage_reopen(&replay, &told->world);
    for (size_t i = 0; i < TL_COUNT(stages); i++)
        stage_close(stages[i]);
}

START_TEST(after_a_replay_that_went_astray_events_still_pair_up)
{
    ck_assert_uint_gt(try_stories(tell_a_wild_tale, replay_astray, 30), 100);
}
END_TEST

static tl_status save_and_load_metered(stage *s, const tl_value *level)
{
    tl_allocator allocator = metered(&s->meter);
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
static bool survives(const story *told, uint64_t nth)
{
    const tl_value *level = &told->world;
    stage s;
    stage_open(&s, told, (tl_workers){0});
    bool refused = false;
    EACH_ITEM (tick, &told->ticks) {
        if (tl_world_tick(s.world) < 4 || tick->size == 0 || !is_change(tick->items)) {
            play_changing_tick(&s, &level, tick);
            continue;
        }
        s.meter.fail_at = s.meter.allocations + nth;
        tl_status status = save_and_load_metered(&s, level);
        if (status == TL_OK)
            status = change(&s, &level, tick->items);
        refused = s.meter.allocations >= s.meter.fail_at;
        if (status != (refused ? TL_ERR_MEMORY : TL_OK))
            complain("with allocation %" PRIu64 " failing, the status is %s", nth,
                     tl_status_name(status));
        break;
    }
    stage_close(&s);
    return !refused;
}

static void refuse_in_turn(const story *told)
{
    uint64_t dice = told->ticks.size ? told->ticks.items[0].size : 0;
    for (uint64_t nth = 1; !survives(told, nth); nth += 1 + random_bits(&dice) % (1 + nth / 4))
        count_judged(1);
}

START_TEST(saving_loading_and_reloading_survive_a_refused_allocation)
{
    ck_assert_uint_gt(try_stories(tell_a_changing_tale, refuse_in_turn, 4), 50);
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
