/* Holding the focus against the model. Its events bear no time, so they are judged by the tick. */
#include "oracle/model.h"

#include <inttypes.h>

static const thing *target_of(const thing *t)
{
    return !t || t->def.components[TL_INTERACTABLE] ? t : target_of(t->parent);
}

static void note(void *context, double time, double gap)
{
    approach *a = context;
    bool in_play = time < tl_min(end_of(a->couple), doubts_of(a->couple)) - BLUR;
    /* A touch within one instant is no reason to take the focus. */
    if (!a->touched && in_play && gap == 0 && a->last_time > 0 && time - a->last_time > 2 * BLUR)
        a->touched = overlap_at(a->couple, (moment){time, 0});
    a->last_time = gap == 0 ? time : 0;
    a->came_near |= gap <= margin_of(a->couple) + 0.01 + speed_at(a->couple, time) / 1024;
}

approach approach_of(model *m, const thing *sensor, const thing *target)
{
    approach a = {.touched = false};
    EACH_THING (collider, m) {
        couple c = a.couple = (couple){sensor, collider, true};
        if (target_of(collider) != target || !target->on[TL_INTERACTABLE] || !sees(c))
            continue;
        a.last_time = 0;
        sample(c, note, &a);
        for (int share = 0; share <= 12; share++)
            a.came_near |= jumpers_at(c, share / 12.0) > 0;
        a.doubtful |= doubts_of(c) <= 1;
        double gap = end_of(c) <= 1 ? INFINITY : gap_at(c, TICK_END);
        a.touches |= gap == 0 && overlap_at(c, TICK_END);
        a.is_near |= gap <= margin_of(c) + slack_of(c);
    }
    return a;
}

static bool was_told(const tl_world *world, tl_event_kind kind, const thing *sensor,
                     const thing *target)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (event->kind == kind && same(event->interactor, sensor->name) &&
            same(event->target, target->name))
            return true;
    return false;
}

static void judge_interactor(model *m, const listener *l, const tl_world *world,
                             const thing *sensor)
{
    bool single = sensor->interactor.single_focus, doubtful = false;
    double best_in_reach = -INFINITY, best_focused = -INFINITY;
    EACH_THING (target, m) {
        approach a = approach_of(m, sensor, target);
        bool focused = count_facts(l, FOCUSED, sensor->name, target->name);
        bool taken = was_told(world, TL_EVENT_FOCUS, sensor, target);
        bool missed =
            !single && !focused &&
            (a.touches || (a.touched && !was_told(world, TL_EVENT_UNFOCUS, sensor, target)));
        bool shaken = sensor->shaken || target->shaken;
        doubtful |= a.doubtful;
        if (!a.doubtful && ((focused && !a.is_near) || (taken && !a.came_near && !shaken)))
            complain("tick %" PRIu64 ": %s focuses %s, which is out of reach", m->tick,
                     sensor->name, target->name);
        if (!a.doubtful && missed)
            complain("tick %" PRIu64 ": %s misses %s", m->tick, sensor->name, target->name);
        if (a.touches)
            best_in_reach = tl_max(best_in_reach, target->interactable.priority);
        if (focused)
            best_focused = tl_max(best_focused, target->interactable.priority);
        count_judged(taken);
    }
    if (!doubtful && (best_focused < best_in_reach ||
                      (single && count_facts(l, FOCUSED, sensor->name, NULL) > 1)))
        complain("tick %" PRIu64 ": %s does not focus the best in reach", m->tick, sensor->name);
}

void audit_focus(model *m, const listener *l, const tl_world *world)
{
    EACH_THING (sensor, m)
        if (sensor->def.components[TL_INTERACTOR])
            judge_interactor(m, l, world, sensor);
}
