#include "any_command/world_query.h"

#include <string.h>

const char *const entity_names[NAMES] = {"a",   "b",   "c",   "d",   "e",   "f",   "g",
                                         "h",   "p",   "q",   "a/k", "b/k", "c/k", "d/k",
                                         "e/k", "f/k", "g/k", "h/k", "p/k", "q/k"};

void world_query_submit(fixture *fix)
{
    for (int i = 0; i < NAMES; i++) {
        tl_value query = tl_map();
        tl_map_add(fix->arena, &query, "op", tl_text("query"));
        tl_map_add(fix->arena, &query, "entity", tl_text(entity_names[i]));
        tl_world_submit(fix->world, &query, &(tl_sender){.id = QUERY_SENDER}, NULL);
    }
}

world_query world_query_read(const fixture *fix, tl_arena *arena)
{
    world_query query = {0};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++)
        if (event->kind == TL_EVENT_RESULT && tl_world_route(fix->world, i)->sender == QUERY_SENDER)
            for (int n = 0; n < NAMES; n++)
                if (same(entity_names[n], event->entity))
                    query.answers[n] = tl_value_copy(arena, event->details);
    return query;
}

const tl_value *world_query_answer(const world_query *query, const char *name)
{
    for (int i = 0; i < NAMES; i++)
        if (same(entity_names[i], name) && query->answers[i].kind == TL_MAP)
            return &query->answers[i];
    return NULL;
}

static void check_list(const event_tracker *tracker, fact_kind kind, const tl_value *answer,
                       const char *key)
{
    const char *name = tl_as_text(tl_get(answer, "name"));
    const tl_value *list = tl_get(answer, key);
    bool agrees = count_facts(tracker, kind, name, NULL) == (list ? list->size : 0);
    EACH_ITEM (item, list)
        agrees &= count_facts(tracker, kind, name, item->text) > 0;
    if (!agrees)
        fail_case("query and the events disagree about `%s` of %s", key, name);
}

static void check_pairs(const event_tracker *tracker, fact_kind kind, const tl_value *pairs,
                        const char *owner, const char *other)
{
    bool agrees = count_facts(tracker, kind, NULL, NULL) == pairs->size;
    EACH_ITEM (pair, pairs)
        agrees &=
            count_facts(tracker, kind, tl_get(pair, owner)->text, tl_get(pair, other)->text) == 1;
    if (!agrees)
        fail_case("the snapshot and the events disagree about some %s", owner);
}

void world_query_check_facts(const world_query *query, const event_tracker *tracker, fixture *fix)
{
    for (const tl_value *answer = query->answers; answer < query->answers + NAMES; answer++) {
        if (answer->kind != TL_MAP)
            continue;
        if (tl_get(answer, "trigger"))
            check_list(tracker, INSIDE, answer, "inside");
        check_list(tracker, TOUCHING, answer, "colliders");
        check_list(tracker, FOCUSED, answer, "focused");
    }
    tl_value snapshot = tl_world_snapshot(fix->world, fix->arena, NULL);
    check_pairs(tracker, INSIDE, tl_get(&snapshot, "inside"), "trigger", "object");
    check_pairs(tracker, FOCUSED, tl_get(&snapshot, "focused"), "interactor", "target");

    for (const fact *f = tracker->facts; f < tracker->facts + tracker->count; f++) {
        bool exists = tl_world_find(fix->world, f->owner).generation;
        bool may_linger = f->kind == INSIDE || f->kind == TOUCHING;
        if (f->kind != NAME_REUSED &&
            !(exists && (may_linger || tl_world_find(fix->world, f->other).generation)))
            fail_case("%s and %s have not parted, though one has gone", f->owner, f->other);
    }
}

static bool is_true(const tl_value *value)
{
    return value && value->boolean;
}

static void add_to_model(model *m, const tl_value *answer)
{
    static const char *const kept[] = {"name",    "parent",     "root",         "rot",
                                       "scale",   "static",     "layer",        "connectors",
                                       "trigger", "interactor", "interactable", "solid"};
    tl_value keys = tl_map();
    for (const tl_member *member = answer->members; member < answer->members + answer->size;
         member++) {
        bool wanted = tl_is_shape_key(member->key.text);
        for (size_t i = 0; i < TL_COUNT(kept); i++)
            wanted |= same(member->key.text, kept[i]);
        if (wanted)
            tl_map_add(m->arena, &keys, member->key.text, member->value);
    }
    model_entity *entity = model_entity_named(m, tl_get(answer, "name")->text);
    model_set_keys(m, entity, &keys);
    entity->exists = true;
    entity->enabled = is_true(tl_get(answer, "enabled"));
    entity->placed = tl_get(answer, "pos");
    entity->carrier = model_entity_named(m, tl_as_text(tl_get(answer, "attached_to")));
    entity->local.rot = entity->def.orientation.rot;
    if (entity->placed || base_of(entity))
        entity->local.pos = vector_of(tl_get(answer, base_of(entity) ? "local_pos" : "pos"));
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTABLE; component++)
        entity->on[component] = is_true(tl_get(entity->def.components[component], "enabled"));
}

static bool lists_entity(const tl_value *list, const model_entity *entity)
{
    EACH_ITEM (item, list)
        if (same(item->text, entity->name))
            return true;
    return false;
}

/* The model has no lines of sight, so it cannot say whether a solid keeps this collider out. */
static bool may_be_hidden(model *m, sensor_pair pair)
{
    bool has_solids = false;
    EACH_MODEL_ENTITY (entity, m)
        has_solids |= tl_is_set(tl_get(&entity->keys, "solid"));
    const model_entity *object = object_of(pair.collider);
    bool is_steered = false; /* by a player, who may be driving it */
    EACH_MODEL_ENTITY (entity, m)
        is_steered |= (same(entity->name, "p") || same(entity->name, "q")) &&
                      (entity == object || entity->carrier == object);
    return has_solids && (pair.sensor->trigger.sight || is_steered);
}

static void check_trigger(model *m, model_entity *sensor, const tl_value *answer, bool was_reset)
{
    tl_trigger_def *def = &sensor->trigger;
    bool takes_all = !was_reset && !def->owner && def->when.count == 0 && def->dwell == 0 &&
                     def->filter.tags.count == 0;
    def->filter.tags.count = 0; /* they were checked on entry, and may have changed since */
    EACH_MODEL_ENTITY (collider, m) {
        sensor_pair pair = {sensor, collider, false};
        bool inside = lists_entity(tl_get(answer, "colliders"), collider);
        double gap = sees(pair) ? gap_at(pair, TICK_END) : INFINITY;
        if (gap == 0 && takes_all && !inside && overlap_at(pair, TICK_END) &&
            !may_be_hidden(m, pair))
            fail_case("at rest, %s touches %s but is outside", collider->name, sensor->name);
        if (inside && gap > margin_of(pair) + tolerance_of(pair) && !def->has_sweep_interval)
            fail_case("at rest, %s is inside %s but %f m away", collider->name, sensor->name, gap);
        count_checked(inside);
    }
}

static void check_area(model *m, model_entity *sensor, const tl_value *answer)
{
    bool takes_all = sensor->interactor.filter.tags.count == 0;
    sensor->interactor.filter.tags.count = 0;
    EACH_MODEL_ENTITY (target, m) {
        approach near = approach_of(m, sensor, target);
        bool inside = lists_entity(tl_get(answer, "inside"), target);
        if (target->on[TL_INTERACTABLE] && (inside ? !near.is_near : near.touches && takes_all))
            fail_case("at rest, the area of %s is wrong about %s", sensor->name, target->name);
    }
}

void world_query_check_geometry(const world_query *query, const test_case *input,
                                const bool was_reset[NAMES])
{
    static model m;
    model_open(&m, &input->world);
    for (const tl_value *answer = query->answers; answer < query->answers + NAMES; answer++)
        if (answer->kind == TL_MAP)
            add_to_model(&m, answer);
    EACH_MODEL_ENTITY (entity, &m) {
        if (strchr(entity->name, '~'))
            discard_case(); /* a derived name, which is never queried */
        if (!entity->exists)
            fail_case("%s has gone, but is still a parent or a carrier", entity->name);
    }
    reshape_all(&m);

    for (int i = 0; i < NAMES; i++) {
        const tl_value *answer = &query->answers[i], *pos = tl_get(answer, "pos");
        if (!pos)
            continue;
        model_entity *entity = model_entity_named(&m, entity_names[i]);
        if (tl_length(tl_sub(pose_at(entity, (moment){0}).pos, vector_of(pos))) > 1e-6)
            fail_case("at rest, %s is not where its parent or carrier puts it", entity->name);
        if (tl_get(answer, "trigger"))
            check_trigger(&m, entity, answer, was_reset[i]);
        else if (tl_get(answer, "interactor"))
            check_area(&m, entity, answer);
    }
    model_close(&m);
}
