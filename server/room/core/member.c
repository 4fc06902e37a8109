#include "room/core/room.h"

void tl_room_member_queue_reply(tl_room_member *member, tl_event_kind kind, const tl_value *ref)
{
    tl_room *room = member->room;
    tl_event reply = {.kind = kind, .tick = tl_world_tick(room->world) + 1, .ref = ref};
    size_t start = room->reply_bytes.size;
    tl_event_write(&room->reply_bytes, &reply, room->context->arena);
    TL_PUSH(room->replies, (tl_queued_reply){member->session, room->reply_bytes.size - start});
}

void tl_room_member_disconnect(const tl_room_member *member, tl_status status, const char *reason)
{
    tl_worker_context_send_event(
        member->room->context, member->room->outbox,
        (tl_thread_message){TL_MESSAGE_DISCONNECT, status, .session = member->session},
        tl_error_event(status, reason, NULL));
}
