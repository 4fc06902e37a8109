/* A player gains nothing by what it claims in a press or an `act`: a tick, a rate or an actor. */
#include "world/fixture.h"

#include <string.h>

static const tl_sender eve = {.id = 1, .player = "eve"}, bob = {.id = 2, .player = "bob"};

/* The rat is in reach and in the line of fire until the end of tick 10, and then runs off. */
static const char *const world_file =
    "settings: {tick_rate: 10, max_rewind: 0.5}\n"
    "prefabs:\n"
    "  player:\n"
    "    shape: point\n"
    "    interactor: {area: {shape: sphere, radius: 2}}\n"
    "    actions:\n"
    "      wave: {cooldown: 1}\n"
    "      fire: {do: {op: sweep, name: bullet, range: 9, on_hit: {op: emit, name: ouch}}}\n"
    "entities:\n"
    "- {name: rat, static: false, pos: [0, 0, 1], shape: sphere, radius: 0.5, interactable: {}}\n";

static void join(const tl_sender *player, double x)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value fields =
        TL_MAP_OF(arena, {"name", tl_text(player->player)}, {"account", tl_text(player->player)},
                  {"pos", tl_vector(arena, (tl_vec3){x, 0, 0})});
    ck_assert_int_eq(tl_world_join(world, &fields, player->id, NULL), TL_OK);
    tl_arena_destroy(arena);
}

static void begin(void)
{
    create_world(world_file);
    join(&eve, 0);
    join(&bob, -9);
    run_ticks(10);
}

static int step_and_count(tl_event_kind kind)
{
    run_ticks(1);
    int count = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        count += event->kind == kind;
    return count;
}

static const struct claim {
    const char *seen_tick;
    int good_ticks; /* in which the rat can still be reached, after the one in which it left */
} claims[] = {{"10", 4},   {"0", 4},  {"1e-300", 4},     {"9.999", 4}, {"11", 0},
              {"1000", 0}, {"-1", 0}, {"4294967306", 0}, {"1e300", 0}, {"9223372036854775807", 0}};

static int count_reaching_ticks(const char *command, const char *seen_tick, tl_event_kind success)
{
    begin();
    move_to("rat", 900, 0, 1);
    run_ticks(1);
    int count = 0;
    for (int tick = 0; tick < 30; tick++) {
        submit_as(&eve, "%s, seen_tick: %s", command, seen_tick);
        count += step_and_count(success);
    }
    destroy_world();
    return count;
}

START_TEST(no_seen_tick_reaches_further_back_than_max_rewind)
{
    const struct claim *claim = &claims[_i];
    ck_assert_int_eq(
        count_reaching_ticks("op: interact, target: rat", claim->seen_tick, TL_EVENT_INTERACT),
        claim->good_ticks);
    ck_assert_int_eq(count_reaching_ticks("op: interact", claim->seen_tick, TL_EVENT_INTERACT),
                     claim->good_ticks);
    ck_assert_int_eq(count_reaching_ticks("op: act, name: fire", claim->seen_tick, TL_EVENT_HIT),
                     claim->good_ticks);
}
END_TEST

static void send_plainly(void)
{
    submit_as(&eve, "op: act, name: wave");
}

static void claim_other_ticks(void)
{
    submit_as(&eve, "op: act, name: wave, seen_tick: 0");
    submit_as(&eve, "op: act, name: wave, seen_tick: 1e9");
}

static void send_between_moves(void)
{
    submit_as(&eve, "op: act, name: wave, pos: [0.1, 0, 0], epoch: 999");
    submit_as(&eve, "op: act, name: wave, pos: [0, 0, 0], epoch: 999");
}

static void send_between_other_actions(void)
{
    submit_as(&eve, "op: act, name: fire, dir: [0, 1, 0]");
    send_plainly();
}

static void rejoin_first(void)
{
    ck_assert_int_eq(tl_world_disconnect(world, eve.id), TL_OK);
    join(&eve, 0);
    send_plainly();
}

static void (*const floods[])(void) = {send_plainly, claim_other_ticks, send_between_moves,
                                       send_between_other_actions, rejoin_first};

START_TEST(an_action_happens_once_in_its_cooldown)
{
    begin();
    for (int tick = 0; tick < 35; tick++) {
        floods[_i]();
        send_plainly();
        run_ticks(1);
        int waves = 0;
        const tl_event *event;
        for (size_t i = 0; (event = tl_world_event(world, i)); i++)
            waves += event->kind == TL_EVENT_ACT && strcmp(event->name, "wave") == 0;
        ck_assert_msg(waves == (tick % 10 == 0), "%d waves after %d ticks", waves, tick);
    }
    destroy_world();
}
END_TEST

START_TEST(a_player_cannot_act_for_another)
{
    begin();
    SUBMIT("op: attach, entity: eve, to: bob, mode: seat");
    ck_assert_int_eq(submit_as(&eve, "op: act, name: wave, entity: bob"), TL_ERR_FORBIDDEN);
    ck_assert_int_eq(step_and_count(TL_EVENT_ACT), 0);
    ck_assert_int_eq(submit_as(&bob, "op: act, name: wave, entity: bob"), TL_OK);
    ck_assert_int_eq(step_and_count(TL_EVENT_ACT), 1);
    destroy_world();
}
END_TEST

START_TEST(a_player_cannot_send_what_only_an_action_or_a_backend_may)
{
    static const char *const commands[] = {
        "op: sweep, name: bullet, from: [0, 0, 0], to: [0, 0, 9]",
        "op: attach, entity: eve, to: rat, mode: drive", "op: detach, entity: eve",
        "op: configure, entity: eve, motion: {path: [[99, 0, 0]], speed: 999}",
        "op: configure, entity: eve, actions: {wave: {cooldown: 0}}"};
    begin();
    for (size_t i = 0; i < TL_COUNT(commands); i++) {
        ck_assert_int_eq(submit_as(&eve, "%s", commands[i]), TL_ERR_FORBIDDEN);
        SUBMIT("%s", commands[i]);
    }
    destroy_world();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_seen_tick_reaches_further_back_than_max_rewind, 0,
                        TL_COUNT(claims));
    tcase_add_loop_test(tests, an_action_happens_once_in_its_cooldown, 0, TL_COUNT(floods));
    tcase_add_test(tests, a_player_cannot_act_for_another);
    tcase_add_test(tests, a_player_cannot_send_what_only_an_action_or_a_backend_may);
}
