#include "room/audience/webhook_feed.h"

#include "webhook/webhook.h"

/* The webhook takes whole ranges from each room in turn, so small ranges keep the turns fair. */
enum { RANGE_BYTES = 8 << 10 };
enum { BACKLOG_PART_BYTES = 256 << 10 };

/* Collects a room's events for one range of `seq` numbers at a time. */
typedef struct range_writer {
    const tl_room *room;
    tl_mailbox *outbox; /* NULL when writing a backlog */
    tl_buffer *events;
    tl_webhook_range range;
} range_writer;

static range_writer begin_range(const tl_room *room, tl_mailbox *outbox, uint64_t after)
{
    range_writer writer = {room, outbox, &room->context->packet, .range.after = after};
    memcpy(writer.range.incarnation, room->incarnation, sizeof room->incarnation);
    tl_buffer_clear(writer.events);
    return writer;
}

/* Sends the range, which ends at `last_seq`, and begins the next. */
static void send_range(range_writer *writer, uint64_t last_seq)
{
    size_t name_size = strlen(writer->room->name) + 1;
    size_t header_size = sizeof writer->range + name_size;
    writer->range.through = last_seq;
    tl_thread_message message = {TL_MESSAGE_WEBHOOK_EVENTS,
                                 .size = header_size + writer->events->size};
    uint8_t *body = tl_mailbox_write_header(writer->outbox, message);
    memcpy(body, &writer->range, sizeof writer->range);
    memcpy(body + sizeof writer->range, writer->room->name, name_size);
    if (writer->events->size > 0)
        memcpy(body + header_size, writer->events->bytes, writer->events->size);
    *writer = begin_range(writer->room, writer->outbox, last_seq);
}

static void add_event(range_writer *writer, tl_stored_event event)
{
    tl_stored_event_write(writer->events, event);
    writer->range.count++;
    if (writer->events->size >= RANGE_BYTES)
        send_range(writer, event.seq);
}

void tl_webhook_feed_send_tick(tl_room *room, uint64_t after)
{
    range_writer writer = begin_range(room, room->outbox, after);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(room->world, i)); i++)
        if (event->seq && room->context->config->webhook_events & TL_EVENT_BIT(event->kind))
            add_event(&writer, tl_event_encoder_encode_stored(&room->context->encoder, i, event));
    if (tl_world_published_seq(room->world) > writer.range.after)
        send_range(&writer, tl_world_published_seq(room->world));
}

/* The room's history has all events after this `seq`. */
static uint64_t history_start(const tl_room *room)
{
    uint64_t newest = tl_world_published_seq(room->world);
    return room->history.newest == newest ? room->history.dropped_through : newest;
}

/* If the history does not reach back to the webhook's cursor, the webhook sees a gap in `seq`. */
void tl_webhook_feed_send_missed(tl_room *room)
{
    tl_worker_context *context = room->context;
    uint64_t newest = tl_world_published_seq(room->world);
    uint64_t after =
        tl_webhook_undelivered(context->webhook, room->name, room->incarnation).through;
    if (after >= newest)
        return;
    if (after < history_start(room))
        after = history_start(room);
    range_writer writer = begin_range(room, context->outbox, after);
    tl_history_cursor cursor =
        tl_history_seek(&room->history, after, context->config->webhook_events);
    for (tl_stored_event event; tl_history_next(&cursor, &event);)
        add_event(&writer, event);
    send_range(&writer, newest);
}

/* Stores the range, which ends at `last_seq`, and begins the next. Empty `events` mark a gap. */
static void store_range(range_writer *writer, uint64_t last_seq, tl_bytes events)
{
    const tl_room *room = writer->room;
    writer->range.through = last_seq;
    tl_webhook_store_backlog(room->context->webhook, room->name, writer->range, events);
    *writer = begin_range(room, NULL, last_seq);
}

void tl_webhook_feed_store_backlog(const tl_room *room, size_t max_part_size)
{
    uint64_t after =
        tl_webhook_undelivered(room->context->webhook, room->name, room->incarnation).after;
    range_writer writer = begin_range(room, NULL, after);
    if (after < history_start(room))
        store_range(&writer, history_start(room), (tl_bytes){0});

    size_t part_size =
        max_part_size / 2 < BACKLOG_PART_BYTES ? max_part_size / 2 : BACKLOG_PART_BYTES;
    tl_history_cursor cursor =
        tl_history_seek(&room->history, writer.range.after, room->context->config->webhook_events);
    for (tl_stored_event event; tl_history_next(&cursor, &event); writer.range.count++) {
        if (writer.range.count > 0 && writer.events->size + event.bytes.size > part_size)
            store_range(&writer, writer.range.through, tl_bytes_of(writer.events));
        tl_stored_event_write(writer.events, event);
        writer.range.through = event.seq;
    }
    if (writer.range.count > 0)
        store_range(&writer, writer.range.through, tl_bytes_of(writer.events));
}
