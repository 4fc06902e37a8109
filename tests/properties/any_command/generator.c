/* Generates cases with any key, command and reaction. There are few names and little space, so that
 * entities interact often. p and q are players. */
#include "any_command/world_query.h"

enum { DENSE_RULES = 4 };

static const rule rules[] = {
    /* The first rule with a name wins. These first ones narrow a case to a few entities. */
    {"file", "<a|b|c>"},
    {"name", "<@file|@file|@file|g|p>"},
    {"role", "<$self|$self|$object|$object|$collider|$target|@file>"},
    {"parts", "@shape, <20% tags: [@tag], >@trigger, <60% @interactor, ><60% @interactable, ><40% "
              "@controller, ><20% @solid, ><10% @spawn_point, ><15% @motion, ><30% @actions, >"},

    {"file", "<a|b|c|d|e|f>"},
    {"name", "<@file|@file|g|h|p|q>"},
    {"any", "<@name|@name|@name|@name/k>"},
    {"role",
     "<$self|$self|$object|$object|$collider|$target|$object/k|$self/k|@file|{lua: \"'@any'\"}>"},
    {"pos", "[<-3..3>, 0, <<-3..3>|<-4.0..4.0>|<-4.0..4.0>|<-30..30>>]"},
    {"time", "<0.1|0.1|0.2|0.5>"},
    {"clock", "<40% clock: real, >"},
    {"bool", "<true|false>"},
    {"tag", "<red|blue>"},
    {"layer", "<default|default|air>"},
    {"component", "<trigger|interactor|interactable|controller>"},
    {"when",
     "'<tick % 2 == 0|tick % 5 ~= 0|unix_time % 1 ~= 0|world.n ~= 1|not object or object.tags.red"
     "|count(\"@file\") == 0|self.vars.n == nil|nil + 1|true>'"},
    {"lua",
     "'<command{op = \"<despawn|disable|enable|restart|reset>\", entity = \"@any\"}"
     "|command{op = \"add\", entity = \"$world\", var = \"n\", value = math.random(2)}"
     "|local all = objects(\"@file\") local far = distance(\"@any\", \"@any\")"
     "|for _, o in ipairs(objects(\"@file\")) do command{op = \"despawn\", entity = o.name} end>'"},

    {"solid", "solid: <true|true|{when: @when}|{transparent: true}>"},
    {"spawn_point", "spawn_point: <true|true|@tag>"},
    {"mobility",
     "<max_speed: <false|false|0|8>|tilt: @bool|core: {radius: @length, offset: @near}>"},
    {"path",
     "path: [[<-3..3>, 0, 0], <85% [<-3..3>, 0, <1..4>], ><40% @pos>], speed: <10|<2.0..40.0>>, "
     "repeat: <once|once|loop|bounce>, <40% wait: <@time|0.03>>"},
    {"movement", "<@path|@path|face: true, @path|spin: <-900..900>|spin: 45, @path"
                 "|scale_to: <0.5|2>, scale_seconds: <0|@time>>"},
    {"motion", "motion: {<40% on_arrive: @do, >@movement}"},
    {"shot", "{op: sweep, name: <shot|dart>, <range: <2..9>|from: @pos, to: @pos>, <50% @ball, >"
             "<15% delay: @time, ><70% on_hit: @do, <40% pierce: true, ><15% layers: [@layer]>>}"},
    {"actions",
     "actions: {fire: {<40% cooldown: @time, @clock ><15% when: @when, ><15% @audience, >"
     "do: [<@shot|@shot|@action>, <30% @action>]}}"},
    {"seen", "<60% seen_tick: <<0..40>|<0.0..40.0>>, >"},
    {"mode", "<70% mode: <seat|walk|walk|drive>, >"},
    {"audience", "audience: <all|near|near|team|inside|actor|backend|[near, team]|[team, inside]>"},
    {"team", "team: <east|west>"},
    {"common", "<5% enabled: false, ><5% debug: true, ><8% @audience, ><15% on_enable: @do, >"},
    {"filter", "<8% layers: [@layer], ><10% tags: [@tag], ><50% hits_triggers: true, >"},
    {"trigger",
     "trigger: {@common@filter<20% area: {@shape}, ><5% owner: @file, >"
     "<5% ignore_static: true, ><10% when: @when, ><15% recheck: @bool, >"
     "<15% sight: true, >"
     "<12% stay: <true|false|@time>, ><15% sweep_interval: <0|@time>, ><10% once: @bool, >"
     "<10% continuous: @bool, ><15% exit_margin: <0..2>, ><12% dwell: <0|@time>, >"
     "<15% on_collider_enter: @do, ><15% on_collider_exit: @do, ><25% on_enter: @do, >"
     "<20% on_exit: @do, ><15% on_empty: @do, ><20% on_stay: @do, >"
     "<10% on_collider_stay: @do, ><20% activates: wire, deactivates: wire}, "
     "connectors: {wire: @file>}"},
    {"interactor", "interactor: {@common@filter id: <0..1>, <40% single_focus: @bool, >"
                   "area: {<@shape|shape: sphere, radius: 4>, <15% exit_margin: 1>}, "
                   "<15% max_angle: <30..170>, ><15% blocked_by: [<80% @layer>], >"
                   "<25% prefer: nearest, >"
                   "<15% reactions: [{index: <0..2>, is: <eq|ne|ge>, do: @do}], >"
                   "<20% focus_reactions: [{<60% on_focus: @do, ><60% on_unfocus: @do>}]>}"},
    {"interactable",
     "interactable: {@common index: <0..2>, <10% interactor_id: 1, ><20% auto: @bool, >"
     "<25% single_use: true, ><15% once_per_object: true, ><8% destroy: true, >"
     "<20% cooldown: @time, <50% cooldown_per_object: true, >><15% delay: @time, >@clock "
     "<25% hold: @time, >"
     "<30% priority: <0..2>, ><10% prompt: Use, ><10% when: @when, >"
     "<10% focus_when: @when, ><30% on_interact: @do, ><20% on_focus: @do, >"
     "<20% on_unfocus: @do>}"},
    {"controller", "controller: {@common<40% on_activate: @do, ><40% on_deactivate: @do, >"
                   "<15% script: @lua, handles: [activate, deactivate]>}"},
    {"parts",
     "@shape, <30% @turn, ><8% scale: <0.5..2.0>, ><40% tags: [@tag], ><10% layer: @layer, >"
     "<15% @audience, ><20% @team, ><15% vars: {n: 1}, ><45% @trigger, ><35% @interactor, ><40% "
     "@interactable, >"
     "<30% @controller, ><20% @solid, ><10% @spawn_point, ><12% @motion, ><15% @actions, >"},
    {"keys", "@parts<30% children: [{name: k, pos: @near, <20% root: true, >@parts}], >"},
    {"plain", "@shape, <40% trigger: {hits_triggers: true}, ><40% interactable: {}, >"
              "<20% @audience, ><20% @team, ><15% solid: true, ><30% interactor: {area: {@ball}}, "
              "><15% motion: {@movement}, ><20% children: [{name: k, @ball}]>"},

    /* What a reaction configures or spawns has no reactions of its own, so patterns end. */
    {"patch",
     "<@shape|pos: @pos|@turn|scale: <2|0.5|[1, 2, 3]>|root: @bool|static: <true|false|false>"
     "|enabled: @bool|layer: @layer|tags: [<50% @tag>]|vars: {n: <1|null>}|parent: null"
     "|motion: <{@movement}|{@movement}|{speed: <0|5>}|{spin: <0|90>}|null>"
     "|@component: null|@component: {enabled: @bool}|interactor: {single_focus: @bool}"
     "|interactor: {area: {@ball}}|trigger: {area: <null|{@ball}>}|interactable: {}"
     "|trigger: {<dwell|sweep_interval|stay|exit_margin>: <null|@time|1>}"
     "|trigger: {<once|recheck|continuous|hits_triggers|sight>: @bool}"
     "|@audience|<audience|team>: null|@team|solid: @bool|<@spawn_point|spawn_point: "
     "null>|@mobility|interactor: {prefer: "
     "<nearest|newest>}"
     "|<trigger|interactor>: {<tags: [@tag]|tags: null|layers: [@layer]|layers: null>}>"},
    {"op", "<despawn|enable|enable|enable|disable|<enable|disable>, component: @component|detach"
           "|<reset|refresh|stay>|<activate|deactivate>|restart|interact|<release|focus_next>"
           "|act, name: fire<50% , dir: @pos>"
           "|<move|teleport>, <pos: @pos|pos: @pos|pos: @pos, @yaw|@turn>|configure, @patch"
           "|<set|add>, var: n, value: <0..2>|<tag|untag>, tag: @tag|emit, name: hi, <30% "
           "@audience, >data: [1]|query"
           "|why, pos: @pos>"},
    {"target_op", "<interact|interact|focus|unfocus|drop>"},
    {"room_op",
     "<script, lua: @lua|<evaluate|reset_gate, gate: x>, graph: <all|each, entity: @file>"
     "|sweep, name: <shot|dart>, from: @pos, to: @pos, <50% @ball>"
     "|moves, entities: [@file, @file], pos: [<-4..4>, 0, 0, 0, 0, <-4..4>]>"},
    {"command", "<@op, <70% entity: @role>|@op, entity: @role|@op, entity: @role|@room_op"
                "|@op, entity: <$self|$object>|<despawn|disable|enable>, entity: @role"
                "|<@target_op, target|attach, @mode to|detach, from|configure, parent|why, "
                "object>: @role, entity: @role"
                "|<interact|focus>, force: true, target: @role, entity: @role"
                "|<kick, <30% ban: 0.3, >|unban, >entity: @role"
                "|spawn, name: <g|h|p>, <pos: @pos|parent: @role>, @plain>"},
    {"action", "{<10% when: @when, ><20% delay: @time, @clock <40% timer: t, >>op: @command}"},
    {"do", "[@action, <35% @action, <40% @action>>]"},
    {"graph",
     "<30% run: call, >gates: [{name: x, when: @when, <reset_when: @when|auto_reset: true>}], "
     "roots: [{name: r, gates: [x], <70% once: true, ><40% do: @do>}]"},

    {"move", "<move|move|move|teleport>, pos: @pos, <25% @yaw, >"},
    {"line",
     "<op: @move entity: @any, <30% by_id: true>|op: @move entity: @name"
     "|op: move, pos: @pos, <as_player: true|as_player: true|from: @near>, entity: @any"
     "|op: @move entity: @name|op: @op, entity: @any|op: @op, entity: @any|op: @room_op"
     "|op: <@target_op, target|attach, @mode<50% pos: @near, >to|detach, from|configure, "
     "parent|why, object>: @any, "
     "entity: @any"
     "|op: <interact, @seen<30% force: true, >target: @any|interact|focus, force: true, target: "
     "@any>, "
     "entity: @any"
     "|op: configure, entity: @any, "
     "<@patch|@patch|@trigger|@interactor|@interactable|@controller|@motion|@actions>"
     "|op: attach, @mode entity: <p|q|@name>, to: @any|op: act, name: fire, @seen entity: @any"
     "|op: spawn, name: @name, <pos: @pos, |pos: @pos, |pos: @pos, |parent: @any, |>@keys"
     "|op: join, <player: p, as: {name: p, <90% account: p, >|player: q, as: {name: q, account: q, "
     ">"
     "<70% pos: @pos, ><30% @team, ><20% tags: [@tag], ><20% vars: {n: 2}>}"
     "|op: <disconnect, player: <p|q>|disconnect, player: <p|q>|forget, entity: @name>"
     "|op: <kick, <40% ban: <0.1|0.5>, ><50% reason: spam, >|unban, >entity: <p|p|q|q|@name>"
     "|op: hello, player: <p|q>, <50% pos: @pos, ><30% @yaw>"
     "|player: <p|q>, op: move, <pos: <@pos|@near>, |><40% @turn, >epoch: 99, <30% by_id: true>"
     "|<op: spawn, name: p, player: p|op: spawn, name: q, player: q>, transient: true, "
     "prefab: player, <80% pos: @pos>"
     "|player: <p|q>, op: <move, pos: @pos, epoch: <0..3>|interact, @seen<40% pos: @pos>|release"
     "|act, name: fire, @seen<50% dir: @pos, ><30% pos: @near, epoch: 99>"
     "|@target_op, target: @any|focus_next|despawn|move, pos: @pos, entity: a|disconnect>>"},
    {NULL, NULL}};

static tl_value generate_tick(generator *gen, int64_t *refs)
{
    tl_value tick = tl_list();
    for (uint32_t count = chance(gen, 15) ? 0 : pick(gen, 14); count > 0; count--) {
        tl_value line = generate_value(gen, "{@line}");
        if (chance(gen, 40) && !tl_get(&line, "by_id") && !is_op(&line, "disconnect") &&
            !is_op(&line, "join") && !is_op(&line, "hello"))
            tl_map_add(gen->arena, &line, "ref", tl_int(++*refs));
        tl_list_add(gen->arena, &tick, line);
        /* Several commands for one entity in one tick exercise the most rules together. */
        const char *entity = tl_as_text(tl_get(&line, "entity"));
        while (entity && chance(gen, 30))
            tl_list_add(gen->arena, &tick,
                        generate_value(gen, "{op: <@op, |@move>entity: %s}", entity));
    }
    return tick;
}

test_case generate_any_commands(generator *gen)
{
    bool dense = chance(gen, 60);
    gen->rules = dense ? rules : rules + DENSE_RULES;
    gen->extra_odds = pick(gen, 3) / 2.0;
    test_case input = {
        generate_value(gen,
                       "{settings: {tick_rate: 10, near_radius: <2|4|4|20>, <50%% @audience, >"
                       "<public|team|actor>_vars: [n], <10%% up: z, ><30%% max_rewind: <0|1>, "
                       "><15%% bounds: {min: [-3, -1, -9], "
                       "max: [9, 1, 3]}>}, "
                       "prefabs: {player: {shape: capsule, radius: 0.4, height: 1.8, @interactor, "
                       "<70%% @actions, ><40%% @mobility, ><20%% @team, ><10%% @solid, ><40%% "
                       "tags: [@tag], ><30%% vars: "
                       "{n: 1}, "
                       "><40%% children: [{name: k, pos: "
                       "@near, @parts}]>}}, "
                       "graphs: [{name: all, @graph}, {name: each, per: red, @graph}]}"),
        .ticks = tl_list()};
    tl_value entities = tl_list();
    for (int i = 0; i < (dense ? 3 : 6); i++)
        tl_list_add(gen->arena, &entities,
                    generate_value(gen, "{name: %s, pos: @pos, <85%% static: false, >@keys}",
                                   entity_names[i]));
    tl_map_add(gen->arena, &input.world, "entities", entities);

    int64_t refs = 0;
    for (int tick = 0; tick < 24; tick++) {
        tl_list_add(gen->arena, &input.ticks, generate_tick(gen, &refs));
        for (int rest = tick % 6 == 5 ? 4 : 0; rest > 0; rest--)
            tl_list_add(gen->arena, &input.ticks, tl_list());
    }
    return input;
}
