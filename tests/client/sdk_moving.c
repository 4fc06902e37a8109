/* Motions, rides and `seen_tick`, with events that a real server cannot be made to send on cue. The
 * tests in tests/sdks compare the same features with a real server. */
#include "client/fake_server.h"
#include "support/suite.h"

#include "sdk/internal.h"
#include <stdio.h>

/* At this rate, the clock stays at the last event's tick for as long as a test runs. */
#define SLOW "'tick_rate':0.000001"
#define SPINS "'motion':{" SLOW ",'spin':1}"

static void join(const char *rate)
{
    char events[256];
    fake_server_start((tl_client_def){.pos = &(tl_vec3){0}, .reconnect_ms = -1});
    server_receives();
    snprintf(events, sizeof events,
             "{'ev':'welcome','tick':100,'entity':'ann','pos':[0,0,0],%s},"
             "{'ev':'spawned','tick':100,'entity':'ann','pos':[0,0,0]}",
             rate);
    server_sends_and_waits(events);
}

static void subscribe_to_positions(void)
{
    tl_member fields[] = {{tl_text("op"), tl_text("subscribe")}, {tl_text("positions"), tl_int(9)}};
    tl_client_send(client, &(tl_value){.kind = TL_MAP, .size = 2, .members = fields}, NULL);
    server_receives();
}

static void assert_at(const char *name, tl_vec3 expected)
{
    tl_vec3 pos = tl_client_find_visible(client, name)->pos;
    ck_assert_msg(tl_point_distance(pos, expected) < 1e-9, "%s is at %g, %g, %g", name, pos.x,
                  pos.y, pos.z);
}

static tl_trajectory read_trajectory(tl_arena *arena, const char *json)
{
    tl_value *motion = tl_arena_alloc(arena, sizeof *motion);
    ck_assert_int_eq(tl_json_read(arena, json, strlen(json), motion, NULL), TL_OK);
    tl_trajectory trajectory;
    ck_assert(tl_trajectory_read(motion, false, &trajectory));
    return trajectory;
}

#define PATROL(repeat)                                                                             \
    "{\"tick_rate\":30,\"pos\":[9,9,9],\"path\":[[0,0,0],[0,3,0],[4,3,1],[4,3,1]],\"speed\":7,"    \
    "\"wait\":[0.1,0,0.4,0],\"next\":1,\"departs\":5,\"yaw\":20,\"repeat\":\"" repeat "\"}"

START_TEST(skipping_laps_gives_the_same_pose_as_following_them)
{
    const char *const motions[] = {PATROL("loop"), PATROL("bounce"), PATROL("once")};
    tl_arena *arena = tl_arena_create(NULL);
    const tl_trajectory skipping = read_trajectory(arena, motions[_i]);
    tl_trajectory following = skipping;
    for (int step = 0; step < 3000; step++) {
        double tick = step * 3.7;
        tl_transform near = {.rot.w = 1}, far = near;
        tl_trajectory_seek(&following, tick);
        tl_trajectory_apply(&following, tick, &near);
        tl_trajectory_apply(&skipping, tick, &far);
        ck_assert_double_lt(tl_point_distance(near.pos, far.pos), 1e-6);
        ck_assert_double_lt(tl_point_distance(tl_rotation_forward(near.rot, false),
                                              tl_rotation_forward(far.rot, false)),
                            1e-6);
    }
    tl_transform start = {0};
    tl_trajectory_apply(&following, 0, &start);
    ck_assert_double_eq(start.pos.x, 9);
    tl_arena_destroy(arena);
}
END_TEST

/* The suite's time limit and the sanitizers are the other checks. */
START_TEST(a_motion_that_makes_no_sense_does_no_harm)
{
    static const char *const motions[] = {
        "7",
        "{'tick_rate':-1,'spin':5}",
        "{'tick_rate':30,'path':[],'speed':1}",
        "{'tick_rate':30,'path':[[1,0,0]],'speed':0}",
        "{'tick_rate':30,'path':[[1,0,0]],'speed':1,'next':1e99}",
        "{'tick_rate':30,'path':[[0,0,0]],'speed':1,'repeat':'bounce','backward':true}",
        "{'tick_rate':30,'path':[[0,0,0],[0,0,0]],'speed':1,'repeat':'loop','backward':true}",
        "{'tick_rate':30,'path':[3,'a'],'speed':1e308,'repeat':'bounce','wait':[-5],'yaw':[]}",
        "{'tick_rate':30,'scale_from':[1,1,1],'scale_to':2,'rot':[1]}",
    };
    char event[512];
    join("'tick_rate':30");
    snprintf(event, sizeof event, "{'ev':'appeared','entity':'odd','pos':[0,0,0],'motion':%s}",
             motions[_i]);
    server_sends_and_waits(event);
    tl_client_pose pose;
    ck_assert(tl_client_pose_at(client, "odd", 1e300, &pose));
    ck_assert(pose.pos.x == 0 && pose.rot[3] == 1 && pose.scale.x == 1);
    ck_assert(!tl_client_pose_at(client, "odd", NAN, &pose));
    fake_server_stop();
}
END_TEST

START_TEST(a_rider_stays_on_its_carrier_in_whatever_order_reports_come)
{
    join(SLOW);
    server_sends_and_waits(
        "{'ev':'appeared','tick':1,'entity':'car','pos':[0,0,0]},"
        "{'ev':'appeared','tick':1,'entity':'bob','pos':[7,7,7]},"
        "{'ev':'moved','tick':3,'entity':'bob','pos':[3,0,2],'local_pos':[0,0,2]},"
        "{'ev':'attached','tick':2,'entity':'bob','carrier':'car','mode':'walk','pos':[2,0,1],"
        "'local_pos':[0,0,1]},{'ev':'moved','tick':4,'entity':'car','pos':[4,0,0],'yaw':90}");
    assert_at("bob", (tl_vec3){6, 0, 0});
    ck_assert_double_eq(tl_client_find_visible(client, "bob")->pose_tick, 4);

    server_sends_and_waits("{'ev':'disappeared','entity':'car'}");
    assert_at("bob", (tl_vec3){6, 0, 0});
    server_sends_and_waits(
        "{'ev':'moved','tick':5,'entity':'bob','pos':[8,0,0],'local_pos':[0,0,2]}");
    assert_at("bob", (tl_vec3){8, 0, 0});

    server_sends_and_waits("{'ev':'appeared','tick':6,'entity':'car','pos':[0,0,0],'carrier':'bob',"
                           "'mode':'seat','local_pos':[0,0,0]}");
    ck_assert_str_eq(tl_client_find_visible(client, "car")->carrier, "bob"); /* a cycle */
    fake_server_stop();
}
END_TEST

START_TEST(each_mode_sends_its_own_kind_of_move)
{
    join(SLOW);
    server_sends_and_waits("{'ev':'attached','entity':'ann','mode':'seat','epoch':1,'pos':[5,0,0],"
                           "'local_pos':[1,0,0],'local_yaw':10}");
    tl_client_move(client, (tl_vec3){9, 9, 9}, NULL, NULL);
    tl_client_move(client, (tl_vec3){9, 9, 9}, &(double){30}, NULL);
    ck_assert_str_eq(server_receives(), "1 unreliable {'op':'move','yaw':30,'epoch':1}");
    ck_assert_str_eq(server_receives(), "1 reliable {'op':'move','yaw':30,'epoch':1}");
    tl_client_act(client, "wave", &(tl_vec3){0, 1, 0}, &(double){2.5}, NULL);
    ck_assert_str_eq(server_receives(), "0 reliable {'op':'act','name':'wave','dir':[0,1,0],"
                                        "'yaw':30,'epoch':1,'seen_tick':2.5}");

    /* The trail starts at the new place, so a move straight on has no corner. */
    server_sends_and_waits("{'ev':'attached','entity':'ann','mode':'drive','epoch':2,'pos':[5,0,0],"
                           "'local_pos':[1,0,0],'carrier_pos':[4,0,0],'carrier_yaw':45}");
    ck_assert(tl_client_get_ride(client)->pos.x == 4 && tl_client_get_ride(client)->yaw == 45);
    tl_client_move(client, (tl_vec3){4, 0, 1}, NULL, NULL);
    ck_assert_str_eq(server_receives(), "1 unreliable [4,0,1,null,2,1]");

    server_sends_and_waits("{'ev':'despawned','entity':'ann'}");
    ck_assert_int_eq(tl_client_get_ride(client)->mode, TL_CLIENT_RIDE_NONE);
    ck_assert(!client->position_sync.has_position);
    fake_server_stop();
}
END_TEST

START_TEST(a_yaw_that_was_in_flight_does_not_turn_a_new_passenger)
{
    join(SLOW);
    tl_client_move(client, (tl_vec3){0}, &(double){77}, NULL);
    server_receives();
    server_receives();
    server_sends_and_waits("{'ev':'attached','entity':'ann','mode':'seat','local_yaw':10}");
    ck_assert_str_eq(server_receives(), "1 reliable {'op':'move','yaw':10}");
    fake_server_stop();
}
END_TEST

START_TEST(a_riders_hello_has_its_place_in_the_world)
{
    static const struct {
        const char *mode;
        tl_vec3 expected;
    } cases[] = {{"seat", {50, 0, -1}}, {"walk", {53, 0, -2}}, {"drive", {3, 0, 3}}};
    char events[512];
    join(SLOW);
    snprintf(events, sizeof events,
             "{'ev':'appeared','entity':'car','pos':[50,0,0],'yaw':90},{'ev':'attached','tick':100,"
             "'entity':'ann','carrier':'car','mode':'%s','pos':[50,0,-1],'local_pos':[1,0,0]}",
             cases[_i].mode);
    server_sends_and_waits(events);
    tl_client_move(client, (tl_vec3){2, 0, 3}, NULL, NULL);
    enet_packet_destroy(tl_client_make_hello(client).packet);
    ck_assert_double_lt(tl_point_distance(client->position_sync.hello_pos, cases[_i].expected),
                        1e-9);
    fake_server_stop();
}
END_TEST

START_TEST(the_seen_tick_is_that_of_what_the_player_aims_at)
{
    join(SLOW);
    ck_assert_double_lt(tl_client_seen_tick(client, NULL), 0);
    subscribe_to_positions();
    server_sends_and_waits("{'ev':'appeared','tick':90,'entity':'rock','pos':[0,0,1]},"
                           "{'ev':'appeared','tick':90,'entity':'rat','pos':[9,0,0]," SPINS "},"
                           "{'ev':'appeared','tick':90,'entity':'bob','pos':[0,0,5]}");
    /* A report counts as recent for a second, so the clock needs a real rate. It must not advance.
     */
    client->clock.tick_rate = 5;
    client->known.view.tick = 100;
    tl_known_state_apply(
        &client->known, "ann",
        &(tl_event){TL_EVENT_MOVED, .tick = 97, .entity = "bob", .pos = {0, 0, 5}});
    double rat_tick = tl_client_find_visible(client, "rat")->pose_tick;
    ck_assert_double_eq_tol(rat_tick, 100, 1e-3);
    ck_assert_double_eq(tl_client_seen_tick(client, "bob"), 97);
    ck_assert_double_eq(tl_client_seen_tick(client, "rock"), 100);
    ck_assert_double_eq(tl_client_seen_tick(client, "scenery"), 100);
    ck_assert_double_eq(tl_client_seen_tick(client, NULL), 97);
    ck_assert_double_eq(tl_client_seen_tick_towards(client, NULL), 97);
    ck_assert_double_eq(tl_client_seen_tick_towards(client, &(tl_vec3){3, 0, 1}), rat_tick);
    tl_client_set_carrier(client, TL_CLIENT_RIDE_SEAT, "bob");
    ck_assert_double_eq(tl_client_seen_tick(client, "rock"), 97);
    tl_client_set_delay(client, 1, NULL);
    ck_assert_double_eq(tl_client_seen_tick(client, "bob"), 100);
    fake_server_stop();
}
END_TEST

START_TEST(a_motion_is_followed_by_hidden_pings_and_tells_of_a_new_tick_rate)
{
    join("'tick_rate':30");
    client->clock.sampled_at -= 5;
    run_for_a_moment();
    ck_assert_double_eq(client->pinged_at, 0);
    server_sends_and_waits("{'ev':'appeared','tick':100,'entity':'fan','pos':[0,0,0]," SPINS "}");
    ck_assert_double_eq(tl_client_tick_rate(client), 0.000001);
    client->clock.sampled_at -= 5;
    ck_assert_str_eq(server_receives(), "0 reliable {'op':'ping','ref':'$clock'}");

    server_sends("{'ev':'pong','tick':9000,'ref':'$clock'},{'ev':'emit'}");
    server_flushes();
    const tl_event *event;
    while (!(event = tl_client_poll(client)))
        continue;
    ck_assert_int_eq(event->kind, TL_EVENT_EMIT);
    ck_assert_ptr_null(tl_client_poll(client));
    ck_assert_double_eq_tol(tl_client_tick(client), 9000, 1e-3);
    ck_assert_double_eq(tl_client_find_visible(client, "fan")->pose_tick, tl_client_tick(client));
    fake_server_stop();
}
END_TEST

START_TEST(a_delay_is_taken_off_the_clock)
{
    join(SLOW);
    ck_assert_int_eq(tl_client_set_delay(client, NAN, NULL), TL_ERR_BAD_VALUE);
    ck_assert_int_eq(tl_client_set_delay(client, 0.5, NULL), TL_OK);
    server_sends_and_waits("{'ev':'appeared','entity':'fan','motion':{'tick_rate':30}}");
    ck_assert_double_eq(tl_client_tick(client), client->clock.tick - 15);
    fake_server_stop();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, skipping_laps_gives_the_same_pose_as_following_them, 0, 3);
    tcase_add_loop_test(tests, a_motion_that_makes_no_sense_does_no_harm, 0, 9);
    tcase_add_test(tests, a_rider_stays_on_its_carrier_in_whatever_order_reports_come);
    tcase_add_test(tests, each_mode_sends_its_own_kind_of_move);
    tcase_add_test(tests, a_yaw_that_was_in_flight_does_not_turn_a_new_passenger);
    tcase_add_loop_test(tests, a_riders_hello_has_its_place_in_the_world, 0, 3);
    tcase_add_test(tests, the_seen_tick_is_that_of_what_the_player_aims_at);
    tcase_add_test(tests, a_motion_is_followed_by_hidden_pings_and_tells_of_a_new_tick_rate);
    tcase_add_test(tests, a_delay_is_taken_off_the_clock);
}
