/* From entries to leaves. A fence needs the receipt of the leaf before, so each book has one leaf
 * on its way at a time, and those of all books share a round trip. */
#include "storage/jetstream/room_log.h"

#define MAX_UNPUBLISHED (UINT64_C(256) << 20)
#define PATIENCE (10 * TL_SECOND) /* with a new leader that has not caught up */

enum { MAX_DIGEST = 1 << 20 }; /* with more events than that, pages are worth a round trip each */

/* It takes the caller's hold over. */
static void make_busy(tl_room_log *book)
{
    if (book->pen.is_busy)
        tl_room_log_release(book);
    else
        TL_PUSH(book->store->busy, book);
    book->pen.is_busy = true;
}

/* A volume ends with a chapter, for the next checkpoint has to know this one's id. */
static void bind_volume(tl_room_log_writer *pen)
{
    for (bool ended = false;
         !ended && pen->bound < pen->queue.count && pen->bound < TL_LAST_ENTRY_INDEX;) {
        tl_store_entry entry = pen->queue.items[pen->bound++];
        ended = entry.kind != TL_ENTRY_BATCH && !pen->is_atomic;
        if (pen->digest.size + entry.events.size > MAX_DIGEST)
            pen->checkpoint = 0;
        if (pen->checkpoint && !ended)
            tl_buffer_append(&pen->digest, entry.events.at, entry.events.size);
        entry.previous = ended && entry.kind != TL_ENTRY_TOMBSTONE ? pen->checkpoint : 0;
        if (entry.previous)
            entry.events = tl_bytes_of(&pen->digest);
        tl_append_batch_write_entry(&pen->volume, &entry);
    }
    pen->began = pen->fence + 1;
}

void tl_room_log_write_atomically(tl_room_log *book)
{
    book->pen.is_atomic = true;
}

/* With no volume, that is a mark. */
static void make_leaf(tl_room_log *book)
{
    tl_room_log_writer *pen = &book->pen;
    size_t left = pen->volume.size - pen->sent, capacity = tl_fragment_capacity(book->store->nats);
    tl_fragment leaf = {left > capacity ? TL_FRAGMENT_PARTIAL : TL_FRAGMENT_FINAL, pen->writer,
                        .before = pen->part};
    uv_mutex_lock(&book->store->lock);
    leaf.spine = tl_room_log_current_state(book);
    uv_mutex_unlock(&book->store->lock);
    if (left == 0)
        leaf.kind = TL_FRAGMENT_STATE_ONLY;
    else
        leaf.data = (tl_bytes){pen->volume.bytes + pen->sent, left > capacity ? capacity : left};
    if (leaf.kind == TL_FRAGMENT_FINAL) {
        tl_store_entry_kind ending = pen->queue.items[pen->bound - 1].kind;
        leaf.spine.exists = ending != TL_ENTRY_TOMBSTONE;
        if (ending != TL_ENTRY_BATCH || pen->is_atomic)
            leaf.spine.chapter = pen->began;
    }
    tl_fragment_write(&pen->message, &leaf);
    pen->sent += leaf.data.size;
    pen->leaf = leaf;
    pen->leaf.data = (tl_bytes){0};
}

/* False if the book has nothing to send. */
static bool prepare(tl_room_log *book)
{
    tl_room_log_writer *pen = &book->pen;
    if (book->lost)
        return false;
    if (pen->message.size == 0 && pen->volume.size == 0)
        bind_volume(pen);
    if (pen->message.size == 0 && pen->volume.size > 0)
        make_leaf(book);
    return pen->message.size > 0;
}

static tl_unpublished_list finish_volume(tl_room_log_writer *pen, uint64_t seq)
{
    tl_store_entry *entries = pen->queue.items;
    tl_unpublished_list news = tl_unpublished_from_entries(entries, pen->bound, seq);
    tl_store_entry_kind ending = entries[pen->bound - 1].kind;
    if (ending != TL_ENTRY_BATCH) {
        pen->checkpoint =
            ending == TL_ENTRY_TOMBSTONE ? 0 : tl_entry_id_in_batch(seq, pen->bound - 1);
        tl_buffer_release(&pen->digest);
    }
    pen->queue.count -= pen->bound;
    memmove(entries, entries + pen->bound, pen->queue.count * sizeof *entries);
    pen->bound = pen->sent = 0;
    tl_buffer_release(&pen->volume);
    return news;
}

static void note_stored(tl_room_log *book, uint64_t seq)
{
    tl_room_log_writer *pen = &book->pen;
    pen->fence = seq;
    pen->written_at = tl_now();
    pen->behind_since = 0;
    pen->part = pen->leaf.kind == TL_FRAGMENT_PARTIAL ? seq : 0;
    tl_buffer_release(&pen->message);
    tl_unpublished_list news = {0};
    if (pen->leaf.kind == TL_FRAGMENT_FINAL) {
        pen->leaf.spine.newest = seq;
        news = finish_volume(pen, seq);
    }
    uv_mutex_lock(&book->store->lock);
    book->spine = pen->leaf.spine;
    tl_publisher_enqueue(book, news);
    uv_mutex_unlock(&book->store->lock);
}

static tl_status note_refusal(tl_room_log *book, uint64_t last, tl_error *err)
{
    tl_room_log_writer *pen = &book->pen;
    if (last < pen->fence && !pen->behind_since)
        pen->behind_since = tl_now();
    if (last > pen->fence)
        tl_room_log_mark_lost(book, "another node has claimed its journal");
    else if (tl_now() - pen->behind_since > PATIENCE)
        tl_room_log_mark_lost(book, "NATS no longer has what it had acknowledged of its journal");
    else
        return tl_fail(err, TL_ERR_STORAGE, "NATS is behind what it has acknowledged");
    return TL_OK;
}

static void keep_busy_books(tl_jetstream *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->busy.count; i++) {
        tl_room_log *book = self->busy.items[i];
        book->pen.is_busy = prepare(book);
        if (book->pen.is_busy)
            self->busy.items[kept++] = book;
        else
            tl_room_log_release(book);
    }
    self->busy.count = kept;
}

static tl_status flush(tl_jetstream *self, tl_error *err)
{
    tl_status status = TL_OK;
    while (status == TL_OK && (keep_busy_books(self), self->busy.count > 0)) {
        tl_nats_append_op *appends = TL_NEW(tl_nats_append_op, self->busy.count);
        for (size_t i = 0; i < self->busy.count; i++) {
            const tl_room_log *book = self->busy.items[i];
            appends[i] = (tl_nats_append_op){TL_STREAM_JOURNAL, book->subject, book->pen.fence,
                                             .data = tl_bytes_of(&book->pen.message)};
        }
        status = tl_nats_pipeline_append(&self->courier, appends, self->busy.count, err);
        for (size_t i = 0; i < self->busy.count; i++) {
            if (appends[i].status == TL_OK)
                note_stored(self->busy.items[i], appends[i].seq);
            else if (appends[i].status == TL_ERR_REPLACED &&
                     note_refusal(self->busy.items[i], appends[i].seq, err) != TL_OK)
                status = TL_ERR_STORAGE;
        }
        free(appends);
    }
    return status;
}

/* No fence guards the shelf, so a part goes there only once its events are in the journal. */
static tl_status take_backlog(tl_jetstream *self, const tl_store_entry *part, tl_error *err)
{
    if (part->body.size == 0)
        return tl_archive_write_backlog(self->nats, part, err);
    tl_room_log *book = tl_room_log_acquire(self, part->name);
    if (!book)
        return TL_OK;
    tl_status status = flush(self, err);
    if (status == TL_OK && !book->lost)
        status = tl_archive_write_backlog(self->nats, part, err);
    tl_room_log_release(book);
    return status;
}

static tl_status take(tl_jetstream *self, const tl_store_entry *entry, tl_error *err)
{
    if (entry->kind == TL_ENTRY_LEVEL)
        return tl_archive_write_level(self, entry, err);
    if (entry->kind == TL_ENTRY_WEBHOOK_BACKLOG)
        return take_backlog(self, entry, err);
    tl_room_log *book =
        entry->kind == TL_ENTRY_METADATA ? NULL : tl_room_log_acquire(self, entry->name);
    if (book) {
        TL_PUSH(book->pen.queue, *entry);
        make_busy(book);
    }
    return TL_OK;
}

/* Each room's entries are stored whole, if not all rooms' together. After a failure the scribe
 * comes again with the same entries first, so the work goes on from where it was. */
tl_status tl_jetstream_write(tl_store *store, const tl_store_entry *entries, size_t count,
                             tl_error *err)
{
    tl_jetstream *self = (tl_jetstream *)store;
    if (tl_jetstream_unpublished_bytes(store) > MAX_UNPUBLISHED)
        return tl_fail(err, TL_ERR_STORAGE, "256 MiB of events are waiting for stream %s",
                       self->nats->streams[TL_STREAM_EVENTS]);
    uv_mutex_lock(&self->writing);
    tl_status status = TL_OK;
    while (self->taken < count && (status = take(self, &entries[self->taken], err)) == TL_OK)
        self->taken++;
    if (status == TL_OK && (status = flush(self, err)) == TL_OK)
        self->taken = 0;
    uv_mutex_unlock(&self->writing);
    return status;
}

/* An idle room's last leaf must also stay young, or a sweep would take its fence away. */
void tl_jetstream_write_states(tl_jetstream *self, uint64_t after_quiet)
{
    tl_room_logs due = {0};
    uv_mutex_lock(&self->writing);
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    for (size_t i = 0; i < self->books.count; i++) {
        tl_room_log *book = self->books.items[i];
        bool is_urgent = book->needs_mark || tl_room_log_state_is_stale(book);
        uint64_t wait = is_urgent ? after_quiet : self->keepalive;
        if (!book->pen.is_busy && !book->lost && now - book->pen.written_at >= wait) {
            book->needs_mark = false;
            book->holds++;
            TL_PUSH(due, book);
        }
    }
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < due.count; i++) {
        make_leaf(due.items[i]);
        make_busy(due.items[i]);
    }
    if (self->taken == 0) /* or else the scribe is about to try again */
        flush(self, NULL);
    uv_mutex_unlock(&self->writing);
    free(due.items);
}
