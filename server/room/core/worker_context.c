#include "room/core/room.h"

void tl_worker_context_init(tl_worker_context *context, const tl_config *config,
                            const tl_world_def *world_def, tl_mailbox *outbox)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    *context = (tl_worker_context){
        .config = config,
        .world_def = *world_def,
        .outbox = outbox,
        .histories = {.max_age = tl_duration(config->history), .max_bytes = config->history_bytes},
        .world_errors.per_second = 2,
        .warnings.per_second = 1,
        .arena = arena,
        .encoder = {.arena = arena, .bytes.allocator = tl_aborting_allocator},
        .packet.allocator = tl_aborting_allocator,
    };
}

void tl_worker_context_release(tl_worker_context *context)
{
    tl_arena_destroy(context->arena);
    tl_event_encoder_release(&context->encoder);
    tl_buffer_release(&context->level_blob.bytes);
    tl_buffer_release(&context->packet);
    free(context->histories.histories.items);
    free(context->members.items);
    free(context->recipients.items);
    free(context->position_reports.items);
}

tl_room_member *tl_worker_context_member(const tl_worker_context *context, tl_session_id session)
{
    uint32_t slot = tl_session_slot_of(session);
    tl_room_member *member = slot < context->members.capacity ? context->members.items[slot] : NULL;
    return member && member->session == session ? member : NULL;
}

void tl_worker_context_send_event(tl_worker_context *context, tl_mailbox *outbox,
                                  tl_thread_message message, tl_event event)
{
    tl_packet_of_event(&context->packet, &event, context->arena);
    message.size = context->packet.size;
    tl_mailbox_write(outbox, message, context->packet.bytes);
}

void tl_worker_context_disconnect(tl_worker_context *context, tl_session_id session,
                                  tl_status status, const char *reason, const tl_value *ref)
{
    tl_thread_message message = {TL_MESSAGE_DISCONNECT, status, .session = session};
    tl_worker_context_send_event(context, context->outbox, message,
                                 tl_error_event(status, reason, ref));
}

void tl_worker_context_release_room(tl_worker_context *context, uint32_t room_number)
{
    tl_mailbox_write_header(context->outbox,
                            (tl_thread_message){TL_MESSAGE_RELEASE_ROOM, .detail = room_number});
}
