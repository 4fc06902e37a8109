/* Decodes a packet into commands, and encodes events into a packet. Any thread may use it. */
#pragma once

#include "formats/wire.h"
#include "schema/events.h"

/* Errors that both the front end and the room workers send. */
#define TL_BAD_RESUME_KEY_MESSAGE                                                                  \
    "the `resume` key is wrong or used, or its player has left the room"
#define TL_JOIN_BACKLOG_MESSAGE "more than the backlog allows is waiting for the room to open"
#define TL_CLOSING_MESSAGE "the server is closing"

typedef struct tl_packet_commands {
    const tl_value *items;
    uint32_t count;
} tl_packet_commands;

/* A packet is one command or a list of them. This only decodes them, and does not check them
 * against the schema. The result borrows from the arena and the bytes. */
tl_status tl_packet_read(tl_arena *arena, const uint8_t *bytes, size_t size, uint32_t nesting,
                         tl_packet_commands *out, tl_error *err);

/* Returns the command's `ref`, if a reply can carry it. The command may be NULL or malformed. */
const tl_value *tl_command_ref(const tl_value *command);

/* Appends one event as MessagePack. */
void tl_event_write(tl_buffer *buffer, const tl_event *event, tl_arena *arena);

/* Replaces the buffer's contents with a packet that has only this event. */
void tl_packet_of_event(tl_buffer *buffer, const tl_event *event, tl_arena *arena);

static inline tl_event tl_error_event(tl_status code, const char *message, const tl_value *ref)
{
    return (tl_event){.kind = TL_EVENT_ERROR, .code = code, .message = message, .ref = ref};
}
