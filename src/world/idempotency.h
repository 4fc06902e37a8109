/* Idempotency keys. A command with a `key` is safe to repeat, because the room stores the key with
 * the first reply. Only the world's thread uses the store.
 *
 * A key is kept for at least TL_IDEMPOTENCY_SECONDS of simulated time. When the store is full, the
 * new command is refused; a recent key is never dropped. */
#pragma once

#include "base/table.h"
#include "world/event_buffer.h"

typedef struct tl_idempotency_store {
    tl_table by_key;
    tl_list_head chunks; /* oldest first */
    tl_table pending;    /* keys whose commands have no reply yet */
    size_t bytes;        /* used by stored and pending keys together */
} tl_idempotency_store;

/* If the key is known, answers with the first reply (once that exists) and returns true. */
bool tl_idempotency_answer_repeat(tl_world *world, const tl_value *key, tl_reply_target reply);

/* Registers a new key, and wraps the ref of `reply` so that its event reaches
 * tl_idempotency_store_reply. If this fails, the key stays unused. */
tl_status tl_idempotency_register(tl_world *world, const tl_value *key, tl_reply_target *reply,
                                  tl_error *err);

/* Stores the reply, and sends it to the first sender and to all that have repeated the key. */
void tl_idempotency_store_reply(tl_world *world, const tl_event *reply, tl_event_scope scope);

/* Call this after `tick_rate` has changed, so that each key keeps its remaining seconds. */
void tl_idempotency_change_tick_rate(tl_world *world, double old_rate);

/* Saving gives a list of rows, oldest first, and is valid only between ticks. Loading returns false
 * for a malformed row. */
tl_value tl_idempotency_save(const tl_world *world, tl_arena *arena);
bool tl_idempotency_load_row(tl_world *world, const tl_value *row);
