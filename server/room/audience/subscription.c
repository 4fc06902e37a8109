#include "room/audience/subscription.h"

void tl_subscribe_to_events(tl_room_member *member, uint64_t kinds)
{
    member->wants.events = kinds;
    if (member->role != TL_ROLE_BACKEND)
        member->room->player_events |= kinds;
    else
        tl_history_add_reader(&member->room->history, kinds);
}

static void narrow(tl_subscription *wants, tl_texts entities)
{
    tl_name_map_release(&wants->entities);
    if (!wants->entity_names)
        wants->entity_names = tl_arena_create(&tl_aborting_allocator);
    tl_arena_reset(wants->entity_names);
    for (uint32_t i = 0; i < entities.count; i++) {
        char *name =
            tl_arena_text(wants->entity_names, entities.items[i], strlen(entities.items[i]));
        tl_name_map_put(&wants->entities, name, name);
    }
}

void tl_subscription_change(tl_room_member *member, const tl_subscribe *request)
{
    tl_subscription *wants = &member->wants;
    if (request->has_events)
        tl_subscribe_to_events(member, request->events);
    if (request->entities.items)
        narrow(wants, request->entities);
    if (request->has_positions) {
        member->room->position_subscribers -= wants->position_rate > 0;
        wants->position_rate = request->positions;
        member->room->position_subscribers += wants->position_rate > 0;
    }
    wants->wants_all |= request->has_positions || request->entities.items;
}

bool tl_subscription_names_any(const tl_subscription *wants, const tl_event *event)
{
    const char *names[] = TL_EVENT_ENTITY_NAMES(event);
    for (size_t i = 0; i < TL_COUNT(names); i++)
        if (names[i] && tl_name_map_get(&wants->entities, names[i]))
            return true;
    return false;
}
