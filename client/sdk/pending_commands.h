/* The commands with a `key` that have had no reply, kept to be sent again. Each goes out with a
 * `ref` of ours, since the game's may be absent or used twice. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_pending_commands {
    tl_buffer commands;
    uint64_t last_serial;
    size_t count, bytes;
} tl_pending_commands;

/* If the command has a key, keeps it and changes it to what must be sent, built in `arena`. */
tl_status tl_pending_commands_add(tl_pending_commands *pending, tl_value *command, tl_arena *arena,
                                  tl_error *err);

/* Forgets those that were added after this serial. */
void tl_pending_commands_rollback(tl_pending_commands *pending, uint64_t serial);

/* If the event answers one, forgets that and puts the game's own `ref` back, built in `arena`.
 * False if that leaves an `ok` that nobody has asked for. */
bool tl_pending_commands_resolve(tl_pending_commands *pending, tl_event *event, tl_arena *arena);

/* Visits the MessagePack of each, up to this serial. False as soon as a visit is. */
bool tl_pending_commands_each(const tl_pending_commands *pending, uint64_t serial,
                              bool (*visit)(void *context, const void *bytes, size_t size),
                              void *context);

void tl_pending_commands_clear(tl_pending_commands *pending);
