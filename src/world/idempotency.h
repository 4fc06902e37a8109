/* A command's `key` makes it safe to repeat: the room keeps a receipt, with the first reply.
 *
 * A receipt is never forgotten within TL_IDEMPOTENCY_SECONDS of the room's own time. When there is
 * no space for another, it is the new command that is refused. */
#pragma once

#include "base/table.h"
#include "world/event_buffer.h"

typedef struct tl_idempotency_store {
    tl_table by_key;
    tl_list_head chunks; /* oldest first */
    tl_table pending;    /* keys whose commands are yet to be answered */
    size_t bytes;        /* of both */
} tl_idempotency_store;

/* True if the key is a repeat, which is then answered. */
bool tl_idempotency_answer_repeat(tl_world *world, const tl_value *key, tl_reply_target reply);

/* For a new key. Gives `reply` a ref that leads its answer through tl_idempotency_store_reply. If
 * it fails, the key is not used up. */
tl_status tl_idempotency_register(tl_world *world, const tl_value *key, tl_reply_target *reply,
                                  tl_error *err);

/* Keeps the reply, and announces it to the first sender and to all who have repeated it since. */
void tl_idempotency_store_reply(tl_world *world, const tl_event *reply, tl_event_scope scope);

/* After `tick_rate` has changed, so that each key has as many seconds left as before. */
void tl_idempotency_change_tick_rate(tl_world *world, double old_rate);

/* Between ticks: a list of rows, oldest first. Loading one is false for anything else. */
tl_value tl_idempotency_save(const tl_world *world, tl_arena *arena);
bool tl_idempotency_load_row(tl_world *world, const tl_value *row);
