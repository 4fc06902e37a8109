#include "webhook/telling.h"

#include "webhook/webhook.h"

enum { STRETCH_EVENTS = 250, STRETCH_BYTES = 256 << 10 };

typedef struct writer {
    const tl_room *room;
    tl_mailbox *outbox;
    tl_buffer *events;
    tl_stretch stretch;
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
    uint8_t *body = tl_mailbox_draft(
        self->outbox, (tl_letter){TL_LETTER_EVENTS, .size = head + self->events->size});
    memcpy(body, &self->stretch, sizeof self->stretch);
    memcpy(body + sizeof self->stretch, self->room->name, name_size);
    if (self->events->size > 0)
        memcpy(body + head, self->events->bytes, self->events->size);
    *self = begin(self->room, self->outbox, seq);
}

static void count(writer *self, uint64_t seq)
{
    if (++self->stretch.count == STRETCH_EVENTS || self->events->size >= STRETCH_BYTES)
        send_through(self, seq);
}

void tl_tell_webhook(tl_room *room, uint64_t after)
{
    writer self = begin(room, room->outbox, after);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(room->world, i)); i++) {
        if (event->seq && room->venue->config->webhook_events & TL_EVENT_BIT(event->kind)) {
            tl_event_write(self.events, event, room->venue->arena);
            count(&self, event->seq);
        }
    }
    if (tl_world_published_seq(room->world) > self.stretch.after)
        send_through(&self, tl_world_published_seq(room->world));
}

/* Where the history does not reach back to the cursor, the webhook sees the gap in the numbers. */
void tl_remind_webhook(tl_room *room)
{
    const tl_history *history = &room->history;
    uint64_t kinds = room->venue->config->webhook_events;
    uint64_t newest = tl_world_published_seq(room->world);
    uint64_t after = tl_webhook_cursor(room->venue->webhook, room->name, room->incarnation);
    uint64_t earliest = history->newest == newest ? history->forgotten : newest;
    writer self = begin(room, room->venue->outbox, after > earliest ? after : earliest);
    if (after >= newest)
        return;
    tl_history_cursor cursor = tl_history_seek(history, self.stretch.after, kinds);
    for (tl_past_event event; tl_history_next(&cursor, &event);) {
        tl_buffer_append(self.events, event.bytes, event.size);
        count(&self, event.seq);
    }
    send_through(&self, newest);
}
