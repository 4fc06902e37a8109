/* Generates a player among targets (t0...), walls (w0...) and triggers (z0...), most of which move.
 * The player may ride on `car`. It makes one attempt in each tick. */
#include "rewind/rewind.h"

enum { TICKS = 120 };

static const rule rules[] = {
    {"pos", "[<-4.0..4.0>, <-0.3..0.3>, <-4.0..4.0>]"},
    {"heading", "yaw: <-180.0..180.0>"},
    {"size", "<0.2..1.2>"},
    {"body", "shape: <point|sphere, radius: @size|box, size: [@size, 2, @size]"
             "|capsule, radius: 0.4, height: 1.8>, <20% offset: @near, ><30% layer: air, >"},
    {"path",
     "path: [@pos, @pos, @pos], speed: <2.0..20.0>, repeat: <loop|bounce>, <30% wait: 0.1>"},
    {"placed", "pos: @pos, @heading, static: false"},
    {"moving", "@placed, <70% motion: {<@path|@path|face: true, @path|spin: <-400.0..400.0>>}>"},
    {"target", "@body interactable: {}"},
    {"wall", "shape: box, size: [<0.5..4.0>, 4, <0.1..0.6>], <@moving|pos: @pos, @heading, static: "
             "true>"},
    {"zone", "shape: <sphere, radius: @size|box, size: [2, 2, 0.1]>, trigger: {}, <@moving|pos: "
             "@pos, static: true>"},
    {"sweep", "{do: [{op: sweep, name: bullet, range: <3..12>, <50% shape: sphere, radius: 0.2, >"
              "<85% on_hit: [{op: emit, name: ouch}], <40% pierce: true, ><20% layers: [air]>>}]}"},
    {"player", "name: p, @placed, shape: capsule, radius: 0.4, height: 1.8, max_speed: false, "
               "<30% offset: [0, 0.3, 0.2], >actions: {one: @sweep, two: @sweep, three: @sweep}, "
               "interactor: {<50% max_angle: <30..150>, >area: {shape: <sphere, radius: <2..4>"
               "|box, size: [4, 3, 4], offset: [0, 0, 1]>}}"},
    {"other", "<t<0..3>|t<0..3>|w<0..1>|z0|car>"},
    /* Only with a `ref` does a blocked move give an error. */
    {"step", "{op: move, player: p, entity: p, epoch: 999999, ref: 1, <pos: @pos, |pos: @near, "
             "|>@heading}"},
    {NULL, NULL}};

static tl_value generate_world(generator *gen)
{
    return generate_value(
        gen, "{settings: {tick_rate: <10|30|30>, <40%% max_rewind: <0|0.1|0.5|2>>}, entities: ["
             "{@player}, {name: car, shape: point, core: {offset: [0, 0, 0], radius: 0.1}, "
             "max_speed: false, @moving}, "
             "{name: t0, @target, @moving}, {name: t1, @target, @moving}, "
             "{name: t2, @target, @moving}, {name: t3, @target, @moving}, "
             "{name: t4, @target, pos: @near, parent: <car|w0>, <50%% root: true>}, "
             "{name: t5, @target, pos: @pos, static: true}, "
             "{name: arm, @body pos: @near, parent: car}, "
             "{name: w0, solid: true, shape: box, size: [2, 4, 0.3], @moving}, "
             "{name: w1, solid: <true|{transparent: true}|{when: 'false'}>, @wall}, "
             "{name: z0, @zone}, {name: z1, @zone}]}");
}

static void add_lines(generator *gen, tl_value *tick, double percent, const char *pattern)
{
    while (chance(gen, percent))
        tl_list_add(gen->arena, tick, generate_value(gen, "%s", pattern));
}

/* Mostly an honest lag, but also none, too much, or a tick that has not come yet. */
static void add_seen_tick(generator *gen, tl_value *line, uint32_t tick)
{
    double lag = chance(gen, 75) ? random_between(&gen->random, 1, 9)
                                 : random_between(&gen->random, -10, 70);
    double seen = chance(gen, 3) ? 1e15 : tl_max(tick - (chance(gen, 50) ? round(lag) : lag), 0);
    if (chance(gen, 95))
        tl_map_add(gen->arena, line, "seen_tick", tl_float(seen));
}

static test_case generate_attempts(generator *gen, const char *pattern)
{
    gen->rules = rules;
    test_case input = {generate_world(gen), tl_list(), .keeps_keys = true};
    bool car_has_motion = tl_get(&tl_get(&input.world, "entities")->items[1], "motion");
    for (uint32_t number = 1; number <= TICKS; number++) {
        tl_value tick = tl_list();
        if (number == 1 && chance(gen, 50))
            tl_list_add(gen->arena, &tick,
                        generate_value(gen,
                                       "{op: attach, entity: p, to: car, pos: @near, mode: %s}",
                                       car_has_motion ? "<seat|walk>" : "<seat|walk|drive|drive>"));
        add_lines(gen, &tick, 8, "{op: teleport, entity: <@other|@other|@other|p>, pos: @pos}");
        add_lines(gen, &tick, 40, "{op: move, entity: @other, pos: @pos, <30% @heading>}");
        add_lines(gen, &tick, 30, "@step");
        tl_value line = generate_value(gen, "{player: p, %s}", pattern);
        add_seen_tick(gen, &line, number);
        tl_list_add(gen->arena, &tick, line);
        add_lines(gen, &tick, 15, "@step");
        tl_list_add(gen->arena, &input.ticks, tick);
    }
    return input;
}

test_case generate_presses(generator *gen)
{
    return generate_attempts(gen, "op: interact, <85% target: t<0..5>>");
}

test_case generate_shots(generator *gen)
{
    return generate_attempts(
        gen, "op: act, name: <one|two|three>, <80% dir: [<-3.0..3.0>, <-0.2..0.2>, <-3.0..3.0>]>");
}
