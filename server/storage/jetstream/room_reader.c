/* One book as a store that a room is recovered from. Recovery goes over the last chapter several
 * times, so that is kept; what lies before it is read once, for the history. */
#include "storage/jetstream/room_log.h"

#include <inttypes.h>

/* A takeover cannot wait for an hour of history. It always reads enough for the backends that were
 * listening and all that the webhook is owed, and more only while it has time to spare. */
#define SPARE_TIME (TL_SECOND / 2)
enum { SURE_HISTORY_MS = 60000 };

#define REMEDY "; restore the room from a backup, or delete it"

typedef struct excerpt {
    tl_store store;
    tl_jetstream *whole;
    const char *room;
    tl_store_entry_id newest;
    uint64_t deadline;

    TL_ARRAY(tl_append_batch) chapter; /* newest first */
    bool has_chapter;                  /* all of it */
    tl_append_batch past;
    int64_t newest_time, oldest_time;
    uint64_t oldest_seq, delivered; /* of events; the second is the highest without a webhook */
} excerpt;

static tl_store_entry_id newest(tl_store *store, const char *room)
{
    (void)room;
    return ((excerpt *)store)->newest;
}

static int compare_seqs(const void *seq, const void *volume)
{
    uint64_t wanted = *(const uint64_t *)seq, found = ((const tl_append_batch *)volume)->seq;
    return (wanted < found) - (wanted > found);
}

static const tl_append_batch *at_hand(const excerpt *self, uint64_t seq)
{
    if (self->past.seq == seq)
        return &self->past;
    return self->chapter.count == 0 ? NULL
                                    : bsearch(&seq, self->chapter.items, self->chapter.count,
                                              sizeof(tl_append_batch), compare_seqs);
}

/* The next mark finds out whether `tripline restore` has claimed the room since. */
static tl_status refuse(excerpt *self, uint64_t seq, tl_error *err)
{
    tl_room_log *book = tl_room_log_acquire(self->whole, self->room);
    if (book) {
        book->needs_mark = true;
        tl_room_log_release(book);
    }
    if (seq == TL_UNREADABLE_SEQ)
        return tl_fail(err, TL_ERR_STORAGE, "the end of its journal cannot be read" REMEDY);
    return tl_fail(err, TL_ERR_STORAGE, "message %" PRIu64 " of its journal is missing" REMEDY,
                   seq);
}

static tl_status fetch(excerpt *self, uint64_t seq, tl_error *err)
{
    if (self->has_chapter && self->newest_time - self->oldest_time > SURE_HISTORY_MS &&
        self->oldest_seq <= self->delivered && tl_now() > self->deadline)
        return TL_OK;
    tl_append_batch volume;
    tl_status status = tl_append_batch_fetch(self->whole->nats, tl_nats_escape(self->room).text,
                                             seq, &volume, err);
    if (status != TL_OK) {
        tl_append_batch_release(&volume);
        if (status != TL_ERR_NOT_FOUND)
            return status;
        return self->has_chapter ? TL_OK : refuse(self, seq, err);
    }
    self->oldest_time = volume.entries.items[0].time;
    self->oldest_seq = volume.entries.items[0].seq;
    if (self->chapter.count == 0)
        self->newest_time = self->oldest_time;
    if (self->has_chapter) {
        tl_append_batch_release(&self->past);
        self->past = volume;
    } else {
        self->has_chapter = tl_append_batch_starts_segment(&volume);
        TL_PUSH(self->chapter, volume);
    }
    return TL_OK;
}

static tl_status read_entry(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                            tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    excerpt *self = (excerpt *)store;
    uint64_t seq = (uint64_t)id >> TL_ENTRY_INDEX_BITS;
    *out = (tl_store_entry){0};
    tl_status status = at_hand(self, seq) ? TL_OK : fetch(self, seq, err);
    const tl_append_batch *volume = at_hand(self, seq);
    if (!volume)
        return status;
    tl_append_batch_copy_entry(volume, id, self->room, depth, memory, out);
    return TL_OK;
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    return tl_archive_read_level_cached(((excerpt *)store)->whole, level, out, err);
}

static void close_excerpt(tl_store *store)
{
    excerpt *self = (excerpt *)store;
    for (size_t i = 0; i < self->chapter.count; i++)
        tl_append_batch_release(&self->chapter.items[i]);
    free(self->chapter.items);
    tl_append_batch_release(&self->past);
    free(self);
}

tl_store *tl_room_reader_open(tl_store *store, const char *room)
{
    static const tl_store_methods methods = {
        .newest = newest, .read = read_entry, .read_level = read_level, .close = close_excerpt};
    excerpt *self = TL_NEW(excerpt, 1);
    *self = (excerpt){{.methods = &methods}, (tl_jetstream *)store, .room = room};
    tl_room_log *book = tl_room_log_acquire(self->whole, room);
    if (book) {
        uv_mutex_lock(&self->whole->lock);
        self->newest =
            book->spine.exists ? tl_entry_id_in_batch(book->spine.newest, TL_LAST_ENTRY_INDEX) : 0;
        self->delivered = self->whole->nats->config->webhook ? book->delivered.seq : UINT64_MAX;
        uv_mutex_unlock(&self->whole->lock);
        self->deadline = book->claimed_at + SPARE_TIME;
        tl_room_log_release(book);
    }
    return &self->store;
}
