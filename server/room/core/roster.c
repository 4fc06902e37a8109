#include "room/core/roster.h"

/* Subscribers that get their reports in the same tick share the encoded events. In a large room
 * they take turns, or one tick would have all the work of a period. */
enum { SUBSCRIBERS_PER_PHASE = 256 };

static tl_room_member_list *list_of(tl_room_member *member)
{
    return member->role == TL_ROLE_BACKEND ? &member->room->backends : &member->room->players;
}

tl_room_member *tl_roster_add(tl_room *room, tl_session_id session, tl_role role, const char *name)
{
    tl_room_member *member = TL_NEW(tl_room_member, 1);
    member->session = session;
    member->room = room;
    member->role = role;
    member->held.command_bytes.allocator = tl_aborting_allocator;
    if (name) {
        member->name = tl_strdup(name);
        tl_name_map_put(&room->members_by_name, member->name, member);
    }

    tl_room_member_list *list = list_of(member);
    member->index = list->count;
    TL_PUSH(*list, member);
    TL_RESERVE_ZEROED(room->context->members, (size_t)tl_session_slot_of(session) + 1);
    room->context->members.items[tl_session_slot_of(session)] = member;
    return member;
}

void tl_roster_remove(tl_room_member *member)
{
    tl_room *room = member->room;
    tl_viewer_destroy(room->world, member->viewer);
    if (member->player_session)
        tl_player_session_destroy(member->player_session);
    tl_roster_set_position_rate(member, 0);
    room->context->members.items[tl_session_slot_of(member->session)] = NULL;
    if (member->name)
        tl_name_map_remove(&room->members_by_name, member->name);

    TL_REMOVE_INDEXED(*list_of(member), member);

    tl_name_map_release(&member->subscription.entities);
    tl_arena_destroy(member->subscription.entity_names);
    tl_buffer_release(&member->held.command_bytes);
    free(member->recent_path.ring);
    free(member->selection.items);
    free(member->name);
    free(member);
}

void tl_roster_set_position_rate(tl_room_member *member, double rate)
{
    tl_room_member_list *list = &member->room->position_subscribers;
    tl_subscription *subscription = &member->subscription;
    if (rate > 0 && subscription->position_rate == 0) {
        subscription->index = list->count;
        subscription->phase = (uint32_t)(list->count / SUBSCRIBERS_PER_PHASE);
        TL_PUSH(*list, member);
    } else if (rate == 0 && subscription->position_rate > 0) {
        list->items[subscription->index] = list->items[--list->count];
        list->items[subscription->index]->subscription.index = subscription->index;
    }
    subscription->position_rate = rate;
}
