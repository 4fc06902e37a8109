/* Noninterference: two worlds have the same visible part and different hidden parts, and a player
 * who sees neither hidden part cannot tell the worlds apart, except by `seq`. */
#include "base/buffer.h"
#include "framework/property.h"

#include <inttypes.h>

/* The player p is on the team `east`, with q. The objects a, b, c and g come into its view and go.
 * The hidden x, y, z and the player s are unseen because of their audience or their distance. They
 * share the triggers and the lever with the others, but change nothing that is visible. */
static const rule rules[] = {
    {"pos", "[<-6.0..6.0>, 0, <<-6.0..6.0>|<-6.0..6.0>|<-25.0..25.0>>]"},
    {"far", "[<195.0..205.0>, 0, <-5.0..5.0>]"},
    {"time", "<0.1|0.2|0.5>"},
    {"seen", "<a|b|c|g>"},
    {"anyone", "<@seen|p|p|q>"},
    {"hidden", "<x|y|z>"},
    {"audience", "audience: <all|near|near|team|inside|actor|[near, team]>"},
    {"senses", "<40% stay: true, ><20% dwell: @time, ><20% exit_margin: 1, >"
               "<20% sweep_interval: @time, >"},
    {"motion", "motion: {<spin: 90|path: [@pos, [9, 0, 9]], speed: 20, repeat: bounce>}"},
    {"actions", "actions: {fire: {cooldown: 0.2, do: {op: emit, name: bang, entity: $self}}}"},
    {"keys", "@shape, <40% @audience, ><40% team: east, >vars: {score: 0}, "
             "<50% trigger: {@senses<20% @audience, ><10% once: true, >layers: [default], "
             "<30% on_enter: {op: add, entity: $self, var: score, value: 1}>}, >"
             "<30% controller: {}, ><30% interactor: {layers: [default], area: {@ball}}, >"
             "<40% interactable: {<30% single_use: true, ><20% hold: @time, >"
             "<20% @audience>}, ><30% children: [{name: k, pos: @near, @ball}]>"},
    {"visible_line",
     "<op: <move|move|move|teleport>, entity: @anyone, pos: @pos"
     "|op: move, entity: <p|q>, pos: @pos|op: move, entity: p, pos: @pos"
     "|op: <disable|enable|restart|reset|despawn>, entity: @seen"
     "|op: spawn, name: @seen, pos: @pos, @keys"
     "|op: attach, entity: @anyone, to: @seen, mode: <seat|walk|drive>|op: detach, entity: @anyone"
     "|player: <p|q>, op: act, name: fire"
     "|op: configure, entity: @seen, <@motion|motion: null|@audience|team: <east|null>|@ball>"
     "|op: <set|add>, entity: <@anyone|$world>, var: <score|ammo|gold>, value: <1..3>"
     "|op: tag, entity: @anyone, tag: lit|op: emit, name: hi, <50% entity: @anyone>"
     "|player: <p|p|q>, op: <interact|release|focus_next|interact, target: <@seen|lever>>"
     "|player: p, op: <interact|focus|unfocus|drop>, ref: 1, target: <@hidden|s|x/k|plaza/k>"
     "|op: join, player: q, as: {name: q, account: q, team: east, pos: @pos}"
     "|op: disconnect, player: q>"},

    {"secret_do", "[{op: <add, var: <score|plan>, value: 1|emit, name: boom|disable|despawn>, "
                  "entity: $self}, <50% {op: add, entity: $object, var: plan, value: 1}>]"},
    {"spying", "interactor: {layers: [secret, shared], area: {shape: sphere, radius: 5}}"},
    {"secret_keys", "@shape, layer: secret, vars: {score: <0..9>}, "
                    "<50% trigger: {@senses<20% audience: all, >on_enter: @secret_do}, >"
                    "<40% controller: {}, ><50% @spying, >"
                    "<40% interactable: {<50% single_use: true, ><30% auto: true>}, >"
                    "<30% children: [{name: k, layer: secret, @ball}]>"},
    {"hiding", "<audience: backend|audience: team, team: west|audience: team>"},
    {"hidden_keys", "<@hiding, pos: @pos|@hiding, pos: @pos|audience: <near|actor|inside>, "
                    "pos: @far>, static: false, @secret_keys"},
    {"hidden_line",
     "<op: spawn, name: @hidden, @hidden_keys|op: spawn, name: @hidden, @hidden_keys"
     "|op: configure, entity: @hidden, @hiding, <pos: @pos|@motion>"
     "|op: spawn, name: u, audience: backend, layer: secret, pos: @pos"
     "|op: attach, entity: <s|u>, to: <plaza|@hidden>, mode: <seat|walk>|op: detach, entity: <s|u>"
     "|player: s, op: act, name: fire"
     "|op: <move|teleport>, entity: <@hidden|s>, pos: @far"
     "|op: move, entity: s, pos: @pos|op: move, entity: s, pos: @pos"
     "|op: <despawn|disable|enable|restart|reset|interact>, entity: @hidden"
     "|op: <interact|focus>, force: true, entity: <@hidden|s>, target: <lever|@hidden>"
     "|op: set, entity: <@hidden|s>, var: <score|ammo|gold>, value: <1..9>"
     "|op: set, entity: <@anyone|$world>, var: plan, value: <1..9>"
     "|op: set, entity: <plaza|lever>, var: <ammo|gold>, value: <1..9>"
     "|op: <tag, tag: spy|emit, name: psst>, entity: <@hidden|s>"
     "|op: emit, name: psst, audience: backend, <50% entity: @anyone>"
     "|op: spawn, name: plaza/k, parent: plaza, audience: backend, layer: secret, trigger: {area: "
     "{@ball}}"
     "|op: despawn, entity: plaza/k"
     "|op: sweep, name: shot, audience: backend, layer: secret, from: @pos, to: @pos"
     "|op: join, player: s, as: {name: s, prefab: spy, team: west, pos: @pos}"
     "|op: disconnect, player: s>"},
    {NULL, NULL}};

/* An entity or a command with `only_in` belongs to the hidden part of that world. */
static test_case generate_two_worlds(generator *gen)
{
    gen->rules = rules;
    test_case input = {
        generate_value(gen,
                       "{settings: {tick_rate: 10, near_radius: <4|8>, <50%% @audience, >"
                       "public_vars: [score], team_vars: [ammo], actor_vars: [gold]}, prefabs: {"
                       "player: {@ball, @actions, max_speed: false, interactor: {area: {shape: "
                       "sphere, radius: 4}}}, "
                       "spy: {@ball, @actions, audience: team, layer: secret, @spying}}}"),
        .ticks = tl_list(), .keeps_keys = true};
    tl_value entities = tl_list();
    const char *const visible[] = {
        "{name: plaza, shape: box, size: [8, 8, 8], trigger: {@senses<30% @audience>}}",
        "{name: outpost, pos: [200, 0, 0], shape: sphere, radius: 4, trigger: {}, controller: {}}",
        "{name: lever, layer: shared, @ball, interactable: {}}",
        "{name: a, pos: @pos, static: false, @keys}",
        "{name: b, pos: @pos, static: false, @keys}",
        "{name: c, pos: @pos, @keys}"};
    for (size_t i = 0; i < TL_COUNT(visible); i++) {
        if (chance(gen, 50))
            tl_list_add(
                gen->arena, &entities,
                generate_value(gen, "{name: %c, only_in: %zu, @hidden_keys}", "xyz"[i / 2], i % 2));
        tl_list_add(gen->arena, &entities, generate_value(gen, "%s", visible[i]));
    }
    tl_map_add(gen->arena, &input.world, "entities", entities);
    for (int tick = 0; tick < 40; tick++) {
        tl_value lines = tl_list();
        for (uint32_t count = pick(gen, 12); count > 0; count--)
            tl_list_add(gen->arena, &lines,
                        generate_value(gen, "{<@visible_line|only_in: <0|1>, @hidden_line>}"));
        tl_list_add(gen->arena, &input.ticks, lines);
    }
    return input;
}

typedef struct run {
    fixture fix;
    tl_viewer *viewer;
    tl_buffer heard; /* in this tick, as lines of JSON */
} run;

static tl_value part_for(tl_arena *arena, const tl_value *list, int side)
{
    tl_value part = tl_list();
    EACH_ITEM (item, list)
        if (tl_as_number(tl_get(item, "only_in"), side) == side)
            tl_list_add(arena, &part, tl_map_without(arena, item, "only_in"));
    return part;
}

static void record(run *self, const tl_value *value)
{
    tl_value numberless = tl_map_without(self->fix.arena, value, "seq");
    tl_json_write(&self->heard, &numberless);
    tl_buffer_append(&self->heard, "\n", 1);
    count_checked(1);
}

static void hear(void *context, const tl_event *event, tl_viewer *const *viewers, uint32_t count)
{
    (void)viewers, (void)count;
    run *self = context;
    /* A trigger is not empty while a hidden object is in it, as docs/security.md says. */
    if (event->kind == TL_EVENT_EMPTY && same(event->trigger, "plaza"))
        return;
    tl_value value = tl_event_to_value(self->fix.arena, event);
    record(self, &value);
}

static uint64_t sender_of_p(void)
{
    return tl_hash("p", 1);
}

static void hear_reply(void *context, size_t index)
{
    run *self = context;
    const tl_event *event = tl_world_event(self->fix.world, index);
    if (!event->seq && tl_world_route(self->fix.world, index)->sender == sender_of_p())
        hear(self, event, NULL, 0);
}

/* The order of a report of positions means nothing, so they are summed. */
typedef struct report {
    const tl_world *world;
    uint64_t sum;
} report;

static void hear_move(void *context, tl_entity_id object)
{
    report *moved = context;
    tl_entity_location location;
    ck_assert(tl_world_locate(moved->world, object, &location));
    moved->sum += tl_hash_text(location.name) ^ tl_hash(&location.pos, sizeof location.pos);
}

/* Checks a player's command as the server does. */
static void submit(run *self, const tl_value *line)
{
    const char *target = tl_get_text(line, "target");
    tl_error err;
    tl_status status = same(tl_get_text(line, "player"), "p") && target
                           ? tl_viewer_check_name(self->fix.world, self->viewer, target, &err)
                           : TL_OK;
    if (status == TL_OK)
        fixture_submit(&self->fix, line);
    else
        tl_world_refuse(self->fix.world, sender_of_p(), tl_get(line, "ref"), status, err.message);
}

static void record_snapshot(run *self)
{
    tl_viewer *viewer = tl_viewer_create(self->fix.world, &(tl_viewer_def){.name = "p"});
    tl_value snapshot = tl_world_snapshot(self->fix.world, self->fix.arena, viewer);
    record(self, &snapshot);
    tl_viewer_destroy(self->fix.world, viewer);
}

static void start_run(run *self, const test_case *input, int side, tl_arena *arena)
{
    test_case own = *input;
    own.world = tl_map_with(arena, &input->world, "entities",
                            part_for(arena, tl_get(&input->world, "entities"), side));
    *self = (run){0};
    fixture_open(&self->fix, &own, (tl_workers){0});
    tl_vec3 start = {5, 0, 5};
    self->viewer = tl_viewer_create(
        self->fix.world, &(tl_viewer_def){"p", .is_joining = true, .pos = &start, .team = "east"});
    tl_value snapshot = tl_world_snapshot(self->fix.world, arena, self->viewer);
    record(self, &snapshot);
    tl_value fields = TL_MAP_OF(arena, {"name", tl_text("p")}, {"team", tl_text("east")},
                                {"pos", tl_vector(arena, start)});
    ck_assert_int_eq(tl_world_join(self->fix.world, &fields, sender_of_p(), NULL), TL_OK);
}

static void play_tick(run *self, const tl_value *lines)
{
    tl_world *world = self->fix.world;
    EACH_ITEM (line, lines)
        submit(self, line);
    fixture_step(&self->fix);
    if (tl_world_route_events(world, &(tl_event_sink){hear, hear_reply, self, UINT64_MAX}) != TL_OK)
        fail_case("the events were not routed");
    report moved = {world, 0};
    tl_world_each_moved(world, self->viewer, tl_world_tick(world) - 1, hear_move, &moved);
    tl_value sum = TL_MAP_OF(self->fix.arena, {"moved", tl_int((int64_t)(moved.sum / 2))});
    record(self, &sum);
    record_snapshot(self);
    tl_buffer_append(&self->heard, "", 1);
}

static void compare_what_was_heard(run runs[2])
{
    const char *one = (const char *)runs[0].heard.bytes, *other = (const char *)runs[1].heard.bytes;
    for (size_t size; *one || *other; one += size + 1, other += size + 1) {
        size = strcspn(one, "\n");
        if (strncmp(one, other, size + 1) != 0)
            fail_case("tick %" PRIu64 ": p hears\n%.*s\nor\n%.*s", tl_world_tick(runs->fix.world),
                      (int)size, one, (int)strcspn(other, "\n"), other);
    }
    for (int side = 0; side < 2; side++)
        tl_buffer_release(&runs[side].heard);
}

static void check_noninterference(const test_case *input)
{
    tl_arena *arena = tl_arena_create(NULL);
    run runs[2];
    for (int side = 0; side < 2; side++)
        start_run(&runs[side], input, side, arena);
    EACH_ITEM (tick, &input->ticks) {
        for (int side = 0; side < 2; side++) {
            tl_value lines = part_for(arena, tick, side);
            play_tick(&runs[side], &lines);
        }
        compare_what_was_heard(runs);
    }
    for (int side = 0; side < 2; side++)
        fixture_close(&runs[side].fix);
}

START_TEST(hidden_parts_change_nothing_but_seq)
{
    ck_assert_uint_gt(check_property(generate_two_worlds, check_noninterference, 150), 30000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, hidden_parts_change_nothing_but_seq);
}
