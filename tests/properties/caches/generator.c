#include "caches/generator.h"

#include "geometry/piece.h"
#include <stdio.h>

enum { TICKS = 150, FILE_WALKERS = 4 }; /* the other walkers join as players */

const char *const walker_names[WALKERS] = {"w0", "w1", "w2", "w3", "w4", "w5"};

static const rule rules[] = {
    {"walker", "w<0..5>"},
    {"limb", "@walker<|/a|/a|/b|/a/a>"},
    {"item", "i<0..11>"},
    {"zone", "z<0..7>"},
    {"wall", "s<0..4>"},
    {"any", "<@limb|@limb|@item|@item/a|@zone|@wall|cart|cart/a|g<0..2>>"},
    {"bool", "<true|false>"},
    {"team", "team: <east|west>"},
    {"close", "[<-0.8..0.8>, <-0.8..0.8>, <-0.8..0.8>]"},
    {"heading", "<@yaw|@yaw|@yaw|@turn>"},
    {"small", "<shape: sphere, radius: <0.1..0.5>|shape: box, size: [<0.1..1.5>, <0.1..1.0>, 0.4]"
              "|shape: box, size: [0.3, 0.3, <0.2..2.0>]|shape: cylinder, radius: <0.1..0.5>, "
              "height: 1|@capsule|<@capsule|shape: point|shape: hull, points: [@close, @close, "
              "@close, [0, 1, 0]]>><15% , offset: @close>"},
    {"capsule", "shape: capsule, radius: 0.4, height: 1.8"},
    {"large", "<shape: sphere, radius: <1.0..4.0>|shape: box, size: [<1.0..7.0>, 4, <2.0..7.0>]"
              "|shape: cylinder, radius: <1.0..3.0>, height: 4|@shape>"},

    {"reaction",
     "[{<30% delay: 0.2, >op: <teleport, pos: @spot|configure, @yaw|detach"
     "|attach, to: cart|emit, name: at, data: {lua: 'object.yaw'}"
     "|<enable|disable>, entity: {lua: \"'<@item|@wall>'\"}|move, entity: @item, pos: @spot"
     "|configure, entity: $object/a, pos: @close>}]"},
    {"trigger", "trigger: {<20% exit_margin: <0.0..1.0>, ><10% dwell: 0.2, ><10% sight: true, >"
                "<20% hits_triggers: true, ><10% area: {@large}, ><5% tags: [red], >"
                "<5% on_<enter|exit|collider_enter>: @reaction>}"},
    {"interactor",
     "interactor: {area: {<shape: sphere, radius: 3|shape: sphere, radius: 4|@large>, "
     "<15% exit_margin: 0.3>}, <65% max_angle: <20|60|90|140>, ><25% prefer: nearest, >"
     "<30% single_focus: false, ><8% blocked_by: [<50% default>]>}"},
    {"interactable",
     "interactable: {<20% priority: <1..2>, ><3% focus_when: 'tick % 7 ~= 1', ><5% hold: 0.3, >"
     "<10% <single_use|once_per_object|auto>: true, ><4% on_<focus|unfocus>: @reaction>}"},
    {"limb_keys", "<85% pos: @close, ><90% @small, ><40% @heading, ><8% @interactor, >"
                  "<10% trigger: {area: {@small}}, ><5% interactable: {}, ><5% root: true, >"},
    {"limbs", "children: [{name: a, @limb_keys<30% children: [{name: a, @limb_keys}]>}, "
              "<60% {name: b, @limb_keys}, ><15% {name: c, @small}, {name: d, @limb_keys}>]"},
    {"walker_keys",
     "max_speed: false, <90% <@capsule|@capsule|@small>, ><85% @interactor, ><75% @limbs, >"
     "<10% scale: 1.3, ><10% core: {offset: @close}, ><10% interactable: {}, ><40% @team, >"
     "<30% tags: [red], ><4% actions: {fire: {do: [{op: sweep, name: dart, range: 9}]}}, >"},
    {"item_keys", "@heading, @interactable, <50% static: false, ><15% audience: team, @team, >"
                  "<@small|@small|<50% @small, >children: [{name: a, pos: @close, @small}]>"},
    {"zone_keys", "@large, @heading, @trigger, <35% static: false, >"
                  "<25% children: [{name: a, pos: @close, @large, @trigger}], >"},
    {"wall_keys", "<shape: box, size: @wall_size|shape: box, size: @wall_size|@small>, @yaw, "
                  "solid: <true|true|true|true|true|true|true|{<transparent: true"
                  "|when: 'tick % 9 ~= 3'>}>, <30% static: false>"},
    {"motion", "motion: {<spin: <-200.0..200.0>|path: [@spot, @spot, @spot], speed: 2, "
               "repeat: loop, face: @bool>}"},

    {"patch", "<@small|@heading|scale: <0.5..2.0>|tags: [<50% red>]|@team|root: @bool"
              "|audience: <all|team|near|backend>|@interactor|@interactable|@trigger|solid: @bool"
              "|<interactor|interactable|trigger|motion>: null|core: {offset: @close}"
              "|parent: <null|@walker|cart>|static: false, <50% motion: {spin: 40}>>"},
    {"disturbance",
     "<op: <move|teleport>, entity: <@item|@zone|@wall|@walker>, <pos: @spot|@heading>"
     "|op: move, entity: <@walker/a|@walker/b|@item/a>, <pos: @close|@heading>"
     "|op: <enable|enable|disable>, entity: @any, <30% component: <interactor|interactable>>"
     "|op: configure, entity: @any, @patch|op: configure, entity: @any, @patch"
     "|op: <interact|interact|focus_next|release|restart|act, name: fire>, entity: @walker"
     "|op: <interact, seen_tick: <0..150>|focus, force: @bool|unfocus|drop>, entity: @walker, "
     "target: @item"
     "|op: <query, entity: @any|why, entity: <@item|@zone>, object: @walker|peek|peek>"
     "|op: <restart, entity: @item|<reset|refresh>, entity: @zone|<tag|untag>, entity: @limb, "
     "tag: red|sweep, name: dart, from: @spot, to: @spot>"
     "|op: <attach, entity: <@limb|@item>, to: <cart|@limb>, mode: <seat|walk|drive>"
     "|detach, entity: @limb|detach, entity: @walker>"
     "|op: <spawn, name: g<0..2>, <parent: @limb, @limb_keys|pos: @spot, <@item_keys|@zone_keys"
     "|@wall_keys>>|despawn, entity: <g<0..2>|g<0..2>|@walker/b|@item|@wall>>"
     "|<op: disconnect, player: @walker|op: join, player: w4, as: {name: w4, account: w4, "
     "pos: @spot, <50% @team>}|op: join, player: w5, as: {name: w5, account: w5, pos: @spot}>>"},
};

typedef struct walker {
    tl_vec3 pos; /* from the game's origin */
    double yaw, speed, spin;
    bool is_silent; /* otherwise it reports its pose even while it stands */
} walker;

enum { OWN_RULES = 3 };

typedef struct game {
    generator *gen;
    rule rules[OWN_RULES + TL_COUNT(rules) + 1];
    tl_up_axis up;
    tl_vec3 origin;
    double extent;
    walker walkers[WALKERS];
} game;

static const char *pattern_of_places(const game *self, double extent)
{
    tl_vec3 reach = tl_from_y_up((tl_vec3){extent, 0.4, extent}, self->up);
    tl_vec3 low = tl_sub(self->origin, reach), high = tl_add(self->origin, reach);
    char text[160];
    int size = snprintf(text, sizeof text, "[<%.1f..%.1f>, <%.1f..%.1f>, <%.1f..%.1f>]", low.x,
                        high.x, low.y, high.y, low.z, high.z);
    return tl_arena_text(self->gen->arena, text, (size_t)size);
}

static void begin(game *self, generator *gen)
{
    *self = (game){gen, .up = chance(gen, 30) ? TL_UP_Z : TL_UP_Y};
    self->extent = 5 + 3 * pick(gen, 4);
    if (chance(gen, 20))
        self->origin = (tl_vec3){9e6, -4e5, -7e6};
    self->rules[0] = (rule){"spot", pattern_of_places(self, self->extent)};
    self->rules[1] = (rule){"pile", pattern_of_places(self, 1)};
    self->rules[2] =
        (rule){"wall_size", self->up == TL_UP_Y ? "[<2.0..8.0>, 5, 0.3]" : "[<2.0..8.0>, 0.3, 5]"};
    memcpy(self->rules + OWN_RULES, rules, sizeof rules);
    gen->rules = self->rules;
}

static tl_value generate_entities(generator *gen)
{
    static const struct {
        const char *prefix, *keys;
        int count;
    } kinds[] = {{"w", "pos: @spot, static: false, @walker_keys", FILE_WALKERS},
                 {"z", "pos: @spot, @zone_keys", 8},
                 {"i", "pos: <@spot|@spot|@spot|@pile>, @item_keys", 12},
                 {"s", "pos: @spot, @wall_keys", 5}};
    tl_value entities = tl_list();
    for (size_t kind = 0, count = TL_COUNT(kinds) - chance(gen, 20); kind < count; kind++)
        for (int i = 0; i < kinds[kind].count; i++)
            tl_list_add(
                gen->arena, &entities,
                generate_value(gen, "{name: %s%d, %s}", kinds[kind].prefix, i, kinds[kind].keys));
    /* Timers keep their event only once a room has had Lua, which a checkpoint could forget. */
    tl_list_add(gen->arena, &entities,
                generate_value(gen,
                               "{name: cart, pos: @spot, static: false, @motion, @small, "
                               "controller: {on_activate: [{when: 'true', op: emit, name: on}]}, "
                               "children: [{name: a, pos: @close, @large, @trigger}]}"));
    return entities;
}

static tl_value generate_level(const game *self, tl_value entities, bool swaps_up)
{
    tl_value level = generate_value(
        self->gen,
        "{settings: {up: %s, near_radius: 5, <50%% audience: near, ><30%% max_rewind: 0>}, "
        "prefabs: {player: {@walker_keys}}}",
        (self->up == TL_UP_Y) != swaps_up ? "y" : "z");
    tl_map_add(self->gen->arena, &level, "entities", entities);
    return level;
}

static tl_value generate_reload(const game *self, const tl_value *level)
{
    generator *gen = self->gen;
    const tl_value *old = tl_get(level, "entities");
    tl_value fresh = generate_entities(gen), entities = tl_list();
    for (uint32_t i = 0; i < old->size; i++) {
        bool is_edited = fresh.size == old->size && chance(gen, 10);
        tl_list_add(gen->arena, &entities,
                    tl_value_copy(gen->arena, is_edited ? &fresh.items[i] : &old->items[i]));
    }
    tl_value line = generate_value(gen, "{op: reload}");
    tl_map_add(gen->arena, &line, "level", generate_level(self, entities, chance(gen, 20)));
    return line;
}

/* A walker mostly keeps its pace and its rate of turning. Either may be zero. */
static void advance(const game *self, walker *who)
{
    generator *gen = self->gen;
    if (chance(gen, 6)) {
        who->speed = chance(gen, 30) ? 0 : random_between(&gen->random, 0.02, 0.3);
        who->spin = chance(gen, 35) ? 0 : random_between(&gen->random, -12, 12);
        who->is_silent = chance(gen, 15);
    }
    who->yaw += chance(gen, 1) ? 45 * pick(gen, 9) : who->spin;
    tl_vec3 forward = tl_forward(tl_quat_from_yaw(who->yaw, self->up), self->up);
    tl_vec3 next = tl_add(who->pos, tl_scale(forward, who->speed * (chance(gen, 1) ? 20 : 1)));
    if (tl_length(next) > self->extent)
        who->yaw += 140;
    else if (!who->is_silent)
        who->pos = next;
}

static tl_value move_of(const game *self, uint32_t index)
{
    generator *gen = self->gen;
    const walker *who = &self->walkers[index];
    tl_value line = TL_MAP_OF(gen->arena, {"op", tl_text("move")},
                              {"pos", tl_vector(gen->arena, tl_add(self->origin, who->pos))});
    bool is_own = index >= FILE_WALKERS - 1 && chance(gen, 30);
    tl_map_add(gen->arena, &line, is_own ? "player" : "entity", tl_text(walker_names[index]));
    if (is_own)
        tl_map_add(gen->arena, &line, "epoch", tl_int(9999));
    if (chance(gen, 90))
        tl_map_add(gen->arena, &line, "yaw", tl_float(who->yaw));
    if (chance(gen, 40))
        tl_map_add(gen->arena, &line, "by_id", tl_bool(true));
    return line;
}

static tl_value moves_of_all(const game *self)
{
    tl_arena *arena = self->gen->arena;
    tl_value names = tl_list(), pos = tl_list(), yaws = tl_list();
    for (uint32_t i = 0; i < WALKERS; i++) {
        const walker *who = &self->walkers[i];
        if (who->is_silent)
            continue;
        tl_list_add(arena, &names, tl_text(walker_names[i]));
        tl_list_add(arena, &yaws, tl_float(who->yaw));
        tl_value at = tl_vector(arena, tl_add(self->origin, who->pos));
        EACH_ITEM (axis, &at)
            tl_list_add(arena, &pos, *axis);
    }
    return TL_MAP_OF(arena, {"op", tl_text("moves")}, {"entities", names}, {"pos", pos},
                     {"yaw", yaws});
}

/* Moves a thing of the level to where it began, or a little way on. Often that is no change. */
static tl_value nudge(const game *self, const tl_value *level)
{
    generator *gen = self->gen;
    const tl_value *entities = tl_get(level, "entities");
    const tl_value *thing =
        &entities->items[FILE_WALKERS + pick(gen, entities->size - FILE_WALKERS)];
    tl_vec3 pos = vector_of(tl_get(thing, "pos"));
    pos.x += chance(gen, 40) ? random_between(&gen->random, -2, 2) : 0;
    return TL_MAP_OF(gen->arena, {"op", tl_text("move")}, {"entity", *tl_get(thing, "name")},
                     {"pos", tl_vector(gen->arena, pos)});
}

static void add_commands(game *self, const tl_value *level, double unrest, tl_value *tick)
{
    generator *gen = self->gen;
    for (walker *who = self->walkers; who < self->walkers + WALKERS; who++)
        advance(self, who);
    bool is_batch = chance(gen, 25);
    for (uint32_t i = 0; i <= WALKERS; i++) {
        while (chance(gen, unrest))
            tl_list_add(gen->arena, tick, generate_value(gen, "{@disturbance}"));
        if (is_batch ? i == WALKERS / 2 : i < WALKERS && !self->walkers[i].is_silent)
            tl_list_add(gen->arena, tick, is_batch ? moves_of_all(self) : move_of(self, i));
    }
    if (chance(gen, 40))
        tl_list_add(gen->arena, tick, nudge(self, level));
    /* Teleports at one instant are announced in the order of the moves before them. */
    for (int teleports = chance(gen, unrest) ? 3 : 0; teleports > 0; teleports--)
        tl_list_add(gen->arena, tick,
                    generate_value(gen, "{op: teleport, entity: @walker, pos: <@spot|@pile>}"));
}

test_case generate_walks(generator *gen)
{
    static game self;
    begin(&self, gen);
    test_case input = {generate_level(&self, generate_entities(gen), false), .ticks = tl_list()};
    static const double unrests[] = {0.5, 2, 5, 15};
    double unrest = unrests[pick(gen, TL_COUNT(unrests))];
    tl_value tick = tl_list();
    for (uint32_t i = 0; i < WALKERS; i++) {
        tl_value spot = generate_value(gen, "@spot");
        self.walkers[i] = (walker){tl_scale(tl_sub(vector_of(&spot), self.origin), 0.7),
                                   .yaw = 60 * i, .speed = 0.15};
        if (i >= FILE_WALKERS)
            tl_list_add(gen->arena, &tick,
                        generate_value(gen,
                                       "{op: join, player: w%u, as: {name: w%u, account: w%u, "
                                       "pos: @spot}}",
                                       i, i, i));
    }
    for (; input.ticks.size < TICKS; tick = tl_list()) {
        if (input.ticks.size > 0 && chance(gen, unrest / 3))
            tl_list_add(gen->arena, &tick,
                        chance(gen, 50)
                            ? generate_reload(&self, &input.world)
                            : generate_value(gen, "{op: <checkpoint|checkpoint, of_both: "
                                                  "true|checkpoint, of_both: true|crash>}"));
        add_commands(&self, &input.world, unrest, &tick);
        tl_list_add(gen->arena, &input.ticks, tick);
    }
    return input;
}
