/* Holding each tick's crossings against the model: for every pair, what the events say must agree
 * with the gap at every moment, and each event must fall where the gap calls for one. */
#include "oracle/model.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct account {
    const model *model;
    couple couple;
    bool seen, was_inside;
    const tl_event *events[64];
    uint32_t count;
} account;

#define PAIR "tick %" PRIu64 ", %s and %s: "
#define PAIR_OF(a) (a)->model->tick, (a)->couple.sensor->name, (a)->couple.collider->name

static bool is_entry(const tl_event *event)
{
    return event->kind == TL_EVENT_COLLIDER_ENTER;
}

static bool was_inside_at(const account *a, double time)
{
    bool inside = a->was_inside;
    for (uint32_t i = 0; i < a->count && a->events[i]->at < time; i++)
        inside = is_entry(a->events[i]);
    return inside;
}

static bool has_event_near(const account *a, double time)
{
    for (uint32_t i = 0; i < a->count; i++)
        if (fabs(a->events[i]->at - time) < BLUR)
            return true;
    return false;
}

static void judge_state(const account *a, moment at, double gap, bool inside)
{
    if (at.time > tl_min(end_of(a->couple), doubts_of(a->couple)) - BLUR)
        return;
    if (gap == 0 && !inside && overlap_at(a->couple, at))
        complain(PAIR "they overlap at %f, but it is outside", PAIR_OF(a), at.time);
    if (gap > margin_of(a->couple) + slack_of(a->couple) && inside)
        complain(PAIR "they are %f m apart at %f, but it is inside", PAIR_OF(a), gap, at.time);
}

static void judge_sample(void *context, double time, double gap)
{
    if (!has_event_near(context, time))
        judge_state(context, (moment){time, 0}, gap, was_inside_at(context, time));
}

/* Each stop of a lone jumper is visited, though it takes no time. */
static void judge_jumps(const account *a, const thing *mover)
{
    for (; mover; mover = base_of(mover)) {
        for (uint32_t made = 1; made <= mover->stop_count; made++) {
            moment at = {time_of_stop(mover, made), 1};
            if (jumpers_at(a->couple, at.time) != 1 || has_event_near(a, at.time))
                continue;
            for (; at.jumps <= jumps_at(mover, at.time); at.jumps++)
                judge_state(a, at, gap_at(a->couple, at), was_inside_at(a, at.time));
        }
    }
}

static bool is_due_at(couple c, moment at, double leeway, bool entry)
{
    return entry ? gap_at(c, at) <= leeway : widest_gap(c, at, 2 * leeway) > margin_of(c);
}

static bool is_due(couple c, double time, bool entry)
{
    double speed = tl_max(speed_at(c, time - BLUR), speed_at(c, time + BLUR));
    double leeway = slack_of(c) + speed * BLUR;
    if (jumpers_at(c, time) > 1)
        return true;
    if (jumpers_at(c, time) == 0) {
        /* A narrow cleft in a union lies between any nudges, but not between all times. */
        for (int i = -16; i <= 16; i++)
            if (is_due_at(c, (moment){tl_min(tl_max(time + BLUR * i / 32, 0), 1), 0},
                          i == 0 ? leeway : 0, entry))
                return true;
        return false;
    }
    /* Every share of a tick that a story's moves can make is a multiple of this. */
    double exact = round(time * 840) / 840;
    for (int jumps = 0; jumps < MOST_STOPS; jumps++)
        if (is_due_at(c, (moment){exact, jumps}, leeway, entry))
            return true;
    return false;
}

static void judge_event(const account *a, const tl_event *event)
{
    couple c = a->couple;
    bool shaken = event->at == 0 && (c.sensor->shaken || c.collider->shaken);
    bool moved = event->reason == TL_REASON_LEFT || event->reason == TL_REASON_TELEPORTED;
    if (event->at > doubts_of(c) - BLUR ||
        (!is_entry(event) && (shaken || (!moved && fabs(event->at - end_of(c)) < BLUR))))
        return;
    if (!a->seen || event->at > end_of(c) + BLUR || !(is_entry(event) || moved) ||
        !is_due(c, event->at, is_entry(event)))
        complain(PAIR "nothing calls for the %s at %f", PAIR_OF(a), tl_event_kind_name(event->kind),
                 event->at);

    const thing *object = object_of(c.collider);
    tl_vec3 pos = pose_at(object, (moment){event->at, 0}).pos;
    double leeway = 1e-6;
    for (int side = -1; side <= 1; side += 2) {
        moment aside = {tl_min(tl_max(event->at + side * BLUR, 0), 1), 0};
        leeway += tl_length(tl_sub(pose_at(object, aside).pos, pos));
    }
    if (!same(event->object, object->name) ||
        (jumpers_at(c, event->at) == 0 && tl_length(tl_sub(pos, event->pos)) > leeway))
        complain(PAIR "the object was not there at %f", PAIR_OF(a), event->at);
    count_judged(1);
}

static void judge_pair(account *a, const tl_world *world)
{
    couple c = a->couple;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (same(event->trigger, c.sensor->name) && same(event->collider, c.collider->name) &&
            a->count < TL_COUNT(a->events))
            a->events[a->count++] = event;
    for (uint32_t i = 0; i < a->count; i++)
        judge_event(a, a->events[i]);

    bool inside = was_inside_at(a, 2);
    if (inside && (!a->seen || end_of(c) <= 1))
        complain(PAIR "it is still inside, though it cannot be seen", PAIR_OF(a));
    if (!a->seen)
        return;
    sample(c, judge_sample, a);
    judge_jumps(a, c.sensor);
    judge_jumps(a, c.collider);
    judge_state(a, TICK_END, gap_at(c, TICK_END), inside);
}

static bool is_mid_leg(double time)
{
    return fabs(time - round(time * 840) / 840) > BLUR;
}

/* In order of time; and within an instant exits first, then by trigger, then by collider. */
static void judge_order(model *m, const tl_world *world)
{
    const tl_event *event, *last = NULL;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (!event->collider || !(is_entry(event) || event->reason == TL_REASON_LEFT))
            continue;
        bool sorted = !last || last->at < event->at;
        if (last && last->at == event->at) {
            bool same_trigger = same(last->trigger, event->trigger);
            const thing *a = thing_named(m, same_trigger ? last->collider : last->trigger);
            const thing *b = thing_named(m, same_trigger ? event->collider : event->trigger);
            sorted = !is_mid_leg(event->at) || is_entry(last) != is_entry(event) ||
                     a->serial < b->serial;
            bool grazed = is_entry(last) && !is_entry(event);
            for (size_t j = 0; grazed && j < i; j++) {
                const tl_event *entry = tl_world_event(world, j);
                grazed = !(entry->at == event->at && same(entry->trigger, event->trigger) &&
                           same(entry->collider, event->collider));
            }
            sorted &= !grazed || !is_mid_leg(event->at);
        }
        if (!sorted)
            complain("tick %" PRIu64 ": event %" PRIu64 " is out of order", m->tick, event->seq);
        last = event;
    }
}

static void judge_objects(model *m, const listener *l)
{
    EACH_THING (sensor, m) {
        if (!sensor->def.components[TL_TRIGGER])
            continue;
        bool inside[MOST_THINGS] = {0};
        for (const fact *f = l->facts; f < l->facts + l->count; f++)
            if (f->kind == TOUCHING && same(f->owner, sensor->name))
                inside[object_of(thing_named(m, f->other)) - m->things] = true;
        EACH_THING (object, m)
            if (inside[object - m->things] != count_facts(l, INSIDE, sensor->name, object->name))
                complain("tick %" PRIu64 ": %s and its colliders disagree about %s", m->tick,
                         object->name, sensor->name);
    }
}

static void judge_tick(model *m, listener *l, stage *s)
{
    const tl_event *event;
    model_begin_tick(m);
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++)
        model_react(m, event);
    /* The model does not follow a rider that is set down in mid-tick. */
    EACH_THING (rider, m)
        for (const thing *t = rider->carrier; t; t = t->parent)
            if (t->despawns && !is_under(rider, t))
                abstain();

    EACH_THING (sensor, m) {
        if (!sensor->def.components[TL_TRIGGER] && !sensor->shaken)
            continue;
        EACH_THING (collider, m) {
            couple c = {sensor, collider, false};
            bool inside = count_facts(l, TOUCHING, sensor->name, collider->name);
            judge_pair(&(account){m, c, sees(c), inside, .count = 0}, s->world);
        }
    }
    judge_order(m, s->world);
    listen_to_tick(l, s, NULL, NULL);
    judge_objects(m, l);
    audit_focus(m, l, s->world);
    model_end_tick(m);
}

void audit(const story *told)
{
    static model m;
    static listener l;
    stage s;
    stage_open(&s, told, (tl_workers){0});
    model_load(&m, &told->world);
    EACH_ITEM (tick, &told->ticks) {
        EACH_ITEM (line, tick) {
            tl_value command = command_of(m.arena, line);
            if (stage_give(&s, line) == TL_OK)
                model_obey(&m, &command);
        }
        stage_step(&s);
        judge_tick(&m, &l, &s);
    }
    stage_close(&s);
}
