/* The thread that writes to the store, by group commit: the entries submitted during one commit
 * form the next. It keeps their order, retries a failed commit until it succeeds, and also trims
 * old history. Any thread may call these functions.
 *
 * Output that depends on a write may be released only when tl_journal_writer_take_finished reports
 * that write as committed. A lost write affects no other write. */
#pragma once

#include "storage/store.h"

typedef struct tl_journal_writer tl_journal_writer;
typedef uint64_t tl_write_serial; /* an entry's position in submission order, counting from 1 */

/* `history` is in seconds. The caller still owns the store. */
tl_journal_writer *tl_journal_writer_start(tl_store *store, double history);
bool tl_journal_writer_stop(tl_journal_writer *writer); /* false if the store was still failing */

typedef enum tl_write_outcome {
    TL_WRITE_PENDING,
    TL_WRITE_COMMITTED, /* the store has confirmed every entry as durable */
    TL_WRITE_LOST       /* the room belongs to another node, so the entries may not be stored */
} tl_write_outcome;

typedef struct tl_tracked_write {
    tl_write_serial after, last; /* its entries are those with serials in (after, last] */
    tl_write_outcome outcome;
    size_t output_size; /* bytes of output held back for this write; only for the submitter */
} tl_tracked_write;

/* The writes whose outcome one thread waits for. Zero-initialise it and set `wakeup`, which is
 * signalled after each attempt to commit. The other fields belong to the writer. */
typedef struct tl_write_tracker {
    uv_async_t *wakeup;
    TL_ARRAY(tl_tracked_write) writes;
    size_t taken; /* how many of `writes` have been reported */
} tl_write_tracker;

void tl_journal_writer_add_tracker(tl_journal_writer *writer, tl_write_tracker *tracker);
void tl_journal_writer_remove_tracker(tl_journal_writer *writer, tl_write_tracker *tracker);

/* Queues copies of entries that must be committed together, and clobbers `entries`. To start the
 * commit, call tl_journal_writer_flush, which wakes the writer and does not block. `tracker` may be
 * NULL. A tracked write without entries counts as committed once all earlier writes finish. */
void tl_journal_writer_submit_tracked(tl_journal_writer *writer, tl_store_entry *entries,
                                      size_t count, tl_write_tracker *tracker, size_t output_size);
void tl_journal_writer_submit(tl_journal_writer *writer, tl_store_entry *entries, size_t count);
void tl_journal_writer_flush(tl_journal_writer *writer);

/* Takes the tracker's oldest write, if it has been committed or lost. */
bool tl_journal_writer_take_finished(tl_journal_writer *writer, tl_write_tracker *tracker,
                                     tl_tracked_write *out);

/* Blocks until the entries up to `serial` are committed or lost, and returns true. Returns false as
 * soon as a further attempt to commit fails or takes too long. */
bool tl_journal_writer_wait(tl_journal_writer *writer, tl_write_serial serial);

typedef struct tl_write_progress {
    tl_write_serial submitted;
    uint64_t lag; /* nanoseconds for which the oldest unfinished entry has waited */
    bool stalled; /* the store is failing or far behind, so rooms must pause */
} tl_write_progress;

tl_write_progress tl_journal_writer_progress(tl_journal_writer *writer);
/* Fails while the writer is stalled, with the cause. */
tl_status tl_journal_writer_check(tl_journal_writer *writer, tl_error *err);

/* In a cluster, sets when this node's lease expires. From then until it is renewed, the writer is
 * stalled and reports no more outcomes. A `time` of 0 means that the node has lost all its rooms,
 * so every tracked write that has not been taken yet is lost. */
void tl_journal_writer_set_lease_deadline(tl_journal_writer *writer, uint64_t time);
