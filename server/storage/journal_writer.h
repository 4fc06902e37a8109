/* The thread that writes to the store. Whatever is handed in while it commits forms its next
 * group. It keeps the order, and after a failure it tries the same entries until they are stored.
 */
#pragma once

#include "storage/store.h"
#include <uv.h>

typedef struct tl_journal_writer tl_journal_writer;

/* Counts the entries handed in. Once one is durable, so are all before it. */
typedef uint64_t tl_write_serial;

typedef struct tl_write_progress {
    tl_write_serial submitted, durable;
    uint64_t lag; /* nanoseconds for which the oldest entry that is not durable has waited */
    bool stalled; /* the store fails or is far behind, so nothing more should be made for it */
} tl_write_progress;

/* It also forgets what is older than `history` seconds. The store stays the caller's. */
tl_journal_writer *tl_journal_writer_start(tl_store *store, double history);
bool tl_journal_writer_stop(tl_journal_writer *scribe); /* false if something could not be stored */

/* Entries that are to be stored together. What they point to is copied, and they are not to be used
 * again. They may wait for tl_journal_writer_flush, so that a group starts whole. */
tl_write_serial tl_journal_writer_submit(tl_journal_writer *scribe, tl_store_entry *entries,
                                         size_t count);
void tl_journal_writer_flush(tl_journal_writer *scribe);

tl_write_progress tl_journal_writer_progress(tl_journal_writer *scribe);

/* For a store that others may take over. Past this time, until it is put off again, the scribe
 * counts as stalled and reports nothing more as durable. */
void tl_journal_writer_set_lease_deadline(tl_journal_writer *scribe, uint64_t time);

/* Blocks until the serial is durable, or has failed once more, or has taken too long. */
bool tl_journal_writer_wait(tl_journal_writer *scribe, tl_write_serial serial);

/* A bell is rung after each attempt to commit, until it is taken away. */
void tl_journal_writer_add_wakeup(tl_journal_writer *scribe, uv_async_t *bell);
void tl_journal_writer_remove_wakeup(tl_journal_writer *scribe, uv_async_t *bell);
