/* The commands of one request, and their replies. Each command is given its place in the array as
 * its `ref`, and gets its own back with the reply. */
#pragma once

#include "base/base.h"

/* All of it is in the arena. */
typedef struct tl_request_commands {
    tl_arena *arena;
    const tl_value *commands;
    tl_value *replies;
    uint32_t count, reply_count;
} tl_request_commands;

/* `body` is JSON, and has a NUL after its `size` bytes. */
tl_status tl_request_commands_read(tl_request_commands *commands, tl_arena *arena, const char *body,
                                   size_t size, uint32_t nesting, tl_error *err);

tl_value tl_request_commands_packet(const tl_request_commands *commands); /* for the room */

/* Takes any event. True if that was a reply, and none is missing now. */
bool tl_request_commands_collect(tl_request_commands *commands, const tl_value *event);

static inline tl_value tl_request_commands_replies(const tl_request_commands *commands)
{
    return (tl_value){TL_LIST, commands->count, .items = commands->replies};
}
