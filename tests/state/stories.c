/* Random stories that are saved, restarted and reloaded at random ticks. */
#include "state/keeping.h"

#include <inttypes.h>

enum { MOST_EVENTS = 2000 };

static void compare(const tl_value *kept, const tl_value *loaded, const char *what, uint64_t tick)
{
    for (uint32_t i = 0; i < kept->size; i++)
        if (!tl_value_equal(&kept->members[i].value, tl_get(loaded, kept->members[i].key.text)))
            complain("after tick %" PRIu64 " a loaded world has other `%s` in its %s", tick,
                     kept->members[i].key.text, what);
    if (kept->size != loaded->size)
        complain("after tick %" PRIu64 " a loaded world has more in its %s", tick, what);
}

static void compare_states(stage *kept, stage *loaded)
{
    tl_value states[] = {stored_state(kept), stored_state(loaded)};
    compare(&states[0], &states[1], "state", tl_world_tick(kept->world));
    tl_value snapshots[] = {tl_world_snapshot(kept->world, kept->arena, "p", NULL, NULL),
                            tl_world_snapshot(loaded->world, loaded->arena, "p", NULL, NULL)};
    compare(&snapshots[0], &snapshots[1], "snapshot", tl_world_tick(kept->world));
}

static void play_tick(stage *s, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        stage_give(s, line);
    if (tick->size % 4 == 1)
        census_ask(s);
    stage_step(s);
    if (tl_world_event(s->world, MOST_EVENTS))
        abstain();
}

static void compare_events(stage *kept, stage *loaded)
{
    if (stage_digest(kept, NULL) != stage_digest(loaded, NULL))
        complain("tick %" PRIu64 " differs in a loaded world", tl_world_tick(kept->world));
}

/* The ticks are drawn from what a story keeps as it is shrunk. */
static author dice_for(const story *told)
{
    const tl_value *graphs = tl_get(&told->world, "graphs");
    return (author){.random = graphs ? tl_value_pack(graphs, NULL) : 0};
}

static void save_and_load(const story *told)
{
    author dice = dice_for(told);
    stage kept, loaded;
    stage_open(&kept, told, (tl_workers){0});
    stage_open(&loaded, told, (tl_workers){0});
    EACH_ITEM (tick, &told->ticks) {
        if (chance(&dice, 25)) {
            stage_reopen(&loaded, &told->world);
            compare_states(&kept, &loaded);
            count_judged(1);
        }
        play_tick(&kept, tick);
        play_tick(&loaded, tick);
        compare_events(&kept, &loaded);
    }
    compare_states(&kept, &loaded);
    stage_close(&kept);
    stage_close(&loaded);
}

START_TEST(a_loaded_world_goes_on_with_the_same_bytes)
{
    ck_assert_uint_gt(try_stories(tell_a_keyed_tale, save_and_load, 40), 200);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loaded_world_goes_on_with_the_same_bytes);
}
