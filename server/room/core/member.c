#include "room/core/room.h"

static void queue_reply(tl_room_member *member, tl_event reply)
{
    tl_room *room = member->room;
    reply.tick = tl_world_tick(room->world) + 1;
    size_t start = room->reply_bytes.size;
    tl_event_write(&room->reply_bytes, &reply, room->context->arena);
    TL_PUSH(room->replies, (tl_queued_reply){member->session, room->reply_bytes.size - start});
}

void tl_room_member_queue_reply(tl_room_member *member, tl_event_kind kind, const tl_value *ref)
{
    queue_reply(member, (tl_event){.kind = kind, .ref = ref});
}

void tl_room_member_queue_result(tl_room_member *member, const tl_value *details,
                                 const tl_value *ref)
{
    queue_reply(member, (tl_event){.kind = TL_EVENT_RESULT, .ref = ref, .details = details});
}

void tl_room_member_disconnect(const tl_room_member *member, tl_status status, const char *reason)
{
    tl_worker_context_send_event(
        member->room->context, member->room->outbox,
        (tl_thread_message){TL_MESSAGE_DISCONNECT, status, .session = member->session},
        tl_error_event(status, reason, NULL));
}
