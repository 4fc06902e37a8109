#include "room/journal/pause.h"

#include "room/core/join_request.h"
#include "room/limits/flood.h"

#define PAUSED "the room is paused, because the server cannot store what happens in it"

static void send_error(tl_worker_context *context, tl_session_id session, const char *reason,
                       const tl_value *ref)
{
    tl_thread_message message = {TL_MESSAGE_SEND, TL_DELIVER_RELIABLY, .session = session};
    tl_worker_context_send_event(context, context->outbox, message,
                                 tl_error_event(TL_ERR_STORAGE, reason, ref));
}

void tl_pause_announce(tl_worker_context *context)
{
    for (size_t i = 0; i < context->members.capacity; i++)
        if (context->members.items[i])
            send_error(context, context->members.items[i]->session, PAUSED, NULL);
}

/* Sends one error for the packet, and one more for each further command that has a `ref`. */
static void refuse_packet(tl_room_member *member, const uint8_t *bytes, size_t size)
{
    if (!tl_flood_charge_packet(member, size))
        return;
    tl_worker_context *context = member->room->context;
    tl_packet_commands commands = {0}; /* stays empty for a position or a malformed packet */
    if (!tl_is_position(bytes, size))
        tl_packet_read(context->arena, bytes, size, context->config->limits.nesting, &commands,
                       NULL);
    if (commands.count > 1 && !tl_flood_charge_messages(member, commands.count - 1))
        return;
    for (uint32_t i = 0; i == 0 || i < commands.count; i++) {
        const tl_value *ref = i < commands.count ? tl_command_ref(&commands.items[i]) : NULL;
        if (i == 0 || ref)
            send_error(context, member->session, "not done: " PAUSED, ref);
    }
}

static bool is_valid_position(const tl_room_member *member, const uint8_t *bytes, size_t size)
{
    tl_position position;
    return member->role == TL_ROLE_PLAYER && tl_is_position(bytes, size) &&
           tl_position_read(bytes, size, &position, NULL) == TL_OK;
}

bool tl_pause_refuse(tl_worker_context *context, const tl_thread_message *message,
                     const uint8_t *body)
{
    tl_arena_reset(context->arena);
    if (message->kind == TL_MESSAGE_JOIN) {
        const tl_value *ref = tl_join_request_unpack(body, message->size, context->arena).hello.ref;
        tl_worker_context_disconnect(context, message->session, TL_ERR_STORAGE, PAUSED, ref);
        return true;
    }
    if (message->kind != TL_MESSAGE_PACKET && message->kind != TL_MESSAGE_OVERSIZED_PACKET)
        return false;

    /* Positions pass. They cannot pile up, because a tick takes only --max-moves of them, and a
     * player's latest position must not be lost. */
    tl_room_member *member = tl_worker_context_member(context, message->session);
    if (!member || is_valid_position(member, body, message->size))
        return false;
    refuse_packet(member, body, message->size);
    return true;
}
