/* A place that keeps each room's entries in order, and says when they are safe. It does not look
 * into them. Any thread may call it, and a call may block. */
#pragma once

#include "common/clock.h"
#include "common/memory.h"

typedef struct tl_bytes {
    const uint8_t *at;
    size_t size;
} tl_bytes;

static inline tl_bytes tl_bytes_of(const tl_buffer *buffer)
{
    return (tl_bytes){buffer->bytes, buffer->size};
}

/* These numbers are stored. A checkpoint and the pages after it are a chapter. */
typedef enum tl_store_entry_kind {
    /* Of the room `name`. */
    TL_ENTRY_BATCH,      /* whole ticks: what the world was given, and the events that it made */
    TL_ENTRY_CHECKPOINT, /* the room's whole state */
    TL_ENTRY_FINAL_CHECKPOINT, /* a checkpoint of a room that everyone has left in good order */
    TL_ENTRY_TOMBSTONE,        /* the room is no more, and the next of its name is a new one */

    /* Of no room. */
    TL_ENTRY_LEVEL, /* the world file with the number `level`; kept while a checkpoint needs it */
    TL_ENTRY_METADATA, /* replaces the note of its `name`, and is kept until its `time` */

    /* A part of what the webhook has yet to post of the deleted room `name`. Its `incarnation` and
     * `seq` identify it. It outlasts the erasure, until one without a `body` removes it. */
    TL_ENTRY_WEBHOOK_BACKLOG
} tl_store_entry_kind;

#define TL_NEVER_EXPIRES INT64_MAX

/* The names of notes, or how they begin. */
#define TL_USED_TOKEN_KEY "spent "       /* and a used token's id, in hex */
#define TL_WEBHOOK_CURSOR_KEY "webhook " /* and a room's name: the incarnation and seq delivered   \
                                          */
#define TL_LAST_COPIED_KEY "copied"      /* the id up to which entries came from a copy */

/* The `time` of a used token's note, from its `exp` in seconds. */
static inline int64_t tl_used_token_expiry_ms(double seconds)
{
    return seconds < 0x1p53 ? (int64_t)(seconds * 1000 + 1) : TL_NEVER_EXPIRES;
}

/* The store keeps this note itself. It has the `time`s of the notes that are gone:
 * tl_expiry_ranges. */
#define TL_EXPIRED_RANGES_KEY "expired"

typedef int64_t tl_store_entry_id; /* rises with each entry of any room; 0 is none */

typedef struct tl_store_entry {
    tl_store_entry_kind kind;
    const char *name;
    int64_t
        time; /* milliseconds: of tl_wall_time_ms in a note, otherwise of tl_journal_clock_now */
    uint64_t tick, seq; /* the room's newest, as of the entry's end */
    int64_t level;      /* of a checkpoint: the world file that its state rests on */
    tl_bytes events, body;
    tl_store_entry_id previous; /* the room's entry before this one; the store sets it */

    /* Of a page's events, for a store that publishes them; empty if it should not. It need not be
     * kept. */
    char incarnation[17];
} tl_store_entry;

/* A place among a room's events. */
typedef struct tl_event_position {
    char incarnation[17]; /* empty: before all */
    uint64_t seq;
} tl_event_position;

typedef enum tl_read_depth { TL_READ_HEADER, TL_READ_EVENTS, TL_READ_ALL } tl_read_depth;

typedef struct tl_store tl_store;
typedef void tl_room_visitor(void *context, const char *room);
typedef void tl_store_entry_visitor(void *context, const tl_store_entry *note);

/* Every failure is TL_ERR_STORAGE. A visitor must not call the store. */
typedef struct tl_store_methods {
    tl_store_entry_id (*newest)(tl_store *store, const char *room); /* NULL: of any room */
    void (*each_room)(tl_store *store, tl_room_visitor *visit, void *context);
    tl_status (*each_metadata)(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err);

    /* Visits the `body` of each part, in no order. A store that servers share needs a `room`; any
     * other needs NULL, and visits those of all rooms. */
    tl_status (*each_backlog)(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err);

    /* The entry borrows from `memory`. Its `name` is NULL if it has been forgotten. */
    tl_status (*read)(tl_store *store, tl_store_entry_id id, tl_read_depth depth, tl_buffer *memory,
                      tl_store_entry *out, tl_error *err);
    tl_status (*read_level)(tl_store *store, int64_t level, tl_buffer *out, tl_error *err);

    /* Until this has been called, nothing that is stored has been touched. */
    tl_status (*begin_writing)(tl_store *store, tl_error *err);

    /* All of them durably, or none. A room's first entry is a checkpoint. */
    tl_status (*write)(tl_store *store, const tl_store_entry *entries, size_t count, tl_error *err);

    /* Forgets the notes that have expired by `now`, and some of the chapters that ended by `before`
     * or were erased. True if there may be more to forget. */
    bool (*trim)(tl_store *store, int64_t before, int64_t now);

    void (*close)(tl_store *store);

    /* Optional. Then a room is recovered from this store of that room alone, which is closed
     * afterwards, and the store itself need not `read`. */
    tl_store *(*open_room_reader)(tl_store *store, const char *room);

    /* Optional, for a snapshot that entries can be trimmed from: moves a room on to the present. */
    tl_status (*refresh_room)(tl_store *store, const char *room, tl_error *err);
} tl_store_methods;

/* The clock of the journal. It goes on from the last entry's time and never follows the system's
 * clock, so a step of that cannot make entries old. Time in which no server runs does not count. */
typedef struct tl_journal_clock {
    int64_t offset; /* from tl_now, in milliseconds */
} tl_journal_clock;

static inline int64_t tl_journal_clock_now(tl_journal_clock clock)
{
    return (int64_t)(tl_now() / TL_MILLISECOND) + clock.offset;
}

static inline tl_journal_clock tl_journal_clock_starting_at(int64_t time)
{
    return (tl_journal_clock){time - tl_journal_clock_now((tl_journal_clock){0})};
}

/* The first member of a store's own record. */
struct tl_store {
    const tl_store_methods *methods;
    const char *medium;           /* for messages: "the disk" */
    uint32_t max_segment_batches; /* past which reading a chapter takes long; 0 if there is no such
                                     number */
    bool is_copy;                 /* such as a backup: more may have been announced than it holds */
    tl_journal_clock clock; /* where there are excerpts, only for new rooms: each has its own */
    size_t max_backlog_part_bytes; /* bytes in the `body` of one part */
};

typedef enum tl_store_mode {
    TL_STORE_EXCLUSIVE, /* alone; the folder is made if it is missing */
    TL_STORE_READ_ONLY  /* as it is now, even while a server goes on with it */
} tl_store_mode;

/* The store of --data. It checks all that is in the folder, and a refusal leaves that untouched. */
tl_status tl_sqlite_store_open(const char *folder, tl_store_mode use, tl_store **out,
                               tl_error *err);

int64_t tl_store_entry_checksum(const tl_store_entry *entry); /* SipHash-2-4 of all its fields */

/* Makes the entry borrow from `memory` alone, whose contents are replaced. */
void tl_store_entry_copy_into(tl_store_entry *entry, tl_buffer *memory);

int64_t tl_wall_time_ms(void); /* milliseconds since 1970, by the system's clock */
