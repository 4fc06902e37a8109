/* `why` says what a press would do, and asking changes nothing. */
#include "framework/property.h"

#include "schema/events.h"
#include <inttypes.h>

/* ann is a player, and may have a second interactor in her hand. bob is a backend's. */
static const rule rules[] = {
    {"pos", "[<-2.0..2.0>, <0|0|0|<-3.0..3.0>>, <-2.0..2.0>]"},
    {"item", "<a|b|c>"},
    {"time", "<0.2|0.5|3>"},
    {"when", "<world.open|not world.open|object.tags.vip|world.missing.field|[object.tags.vip, "
             "world.open]>"},
    {"interactor", "interactor: {id: <0..1>, area: {shape: sphere, radius: <2..4>}, "
                   "<20% max_angle: 80, ><30% single_focus: false, ><10% tags: [loot], >}"},
    {"interactable",
     "interactable: {<15% interactor_id: 1, ><10% single_use: true, ><15% once_per_object: true, >"
     "<45% cooldown: @time, ><40% hold: @time, ><10% delay: @time, ><40% when: @when, >"
     "<20% focus_when: @when, >}"},
    {"keys", "pos: @pos, <50% tags: [loot], >@interactable, "
             "<shape: sphere, radius: 0.3|shape: point|children: [{name: lid, @ball}]>"},
    {"actor", "<player: ann|entity: bob>"},
    {"line", "<op: interact, @actor, target: @item|op: interact, @actor, target: @item"
             "|op: interact, @actor, target: @item|op: release, @actor"
             "|op: teleport, entity: <ann|bob>, pos: @pos, @yaw|op: drop, @actor, target: @item"
             "|op: set, entity: $world, var: open, value: <true|false>"
             "|op: <tag|untag>, entity: <ann|bob>, tag: vip"
             "|op: <disable|enable|enable|enable|restart>, entity: @item>"},
    {NULL, NULL}};

static test_case generate(generator *gen)
{
    gen->rules = rules;
    test_case input = {
        generate_value(gen, "{settings: {tick_rate: 10}, prefabs: {player: {shape: point, "
                            "<@interactor|@interactor, children: [{name: hand, @interactor}]"
                            "|children: [{name: hand, pos: @near, @interactor}]>}}, entities: ["
                            "{name: a, @keys}, {name: b, @keys}, {name: c, @keys}, "
                            "{name: bob, static: false, pos: @pos, shape: point, @interactor}, "
                            "<50%% {name: wall, shape: box, size: [0.1, 9, 2], solid: true}>]}"),
        .ticks = generate_value(gen, "[[{op: join, player: ann, as: {name: ann, pos: @pos}}]]")};
    for (int tick = 0; tick < 20; tick++)
        tl_list_add(gen->arena, &input.ticks,
                    generate_value(gen, "[<80%% {@line}, ><50%% {@line}, >]"));
    return input;
}

static const char *const actors[] = {"ann", "bob"}, *const targets[] = {"a", "b", "c"};

static tl_value saved_state(fixture *fix)
{
    tl_value saved;
    if (tl_world_save(fix->world, fix->arena, &saved, NULL) != TL_OK)
        fail_case("the world cannot be saved");
    return saved;
}

/* Runs the line as the only command of a tick, in a copy of the saved world. */
static void run_in_copy(fixture *copy, const test_case *input, const tl_value *saved, tl_value line)
{
    *copy = (fixture){.arena = tl_arena_create(NULL)};
    tl_world_def def = {.level = &input->world, .saved = saved};
    if (tl_world_create(&def, &copy->world, NULL) != TL_OK)
        fail_case("the saved world does not load");
    if (fixture_submit(copy, &line) != TL_OK)
        discard_case(); /* shrinking has removed an entity or a component */
    fixture_step(copy);
}

static tl_value question(tl_arena *arena, const char *entity, const char *object)
{
    return TL_MAP_OF(arena, {"op", tl_text("why")}, {"entity", tl_text(entity)},
                     {"object", tl_text(object)}, {"ref", tl_text("probe")});
}

static const tl_event *reply_to_probe(const fixture *fix)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++)
        if (same(tl_as_text(event->ref), "probe"))
            return event;
    fail_case("there is no reply");
}

static bool have_same(const tl_value *a, const tl_value *b, const char *key)
{
    const tl_value *left = tl_get(a, key), *right = tl_get(b, key);
    return left && right ? tl_value_equal(left, right) : left == right;
}

static void compare(const tl_value *verdict, const tl_event *reply, tl_arena *arena)
{
    tl_value real = tl_event_to_value(arena, reply);
    if (tl_get_flag(verdict, "accepted") != (reply->kind == TL_EVENT_OK))
        fail_case("tick %" PRIu64 ": why is wrong about a press that gets `%s`", reply->tick,
                  tl_event_kind_name(reply->kind));
    static const char *const keys[] = {"reason", "condition", "seconds", "by", "interactor"};
    for (size_t i = 0; i < TL_COUNT(keys) && reply->kind == TL_EVENT_DENIED; i++)
        if (!have_same(verdict, &real, keys[i]))
            fail_case("tick %" PRIu64 ": why and denied differ in `%s`", reply->tick, keys[i]);
    tallies[0] |= UINT64_C(1) << reply->reason;
}

static void probe(fixture *fix, const test_case *input, const char *actor, const char *target)
{
    tl_value saved = saved_state(fix);
    bool swaps = tl_world_tick(fix->world) % 4 < 2;
    fixture asked, pressed;
    run_in_copy(&asked, input, &saved,
                question(fix->arena, swaps ? target : actor, swaps ? actor : target));
    run_in_copy(&pressed, input, &saved,
                TL_MAP_OF(fix->arena, {"op", tl_text("interact")}, {"target", tl_text(target)},
                          {same(actor, "ann") ? "player" : "entity", tl_text(actor)},
                          {"ref", tl_text("probe")}));
    /* The press comes early in the tick and the answer last, so nothing may happen in between. */
    if (tl_world_seq(asked.world) == tl_world_seq(fix->world)) {
        compare(tl_get(reply_to_probe(&asked)->details, "press"), reply_to_probe(&pressed),
                fix->arena);
        count_checked(1);
    }
    fixture_close(&asked);
    fixture_close(&pressed);
}

static void check_verdicts(const test_case *input)
{
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick)
            fixture_submit(&fix, line);
        fixture_step(&fix);
        uint64_t turn = tl_world_tick(fix.world);
        probe(&fix, input, actors[turn % 2], targets[turn % 3]);
    }
    fixture_close(&fix);
}

START_TEST(why_gives_the_verdict_of_a_real_press)
{
    ck_assert_uint_gt(check_property(generate, check_verdicts, 60), 800);
    const tl_reason all[] = {TL_REASON_NONE,         TL_REASON_DISABLED, TL_REASON_USED,
                             TL_REASON_OUT_OF_RANGE, TL_REASON_BLOCKED,  TL_REASON_WRONG_INTERACTOR,
                             TL_REASON_BUSY,         TL_REASON_COOLDOWN, TL_REASON_CONDITION};
    for (size_t i = 0; i < TL_COUNT(all); i++)
        ck_assert_msg(tallies[0] >> all[i] & 1, "no case had %s", tl_reason_name(all[i]));
}
END_TEST

static bool is_no_answer(const tl_event *event, const tl_route *route)
{
    (void)route;
    return !same(tl_as_text(event->ref), "probe");
}

static void check_asking_is_harmless(const test_case *input)
{
    fixture plain, asked;
    fixture_open(&plain, input, (tl_workers){0});
    fixture_open(&asked, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            fixture_submit(&plain, line);
            fixture_submit(&asked, line);
        }
        for (size_t i = 0; i < TL_COUNT(actors) * TL_COUNT(targets); i++) {
            tl_value line = question(asked.arena, targets[i % 3], actors[i % 2]);
            count_checked(fixture_submit(&asked, &line) == TL_OK);
        }
        fixture_step(&plain);
        fixture_step(&asked);
        tl_value state = saved_state(&plain), state_if_asked = saved_state(&asked);
        if (fixture_digest(&plain, NULL) != fixture_digest(&asked, is_no_answer) ||
            !tl_value_equal(&state, &state_if_asked))
            fail_case("asking changes tick %" PRIu64, tl_world_tick(plain.world));
    }
    fixture_close(&plain);
    fixture_close(&asked);
}

START_TEST(asking_changes_no_event_and_no_state)
{
    ck_assert_uint_gt(check_property(generate, check_asking_is_harmless, 30), 3000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, why_gives_the_verdict_of_a_real_press);
    tcase_add_test(tests, asking_changes_no_event_and_no_state);
}
