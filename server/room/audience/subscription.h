/* What a client wants, out of what it may know. */
#pragma once

#include "room/core/room.h"

void tl_subscription_set_kinds(tl_room_member *member, uint64_t kinds);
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
