#include "room/audience/welcome.h"

#include "room/audience/selection.h"
#include <inttypes.h>

/* Missed events go in packets of about this size, so that a backend need not wait for them all. */
enum { CATCH_UP_PACKET_BYTES = 1 << 20 };

static void write_welcome_event(const tl_room_member *member, const tl_welcome_def *def)
{
    const tl_room *room = member->room;
    tl_arena *arena = room->context->arena;
    tl_value details =
        TL_MAP_OF(arena, {"room", tl_text(room->name)}, {"incarnation", tl_text(room->incarnation)},
                  {"tick_rate", tl_float(tl_world_tick_rate(room->world))},
                  {"up", tl_text(tl_world_settings(room->world)->up == TL_UP_Y ? "y" : "z")});
    if (member->name)
        tl_map_add(arena, &details, "resume", tl_text(def->resume_key.text));
    if (def->resumed)
        tl_map_add(arena, &details, "resumed", tl_bool(true));

    tl_entity_location location = {
        .placed = def->hello->has_pos, .pos = def->hello->pos, .yaw = def->hello->yaw};
    if (def->resumed)
        tl_world_locate(room->world, member->entity, &location);
    if (location.placed) {
        tl_map_add(arena, &details, "pos", tl_vector(arena, location.pos));
        tl_map_add(arena, &details, "yaw", tl_float(location.yaw));
    }
    tl_value ride = tl_world_ride_of(room->world, arena, member->viewer, member->entity);
    tl_map_add_all(arena, &details, &ride);

    tl_event welcome = {
        .kind = TL_EVENT_WELCOME,
        .tick = tl_world_tick(room->world),
        .seq = member->joined_seq,
        .entity = member->name,
        .epoch = tl_world_epoch(room->world, member->entity),
        .ref = def->hello->ref,
        .details = &details,
    };
    tl_event_write(&room->context->packet, &welcome, arena);
}

/* Writes the packet up to the snapshot: the list header, the welcome and any catch-up error. */
static void begin_packet(const tl_room_member *member, const tl_welcome_def *def, bool has_snapshot)
{
    tl_worker_context *context = member->room->context;
    bool has_error = def->catch_up_error.message[0];
    tl_buffer_recycle(&context->packet);
    tl_msgpack_write_array_header(&context->packet, 1 + has_error + has_snapshot);
    write_welcome_event(member, def);
    if (has_error) {
        tl_event error = tl_error_event(TL_ERR_RESUME_EXPIRED, def->catch_up_error.message, NULL);
        error.tick = tl_world_tick(member->room->world);
        tl_event_write(&context->packet, &error, context->arena);
    }
}

void tl_welcome_write(tl_room_member *member, const tl_welcome_def *def)
{
    tl_world *world = member->room->world;
    tl_worker_context *context = member->room->context;
    member->joined_seq = tl_world_seq(world);
    /* The snapshot decides what the player sees, and so whether the welcome names its carrier. */
    tl_value details = tl_world_snapshot(world, context->arena, member->viewer);
    begin_packet(member, def, true);
    tl_event snapshot = {.kind = TL_EVENT_SNAPSHOT,
                         .tick = tl_world_tick(world),
                         .seq = member->joined_seq,
                         .details = &details};
    tl_event_write(&context->packet, &snapshot, context->arena);
}

void tl_welcome_send(const tl_room_member *member)
{
    const tl_buffer *packet = &member->room->context->packet;
    tl_thread_message message = {TL_MESSAGE_SEND, TL_DELIVER_INITIAL_STATE, member->session,
                                 packet->size};
    tl_mailbox_write(member->room->outbox, message, packet->bytes);
}

static tl_status check_catch_up(const tl_room *room, const tl_hello *hello, tl_error *err)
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

static void send_missed_events(tl_room_member *member)
{
    tl_event_encoder *encoder = &member->room->context->encoder;
    tl_history_cursor cursor = tl_history_seek(&member->room->history, member->joined_seq,
                                               member->subscription.event_kinds);
    for (tl_stored_event event; tl_history_next(&cursor, &event);) {
        if (member->selection_count == 0)
            tl_event_encoder_reset(encoder);
        tl_selection_add(member, tl_event_encoder_add_bytes(encoder, event.bytes));
        if (member->selection_size >= CATCH_UP_PACKET_BYTES)
            tl_selection_send_packet(member, TL_DELIVER_INITIAL_STATE);
    }
    tl_selection_send_packet(member, TL_DELIVER_INITIAL_STATE);
}

void tl_welcome_backend(tl_room_member *member, const tl_hello *hello)
{
    tl_welcome_def def = {.hello = hello};
    def.resumed = hello->after && check_catch_up(member->room, hello, &def.catch_up_error) == TL_OK;
    member->joined_seq =
        def.resumed ? (uint64_t)hello->after->integer : tl_world_seq(member->room->world);
    if (def.resumed || !hello->wants_snapshot)
        begin_packet(member, &def, false);
    else
        tl_welcome_write(member, &def);
    tl_welcome_send(member);
    if (def.resumed)
        send_missed_events(member);
}
