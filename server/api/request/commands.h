/* The commands of one HTTP or NATS request, and their replies. Each command is sent with its index
 * as its `ref`, and the client's own `ref` is put back into the reply. There is no shared state. */
#pragma once

#include "base/base.h"

/* The commands and replies are allocated in the arena. */
typedef struct tl_request_commands {
    tl_arena *arena;
    const tl_value *commands;
    tl_value *replies;
    uint32_t count, reply_count;
} tl_request_commands;

/* `body` is JSON, and has a NUL after its `size` bytes. */
tl_status tl_request_commands_read(tl_request_commands *commands, tl_arena *arena, const char *body,
                                   size_t size, uint32_t nesting, tl_error *err);

tl_value tl_request_commands_packet(const tl_request_commands *commands); /* to send to the room */

/* Keeps the event if it is a reply. Returns true if that was the last missing reply. */
bool tl_request_commands_collect(tl_request_commands *commands, const tl_value *event);
