/* A temporary store that reads one claimed room for recovery. It caches the last segment, which
 * recovery reads several times. Earlier append batches are read once, for the event history. */
#include "storage/jetstream/room_log.h"

/* A takeover cannot wait for the whole history to load. The reader always fetches MIN_HISTORY_MS,
 * for the backends that were connected, and every event that the webhook has not delivered. It
 * fetches older history only until READ_TIME_LIMIT after the claim. */
#define READ_TIME_LIMIT (TL_SECOND / 2)
enum { MIN_HISTORY_MS = 60000 };

#define REMEDY "; restore the room from a backup, or delete it"

typedef struct room_reader {
    tl_store store;
    tl_jetstream *jetstream;
    const char *room;
    tl_store_entry_id newest;
    uint64_t deadline;
    TL_ARRAY(tl_append_batch) segment; /* newest first */
    bool has_whole_segment;
    tl_append_batch older; /* the last batch read from before the segment */
    int64_t newest_time, oldest_time;
    uint64_t oldest_seq;    /* the event number of the oldest entry read */
    uint64_t delivered_seq; /* the webhook's cursor, or UINT64_MAX without a webhook */
} room_reader;

static tl_store_entry_id newest(tl_store *store, const char *room)
{
    (void)room;
    return ((room_reader *)store)->newest;
}

static int compare_descending(const void *seq, const void *batch)
{
    uint64_t wanted = *(const uint64_t *)seq, found = ((const tl_append_batch *)batch)->seq;
    return (wanted < found) - (wanted > found);
}

static const tl_append_batch *find_cached(const room_reader *self, uint64_t seq)
{
    if (self->older.seq == seq)
        return &self->older;
    return self->segment.count == 0 ? NULL
                                    : bsearch(&seq, self->segment.items, self->segment.count,
                                              sizeof(tl_append_batch), compare_descending);
}

/* Also forces an append, to learn whether `tripline restore` has claimed the room meanwhile. */
static tl_status fail_as_damaged(room_reader *self, uint64_t seq, tl_error *err)
{
    tl_room_log *log = tl_room_log_acquire(self->jetstream, self->room);
    if (log) {
        log->must_write_state = true;
        tl_room_log_release(log);
    }
    if (seq == TL_UNREADABLE_SEQ)
        return tl_fail(err, TL_ERR_STORAGE, "the end of its journal cannot be read" REMEDY);
    return tl_fail(err, TL_ERR_STORAGE, "message %" PRIu64 " of its journal is missing" REMEDY,
                   seq);
}

/* Caches the batch. If the history has ended or time is up, it caches nothing but returns TL_OK. */
static tl_status fetch_batch(room_reader *self, uint64_t seq, tl_error *err)
{
    if (self->has_whole_segment && self->newest_time - self->oldest_time > MIN_HISTORY_MS &&
        self->oldest_seq <= self->delivered_seq && tl_now() > self->deadline)
        return TL_OK;
    tl_nats_escaped escaped = tl_nats_escape(self->room);
    tl_append_batch batch;
    tl_status status = tl_append_batch_fetch(self->jetstream->nats, escaped.text, seq, &batch, err);
    if (status != TL_OK) {
        tl_append_batch_release(&batch);
        if (status != TL_ERR_NOT_FOUND)
            return status;
        return self->has_whole_segment ? TL_OK : fail_as_damaged(self, seq, err);
    }
    self->oldest_time = batch.entries.items[0].time;
    self->oldest_seq = batch.entries.items[0].seq;
    if (self->segment.count == 0)
        self->newest_time = self->oldest_time;
    if (self->has_whole_segment) {
        tl_append_batch_release(&self->older);
        self->older = batch;
    } else {
        self->has_whole_segment = tl_append_batch_starts_segment(&batch);
        TL_PUSH(self->segment, batch);
    }
    return TL_OK;
}

static tl_status read_entry(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                            tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    room_reader *self = (room_reader *)store;
    uint64_t seq = (uint64_t)id >> TL_ENTRY_INDEX_BITS;
    *out = (tl_store_entry){0};
    tl_status status = find_cached(self, seq) ? TL_OK : fetch_batch(self, seq, err);
    const tl_append_batch *batch = find_cached(self, seq);
    if (batch)
        tl_append_batch_copy_entry(batch, id, self->room, depth, memory, out);
    return status;
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    tl_jetstream *jetstream = ((room_reader *)store)->jetstream;
    tl_buffer *cached = &jetstream->cached_level_bytes;
    tl_status status = TL_OK;
    uv_mutex_lock(&jetstream->level_lock);
    if (jetstream->cached_level != level || cached->size == 0) {
        jetstream->cached_level = level;
        tl_buffer_release(cached);
        status = tl_archive_read_level(jetstream->nats, level, cached, err);
    }
    if (status != TL_OK)
        tl_buffer_release(cached);
    tl_buffer_clear(out);
    tl_buffer_append(out, cached->bytes, cached->size);
    uv_mutex_unlock(&jetstream->level_lock);
    return status;
}

static void close_reader(tl_store *store)
{
    room_reader *self = (room_reader *)store;
    TL_EACH (batch, self->segment)
        tl_append_batch_release(batch);
    free(self->segment.items);
    tl_append_batch_release(&self->older);
    free(self);
}

tl_store *tl_room_reader_open(tl_store *store, const char *room)
{
    static const tl_store_methods methods = {
        .newest = newest, .read = read_entry, .read_level = read_level, .close = close_reader};
    room_reader *self = TL_NEW(room_reader, 1);
    *self = (room_reader){{.methods = &methods}, (tl_jetstream *)store, .room = room};
    tl_room_log *log = tl_room_log_acquire(self->jetstream, room);
    if (log) {
        tl_room_log_state state = tl_room_log_current_state(log);
        bool has_webhook = self->jetstream->nats->config->webhook;
        self->newest =
            tl_entry_id_in_batch(state.exists ? state.last_batch : 0, TL_LAST_ENTRY_INDEX);
        self->delivered_seq = has_webhook ? state.delivered.seq : UINT64_MAX;
        self->deadline = log->claimed_at + READ_TIME_LIMIT;
        tl_room_log_release(log);
    }
    return &self->store;
}
