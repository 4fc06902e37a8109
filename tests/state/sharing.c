/* Worlds that share a template must behave, byte for byte, like worlds that share nothing. */
#include "state/changes.h"

#include "world/world.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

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
    ck_assert_uint_gt(check_property(generate_with_scenery, compare_with_unshared, 20), 1000);
}
END_TEST

enum { HOUSES = 2500, ENTITIES_PER_HOUSE = 4 };

/* A row of houses, 10 m apart along x. `extra` is added to the keys of the first house's zone. */
static tl_value make_street(generator *gen, const char *extra)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fputs("prefabs: {player: {shape: sphere, radius: 0.5,"
          " interactor: {area: {shape: sphere, radius: 3}}}}\nentities:\n",
          file);
    for (int i = 0; i < HOUSES; i++)
        fprintf(file,
                "- {name: zone%d, pos: [%d, 0, 0], shape: box, size: [4, 4, 4], vars: {n: 0},"
                " trigger: {on_enter: [{op: add, entity: $self, var: n, value: 1}]}, %s}\n"
                "- {name: wall%d, pos: [%d, 0, 4], shape: box, size: [8, 4, 1], solid: true}\n"
                "- {name: desk%d, pos: [%d, 0, 1], children: [{name: bell, interactable: {}}]}\n",
                i, 10 * i, i ? "" : extra, i, 10 * i, i, 10 * i);
    fclose(file);
    tl_value level;
    ck_assert_int_eq(tl_world_file_read(gen->arena, text, size, NULL, &level, NULL), TL_OK);
    level = tl_value_copy(gen->arena, &level);
    free(text);
    return level;
}

static void submit(tl_world *world, tl_value command)
{
    tl_error err;
    ck_assert_msg(tl_world_submit(world, &command, NULL, &err) == TL_OK, "%s", err.message);
}

/* Walks a new player past the first ten houses, and returns how many events that makes. */
static uint64_t walk_down_street(tl_world *world)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value fields = generate_value(&gen, "{name: ann, pos: [-5, 0, 0]}");
    uint64_t before = tl_world_seq(world);
    tl_world_join(world, &fields, 1, NULL);
    for (double x = -5; x < 95; x += 0.25) {
        tl_world_move_player(world, tl_world_find(world, "ann"), (tl_vec3){x, 0, 0}, NULL, NULL);
        tl_world_step(world);
    }
    tl_arena_destroy(gen.arena);
    return tl_world_seq(world) - before;
}

static uint32_t count_copies(const tl_world *world)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < HOUSES * ENTITIES_PER_HOUSE; slot++)
        count += !tl_is_shared(world, slot);
    return count;
}

START_TEST(a_world_copies_only_what_it_touches)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    test_case street = {.world = make_street(&gen, "")};
    fixture fix;
    fixture_open(&fix, &street, (tl_workers){0});
    tl_viewer *viewer = tl_viewer_create(fix.world, &(tl_viewer_def){.name = "ann"});
    tl_world_snapshot(fix.world, fix.arena, viewer);
    tl_world_snapshot(fix.world, fix.arena, NULL);
    stored_state(&fix);
    ck_assert_uint_lt(fix.memory.bytes, 1000000);
    submit(fix.world, generate_value(&gen, "{op: survey, ref: 1}"));
    fixture_step(&fix);
    ck_assert_uint_eq(count_copies(fix.world), 0);

    ck_assert_uint_gt(walk_down_street(fix.world), 40);
    ck_assert_uint_eq(count_copies(fix.world), 30); /* ten zones, desks and bells, but no wall */
    fixture_reopen(&fix, &street.world);
    ck_assert_int_eq(tl_world_restart(fix.world, NULL), TL_OK);
    ck_assert_uint_eq(count_copies(fix.world), 10); /* the zones, whose vars have changed */

    const tl_value *level = &street.world;
    tl_value edited = make_street(&gen, "yaw: 45");
    ck_assert_int_eq(reload(&fix, &level, &edited), TL_OK);
    ck_assert_ptr_eq(level, &edited);
    ck_assert_uint_eq(count_copies(fix.world), 10);
    ck_assert_uint_lt(fix.memory.bytes, 1000000);
    fixture_close(&fix);
    tl_arena_destroy(gen.arena);
}
END_TEST

typedef struct walker {
    pthread_t thread;
    tl_world *world;
    uint64_t events;
} walker;

static void *walk_and_destroy(void *context)
{
    walker *self = context;
    self->events = walk_down_street(self->world);
    tl_world_destroy(self->world);
    return NULL;
}

/* ThreadSanitizer would report a write to the template, and AddressSanitizer its early end. */
START_TEST(worlds_on_many_threads_outlive_their_template)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value level = make_street(&gen, "");
    tl_world_template *street;
    ck_assert_int_eq(
        tl_world_template_create(&(tl_world_template_def){.level = &level}, &street, NULL), TL_OK);
    tl_arena_destroy(gen.arena);
    walker walkers[4];
    for (size_t i = 0; i < TL_COUNT(walkers); i++)
        ck_assert_int_eq(
            tl_world_create(&(tl_world_def){.world_template = street}, &walkers[i].world, NULL),
            TL_OK);
    tl_world_template_destroy(street);
    for (size_t i = 0; i < TL_COUNT(walkers); i++)
        ck_assert_int_eq(pthread_create(&walkers[i].thread, NULL, walk_and_destroy, &walkers[i]),
                         0);
    for (size_t i = 0; i < TL_COUNT(walkers); i++) {
        pthread_join(walkers[i].thread, NULL);
        ck_assert_uint_gt(walkers[i].events, 40);
        ck_assert_uint_eq(walkers[i].events, walkers[0].events);
    }
}
END_TEST

START_TEST(the_memory_limit_bounds_the_template_and_each_world_separately)
{
    generator gen = {.arena = tl_arena_create(NULL)};
    tl_value level = make_street(&gen, "");
    tl_limits limits = {.memory_mib = 2};
    tl_world_template *street;
    tl_world_template_def def = {&level, .limits = &limits};
    ck_assert_int_eq(tl_world_template_create(&def, &street, NULL), TL_ERR_MEMORY);
    def.limits = NULL;
    ck_assert_int_eq(tl_world_template_create(&def, &street, NULL), TL_OK);

    tl_world *world;
    ck_assert_int_eq(
        tl_world_create(&(tl_world_def){.limits = &limits, .world_template = street}, &world, NULL),
        TL_OK);
    tl_status status = TL_OK;
    for (int i = 0; i < HOUSES && status == TL_OK; i++) {
        tl_value command = generate_value(&gen, "{op: disable, entity: desk%d}", i);
        status = tl_world_submit(world, &command, NULL, NULL);
    }
    ck_assert_int_eq(status, TL_ERR_MEMORY);
    tl_world_destroy(world);
    tl_world_template_destroy(street);
    tl_arena_destroy(gen.arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_world_from_a_template_equals_one_from_the_level);
    tcase_add_test(tests, a_world_copies_only_what_it_touches);
    tcase_add_test(tests, worlds_on_many_threads_outlive_their_template);
    tcase_add_test(tests, the_memory_limit_bounds_the_template_and_each_world_separately);
}
