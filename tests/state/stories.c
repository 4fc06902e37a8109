/* Random stories that are saved and loaded at random ticks. */
#include "formats/packed.h"
#include "state/keeping.h"

static void play_tick(fixture *s, const tl_value *tick)
{
    EACH_ITEM (line, tick)
        fixture_submit(s, line);
    if (tick->size % 4 == 1)
        world_query_submit(s);
    fixture_step(s);
    if (tl_world_event(s->world, MOST_EVENTS))
        discard_case();
}

/* The ticks are drawn from what a story keeps as it is shrunk. */
static generator dice_for(const test_case *input)
{
    const tl_value *graphs = tl_get(&input->world, "graphs");
    return (generator){.random = graphs ? tl_value_pack(graphs, NULL) : 0};
}

static void save_and_load(const test_case *input)
{
    generator dice = dice_for(input);
    fixture kept, loaded;
    fixture_open(&kept, input, (tl_workers){0});
    fixture_open(&loaded, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        if (chance(&dice, 25)) {
            fixture_reopen(&loaded, &input->world);
            compare_states(&kept, &loaded);
            count_checked(1);
        }
        play_tick(&kept, tick);
        play_tick(&loaded, tick);
        compare_events(&kept, &loaded);
    }
    compare_states(&kept, &loaded);
    fixture_close(&kept);
    fixture_close(&loaded);
}

START_TEST(a_loaded_world_goes_on_with_the_same_bytes)
{
    ck_assert_uint_gt(check_property(tell_a_keyed_tale, save_and_load, 40), 200);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loaded_world_goes_on_with_the_same_bytes);
}
