/* How long an entity keeps the poses that lag compensation needs. */
#include "tripline/state.h"
#include "world/fixture.h"

static bool keeps_poses(const char *name)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value saved;
    ck_assert_int_eq(tl_world_save(world, arena, &saved, NULL), TL_OK);
    const tl_value *rows = tl_get(&saved, "recent_poses");
    bool found = false;
    for (uint32_t i = 0; rows && i < rows->size; i++)
        found |= strcmp(tl_get(&rows->items[i], "entity")->text, name) == 0;
    tl_arena_destroy(arena);
    return found;
}

static const char *const ways_to_follow[] = {"op: configure, entity: ann, parent: cart",
                                             "op: attach, entity: ann, to: cart"};

/* The cart is disabled, so only its follower makes its move matter. */
START_TEST(a_new_follower_makes_an_earlier_move_count)
{
    create_world("settings: {tick_rate: 10, max_rewind: 1}\n"
                 "entities:\n"
                 "- {name: ann, static: false, shape: sphere, radius: 1, actions: {}}\n"
                 "- {name: cart, static: false, enabled: false, shape: sphere, radius: 1}\n");
    SUBMIT("op: teleport, entity: cart, pos: [5, 0, 0]");
    run_ticks(5);
    move_to("cart", 6, 0, 0);
    run_ticks(2);
    SUBMIT("%s", ways_to_follow[_i]);
    run_ticks(7);
    ck_assert(keeps_poses("cart"));
    run_ticks(7);
    ck_assert(!keeps_poses("cart"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, destroy_world);
    tcase_add_loop_test(tests, a_new_follower_makes_an_earlier_move_count, 0,
                        TL_COUNT(ways_to_follow));
}
