#include "room/audience/catch_up.h"

#include <inttypes.h>

/* Events are sent in packets of about this size, so that a backend can start on the first ones. */
enum { PACKET_BYTES = 1 << 20 };

tl_status tl_catch_up_check(const tl_room *room, const tl_hello *hello, tl_error *err)
{
    uint64_t after = (uint64_t)hello->after->integer;
    uint64_t published = tl_world_published_seq(room->world);
    if (hello->incarnation && strcmp(hello->incarnation, room->incarnation) != 0)
        return tl_fail(err, TL_ERR_RESUME_EXPIRED,
                       "the room's numbering has started again since incarnation %s",
                       tl_quote(hello->incarnation).text);
    if (after > tl_world_seq(room->world))
        return tl_fail(err, TL_ERR_RESUME_EXPIRED,
                       "`after` is %" PRIu64 ", but the room's newest event is %" PRIu64, after,
                       tl_world_seq(room->world));
    bool is_in_history = room->history.newest == published &&
                         tl_history_covers(&room->history, after, hello->events, tl_now());
    if (after < published && !is_in_history)
        return tl_fail(err, TL_ERR_RESUME_EXPIRED,
                       "not all events after %" PRIu64 " were kept (--history, --history-bytes)",
                       after);
    return TL_OK;
}

static bool send_next_packet(const tl_room_member *member, tl_history_cursor *cursor)
{
    tl_worker_context *context = member->room->context;
    tl_buffer *events = &context->packet;
    tl_buffer_clear(events);
    uint32_t count = 0;
    for (tl_history_event event; events->size < PACKET_BYTES && tl_history_next(cursor, &event);
         count++)
        tl_buffer_append(events, event.bytes, event.size);
    if (count == 0)
        return false;

    uint8_t header[TL_MAX_ARRAY_HEADER];
    size_t header_size = tl_msgpack_array_header(header, count);
    tl_thread_message message = {TL_MESSAGE_SEND, TL_DELIVER_GREETING, member->session,
                                 header_size + events->size};
    uint8_t *body = tl_mailbox_reserve(member->room->outbox, message);
    memcpy(body, header, header_size);
    memcpy(body + header_size, events->bytes, events->size);
    return true;
}

void tl_catch_up_send(const tl_room_member *member)
{
    tl_history_cursor cursor = tl_history_seek(&member->room->history, member->joined_seq,
                                               member->subscription.event_kinds);
    while (send_next_packet(member, &cursor))
        continue;
}
