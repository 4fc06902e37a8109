/* Passes the entries of a worker's rooms to the journal writer, and holds the rooms' output until
 * those entries are durable. So no client learns of anything that a crash could undo. A worker has
 * one commit queue if the server has storage, and only that worker's thread uses it.
 *
 * Output is released in the order in which it was submitted, and only if the store confirms its
 * entries as committed. The output of a lost write is discarded, without delaying other rooms. */
#pragma once

#include "room/core/journal_state.h"
#include "storage/storage.h"

typedef struct tl_commit_queue {
    tl_storage *storage;
    tl_worker_context *context;
    TL_ARRAY(tl_room_journal *) journals;
    uv_async_t wakeup; /* the journal writer signals it after each attempt to commit */
    uv_timer_t flush_timer;
    bool stalled;      /* the store fails or is far behind, so the rooms are paused */
    bool needs_commit; /* entries were submitted after the last request for a commit */

    tl_write_tracker tracker;   /* the writes that have output waiting for them */
    tl_buffer pending_messages; /* the output of those writes, back to back */
} tl_commit_queue;

tl_commit_queue *tl_commit_queue_start(tl_storage *storage, tl_worker_context *context,
                                       uv_loop_t *loop);

/* Blocks until the store has committed everything or has failed, and releases the last output. */
void tl_commit_queue_stop(tl_commit_queue *queue);

/* Call it once the worker's loop is closed. `queue` may be NULL. */
void tl_commit_queue_destroy(tl_commit_queue *queue);

/* Passes the entries to the journal writer. The messages in `held_output`, which may be NULL, move
 * into the queue and wait for these entries and all earlier ones. */
void tl_commit_queue_submit(tl_commit_queue *queue, tl_store_entry *entries, size_t count,
                            tl_mailbox *held_output);

/* Sends a message without a body once all entries submitted so far are durable. */
void tl_commit_queue_send_when_durable(tl_commit_queue *queue, tl_thread_message message);

/* Submits the tombstone of a room, which must not be open. `deleted` is sent once it is durable. */
void tl_commit_queue_erase_room(tl_commit_queue *queue, const char *room,
                                tl_thread_message deleted);

/* Drops output whose entries could not be stored, except what closes connections. */
void tl_discard_unstored_output(tl_worker_context *context, tl_buffer *messages);

void tl_commit_queue_request_commit(tl_commit_queue *queue);

/* Releases the output that has become durable, and updates `stalled`. */
void tl_commit_queue_poll(tl_commit_queue *queue);
