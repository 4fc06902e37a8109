/* Tests the faults and warnings of invalid world files: their messages, positions and number. */
#include "base/buffer.h"
#include "base/limits.h"
#include "fixture.h"

#include <stdio.h>

static const char *const faults[][2] = {
    {"[1]", "1:1: the top level is a list of 1, must be a map"},
    {"tripline: 2", "1:11: tripline is 2, must be 1"},
    {"entities: [{name: a, spawn_point: [red]}]",
     "1:35: spawn_point is a list of 1, must be true, false or a name"},
    {"entities: [{name: a, position: [1, 2, 3]}]",
     "1:22: position is an unknown key; did you mean 'pos'?"},
    {"entites: []", "1:1: entites is an unknown key; did you mean 'entities'?"},
    {"settings: {tick_rate: 0, up: x}",
     "1:23: settings.tick_rate is 0, must be at least 1\n1:30: settings.up is 'x', must be y or z"},
    {"vars: {a: .nan, b: 1e999}", "1:11: vars.a is .nan, must be a finite number\n1:20: vars.b is "
                                  "1e999, must be a finite number"},
    {"vars:\n  a: 2,5",
     "2:6: vars.a is '2,5', must be in quotes if it is text, or have a point for its comma"},
    {"entities:\n- name: a\n  yaw: 2,5",
     "3:8: yaw is '2,5', must be a number: a decimal takes a point, not a comma"},
    {"entities: [{name: a, static: no}]", "1:30: static is 'no', must be true or false"},
    {"entities: [{name: a, audience: []}]", "1:32: audience is empty, must have an item"},
    {"entities: [{pos: [0, 0, 0]}, 5]",
     "1:12: name is missing\n1:30: entities[1] is 5, must be a map"},
    {"entities: [{name: a, shape: sphere, raduis: 1}]",
     "1:37: raduis is an unknown key; did you mean 'radius'?"},
    {"entities: [{name: a, shape: shpere, radius: 1, trigger: {}}]",
     "1:29: shape is 'shpere', must be point, sphere, box, cylinder, capsule, prism, hull or "
     "union; did you mean 'sphere'?"},
    {"entities: [{name: a, prompt: Hi}]",
     "1:22: prompt is an unknown key here; it belongs under `interactable`"},
    {"entities: [{name: a, shape: box, radius: 1}]",
     "1:29: size is missing, and a box needs it\n1:42: radius is given, but a box has none"},
    {"entities: [{name: a, radius: 1}]", "1:30: radius is given, but `shape` is missing"},
    {"entities: [{name: a, shape: capsule, radius: 1, height: 1}]",
     "1:57: height is 1, must be 2 or more: a capsule's height includes both round ends"},
    {"entities: [{name: a, shape: prism, height: 1, points: [[0, 0], [1, 0, 0]]}]",
     "1:55: points has 2, but a prism needs 3 or more\n1:64: points[1] is a list of 3, must be 2 "
     "numbers in a prism"},
    {"entities: [{name: a, shape: union, parts: [{}]}]", "1:44: parts[0].shape is missing"},
    {"entities: [{name: a, yaw: x, trigger: {}}]",
     "1:27: yaw is 'x', must be a number\n1:39: trigger has no volume: give the entity a `shape`, "
     "or the trigger an `area`"},
    {"entities: [{name: a, shape: point, trigger: {activates: dor}, connectors: {door: a}}]",
     "1:57: trigger.activates is 'dor', which is not a key of the entity's `connectors`; did you "
     "mean 'door'?"},
    {"entities: [{name: a, joinable: true, children: [{name: b, parent: a}]}]",
     "1:22: joinable cannot be given on an entity in a file\n1:59: parent cannot be given on a "
     "nested child"},
    {"entities:\n- {name: a, children: [{name: b}]}\n- {name: a, children: [{name: b}]}\n- {name: "
     "a/b}",
     "3:10: the name 'a' is a duplicate of the one at line 2\n4:10: the name 'a/b' is a duplicate "
     "of the one at line 2"},
    {"entities: [{name: door}, {name: a, parent: dor, connectors: {k: $self}}]",
     "1:44: parent is 'dor', but no entity has that name; did you mean 'door'?\n1:65: connectors.k "
     "is '$self', must be an entity's name: only reactions know $self and the like"},
    {"entities: [{name: a, parent: b}, {name: b, parent: a}, {name: c, parent: a}]",
     "1:52: parent 'a' closes a cycle: 'b' would be its own ancestor"},
    {"entities: [{name: a, parent: a/b, children: [{name: b}]}]",
     "1:46: parent 'a' closes a cycle: 'a/b' would be its own ancestor"},
    {"prefabs: {chest: {}}\nentities: [{name: a, prefab: chets, radius: 1}]",
     "2:30: prefab is 'chets', but no prefab has that name; did you mean 'chest'?"},
    {"prefabs: {a: {prefab: b}, b: {prefab: a}}\nentities: [{name: e, prefab: b}]",
     "1:39: prefab 'a' is built from itself: this closes a cycle"},
    {"prefabs: {a: {children: [{name: c, prefab: a}]}}\nentities: [{name: e, prefab: a}]",
     "1:44: prefab 'a' is built from itself: this closes a cycle"},
    {"prefabs: {p: {yaw: x, shape: sphere}}\nentities: [{name: a, prefab: p}, {name: b, prefab: "
     "p}]",
     "1:20: yaw is 'x', must be a number\n1:30: radius is missing, and a sphere needs it"},
    {"prefabs: {partial: {shape: sphere}, player: {interactor: {}}}",
     "1:58: interactor.area is missing"},
    {"entities: [{name: a, interactable: {when: [self, a!!], on_focus: {op: move, yaw: {lua: "
     "b!!}}}}]",
     "1:50: interactable.when[1] does not compile: bad expression\n1:88: interactable.on_focus.yaw "
     "does not compile: bad expression"},
    {"entities: [{name: a, controller: {on_enable: [{op: despawn, entity: boss}]}}]",
     "1:69: controller.on_enable[0].entity is 'boss', but no entity has that name (for one that a "
     "backend spawns, write {lua: ''boss''})"},
    {"entities: [{name: a, controller: {on_enable: [{op: spawn, name: b, shape: box}]}}]",
     "1:75: size is missing, and a box needs it"},
    {"graphs: [{name: g, roots: [{name: r, do: {op: despawn, when: {lua: x}}}]}]",
     "1:62: graphs[0].roots[0].do.when is {lua: ...}, must be the expression alone: a condition is "
     "Lua already"},
    {"graphs: [{name: g, gates: [{name: armed}], roots: [{name: r, gates: [armd]}]}, {name: g}]",
     "1:70: the graph has no gate named 'armd'; did you mean 'armed'?\n1:87: the graph name 'g' is "
     "a duplicate"},
    {"graphs: [{name: g, roots: [{name: r, do: [{op: evaluate, graph: h}, {op: reset_gate, graph: "
     "g, gate: x}]}]}]",
     "1:65: graphs[0].roots[0].do[0].graph is 'h', but no graph has that name\n1:102: the graph "
     "has no gate named 'x'"},
};

static const char *const warnings[][2] = {
    {"entities:\n- name: a\n  parent:\n  interactable:\n    when: #objects('a') > 1\nvars:",
     "5:5: warning: when has nothing after it, so it counts as null; text that starts with # or & "
     "must be in quotes"},
    {"entities: [{name: a, shape: point, trigger: {layers: []}}]",
     "1:54: warning: trigger.layers is empty, so it never sees anything; leave it out to see all "
     "layers"},
    {"entities: [{name: a, shape: point, trigger: {tags: Player}}]",
     "1:52: warning: nothing in this file has or gets the tag 'Player', so it never matches unless "
     "a backend gives it; did you mean 'player'?"},
    {"prefabs: {p: {}}\nentities: [{name: a, shape: point, trigger: {layers: ghosts}}]",
     "2:54: warning: nothing in this file has or gets the layer 'ghosts', so it never matches "
     "unless a backend gives it"},
    {"entities: [{name: a, shape: point, trigger: {tags: ghost}}]", ""},
    {"prefabs: {p: {}}\nentities: [{name: a, shape: point, trigger: {tags: [player, admin]}}]", ""},
    {"entities: [{name: a, audience: team}]",
     "1:32: warning: no player sees 'a' until it has a `team`"},
    {"entities: [{name: a, team: red, children: [{name: b, audience: team}]}]", ""},
    {"settings: {team_vars: n}\nvars: {n: 1}",
     "1:23: warning: the room has no team, so no player gets its var 'n'; put that on an entity "
     "with a `team`"},
    {"settings: {team_vars: n}\nvars: {n: 1}\nentities: [{name: a, vars: {n: 2}}]", ""},
    {"graphs: [{name: g, per: plyer}]",
     "1:25: warning: nothing in this file has or gets the tag 'plyer', so it never matches unless "
     "a backend gives it; did you mean 'player'?"},
    {"prefabs: {p: {}}\nentities: [{name: a, shape: point, trigger: {tags: red, on_exit: {op: tag, "
     "tag: {lua: tick}}}}]",
     ""},
    {"entities: [{name: b}, {name: a, shape: point, trigger: {activates: k}, connectors: {k: b}}]",
     "1:88: warning: this connector reaches no controller: neither 'b' nor its immediate children "
     "have one"},
    {"entities: [{name: b}, {name: a, shape: point, trigger: {activates: k, on_enter: {op: "
     "configure, entity: b, controller: {}}}, connectors: {k: b}}]",
     ""},
    {"entities: [{name: a, shape: point, controller: {}, trigger: {activates: k}, connectors: {k: "
     "a}}]",
     "1:73: warning: trigger.activates is never followed, because the entity's own controller "
     "comes first"},
    {"entities: [{name: a, shape: point, trigger: {once: true, on_exit: {op: despawn}}}]",
     "1:67: warning: trigger.on_exit never runs, because `once` ends the trigger without exits"},
    {"entities: [{name: a, shape: point, trigger: {on_stay: {op: despawn}}}]",
     "1:55: warning: trigger.on_stay never runs, because `stay` is off, unless a backend asks for "
     "it"},
    {"graphs: [{name: g, gates: [{name: a, auto_reset: true, reset_when: tick}]}]",
     "1:28: warning: no root uses the gate 'a'\n1:68: warning: reset_when is never judged, because "
     "the gate has `auto_reset`"},
    {"entities: [{name: a, spawn_point: yes}]",
     "1:35: warning: yes is read as text: write true or false, or put it in quotes"},
    {"vars: {a: False, b: 'False', c: false}",
     "1:11: warning: False is read as text: write true or false, or put it in quotes"},
    {"entities:\n- name: a\n  tags: red, big\n- {name: b, tags: 'red, big'}",
     "3:9: warning: 'red, big' is one name; a list of several is written [a, b]"},
    {"entities:\n- name: a\n  controller:\n    on_activate: {op: despawn, entity: $object}\n"
     "    on_deactivate: {op: despawn, entity: $object/hat}",
     "5:42: warning: there is no $object in on_deactivate, so this command does nothing"},
    {"graphs:\n- {name: g, per: player, roots: [{name: r, do: {op: despawn, entity: $object}}]}\n"
     "- {name: h, roots: [{name: r, do: {op: despawn, entity: $object}}]}",
     "3:57: warning: there is no $object in this graph, so this command does nothing"},
    {"vars: {alarm: 1}\nentities:\n- name: a\n  interactable:\n    when: not alarm\n"
     "    on_interact: {op: emit, name: {lua: objet.name}}",
     "5:11: warning: alarm is always nil; the room's var is world.alarm\n"
     "6:41: warning: objet is always nil; did you mean 'object'?"},
    {"entities:\n- name: a\n  interactable:\n    when: object.name..suffix == 'a'",
     "4:11: warning: suffix is always nil; vars and tags are under world, object.vars, object.tags "
     "and the like, and text goes in quotes"},
    {"entities:\n- name: a\n  interactable:\n    when:\n"
     "    - world . x:upper() == 'it\\'s y' or 1e3 > 0x1F + 2.e1 and next({key = tick})\n"
     "    - (function(own) return own end)(1)",
     ""},
};

static tl_level level;

static bool load(const char *text)
{
    tl_faults_destroy(checker.faults);
    checker.faults = tl_faults_create(NULL);
    checker.fault_count = 0;
    return tl_level_read(&checker, yaml(text), &level);
}

static void expect_each(const char *const (*cases)[2], size_t count, bool loads)
{
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        if (load(cases[i][0]) != loads || strcmp(fault_list(), cases[i][1]) != 0) {
            (void)fprintf(stderr, "for\n%s\nexpected\n%s\nbut got\n%s\n\n", cases[i][0],
                          cases[i][1], fault_list());
            wrong++;
        }
    }
    ck_assert_int_eq(wrong, 0);
}

START_TEST(each_fault_is_listed_once_at_its_position)
{
    expect_each(faults, TL_COUNT(faults), false);
}
END_TEST

START_TEST(what_can_never_fire_gets_a_warning)
{
    expect_each(warnings, TL_COUNT(warnings), true);
}
END_TEST

START_TEST(valid_entities_survive_the_faults_around_them)
{
    ck_assert(!load("settings: {up: z, oops: 1}\nentities: [{name: below, parent: bad}, {name: "
                    "bad, trigger: {oops: 1}, shape: point}, {name: good}]"));
    const tl_blueprint *entities = level.entities.items;
    ck_assert(entities[0].faulty && entities[1].faulty && !entities[2].faulty);
    ck_assert(level.settings.up == TL_UP_Y && level.settings_keys.size == 0);
}
END_TEST

/* Loads a file that has `count` lines between `head` and `tail`. Line i contains the numbers i and
 * i + 1. */
static bool load_repeated(const char *head, const char *before, const char *between,
                          const char *after, int count, const char *tail)
{
    tl_buffer text = {0};
    tl_buffer_append(&text, head, strlen(head));
    for (int i = 0; i < count; i++) {
        char line[256];
        int size = snprintf(line, sizeof line, "%s%d%s%d%s\n", before, i, between, i + 1, after);
        tl_buffer_append(&text, line, (size_t)size);
    }
    tl_buffer_append(&text, tail, strlen(tail) + 1);
    bool valid = load((const char *)text.bytes);
    tl_buffer_release(&text);
    return valid;
}

START_TEST(a_hierarchy_has_a_depth_limit)
{
    ck_assert(load_repeated("entities:\n", "- {parent: e", ", name: e", "}", TL_MAX_HIERARCHY,
                            "- name: e0"));
    ck_assert(!load_repeated("entities:\n", "- {parent: e", ", name: e", "}", 5000, "- name: e0"));
    ck_assert_str_eq(fault_list(), "66:3: 'e65' passes the limit of 64 ancestors");
    for (int count = TL_MAX_HIERARCHY; count <= TL_MAX_HIERARCHY + 1; count++) {
        char last[32];
        (void)snprintf(last, sizeof last, "  p%d: {}", count);
        bool valid = load_repeated("prefabs:\n", "  p", ": {prefab: p", "}", count, last);
        ck_assert_int_eq(valid, count == TL_MAX_HIERARCHY);
    }
}
END_TEST

START_TEST(prefabs_that_multiply_are_refused_before_they_are_expanded)
{
    ck_assert(!load_repeated("prefabs:\n", "  p", ": {children: [{name: a, <<: &m {prefab: p",
                             "}}, {name: b, <<: *m}]}", 30,
                             "  p30: {}\nentities: [{name: e, prefab: p0}]"));
    ck_assert_str_eq(
        fault_list(),
        "33:12: this passes the limit of 1000000 entities, children included (--max-entities)");
    ck_assert_uint_eq(level.entities.count, 0);
}
END_TEST

START_TEST(a_large_prefab_counts_each_time_that_it_is_used)
{
    size_t size = TL_MAX_TEXT / 2;
    char *head = tl_arena_alloc(checker.arena, size + 100);
    (void)snprintf(head, size + 100, "prefabs: {p: {vars: {v: x%0*d}}}\nentities:\n", (int)size, 0);
    ck_assert(!load_repeated(head, "- {prefab: p, name: e", ", yaw: ", "}", 3000, ""));
    ck_assert(checker.status == TL_ERR_LIMIT && checker.fault_count == 1 &&
              level.entities.count == 0);
}
END_TEST

START_TEST(a_flood_of_faults_is_cut_short)
{
    ck_assert(!load_repeated("entities:\n", "- {name: e", ", parent: missing_", "}", 1500, ""));
    ck_assert_ptr_nonnull(
        strstr(tl_faults_at(checker.faults, TL_MAX_FAULTS)->message, "more faults"));
    ck_assert_uint_eq(checker.fault_count, 1500);
}
END_TEST

static void expect_printed(const char *fence)
{
    tl_buffer printed = {0};
    const tl_fault *fault;
    for (size_t i = 0; (fault = tl_faults_at(checker.faults, i)); i++) {
        char line[400];
        int size = snprintf(line, sizeof line, "world.yaml:%u:%u: %s\n", fault->line, fault->column,
                            fault->message);
        tl_buffer_append(&printed, line, (size_t)size);
    }
    tl_buffer_append(&printed, "```", 3);
    ck_assert_msg(strncmp(fence, (const char *)printed.bytes, printed.size) == 0, "%s",
                  fault_list());
    tl_buffer_release(&printed);
}

START_TEST(the_manuals_worlds_load_or_fail_as_it_shows)
{
    static const char opening[] = "```yaml\n", output[] = "```\n\n```text\n";
    static char page[1 << 16];
    FILE *file = fopen(TL_SOURCE_DIR "/docs/world-files.md", "r");
    ck_assert(file && fread(page, 1, sizeof page - 1, file) > 0 && fclose(file) == 0);
    int worlds = 0;
    for (const char *at = strstr(page, opening); at; at = strstr(at, opening), worlds++) {
        at += strlen(opening);
        const char *end = strstr(at, "```");
        bool shows_faults = strncmp(end, output, strlen(output)) == 0;
        ck_assert_msg(load(tl_arena_text(checker.arena, at, (size_t)(end - at))) != shows_faults,
                      "%s", fault_list());
        expect_printed(shows_faults ? end + strlen(output) : end);
    }
    ck_assert_int_ge(worlds, 5);
}
END_TEST

void add_tests(TCase *tests)
{
    use_checker(tests);
    tcase_add_test(tests, the_manuals_worlds_load_or_fail_as_it_shows);
    tcase_add_test(tests, each_fault_is_listed_once_at_its_position);
    tcase_add_test(tests, what_can_never_fire_gets_a_warning);
    tcase_add_test(tests, valid_entities_survive_the_faults_around_them);
    tcase_add_test(tests, a_hierarchy_has_a_depth_limit);
    tcase_add_test(tests, prefabs_that_multiply_are_refused_before_they_are_expanded);
    tcase_add_test(tests, a_large_prefab_counts_each_time_that_it_is_used);
    tcase_add_test(tests, a_flood_of_faults_is_cut_short);
}
