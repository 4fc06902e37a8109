/* Passes the entries of a worker's rooms to the journal writer, and holds the rooms' output until
 * those entries are durable. So no client learns of anything that a crash could undo. A worker has
 * one commit queue if the server has storage, and only that worker's thread uses it.
 *
 * Output is released in the order in which it was submitted. */
#pragma once

#include "room/core/journal_state.h"
#include "storage/storage.h"

/* Messages to the front end that wait until the entry with this serial is durable. */
typedef struct tl_pending_output {
    tl_write_serial serial;
    size_t size;
} tl_pending_output;

typedef struct tl_commit_queue {
    tl_storage *storage;
    tl_worker_context *context;
    TL_ARRAY(tl_room *) rooms; /* those that have a journal */
    uv_async_t wakeup;         /* the journal writer signals it after each attempt to commit */
    uv_timer_t flush_timer;
    bool stalled;      /* the store fails or is far behind, so the rooms are paused */
    bool needs_commit; /* entries were submitted after the last request for a commit */

    TL_ARRAY(tl_pending_output) pending;
    tl_buffer pending_messages; /* the messages of all `pending`, back to back */
} tl_commit_queue;

tl_commit_queue *tl_commit_queue_start(tl_storage *storage, tl_worker_context *context,
                                       uv_loop_t *loop);

/* Waits for the store, and releases the last output. */
void tl_commit_queue_stop(tl_commit_queue *queue);

/* Call it once the worker's loop is closed. `queue` may be NULL. */
void tl_commit_queue_destroy(tl_commit_queue *queue);

/* Passes the entries to the journal writer. The messages in `held_output`, which may be NULL, move
 * into the queue and wait for these entries and all earlier ones. */
void tl_commit_queue_submit(tl_commit_queue *queue, tl_store_entry *entries, size_t count,
                            tl_mailbox *held_output);

/* Sends a message without a body once all that has been submitted is durable. */
void tl_commit_queue_send_when_durable(tl_commit_queue *queue, tl_thread_message message);

/* Submits the erasure of a room, which must not be open. */
void tl_commit_queue_erase_room(tl_commit_queue *queue, const char *room);

/* Asks the journal writer to commit what has been submitted. */
void tl_commit_queue_request_commit(tl_commit_queue *queue);

/* Releases the output that has become durable, and updates `stalled`. */
void tl_commit_queue_poll(tl_commit_queue *queue);
