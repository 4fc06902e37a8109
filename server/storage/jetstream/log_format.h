/* How a room log is stored in NATS, and the blocking calls that read one. No shared state.
 *
 * The entries that a room writes together form an append batch, called just "batch" here; a journal
 * batch is one such entry. NATS limits a message's size, so a batch is split into fragments of one
 * message each, and counts only once its final fragment is stored. A fragment is identified by its
 * seq in the journal stream, and a batch by the seq of its final fragment. Each points to the one
 * before it, so a log is read backwards. Unreadable data is TL_ERR_NOT_FOUND, like missing data. */
#pragma once

#include "storage/jetstream/jetstream.h"
#include "storage/record_codec.h"
#include <inttypes.h>

/* Every fragment carries this, so that the last message is enough to continue a log. */
typedef struct tl_room_log_state {
    uint64_t last_batch;         /* the newest complete batch, excluding this fragment's */
    uint64_t segment_start;      /* rebuilding the room needs no message before this seq */
    bool exists;                 /* the room has entries, and the last is not a tombstone */
    uint64_t published_through;  /* the events of the batches up to this one are published */
    tl_event_position delivered; /* the webhook's cursor */
} tl_room_log_state;

/* These values are stored in NATS: never renumber them. */
typedef enum tl_fragment_kind {
    TL_FRAGMENT_EMPTY_CLAIM, /* claims an empty subject; any state is in the archive */
    TL_FRAGMENT_STATE_ONLY,  /* a claim, a keepalive or an update of the state */
    TL_FRAGMENT_PARTIAL,
    TL_FRAGMENT_FINAL
} tl_fragment_kind;

typedef struct tl_fragment {
    tl_fragment_kind kind;
    uint64_t writer_id; /* random, so that two claims never write the same bytes */
    tl_room_log_state state;
    uint64_t previous; /* the batch's fragment before this one, or 0 */
    tl_bytes data;
} tl_fragment;

size_t tl_fragment_capacity(tl_nats *nats); /* the most bytes of `data` */
void tl_fragment_write(tl_buffer *out, const tl_fragment *fragment);
tl_status tl_fragment_read(const tl_nats_message *message, tl_fragment *out, tl_error *err);

/* An entry's id packs its batch's seq and its index. TL_LAST_ENTRY_INDEX selects the last entry. */
enum { TL_ENTRY_INDEX_BITS = 16, TL_LAST_ENTRY_INDEX = (1 << TL_ENTRY_INDEX_BITS) - 1 };

static inline tl_store_entry_id tl_entry_id_in_batch(uint64_t batch, size_t index)
{
    return batch ? (tl_store_entry_id)(batch << TL_ENTRY_INDEX_BITS | index) : 0;
}

typedef struct tl_append_batch {
    uint64_t seq, previous;
    TL_ARRAY(uint64_t) fragments;     /* newest first */
    TL_ARRAY(tl_store_entry) entries; /* at least one; they have no `name`, and borrow `bytes` */
    tl_buffer bytes;
} tl_append_batch;

/* A checkpoint's `previous` may point straight to the checkpoint before it. It then repeats the
 * events in between, so that reading history takes one round trip for a whole segment. */
void tl_append_batch_write_entry(tl_buffer *out, const tl_store_entry *entry);
tl_status tl_append_batch_read_entries(tl_append_batch *batch, tl_error *err); /* from `bytes` */

/* Reads a batch from the journal or the archive. Release `out` even after a failure. */
tl_status tl_append_batch_fetch(tl_nats *nats, const char *escaped_room, uint64_t seq,
                                tl_append_batch *out, tl_error *err);
bool tl_append_batch_starts_segment(const tl_append_batch *batch);
void tl_append_batch_release(tl_append_batch *batch);

/* Implements a store's `read` for an entry of this batch, and returns the entry's index. */
size_t tl_append_batch_copy_entry(const tl_append_batch *batch, tl_store_entry_id id,
                                  const char *room, tl_read_depth depth, tl_buffer *memory,
                                  tl_store_entry *out);

/* If a log's last message is unreadable, its `last_batch` is set to this impossibly high seq, so
 * that the room can be deleted but not opened. */
#define TL_UNREADABLE_SEQ ((UINT64_C(1) << 46) - 1)

typedef struct tl_room_log_tail {
    uint64_t seq;  /* of the last message, or 0 if there is none */
    bool is_empty; /* the subject has no state, so `state` is zero */
    tl_room_log_state state;
} tl_room_log_tail;

/* tl_room_log_fetch_tail reads only the journal stream, and tl_archive_read_state only the archive.
 * tl_room_log_fetch_state tries the journal stream, and falls back to the archive. */
tl_status tl_room_log_fetch_tail(tl_nats *nats, const char *escaped_room, tl_room_log_tail *out,
                                 tl_error *err);
tl_status tl_archive_read_state(tl_nats *nats, const char *escaped_room, tl_room_log_state *out,
                                tl_error *err);
tl_status tl_room_log_fetch_state(tl_nats *nats, const char *escaped_room, tl_room_log_state *out,
                                  tl_error *err);

/* Lists the escaped names of all rooms. The first `*in_journal` may be deleted rooms, and the rest
 * are only in the archive. Release `out` even after a failure. */
tl_status tl_room_log_list_rooms(tl_nats *nats, tl_strings *out, size_t *in_journal, tl_error *err);

/* The archive keeps only the last message of each subject. "leaves" holds the fragments. */
#define TL_ARCHIVE_SUBJECT(nats, ...) tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, __VA_ARGS__)
#define TL_ARCHIVE_ROOMS "rooms" /* then an escaped room name; holds that room's state */
#define TL_ARCHIVE_FRAGMENT "leaves.%" PRIu64
#define TL_ROOM_HEADER "Tripline-Room" /* names a fragment's room; absent in format 1 */

static inline tl_status tl_archive_get(tl_nats *nats, tl_nats_subject subject, tl_nats_message *out,
                                       tl_error *err)
{
    return tl_nats_get_last(nats, TL_STREAM_ARCHIVE, subject.text, out, err);
}

static inline tl_status tl_archive_put(tl_nats *nats, tl_nats_subject subject, tl_bytes data,
                                       tl_error *err)
{
    tl_nats_append_op append = {TL_STREAM_ARCHIVE, subject.text, TL_UNFENCED, .data = data};
    return tl_nats_append(nats, &append, err);
}

/* These implement a store's `read_level` and `each_backlog`. */
tl_status tl_archive_read_level(tl_nats *nats, int64_t hash, tl_buffer *out, tl_error *err);
tl_status tl_archive_read_backlog(tl_nats *nats, const char *room, tl_store_entry_visitor *visit,
                                  void *context, tl_error *err);
