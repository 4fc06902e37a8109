#include "room/journal/commit_queue.h"

#include "common/loop.h"
#include "room/journal/pause.h"
#include "room/journal/room_journal.h"

/* Ticks without output are stored at most this much later, so that many share one journal batch. */
enum { FLUSH_INTERVAL_MS = 1000 };

/* Another node owns the room, so the write may not be stored and its output must reach nobody. The
 * front end gets only the messages that it needs to redirect clients and finish its requests. */
static void discard_lost_output(tl_mailbox *outbox, const uint8_t *messages, size_t size)
{
    tl_thread_message message;
    for (size_t at = 0; at < size; at += sizeof message + message.size) {
        memcpy(&message, messages + at, sizeof message);
        tl_thread_message notice = {message.kind, message.detail, message.session, 0};
        if (message.kind == TL_MESSAGE_DISCONNECT)
            notice.kind = TL_MESSAGE_DISPLACE;
        else if (message.kind == TL_MESSAGE_ROOM_DELETED)
            notice.kind = TL_MESSAGE_DELETION_LOST;
        else if (message.kind != TL_MESSAGE_ROOM_CLOSED)
            continue;
        tl_mailbox_write_header(outbox, notice);
    }
}

void tl_discard_unstored_output(tl_worker_context *context, tl_buffer *messages)
{
    tl_thread_messages_keep_only(messages, TL_MESSAGE_DISCONNECT);
    /* A client takes a kick as final. This error reaches the front end first, and ends the session.
     */
    tl_thread_message message;
    for (size_t at = 0; at < messages->size; at += sizeof message + message.size) {
        memcpy(&message, messages->bytes + at, sizeof message);
        if (message.detail == TL_ERR_KICKED || message.detail == TL_ERR_BANNED)
            tl_worker_context_disconnect(context, message.session, TL_ERR_STORAGE,
                                         "the server cannot store what happens in the room", NULL);
    }
}

static void release_finished(tl_commit_queue *queue)
{
    tl_buffer *messages = &queue->pending_messages;
    tl_mailbox *outbox = queue->context->outbox;
    size_t done = 0;
    tl_tracked_write write;
    while (tl_journal_writer_take_finished(queue->storage->writer, &queue->tracker, &write)) {
        if (write.outcome == TL_WRITE_COMMITTED)
            tl_mailbox_write_all(outbox, messages->bytes + done, write.output_size);
        else
            discard_lost_output(outbox, messages->bytes + done, write.output_size);
        done += write.output_size;
    }
    if (done == 0)
        return;
    messages->size -= done;
    memmove(messages->bytes, messages->bytes + done, messages->size);
    if (messages->size == 0)
        tl_buffer_recycle(messages);
}

void tl_commit_queue_poll(tl_commit_queue *queue)
{
    tl_write_progress progress = tl_journal_writer_progress(queue->storage->writer);
    release_finished(queue);
    if (progress.stalled && !queue->stalled)
        tl_pause_announce(queue->context);
    queue->stalled = progress.stalled;
}

static void on_wakeup(uv_async_t *wakeup)
{
    tl_commit_queue_poll(wakeup->data);
}

static void on_flush_timer(uv_timer_t *timer)
{
    tl_commit_queue *queue = timer->data;
    tl_commit_queue_poll(queue); /* a commit that hangs never signals `wakeup` */
    TL_EACH (journal, queue->journals)
        tl_room_journal_flush((*journal)->room);
}

tl_commit_queue *tl_commit_queue_start(tl_storage *storage, tl_worker_context *context,
                                       uv_loop_t *loop)
{
    tl_commit_queue *queue = TL_NEW(tl_commit_queue, 1);
    *queue = (tl_commit_queue){storage, context, .tracker.wakeup = &queue->wakeup,
                               .pending_messages.allocator = tl_aborting_allocator};
    tl_wakeup_init(loop, &queue->wakeup, on_wakeup, queue);
    tl_repeat_every(loop, &queue->flush_timer, FLUSH_INTERVAL_MS, on_flush_timer, queue);
    tl_journal_writer_add_tracker(storage->writer, &queue->tracker);
    return queue;
}

void tl_commit_queue_request_commit(tl_commit_queue *queue)
{
    if (queue->needs_commit)
        tl_journal_writer_flush(queue->storage->writer);
    queue->needs_commit = false;
}

void tl_commit_queue_submit(tl_commit_queue *queue, tl_store_entry *entries, size_t count,
                            tl_mailbox *held_output)
{
    size_t size = held_output ? held_output->unsent.size : 0;
    tl_journal_writer_submit_tracked(queue->storage->writer, entries, count,
                                     size > 0 ? &queue->tracker : NULL, size);
    queue->needs_commit = true;
    if (size == 0)
        return;
    tl_buffer_append(&queue->pending_messages, held_output->unsent.bytes, size);
    tl_buffer_recycle(&held_output->unsent);
    if (count == 0)
        uv_async_send(&queue->wakeup); /* there may be no commit to wait for */
}

static void submit_with_message(tl_commit_queue *queue, tl_store_entry *entries, size_t count,
                                tl_thread_message message)
{
    tl_mailbox held_output = {.unsent.allocator = tl_aborting_allocator};
    tl_mailbox_write_header(&held_output, message);
    tl_commit_queue_submit(queue, entries, count, &held_output);
    tl_buffer_release(&held_output.unsent);
}

void tl_commit_queue_send_when_durable(tl_commit_queue *queue, tl_thread_message message)
{
    submit_with_message(queue, NULL, 0, message);
}

void tl_commit_queue_erase_room(tl_commit_queue *queue, const char *room, tl_thread_message deleted)
{
    int64_t time = tl_journal_clock_now(queue->storage->store->clock);
    submit_with_message(queue, &(tl_store_entry){TL_ENTRY_TOMBSTONE, room, .time = time}, 1,
                        deleted);
}

void tl_commit_queue_stop(tl_commit_queue *queue)
{
    tl_journal_writer *writer = queue->storage->writer;
    uv_timer_stop(&queue->flush_timer);
    tl_journal_writer_wait(writer, tl_journal_writer_progress(writer).submitted);
    release_finished(queue);
    tl_journal_writer_remove_tracker(writer, &queue->tracker);

    tl_buffer *messages = &queue->pending_messages;
    tl_discard_unstored_output(queue->context, messages);
    tl_mailbox_write_all(queue->context->outbox, messages->bytes, messages->size);
}

void tl_commit_queue_destroy(tl_commit_queue *queue)
{
    if (!queue)
        return;
    tl_buffer_release(&queue->pending_messages);
    free(queue->journals.items);
    free(queue);
}
