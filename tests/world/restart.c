/* Tests a restart that goes by the events that clients were sent. */
#include "world/fixture.h"

static const char level[] = "entities:\n"
                            "- {name: ann, shape: point, static: false}\n"
                            "- {name: bob, shape: point, static: false}\n"
                            "- name: pool\n"
                            "  shape: sphere\n"
                            "  radius: 2\n"
                            "  trigger: {on_exit: {op: enable, entity: $self}}\n"
                            "- {name: trap, shape: sphere, radius: 2, trigger: {once: true}}\n";

static void step_and_collect(tl_arena *arena, tl_value *sent)
{
    run_ticks(1);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        tl_value value = tl_event_to_value(arena, event);
        tl_list_add(arena, sent, tl_value_copy(arena, &value));
    }
}

static const char *const disables[] = {"op: disable, entity: pool",
                                       "op: disable, entity: pool, component: trigger"};

/* Ann's exit enables the pool again, so bob never leaves it. The trap lets ann go without an exit.
 */
START_TEST(a_visit_that_outlasts_a_disable_is_ended)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value sent = tl_list();
    create_world(level);
    tl_world *checkpoint = world;
    create_world(level);
    step_and_collect(arena, &sent);
    EXPECT("1 enter pool ann; 1 enter pool bob; 1 enter trap ann");
    SUBMIT("%s", disables[_i]);
    step_and_collect(arena, &sent);
    EXPECT("2 exit pool ann trigger_disabled");

    ck_assert_int_eq(tl_world_restart_as_announced(world, checkpoint, &sent, NULL), TL_OK);
    run_ticks(2);
    EXPECT("3 exit pool bob restart; 4 enter pool ann; 4 enter pool bob");
    tl_world_destroy(checkpoint);
    destroy_world();
    tl_arena_destroy(arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_visit_that_outlasts_a_disable_is_ended, 0, TL_COUNT(disables));
}
