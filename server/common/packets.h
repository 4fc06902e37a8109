/* Commands out of a packet and events into one, as both the gate and the rooms need. */
#pragma once

#include "formats/wire.h"
#include "schema/events.h"

#define TL_BAD_KEY_MESSAGE "the `resume` key is wrong or used, or its player has left the room"
#define TL_JOIN_BACKLOG_MESSAGE "more than the backlog allows is waiting for the room to open"
#define TL_CLOSING_MESSAGE "the server is closing"

typedef struct tl_packet_commands {
    const tl_value *items;
    uint32_t count;
} tl_packet_commands;

/* A packet is one command or a list of them. The result borrows from the arena and the bytes. */
tl_status tl_packet_read(tl_arena *arena, const uint8_t *bytes, size_t size, uint32_t nesting,
                         tl_packet_commands *out, tl_error *err);

/* A command's `ref`, if it has one that a reply can bear. */
const tl_value *tl_command_ref(const tl_value *command);

/* Appends one event. */
void tl_event_write(tl_buffer *buffer, const tl_event *event, tl_arena *arena);

/* Replaces the buffer's contents with a packet of this event alone. */
void tl_packet_of_event(tl_buffer *buffer, const tl_event *event, tl_arena *arena);

static inline tl_event tl_error_event(tl_status code, const char *message, const tl_value *ref)
{
    return (tl_event){.kind = TL_EVENT_ERROR, .code = code, .message = message, .ref = ref};
}
