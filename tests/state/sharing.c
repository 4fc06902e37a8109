/* Worlds that share a template must behave, byte for byte, like worlds that share nothing. */
#include "state/changes.h"

#include "world/world.h"

enum { SCENERY = 10 };

static tl_value as_scenery(tl_arena *arena, const tl_value *entity)
{
    static const char *const dropped[] = {"static", "interactor", "motion", "spawn_point",
                                          "children"};
    tl_value keys = *entity, children = tl_list();
    for (size_t i = 0; i < TL_COUNT(dropped); i++)
        keys = tl_map_without(arena, &keys, dropped[i]);
    EACH_ITEM (child, tl_get(entity, "children"))
        tl_list_add(arena, &children, as_scenery(arena, child));
    if (children.size > 0)
        keys = tl_map_with(arena, &keys, "children", children);
    return keys;
}

/* Few generated entities can be shared, and commands soon name those. So this makes static copies
 * of them under other names, which only crossings, moves, shots and lines of sight reach. */
static tl_value generate_scenery(generator *gen, const tl_value *level)
{
    const tl_value *models = tl_get(level, "entities");
    tl_value scenery = tl_list();
    for (int i = 0; i < SCENERY; i++) {
        tl_value keys = as_scenery(gen->arena, &models->items[pick(gen, models->size)]);
        tl_value place = generate_value(gen, "{name: s%d, pos: [<-9..9>, 0, <-9.0..9.0>]}", i);
        EACH_MEMBER (member, &place)
            keys = tl_map_with(gen->arena, &keys, member->key.text, member->value);
        if (chance(gen, 80))
            keys = tl_map_without(gen->arena, &keys, chance(gen, 50) ? "tags" : "vars");
        tl_list_add(gen->arena, &scenery, tl_value_copy(gen->arena, &keys));
    }
    return scenery;
}

/* Puts the scenery first, now and then without one of its entities or with another's keys. */
static void add_scenery(generator *gen, const tl_value *level, const tl_value *scenery)
{
    tl_value *old = (tl_value *)tl_get(level, "entities"), entities = tl_list();
    EACH_ITEM (entity, scenery) {
        tl_value keys = chance(gen, 90) ? *entity : scenery->items[pick(gen, SCENERY)];
        keys = tl_map_with(gen->arena, &keys, "name", *tl_get(entity, "name"));
        if (chance(gen, 95))
            tl_list_add(gen->arena, &entities, tl_value_copy(gen->arena, &keys));
    }
    EACH_ITEM (entity, old)
        tl_list_add(gen->arena, &entities, *entity);
    *old = entities;
}

static void aim_at_scenery(generator *gen, const tl_value *line)
{
    static const char *const keys[] = {"entity", "target", "parent", "to", "object"};
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (tl_get_text(line, keys[i]) && chance(gen, 6))
            *(tl_value *)tl_get(line, keys[i]) =
                generate_value(gen, "[s<0..%d><20%% /k>]", SCENERY - 1).items[0];
}

static test_case generate_with_scenery(generator *gen)
{
    test_case input = chance(gen, 50) ? generate_with_reloads(gen) : generate_any_commands(gen);
    tl_value scenery = generate_scenery(gen, &input.world);
    add_scenery(gen, &input.world, &scenery);
    EACH_ITEM (tick, &input.ticks) {
        EACH_ITEM (line, tick) {
            if (is_op(line, "reload"))
                add_scenery(gen, tl_get(line, "level"), &scenery);
            else
                aim_at_scenery(gen, line);
        }
    }
    return input;
}

/* A world, and all that it has told each of its two viewers in this tick. */
typedef struct room {
    fixture fix;
    const tl_value *level;
    tl_viewer *viewers[2];
    tl_value told[2];
} room;

static void note_told(void *context, const tl_event *event, tl_viewer *const *viewers,
                      uint32_t count)
{
    room *self = context;
    tl_arena *arena = self->fix.arena;
    tl_value value = tl_event_to_value(arena, event);
    for (uint32_t i = 0; i < count; i++)
        tl_list_add(arena, &self->told[viewers[i] == self->viewers[1]],
                    tl_value_copy(arena, &value));
}

static void ignore_done(void *context, size_t index)
{
    (void)context, (void)index;
}

static void play_tick(room *self, const tl_value *tick)
{
    apply_changes(&self->fix, &self->level, tick);
    submit_commands(&self->fix, tick);
    fixture_step(&self->fix);
    if (tl_world_event(self->fix.world, MAX_TICK_EVENTS))
        discard_case();
    self->told[0] = self->told[1] = tl_list();
    tl_event_sink sink = {note_told, ignore_done, self, UINT64_MAX};
    if (tl_world_route_events(self->fix.world, &sink) != TL_OK)
        fail_case("routing fails");
}

static void compare_exactly(tl_arena *arena, const char *what, tl_value one, tl_value other)
{
    tl_value maps[] = {TL_MAP_OF(arena, {what, one}), TL_MAP_OF(arena, {what, other})};
    compare_maps(&maps[0], &maps[1]);
    if (!tl_packed_keys_equal(tl_pack_key(arena, &one), tl_pack_key(arena, &other)))
        fail_case("the two worlds order `%s` differently", what);
}

static tl_value join_viewer(room *self, uint32_t index)
{
    tl_world *world = self->fix.world;
    tl_viewer_destroy(world, self->viewers[index]);
    self->viewers[index] = tl_viewer_create(world, &(tl_viewer_def){.name = index ? "q" : "p"});
    return tl_world_snapshot(world, self->fix.arena, self->viewers[index]);
}

static void reopen(room *self)
{
    fixture_reopen(&self->fix, self->level);
    self->viewers[0] = self->viewers[1] = NULL;
}

static void compare_with_unshared(const test_case *input)
{
    generator chooser = {.random = input->ticks.size};
    room shared = {.level = &input->world}, plain = shared;
    fixture_open(&shared.fix, input, (tl_workers){0});
    fixture_open_unshared(&plain.fix, input);
    tl_arena *arena = shared.fix.arena;
    EACH_ITEM (tick, &input->ticks) {
        compare_exactly(arena, "state", stored_state(&shared.fix), stored_state(&plain.fix));
        compare_exactly(arena, "snapshot", tl_world_snapshot(shared.fix.world, arena, NULL),
                        tl_world_snapshot(plain.fix.world, arena, NULL));
        if (chance(&chooser, 10)) {
            reopen(&shared);
            reopen(&plain);
        }
        uint32_t viewer = pick(&chooser, 8);
        if (viewer < 2)
            compare_exactly(arena, "view", join_viewer(&shared, viewer),
                            join_viewer(&plain, viewer));
        play_tick(&shared, tick);
        play_tick(&plain, tick);
        compare_events(&shared.fix, &plain.fix);
        for (size_t i = 0; i < TL_COUNT(shared.told); i++)
            compare_exactly(arena, "told", shared.told[i], plain.told[i]);
        for (uint32_t slot = 0; slot < shared.fix.world->entities.template_slots; slot++)
            count_checked(tl_is_shared(shared.fix.world, slot));
    }
    fixture_close(&shared.fix);
    fixture_close(&plain.fix);
}

START_TEST(a_world_from_a_template_equals_one_from_the_level)
{
    ck_assert_uint_gt(check_property(generate_with_scenery, compare_with_unshared, 30), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_world_from_a_template_equals_one_from_the_level);
}
