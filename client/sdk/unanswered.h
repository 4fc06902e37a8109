/* The commands with a `key` that have had no reply, kept to be sent again. Each goes out with a
 * `ref` of ours, since the game's may be absent or used twice. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_unanswered {
    tl_buffer slots;
    uint64_t last_serial;
    size_t count, bytes;
} tl_unanswered;

/* If the command has a key, keeps it and changes it to what must be sent, built in `arena`. */
tl_status tl_unanswered_add(tl_unanswered *all, tl_value *command, tl_arena *arena, tl_error *err);

/* Forgets those that were added after this serial. */
void tl_unanswered_rewind(tl_unanswered *all, uint64_t serial);

/* If the event answers one, forgets that and puts the game's own `ref` back, built in `arena`.
 * False if that leaves an `ok` that nobody has asked for. */
bool tl_unanswered_settle(tl_unanswered *all, tl_event *event, tl_arena *arena);

/* Visits the MessagePack of each, up to this serial. False as soon as a visit is. */
bool tl_unanswered_each(const tl_unanswered *all, uint64_t serial,
                        bool (*visit)(void *context, const void *bytes, size_t size),
                        void *context);

void tl_unanswered_clear(tl_unanswered *all);
