/* The interface of a store, which keeps each room's journal as a sequence of entries and does not
 * interpret them. sqlite/ implements it for --data and jetstream/ for --nats. A checkpoint and the
 * journal batches after it form a segment, and old history is dropped a whole segment at a time.
 * Any thread may call a store, and a call may block. */
#pragma once

#include "common/bytes.h"
#include "common/clock.h"

/* On disk: never renumber these. The kinds up to TOMBSTONE form the journal of the room `name`. */
typedef enum tl_store_entry_kind {
    TL_ENTRY_BATCH,            /* the inputs and events of whole ticks; see journal.h */
    TL_ENTRY_CHECKPOINT,       /* the room's whole state */
    TL_ENTRY_FINAL_CHECKPOINT, /* the checkpoint of a clean close, after everyone has left */
    TL_ENTRY_TOMBSTONE,        /* the room is deleted; the next room of that name is a new one */
    TL_ENTRY_LEVEL,            /* a parsed world file, kept while a checkpoint refers to it */
    TL_ENTRY_METADATA,         /* sets the metadata key `name` to `body`, until `time` */

    /* One range of undelivered webhook events of the deleted room `name`, identified by
     * `incarnation` and `seq`. It outlives the tombstone. An empty `body` removes it. */
    TL_ENTRY_WEBHOOK_BACKLOG
} tl_store_entry_kind;

#define TL_NEVER_EXPIRES INT64_MAX

typedef int64_t tl_store_entry_id; /* increases across all rooms; 0 means no entry */

/* A random id in hex. A room gets a new one whenever its event seqs could otherwise repeat. */
typedef char tl_incarnation[17];
void tl_incarnation_copy(tl_incarnation to, const char *from); /* truncates a longer text */

typedef struct tl_store_entry {
    tl_store_entry_kind kind;
    const char *name;
    int64_t time;          /* milliseconds: wall time for metadata, otherwise the journal clock */
    uint64_t tick, seq;    /* the room's latest tick and event number at the end of the entry */
    int64_t level_hash;    /* of a TL_ENTRY_LEVEL, or of the level that a checkpoint uses */
    tl_bytes events, body; /* `events` holds encoded tl_stored_events; `body` depends on `kind` */
    tl_store_entry_id previous; /* the room's entry before this one; set by the store */
    tl_incarnation incarnation; /* of a batch's events; if empty, they are not published */
    bool is_committed;          /* set by the store's `write` */
} tl_store_entry;

typedef struct tl_event_position {
    tl_incarnation incarnation; /* empty for the position before all events */
    uint64_t seq;
} tl_event_position;

typedef enum tl_read_depth { TL_READ_HEADER, TL_READ_EVENTS, TL_READ_ALL } tl_read_depth;

typedef struct tl_store tl_store;
typedef void tl_store_entry_visitor(void *context, const tl_store_entry *entry);

/* Every failure is TL_ERR_STORAGE. A visitor must not call the store. */
typedef struct tl_store_methods {
    tl_store_entry_id (*newest)(tl_store *store, const char *room); /* 0 if it is not stored */
    void (*list_rooms)(tl_store *store, tl_strings *out);           /* appends their names */

    /* Visits the metadata whose key has this prefix. NULL in a cluster's store, which has none. */
    tl_status (*each_metadata)(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err);

    /* Visits the `body` of each TL_ENTRY_WEBHOOK_BACKLOG, in no order: those of `room`, or of all
     * rooms if it is NULL. The SQLite store ignores `room`. */
    tl_status (*each_backlog)(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err);

    /* The entry borrows from `memory`. Its `name` is NULL if the entry has been trimmed. */
    tl_status (*read)(tl_store *store, tl_store_entry_id id, tl_read_depth depth, tl_buffer *memory,
                      tl_store_entry *out, tl_error *err);
    tl_status (*read_level)(tl_store *store, int64_t level, tl_buffer *out, tl_error *err);

    /* The store changes nothing on disk before this call. */
    tl_status (*begin_writing)(tl_store *store, tl_error *err);

    /* Stores the entries in order. A room's first entry must be a checkpoint. After TL_OK, each
     * entry with `is_committed` is durable, and any other is lost: another node has taken its room.
     * After a failure, call it again with the same entries, optionally followed by new ones. */
    tl_status (*write)(tl_store *store, tl_store_entry *entries, size_t count, tl_error *err);

    /* Drops the metadata that has expired by `now`, and some of the segments that ended by `before`
     * or belong to deleted rooms. Returns true if there may be more to drop. */
    bool (*trim)(tl_store *store, int64_t before, int64_t now);
    void (*close)(tl_store *store);

    /* Optional. Opens a temporary store of one room, from which recovery then reads. */
    tl_store *(*open_room_reader)(tl_store *store, const char *room);

    /* Optional. Moves a snapshot's view of a room to the present, after entries were trimmed. */
    tl_status (*refresh_room)(tl_store *store, const char *room, tl_error *err);
} tl_store_methods;

/* The journal clock continues from the time of the last entry and ignores the system clock, so a
 * jump in system time cannot make entries look old. It stands still while no server runs. */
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

/* Each implementation's struct starts with this one. */
struct tl_store {
    const tl_store_methods *methods;
    const char *medium;           /* names the store in log lines, such as "the disk" */
    uint32_t max_segment_batches; /* a longer segment is slow to read; 0 means no such limit */
    size_t max_backlog_part_bytes;
    tl_journal_clock clock; /* in a cluster, a recovered room has its own clock instead */

    /* The entries up to this id came from a backup. Clients may have seen events that the backup
     * lacks, so a room with no newer entry must start a new incarnation. */
    tl_store_entry_id last_copied_entry;
};

int64_t tl_store_entry_checksum(const tl_store_entry *entry); /* SipHash-2-4 of the stored fields */

/* Copies the entry's name and bytes into `memory`, which is cleared first, and points the entry at
 * the copies. `events.at` is then the start of that memory. */
void tl_store_entry_copy_into(tl_store_entry *entry, tl_buffer *memory);

/* A list that owns copies of its entries' names and bytes. */
typedef TL_ARRAY(tl_store_entry) tl_store_entries;
void tl_store_entries_truncate(tl_store_entries *list, size_t count); /* frees the rest */

int64_t tl_wall_time_ms(void); /* milliseconds since 1970, by the system clock */
