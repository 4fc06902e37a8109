/* Keeps each command that has a `key` until its reply arrives, so that it can be resent after a
 * reconnect. Each is sent with a unique `ref` from the SDK, because the game's own may be missing
 * or repeated. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_pending_commands {
    tl_buffer commands;
    uint64_t last_serial;
    size_t count, bytes;
} tl_pending_commands;

/* If the command has a key, stores it and gives it the SDK's `ref`, using `arena`. */
tl_status tl_pending_commands_add(tl_pending_commands *pending, tl_value *command, tl_arena *arena,
                                  tl_error *err);

/* Drops the commands that were added after this serial. */
void tl_pending_commands_rollback(tl_pending_commands *pending, uint64_t serial);

/* If the event answers a pending command, drops that command and restores the game's `ref`, using
 * `arena`. Returns false for an `ok` that the game did not ask for with a `ref`. */
bool tl_pending_commands_resolve(tl_pending_commands *pending, tl_event *event, tl_arena *arena);

/* Visits the MessagePack of each command up to this serial, unless `visit` returns false. */
bool tl_pending_commands_each(const tl_pending_commands *pending, uint64_t serial,
                              bool (*visit)(void *context, const void *bytes, size_t size),
                              void *context);

void tl_pending_commands_clear(tl_pending_commands *pending);
