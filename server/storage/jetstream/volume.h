/* The bytes of a book. Each message is a leaf. What a room files between two round trips is a
 * volume, which takes as many leaves as its size needs and counts only once its last is there. */
#pragma once

#include "storage/coding.h"
#include "storage/jetstream/jetstream.h"

/* What every leaf says of its book, so that the last one is enough to go on from. Messages and
 * volumes go by their seq in the journal stream, a volume by that of its last leaf. */
typedef struct tl_spine {
    uint64_t newest;    /* volume; in a last leaf, the one before its own */
    uint64_t chapter;   /* no message before this is needed to rebuild the room */
    bool exists;        /* the room has entries, and the last is no erasure */
    uint64_t published; /* the volumes up to here have their events in the event stream */
    tl_cursor_mark delivered;
} tl_spine;

/* These numbers are stored. */
typedef enum tl_leaf_kind {
    TL_LEAF_BLANK, /* claims an empty subject; the spine is on the shelf, if anywhere */
    TL_LEAF_MARK,  /* only a spine */
    TL_LEAF_PART,
    TL_LEAF_LAST
} tl_leaf_kind;

typedef struct tl_leaf {
    tl_leaf_kind kind;
    uint64_t writer; /* random, so that two claims never write the same bytes */
    tl_spine spine;
    uint64_t before; /* the volume's previous leaf, or 0 */
    tl_bytes data;
} tl_leaf;

enum { TL_MAX_LEAF_HEAD = 128 };

size_t tl_leaf_capacity(tl_nats *nats); /* for `data` */
void tl_put_leaf(tl_buffer *out, const tl_leaf *leaf);

/* Here and below, what cannot be read is TL_ERR_NOT_FOUND, like what is missing. */
tl_status tl_leaf_read(const tl_message *message, tl_leaf *out, tl_error *err);

/* An entry's id is its volume and its place in that. The highest place stands for the last. */
enum { TL_PLACE_BITS = 16, TL_LAST_PLACE = (1 << TL_PLACE_BITS) - 1 };

static inline tl_entry_id tl_entry_at(uint64_t volume, size_t place)
{
    return volume ? (tl_entry_id)(volume << TL_PLACE_BITS | place) : 0;
}

/* A checkpoint may have a `previous`: that of the chapter before it, whose events it then repeats,
 * so that history is read by the chapter and not by the page. */
void tl_put_entry(tl_buffer *out, const tl_entry *entry);

typedef struct tl_volume {
    uint64_t seq, previous;
    TL_ARRAY(uint64_t) leaves;  /* newest first */
    TL_ARRAY(tl_entry) entries; /* without a `name`; at least one */
    tl_buffer bytes;
} tl_volume;

/* reading.c: from the journal or the shelf. Release the volume in any case. `key` is the room's
 * escaped name. If another message stands where one of its leaves should, that is not found. */
tl_status tl_volume_fetch(tl_nats *nats, const char *key, uint64_t seq, tl_volume *out,
                          tl_error *err);
bool tl_volume_begins_chapter(const tl_volume *volume);
void tl_volume_release(tl_volume *volume);

/* As a store's `read`, of an entry in this volume. Returns its place. */
size_t tl_volume_copy_entry(const tl_volume *volume, tl_entry_id id, const char *room,
                            tl_depth depth, tl_buffer *memory, tl_entry *out);

/* The end of a book, as its subject has it. After a last message that cannot be read, the spine is
 * that of a room whose newest volume is missing, so the room can be deleted but not opened. */
#define TL_UNREADABLE ((UINT64_C(1) << 46) - 1) /* that volume's seq, which no stream reaches */

typedef struct tl_tail {
    uint64_t seq;  /* 0 if the subject is empty */
    bool is_blank; /* the subject has no spine */
    tl_spine spine;
} tl_tail;

/* The second is a zero spine if the room is not on the shelf. */
tl_status tl_tail_fetch(tl_nats *nats, const char *key, tl_tail *out, tl_error *err);
tl_status tl_shelved_spine(tl_nats *nats, const char *key, tl_spine *out, tl_error *err);
tl_status tl_spine_fetch(tl_nats *nats, const char *key, tl_spine *out, tl_error *err); /* either */

/* The keys of all books. The first `recent` are in the journal, and may be of deleted rooms; the
 * rest are only on the shelf. Release the list in any case. */
tl_status tl_books_list(tl_nats *nats, tl_keys *out, size_t *recent, tl_error *err);

tl_status tl_take_entries(tl_volume *volume, tl_error *err); /* out of its `bytes` */

/* levels.c: appends a world file to an empty buffer. */
tl_status tl_level_unshelve(tl_nats *nats, int64_t number, tl_buffer *out, tl_error *err);

/* The subjects of the shelf. */
#define TL_SHELF_ROOMS "rooms"
#define TL_SHELF_BACKLOG "backlog"
#define TL_SHELF_LEAF "leaves.%" PRIu64
#define TL_SHELF_DAMAGED "damaged.%s." /* of a room, and then a seq */

/* Of a leaf on the shelf: whose it is. Those that format 1 has shelved lack it. */
#define TL_ROOM_HEADER "Tripline-Room"
