/* Random stories that are saved and loaded at random ticks. */
#include "state/keeping.h"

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
