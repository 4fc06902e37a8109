#include "room/audience/webhook_feed.h"

#include "storage/journal.h"
#include "webhook/webhook.h"

enum { STRETCH_BYTES = 8 << 10 }; /* small, because a room's turn has whole stretches */
enum { BACKLOG_PART_BYTES = 256 << 10 };

typedef struct writer {
    const tl_room *room;
    tl_mailbox *outbox;
    tl_buffer *events;
    tl_webhook_range stretch;
} writer;

static writer begin(const tl_room *room, tl_mailbox *outbox, uint64_t after)
{
    writer self = {room, outbox, &room->venue->packet, .stretch.after = after};
    memcpy(self.stretch.incarnation, room->incarnation, sizeof room->incarnation);
    tl_buffer_clear(self.events);
    return self;
}

static void send_through(writer *self, uint64_t seq)
{
    size_t name_size = strlen(self->room->name) + 1, head = sizeof self->stretch + name_size;
    self->stretch.through = seq;
    uint8_t *body =
        tl_mailbox_reserve(self->outbox, (tl_thread_message){TL_MESSAGE_WEBHOOK_EVENTS,
                                                             .size = head + self->events->size});
    memcpy(body, &self->stretch, sizeof self->stretch);
    memcpy(body + sizeof self->stretch, self->room->name, name_size);
    if (self->events->size > 0)
        memcpy(body + head, self->events->bytes, self->events->size);
    *self = begin(self->room, self->outbox, seq);
}

static void add(writer *self, tl_stored_event event)
{
    tl_stored_event_write(self->events, event);
    self->stretch.count++;
    if (self->events->size >= STRETCH_BYTES)
        send_through(self, event.seq);
}

void tl_tell_webhook(tl_room *room, uint64_t after)
{
    writer self = begin(room, room->outbox, after);
    tl_buffer encoded = {.allocator = tl_aborting_allocator};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(room->world, i)); i++) {
        if (event->seq && room->venue->config->webhook_events & TL_EVENT_BIT(event->kind)) {
            tl_buffer_clear(&encoded);
            tl_event_write(&encoded, event, room->venue->arena);
            add(&self, (tl_stored_event){event->seq, event->kind, tl_bytes_of(&encoded)});
        }
    }
    tl_buffer_release(&encoded);
    if (tl_world_published_seq(room->world) > self.stretch.after)
        send_through(&self, tl_world_published_seq(room->world));
}

/* The room's history has all the events after this. */
static uint64_t history_start(const tl_room *room)
{
    uint64_t newest = tl_world_published_seq(room->world);
    return room->history.newest == newest ? room->history.dropped_through : newest;
}

static tl_stored_event stored(tl_history_event event)
{
    return (tl_stored_event){event.seq, event.kind, {event.bytes, event.size}};
}

/* Where the history does not reach back to the cursor, the webhook sees the gap in the numbers. */
void tl_remind_webhook(tl_room *room)
{
    const tl_history *history = &room->history;
    uint64_t kinds = room->venue->config->webhook_events;
    uint64_t newest = tl_world_published_seq(room->world);
    uint64_t after = tl_webhook_queued_seq(room->venue->webhook, room->name, room->incarnation);
    uint64_t earliest = history_start(room);
    writer self = begin(room, room->venue->outbox, after > earliest ? after : earliest);
    if (after >= newest)
        return;
    tl_history_cursor cursor = tl_history_seek(history, self.stretch.after, kinds);
    for (tl_history_event event; tl_history_next(&cursor, &event);)
        add(&self, stored(event));
    send_through(&self, newest);
}

static void store_part(writer *self, uint64_t through, tl_bytes events)
{
    self->stretch.through = through;
    tl_webhook_store_backlog(self->room->venue->webhook, self->room->name, self->stretch, events);
    *self = begin(self->room, NULL, through);
}

void tl_store_webhook_backlog(const tl_room *room, size_t max_part)
{
    uint64_t after = tl_webhook_delivered_seq(room->venue->webhook, room->name, room->incarnation);
    writer self = begin(room, NULL, after);
    if (after < history_start(room))
        store_part(&self, history_start(room), (tl_bytes){0});

    size_t usual = max_part / 2 < BACKLOG_PART_BYTES ? max_part / 2 : BACKLOG_PART_BYTES;
    tl_history_cursor cursor =
        tl_history_seek(&room->history, self.stretch.after, room->venue->config->webhook_events);
    for (tl_history_event event; tl_history_next(&cursor, &event); self.stretch.count++) {
        if (self.stretch.count > 0 && self.events->size + event.size > usual)
            store_part(&self, self.stretch.through, tl_bytes_of(self.events));
        tl_stored_event_write(self.events, stored(event));
        self.stretch.through = event.seq;
    }
    if (self.stretch.count > 0)
        store_part(&self, self.stretch.through, tl_bytes_of(self.events));
}
