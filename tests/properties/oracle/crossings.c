/* Checks each tick's crossings against the model. For every pair, the state that the events imply
 * must agree with the gap at every moment, and each event must be at a time where the gap calls for
 * it. */
#include "oracle/model.h"
#include "world/group_access.h"

#include <inttypes.h>
#include <stdlib.h>

#define BRIEF_EXIT_METRES 0.01 /* a turn may miss an exit this small */

typedef struct pair_check {
    const model *model;
    sensor_pair pair;
    bool seen, was_inside;
    const tl_event *events[64];
    uint32_t count;
} pair_check;

#define PAIR "tick %" PRIu64 ", %s and %s: "
#define PAIR_OF(a) (a)->model->tick, (a)->pair.sensor->name, (a)->pair.collider->name

static bool is_entry(const tl_event *event)
{
    return event->kind == TL_EVENT_COLLIDER_ENTER;
}

static bool was_inside_at(const pair_check *checked, double time)
{
    bool inside = checked->was_inside;
    for (uint32_t i = 0; i < checked->count && checked->events[i]->at < time; i++)
        inside = is_entry(checked->events[i]);
    return inside;
}

static bool has_event_near(const pair_check *checked, double time)
{
    for (uint32_t i = 0; i < checked->count; i++)
        if (fabs(checked->events[i]->at - time) < TIME_TOLERANCE)
            return true;
    return false;
}

static void check_state(const pair_check *checked, moment at, double gap, bool inside)
{
    if (at.time > tl_min(end_of(checked->pair), unchecked_from_of(checked->pair)) - TIME_TOLERANCE)
        return;
    if (gap == 0 && !inside && overlap_at(checked->pair, at))
        fail_case(PAIR "they overlap at %f, but it is outside", PAIR_OF(checked), at.time);
    double excess = gap - margin_of(checked->pair) - tolerance_of(checked->pair);
    if (!inside || excess <= 0)
        return;
    double turn_tolerance = turn_tolerance_at(checked->pair, at.time);
    if (turn_tolerance == 0 || excess > BRIEF_EXIT_METRES + turn_tolerance)
        fail_case(PAIR "they are %f m apart at %f, but it is inside", PAIR_OF(checked), gap,
                  at.time);
}

static void check_sample(void *context, double time, double gap)
{
    if (!has_event_near(context, time))
        check_state(context, (moment){time, 0}, gap, was_inside_at(context, time));
}

/* A teleport takes no time, but each of its waypoints is visited. This is checked only where a
 * single entity jumps. */
static void check_jumps(const pair_check *checked, const model_entity *mover)
{
    for (; mover; mover = base_of(mover)) {
        for (uint32_t reached = 1; reached <= mover->waypoint_count; reached++) {
            moment at = {time_of_waypoint(mover, reached), 1};
            if (jumpers_at(checked->pair, at.time) != 1 || has_event_near(checked, at.time))
                continue;
            for (; at.jumps <= jumps_at(mover, at.time); at.jumps++)
                check_state(checked, at, gap_at(checked->pair, at),
                            was_inside_at(checked, at.time));
        }
    }
}

static bool is_due_at(sensor_pair pair, moment at, double leeway, bool entry)
{
    return entry ? gap_at(pair, at) <= leeway : widest_gap(pair, at, 2 * leeway) > margin_of(pair);
}

static bool is_due(sensor_pair pair, double time, bool entry)
{
    double speed =
        tl_max(speed_at(pair, time - TIME_TOLERANCE), speed_at(pair, time + TIME_TOLERANCE));
    double leeway = tolerance_of(pair) + speed * TIME_TOLERANCE;
    if (jumpers_at(pair, time) > 1)
        return true;
    if (jumpers_at(pair, time) == 0) {
        /* Spatial offsets can miss a narrow gap in a union, so nearby times are sampled too. */
        for (int i = -16; i <= 16; i++)
            if (is_due_at(pair, (moment){tl_min(tl_max(time + TIME_TOLERANCE * i / 32, 0), 1), 0},
                          i == 0 ? leeway : 0, entry))
                return true;
        return false;
    }
    /* The generator's moves divide a tick into multiples of 1/840. */
    double exact = round(time * 840) / 840;
    for (int jumps = 0; jumps < MAX_WAYPOINTS; jumps++)
        if (is_due_at(pair, (moment){exact, jumps}, leeway, entry))
            return true;
    return false;
}

static void check_event(const pair_check *checked, const tl_event *event)
{
    sensor_pair pair = checked->pair;
    bool contacts_reset =
        event->at == 0 && (pair.sensor->contacts_reset || pair.collider->contacts_reset);
    bool moved = event->reason == TL_REASON_LEFT || event->reason == TL_REASON_TELEPORTED;
    if (event->at > unchecked_from_of(pair) - TIME_TOLERANCE ||
        (!is_entry(event) &&
         (contacts_reset || (!moved && fabs(event->at - end_of(pair)) < TIME_TOLERANCE))))
        return;
    if (!checked->seen || event->at > end_of(pair) + TIME_TOLERANCE ||
        !(is_entry(event) || moved) || !is_due(pair, event->at, is_entry(event)))
        fail_case(PAIR "nothing calls for the %s at %f", PAIR_OF(checked),
                  tl_event_kind_name(event->kind), event->at);

    const model_entity *object = object_of(pair.collider);
    tl_vec3 pos = pose_at(object, (moment){event->at, 0}).pos;
    double leeway = 1e-6;
    for (int side = -1; side <= 1; side += 2) {
        moment aside = {tl_min(tl_max(event->at + side * TIME_TOLERANCE, 0), 1), 0};
        leeway += tl_length(tl_sub(pose_at(object, aside).pos, pos));
    }
    if (!same(event->object, object->name) ||
        (jumpers_at(pair, event->at) == 0 && tl_length(tl_sub(pos, event->pos)) > leeway))
        fail_case(PAIR "the object was not there at %f", PAIR_OF(checked), event->at);
    count_checked(1);
}

static void check_pair(pair_check *checked, const tl_world *world)
{
    sensor_pair pair = checked->pair;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        if (same(event->trigger, pair.sensor->name) && same(event->collider, pair.collider->name) &&
            checked->count < TL_COUNT(checked->events))
            checked->events[checked->count++] = event;
    for (uint32_t i = 0; i < checked->count; i++)
        check_event(checked, checked->events[i]);

    bool inside = was_inside_at(checked, 2);
    if (inside && (!checked->seen || end_of(pair) <= 1))
        fail_case(PAIR "it is still inside, though it cannot be seen", PAIR_OF(checked));
    if (!checked->seen)
        return;
    sample(pair, check_sample, checked);
    check_jumps(checked, pair.sensor);
    check_jumps(checked, pair.collider);
    check_state(checked, TICK_END, gap_at(pair, TICK_END), inside);
}

static bool is_between_waypoints(double time)
{
    return fabs(time - round(time * 840) / 840) > TIME_TOLERANCE;
}

/* Events must be in order of time. Within an instant, exits come first, then the order is by
 * trigger, then by collider. */
static void check_order(model *m, const tl_world *world)
{
    const tl_event *event, *last = NULL;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        if (!event->collider || !(is_entry(event) || event->reason == TL_REASON_LEFT))
            continue;
        bool sorted = !last || last->at < event->at;
        if (last && last->at == event->at) {
            bool same_trigger = same(last->trigger, event->trigger);
            const model_entity *a =
                model_entity_named(m, same_trigger ? last->collider : last->trigger);
            const model_entity *b =
                model_entity_named(m, same_trigger ? event->collider : event->trigger);
            sorted = !is_between_waypoints(event->at) || is_entry(last) != is_entry(event) ||
                     a->serial < b->serial;
            bool grazed = is_entry(last) && !is_entry(event);
            for (size_t j = 0; grazed && j < i; j++) {
                const tl_event *entry = tl_world_event(world, j);
                grazed = !(entry->at == event->at && same(entry->trigger, event->trigger) &&
                           same(entry->collider, event->collider));
            }
            sorted &= !grazed || !is_between_waypoints(event->at);
        }
        if (!sorted)
            fail_case("tick %" PRIu64 ": event %" PRIu64 " is out of order", m->tick, event->seq);
        last = event;
    }
}

static void check_objects(model *m, const event_tracker *tracker)
{
    EACH_MODEL_ENTITY (sensor, m) {
        if (!sensor->def.components[TL_TRIGGER])
            continue;
        bool inside[MAX_MODEL_ENTITIES] = {0};
        for (const fact *f = tracker->facts; f < tracker->facts + tracker->count; f++)
            if (f->kind == TOUCHING && same(f->owner, sensor->name))
                inside[object_of(model_entity_named(m, f->other)) - m->entities] = true;
        EACH_MODEL_ENTITY (object, m)
            if (inside[object - m->entities] !=
                count_facts(tracker, INSIDE, sensor->name, object->name))
                fail_case("tick %" PRIu64 ": %s and its colliders disagree about %s", m->tick,
                          object->name, sensor->name);
    }
}

static void check_tick(model *m, event_tracker *tracker, fixture *fix)
{
    model_begin_tick(m);
    model_react(m, fix->world);
    EACH_MODEL_ENTITY (sensor, m) {
        if (!sensor->def.components[TL_TRIGGER] && !sensor->contacts_reset)
            continue;
        EACH_MODEL_ENTITY (collider, m) {
            sensor_pair pair = {sensor, collider, false};
            bool inside = count_facts(tracker, TOUCHING, sensor->name, collider->name);
            check_pair(&(pair_check){m, pair, sees(pair), inside, .count = 0}, fix->world);
        }
    }
    check_order(m, fix->world);
    track_tick(tracker, fix, NULL, NULL);
    check_objects(m, tracker);
    check_focus(m, tracker, fix->world);
    check_arrivals(m, fix->world);
    model_end_tick(m);
    check_answers(m, fix->world);
}

static bool has_moved_in_group(const tl_world *world, const char *name)
{
    const tl_entity *entity = tl_peek_named(world, name);
    const tl_entity_motion *root = entity ? tl_root_motion(world, entity->slot) : NULL;
    return root && root->role == TL_GROUP_ROOT && root->moved_linearly &&
           root->moved_tick == tl_world_tick(world);
}

static void count_crossings_of_groups(const tl_world *world)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        tallies[GROUP_CROSSINGS] +=
            event->collider && (has_moved_in_group(world, event->collider) ||
                                has_moved_in_group(world, event->trigger));
}

void check_crossings(const test_case *input)
{
    static model m;
    static event_tracker tracker;
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    model_load(&m, &input->world);
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            tl_value command = command_of(m.arena, line);
            if (fixture_submit(&fix, line) == TL_OK)
                model_apply_command(&m, &command);
        }
        query_all(&m, &fix);
        fixture_step(&fix);
        check_tick(&m, &tracker, &fix);
        count_crossings_of_groups(fix.world);
    }
    fixture_close(&fix);
}
