/* Tests what a world copies from its template, and how much memory it takes. */
#include "state/street.h"

#include "world/world.h"

enum { HOUSES = 2500 };

static void submit(tl_world *world, tl_value command)
{
    tl_error err;
    ck_assert_msg(tl_world_submit(world, &command, NULL, &err) == TL_OK, "%s", err.message);
}

static uint32_t count_copies(const tl_world *world)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < HOUSES * ENTITIES_PER_HOUSE; slot++)
        count += !tl_is_shared(world, slot);
    return count;
}

START_TEST(a_world_copies_only_what_it_touches)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    test_case street = {.world = make_street(&gen, HOUSES, "")};
    fixture fix;
    fixture_open(&fix, &street, (tl_workers){0});
    tl_viewer *viewer = tl_viewer_create(fix.world, &(tl_viewer_def){.name = "ann"});
    tl_world_snapshot(fix.world, fix.arena, viewer);
    tl_world_snapshot(fix.world, fix.arena, NULL);
    stored_state(&fix);
    ck_assert_uint_lt(fix.memory.bytes, 1000000);
    submit(fix.world, generate_value(&gen, "{op: survey, ref: 1}"));
    fixture_step(&fix);
    ck_assert_uint_eq(count_copies(fix.world), 0);

    ck_assert_uint_gt(walk_down_street(fix.world), 40);
    tl_entity_id ann = tl_world_find(fix.world, "ann");
    ck_assert_int_eq(tl_world_move_player(fix.world, ann, (tl_vec3){93, 0, 5}, NULL, NULL),
                     TL_ERR_BLOCKED);
    fixture_step(&fix);
    ck_assert_uint_eq(count_copies(fix.world), 30); /* ten zones, desks and bells, but no wall */
    fixture_reopen(&fix, &street.world);
    ck_assert_int_eq(tl_world_restart(fix.world, NULL), TL_OK);
    ck_assert_uint_eq(count_copies(fix.world), 10); /* the zones, whose vars have changed */

    const tl_value *level = &street.world;
    tl_value edited = make_street(&gen, HOUSES, "yaw: 45");
    ck_assert_int_eq(reload(&fix, &level, &edited), TL_OK);
    ck_assert_ptr_eq(level, &edited);
    ck_assert_uint_eq(count_copies(fix.world), 10);
    ck_assert_uint_lt(fix.memory.bytes, 1000000);
    fixture_close(&fix);
    tl_arena_destroy(gen.arena);
}
END_TEST

START_TEST(the_memory_limit_bounds_the_template_and_each_world_separately)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value level = make_street(&gen, HOUSES, "");
    tl_limits limits = {.memory_mib = 2};
    tl_world_template *street;
    tl_world_template_def def = {&level, .limits = &limits};
    ck_assert_int_eq(tl_world_template_create(&def, &street, NULL), TL_ERR_MEMORY);
    def.limits = NULL;
    ck_assert_int_eq(tl_world_template_create(&def, &street, NULL), TL_OK);

    tl_world *world;
    ck_assert_int_eq(
        tl_world_create(&(tl_world_def){.limits = &limits, .world_template = street}, &world, NULL),
        TL_OK);
    tl_status status = TL_OK;
    for (int i = 0; i < HOUSES && status == TL_OK; i++) {
        tl_value command = generate_value(&gen, "{op: disable, entity: desk%d}", i);
        status = tl_world_submit(world, &command, NULL, NULL);
    }
    ck_assert_int_eq(status, TL_ERR_MEMORY);
    tl_world_destroy(world);
    tl_world_template_destroy(street);
    tl_arena_destroy(gen.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_world_copies_only_what_it_touches);
    tcase_add_test(tests, the_memory_limit_bounds_the_template_and_each_world_separately);
}
