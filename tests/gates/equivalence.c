/* A world whose gates skip unchanged conditions gives the same events as one that evaluates every
 * gate in every tick. The gates follow their conditions both ways, so a missed change shows. */
#include "rules/rules.h"
#include "state/saving.h"

#include <inttypes.h>

/* What a gate may read, and the commands that change it. A case has two of these themes. */
static const struct theme {
    const char *fact, *change;
} themes[] = {
    {"world.@var == 1|(world.@var or 0) % 2 == 1|next(world) == \"m\"",
     "op: <set, value: <0|1|null>|add, value: 1>, var: @var, entity: $world"},
    {"@who.vars.@var == 1|@who.vars.@var|next(@who.vars)|math.type(@who.vars.n) == \"float\"",
     "op: set, var: @var, value: <1|2.5|null>, entity: @role"
     "|op: configure, entity: @role, vars: {@var: <1|null>}"},
    {"@who.tags.@tag|next(@who.tags) == \"blue\"",
     "op: <tag|untag>, tag: @tag, entity: @role|op: configure, entity: @role, tags: [red, @tag]"},
    {"inside(\"@file\", @who)|count(\"@file\") % 2 == 1|count(\"@file\", \"@tag\") % 2 == 1"
     "|objects(\"@file\", \"@tag\")[1] == object|objects(\"@file\")[1].tags.@tag",
     "op: <tag|untag>, tag: <blue|green>, entity: @role"
     "|op: configure, entity: @file, static: false, trigger: {hits_triggers: true, area: {shape: "
     "sphere, radius: <2|9>}}"},
    {"entity(\"@name\")|@who.enabled|@who.parent",
     "op: <enable|disable>, entity: @role|op: configure, entity: @role, parent: <@file|null>"},
    {"@who.team == \"east\"|entity(\"p\").team == \"east\"|@who.team|@who.parent.team",
     "op: configure, entity: @role, <team: <east|west|null>|parent: <@file|null>>"},
    {"@who.carrier|@who.carrier == entity(\"@file\")|@who.driver",
     "op: attach, mode: <drive|seat>, entity: @role, to: @file|op: detach, entity: @role"},
    {"@who.pos|entity(\"g\").pos|@who.pos.x // 9 == 0|@who.yaw // 90 == 0"
     "|distance(@who, \"@file\") // 3 == 0",
     "op: teleport, entity: @role, pos: [<-2..2>, 0, 0], <30% yaw: <0|120>>"
     "|op: spawn, name: g|op: teleport, entity: {lua: \"'g'\"}, pos: [0, 0, 0]"},
    {"since == math.huge|math.min(since, <0.25|1>) == since|<tick // 3 % 2 == 0"
     "|time // 2 == 1|unix_time // 0.25 % 2 == 0>",
     "op: <evaluate|reset_gate, gate: x>, graph: <all|each, entity: @file>"}};

enum { ROLE_IN_COMMANDS, FACT, CHANGE };

static rule rules[] = {
    [ROLE_IN_COMMANDS] = {"role", "@name"}, /* the first rule with a name wins */
    [FACT] = {"fact", NULL},
    [CHANGE] = {"change", NULL},
    {"file", "<a|b|c>"},
    {"name", "<@file|@file|@file|g|p|p|q|@file/k>"},
    {"role", "<@file|{lua: \"'@name'\"}>"},
    {"tag", "<red|blue|blue|green>"},
    {"var", "<n|n|m>"},
    {"who", "<(object or entity(\"@name\"))|(object or entity(\"@file\"))|entity(\"@name\")>"},
    {"test", "<@fact|@fact|@fact|(@fact) and (@fact)|(@fact) or (@fact)>"},
    /* Most errors are caught, because a gate that raises one is never skipped. */
    {"caught", "select(2, pcall(function() return not not (@test) end)) == true"},
    {"do", "[{@change}, <50% {@change}, ><15% {op: untag, tag: red, entity: @file}, "
           "{op: tag, tag: red, entity: @file}>]"},
    {"line", "<@change|@change|@change|@change|op: tag, tag: red, entity: @name"
             "|op: join, player: p, as: {name: p, account: p, team: <east|west>, "
             "resumed: <true|false>}>"},
    {NULL, NULL}};

static void choose_themes(generator *gen)
{
    const struct theme *one = &themes[pick(gen, TL_COUNT(themes))];
    const struct theme *other = &themes[pick(gen, TL_COUNT(themes))];
    rules[FACT].pattern = tl_arena_printf(gen->arena, "<<%s>|<%s>>", one->fact, other->fact);
    rules[CHANGE].pattern = tl_arena_printf(gen->arena, "<<%s>|<%s>>", one->change, other->change);
    *gen = (generator){gen->random, gen->arena, rules + FACT, 0};
}

static const char *const gate_names[] = {"x", "g1", "g2", "g3", "g4", "g5"};

static tl_value generate_gate(generator *gen, const char *name)
{
    const char *test = generate_value(gen, "{lua: '%s'}", chance(gen, 90) ? "@caught" : "@test")
                           .members[0]
                           .value.text;
    tl_value gate = TL_MAP_OF(gen->arena, {"name", tl_text(name)}, {"when", tl_text(test)});
    tl_value opposite = tl_text(tl_arena_printf(gen->arena, "not (%s)", test));
    if (chance(gen, 85))
        tl_map_add(gen->arena, &gate, "reset_when", opposite);
    else
        tl_map_add(gen->arena, &gate, "auto_reset", tl_bool(chance(gen, 50)));
    return gate;
}

static tl_value generate_graph(generator *gen, const char *keys)
{
    tl_value graph = generate_value(gen, "{%s}", keys), gates = tl_list(), roots = tl_list();
    for (uint32_t i = 0, count = 1 + pick(gen, TL_COUNT(gate_names)); i < count; i++) {
        tl_list_add(gen->arena, &gates, generate_gate(gen, gate_names[i]));
        if (i == 0 || chance(gen, 30))
            tl_list_add(
                gen->arena, &roots,
                generate_value(gen, "{name: r%u, gates: [%s%s], <85%% once: true, ><70%% do: @do>}",
                               i, gate_names[i], i > 0 && chance(gen, 50) ? ", x" : ""));
    }
    tl_map_add(gen->arena, &graph, "gates", gates);
    tl_map_add(gen->arena, &graph, "roots", roots);
    return graph;
}

static tl_value with_new_graphs(generator *gen, const tl_value *level)
{
    static const char *const keys[] = {"name: all", "name: each, per: red", "name: more, per: red",
                                       "name: other, per: blue", "name: last"};
    tl_value graphs = tl_list(), copy = tl_map();
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        tl_list_add(gen->arena, &graphs, generate_graph(gen, keys[i]));
    EACH_MEMBER (member, level)
        tl_map_add(gen->arena, &copy, member->key.text,
                   same(member->key.text, "graphs") ? graphs : member->value);
    return tl_value_copy(gen->arena, &copy);
}

/* A command names its entity plainly, and a world file through Lua, since it may not exist. */
static tl_value generate_change(generator *gen)
{
    return generate_value(&(generator){random_bits(&gen->random), gen->arena, rules, 0}, "{@line}");
}

/* Any commands, but fewer in a tick, so that one change does not hide another. A tick may start
 * with one of the pseudo-commands `reopen`, `crash`, `rewind` and {op: reload, level}. */
static test_case generate_with_gates(generator *gen)
{
    test_case any = generate_any_commands(gen);
    choose_themes(gen);
    test_case input = {with_new_graphs(gen, &any.world), .ticks = tl_list()};
    tl_value lines = generate_value(gen, "[{op: tag, tag: red, entity: a}, {op: tag, tag: red, "
                                         "entity: c}, {op: tag, tag: <red|blue>, entity: b}]");
    EACH_ITEM (tick, &any.ticks) {
        EACH_ITEM (line, tick) {
            tl_list_add(gen->arena, &lines, chance(gen, 60) ? generate_change(gen) : *line);
            if (chance(gen, 50))
                continue;
            tl_list_add(gen->arena, &input.ticks, lines);
            if (chance(gen, 50))
                tl_list_add(gen->arena, &input.ticks, tl_list());
            lines = generate_value(gen, "[<5%% {op: <reopen|reload|crash|rewind>}>]");
            if (lines.size > 0 && is_op(lines.items, "reload"))
                tl_map_add(gen->arena, (tl_value *)lines.items, "level",
                           with_new_graphs(gen, &any.world));
        }
    }
    return input;
}

static void reload(fixture *fix, const tl_value *before, const tl_value *after)
{
    tl_revision *revision;
    if (tl_revision_create(&(tl_revision_def){before, after, .faults = NULL}, &revision, NULL) !=
        TL_OK)
        discard_case();
    if (tl_world_reload(fix->world, revision, NULL) != TL_OK)
        fail_case("a reload fails");
    tl_revision_destroy(revision);
}

/* Restarts as after a replay that diverged, when clients were told nothing since the first tick. */
static void rewind_to_start(fixture *fix, const tl_value *level)
{
    fixture start;
    fixture_open(&start, &(test_case){.world = *level}, (tl_workers){0});
    tl_value no_events = tl_list();
    if (tl_world_restart_as_announced(fix->world, start.world, &no_events, NULL) != TL_OK)
        fail_case("a restart fails");
    fixture_close(&start);
}

/* Returns the level that the world has afterwards. */
static const tl_value *submit_tick(fixture *fix, const tl_value *level, const tl_value *tick)
{
    EACH_ITEM (line, tick) {
        if (is_op(line, "reopen")) {
            fixture_reopen(fix, level);
        } else if (is_op(line, "crash")) {
            tl_world_restart(fix->world, NULL);
        } else if (is_op(line, "rewind")) {
            rewind_to_start(fix, level);
        } else if (is_op(line, "reload")) {
            reload(fix, level, tl_get(line, "level"));
            level = tl_get(line, "level");
        } else {
            fixture_submit(fix, line);
        }
    }
    return level;
}

static void check_counts(tl_world *world, const tl_sensor *trigger)
{
    static const char *const tags[] = {NULL, "red", "blue", "green"};
    for (size_t i = 0; i < TL_COUNT(tags); i++) {
        uint32_t count = 0;
        TL_EACH_LINKED (tl_presence, presence, trigger->presences, in_sensor)
            count += presence->announced && (!tags[i] || tl_has_tag(presence->entity, tags[i]));
        if (tl_count_occupants(world, trigger, tags[i]) != count)
            fail_case("tick %" PRIu64 ": %s is miscounted", world->tick,
                      trigger->base.entity->name);
    }
}

static void compare_with_evaluating_all(const test_case *input)
{
    const tl_value *level = &input->world;
    fixture skipping, reference;
    fixture_open(&skipping, input, (tl_workers){0});
    fixture_open(&reference, input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        submit_tick(&skipping, level, tick);
        level = submit_tick(&reference, level, tick);
        uint64_t work[] = {tl_world_work(skipping.world), tl_world_work(reference.world)};
        tl_graphs_invalidate(reference.world);
        fixture_step(&reference);
        if (tl_world_event(reference.world, MAX_TICK_EVENTS))
            discard_case();
        if (tl_world_is_idle(skipping.world))
            tl_world_skip(skipping.world, 1);
        else
            fixture_step(&skipping);
        fixture_update_time(&skipping);

        compare_events(&skipping, &reference);
        count_checked(tl_world_work(skipping.world) - work[0] <
                      tl_world_work(reference.world) - work[1]);
        for (int i = 0; i < NAMES; i++) {
            const tl_entity *entity = tl_entity_named(reference.world, entity_names[i]);
            if (entity && tl_trigger_of(entity))
                check_counts(reference.world, &tl_trigger_of(entity)->sensor);
        }
    }
    compare_states(&skipping, &reference);
    fixture_close(&skipping);
    fixture_close(&reference);
}

/* What is counted is the ticks in which skipping saved work. */
START_TEST(skipping_unchanged_gates_changes_no_byte)
{
    ck_assert_uint_gt(check_property(generate_with_gates, compare_with_evaluating_all, 80), 4000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, skipping_unchanged_gates_changes_no_byte);
}
