#include "story/listener.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool matches(const fact *f, fact_kind kind, const char *owner, const char *other)
{
    return f->kind == kind && (!owner || same(f->owner, owner)) &&
           (!other || same(f->other, other));
}

uint32_t count_facts(const listener *l, fact_kind kind, const char *owner, const char *other)
{
    uint32_t count = 0;
    for (const fact *f = l->facts; f < l->facts + l->count; f++)
        count += matches(f, kind, owner, other);
    return count;
}

bool is_reborn(const listener *l, const char *name)
{
    char top[24];
    snprintf(top, sizeof top, "%.*s", (int)strcspn(name, "/"), name);
    return count_facts(l, REBORN, top, NULL) > 0;
}

static void learn(listener *l, fact_kind kind, const char *owner, const char *other, uint32_t slot)
{
    if (l->count == TL_COUNT(l->facts))
        abstain();
    fact *f = &l->facts[l->count++];
    *f = (fact){kind, .owner_slot = slot};
    snprintf(f->owner, sizeof f->owner, "%s", owner);
    snprintf(f->other, sizeof f->other, "%s", other);
}

/* Forgets the one fact about `other`, or else all of that kind. Returns how many there were. */
static uint32_t forget(listener *l, fact_kind kind, const char *owner, const char *other,
                       uint32_t slot)
{
    uint32_t before = l->count;
    for (uint32_t i = l->count; i-- > 0 && !(other && l->count < before);)
        if (matches(&l->facts[i], kind, owner, other) &&
            (l->by_name_alone || l->facts[i].owner_slot == slot))
            l->facts[i] = l->facts[--l->count];
    return before - l->count;
}

static void follow(listener *l, const tl_event *event, fact_kind kind, int change, uint32_t slot)
{
    const char *what = tl_event_kind_name(event->kind);
    const char *owner = event->trigger ? event->trigger : event->interactor;
    const char *other = event->target     ? event->target
                        : event->collider ? event->collider
                                          : event->object;
    bool known = count_facts(l, kind, owner, other) > 0;
    bool excused = is_reborn(l, owner) || (kind != INSIDE && is_reborn(l, other));
    /* Namesakes may linger in a trigger as the colliders of different objects. */
    for (const fact *f = l->facts; kind == TOUCHING && f < l->facts + l->count; f++)
        excused |= f->bygone && matches(f, kind, owner, other);
    if (change > 0 && known && !excused)
        complain("tick %" PRIu64 ": a second %s of %s and %s", event->tick, what, owner, other);
    if (change > 0)
        learn(l, kind, owner, other, slot);
    else if (!known || (change < 0 && !forget(l, kind, owner, other, slot)))
        complain("tick %" PRIu64 ": %s of %s and %s, which never began", event->tick, what, owner,
                 other);
}

static void release_silently(listener *l, const char *trigger, uint32_t slot)
{
    forget(l, INSIDE, trigger, NULL, slot);
    forget(l, TOUCHING, trigger, NULL, slot);
}

static void hear(listener *l, const tl_event *event, const tl_route *route)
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
            follow(l, event, effects[i].fact, effects[i].change,
                   event->trigger ? route->subject.slot : 0);
    if (event->kind == TL_EVENT_SPAWNED)
        learn(l, REBORN, event->entity, "", 0);
    if (event->kind == TL_EVENT_EMPTY)
        release_silently(l, event->trigger, route->subject.slot);
}

/* `once` and `disable` send the same event. Only after the second do exits follow, and if the
 * trigger was occupied they end in `empty`, before it can be entered again. */
static bool is_spent(const tl_world *world, size_t index)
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

void listen_to_tick(listener *l, stage *s, eavesdropper *before, void *context)
{
    for (fact *f = l->facts; f < l->facts + l->count; f++)
        f->bygone |= is_reborn(l, f->other);
    forget(l, REBORN, NULL, NULL, 0);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++) {
        const tl_route *route = tl_world_route(s->world, i);
        bool is_reply = event->kind == TL_EVENT_OK || event->kind == TL_EVENT_RESULT ||
                        event->kind == TL_EVENT_ERROR || event->kind == TL_EVENT_DENIED;
        if (event->seq != (is_reply ? 0 : ++l->seq) || event->tick != tl_world_tick(s->world))
            complain("tick %" PRIu64 ": seq %" PRIu64 " is out of turn", event->tick, event->seq);
        if (before)
            before(context, event, route);
        hear(l, event, route);
        if (is_spent(s->world, i))
            release_silently(l, event->entity, route->subject.slot);
    }
}
