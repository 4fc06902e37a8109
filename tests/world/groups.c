/* What a rigid group's bound promises about its parts, and what a group must not hide. */
#include "space/quick_test.h"
#include "world/fixture.h"

#include <stdio.h>
#include <tripline/formats.h>

static tl_vec3 random_vector(uint64_t *seed, double limit)
{
    double x = random_between(seed, -limit, limit), y = random_between(seed, -limit, limit);
    return (tl_vec3){x, y, random_between(seed, -limit, limit)};
}

static void spawn_random(uint64_t *seed, const char *keys, double spread, double scale)
{
    static const char *const shapes[] = {
        "sphere, radius: 0.5",
        "box, size: [2, 0.4, 0.8]",
        "cylinder, radius: 0.6, height: 0.5",
        "capsule, radius: 0.3, height: 2",
        "box, size: [1, 1, 1], offset: [0.5, -0.3, 0.2]",
        "union, parts: [{shape: point, offset: [-1, 0, 0]}, {shape: point, offset: [1, 1, 0]}]"};
    const char *shape = shapes[random_bits(seed) % TL_COUNT(shapes)];
    tl_vec3 pos = random_vector(seed, spread), axis = random_vector(seed, 1);
    char turn[80];
    if (random_bits(seed) % 3)
        snprintf(turn, sizeof turn, "yaw: %f", axis.x * 180);
    else
        snprintf(turn, sizeof turn, "rot: [%f, %f, %f, 0.5]", axis.x, axis.y, axis.z);
    SUBMIT("op: spawn, %s, pos: [%f, %f, %f], %s, scale: %f, shape: %s", keys, pos.x, pos.y, pos.z,
           turn, scale, shape);
}

static const tl_entity_motion *walk_as_group(const char *name, tl_vec3 to, double yaw)
{
    tl_entity_id id = tl_world_find(world, name);
    for (int tick = 0; tick < 2; tick++) {
        ck_assert_int_eq(tl_world_move(world, id, to, &yaw, NULL), TL_OK);
        run_ticks(1);
    }
    const tl_entity_motion *root = &world->entities.motions.items[id.slot];
    ck_assert_int_eq(root->role, TL_GROUP_ROOT);
    return root;
}

static bool keeps_its_side(uint64_t *seed, const char *name, const tl_entity *trigger,
                           double clearance)
{
    const tl_entity *entity = tl_peek_named(world, name);
    const tl_body zone = {&trigger->shape, tl_pose_of(world, trigger)};
    tl_body part = {&entity->shape, tl_pose_of(world, entity)};
    if (clearance >= 0)
        return clearance == 0 ||
               tl_distance(&zone, &part) >=
                   clearance + tl_largest_exit_margin(&tl_trigger_of(trigger)->sensor);
    tl_vec3 start = part.pose.pos;
    for (int i = 0; i < 20; i++) {
        tl_vec3 way = random_vector(seed, 1);
        part.pose.pos = tl_add(start, tl_scale(way, clearance / tl_length(way)));
        if (tl_distance(&zone, &part) > 0)
            return false;
    }
    return true;
}

START_TEST(a_groups_clearance_holds_for_each_of_its_parts)
{
    static const char *const parts[] = {"arm", "hand", "leg"};
    uint64_t seed = 5000;
    int outside = 0, inside = 0;
    for (int round = 0; round < 40; round++) {
        create_world(_i == TL_UP_Y ? "settings: {up: y}" : "settings: {up: z}");
        SUBMIT("op: spawn, name: ann, pos: [0, 0, 0]");
        spawn_random(&seed, "name: arm, parent: ann", 0.7, 1);
        spawn_random(&seed, "name: hand, parent: arm", 0.7, 0.5);
        spawn_random(&seed, "name: leg, parent: ann", 0.7, 1);
        spawn_random(&seed, "name: zone, trigger: {exit_margin: 0.2}", 0, round % 2 ? 2 : 20);
        for (int place = 0; place < 15; place++) {
            tl_vec3 to = random_vector(&seed, 7);
            const tl_entity_motion *root = walk_as_group("ann", to, random_between(&seed, 0, 360));
            const tl_entity *zone = tl_peek_named(world, "zone");
            double clearance = tl_group_clearance(world, root, zone, TL_VOLUME_TRIGGER);
            outside += clearance > 0;
            inside += clearance < 0;
            for (size_t i = 0; i < TL_COUNT(parts); i++)
                ck_assert_msg(keeps_its_side(&seed, parts[i], zone, clearance),
                              "round %d: %s has less than %g", round, parts[i], clearance);
        }
        destroy_world();
    }
    ck_assert_int_gt(outside, 200);
    ck_assert_int_gt(inside, 10);
}
END_TEST

START_TEST(a_member_that_is_an_object_of_its_own_enters_its_groups_trigger)
{
    create_world("entities:\n"
                 "- {name: cart, static: false, children: [{name: bay, shape: sphere, radius: 1, "
                 "trigger: {}}, {name: crate, root: true, pos: [1.5, 0, 0], shape: point}]}\n");
    for (int tick = 1; tick <= 60; tick++) {
        move_to("cart", 0.2 * tick, 0, 0);
        run_ticks(1);
    }
    ck_assert_int_eq(tl_motion_of(world, tl_peek_named(world, "cart"))->role, TL_GROUP_ROOT);
    move_to("cart/crate", 0.9, 0, 0);
    run_ticks(1);
    EXPECT("61 enter cart/bay cart/crate");
    destroy_world();
}
END_TEST

START_TEST(a_trigger_that_has_moved_to_the_same_place_is_still_entered)
{
    create_world("entities:\n"
                 "- {name: ann, static: false, pos: [-3.1, 0, 0], shape: point}\n"
                 "- {name: cart, static: false, children: [{name: bay, shape: sphere, radius: 1, "
                 "trigger: {}}]}\n");
    for (int tick = 1; tick <= 12; tick++) {
        if (tick == 4)
            move_to("cart", 0, 0, 0);
        move_to("ann", -3.1 + 0.2 * tick, 0, 0);
        run_ticks(1);
    }
    EXPECT("11 enter cart/bay ann");
    destroy_world();
}
END_TEST

START_TEST(a_target_that_has_moved_to_the_same_place_is_seen_to_move_later)
{
    create_world("entities:\n"
                 "- {name: ann, interactor: {area: {shape: sphere, radius: 9}, max_angle: 45}}\n"
                 "- {name: crate, static: false, pos: [0, 0, 3], interactable: {},\n"
                 "   children: [{name: lid, shape: sphere, radius: 0.2}]}\n");
    run_ticks(3);
    move_to("crate", 0, 0, 3);
    run_ticks(1);
    move_to("crate", 3, 0, -3);
    run_ticks(1);
    EXPECT("1 focus crate ann; 5 unfocus crate ann left");
    destroy_world();
}
END_TEST

START_TEST(a_reload_that_changes_the_up_axis_keeps_a_groups_rotation)
{
    static const char *const files[] = {"settings: {up: y}", "settings: {up: z}"};
    create_world(files[0]);
    SUBMIT("op: spawn, name: plank, pos: [0, 0, 0], shape: box, size: [1, 2, 3]");
    walk_as_group("plank", (tl_vec3){1, 0, 0}, 60);

    tl_arena *arena = tl_arena_create(NULL);
    tl_value levels[2];
    for (int i = 0; i < 2; i++)
        tl_world_file_read(arena, files[i], strlen(files[i]), NULL, &levels[i], NULL);
    tl_revision *revision;
    ck_assert_int_eq(
        tl_revision_create(&(tl_revision_def){&levels[0], .after = &levels[1]}, &revision, NULL),
        TL_OK);
    ck_assert_int_eq(tl_world_reload(world, revision, NULL), TL_OK);
    tl_quat rot = tl_pose_of(world, tl_peek_named(world, "plank")).rot;
    ck_assert(tl_quat_equal(rot, tl_quat_from_yaw(60, TL_UP_Y)));
    tl_revision_destroy(revision);
    tl_arena_destroy(arena);
    destroy_world();
}
END_TEST

START_TEST(a_move_before_the_rooms_first_action_begins_no_pose_history)
{
    create_world("entities: []");
    SUBMIT("op: spawn, name: plank, pos: [0, 0, 0], shape: box, size: [1, 2, 3]");
    walk_as_group("plank", (tl_vec3){1, 0, 0}, 60);
    SUBMIT("op: move, entity: plank, yaw: 70");
    SUBMIT("op: spawn, name: gun, actions: {fire: {do: [{op: emit, name: bang}]}}");
    run_ticks(1);
    ck_assert_ptr_null(tl_pose_history_of(world, tl_peek_named(world, "plank")));
    destroy_world();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_reload_that_changes_the_up_axis_keeps_a_groups_rotation);
    tcase_add_test(tests, a_move_before_the_rooms_first_action_begins_no_pose_history);
    tcase_add_loop_test(tests, a_groups_clearance_holds_for_each_of_its_parts, TL_UP_Y,
                        TL_UP_Z + 1);
    tcase_add_test(tests, a_member_that_is_an_object_of_its_own_enters_its_groups_trigger);
    tcase_add_test(tests, a_trigger_that_has_moved_to_the_same_place_is_still_entered);
    tcase_add_test(tests, a_target_that_has_moved_to_the_same_place_is_seen_to_move_later);
}
