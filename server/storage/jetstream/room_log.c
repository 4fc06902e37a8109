/* Claims, queries and closes room logs. */
#include "storage/jetstream/room_log.h"

#include "common/log.h"
#include <sodium.h>

enum { CLAIM_TRIES = 8 }; /* the previous owner may still have appends in flight */

static void destroy(tl_room_log *log)
{
    free(log->writer.queue.items);
    tl_buffer_release(&log->writer.batch);
    tl_buffer_release(&log->writer.message);
    tl_buffer_release(&log->writer.segment_events);
    tl_buffer_release(&log->publisher.message);
    free(log->room);
    free(log->subject);
    free(log->event_subject);
    free(log);
}

static char *new_subject(const tl_nats *nats, tl_nats_stream stream, const char *escaped_room)
{
    return tl_strdup(tl_nats_stream_subject(nats, stream, "%s", escaped_room).text);
}

static tl_room_log *create(tl_jetstream *store, const char *room, const char *escaped_room)
{
    const tl_buffer empty = {.allocator = tl_aborting_allocator};
    tl_room_log *log = TL_NEW(tl_room_log, 1);
    *log = (tl_room_log){
        .store = store,
        .room = tl_strdup(room),
        .subject = new_subject(store->nats, TL_STREAM_JOURNAL, escaped_room),
        .event_subject = new_subject(store->nats, TL_STREAM_EVENTS, escaped_room),
        .claimed_at = tl_now(),
        .writer = {randombytes_random(), .batch = empty, .message = empty, .segment_events = empty},
        .publisher.message = empty,
        .references = 1,
    };
    return log;
}

/* Once the claim is stored, the previous owner's appends fail, so later reads see the final log. */
static tl_status append_claim(tl_room_log *log, const char *escaped_room, tl_error *err)
{
    tl_nats *nats = log->store->nats;
    tl_room_log_writer *writer = &log->writer;
    tl_room_log_tail tail;
    if (tl_room_log_fetch_tail(nats, escaped_room, &tail, err) != TL_OK)
        return TL_ERR_STORAGE;
    tl_fragment_kind kind = tail.is_empty ? TL_FRAGMENT_EMPTY_CLAIM : TL_FRAGMENT_STATE_ONLY;
    tl_fragment_write(&writer->message, &(tl_fragment){kind, writer->id, .state = tail.state});
    tl_nats_append_op claim = {TL_STREAM_JOURNAL, log->subject, tail.seq,
                               .data = tl_bytes_of(&writer->message)};
    tl_status status = tl_nats_append(nats, &claim, err);
    tl_buffer_clear(&writer->message);
    writer->fence = claim.seq;
    writer->written_at = tl_now();
    log->stored = tail.state;
    if (status == TL_OK && tail.is_empty)
        status = tl_archive_read_state(nats, escaped_room, &log->stored, err);
    return status;
}

/* Reads the events that the previous owner stored but may not have published. */
static tl_status read_unpublished(tl_room_log *log, const char *escaped_room,
                                  tl_unpublished_list *out, tl_error *err)
{
    tl_status status = TL_OK;
    uint64_t seq = log->stored.last_batch;
    while (seq > log->stored.published_through && status == TL_OK) {
        tl_append_batch batch;
        tl_unpublished_list events = {0};
        status = tl_append_batch_fetch(log->store->nats, escaped_room, seq, &batch, err);
        for (size_t i = 0; status == TL_OK && i < batch.entries.count; i++)
            tl_unpublished_add(&events, &batch.entries.items[i], seq);
        tl_unpublished_concat(&events, *out);
        *out = events;
        seq = batch.previous;
        tl_append_batch_release(&batch);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_jetstream_claim(tl_store *base, const char *room, tl_room_log **out, tl_error *err)
{
    tl_jetstream *store = (tl_jetstream *)base;
    tl_nats_escaped escaped = tl_nats_escape(room);
    tl_room_log *log = create(store, room, escaped.text);
    tl_status status = TL_ERR_REPLACED;
    for (int i = 0; i < CLAIM_TRIES && status == TL_ERR_REPLACED; i++)
        status = append_claim(log, escaped.text, err);
    tl_unpublished_list events = {0};
    if (status == TL_OK)
        status = tl_publisher_load_cursor(log, err);
    if (status == TL_OK)
        status = read_unpublished(log, escaped.text, &events, err);
    if (status != TL_OK) {
        tl_unpublished_free(&events);
        destroy(log);
        return TL_ERR_STORAGE;
    }

    uv_mutex_lock(&store->thread.lock);
    log->delivered = log->stored.delivered;
    log->index = store->logs.count;
    TL_PUSH(store->logs, log);
    tl_name_map_put(&store->by_room, log->room, log);
    tl_publisher_enqueue(log, events);
    uv_mutex_unlock(&store->thread.lock);
    *out = log;
    return TL_OK;
}

tl_room_log *tl_room_log_acquire(tl_jetstream *store, const char *room)
{
    uv_mutex_lock(&store->thread.lock);
    tl_room_log *log = tl_name_map_get(&store->by_room, room);
    if (log)
        log->references++;
    uv_mutex_unlock(&store->thread.lock);
    return log;
}

void tl_room_log_release(tl_room_log *log)
{
    tl_jetstream *store = log->store;
    uv_mutex_lock(&store->thread.lock);
    bool is_last = --log->references == 0;
    if (is_last)
        store->unpublished_bytes -=
            tl_unpublished_free(&log->new_events) + tl_unpublished_free(&log->publisher.events);
    uv_mutex_unlock(&store->thread.lock);
    if (is_last)
        destroy(log);
}

void tl_room_log_close(tl_room_log *log)
{
    tl_jetstream *store = log->store;
    log->is_lost = true;
    uv_mutex_lock(&store->thread.lock);
    tl_name_map_remove(&store->by_room, log->room);
    TL_REMOVE_INDEXED(store->logs, log);
    uv_mutex_unlock(&store->thread.lock);
    tl_room_log_release(log);
}

void tl_room_log_mark_lost(tl_room_log *log, const char *cause)
{
    if (!atomic_exchange(&log->is_lost, true))
        tl_log(TL_LOG_WARNING, "this node has lost room %s: %s", tl_quote(log->room).text, cause);
}

void tl_jetstream_mark_all_lost(tl_store *base)
{
    tl_jetstream *store = (tl_jetstream *)base;
    uv_mutex_lock(&store->thread.lock);
    TL_EACH (log, store->logs)
        (*log)->is_lost = true;
    uv_mutex_unlock(&store->thread.lock);
}

bool tl_room_log_is_lost(const tl_room_log *log)
{
    return log->is_lost;
}

tl_room_log_state tl_room_log_current_state(tl_room_log *log)
{
    uv_mutex_lock(&log->store->thread.lock);
    tl_room_log_state state = log->stored;
    state.published_through =
        log->oldest_unpublished ? log->oldest_unpublished - 1 : state.last_batch;
    state.delivered = log->delivered;
    uv_mutex_unlock(&log->store->thread.lock);
    return state;
}

bool tl_room_log_state_is_stale(const tl_room_log *log)
{
    return (!log->oldest_unpublished && log->stored.published_through < log->newest_with_events) ||
           log->stored.delivered.seq != log->delivered.seq ||
           strcmp(log->stored.delivered.incarnation, log->delivered.incarnation) != 0;
}

bool tl_room_log_has_room(tl_room_log *log)
{
    return tl_room_log_current_state(log).exists;
}

bool tl_room_log_was_deleted(tl_room_log *log)
{
    tl_room_log_state state = tl_room_log_current_state(log);
    return state.last_batch && !state.exists;
}

bool tl_room_log_is_flushed(tl_room_log *log)
{
    uv_mutex_lock(&log->store->thread.lock);
    bool is_flushed = !log->oldest_unpublished && !tl_room_log_state_is_stale(log);
    uv_mutex_unlock(&log->store->thread.lock);
    return is_flushed;
}

tl_event_position tl_room_log_delivered(tl_room_log *log)
{
    return tl_room_log_current_state(log).delivered;
}

void tl_room_log_set_delivered(tl_room_log *log, tl_event_position delivered)
{
    uv_mutex_lock(&log->store->thread.lock);
    log->delivered = delivered;
    uv_mutex_unlock(&log->store->thread.lock);
}

void tl_room_log_enable_atomic_writes(tl_room_log *log)
{
    log->writer.is_atomic = true;
}
