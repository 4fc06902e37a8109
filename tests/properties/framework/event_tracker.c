#include "framework/event_tracker.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool matches(const fact *f, fact_kind kind, const char *owner, const char *other)
{
    return f->kind == kind && (!owner || same(f->owner, owner)) &&
           (!other || same(f->other, other));
}

uint32_t count_facts(const event_tracker *tracker, fact_kind kind, const char *owner,
                     const char *other)
{
    uint32_t count = 0;
    for (const fact *f = tracker->facts; f < tracker->facts + tracker->count; f++)
        count += matches(f, kind, owner, other);
    return count;
}

bool is_name_reused(const event_tracker *tracker, const char *name)
{
    char top[24];
    snprintf(top, sizeof top, "%.*s", (int)strcspn(name, "/"), name);
    return count_facts(tracker, NAME_REUSED, top, NULL) > 0;
}

static void add_fact(event_tracker *tracker, fact_kind kind, const char *owner, const char *other,
                     uint32_t slot)
{
    if (tracker->count == TL_COUNT(tracker->facts))
        discard_case();
    fact *f = &tracker->facts[tracker->count++];
    *f = (fact){kind, .owner_slot = slot};
    snprintf(f->owner, sizeof f->owner, "%s", owner);
    snprintf(f->other, sizeof f->other, "%s", other);
}

/* Removes one fact about `other`, or all of that kind if `other` is NULL. Returns how many. */
static uint32_t remove_facts(event_tracker *tracker, fact_kind kind, const char *owner,
                             const char *other, uint32_t slot)
{
    uint32_t before = tracker->count;
    for (uint32_t i = tracker->count; i-- > 0 && !(other && tracker->count < before);)
        if (matches(&tracker->facts[i], kind, owner, other) &&
            (tracker->ignores_slots || tracker->facts[i].owner_slot == slot))
            tracker->facts[i] = tracker->facts[--tracker->count];
    return before - tracker->count;
}

static void apply_change(event_tracker *tracker, const tl_event *event, fact_kind kind, int change,
                         uint32_t slot)
{
    const char *what = tl_event_kind_name(event->kind);
    const char *owner = event->trigger ? event->trigger : event->interactor;
    const char *other = event->target     ? event->target
                        : event->collider ? event->collider
                                          : event->object;
    bool known = count_facts(tracker, kind, owner, other) > 0;
    bool excused =
        is_name_reused(tracker, owner) || (kind != INSIDE && is_name_reused(tracker, other));
    /* Two colliders with the same name may be in a trigger at once, while the older one is
     * leaving. */
    bool has_namesake = false;
    for (const fact *f = tracker->facts; kind == TOUCHING && f < tracker->facts + tracker->count;
         f++)
        has_namesake |= f->about_earlier_entity && matches(f, kind, owner, other);
    if (change > 0 && known && !excused && !has_namesake)
        fail_case("tick %" PRIu64 ": a second %s of %s and %s", event->tick, what, owner, other);
    /* An exit does not say which of the two it is about, so the one that stays may be the older. */
    for (fact *f = tracker->facts;
         has_namesake && change < 0 && f < tracker->facts + tracker->count; f++)
        f->about_earlier_entity |= matches(f, kind, owner, other);
    if (change > 0)
        add_fact(tracker, kind, owner, other, slot);
    else if (!known || (change < 0 && !remove_facts(tracker, kind, owner, other, slot)))
        fail_case("tick %" PRIu64 ": %s of %s and %s, which never began", event->tick, what, owner,
                  other);
}

static void clear_trigger(event_tracker *tracker, const char *trigger, uint32_t slot)
{
    remove_facts(tracker, INSIDE, trigger, NULL, slot);
    remove_facts(tracker, TOUCHING, trigger, NULL, slot);
}

static void track_event(event_tracker *tracker, const tl_event *event, const tl_route *route)
{
    static const struct {
        tl_event_kind event;
        fact_kind fact;
        int change;
    } effects[] = {{TL_EVENT_ENTER, INSIDE, 1},           {TL_EVENT_STAY, INSIDE, 0},
                   {TL_EVENT_EXIT, INSIDE, -1},           {TL_EVENT_COLLIDER_ENTER, TOUCHING, 1},
                   {TL_EVENT_COLLIDER_STAY, TOUCHING, 0}, {TL_EVENT_COLLIDER_EXIT, TOUCHING, -1},
                   {TL_EVENT_FOCUS, FOCUSED, 1},          {TL_EVENT_UNFOCUS, FOCUSED, -1}};
    for (size_t i = 0; i < TL_COUNT(effects); i++)
        if (effects[i].event == event->kind && (event->trigger || event->target))
            apply_change(tracker, event, effects[i].fact, effects[i].change,
                         event->trigger ? route->subject.slot : 0);
    if (event->kind == TL_EVENT_SPAWNED)
        add_fact(tracker, NAME_REUSED, event->entity, "", 0);
    if (event->kind == TL_EVENT_EMPTY)
        clear_trigger(tracker, event->trigger, route->subject.slot);
}

/* `once` and `disable` send the same event. Only after the second do exits follow, and if the
 * trigger was occupied they end in `empty`, before it can be entered again. */
static bool is_disabled_by_once(const tl_world *world, size_t index)
{
    const tl_event *disabled = tl_world_event(world, index), *event;
    uint32_t slot = tl_world_route(world, index)->subject.slot;
    if (disabled->kind != TL_EVENT_DISABLED || !same(disabled->component, "trigger"))
        return false;
    while ((event = tl_world_event(world, ++index)))
        if (event->trigger && !event->controller &&
            tl_world_route(world, index)->subject.slot == slot)
            return event->kind == TL_EVENT_COLLIDER_ENTER;
    return true;
}

void track_tick(event_tracker *tracker, fixture *fix, event_callback *before, void *context)
{
    for (fact *f = tracker->facts; f < tracker->facts + tracker->count; f++)
        f->about_earlier_entity |= is_name_reused(tracker, f->other);
    remove_facts(tracker, NAME_REUSED, NULL, NULL, 0);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++) {
        const tl_route *route = tl_world_route(fix->world, i);
        bool is_reply = event->kind == TL_EVENT_OK || event->kind == TL_EVENT_RESULT ||
                        event->kind == TL_EVENT_ERROR ||
                        (event->kind == TL_EVENT_DENIED && !event->seq);
        if (event->seq != (is_reply ? 0 : ++tracker->seq) ||
            event->tick != tl_world_tick(fix->world))
            fail_case("tick %" PRIu64 ": seq %" PRIu64 " is out of turn", event->tick, event->seq);
        if (before)
            before(context, event, route);
        track_event(tracker, event, route);
        if (is_disabled_by_once(fix->world, i))
            clear_trigger(tracker, event->entity, route->subject.slot);
    }
}
