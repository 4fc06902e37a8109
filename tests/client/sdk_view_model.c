/* Compares the SDK's view with plain tables, over random events and reconnects. */
#include "support/random.h"
#include "support/suite.h"

#include "base/each.h"
#include "schema/events.h"
#include "sdk/synthetic_events.h"

enum { NAMES = 6, WORDS = 3, STEPS = 400, SEEDS = 40 };

static const char *const names[NAMES] = {"0", "1", "2", "3", "4", "5"}; /* The player is "0". */

typedef struct model_object {
    bool visible, has_pos, enabled, used;
    int prefab, x, yaw, radius;
    uint64_t pose_tick;
    bool tags[WORDS], inside[WORDS], focused[WORDS];
    int vars[WORDS]; /* 0 if unset */
} model_object;

static model_object model[NAMES];
static tl_known_state known;
static tl_arena *arena;
static uint64_t seed, tick;

static int pick(int count)
{
    return (int)(random_bits(&seed) % (uint64_t)count);
}

static void add(tl_value *map, const char *key, tl_value value)
{
    tl_map_add(arena, map, key, value);
}

static tl_value list_of(tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(arena, &list, item);
    return list;
}

static void make_event(const char *kind, tl_value fields, uint64_t at_tick, tl_event *event)
{
    add(&fields, "ev", tl_text(kind));
    add(&fields, "tick", tl_int((int64_t)at_tick));
    ck_assert_int_eq(tl_event_from_value(arena, &fields, event, NULL), TL_OK);
}

static void apply(const char *kind, tl_value fields, uint64_t at_tick)
{
    tl_event event;
    make_event(kind, fields, at_tick, &event);
    ck_assert(tl_known_state_apply(&known, names[0], &event));
}

static tl_value about(int name)
{
    return TL_MAP_OF(arena, {"entity", tl_text(names[name])});
}

static tl_value relation(int object, int word)
{
    return TL_MAP_OF(arena, {"object", tl_text(names[object])},
                     {"interactor", tl_text(names[object])}, {"trigger", tl_text(names[word])},
                     {"target", tl_text(names[word])});
}

/* Gives the object a new random description, and returns the row for it. */
static tl_value describe(int name)
{
    model_object *object = &model[name];
    object->visible = true;
    object->pose_tick = tick;
    object->has_pos = pick(4);
    object->enabled = pick(3);
    object->prefab = pick(WORDS);
    object->x = pick(100);
    object->yaw = pick(360);
    object->radius = pick(9);
    tl_value row = about(name), tags = tl_list();
    for (int word = 0; word < WORDS; word++) {
        object->vars[word] = pick(3);
        object->tags[word] = pick(2);
        if (object->tags[word])
            tl_list_add(arena, &tags, tl_text(names[word]));
    }
    add(&row, "tags", tags);
    add(&row, "prefab", tl_text(names[object->prefab]));
    add(&row, "radius", tl_int(object->radius));
    add(&row, "yaw", tl_int(object->yaw));
    if (object->has_pos)
        add(&row, "pos", tl_vector(arena, (tl_vec3){object->x, 0, 0}));
    return row;
}

static tl_value vars_of(int name)
{
    tl_value vars = tl_map();
    for (int word = 0; word < WORDS; word++)
        if (model[name].vars[word])
            add(&vars, names[word], tl_int(model[name].vars[word]));
    return vars;
}

typedef struct state_lists {
    tl_value disabled, used, inside, focused;
} state_lists;

static state_lists no_state(void)
{
    return (state_lists){tl_list(), tl_list(), tl_list(), tl_list()};
}

static void list_switches(state_lists *lists, int name, bool with_used)
{
    if (!model[name].enabled)
        tl_list_add(arena, &lists->disabled, about(name));
    if (with_used)
        model[name].used = pick(3) == 0;
    if (with_used && model[name].used)
        tl_list_add(arena, &lists->used, tl_text(names[name]));
}

static void list_relations(state_lists *lists, int name)
{
    for (int word = 0; word < WORDS; word++) {
        model[name].inside[word] |= pick(3) == 0;
        model[name].focused[word] |= pick(3) == 0;
        if (model[name].inside[word])
            tl_list_add(arena, &lists->inside, relation(name, word));
        if (model[name].focused[word])
            tl_list_add(arena, &lists->focused, relation(name, word));
    }
}

static tl_value with_state(tl_value map, state_lists lists)
{
    add(&map, "disabled", lists.disabled);
    add(&map, "used", lists.used);
    add(&map, "inside", lists.inside);
    add(&map, "focused", lists.focused);
    return map;
}

static void appear(int name)
{
    int child = pick(NAMES);
    bool is_spawn = pick(2);
    state_lists lists = no_state();
    tl_value event = describe(name);
    add(&event, "vars", vars_of(name));
    list_switches(&lists, name, true);
    if (child > name) {
        add(&event, "children", list_of(describe(child)));
        add(&event, "child_vars", TL_MAP_OF(arena, {names[child], vars_of(child)}));
        list_switches(&lists, child, true);
    }
    if (!is_spawn)
        list_relations(&lists, name);
    apply(is_spawn ? "spawned" : "appeared", with_state(event, lists), tick);
}

static void configure(int name)
{
    state_lists lists = no_state();
    tl_value event = describe(name);
    add(&event, "vars", vars_of(name));
    list_switches(&lists, name, false);
    apply("configured", with_state(event, lists), tick);
}

static void leave(int name)
{
    int child = pick(NAMES);
    bool is_despawn = pick(2);
    tl_value event = about(name);
    if (child > name) {
        add(&event, "children", list_of(tl_text(names[child])));
        model[child].visible = model[child].used = false;
    }
    model[name].visible = model[name].used = false;
    if (!is_despawn)
        model[name] = (model_object){0};
    apply(is_despawn ? "despawned" : "disappeared", event, tick);
}

static void move(int name)
{
    model_object *object = &model[name];
    uint64_t at_tick = tick - (uint64_t)pick(30);
    int x = pick(100), yaw = pick(360);
    if (at_tick >= object->pose_tick) {
        object->pose_tick = at_tick;
        object->has_pos = true;
        object->x = x;
        object->yaw = yaw;
    }
    tl_value event = about(name);
    add(&event, "pos", tl_vector(arena, (tl_vec3){x, 0, 0}));
    add(&event, "yaw", tl_int(yaw));
    apply("moved", event, at_tick);
}

static void change(int name)
{
    model_object *object = &model[name];
    int word = pick(WORDS), value = pick(3);
    tl_value event = about(name);
    switch (pick(5)) {
    case 0:
        object->vars[word] = value;
        add(&event, "var", tl_text(names[word]));
        add(&event, "value", value ? tl_int(value) : tl_null());
        apply("changed", event, tick);
        break;
    case 1:
        object->tags[word] = value;
        add(&event, "tag", tl_text(names[word]));
        apply(value ? "tagged" : "untagged", event, tick);
        break;
    case 2:
        object->enabled = value;
        apply(value ? "enabled" : "disabled", event, tick);
        break;
    case 3:
        add(&event, "component", tl_text("interactable"));
        apply("disabled", event, tick);
        break;
    default:
        object->used = value;
        add(&event, "target", tl_text(names[name]));
        apply(value ? "used" : "restarted", event, tick);
    }
}

static void relate(int name)
{
    int word = pick(WORDS);
    bool begins = pick(3);
    if (pick(10) == 0) {
        for (int each = 0; each < NAMES; each++)
            model[each].inside[word] = false;
        apply("empty", TL_MAP_OF(arena, {"trigger", tl_text(names[word])}), tick);
    } else if (pick(2)) {
        model[name].inside[word] = begins;
        apply(begins ? "enter" : "exit", relation(name, word), tick);
    } else {
        model[name].focused[word] = begins;
        apply(begins ? "focus" : "unfocus", relation(name, word), tick);
    }
}

static void check_set(const tl_value *list, const bool expected[WORDS])
{
    int counts[WORDS] = {0};
    EACH_ITEM (item, list)
        counts[item->text[0] - '0']++;
    ck_assert(counts[0] == expected[0] && counts[1] == expected[1] && counts[2] == expected[2]);
}

static void check_object(const tl_client_object *object, const model_object *expected)
{
    ck_assert(strcmp(object->prefab, names[expected->prefab]) == 0 &&
              object->has_pos == expected->has_pos && object->yaw == expected->yaw &&
              (!object->has_pos || object->pos.x == expected->x) &&
              object->enabled == expected->enabled && object->used == expected->used &&
              tl_as_number(tl_get(&object->description, "radius"), -1) == expected->radius);
    check_set(&object->tags, expected->tags);
    check_set(&object->inside, expected->inside);
    check_set(&object->focused, expected->focused);
    for (int word = 0; word < WORDS; word++)
        if (tl_as_number(tl_get(&object->vars, names[word]), 0) != expected->vars[word])
            ck_abort_msg("%s has the wrong value for var %d", object->entity, word);
}

static void check_view(void)
{
    size_t count = 0;
    for (int name = 0; name < NAMES; name++) {
        const tl_client_object *object = tl_view_find(&known.view, names[name]);
        if ((object != NULL) != model[name].visible)
            ck_abort_msg("%d is wrongly in or out of view", name);
        if (object)
            check_object(object, &model[name]);
        count += model[name].visible;
    }
    ck_assert_uint_eq(tl_view_count(&known.view), count);
    for (size_t i = 0; i < count; i++) {
        const tl_client_object *object = tl_view_at(&known.view, i);
        if (tl_view_find(&known.view, object->entity) != object)
            ck_abort_msg("index %zu is not in view", i);
    }
}

static tl_value random_snapshot(void)
{
    state_lists lists = no_state();
    tl_value entities = tl_list(), vars = tl_map();
    memset(model, 0, sizeof model);
    for (int name = 0; name < NAMES; name++) {
        if (pick(2)) {
            tl_list_add(arena, &entities, describe(name));
            add(&vars, names[name], vars_of(name));
            list_switches(&lists, name, true);
        }
        list_relations(&lists, name);
    }
    return with_state(TL_MAP_OF(arena, {"entities", entities}, {"vars", vars}), lists);
}

/* Each event must change what a game that draws from events has, so none is repeated. */
static void draw(model_object drawn[NAMES], const tl_event *event)
{
    model_object *object = &drawn[(event->entity ? event->entity : event->object)[0] - '0'];
    bool *flag = event->trigger  ? &object->inside[event->trigger[0] - '0']
                 : event->target ? &object->focused[event->target[0] - '0']
                                 : &object->visible;
    bool begins = event->kind == TL_EVENT_APPEARED || event->kind == TL_EVENT_ENTER ||
                  event->kind == TL_EVENT_FOCUS;
    ck_assert(*flag != begins);
    *flag = begins;
    if (event->kind == TL_EVENT_DISAPPEARED) {
        memset(object->inside, 0, sizeof object->inside);
        memset(object->focused, 0, sizeof object->focused);
    }
}

static void reconnect(void)
{
    model_object drawn[NAMES];
    memcpy(drawn, model, sizeof drawn);
    tl_event snapshot, event;
    make_event("snapshot", random_snapshot(), tick, &snapshot);
    tl_synthetic_events synthetic = {.arena = tl_arena_create(NULL), .tick = tick};
    tl_synthetic_events_reconcile(&synthetic, &known, names[0], &snapshot, TL_REASON_RESTART);
    while (tl_synthetic_events_next(&synthetic, &event)) {
        draw(drawn, &event);
        ck_assert(tl_known_state_apply(&known, names[0], &event));
    }
    tl_synthetic_events_destroy(&synthetic);
    for (int name = 0; name < NAMES; name++) {
        ck_assert(drawn[name].visible == model[name].visible);
        ck_assert_mem_eq(drawn[name].inside, model[name].inside, sizeof drawn[name].inside);
        ck_assert_mem_eq(drawn[name].focused, model[name].focused, sizeof drawn[name].focused);
    }
    ck_assert(tl_known_state_apply(&known, names[0], &snapshot));
}

START_TEST(the_view_agrees_with_plain_tables)
{
    static void (*const actions[])(int) = {appear, configure, leave,  move,  move,
                                           change, change,    relate, relate};
    seed = (uint64_t)_i;
    arena = tl_arena_create(NULL);
    known = (tl_known_state){.limit = SIZE_MAX, .view.max_bytes = SIZE_MAX};
    memset(model, 0, sizeof model);
    for (tick = 100; tick < 100 + STEPS; tick++) {
        if (pick(20) == 0)
            reconnect();
        else
            actions[pick(TL_COUNT(actions))](pick(NAMES));
        tl_arena_reset(arena); /* The view must not borrow from an event. */
        check_view();
    }
    for (int name = 0; name < NAMES; name++)
        apply("disappeared", about(name), tick);
    ck_assert_uint_eq(known.view.bytes + known.view.records.count + known.bytes + known.count, 0);
    tl_known_state_clear(&known);
    tl_arena_destroy(arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_view_agrees_with_plain_tables, 0, SEEDS);
}
