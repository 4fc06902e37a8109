/* Claiming a book, and what any thread may ask of one. */
#include "storage/jetstream/room_log.h"

#include <sodium.h>

enum { CLAIM_TRIES = 8 }; /* the last owner may still have a few appends on their way */

static void destroy(tl_room_log *book)
{
    free(book->pen.queue.items);
    tl_buffer_release(&book->pen.volume);
    tl_buffer_release(&book->pen.message);
    tl_buffer_release(&book->pen.digest);
    tl_buffer_release(&book->voice.message);
    free(book->room);
    free(book->subject);
    free(book->event_subject);
    free(book);
}

static tl_room_log *create(tl_jetstream *store, const char *room, const char *key)
{
    const tl_buffer empty = {.allocator = tl_aborting_allocator};
    tl_room_log *book = TL_NEW(tl_room_log, 1);
    *book = (tl_room_log){
        .store = store,
        .room = tl_must_alloc(strdup(room)),
        .subject = tl_must_alloc(
            strdup(tl_nats_stream_subject(store->nats, TL_STREAM_JOURNAL, "%s", key).text)),
        .event_subject = tl_must_alloc(
            strdup(tl_nats_stream_subject(store->nats, TL_STREAM_EVENTS, "%s", key).text)),
        .claimed_at = tl_now(),
        .pen = {randombytes_random(), .volume = empty, .message = empty, .digest = empty},
        .voice.message = empty,
        .holds = 1,
    };
    return book;
}

/* From here on nobody else's append can succeed, so what is read afterwards is the whole story. */
static tl_status stake_claim(tl_room_log *book, const char *key, tl_error *err)
{
    tl_nats *nats = book->store->nats;
    tl_room_log_writer *pen = &book->pen;
    tl_room_log_tail tail;
    if (tl_room_log_fetch_tail(nats, key, &tail, err) != TL_OK)
        return TL_ERR_STORAGE;
    tl_fragment_write(&pen->message, &(tl_fragment){tail.is_blank ? TL_FRAGMENT_EMPTY_CLAIM
                                                                  : TL_FRAGMENT_STATE_ONLY,
                                                    pen->writer, .spine = tail.spine});
    tl_nats_append_op claim = {TL_STREAM_JOURNAL, book->subject, tail.seq,
                               .data = tl_bytes_of(&pen->message)};
    tl_status status = tl_nats_append(nats, &claim, err);
    tl_buffer_clear(&pen->message);
    pen->fence = claim.seq;
    pen->written_at = tl_now();
    book->spine = tail.spine;
    return status == TL_OK && tail.is_blank
               ? tl_room_log_fetch_archived_state(nats, key, &book->spine, err)
               : status;
}

/* What the last owner has stored, and may not have published. */
static tl_status gather_news(tl_room_log *book, const char *key, tl_unpublished_list *out,
                             tl_error *err)
{
    tl_status status = TL_OK;
    for (uint64_t seq = book->spine.newest; seq > book->spine.published && status == TL_OK;) {
        tl_append_batch volume;
        status = tl_append_batch_fetch(book->store->nats, key, seq, &volume, err);
        if (status == TL_OK) {
            tl_unpublished_list news =
                tl_unpublished_from_entries(volume.entries.items, volume.entries.count, seq);
            tl_unpublished_concat(&news, *out);
            *out = news;
        }
        seq = volume.previous;
        tl_append_batch_release(&volume);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_jetstream_claim(tl_store *whole, const char *room, tl_room_log **out, tl_error *err)
{
    tl_jetstream *store = (tl_jetstream *)whole;
    tl_nats_token key = tl_nats_escape(room);
    tl_room_log *book = create(store, room, key.text);
    tl_status status = TL_ERR_REPLACED;
    for (int i = 0; i < CLAIM_TRIES && status == TL_ERR_REPLACED; i++)
        status = stake_claim(book, key.text, err);
    tl_unpublished_list news = {0};
    if (status == TL_OK)
        status = tl_publisher_load_cursor(book, err);
    if (status == TL_OK)
        status = gather_news(book, key.text, &news, err);
    if (status != TL_OK) {
        tl_unpublished_free(&news);
        destroy(book);
        return TL_ERR_STORAGE;
    }

    uv_mutex_lock(&store->lock);
    book->delivered = book->spine.delivered;
    book->index = store->books.count;
    TL_PUSH(store->books, book);
    tl_name_map_put(&store->by_room, book->room, book);
    tl_publisher_enqueue(book, news);
    uv_mutex_unlock(&store->lock);
    *out = book;
    return TL_OK;
}

tl_room_log *tl_room_log_acquire(tl_jetstream *store, const char *room)
{
    uv_mutex_lock(&store->lock);
    tl_room_log *book = tl_name_map_get(&store->by_room, room);
    if (book)
        book->holds++;
    uv_mutex_unlock(&store->lock);
    return book;
}

void tl_room_log_release(tl_room_log *book)
{
    tl_jetstream *store = book->store;
    uv_mutex_lock(&store->lock);
    bool is_last = --book->holds == 0;
    if (is_last)
        store->unpublished -=
            tl_unpublished_free(&book->news) + tl_unpublished_free(&book->voice.news);
    uv_mutex_unlock(&store->lock);
    if (is_last)
        destroy(book);
}

void tl_room_log_close(tl_room_log *book)
{
    tl_jetstream *store = book->store;
    book->lost = true;
    uv_mutex_lock(&store->lock);
    tl_name_map_remove(&store->by_room, book->room);
    tl_room_log *last = store->books.items[--store->books.count];
    store->books.items[last->index = book->index] = last;
    uv_mutex_unlock(&store->lock);
    tl_room_log_release(book);
}

void tl_room_log_mark_lost(tl_room_log *book, const char *cause)
{
    if (atomic_exchange(&book->lost, true))
        return;
    tl_log(TL_LOG_WARNING, "this node has lost room %s: %s", tl_quote(book->room).text, cause);
}

void tl_jetstream_mark_all_lost(tl_store *whole)
{
    tl_jetstream *store = (tl_jetstream *)whole;
    uv_mutex_lock(&store->lock);
    for (size_t i = 0; i < store->books.count; i++)
        store->books.items[i]->lost = true;
    uv_mutex_unlock(&store->lock);
}

bool tl_room_log_is_lost(const tl_room_log *book)
{
    return book->lost;
}

tl_room_log_state tl_room_log_current_state(const tl_room_log *book)
{
    tl_room_log_state spine = book->spine;
    spine.published = book->oldest_news ? book->oldest_news - 1 : spine.newest;
    spine.delivered = book->delivered;
    return spine;
}

bool tl_room_log_state_is_stale(const tl_room_log *book)
{
    const tl_room_log_state *stored = &book->spine;
    return (!book->oldest_news && stored->published < book->newest_news) ||
           stored->delivered.seq != book->delivered.seq ||
           strcmp(stored->delivered.incarnation, book->delivered.incarnation) != 0;
}

bool tl_room_log_has_room(tl_room_log *book)
{
    uv_mutex_lock(&book->store->lock);
    bool exists = book->spine.exists;
    uv_mutex_unlock(&book->store->lock);
    return exists;
}

bool tl_room_log_was_deleted(tl_room_log *book)
{
    uv_mutex_lock(&book->store->lock);
    bool deleted = book->spine.newest && !book->spine.exists;
    uv_mutex_unlock(&book->store->lock);
    return deleted;
}

bool tl_room_log_is_flushed(tl_room_log *book)
{
    uv_mutex_lock(&book->store->lock);
    bool settled = !book->oldest_news && !tl_room_log_state_is_stale(book);
    uv_mutex_unlock(&book->store->lock);
    return settled;
}

tl_event_position tl_room_log_delivered(tl_room_log *book)
{
    uv_mutex_lock(&book->store->lock);
    tl_event_position mark = book->delivered;
    uv_mutex_unlock(&book->store->lock);
    return mark;
}

void tl_room_log_set_delivered(tl_room_log *book, tl_event_position mark)
{
    uv_mutex_lock(&book->store->lock);
    book->delivered = mark;
    uv_mutex_unlock(&book->store->lock);
}
