/* What a client wants, out of what it may know. */
#pragma once

#include "room/core/room.h"

void tl_subscribe_to_events(tl_room_member *member, uint64_t kinds);
void tl_subscription_change(tl_room_member *member, const tl_subscribe *request);

bool tl_subscription_names_any(const tl_subscription *wants, const tl_event *event);

static inline bool tl_subscription_covers(const tl_subscription *wants, const tl_event *event)
{
    return (wants->events & TL_EVENT_BIT(event->kind)) &&
           (wants->entities.entries.count == 0 || tl_subscription_names_any(wants, event));
}

static inline bool tl_subscription_covers_entity(const tl_subscription *wants, const char *name)
{
    return wants->entities.entries.count == 0 || tl_name_map_get(&wants->entities, name);
}
