/* The internals of the JetStream store: the room logs that this node has claimed. The journal
 * writer appends to them, the event publisher's thread publishes their events, and any thread may
 * query them. Each group of fields says which lock or thread guards it. */
#pragma once

#include "common/name_map.h"
#include "storage/jetstream/log_format.h"
#include <stdatomic.h>

/* The events of one journal batch, which are durable but not in the event stream yet. */
typedef struct tl_unpublished {
    struct tl_unpublished *next;
    uint64_t batch; /* the seq of the append batch that stored them */
    tl_incarnation incarnation;
    tl_bytes rest; /* the part of `bytes` that is still to be published */
    size_t size;
    uint8_t bytes[];
} tl_unpublished;

typedef TL_QUEUE(tl_unpublished) tl_unpublished_list;

/* The progress of appending to one log. The store's `write_lock` guards it. */
typedef struct tl_room_log_writer {
    uint64_t id;    /* the `writer_id` in its fragments */
    uint64_t fence; /* the seq of the log's last message, which the next append must name */
    uint64_t written_at;
    uint64_t behind_since; /* when NATS was first found to lack an acknowledged message, or 0 */
    bool is_busy;          /* the log is in the store's `busy` list */
    bool is_atomic;        /* each write is one append batch, even across checkpoints */

    TL_ARRAY(size_t) queue; /* indexes into the store's `entries` */
    size_t batched;         /* how many of the queued entries are encoded in `batch` */
    tl_buffer batch;
    size_t sent;           /* how many bytes of `batch` have been put into fragments */
    uint64_t batch_start;  /* no fragment of `batch` has a lower seq */
    uint64_t last_partial; /* the seq of the last stored fragment of `batch`, or 0 */
    tl_fragment fragment;  /* the fragment in flight, without its data */
    tl_buffer message;     /* that fragment encoded, until NATS acknowledges it */

    tl_store_entry_id checkpoint; /* the last checkpoint, or 0 if `segment_events` is incomplete */
    tl_buffer segment_events;     /* the events since then, for the next checkpoint to repeat */
} tl_room_log_writer;

/* The progress of publishing one log's events. The event publisher's thread owns it. */
typedef struct tl_room_publisher {
    uint64_t fence; /* the seq of the room's last message in the event stream */
    tl_event_position published, in_flight;
    tl_unpublished_list events;
    tl_buffer message;
    char seq_text[24];
} tl_room_publisher;

typedef struct tl_jetstream tl_jetstream;

struct tl_room_log {
    tl_jetstream *store;
    char *room, *subject, *event_subject;
    uint64_t claimed_at;
    atomic_bool is_lost;          /* never cleared */
    atomic_bool must_write_state; /* forces an early append, to learn if the log is lost */
    tl_room_log_writer writer;
    tl_room_publisher publisher;

    /* The store's `thread.lock` guards these. */
    size_t index; /* in the store's `logs` */
    int references;
    tl_room_log_state stored;
    tl_event_position delivered;
    tl_unpublished_list new_events; /* not yet taken by the event publisher */
    uint64_t oldest_unpublished;    /* the first batch with unpublished events, or 0 */
    uint64_t newest_with_events;    /* the last batch that was given to the publisher */
    bool is_publishing;             /* the log is in the store's `publishing` list */
};

typedef TL_ARRAY(tl_room_log *) tl_room_logs;

struct tl_jetstream {
    tl_store store;
    tl_nats *nats;
    uint64_t keepalive_interval; /* nanoseconds */
    tl_nats_pipeline publisher_pipeline;

    uv_mutex_t write_lock; /* guards this group; take it before `thread.lock` */
    tl_nats_pipeline pipeline;
    tl_store_entry *entries;     /* those of the current `write` */
    size_t accepted;             /* how many of them are queued or stored; kept after a failure */
    tl_room_logs busy;           /* the logs with something to append */
    int64_t archived_levels[16]; /* a cache of the hashes that are known to be in the archive */

    tl_thread thread; /* the event publisher; `thread.lock` guards this group */
    tl_name_map by_room;
    tl_room_logs logs, publishing;
    uint64_t unpublished_bytes;

    uv_mutex_t level_lock; /* guards this cache of the last level blob that was read */
    int64_t cached_level;
    tl_buffer cached_level_bytes;
};

/* Returns a new reference, or NULL if the room is not claimed. The last release frees the log. */
tl_room_log *tl_room_log_acquire(tl_jetstream *store, const char *room);
void tl_room_log_release(tl_room_log *log);
void tl_room_log_mark_lost(tl_room_log *log, const char *cause);
tl_room_log_state tl_room_log_current_state(tl_room_log *log);
bool tl_room_log_state_is_stale(const tl_room_log *log); /* needs `thread.lock` */

tl_status tl_jetstream_write(tl_store *store, tl_store_entry *entries, size_t count, tl_error *err);

/* Appends a state-only fragment to each log that is due a keepalive, or whose stored state is stale
 * and that has had no append for `quiet_time` nanoseconds. */
void tl_jetstream_write_states(tl_jetstream *store, uint64_t quiet_time);

void tl_publisher_run(void *store);
tl_status tl_publisher_load_cursor(tl_room_log *log, tl_error *err);
void tl_publisher_enqueue(tl_room_log *log, tl_unpublished_list events); /* needs `thread.lock` */

/* Adds the entry's events to the list, if it has any that should be published. */
void tl_unpublished_add(tl_unpublished_list *list, const tl_store_entry *entry, uint64_t batch);
void tl_unpublished_concat(tl_unpublished_list *list, tl_unpublished_list later);
size_t tl_unpublished_free(tl_unpublished_list *list); /* returns the bytes of events freed */

tl_status tl_archive_write_level(tl_jetstream *store, const tl_store_entry *level, tl_error *err);
tl_store *tl_room_reader_open(tl_store *store, const char *room);
