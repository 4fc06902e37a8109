/* A room member's subscription filters the events that it may see, by kind and by entity, and sets
 * the rate of its position reports. Only the room worker's thread uses it. */
#pragma once

#include "room/core/room.h"

/* `kinds` has the TL_EVENT_BIT of each kind of event. */
void tl_subscription_set_kinds(tl_room_member *member, uint64_t kinds);
/* Applies a `subscribe` command. Settings that the command omits are unchanged. */
void tl_subscription_change(tl_room_member *member, const tl_subscribe *request);

bool tl_subscription_covers_any_name(const tl_subscription *subscription, const tl_event *event);

static inline bool tl_subscription_covers(const tl_subscription *subscription,
                                          const tl_event *event)
{
    return (subscription->event_kinds & TL_EVENT_BIT(event->kind)) &&
           (subscription->entities.entries.count == 0 ||
            tl_subscription_covers_any_name(subscription, event));
}

static inline bool tl_subscription_covers_entity(const tl_subscription *subscription,
                                                 const char *name)
{
    return subscription->entities.entries.count == 0 ||
           tl_name_map_get(&subscription->entities, name);
}
