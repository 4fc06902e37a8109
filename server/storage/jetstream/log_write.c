/* Appends entries to room logs. A fenced append must name the seq of the message before it, so each
 * log has one fragment in flight at a time. The fragments of all logs share a round trip. */
#include "storage/jetstream/room_log.h"

#define MAX_UNPUBLISHED_BYTES (UINT64_C(256) << 20)
#define CATCH_UP_TIMEOUT (10 * TL_SECOND) /* for a new stream leader that is behind */

enum { MAX_SEGMENT_EVENTS = 1 << 20 }; /* bytes of events that one checkpoint may repeat */

/* The `busy` list takes over the caller's reference. */
static void make_busy(tl_room_log *log)
{
    if (log->writer.is_busy)
        tl_room_log_release(log);
    else
        TL_PUSH(log->store->busy, log);
    log->writer.is_busy = true;
}

static tl_store_entry *queued_entry(const tl_room_log *log, size_t index)
{
    return &log->store->entries[log->writer.queue.items[index]];
}

/* An append batch ends at a checkpoint, because the next checkpoint must know this one's id. */
static void encode_batch(tl_room_log *log)
{
    tl_room_log_writer *writer = &log->writer;
    for (bool ends_batch = false; !ends_batch && writer->batched < writer->queue.count &&
                                  writer->batched < TL_LAST_ENTRY_INDEX;) {
        tl_store_entry entry = *queued_entry(log, writer->batched++);
        ends_batch = entry.kind != TL_ENTRY_BATCH && !writer->is_atomic;
        if (writer->segment_events.size + entry.events.size > MAX_SEGMENT_EVENTS)
            writer->checkpoint = 0;
        if (writer->checkpoint && !ends_batch)
            tl_buffer_append(&writer->segment_events, entry.events.at, entry.events.size);
        entry.previous = ends_batch && entry.kind != TL_ENTRY_TOMBSTONE ? writer->checkpoint : 0;
        if (entry.previous)
            entry.events = tl_bytes_of(&writer->segment_events);
        tl_append_batch_write_entry(&writer->batch, &entry);
    }
    writer->batch_start = writer->fence + 1;
}

/* Encodes the next fragment of the batch, or a state-only fragment if there is no batch. */
static void encode_fragment(tl_room_log *log)
{
    tl_room_log_writer *writer = &log->writer;
    size_t left = writer->batch.size - writer->sent;
    size_t capacity = tl_fragment_capacity(log->store->nats);
    tl_fragment fragment = {TL_FRAGMENT_STATE_ONLY, writer->id, tl_room_log_current_state(log),
                            .previous = writer->last_partial};
    if (left > 0) {
        fragment.kind = left > capacity ? TL_FRAGMENT_PARTIAL : TL_FRAGMENT_FINAL;
        fragment.data.at = writer->batch.bytes + writer->sent;
        fragment.data.size = left > capacity ? capacity : left;
    }
    if (fragment.kind == TL_FRAGMENT_FINAL) {
        tl_store_entry_kind last_kind = queued_entry(log, writer->batched - 1)->kind;
        fragment.state.exists = last_kind != TL_ENTRY_TOMBSTONE;
        if (last_kind != TL_ENTRY_BATCH || writer->is_atomic)
            fragment.state.segment_start = writer->batch_start;
    }
    tl_fragment_write(&writer->message, &fragment);
    writer->sent += fragment.data.size;
    writer->fragment = fragment;
    writer->fragment.data = (tl_bytes){0};
}

/* Returns false if the log has nothing to send. A lost log's entries stay uncommitted. */
static bool prepare_message(tl_room_log *log)
{
    tl_room_log_writer *writer = &log->writer;
    if (log->is_lost)
        return false;
    if (writer->message.size == 0 && writer->batch.size == 0)
        encode_batch(log);
    if (writer->message.size == 0 && writer->batch.size > 0)
        encode_fragment(log);
    return writer->message.size > 0;
}

/* Called once NATS has acknowledged the final fragment. Returns the append batch's events. */
static tl_unpublished_list commit_batch(tl_room_log *log, uint64_t seq)
{
    tl_room_log_writer *writer = &log->writer;
    tl_unpublished_list events = {0};
    for (size_t i = 0; i < writer->batched; i++) {
        queued_entry(log, i)->is_committed = true;
        tl_unpublished_add(&events, queued_entry(log, i), seq);
    }
    tl_store_entry_kind last_kind = queued_entry(log, writer->batched - 1)->kind;
    if (last_kind != TL_ENTRY_BATCH) {
        writer->checkpoint =
            last_kind == TL_ENTRY_TOMBSTONE ? 0 : tl_entry_id_in_batch(seq, writer->batched - 1);
        tl_buffer_release(&writer->segment_events);
    }
    size_t *queue = writer->queue.items;
    writer->queue.count -= writer->batched;
    memmove(queue, queue + writer->batched, writer->queue.count * sizeof *queue);
    writer->batched = writer->sent = 0;
    tl_buffer_release(&writer->batch);
    return events;
}

static void on_acknowledged(tl_room_log *log, uint64_t seq)
{
    tl_room_log_writer *writer = &log->writer;
    writer->fence = seq;
    writer->written_at = tl_now();
    writer->behind_since = 0;
    writer->last_partial = writer->fragment.kind == TL_FRAGMENT_PARTIAL ? seq : 0;
    tl_buffer_release(&writer->message);
    tl_unpublished_list events = {0};
    if (writer->fragment.kind == TL_FRAGMENT_FINAL) {
        writer->fragment.state.last_batch = seq;
        events = commit_batch(log, seq);
    }
    uv_mutex_lock(&log->store->thread.lock);
    log->stored = writer->fragment.state;
    tl_publisher_enqueue(log, events);
    uv_mutex_unlock(&log->store->thread.lock);
}

/* The fence rejected an append, and `last_seq` is the subject's last message. Losing a log is not a
 * failure of the write, so the other rooms continue. */
static tl_status on_rejected(tl_room_log *log, uint64_t last_seq, tl_error *err)
{
    tl_room_log_writer *writer = &log->writer;
    if (last_seq < writer->fence && !writer->behind_since)
        writer->behind_since = tl_now();
    if (last_seq > writer->fence)
        tl_room_log_mark_lost(log, "another node has claimed its journal");
    else if (tl_now() - writer->behind_since > CATCH_UP_TIMEOUT)
        tl_room_log_mark_lost(log, "NATS no longer has what it had acknowledged of its journal");
    else
        return tl_fail(err, TL_ERR_STORAGE, "NATS is behind what it has acknowledged");
    return TL_OK;
}

/* Leaves in `busy` only the logs that have a message to send, and returns their number. */
static size_t prepare_round(tl_jetstream *self)
{
    size_t kept = 0;
    TL_EACH (log, self->busy) {
        (*log)->writer.is_busy = prepare_message(*log);
        if ((*log)->writer.is_busy)
            self->busy.items[kept++] = *log;
        else
            tl_room_log_release(*log);
    }
    return self->busy.count = kept;
}

static tl_status append_queued(tl_jetstream *self, tl_error *err)
{
    tl_status status = TL_OK;
    for (size_t count; status == TL_OK && (count = prepare_round(self)) > 0;) {
        tl_room_log **logs = self->busy.items;
        tl_nats_append_op *appends = TL_NEW(tl_nats_append_op, count);
        for (size_t i = 0; i < count; i++)
            appends[i] =
                (tl_nats_append_op){TL_STREAM_JOURNAL, logs[i]->subject, logs[i]->writer.fence,
                                    .data = tl_bytes_of(&logs[i]->writer.message)};
        status = tl_nats_pipeline_append(&self->pipeline, appends, count, err);
        for (size_t i = 0; i < count; i++) {
            if (appends[i].status == TL_OK)
                on_acknowledged(logs[i], appends[i].seq);
            else if (appends[i].status == TL_ERR_REPLACED &&
                     on_rejected(logs[i], appends[i].seq, err) != TL_OK)
                status = TL_ERR_STORAGE;
        }
        free(appends);
    }
    return status;
}

/* Archive writes are not fenced, so first append the queued entries, to detect a lost log. */
static tl_status write_backlog(tl_jetstream *self, tl_store_entry *part, tl_error *err)
{
    if (part->body.size > 0) {
        tl_room_log *log = tl_room_log_acquire(self, part->name);
        if (!log)
            return TL_OK;
        tl_status status = append_queued(self, err);
        bool is_lost = log->is_lost;
        tl_room_log_release(log);
        if (status != TL_OK || is_lost)
            return status;
    }
    part->is_committed = tl_archive_write_backlog(self->nats, part, err) == TL_OK;
    return part->is_committed ? TL_OK : TL_ERR_STORAGE;
}

/* Metadata entries are ignored, because this store keeps none. */
static tl_status write_or_queue(tl_jetstream *self, size_t index, tl_error *err)
{
    tl_store_entry *entry = &self->entries[index];
    entry->is_committed = false;
    if (entry->kind == TL_ENTRY_WEBHOOK_BACKLOG)
        return write_backlog(self, entry, err);
    if (entry->kind == TL_ENTRY_LEVEL) {
        entry->is_committed = tl_archive_write_level(self, entry, err) == TL_OK;
        return entry->is_committed ? TL_OK : TL_ERR_STORAGE;
    }
    tl_room_log *log;
    if (entry->kind != TL_ENTRY_METADATA && (log = tl_room_log_acquire(self, entry->name))) {
        TL_PUSH(log->writer.queue, index);
        make_busy(log);
    }
    return TL_OK;
}

/* Atomicity is per append batch, not across rooms. After a failure the caller passes the same
 * entries again, so the work resumes where it stopped. */
tl_status tl_jetstream_write(tl_store *store, tl_store_entry *entries, size_t count, tl_error *err)
{
    tl_jetstream *self = (tl_jetstream *)store;
    if (tl_jetstream_unpublished_bytes(store) > MAX_UNPUBLISHED_BYTES)
        return tl_fail(err, TL_ERR_STORAGE, "256 MiB of events are waiting for stream %s",
                       self->nats->streams[TL_STREAM_EVENTS]);
    uv_mutex_lock(&self->write_lock);
    self->entries = entries;
    tl_status status = TL_OK;
    while (self->accepted < count && (status = write_or_queue(self, self->accepted, err)) == TL_OK)
        self->accepted++;
    if (status == TL_OK && (status = append_queued(self, err)) == TL_OK)
        self->accepted = 0;
    uv_mutex_unlock(&self->write_lock);
    return status;
}

/* An idle log needs keepalives, or retention would drop the message that its fence names. */
void tl_jetstream_write_states(tl_jetstream *self, uint64_t quiet_time)
{
    tl_room_logs due = {0};
    uv_mutex_lock(&self->write_lock);
    uv_mutex_lock(&self->thread.lock);
    uint64_t now = tl_now();
    for (size_t i = 0; i < self->logs.count; i++) {
        tl_room_log *log = self->logs.items[i];
        bool is_urgent = log->must_write_state || tl_room_log_state_is_stale(log);
        uint64_t interval = is_urgent ? quiet_time : self->keepalive_interval;
        if (!log->writer.is_busy && !log->is_lost && now - log->writer.written_at >= interval) {
            log->must_write_state = false;
            log->references++;
            TL_PUSH(due, log);
        }
    }
    uv_mutex_unlock(&self->thread.lock);

    TL_EACH (log, due) {
        encode_fragment(*log);
        make_busy(*log);
    }
    if (self->accepted == 0) /* otherwise the retry of a failed `write` will send them */
        append_queued(self, NULL);
    uv_mutex_unlock(&self->write_lock);
    free(due.items);
}
