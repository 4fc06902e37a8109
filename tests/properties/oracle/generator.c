/* Generates cases about movement. Entities named e0, e1... start as roots, and c0, c1... as their
 * children. */
#include "oracle/model.h"

#include <stdio.h>
#include <string.h>

enum { ROOTS = 12, CHILDREN = 6, ALL = ROOTS + CHILDREN, CROWD = 700 };

static const rule rules[] = {
    {"root", "e<0..11>"},
    {"any", "<@root|@root|c<0..5>>"},
    {"layer", "<default|air>"},
    {"tag", "<red|blue>"},
    {"margin", "exit_margin: <0.5|<0.0..3.0>|<0.0..12.0>>"},
    {"filter", "<10% layers: [@layer], ><10% tags: [@tag], ><30% hits_triggers: true, >"},
    {"trigger", "trigger: {@filter<30% @margin, ><20% area: {@shape, <30% @turn>}, >"
                "<10% ignore_static: true, >@reactions}"},
    {"reactions", "<15% on_enter: @reaction>"},
    {"more_keys", ""},
    {"reaction",
     "[<{op: despawn}|{op: disable}|{op: disable, entity: $self}|@teleport|@teleport>]"},
    {"teleport", "{op: teleport, pos: @pos, @yaw}"},
    {"interactor",
     "interactor: {@filter single_focus: <true|false>, area: {@shape, <30% @margin>}}"},
    {"interactable", "interactable: {priority: <0..2>}"},
    {"vast", "<shape: box, size: [<500..9000>, 9, <0.01|3|2000>]"
             "|shape: sphere, radius: 3000, offset: [3001, 0, 0]>"},
    {"keys", "<@shape|@shape|@shape|@shape|@shape|@shape|@shape|@ball|@ball|@vast>, <50% @turn, >"
             "<10% scale: <0.5..2.0>, ><30% tags: [@tag], ><15% layer: @layer, ><40% @trigger, >"
             "<20% @interactor, ><25% @interactable, >@more_keys"},
    {"patch", "<@shape|@shape|scale: <0.5..2.0>|tags: [@tag]|layer: @layer|@turn|@trigger"
              "|trigger: {@margin}|trigger: {hits_triggers: <true|false>}|trigger: null"
              "|root: <true|false>|static: <true|false|false>|interactable: null"
              "|parent: <@any|null|null>, static: false>"},
    {"change", "@any_change"},
    {"any_change",
     "<{op: <enable|enable|enable|disable>, entity: @any}|{op: enable, entity: @any}"
     "|{op: <enable|disable>, entity: @any, component: <trigger|interactor|interactable>}"
     "|{op: attach, entity: @any, to: @any, <70% pos: @near>}|{op: detach, entity: @any}"
     "|{op: detach, entity: @any}|{op: despawn, entity: @any}"
     "|{op: configure, entity: @any, @patch}|{op: configure, entity: @any, @patch}"
     "|{op: configure, entity: @root, pos: @pos}>"},
};

/* A case may put one of these sets of rules ahead of those above, which they then replace. */
static const rule motion_rules[] = {
    {"more_keys", "<45% @motion>"},
    {"change", "<@any_change|{op: configure, entity: @any, static: false, @edit}>"},
    {"edit", "<@motion|@motion|motion: {speed: <0|@speed|@speed>}|motion: {@spin}|motion: null>"},
    {"motion",
     "motion: {<@path|@path|@path, face: true|@path, face: true|@path, @spin|@spin|@scaling"
     "|@path, @scaling>}, "},
    {"path",
     "speed: @speed, repeat: <once|loop|bounce>, <path: [@start, <80% @place, ><50% @place>], "
     "wait: @wait|path: [@start, @place, @place], wait: [@wait, @wait, @wait]>"},
    /* It is above the other points, because a path that repeats must have some length. */
    {"start", "[<-8..8>, 2, <-8.0..8.0>]"},
    {"place", "<@pos|@pos|@near>"},
    {"speed", "<30|<1.0..30.0>|<30.0..400.0>>"},
    {"wait", "<0|0|0.1|<0.0..0.2>>"},
    {"spin", "spin: <<-200.0..200.0>|<-3000.0..3000.0>|<-20000.0..20000.0>>"},
    {"scaling", "scale_to: <0.2..3.0>, scale_seconds: <0|0.1|0.5|1>"},
    {NULL, NULL}};

static const rule ride_rules[] = {
    {"more_keys",
     "<15% motion: {<spin: <-900.0..900.0>|path: [[0, 2, 0], @pos], speed: 40, repeat: loop>}, >"},
    {"reactions",
     "<20% on_enter: <@reaction|[{op: @ride}]|[{op: @ride}]>, ><15% on_exit: [{when: 'event.reason "
     "== \"left\"', op: <@ride|@ride|despawn|teleport, pos: @pos, @yaw>}]>"},
    {"ride", "<attach, to: $self, @mode|detach|detach, from: $self>"},
    {"change", "<@any_change|{op: attach, entity: @any, to: @any, @mode, <80% pos: @near>}"
               "|{op: attach, entity: @root, to: @root, @mode, pos: @near}"
               "|{op: <detach, from: @root|despawn>, entity: @root}>"},
    {"mode", "mode: <seat|walk|walk|drive>"},
    {NULL, NULL}};

enum { MAX_EXTRA_RULES = 16 };

typedef struct walker {
    char name[8];
    tl_vec3 pos, step;
    double yaw, spin;
} walker;

typedef struct walk {
    generator *gen;
    rule rules[MAX_EXTRA_RULES + TL_COUNT(rules) + 2];
    char pos_rule[160];
    tl_vec3 origin;
    double extent;
    bool z_up, on_grid;
    walker walkers[CROWD];
    tl_value tick;
} walk;

static tl_vec3 scatter(walk *w, double extent)
{
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        double reach = i == (w->z_up ? 2 : 1) ? tl_min(extent / 8, 1.5) : extent;
        xyz[i] = random_between(&w->gen->random, -reach, reach);
        xyz[i] = w->on_grid ? round(xyz[i]) : round(xyz[i] * 1e4) / 1e4;
    }
    return (tl_vec3){xyz[0], xyz[1], xyz[2]};
}

static bool is_child(const walker *who)
{
    return who->name[0] == 'c';
}

static tl_vec3 somewhere(walk *w, const walker *who)
{
    return is_child(who) ? scatter(w, 4) : tl_add(w->origin, scatter(w, w->extent));
}

static tl_value keys_for(walk *w, walker *who, const char *more)
{
    who->pos = somewhere(w, who);
    tl_value keys = generate_value(w->gen, "{%s name: %s, @keys %s}", more, who->name,
                                   is_child(who) ? "parent: @root, <20% root: true>" : "");
    if (tl_get(&keys, "motion") || !is_child(who))
        tl_map_add(w->gen->arena, &keys, "static",
                   tl_bool(!tl_get(&keys, "motion") && chance(w->gen, 25)));
    bool has_path = tl_get(tl_get(&keys, "motion"), "path");
    if (has_path ? chance(w->gen, 50)
                 : !*more || is_child(who) || tl_get(&keys, "motion") || chance(w->gen, 90))
        tl_map_add(w->gen->arena, &keys, "pos", tl_vector(w->gen->arena, who->pos));
    return keys;
}

static test_case begin(walk *w, generator *gen, double extent, uint32_t roots, uint32_t children)
{
    *w = (walk){gen, .extent = extent, .z_up = chance(gen, 20)};
    /* A rider or a child may get a path that was meant for the world, so those stay near zero. */
    if (!gen->rules && chance(gen, 30))
        w->origin = (tl_vec3){9e6, -4e5, pick(gen, 2) ? 65536 : -7e6};
    tl_vec3 low = tl_sub(w->origin, (tl_vec3){8, 1, 8}),
            high = tl_add(w->origin, (tl_vec3){8, 1, 8});
    snprintf(w->pos_rule, sizeof w->pos_rule, "[<%.0f..%.0f>, <%.0f..%.0f>, <%.0f..%.0f>]", low.x,
             high.x, low.y, high.y, low.z, high.z);
    rule *next = w->rules;
    for (const rule *extra = gen->rules; extra && extra->name; extra++)
        *next++ = *extra;
    memcpy(next, rules, sizeof rules);
    next[TL_COUNT(rules)] = (rule){"pos", w->pos_rule};
    gen->rules = w->rules;

    test_case input = {generate_value(gen, "{settings: {up: %s}}", w->z_up ? "z" : "y"),
                       .ticks = tl_list()};
    tl_value entities = tl_list();
    for (uint32_t i = 0; i < roots + children; i++) {
        walker *who = &w->walkers[i];
        snprintf(who->name, sizeof who->name, i < roots ? "e%u" : "c%u",
                 (i < roots ? i : i - roots) % CROWD);
        tl_list_add(gen->arena, &entities, keys_for(w, who, ""));
    }
    tl_map_add(gen->arena, &input.world, "entities", entities);
    return input;
}

static void add_command(walk *w, tl_value line)
{
    tl_list_add(w->gen->arena, &w->tick, line);
}

static void rearrange(walk *w, double percent)
{
    w->tick = tl_list();
    while (chance(w->gen, percent)) {
        if (chance(w->gen, 50))
            add_command(w, generate_value(w->gen, "@change"));
        else
            add_command(w, keys_for(w, &w->walkers[pick(w->gen, ALL)], "op: spawn,"));
    }
}

static void add_move(walk *w, const walker *who, const char *op, bool turns)
{
    tl_arena *arena = w->gen->arena;
    tl_value line = tl_map();
    tl_map_add(arena, &line, "op", tl_text(op));
    tl_map_add(arena, &line, "entity", tl_text(tl_arena_text(arena, who->name, strlen(who->name))));
    tl_map_add(arena, &line, "pos", tl_vector(arena, who->pos));
    if (turns)
        tl_map_add(arena, &line, "yaw", tl_float(who->yaw));
    if (same(op, "move") && chance(w->gen, 50))
        tl_map_add(arena, &line, "by_id", tl_bool(true));
    add_command(w, line);
}

static void add_large_move(walk *w, walker *who)
{
    who->pos = chance(w->gen, 60) ? somewhere(w, who) : tl_add(who->pos, scatter(w, 2));
    if (chance(w->gen, 3))
        who->pos = tl_add(who->pos, scatter(w, 2000));
    who->yaw = pick(w->gen, 24) * 15;
    bool teleports = chance(w->gen, 20);
    if (chance(w->gen, 8))
        add_command(w,
                    generate_value(w->gen, "{op: <move|teleport>, entity: %s, @turn}", who->name));
    else
        add_move(w, who, teleports ? "teleport" : "move", chance(w->gen, 30));
}

test_case generate_large_moves(generator *gen)
{
    static walk w;
    test_case input = begin(&w, gen, 5 + 5 * pick(gen, 4), ROOTS, CHILDREN);
    w.on_grid = chance(gen, 30);
    for (int tick = 0; tick < 30; tick++) {
        rearrange(&w, 60);
        for (uint32_t movers = pick(gen, 8), index = pick(gen, ALL); movers > 0; movers--) {
            walker *who = &w.walkers[(index += 1 + pick(gen, 2)) % ALL];
            for (uint32_t moves = chance(gen, 60) ? 1 : 1 + pick(gen, 4); moves > 0; moves--) {
                add_large_move(&w, who);
                if (chance(gen, 2))
                    add_command(
                        &w, generate_value(gen, "{op: <despawn|disable>, entity: %s}", who->name));
            }
        }
        if (chance(gen, 20))
            add_command(
                &w,
                generate_value(gen, "{op: sweep, name: shot, from: @pos, to: @pos, @shape, @yaw}"));
        tl_list_add(gen->arena, &input.ticks, w.tick);
    }
    return input;
}

test_case generate_motions(generator *gen)
{
    gen->rules = motion_rules;
    return generate_large_moves(gen);
}

test_case generate_rides(generator *gen)
{
    gen->rules = ride_rules;
    return generate_large_moves(gen);
}

/* A walker mostly keeps its course. Now and then it heads for another walker, or stops. */
static bool drift(walk *w, walker *who, const walker *other, double max_step)
{
    if (chance(w->gen, 4)) {
        tl_vec3 way =
            tl_sub(chance(w->gen, 60) && !is_child(who) && !is_child(other) ? other->pos
                                                                            : somewhere(w, who),
                   who->pos);
        double metres =
            chance(w->gen, 25) ? 0 : max_step * random_between(&w->gen->random, 0.05, 1);
        who->step = tl_scale(way, metres / (tl_length(way) + 1e-3) / (is_child(who) ? 4 : 1));
        who->spin = chance(w->gen, 25) ? random_between(&w->gen->random, -5, 5) : 0;
    }
    who->pos = tl_add(who->pos, who->step);
    who->yaw += who->spin;
    return tl_length(who->step) > 0;
}

static void drift_all(walk *w, uint32_t count, double max_step)
{
    tl_arena *arena = w->gen->arena;
    for (walker *who = w->walkers; who < w->walkers + count; who++) {
        if (!drift(w, who, &w->walkers[pick(w->gen, count)], max_step))
            continue;
        if (chance(w->gen, 80)) {
            add_move(w, who, chance(w->gen, 1) ? "teleport" : "move", who->spin != 0);
            continue;
        }
        tl_value line = tl_map(), names = tl_list(), pos = tl_list();
        for (uint32_t moves = chance(w->gen, 80) ? 1 : 2 + pick(w->gen, 2); moves > 0; moves--) {
            tl_vec3 at = moves > 1 ? tl_add(who->pos, scatter(w, max_step)) : who->pos;
            tl_list_add(arena, &names, tl_text(who->name));
            for (uint32_t axis = 0; axis < 3; axis++)
                tl_list_add(arena, &pos, tl_vector(arena, at).items[axis]);
        }
        tl_map_add(arena, &line, "op", tl_text("moves"));
        tl_map_add(arena, &line, "entities", names);
        tl_map_add(arena, &line, "pos", pos);
        add_command(w, line);
    }
}

test_case generate_small_moves(generator *gen)
{
    static walk w;
    test_case input = begin(&w, gen, 8 << pick(gen, 3), ROOTS, CHILDREN);
    double max_step = 0.15 * (1 << pick(gen, 4)), rearrange_percent = 10 * pick(gen, 3);
    for (int tick = 0; tick < 200; tick++) {
        rearrange(&w, rearrange_percent);
        drift_all(&w, ALL, max_step);
        tl_list_add(gen->arena, &input.ticks, w.tick);
    }
    return input;
}

test_case generate_crowd(generator *gen)
{
    static walk w;
    test_case input = begin(&w, gen, 150, CROWD, 0);
    for (int tick = 0; tick < 6; tick++) {
        w.tick = tl_list();
        for (walker *who = w.walkers; who < w.walkers + CROWD; who++) {
            who->pos = tl_add(who->pos, scatter(&w, tick % 2 ? 40 : 1));
            add_move(&w, who, "move", false);
        }
        tl_list_add(gen->arena, &input.ticks, w.tick);
    }
    return input;
}
