/* Tests valid world files: types, defaults, prefabs and flattening. */
#include "fixture.h"

#include <stdio.h>

static tl_level load_valid(const char *text)
{
    tl_level level;
    bool valid = tl_level_read(&checker, yaml(text), &level);
    ck_assert_str_eq(fault_list(), "");
    ck_assert(valid);
    return level;
}

static tl_entity_def entity_at(const tl_level *level, uint32_t index)
{
    tl_entity_def def;
    ck_assert_uint_lt(index, level->entities.count);
    tl_read_struct(&tl_entity_keys, &level->entities.items[index].keys, &def, checker.arena);
    return def;
}

static void expect_value(const tl_value *value, const char *expected)
{
    ck_assert_msg(tl_value_equal(value, json(expected)), "%s is not %s", to_json(value), expected);
}

START_TEST(an_empty_file_is_a_world_of_defaults)
{
    tl_level level = load_valid("");
    tl_settings s = level.settings;
    ck_assert(s.tick_rate == 30 && s.up == TL_UP_Y && s.audience == TL_AUDIENCE_NEAR &&
              s.near_radius == 50);
    ck_assert(level.entities.count == 0 && level.graphs.kind == TL_LIST &&
              level.vars.kind == TL_MAP);
    ck_assert_int_eq(load_valid("settings: {up: z}\nentities:\nvars:\nprefabs:").settings.up,
                     TL_UP_Z);
}
END_TEST

START_TEST(a_plain_scalar_is_typed_by_its_field)
{
    const tl_value *file =
        yaml("vars: {a: no, b: true, c: 12, d: -2.5e1, e: '12', f: 007, g: .5, h: 0x10, i: null, "
             "j: 1.2.3, k: True}\n"
             "entities: [{name: no, tags: [007, true, null], yaw: 045}, {name: null}]");
    tl_level level;
    ck_assert(tl_level_read(&checker, file, &level));
    expect_value(&level.vars, "{'a':'no','b':true,'c':12,'d':-25,'e':'12','f':'007','g':0.5,'h':16,"
                              "'j':'1.2.3','k':'True'}");
    expect_value(&level.entities.items[0].keys,
                 "{'name':'no','tags':['007','true','null'],'yaw':45}");
    ck_assert_str_eq(level.entities.items[1].name, "null");
}
END_TEST

START_TEST(components_are_read_with_their_defaults)
{
    tl_level level =
        load_valid("entities:\n- name: a\n  shape: point\n  trigger:\n  controller:\n  "
                   "interactable: {auto: true}\n"
                   "  interactor: {area: {shape: sphere, radius: 2, exit_margin: 1, yaw: "
                   "9}, reactions: {is: ge, index: 2, do: {op: despawn}}}");
    tl_entity_def e = entity_at(&level, 0);
    ck_assert(e.enabled && !e.has_static && !e.has_pos && e.scale.z == 1 && !e.layer &&
              !e.tags.items);
    tl_trigger_def t;
    tl_interactor_def r;
    tl_interactable_def i;
    tl_controller_def c;
    void *defs[] = {&t, &r, &i, &c};
    for (int k = 0; k < TL_COMPONENT_COUNT; k++) {
        ck_assert_ptr_nonnull(e.components[k]);
        tl_read_struct(tl_component_keys[k], e.components[k], defs[k], checker.arena);
        const tl_component_def *base = defs[k];
        ck_assert(base->enabled && !base->debug && base->audience == 0);
    }
    ck_assert(t.id == -1 && t.stay < 0 && !t.has_sweep_interval && !t.filter.layers.items &&
              t.area.kind == TL_SHAPE_NONE);
    ck_assert(r.single_focus && !r.has_max_angle && r.area.radius == 2 && r.area.exit_margin == 1 &&
              r.area.orientation.yaw == 9);
    ck_assert(r.reactions.count == 1 && r.reactions.items[0].is == TL_GE &&
              r.reactions.items[0].on_interact.count == 1);
    ck_assert(i.automatic && c.handles == TL_HANDLES_ACTIVATE);
}
END_TEST

START_TEST(stay_is_off_or_every_tick_or_seconds)
{
    const char *given[] = {"{'stay':false}", "{'stay':true}", "{'stay':0.5}"};
    const double expected[] = {-1, 0, 0.5};
    for (size_t i = 0; i < TL_COUNT(given); i++) {
        tl_value checked;
        tl_trigger_def def;
        ck_assert(tl_check(&checker, tl_component_keys[TL_TRIGGER], TL_CHECK_WHOLE, json(given[i]),
                           &checked));
        tl_read_struct(tl_component_keys[TL_TRIGGER], &checked, &def, checker.arena);
        ck_assert(def.stay == expected[i]);
    }
}
END_TEST

START_TEST(shapes_nest)
{
    tl_level level = load_valid(
        "entities: [{name: a, scale: 2, shape: union, parts: [{shape: box, size: [1, 2, 3], rot: "
        "[0, 1, 0, 0]},\n"
        "  {shape: prism, height: 2, offset: [0, 5, 0], points: [[0, 0], [1, 0], [7, 8]]}]}]");
    tl_entity_def e = entity_at(&level, 0);
    const tl_shape_def *parts = e.shape.parts.items;
    ck_assert(e.scale.y == 2 && e.shape.kind == TL_SHAPE_UNION && e.shape.parts.count == 2);
    ck_assert(parts[0].size.z == 3 && parts[0].orientation.has_rot && parts[1].offset.y == 5);
    ck_assert(parts[1].points.count == 3 && parts[1].points.items[2].y == 8);
}
END_TEST

static const char horse_world[] =
    "prefabs:\n"
    "  pony: {prefab: horse, radius: 1, vars: {legs: 3}}\n"
    "  horse: {joinable: true, shape: sphere, radius: 2, vars: {legs: 4, fed: true},\n"
    "          children: [{name: head, children: [{name: ear}]}]}\n"
    "entities:\n"
    "  - {name: rider, parent: p/head}\n"
    "  - {name: p, prefab: pony, vars: {fed: null}}\n"
    "  - {name: bare, prefab: horse, children: []}\n"
    "  - {name: hat, parent: rider}\n";

START_TEST(prefabs_and_children_are_flattened_in_order)
{
    tl_level level = load_valid(horse_world);
    const tl_blueprint expected[] = {
        {"rider", .parent = 2, true},     {"p", .parent = TL_NO_PARENT, true},
        {"p/head", .parent = 1, true},    {"p/head/ear", .parent = 2},
        {"bare", .parent = TL_NO_PARENT}, {"hat", .parent = 0}};
    ck_assert_uint_eq(level.entities.count, TL_COUNT(expected));
    for (uint32_t i = 0; i < TL_COUNT(expected); i++) {
        const tl_blueprint *got = &level.entities.items[i];
        ck_assert_str_eq(got->name, expected[i].name);
        ck_assert_str_eq(entity_at(&level, i).name, expected[i].name);
        ck_assert(got->parent == expected[i].parent &&
                  got->has_children == expected[i].has_children && !got->faulty);
    }
    expect_value(&level.entities.items[1].keys,
                 "{'shape':'sphere','radius':1,'vars':{'legs':3},'name':'p','prefab':'pony'}");
    ck_assert_ptr_nonnull(tl_get(tl_get(&level.prefabs, "horse"), "joinable"));
    ck_assert_ptr_null(tl_get(tl_get(&level.prefabs, "pony"), "joinable"));
}
END_TEST

START_TEST(a_spawn_expands_the_same_way)
{
    tl_level level = load_valid(horse_world);
    tl_blueprints made;
    ck_assert(tl_flatten_spawn(&checker, &level.prefabs,
                               json("{'name':'n','prefab':'pony','parent':'elsewhere'}"), &made));
    ck_assert(made.count == 3 && made.items[0].parent == TL_NO_PARENT &&
              tl_get(&made.items[0].keys, "parent"));
    ck_assert_str_eq(made.items[2].name, "n/head/ear");
    ck_assert(
        !tl_flatten_spawn(&checker, &level.prefabs, json("{'name':'n','prefab':'poni'}"), &made));
    ck_assert(
        !tl_flatten_spawn(&checker, &level.prefabs, json("{'name':'n','interactor':{}}"), &made));
    ck_assert(!tl_flatten_spawn(
        &checker, NULL, json("{'name':'n','children':[{'name':'c'},{'name':'c'}]}"), &made));
    ck_assert_str_eq(
        fault_list(),
        "0:0: spawn.prefab is 'poni', but no prefab has that name; did you mean 'pony'?\n"
        "0:0: n.interactor.area is missing\n0:0: the name 'n/c' is a duplicate");
}
END_TEST

START_TEST(merging_follows_the_tables)
{
    const char *cases[][3] = {
        {"{'tags':['a'],'trigger':{'id':1,'once':true}}",
         "{'tags':['b'],'trigger':{'id':2,'once':null}}", "{'tags':['b'],'trigger':{'id':2}}"},
        {"{'yaw':1}", "{'rot':[0,0,0,1]}", "{'rot':[0,0,0,1]}"},
        {"{'rot':[0,0,0,1]}", "{'yaw':null}", "{'rot':[0,0,0,1]}"},
        {"{'shape':'capsule','radius':1,'height':3,'offset':[1,1,1]}", "{'shape':'sphere'}",
         "{'shape':'sphere','radius':1,'offset':[1,1,1]}"},
        {"{'shape':'sphere','radius':1}", "{'shape':null}", "{}"},
        {"{'trigger':{'area':{'shape':'sphere','radius':1}}}",
         "{'trigger':{'area':{'shape':'point'}}}", "{'trigger':{'area':{'shape':'point'}}}"},
        {"{'vars':{'yaw':1,'radius':2}}", "{'vars':{'rot':3,'shape':'box'}}",
         "{'vars':{'yaw':1,'radius':2,'rot':3,'shape':'box'}}"},
        {"{}", "{'trigger':{'owner':null}}", "{'trigger':{}}"},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_value merged = tl_merge_keys(checker.arena, json(cases[i][0]), json(cases[i][1]));
        expect_value(&merged, cases[i][2]);
    }
}
END_TEST

START_TEST(many_vars_merge)
{
    tl_value vars[2] = {tl_map(), tl_map()}, keys[2] = {tl_map(), tl_map()};
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < 100; i++) {
            char *name = tl_arena_alloc(checker.arena, 16);
            (void)snprintf(name, 16, "v%d", i + 50 * side);
            tl_map_add(checker.arena, &vars[side], name, tl_int(side));
        }
        tl_map_add(checker.arena, &keys[side], "vars", vars[side]);
    }
    tl_value merged = tl_merge_keys(checker.arena, &keys[0], &keys[1]);
    const tl_value *all = tl_get(&merged, "vars");
    ck_assert(all->size == 150 && tl_get(all, "v49")->integer == 0 &&
              tl_get(all, "v50")->integer == 1);
}
END_TEST

static const char full_world[] =
    "prefabs: {bolt: {tags: hot, layer: shots, shape: point}}\n"
    "entities:\n"
    "  - {name: door, children: [{name: hinge, controller: {handles: deactivate, script: "
    "'command{op = \"tag\", tag = \"wet\"}'}}]}\n"
    "  - name: plate\n"
    "    shape: sphere\n"
    "    radius: 1\n"
    "    connectors: {k: door}\n"
    "    trigger:\n"
    "      activates: k\n"
    "      tags: [player, hot, wet, seen]\n"
    "      layers: [default, shots]\n"
    "      on_enter:\n"
    "        - {op: spawn, name: boss, prefab: bolt, children: [{name: claw}]}\n"
    "        - {op: tag, entity: boss/claw, tag: seen}\n"
    "        - {op: despawn, entity: {lua: '\"later\"'}}\n"
    "        - {op: reset_gate, graph: g, gate: a}\n"
    "        - {op: emit, name: e, data: {list: [1, two, null, {lua: x}]}}\n"
    "graphs: [{name: g, gates: [{name: a, when: tick}], roots: [{name: r, gates: a, do: {op: "
    "despawn, "
    "entity: boss}}]}]\n";

START_TEST(a_valid_world_has_no_warnings_and_checks_again_unchanged)
{
    tl_level level = load_valid(full_world);
    for (uint32_t i = 0; i < level.entities.count; i++) {
        tl_value again;
        ck_assert(tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, &level.entities.items[i].keys,
                           &again));
        ck_assert(tl_value_equal(&again, &level.entities.items[i].keys));
    }
    tl_graph_def graph;
    tl_read_struct(&tl_graph_keys, &level.graphs.items[0], &graph, checker.arena);
    ck_assert(graph.run == TL_RUN_TICK && graph.gates.items[0].when.count == 1 &&
              graph.roots.items[0].reaction.count == 1);
}
END_TEST

static void *limited_resize(void *context, void *block, size_t size)
{
    return size > 0 && (*(int *)context)-- <= 0 ? NULL : tl_resize(NULL, block, size);
}

START_TEST(running_out_of_memory_is_reported_as_that)
{
    const tl_value *document = yaml(_i ? full_world : horse_world);
    for (int allowed = 1;; allowed++) {
        int left = allowed;
        tl_checker limited = {.arena = tl_arena_create(&(tl_allocator){limited_resize, &left})};
        tl_level level;
        bool valid = tl_level_read(&limited, document, &level);
        tl_arena_destroy(limited.arena);
        ck_assert_int_eq(limited.status, left < 0 ? TL_ERR_MEMORY : TL_OK);
        if (valid)
            break;
    }
}
END_TEST

static tl_value *random_node(tl_value *value, uint64_t *seed)
{
    if ((value->kind != TL_LIST && value->kind != TL_MAP) || value->size == 0 ||
        random_bits(seed) % 8 == 0)
        return value;
    uint32_t index = random_bits(seed) % value->size;
    return random_node(
        (tl_value *)(value->kind == TL_LIST ? &value->items[index] : &value->members[index].value),
        seed);
}

START_TEST(a_scrambled_world_is_loaded_or_refused_with_a_cause)
{
    const tl_value *sources[] = {yaml(full_world), yaml(horse_world)};
    const tl_value *odd = yaml(
        "[null, '', 5, -1, true, [], {}, [[]], {lua: x}, {lua: []}, $self, box, pony, p, spawn]");
    tl_arena *arena = tl_arena_create(NULL);
    int refused = 0;
    for (uint64_t round = 0, seed = 1; round < 4000; round++) {
        tl_value world = tl_value_copy(arena, sources[round % 2]);
        for (uint64_t i = 0; i <= round % 3; i++) {
            const tl_value *part = random_bits(&seed) % 2
                                       ? random_node(&world, &seed)
                                       : &odd->items[random_bits(&seed) % odd->size];
            tl_value copy = tl_value_copy(arena, part);
            *random_node(&world, &seed) = copy;
        }
        tl_checker first = {.arena = arena, .faults = tl_faults_create(NULL)};
        tl_level level;
        bool valid = tl_level_read(&first, &world, &level);
        refused += !valid;
        if (valid != (first.error.message[0] == '\0'))
            ck_abort_msg("round %d", (int)round);
        for (uint32_t i = 0; i < level.entities.count; i++) {
            tl_value again;
            tl_checker second = {.arena = arena};
            const tl_blueprint *entity = &level.entities.items[i];
            if (entity->faulty
                    ? valid
                    : !tl_check(&second, &tl_entity_keys, TL_CHECK_WHOLE, &entity->keys, &again))
                ck_abort_msg("round %d: %s %s", (int)round, second.error.message, to_json(&world));
        }
        tl_faults_destroy(first.faults);
        tl_arena_reset(arena);
    }
    ck_assert(refused > 2000 && refused < 4000);
    tl_arena_destroy(arena);
}
END_TEST

void add_tests(TCase *tests)
{
    use_checker(tests);
    tcase_add_test(tests, an_empty_file_is_a_world_of_defaults);
    tcase_add_test(tests, a_plain_scalar_is_typed_by_its_field);
    tcase_add_test(tests, components_are_read_with_their_defaults);
    tcase_add_test(tests, stay_is_off_or_every_tick_or_seconds);
    tcase_add_test(tests, shapes_nest);
    tcase_add_test(tests, prefabs_and_children_are_flattened_in_order);
    tcase_add_test(tests, a_spawn_expands_the_same_way);
    tcase_add_test(tests, merging_follows_the_tables);
    tcase_add_test(tests, many_vars_merge);
    tcase_add_test(tests, a_valid_world_has_no_warnings_and_checks_again_unchanged);
    tcase_add_loop_test(tests, running_out_of_memory_is_reported_as_that, 0, 2);
    tcase_add_test(tests, a_scrambled_world_is_loaded_or_refused_with_a_cause);
}
