/* From entries to leaves. A fence needs the receipt of the leaf before, so each book has one leaf
 * on its way at a time, and those of all books share a round trip. */
#include "storage/jetstream/books.h"

#define MAX_UNPUBLISHED (UINT64_C(256) << 20)
#define PATIENCE (10 * TL_SECOND) /* with a new leader that has not caught up */

enum { MAX_DIGEST = 1 << 20 }; /* with more events than that, pages are worth a round trip each */

/* It takes the caller's hold over. */
static void make_busy(tl_book *book)
{
    if (book->pen.is_busy)
        tl_book_let_go(book);
    else
        TL_PUSH(book->store->busy, book);
    book->pen.is_busy = true;
}

/* A volume ends with a chapter, for the next checkpoint has to know this one's id. */
static void bind_volume(tl_pen *pen)
{
    for (bool ended = false;
         !ended && pen->bound < pen->queue.count && pen->bound < TL_LAST_PLACE;) {
        tl_entry entry = pen->queue.items[pen->bound++];
        ended = entry.kind != TL_ENTRY_PAGE && !pen->is_atomic;
        if (pen->digest.size + entry.events.size > MAX_DIGEST)
            pen->checkpoint = 0;
        if (pen->checkpoint && !ended)
            tl_buffer_append(&pen->digest, entry.events.at, entry.events.size);
        entry.previous = ended && entry.kind != TL_ENTRY_ERASURE ? pen->checkpoint : 0;
        if (entry.previous)
            entry.events = tl_bytes_of(&pen->digest);
        tl_put_entry(&pen->volume, &entry);
    }
    pen->began = pen->fence + 1;
}

void tl_book_write_atomically(tl_book *book)
{
    book->pen.is_atomic = true;
}

/* With no volume, that is a mark. */
static void make_leaf(tl_book *book)
{
    tl_pen *pen = &book->pen;
    size_t left = pen->volume.size - pen->sent, capacity = tl_leaf_capacity(book->store->nats);
    tl_leaf leaf = {left > capacity ? TL_LEAF_PART : TL_LEAF_LAST, pen->writer,
                    .before = pen->part};
    uv_mutex_lock(&book->store->lock);
    leaf.spine = tl_book_spine_now(book);
    uv_mutex_unlock(&book->store->lock);
    if (left == 0)
        leaf.kind = TL_LEAF_MARK;
    else
        leaf.data = (tl_bytes){pen->volume.bytes + pen->sent, left > capacity ? capacity : left};
    if (leaf.kind == TL_LEAF_LAST) {
        tl_entry_kind ending = pen->queue.items[pen->bound - 1].kind;
        leaf.spine.exists = ending != TL_ENTRY_ERASURE;
        if (ending != TL_ENTRY_PAGE || pen->is_atomic)
            leaf.spine.chapter = pen->began;
    }
    tl_put_leaf(&pen->message, &leaf);
    pen->sent += leaf.data.size;
    pen->leaf = leaf;
    pen->leaf.data = (tl_bytes){0};
}

/* False if the book has nothing to send. */
static bool prepare(tl_book *book)
{
    tl_pen *pen = &book->pen;
    if (book->lost)
        return false;
    if (pen->message.size == 0 && pen->volume.size == 0)
        bind_volume(pen);
    if (pen->message.size == 0 && pen->volume.size > 0)
        make_leaf(book);
    return pen->message.size > 0;
}

static tl_news_list finish_volume(tl_pen *pen, uint64_t seq)
{
    tl_entry *entries = pen->queue.items;
    tl_news_list news = tl_news_in(entries, pen->bound, seq);
    tl_entry_kind ending = entries[pen->bound - 1].kind;
    if (ending != TL_ENTRY_PAGE) {
        pen->checkpoint = ending == TL_ENTRY_ERASURE ? 0 : tl_entry_at(seq, pen->bound - 1);
        tl_buffer_release(&pen->digest);
    }
    pen->queue.count -= pen->bound;
    memmove(entries, entries + pen->bound, pen->queue.count * sizeof *entries);
    pen->bound = pen->sent = 0;
    tl_buffer_release(&pen->volume);
    return news;
}

static void note_stored(tl_book *book, uint64_t seq)
{
    tl_pen *pen = &book->pen;
    pen->fence = seq;
    pen->written_at = tl_now();
    pen->behind_since = 0;
    pen->part = pen->leaf.kind == TL_LEAF_PART ? seq : 0;
    tl_buffer_release(&pen->message);
    tl_news_list news = {0};
    if (pen->leaf.kind == TL_LEAF_LAST) {
        pen->leaf.spine.newest = seq;
        news = finish_volume(pen, seq);
    }
    uv_mutex_lock(&book->store->lock);
    book->spine = pen->leaf.spine;
    tl_news_post(book, news);
    uv_mutex_unlock(&book->store->lock);
}

static tl_status note_refusal(tl_book *book, uint64_t last, tl_error *err)
{
    tl_pen *pen = &book->pen;
    if (last < pen->fence && !pen->behind_since)
        pen->behind_since = tl_now();
    if (last > pen->fence)
        tl_book_lose(book, "another node has claimed its journal");
    else if (tl_now() - pen->behind_since > PATIENCE)
        tl_book_lose(book, "NATS no longer has what it had acknowledged of its journal");
    else
        return tl_fail(err, TL_ERR_STORAGE, "NATS is behind what it has acknowledged");
    return TL_OK;
}

static void keep_busy_books(tl_jetstream *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->busy.count; i++) {
        tl_book *book = self->busy.items[i];
        book->pen.is_busy = prepare(book);
        if (book->pen.is_busy)
            self->busy.items[kept++] = book;
        else
            tl_book_let_go(book);
    }
    self->busy.count = kept;
}

static tl_status flush(tl_jetstream *self, tl_error *err)
{
    tl_status status = TL_OK;
    while (status == TL_OK && (keep_busy_books(self), self->busy.count > 0)) {
        tl_append *appends = TL_NEW(tl_append, self->busy.count);
        for (size_t i = 0; i < self->busy.count; i++) {
            const tl_book *book = self->busy.items[i];
            appends[i] = (tl_append){TL_STREAM_JOURNAL, book->subject, book->pen.fence,
                                     .data = tl_bytes_of(&book->pen.message)};
        }
        status = tl_courier_append(&self->courier, appends, self->busy.count, err);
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
static tl_status take_backlog(tl_jetstream *self, const tl_entry *part, tl_error *err)
{
    if (part->body.size == 0)
        return tl_backlog_write(self->nats, part, err);
    tl_book *book = tl_book_hold(self, part->name);
    if (!book)
        return TL_OK;
    tl_status status = flush(self, err);
    if (status == TL_OK && !book->lost)
        status = tl_backlog_write(self->nats, part, err);
    tl_book_let_go(book);
    return status;
}

static tl_status take(tl_jetstream *self, const tl_entry *entry, tl_error *err)
{
    if (entry->kind == TL_ENTRY_LEVEL)
        return tl_level_shelve(self, entry, err);
    if (entry->kind == TL_ENTRY_BACKLOG)
        return take_backlog(self, entry, err);
    tl_book *book = entry->kind == TL_ENTRY_NOTE ? NULL : tl_book_hold(self, entry->name);
    if (book) {
        TL_PUSH(book->pen.queue, *entry);
        make_busy(book);
    }
    return TL_OK;
}

/* Each room's entries are stored whole, if not all rooms' together. After a failure the scribe
 * comes again with the same entries first, so the work goes on from where it was. */
tl_status tl_books_write(tl_store *store, const tl_entry *entries, size_t count, tl_error *err)
{
    tl_jetstream *self = (tl_jetstream *)store;
    if (tl_jetstream_unpublished(store) > MAX_UNPUBLISHED)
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
void tl_books_mark(tl_jetstream *self, uint64_t after_quiet)
{
    tl_books due = {0};
    uv_mutex_lock(&self->writing);
    uv_mutex_lock(&self->lock);
    uint64_t now = tl_now();
    for (size_t i = 0; i < self->books.count; i++) {
        tl_book *book = self->books.items[i];
        bool is_urgent = book->needs_mark || tl_book_marks_are_stale(book);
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
