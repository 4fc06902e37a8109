/* The thread that copies durable events to the event stream, as JSON arrays. Appends are fenced,
 * and a message's headers name its last event, so a room's next owner resumes exactly there. */
#include "storage/jetstream/room_log.h"

#include "common/log.h"
#include "storage/journal.h"
#include <stdio.h>

#define INCARNATION_HEADER "Tripline-Incarnation"
#define SEQ_HEADER "Tripline-Seq"
#define RETRY_INTERVAL (250 * TL_MILLISECOND)

enum { TARGET_MESSAGE_SIZE = 128 << 10 };

void tl_unpublished_add(tl_unpublished_list *list, const tl_store_entry *entry, uint64_t batch)
{
    size_t size = entry->events.size;
    if (entry->kind != TL_ENTRY_BATCH || size == 0 || !entry->incarnation[0])
        return;
    tl_unpublished *added = tl_must_alloc(malloc(sizeof *added + size));
    *added = (tl_unpublished){.batch = batch, .rest = {added->bytes, size}, .size = size};
    tl_incarnation_copy(added->incarnation, entry->incarnation);
    memcpy(added->bytes, entry->events.at, size);
    TL_ENQUEUE(*list, added);
}

void tl_unpublished_concat(tl_unpublished_list *list, tl_unpublished_list later)
{
    if (!later.first)
        return;
    *(list->first ? &list->last->next : &list->first) = later.first;
    list->last = later.last;
}

static size_t drop_first(tl_unpublished_list *list)
{
    tl_unpublished *first = list->first;
    size_t size = first->size;
    list->first = first->next;
    free(first);
    return size;
}

size_t tl_unpublished_free(tl_unpublished_list *list)
{
    size_t size = 0;
    while (list->first)
        size += drop_first(list);
    return size;
}

void tl_publisher_enqueue(tl_room_log *log, tl_unpublished_list events)
{
    if (!events.first)
        return;
    for (const tl_unpublished *each = events.first; each; each = each->next)
        log->store->unpublished_bytes += each->size;
    if (!log->oldest_unpublished)
        log->oldest_unpublished = events.first->batch;
    log->newest_with_events = events.last->batch;
    tl_unpublished_concat(&log->new_events, events);
    if (log->is_publishing)
        return;
    log->is_publishing = true;
    log->references++;
    TL_PUSH(log->store->publishing, log);
    uv_cond_signal(&log->store->thread.wakeup);
}

tl_status tl_publisher_load_cursor(tl_room_log *log, tl_error *err)
{
    tl_nats_message last;
    tl_status status =
        tl_nats_get_last(log->store->nats, TL_STREAM_EVENTS, log->event_subject, &last, err);
    const char *incarnation = tl_nats_header(last.raw, INCARNATION_HEADER);
    const char *seq = tl_nats_header(last.raw, SEQ_HEADER);
    if (status != TL_ERR_STORAGE)
        log->publisher.fence = last.seq;
    if (incarnation && seq) {
        tl_incarnation_copy(log->publisher.published.incarnation, incarnation);
        log->publisher.published.seq = strtoull(seq, NULL, 10);
    }
    tl_nats_message_release(&last);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

/* Returns the first queued events that belong to the last published incarnation, or NULL. */
static tl_unpublished *find_published_incarnation(const tl_room_publisher *publisher)
{
    tl_unpublished *events = publisher->events.first;
    while (events && strcmp(events->incarnation, publisher->published.incarnation) != 0)
        events = events->next;
    return events;
}

/* Drops the events up to the `published` position, and returns the bytes freed. */
static size_t drop_published(tl_room_publisher *publisher)
{
    size_t size = 0;
    for (tl_unpublished *events; (events = find_published_incarnation(publisher));) {
        while (publisher->events.first != events)
            size += drop_first(&publisher->events);
        tl_record_reader in = {.rest = events->rest};
        for (; tl_record_has_more(&in); events->rest = in.rest)
            if (tl_stored_event_read(&in).seq > publisher->published.seq)
                return size;
        size += drop_first(&publisher->events);
    }
    return size;
}

/* An event that is too large for any message becomes a stub, so that its seq is not skipped. */
static void write_event(tl_buffer *out, tl_stored_event event, size_t limit, tl_arena *arena)
{
    tl_value value;
    size_t start = out->size;
    tl_arena_reset(arena);
    tl_msgpack_read(arena, event.bytes.at, event.bytes.size, &value, NULL);
    tl_json_write(out, &value);
    if (out->size - start <= limit)
        return;
    tl_value stub = TL_MAP_OF(arena, {"ev", tl_text(tl_event_kind_name(event.kind))},
                              {"tick", tl_int((int64_t)tl_as_number(tl_get(&value, "tick"), 0))},
                              {"seq", tl_int((int64_t)event.seq)}, {"truncated", tl_bool(true)});
    out->size = start;
    tl_json_write(out, &stub);
}

/* Writes as many of the waiting events as fit into one message, all of one incarnation. */
static void write_events(tl_room_publisher *publisher, size_t limit, tl_arena *arena)
{
    tl_buffer *out = &publisher->message;
    tl_event_position *end = &publisher->in_flight;
    const tl_unpublished *events = publisher->events.first;
    tl_incarnation_copy(end->incarnation, events->incarnation);
    for (; events && strcmp(events->incarnation, end->incarnation) == 0; events = events->next) {
        for (tl_record_reader in = {.rest = events->rest}; tl_record_has_more(&in);) {
            size_t size_before = out->size;
            tl_stored_event event = tl_stored_event_read(&in);
            tl_buffer_append_byte(out, size_before ? ',' : '[');
            write_event(out, event, limit - strlen("[]"), arena);
            if (size_before && (out->size >= limit || out->size > TARGET_MESSAGE_SIZE)) {
                out->size = size_before;
                return;
            }
            end->seq = event.seq;
        }
    }
}

static tl_nats_append_op prepare_append(tl_room_log *log, size_t limit, tl_arena *arena)
{
    tl_room_publisher *self = &log->publisher;
    write_events(self, limit, arena);
    tl_buffer_append_byte(&self->message, ']');
    snprintf(self->seq_text, sizeof self->seq_text, "%" PRIu64, self->in_flight.seq);
    return (tl_nats_append_op){TL_STREAM_EVENTS, log->event_subject, self->fence,
                               tl_bytes_of(&self->message),
                               .headers = {{INCARNATION_HEADER, self->in_flight.incarnation},
                                           {SEQ_HEADER, self->seq_text}}};
}

/* A rejection may only mean that an earlier try or the previous owner published some of the events,
 * or that the stream dropped its last message. Only an unknown incarnation proves a new owner. */
static tl_status finish_append(tl_room_log *log, const tl_nats_append_op *append, tl_error *err)
{
    tl_room_publisher *publisher = &log->publisher;
    tl_buffer_release(&publisher->message);
    if (append->status == TL_OK) {
        publisher->fence = append->seq;
        publisher->published = publisher->in_flight;
    }
    if (append->status != TL_ERR_REPLACED)
        return append->status;
    tl_event_position known = publisher->published;
    tl_status status = tl_publisher_load_cursor(log, err);
    if (strcmp(known.incarnation, publisher->published.incarnation) != 0 &&
        !find_published_incarnation(publisher))
        tl_room_log_mark_lost(log, "another node has published its events");
    return status;
}

/* Puts the logs that still have events to publish in `round`. Removes the others from the store's
 * `publishing` list and returns them. The caller holds `thread.lock`. */
static tl_room_logs begin_round(tl_jetstream *self, tl_room_logs *round)
{
    tl_room_logs done = {0};
    round->count = 0;
    for (size_t i = 0; i < self->publishing.count; i++) {
        tl_room_log *log = self->publishing.items[i];
        tl_unpublished_list *events = &log->publisher.events;
        tl_unpublished_concat(events, log->new_events);
        log->new_events = (tl_unpublished_list){0};
        self->unpublished_bytes -= log->is_lost || self->thread.stopping
                                       ? tl_unpublished_free(events)
                                       : drop_published(&log->publisher);
        log->is_publishing = events->first;
        log->oldest_unpublished = events->first ? events->first->batch : 0;
        self->publishing.items[round->count] = log;
        TL_PUSH(*(log->is_publishing ? round : &done), log);
    }
    self->publishing.count = round->count;
    return done;
}

/* Publishes one message for each log, all in one round trip. */
static tl_status publish(tl_jetstream *self, tl_room_logs round, tl_arena *arena, tl_error *err)
{
    tl_nats_append_op *appends = TL_NEW(tl_nats_append_op, round.count + 1);
    size_t limit = tl_nats_max_data(self->nats);
    for (size_t i = 0; i < round.count; i++)
        appends[i] = prepare_append(round.items[i], limit, arena);
    tl_status status =
        tl_nats_pipeline_append(&self->publisher_pipeline, appends, round.count, err);
    for (size_t i = 0; i < round.count; i++)
        if (finish_append(round.items[i], &appends[i], err) != TL_OK)
            status = TL_ERR_STORAGE;
    free(appends);
    return status;
}

void tl_publisher_run(void *store)
{
    tl_jetstream *self = store;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_room_logs round = {0};
    for (bool stopping = false, failing = false; !stopping;) {
        uv_mutex_lock(&self->thread.lock);
        if (failing)
            tl_thread_wait(&self->thread, RETRY_INTERVAL);
        while (self->publishing.count == 0 && !self->thread.stopping)
            uv_cond_wait(&self->thread.wakeup, &self->thread.lock);
        stopping = self->thread.stopping;
        tl_room_logs done = begin_round(self, &round);
        uv_mutex_unlock(&self->thread.lock);
        TL_EACH (log, done)
            tl_room_log_release(*log);
        free(done.items);

        tl_error why;
        bool failed = round.count > 0 && publish(self, round, arena, &why) != TL_OK;
        if (failed && !failing)
            tl_log(TL_LOG_WARNING, "cannot publish events for now: %s", why.message);
        failing = failed;
    }
    free(round.items);
    tl_arena_destroy(arena);
}
