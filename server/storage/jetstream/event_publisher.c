/* The thread that copies durable events into the event stream, as JSON. Its appends are fenced too,
 * and each message says where it ends, so whoever has the room next goes on from exactly there. */
#include "storage/jetstream/room_log.h"

#include "storage/journal.h"
#include <inttypes.h>
#include <stdio.h>

#define INCARNATION "Tripline-Incarnation"
#define SEQ "Tripline-Seq"
#define RETRY_INTERVAL (250 * TL_MILLISECOND)

enum { USUAL_MESSAGE = 128 << 10 };

tl_unpublished_list tl_unpublished_from_entries(const tl_store_entry *entries, size_t count,
                                                uint64_t volume)
{
    tl_unpublished_list list = {0};
    for (const tl_store_entry *page = entries; page < entries + count; page++) {
        size_t size = page->events.size;
        if (page->kind != TL_ENTRY_BATCH || size == 0 || !page->incarnation[0])
            continue;
        tl_unpublished *news = tl_must_alloc(malloc(sizeof *news + size));
        *news = (tl_unpublished){.volume = volume, .rest = {news->bytes, size}, .size = size};
        memcpy(news->incarnation, page->incarnation, sizeof news->incarnation);
        memcpy(news->bytes, page->events.at, size);
        tl_unpublished_concat(&list, (tl_unpublished_list){news, news});
    }
    return list;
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

void tl_publisher_enqueue(tl_room_log *book, tl_unpublished_list news)
{
    tl_jetstream *store = book->store;
    if (!news.first)
        return;
    for (const tl_unpublished *each = news.first; each; each = each->next)
        store->unpublished += each->size;
    book->oldest_news = book->oldest_news ? book->oldest_news : news.first->volume;
    book->newest_news = news.last->volume;
    tl_unpublished_concat(&book->news, news);
    if (book->is_called)
        return;
    book->is_called = true;
    book->holds++;
    TL_PUSH(store->called, book);
    uv_cond_signal(&store->news_came);
}

tl_status tl_publisher_load_cursor(tl_room_log *book, tl_error *err)
{
    tl_room_publisher *voice = &book->voice;
    tl_nats_message last;
    tl_status status =
        tl_nats_get_last(book->store->nats, TL_STREAM_EVENTS, book->event_subject, &last, err);
    const char *incarnation = tl_nats_message_header(&last, INCARNATION);
    const char *seq = tl_nats_message_header(&last, SEQ);
    if (status != TL_ERR_STORAGE)
        voice->fence = last.seq;
    if (incarnation && seq) {
        snprintf(voice->told.incarnation, sizeof voice->told.incarnation, "%s", incarnation);
        voice->told.seq = strtoull(seq, NULL, 10);
    }
    tl_nats_message_release(&last);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_unpublished *first_of(const tl_room_publisher *voice, const char *incarnation)
{
    tl_unpublished *news = voice->news.first;
    while (news && strcmp(news->incarnation, incarnation) != 0)
        news = news->next;
    return news;
}

/* Returns the bytes that are freed. */
static size_t drop_told(tl_room_publisher *voice)
{
    size_t size = 0;
    for (tl_unpublished *news; (news = first_of(voice, voice->told.incarnation));) {
        while (voice->news.first != news)
            size += drop_first(&voice->news);
        for (tl_record_reader in = {.rest = news->rest}; tl_record_has_more(&in);
             news->rest = in.rest)
            if (tl_stored_event_read(&in).seq > voice->told.seq)
                return size;
        size += drop_first(&voice->news);
    }
    return size;
}

/* One that no message can hold keeps its place in the numbers. */
static void write_event(tl_buffer *out, tl_stored_event event, size_t limit, tl_arena *arena)
{
    tl_value value;
    size_t start = out->size;
    tl_arena_reset(arena);
    tl_msgpack_read(arena, event.bytes.at, event.bytes.size, &value, NULL);
    tl_json_write(out, &value);
    if (out->size - start <= limit)
        return;
    tl_value stub = tl_map();
    tl_map_add(arena, &stub, "ev", tl_text(tl_event_kind_name(event.kind)));
    tl_map_add(arena, &stub, "tick", tl_int((int64_t)tl_as_number(tl_get(&value, "tick"), 0)));
    tl_map_add(arena, &stub, "seq", tl_int((int64_t)event.seq));
    tl_map_add(arena, &stub, "truncated", tl_bool(true));
    out->size = start;
    tl_json_write(out, &stub);
}

static void write_events(tl_room_publisher *voice, size_t limit, tl_arena *arena)
{
    tl_buffer *out = &voice->message;
    for (const tl_unpublished *news = voice->news.first;
         news && strcmp(news->incarnation, voice->telling.incarnation) == 0; news = news->next) {
        for (tl_record_reader in = {.rest = news->rest}; tl_record_has_more(&in);) {
            size_t before = out->size;
            tl_stored_event event = tl_stored_event_read(&in);
            tl_buffer_append_byte(out, before ? ',' : '[');
            write_event(out, event, limit - strlen("[]"), arena);
            if (before && (out->size >= limit || out->size > USUAL_MESSAGE)) {
                out->size = before;
                return;
            }
            voice->telling.seq = event.seq;
        }
    }
}

static tl_nats_append_op compose(tl_room_log *book, size_t limit, tl_arena *arena)
{
    tl_room_publisher *voice = &book->voice;
    memcpy(voice->telling.incarnation, voice->news.first->incarnation,
           sizeof voice->telling.incarnation);
    write_events(voice, limit, arena);
    tl_buffer_append_byte(&voice->message, ']');
    snprintf(voice->seq_text, sizeof voice->seq_text, "%" PRIu64, voice->telling.seq);
    return (tl_nats_append_op){
        TL_STREAM_EVENTS, book->event_subject, voice->fence, tl_bytes_of(&voice->message),
        .headers = {{INCARNATION, voice->telling.incarnation}, {SEQ, voice->seq_text}}};
}

/* A refusal can mean that an earlier try or the last owner has published some of it, or that the
 * stream has forgotten its last message. Only a room that is unknown here means a new owner. */
static tl_status conclude(tl_room_log *book, const tl_nats_append_op *append, tl_error *err)
{
    tl_room_publisher *voice = &book->voice;
    tl_buffer_release(&voice->message);
    if (append->status == TL_OK) {
        voice->fence = append->seq;
        voice->told = voice->telling;
    }
    if (append->status != TL_ERR_REPLACED)
        return append->status;
    tl_event_position known = voice->told;
    tl_status status = tl_publisher_load_cursor(book, err);
    if (strcmp(known.incarnation, voice->told.incarnation) != 0 &&
        !first_of(voice, voice->told.incarnation))
        tl_room_log_mark_lost(book, "another node has published its events");
    return status;
}

/* With the lock. Leaves in `round` the called books that have news, and returns the others. */
static tl_room_logs begin_round(tl_jetstream *self, tl_room_logs *round)
{
    tl_room_logs done = {0};
    round->count = 0;
    for (size_t i = 0; i < self->called.count; i++) {
        tl_room_log *book = self->called.items[i];
        tl_room_publisher *voice = &book->voice;
        tl_unpublished_concat(&voice->news, book->news);
        book->news = (tl_unpublished_list){0};
        self->unpublished -=
            book->lost || self->stopping ? tl_unpublished_free(&voice->news) : drop_told(voice);
        book->is_called = voice->news.first;
        book->oldest_news = book->is_called ? voice->news.first->volume : 0;
        self->called.items[round->count] = book;
        TL_PUSH(*(book->is_called ? round : &done), book);
    }
    self->called.count = round->count;
    return done;
}

static tl_status publish(tl_jetstream *self, const tl_room_logs *round, tl_arena *arena,
                         tl_error *err)
{
    tl_nats_append_op *appends = TL_NEW(tl_nats_append_op, round->count + 1);
    size_t limit = tl_nats_max_data(self->nats);
    for (size_t i = 0; i < round->count; i++)
        appends[i] = compose(round->items[i], limit, arena);
    tl_status status = tl_nats_pipeline_append(&self->heralds_courier, appends, round->count, err);
    for (size_t i = 0; i < round->count; i++)
        if (conclude(round->items[i], &appends[i], err) != TL_OK)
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
        uv_mutex_lock(&self->lock);
        if (failing && !self->stopping)
            uv_cond_timedwait(&self->news_came, &self->lock, RETRY_INTERVAL);
        while (self->called.count == 0 && !self->stopping)
            uv_cond_wait(&self->news_came, &self->lock);
        stopping = self->stopping;
        tl_room_logs done = begin_round(self, &round);
        uv_mutex_unlock(&self->lock);
        for (size_t i = 0; i < done.count; i++)
            tl_room_log_release(done.items[i]);
        free(done.items);

        tl_error why;
        bool failed = round.count > 0 && publish(self, &round, arena, &why) != TL_OK;
        if (failed && !failing)
            tl_log(TL_LOG_WARNING, "cannot publish events for now: %s", why.message);
        failing = failed;
    }
    free(round.items);
    tl_arena_destroy(arena);
}
