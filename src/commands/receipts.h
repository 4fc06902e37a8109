/* A command's `key` makes it safe to repeat: the room keeps a receipt, with the first reply. */
#ifndef TL_RECEIPTS_H
#define TL_RECEIPTS_H

#include "support/table.h"
#include "world/ledger.h"

typedef struct tl_receipts {
    tl_table by_key;
    tl_list_head by_age;
    size_t bytes;
} tl_receipts;

/* False if the key is a repeat, which is then answered. Otherwise the command is to be carried out,
 * and `reply` has been given a ref that leads its answer through tl_receipt_answer. */
bool tl_receipt_open(tl_world *world, const tl_value *key, tl_reply *reply);

/* Senders' own refs are scalars. */
static inline bool tl_is_receipt_ref(const tl_value *ref)
{
    return ref && ref->kind == TL_LIST && ref->size > 0;
}

/* Keeps the reply, and announces it to the first sender and to all who have repeated it since. */
void tl_receipt_answer(tl_world *world, const tl_event *reply, tl_about about);

/* Between ticks: a list of [key, first reply], oldest first. Loading is false for anything else. */
tl_value tl_receipts_save(const tl_world *world, tl_arena *arena);
bool tl_receipts_load(tl_world *world, const tl_value *saved);

#endif
