#include "room/journal/commit_queue.h"

#include "common/loop.h"
#include "room/journal/pause.h"
#include "room/journal/room_journal.h"

/* Ticks that have no output wait for up to this long, so that many of them share one batch. */
enum { FLUSH_INTERVAL_MS = 1000 };

static void release_up_to(tl_commit_queue *queue, tl_write_serial durable)
{
    size_t count = 0, size = 0;
    while (count < queue->pending.count && queue->pending.items[count].serial <= durable)
        size += queue->pending.items[count++].size;
    if (count == 0)
        return;
    tl_mailbox_write_all(queue->context->outbox, queue->pending_messages.bytes, size);

    queue->pending.count -= count;
    memmove(queue->pending.items, queue->pending.items + count,
            queue->pending.count * sizeof *queue->pending.items);
    if (queue->pending.count == 0) {
        tl_buffer_recycle(&queue->pending_messages);
        return;
    }
    queue->pending_messages.size -= size;
    memmove(queue->pending_messages.bytes, queue->pending_messages.bytes + size,
            queue->pending_messages.size);
}

void tl_commit_queue_poll(tl_commit_queue *queue)
{
    tl_write_progress progress = tl_journal_writer_progress(queue->storage->writer);
    release_up_to(queue, progress.durable);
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
    for (size_t i = 0; i < queue->rooms.count; i++)
        tl_room_journal_flush(queue->rooms.items[i]);
}

tl_commit_queue *tl_commit_queue_start(tl_storage *storage, tl_worker_context *context,
                                       uv_loop_t *loop)
{
    tl_commit_queue *queue = TL_NEW(tl_commit_queue, 1);
    queue->storage = storage;
    queue->context = context;
    queue->pending_messages.allocator = tl_aborting_allocator;
    tl_uv_require(uv_async_init(loop, &queue->wakeup, on_wakeup), "make a wake-up signal");
    uv_timer_init(loop, &queue->flush_timer);
    queue->wakeup.data = queue->flush_timer.data = queue;
    uv_timer_start(&queue->flush_timer, on_flush_timer, FLUSH_INTERVAL_MS, FLUSH_INTERVAL_MS);
    tl_journal_writer_add_wakeup(storage->writer, &queue->wakeup);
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
    tl_write_serial serial = tl_journal_writer_submit(queue->storage->writer, entries, count);
    queue->needs_commit = true;
    if (!held_output || held_output->unsent.size == 0)
        return;
    tl_buffer *messages = &held_output->unsent;
    tl_buffer_append(&queue->pending_messages, messages->bytes, messages->size);
    TL_PUSH(queue->pending, (tl_pending_output){serial, messages->size});
    tl_buffer_recycle(messages);
    if (count == 0)
        uv_async_send(&queue->wakeup); /* there may be no commit to wait for */
}

void tl_commit_queue_send_when_durable(tl_commit_queue *queue, tl_thread_message message)
{
    tl_mailbox held_output = {.unsent.allocator = tl_aborting_allocator};
    tl_mailbox_reserve(&held_output, message);
    tl_commit_queue_submit(queue, NULL, 0, &held_output);
    tl_buffer_release(&held_output.unsent);
}

void tl_commit_queue_erase_room(tl_commit_queue *queue, const char *room)
{
    int64_t time = tl_journal_clock_now(queue->storage->store->clock);
    tl_commit_queue_submit(queue, &(tl_store_entry){TL_ENTRY_TOMBSTONE, room, .time = time}, 1,
                           NULL);
}

void tl_commit_queue_stop(tl_commit_queue *queue)
{
    tl_journal_writer *writer = queue->storage->writer;
    tl_journal_writer_remove_wakeup(writer, &queue->wakeup);
    uv_timer_stop(&queue->flush_timer);
    tl_journal_writer_wait(writer, tl_journal_writer_progress(writer).submitted);
    release_up_to(queue, tl_journal_writer_progress(writer).durable);

    /* Output whose entries could not be stored is dropped, but connections must still be closed. */
    tl_buffer *messages = &queue->pending_messages;
    tl_thread_messages_keep_only(messages, TL_MESSAGE_DISCONNECT);
    tl_mailbox_write_all(queue->context->outbox, messages->bytes, messages->size);
    queue->pending.count = 0;
}

void tl_commit_queue_destroy(tl_commit_queue *queue)
{
    if (!queue)
        return;
    tl_buffer_release(&queue->pending_messages);
    free(queue->rooms.items);
    free(queue->pending.items);
    free(queue);
}
