/* A command's `key` makes it safe to repeat: the room keeps a receipt, with the first reply.
 *
 * A receipt is never forgotten within TL_KEY_SECONDS of the room's own time. When there is no space
 * for another, it is the new command that is refused. */
#pragma once

#include "base/table.h"
#include "world/ledger.h"

typedef struct tl_receipts {
    tl_table by_key;
    tl_list_head pages; /* oldest first */
    tl_table pending;   /* keys whose commands are yet to be answered */
    size_t bytes;       /* of both */
} tl_receipts;

/* True if the key is a repeat, which is then answered. */
bool tl_receipt_repeat(tl_world *world, const tl_value *key, tl_reply reply);

/* For a new key. Gives `reply` a ref that leads its answer through tl_receipt_answer. If it fails,
 * the key is not used up. */
tl_status tl_receipt_open(tl_world *world, const tl_value *key, tl_reply *reply, tl_error *err);

/* Senders' own refs are scalars. */
static inline bool tl_is_receipt_ref(const tl_value *ref)
{
    return ref && ref->kind == TL_LIST && ref->size > 0;
}

/* Keeps the reply, and announces it to the first sender and to all who have repeated it since. */
void tl_receipt_answer(tl_world *world, const tl_event *reply, tl_about about);

/* After `tick_rate` has changed, so that each key has as many seconds left as before. */
void tl_receipts_change_rate(tl_world *world, double old_rate);

/* Between ticks: a list of rows, oldest first. Loading one is false for anything else. */
tl_value tl_receipts_save(const tl_world *world, tl_arena *arena);
bool tl_receipts_load(tl_world *world, const tl_value *row);
