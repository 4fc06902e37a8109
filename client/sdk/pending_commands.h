/* Keeps each command that has an idempotency key (`key`) until its reply arrives, so that it can be
 * resent after a reconnect. Each is sent with a unique `ref` from the SDK, because the game's `ref`
 * may be missing or repeated. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Zero-initialise it, and optionally set `commands.allocator`. */
typedef struct tl_pending_commands {
    tl_buffer commands;
    uint64_t last_serial; /* Commands are numbered from 1, in the order of sending. */
    size_t count, bytes;  /* of the unanswered commands */
} tl_pending_commands;

/* If the command has an idempotency key, stores it and replaces its `ref`, using `arena`. */
tl_status tl_pending_commands_add(tl_pending_commands *pending, tl_value *command, tl_arena *arena,
                                  tl_error *err);

/* Drops the commands that were added after this serial. */
void tl_pending_commands_rollback(tl_pending_commands *pending, uint64_t serial);

/* If the event answers a pending command, drops that command and restores the game's `ref`, using
 * `arena`. Returns false for an `ok` that the game did not ask for with a `ref`. */
bool tl_pending_commands_resolve(tl_pending_commands *pending, tl_event *event, tl_arena *arena);

/* Visits the MessagePack of each command up to `serial`. Stops if `visit` returns false. */
bool tl_pending_commands_each(const tl_pending_commands *pending, uint64_t serial,
                              bool (*visit)(void *context, const void *bytes, size_t size),
                              void *context);

void tl_pending_commands_clear(tl_pending_commands *pending);
