/* Checks the focus against the model. Focus events have no time within a tick, so each tick is
 * checked as a whole. */
#include "oracle/model.h"

#include <inttypes.h>

static const model_entity *target_of(const model_entity *t)
{
    return !t || t->def.components[TL_INTERACTABLE] ? t : target_of(t->parent);
}

static void record_sample(void *context, double time, double gap)
{
    approach *a = context;
    bool in_play =
        time < tl_min(end_of(a->sensor_pair), unchecked_from_of(a->sensor_pair)) - TIME_TOLERANCE;
    /* A touch within one instant is no reason to take the focus. */
    if (!a->touched && in_play && gap == 0 && a->last_time > 0 &&
        time - a->last_time > 2 * TIME_TOLERANCE)
        a->touched = overlap_at(a->sensor_pair, (moment){time, 0});
    a->last_time = gap == 0 ? time : 0;
    a->came_near |= gap <= margin_of(a->sensor_pair) + 0.01 + speed_at(a->sensor_pair, time) / 1024;
}

approach approach_of(model *m, const model_entity *sensor, const model_entity *target)
{
    approach a = {.touched = false};
    EACH_MODEL_ENTITY(collider, m)
    {
        sensor_pair c = a.sensor_pair = (sensor_pair){sensor, collider, true};
        if (target_of(collider) != target || !target->on[TL_INTERACTABLE] || !sees(c))
            continue;
        a.last_time = 0;
        sample(c, record_sample, &a);
        for (int share = 0; share <= 12; share++)
            a.came_near |= jumpers_at(c, share / 12.0) > 0;
        a.unchecked |= unchecked_from_of(c) <= 1;
        double gap = end_of(c) <= 1 ? INFINITY : gap_at(c, TICK_END);
        a.touches |= gap == 0 && overlap_at(c, TICK_END);
        a.is_near |= gap <= margin_of(c) + tolerance_of(c);
    }
    return a;
}

static bool has_event(const tl_world *world, tl_event_kind kind, const model_entity *sensor,
                      const model_entity *target)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == kind && same(event->interactor, sensor->name) &&
            same(event->target, target->name))
            return true;
    return false;
}

static void check_interactor(model *m, const event_tracker *l, const tl_world *world,
                             const model_entity *sensor)
{
    bool single = sensor->interactor.single_focus, unchecked = false;
    double best_in_reach = -INFINITY, best_focused = -INFINITY;
    EACH_MODEL_ENTITY(target, m)
    {
        approach a = approach_of(m, sensor, target);
        bool focused = count_facts(l, FOCUSED, sensor->name, target->name);
        bool taken = has_event(world, TL_EVENT_FOCUS, sensor, target);
        bool missed =
            !single && !focused &&
            (a.touches || (a.touched && !has_event(world, TL_EVENT_UNFOCUS, sensor, target)));
        bool contacts_reset = sensor->contacts_reset || target->contacts_reset;
        unchecked |= a.unchecked;
        if (!a.unchecked && ((focused && !a.is_near) || (taken && !a.came_near && !contacts_reset)))
            fail_case("tick %" PRIu64 ": %s focuses %s, which is out of reach", m->tick,
                      sensor->name, target->name);
        if (!a.unchecked && missed)
            fail_case("tick %" PRIu64 ": %s misses %s", m->tick, sensor->name, target->name);
        if (a.touches)
            best_in_reach = tl_max(best_in_reach, target->interactable.priority);
        if (focused)
            best_focused = tl_max(best_focused, target->interactable.priority);
        count_checked(taken);
    }
    if (!unchecked && (best_focused < best_in_reach ||
                       (single && count_facts(l, FOCUSED, sensor->name, NULL) > 1)))
        fail_case("tick %" PRIu64 ": %s does not focus the best in reach", m->tick, sensor->name);
}

void check_focus(model *m, const event_tracker *l, const tl_world *world)
{
    EACH_MODEL_ENTITY(sensor, m)
    if (sensor->def.components[TL_INTERACTOR])
        check_interactor(m, l, world, sensor);
}
