#include "room/core/worker_context.h"

#include "room/core/room.h"

void tl_worker_context_init(tl_worker_context *venue, const tl_config *config,
                            const tl_world_def *world_def, tl_mailbox *outbox)
{
    *venue = (tl_worker_context){
        .config = config,
        .world_def = *world_def,
        .outbox = outbox,
        .arena = tl_arena_create(&tl_aborting_allocator),
        .encoded.allocator = tl_aborting_allocator,
        .packet.allocator = tl_aborting_allocator,
        .archive = {.max_age = tl_duration(config->history), .max_bytes = config->history_bytes},
        .world_errors.per_second = 2,
        .warnings.per_second = 1,
    };
}

void tl_worker_context_release(tl_worker_context *venue)
{
    tl_arena_destroy(venue->arena);
    tl_buffer_release(&venue->encoded);
    tl_buffer_release(&venue->packet);
    tl_proximity_grid_release(&venue->vicinity);
    free(venue->archive.histories.items);
    free(venue->seats.items);
    free(venue->addresses.items);
    free(venue->offsets.items);
    free(venue->told.items);
    free(venue->objects.items);
    free(venue->sightings.items);
}

tl_room_member *tl_worker_context_member(const tl_worker_context *venue, tl_session_id session)
{
    uint32_t seat = tl_session_slot_of(session);
    tl_room_member *member = seat < venue->seats.capacity ? venue->seats.items[seat] : NULL;
    return member && member->session == session ? member : NULL;
}

void tl_worker_context_begin_batch(tl_worker_context *venue)
{
    tl_buffer_recycle(&venue->encoded);
    venue->offsets.count = 0;
    TL_PUSH(venue->offsets, 0);
}

static uint32_t end_event(tl_worker_context *venue)
{
    TL_PUSH(venue->offsets, venue->encoded.size);
    return (uint32_t)venue->offsets.count - 2;
}

uint32_t tl_worker_context_encode(tl_worker_context *venue, const tl_event *event)
{
    tl_event_write(&venue->encoded, event, venue->arena);
    return end_event(venue);
}

uint32_t tl_worker_context_add_encoded(tl_worker_context *venue, const uint8_t *bytes, size_t size)
{
    tl_buffer_append(&venue->encoded, bytes, size);
    return end_event(venue);
}

static void dismiss(tl_worker_context *venue, tl_mailbox *outbox, tl_session_id session,
                    tl_event error)
{
    tl_packet_of_event(&venue->packet, &error, venue->arena);
    tl_mailbox_write(
        outbox, (tl_thread_message){TL_MESSAGE_DISCONNECT, error.code, session, venue->packet.size},
        venue->packet.bytes);
}

void tl_member_dismiss(const tl_room_member *member, tl_status status, const char *message)
{
    const tl_room *room = member->room;
    dismiss(room->venue, room->outbox, member->session, tl_error_event(status, message, NULL));
}

void tl_worker_context_dismiss(tl_worker_context *venue, tl_session_id session, tl_status status,
                               const char *message, const tl_value *ref)
{
    dismiss(venue, venue->outbox, session, tl_error_event(status, message, ref));
}

void tl_worker_context_vacate(tl_worker_context *venue, uint32_t room_number)
{
    tl_mailbox_reserve(venue->outbox,
                       (tl_thread_message){TL_MESSAGE_RELEASE_ROOM, .detail = room_number});
}
