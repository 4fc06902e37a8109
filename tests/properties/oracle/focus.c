/* Checks the focus against the model. Focus events have no time within a tick, so each tick is
 * checked as a whole. */
#include "oracle/model.h"

#include <inttypes.h>

static const model_entity *target_of(const model_entity *entity)
{
    return !entity || entity->def.components[TL_INTERACTABLE] ? entity : target_of(entity->parent);
}

static void record_sample(void *context, double time, double gap)
{
    approach *near = context;
    bool in_play =
        time < tl_min(end_of(near->pair), unchecked_from_of(near->pair)) - TIME_TOLERANCE;
    /* A touch within one instant is no reason to take the focus. */
    if (!near->touched && in_play && gap == 0 && near->last_time > 0 &&
        time - near->last_time > 2 * TIME_TOLERANCE)
        near->touched = overlap_at(near->pair, (moment){time, 0});
    near->last_time = gap == 0 ? time : 0;
    near->came_near |= gap <= margin_of(near->pair) + 0.01 + speed_at(near->pair, time) / 1024;
}

approach approach_of(model *m, const model_entity *sensor, const model_entity *target)
{
    approach near = {.touched = false};
    EACH_MODEL_ENTITY (collider, m) {
        sensor_pair pair = near.pair = (sensor_pair){sensor, collider, true};
        if (target_of(collider) != target || !target->on[TL_INTERACTABLE] || !sees(pair))
            continue;
        near.last_time = 0;
        sample(pair, record_sample, &near);
        for (int share = 0; share <= 12; share++)
            near.came_near |= jumpers_at(pair, share / 12.0) > 0;
        near.unchecked |= unchecked_from_of(pair) <= 1;
        double gap = end_of(pair) <= 1 ? INFINITY : gap_at(pair, TICK_END);
        near.touches |= gap == 0 && overlap_at(pair, TICK_END);
        near.is_near |= gap <= margin_of(pair) + tolerance_of(pair);
    }
    return near;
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

static void check_interactor(model *m, const event_tracker *tracker, const tl_world *world,
                             const model_entity *sensor)
{
    bool single = sensor->interactor.single_focus, unchecked = false;
    double best_in_reach = -INFINITY, best_focused = -INFINITY;
    EACH_MODEL_ENTITY (target, m) {
        approach near = approach_of(m, sensor, target);
        bool focused = count_facts(tracker, FOCUSED, sensor->name, target->name);
        bool taken = has_event(world, TL_EVENT_FOCUS, sensor, target);
        bool missed =
            !single && !focused &&
            (near.touches || (near.touched && !has_event(world, TL_EVENT_UNFOCUS, sensor, target)));
        bool contacts_reset = sensor->contacts_reset || target->contacts_reset;
        unchecked |= near.unchecked;
        if (!near.unchecked &&
            ((focused && !near.is_near) || (taken && !near.came_near && !contacts_reset)))
            fail_case("tick %" PRIu64 ": %s focuses %s, which is out of reach", m->tick,
                      sensor->name, target->name);
        if (!near.unchecked && missed)
            fail_case("tick %" PRIu64 ": %s misses %s", m->tick, sensor->name, target->name);
        if (near.touches)
            best_in_reach = tl_max(best_in_reach, target->interactable.priority);
        if (focused)
            best_focused = tl_max(best_focused, target->interactable.priority);
        count_checked(taken);
    }
    if (!unchecked && (best_focused < best_in_reach ||
                       (single && count_facts(tracker, FOCUSED, sensor->name, NULL) > 1)))
        fail_case("tick %" PRIu64 ": %s does not focus the best in reach", m->tick, sensor->name);
}

void check_focus(model *m, const event_tracker *tracker, const tl_world *world)
{
    EACH_MODEL_ENTITY (sensor, m)
        if (sensor->def.components[TL_INTERACTOR])
            check_interactor(m, tracker, world, sensor);
}
