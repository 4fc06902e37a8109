#include "room/clients/leave.h"

#include "room/clients/moves.h"
#include "room/core/roster.h"
#include "room/limits/budget.h"
#include "room/limits/last_positions.h"

void tl_room_member_detach(tl_room_member *member)
{
    /* Without a `release`, a hold that the player had begun would complete while it is away. */
    tl_value release = TL_MAP_OF(member->room->context->arena, {"op", tl_text("release")});
    tl_room_member_flush_held_move(member);
    tl_room_check_and_submit(member->room, &release, tl_room_member_sender(member));

    member->player_session->member = NULL;
    member->player_session = NULL;
    tl_roster_remove(member);
}

void tl_player_session_end(tl_player_session *session)
{
    tl_last_positions_save(session);
    tl_room_disconnect(session->room, session->owner_session);
    tl_player_session_destroy(session);
}

void tl_room_end_away_sessions(tl_room *room, double grace)
{
    for (tl_player_session *session = room->player_sessions.first_away, *next;
         session && tl_now() - session->away_since >= tl_duration(grace); session = next) {
        next = session->next_away;
        tl_player_session_end(session);
    }
}

static void begin_reconnect_grace(tl_room_member *member, uint32_t room_number)
{
    tl_room *room = member->room;
    tl_player_session *session = member->player_session;
    tl_room_member_detach(member);
    /* Without this limit, one client that joins and drops in a loop could fill the room. */
    if (room->player_sessions.away_count >= room->context->config->max_clients)
        tl_player_session_end(room->player_sessions.first_away);
    tl_player_session_mark_away(session, room_number);
}

static void leave_for_good(tl_room_member *member, uint32_t room_number)
{
    tl_room *room = member->room;
    tl_room_member_flush_held_move(member);
    tl_last_positions_save(member->player_session);
    tl_room_disconnect(room, tl_room_member_owner_session(member));
    tl_roster_remove(member);
    tl_worker_context_release_room(room->context, room_number);
}

void tl_room_member_leave(tl_room_member *member, const tl_thread_message *message)
{
    tl_room *room = member->room;
    uint64_t budget_id = member->budget_id, work_before = tl_world_work(room->world);
    tl_budget_meter_input(member, TL_INPUT_COMMAND);
    tl_arena_reset(room->context->arena);
    if (member->player_session && message->kind == TL_MESSAGE_CONNECTION_LOST &&
        tl_world_settings(room->world)->reconnect_grace > 0)
        begin_reconnect_grace(member, message->detail);
    else
        leave_for_good(member, message->detail);
    if (budget_id)
        tl_budget_charge_leave(room, budget_id, work_before);
}
