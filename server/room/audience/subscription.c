#include "room/audience/subscription.h"

#include "common/joining.h"
#include "room/core/roster.h"

static void update_viewer(const tl_room_member *member)
{
    const tl_subscription *subscription = &member->subscription;
    if (member->viewer)
        tl_viewer_set_filtered(member->viewer,
                               tl_kinds_omit_view_changes(subscription->event_kinds) ||
                                   subscription->entities.entries.count > 0);
}

void tl_subscription_set_kinds(tl_room_member *member, uint64_t kinds)
{
    member->subscription.event_kinds = kinds;
    update_viewer(member);
    if (member->viewer)
        member->room->player_event_kinds |= kinds;
    else
        tl_history_add_reader(&member->room->history, kinds);
}

static void set_entities(tl_subscription *subscription, tl_texts entities)
{
    tl_name_map_release(&subscription->entities);
    if (!subscription->entity_names)
        subscription->entity_names = tl_arena_create(&tl_aborting_allocator);
    tl_arena_reset(subscription->entity_names);
    for (uint32_t i = 0; i < entities.count; i++) {
        char *name = tl_arena_strdup(subscription->entity_names, entities.items[i]);
        tl_name_map_put(&subscription->entities, name, name);
    }
}

void tl_subscription_change(tl_room_member *member, const tl_subscribe *request)
{
    tl_subscription *subscription = &member->subscription;
    if (request->has_events)
        tl_subscription_set_kinds(member, request->events);
    if (request->entities.items)
        set_entities(subscription, request->entities);
    if (request->has_positions)
        tl_roster_set_position_rate(member, request->positions);
    update_viewer(member);
    subscription->needs_full_report |= request->has_positions || request->entities.items;
}

bool tl_subscription_covers_any_name(const tl_subscription *subscription, const tl_event *event)
{
    const char *names[] = TL_EVENT_ENTITY_NAMES(event);
    for (size_t i = 0; i < TL_COUNT(names); i++)
        if (names[i] && tl_name_map_get(&subscription->entities, names[i]))
            return true;
    return false;
}
