/* The bytes of a book. Each message is a leaf. What a room files between two round trips is a
 * volume, which takes as many leaves as its size needs and counts only once its last is there. */
#pragma once

#include "storage/jetstream/jetstream.h"
#include "storage/record_codec.h"

/* What every leaf says of its book, so that the last one is enough to go on from. Messages and
 * volumes go by their seq in the journal stream, a volume by that of its last leaf. */
typedef struct tl_room_log_state {
    uint64_t newest;    /* volume; in a last leaf, the one before its own */
    uint64_t chapter;   /* no message before this is needed to rebuild the room */
    bool exists;        /* the room has entries, and the last is no erasure */
    uint64_t published; /* the volumes up to here have their events in the event stream */
    tl_event_position delivered;
} tl_room_log_state;

/* These numbers are stored. */
typedef enum tl_fragment_kind {
    TL_FRAGMENT_EMPTY_CLAIM, /* claims an empty subject; the spine is on the shelf, if anywhere */
    TL_FRAGMENT_STATE_ONLY,  /* only a spine */
    TL_FRAGMENT_PARTIAL,
    TL_FRAGMENT_FINAL
} tl_fragment_kind;

typedef struct tl_fragment {
    tl_fragment_kind kind;
    uint64_t writer; /* random, so that two claims never write the same bytes */
    tl_room_log_state spine;
    uint64_t before; /* the volume's previous leaf, or 0 */
    tl_bytes data;
} tl_fragment;

enum { TL_MAX_FRAGMENT_HEADER = 128 };

size_t tl_fragment_capacity(tl_nats *nats); /* for `data` */
void tl_fragment_write(tl_buffer *out, const tl_fragment *leaf);

/* Here and below, what cannot be read is TL_ERR_NOT_FOUND, like what is missing. */
tl_status tl_fragment_read(const tl_nats_message *message, tl_fragment *out, tl_error *err);

/* An entry's id is its volume and its place in that. The highest place stands for the last. */
enum { TL_ENTRY_INDEX_BITS = 16, TL_LAST_ENTRY_INDEX = (1 << TL_ENTRY_INDEX_BITS) - 1 };

static inline tl_store_entry_id tl_entry_id_in_batch(uint64_t volume, size_t place)
{
    return volume ? (tl_store_entry_id)(volume << TL_ENTRY_INDEX_BITS | place) : 0;
}

/* A checkpoint may have a `previous`: that of the chapter before it, whose events it then repeats,
 * so that history is read by the chapter and not by the page. */
void tl_append_batch_write_entry(tl_buffer *out, const tl_store_entry *entry);

typedef struct tl_append_batch {
    uint64_t seq, previous;
    TL_ARRAY(uint64_t) leaves;        /* newest first */
    TL_ARRAY(tl_store_entry) entries; /* without a `name`; at least one */
    tl_buffer bytes;
} tl_append_batch;

/* reading.c: from the journal or the shelf. Release the volume in any case. `key` is the room's
 * escaped name. If another message stands where one of its leaves should, that is not found. */
tl_status tl_append_batch_fetch(tl_nats *nats, const char *key, uint64_t seq, tl_append_batch *out,
                                tl_error *err);
bool tl_append_batch_starts_segment(const tl_append_batch *volume);
void tl_append_batch_release(tl_append_batch *volume);

/* As a store's `read`, of an entry in this volume. Returns its place. */
size_t tl_append_batch_copy_entry(const tl_append_batch *volume, tl_store_entry_id id,
                                  const char *room, tl_read_depth depth, tl_buffer *memory,
                                  tl_store_entry *out);

/* The end of a book, as its subject has it. After a last message that cannot be read, the spine is
 * that of a room whose newest volume is missing, so the room can be deleted but not opened. */
#define TL_UNREADABLE_SEQ ((UINT64_C(1) << 46) - 1) /* that volume's seq, which no stream reaches  \
                                                     */

typedef struct tl_room_log_tail {
    uint64_t seq;  /* 0 if the subject is empty */
    bool is_blank; /* the subject has no spine */
    tl_room_log_state spine;
} tl_room_log_tail;

/* The second is a zero spine if the room is not on the shelf. */
tl_status tl_room_log_fetch_tail(tl_nats *nats, const char *key, tl_room_log_tail *out,
                                 tl_error *err);
tl_status tl_room_log_fetch_archived_state(tl_nats *nats, const char *key, tl_room_log_state *out,
                                           tl_error *err);
tl_status tl_room_log_fetch_state(tl_nats *nats, const char *key, tl_room_log_state *out,
                                  tl_error *err); /* either */

/* The keys of all books. The first `recent` are in the journal, and may be of deleted rooms; the
 * rest are only on the shelf. Release the list in any case. */
tl_status tl_room_log_list_keys(tl_nats *nats, tl_nats_keys *out, size_t *recent, tl_error *err);

tl_status tl_append_batch_read_entries(tl_append_batch *volume,
                                       tl_error *err); /* out of its `bytes` */

/* levels.c: appends a world file to an empty buffer. */
tl_status tl_archive_read_level(tl_nats *nats, int64_t number, tl_buffer *out, tl_error *err);

/* The subjects of the shelf. */
#define TL_ARCHIVE_ROOMS "rooms"
#define TL_ARCHIVE_BACKLOG "backlog"
#define TL_ARCHIVE_FRAGMENT "leaves.%" PRIu64
#define TL_ARCHIVE_DAMAGED "damaged.%s." /* of a room, and then a seq */

/* Of a leaf on the shelf: whose it is. Those that format 1 has shelved lack it. */
#define TL_ROOM_HEADER "Tripline-Room"
