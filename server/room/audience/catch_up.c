#include "room/audience/catch_up.h"

#include "room/audience/selection.h"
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

void tl_catch_up_send(tl_room_member *member)
{
    tl_event_encoder *encoder = &member->room->context->encoder;
    tl_history_cursor cursor = tl_history_seek(&member->room->history, member->joined_seq,
                                               member->subscription.event_kinds);
    for (tl_stored_event event; tl_history_next(&cursor, &event);) {
        if (member->selection_count == 0)
            tl_event_encoder_reset(encoder);
        tl_selection_add(member, tl_event_encoder_add_bytes(encoder, event.bytes));
        if (member->selection_size >= PACKET_BYTES)
            tl_selection_send_packet(member, TL_DELIVER_INITIAL_STATE);
    }
    tl_selection_send_packet(member, TL_DELIVER_INITIAL_STATE);
}
