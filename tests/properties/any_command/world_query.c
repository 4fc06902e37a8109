#include "any_command/world_query.h"

#include <string.h>

#include <inttypes.h>

const char *const entity_names[NAMES] = {"a",   "b",   "c",   "d",   "e",   "f",   "g",
                                         "h",   "p",   "q",   "a/k", "b/k", "c/k", "d/k",
                                         "e/k", "f/k", "g/k", "h/k", "p/k", "q/k"};

void world_query_submit(fixture *s)
{
    for (int i = 0; i < NAMES; i++) {
        tl_value query = tl_map();
        tl_map_add(s->arena, &query, "op", tl_text("query"));
        tl_map_add(s->arena, &query, "entity", tl_text(entity_names[i]));
        tl_world_submit(s->world, &query, &(tl_sender){.id = QUERY_SENDER}, NULL);
    }
}

world_query world_query_read(const fixture *s, tl_arena *arena)
{
    world_query c = {0};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++)
        if (event->kind == TL_EVENT_RESULT && tl_world_route(s->world, i)->sender == QUERY_SENDER)
            for (int n = 0; n < NAMES; n++)
                if (same(entity_names[n], event->entity))
                    c.answers[n] = tl_value_copy(arena, event->details);
    return c;
}

const tl_value *world_query_answer(const world_query *c, const char *name)
{
    for (int i = 0; i < NAMES; i++)
        if (same(entity_names[i], name) && c->answers[i].kind == TL_MAP)
            return &c->answers[i];
    return NULL;
}

static void check_list(const event_tracker *l, fact_kind kind, const tl_value *answer,
                       const char *key)
{
    const char *name = tl_as_text(tl_get(answer, "name"));
    const tl_value *list = tl_get(answer, key);
    bool agrees = count_facts(l, kind, name, NULL) == (list ? list->size : 0);
    EACH_ITEM (item, list)
        agrees &= count_facts(l, kind, name, item->text) > 0;
    if (!agrees)
        fail_case("query and the events disagree about `%s` of %s", key, name);
}

static void check_pairs(const event_tracker *l, fact_kind kind, const tl_value *pairs,
                        const char *owner, const char *other)
{
    bool agrees = count_facts(l, kind, NULL, NULL) == pairs->size;
    EACH_ITEM (pair, pairs)
        agrees &= count_facts(l, kind, tl_get(pair, owner)->text, tl_get(pair, other)->text) == 1;
    if (!agrees)
        fail_case("the snapshot and the events disagree about some %s", owner);
}

void world_query_check_facts(const world_query *c, const event_tracker *l, fixture *s)
{
    for (const tl_value *answer = c->answers; answer < c->answers + NAMES; answer++) {
        if (answer->kind != TL_MAP)
            continue;
        if (tl_get(answer, "trigger"))
            check_list(l, INSIDE, answer, "inside");
        check_list(l, TOUCHING, answer, "colliders");
        check_list(l, FOCUSED, answer, "focused");
    }
    tl_value snapshot = tl_world_snapshot(s->world, s->arena, NULL, NULL, NULL);
    check_pairs(l, INSIDE, tl_get(&snapshot, "inside"), "trigger", "object");
    check_pairs(l, FOCUSED, tl_get(&snapshot, "focused"), "interactor", "target");

    for (const fact *f = l->facts; f < l->facts + l->count; f++) {
        bool exists = tl_world_find(s->world, f->owner).generation;
        bool may_linger = f->kind == INSIDE || f->kind == TOUCHING;
        if (f->kind != NAME_REUSED &&
            !(exists && (may_linger || tl_world_find(s->world, f->other).generation)))
            fail_case("%s and %s have not parted, though one has gone", f->owner, f->other);
    }
}

static bool is_true(const tl_value *value)
{
    return value && value->boolean;
}

static void rebuild(model *m, const tl_value *answer)
{
    static const char *const kept[] = {"name",    "parent",     "root",        "rot",
                                       "scale",   "static",     "layer",       "connectors",
                                       "trigger", "interactor", "interactable"};
    tl_value keys = tl_map();
    for (const tl_member *k = answer->members; k < answer->members + answer->size; k++) {
        bool wanted = tl_is_shape_key(k->key.text);
        for (size_t i = 0; i < TL_COUNT(kept); i++)
            wanted |= same(k->key.text, kept[i]);
        if (wanted)
            tl_map_add(m->arena, &keys, k->key.text, k->value);
    }
    model_entity *t = model_entity_named(m, tl_get(answer, "name")->text);
    model_set_keys(m, t, &keys);
    t->exists = true;
    t->enabled = is_true(tl_get(answer, "enabled"));
    t->placed = tl_get(answer, "pos");
    t->carrier = model_entity_named(m, tl_as_text(tl_get(answer, "attached_to")));
    t->local.rot = t->def.turn.rot;
    if (t->placed || base_of(t))
        t->local.pos = vector_of(tl_get(answer, base_of(t) ? "local_pos" : "pos"));
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTABLE; component++)
        t->on[component] = is_true(tl_get(t->def.components[component], "enabled"));
}

static bool names(const tl_value *list, const model_entity *t)
{
    EACH_ITEM (item, list)
        if (same(item->text, t->name))
            return true;
    return false;
}

static void check_trigger(model *m, model_entity *sensor, const tl_value *answer, bool was_reset)
{
    tl_trigger_def *def = &sensor->trigger;
    bool takes_all = !was_reset && !def->owner && def->when.count == 0 && def->dwell == 0 &&
                     def->filter.tags.count == 0;
    def->filter.tags.count = 0; /* they were judged on entry, and may have changed since */
    EACH_MODEL_ENTITY(collider, m)
    {
        sensor_pair c = {sensor, collider, false};
        bool inside = names(tl_get(answer, "colliders"), collider);
        double gap = sees(c) ? gap_at(c, TICK_END) : INFINITY;
        if (gap == 0 && takes_all && !inside && overlap_at(c, TICK_END))
            fail_case("at rest, %s touches %s but is outside", collider->name, sensor->name);
        if (inside && gap > margin_of(c) + tolerance_of(c) && !def->has_sweep_interval)
            fail_case("at rest, %s is inside %s but %f m away", collider->name, sensor->name, gap);
        count_checked(inside);
    }
}

static void check_area(model *m, model_entity *sensor, const tl_value *answer)
{
    bool takes_all = sensor->interactor.filter.tags.count == 0;
    sensor->interactor.filter.tags.count = 0;
    EACH_MODEL_ENTITY(target, m)
    {
        approach a = approach_of(m, sensor, target);
        bool inside = names(tl_get(answer, "inside"), target);
        if (target->on[TL_INTERACTABLE] && (inside ? !a.is_near : a.touches && takes_all))
            fail_case("at rest, the area of %s is wrong about %s", sensor->name, target->name);
    }
}

void world_query_check_geometry(const world_query *c, const test_case *input,
                                const bool was_reset[NAMES])
{
    static model m;
    model_open(&m, &input->world);
    for (const tl_value *answer = c->answers; answer < c->answers + NAMES; answer++)
        if (answer->kind == TL_MAP)
            rebuild(&m, answer);
    EACH_MODEL_ENTITY(t, &m)
    {
        if (strchr(t->name, '~'))
            discard_case(); /* a derived name, which is never queried */
        if (!t->exists)
            fail_case("%s has gone, but is still a parent or a carrier", t->name);
    }
    reshape_all(&m);

    for (int i = 0; i < NAMES; i++) {
        const tl_value *answer = &c->answers[i], *pos = tl_get(answer, "pos");
        if (!pos)
            continue;
        model_entity *t = model_entity_named(&m, entity_names[i]);
        if (tl_length(tl_sub(pose_at(t, (moment){0}).pos, vector_of(pos))) > 1e-6)
            fail_case("at rest, %s is not where its parent or carrier puts it", t->name);
        if (tl_get(answer, "trigger"))
            check_trigger(&m, t, answer, was_reset[i]);
        else if (tl_get(answer, "interactor"))
            check_area(&m, t, answer);
    }
    model_close(&m);
}
