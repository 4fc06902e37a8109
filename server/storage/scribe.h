/* The thread that writes to the store. Whatever is handed in while it commits forms its next
 * group. It keeps the order, and after a failure it tries the same entries until they are stored.
 */
#pragma once

#include "storage/store.h"
#include <uv.h>

typedef struct tl_scribe tl_scribe;

/* Counts the entries handed in. Once one is durable, so are all before it. */
typedef uint64_t tl_serial;

typedef struct tl_progress {
    tl_serial handed_in, durable;
    uint64_t lag; /* nanoseconds for which the oldest entry that is not durable has waited */
    bool stalled; /* the store fails or is far behind, so nothing more should be made for it */
} tl_progress;

/* It also forgets what is older than `history` seconds. The store stays the caller's. */
tl_scribe *tl_scribe_start(tl_store *store, double history);
bool tl_scribe_stop(tl_scribe *scribe); /* false if something could not be stored */

/* Entries that are to be stored together. What they point to is copied, and they are not to be used
 * again. They may wait for tl_scribe_commit, so that a group starts whole. */
tl_serial tl_scribe_hand_in(tl_scribe *scribe, tl_entry *entries, size_t count);
void tl_scribe_commit(tl_scribe *scribe);

tl_progress tl_scribe_progress(tl_scribe *scribe);

/* For a store that others may take over. Past this time, until it is put off again, the scribe
 * counts as stalled and reports nothing more as durable. */
void tl_scribe_trust_until(tl_scribe *scribe, uint64_t time);

/* Blocks until the serial is durable, or has failed once more, or has taken too long. */
bool tl_scribe_await(tl_scribe *scribe, tl_serial serial);

/* A bell is rung after each attempt to commit, until it is taken away. */
void tl_scribe_add_bell(tl_scribe *scribe, uv_async_t *bell);
void tl_scribe_remove_bell(tl_scribe *scribe, uv_async_t *bell);
