/* The inside of the store: the books that this node has claimed. */
#pragma once

#include "common/log.h"
#include "common/name_map.h"
#include "storage/jetstream/log_format.h"
#include <stdatomic.h>

/* A page's events, between being durable and being in the event stream. */
typedef struct tl_unpublished {
    struct tl_unpublished *next;
    uint64_t volume;
    char incarnation[17];
    tl_bytes rest; /* of `bytes` */
    size_t size;
    uint8_t bytes[];
} tl_unpublished;

typedef struct tl_unpublished_list {
    tl_unpublished *first, *last;
} tl_unpublished_list;

/* Whoever holds the store's `writing` lock owns this. */
typedef struct tl_room_log_writer {
    uint64_t writer, fence, written_at;
    uint64_t behind_since; /* NATS has less than it has acknowledged; or 0 */
    bool is_busy;
    bool is_atomic; /* each write is one volume, whatever it holds */

    TL_ARRAY(tl_store_entry) queue; /* borrowed from the scribe */
    size_t bound;                   /* how many of those are in `volume` */
    tl_buffer volume;
    size_t sent;      /* of it */
    tl_fragment leaf; /* the last that was made, without its data */
    uint64_t part, began;
    tl_buffer message; /* that leaf, until it is known to be stored */

    tl_store_entry_id checkpoint; /* the newest, if `digest` has all events since; or 0 */
    tl_buffer digest;
} tl_room_log_writer;

/* The herald's thread owns this. */
typedef struct tl_room_publisher {
    uint64_t fence;
    tl_event_position told, telling;
    tl_unpublished_list news;
    tl_buffer message;
    char seq_text[24];
} tl_room_publisher;

typedef struct tl_jetstream tl_jetstream;

struct tl_room_log {
    tl_jetstream *store;
    char *room, *subject, *event_subject;
    uint64_t claimed_at;
    atomic_bool lost, needs_mark;
    tl_room_log_writer pen;
    tl_room_publisher voice;

    /* Under the store's lock. */
    size_t index;
    int holds;
    tl_room_log_state spine; /* as stored */
    tl_event_position delivered;
    tl_unpublished_list news;
    uint64_t oldest_news, newest_news; /* volumes; the first is 0 once all is published */
    bool is_called;                    /* it is among the herald's */
};

typedef TL_ARRAY(tl_room_log *) tl_room_logs;

struct tl_jetstream {
    tl_store store;
    tl_nats *nats;
    uint64_t keepalive; /* nanoseconds */

    uv_mutex_t writing; /* of the next four; taken before `lock` */
    tl_nats_pipeline courier;
    size_t taken; /* of the entries of a write that has failed */
    tl_room_logs busy;
    int64_t stored_levels[16]; /* the last few */

    uv_thread_t herald;
    tl_nats_pipeline heralds_courier;

    uv_mutex_t lock; /* of all below */
    tl_name_map by_room;
    tl_room_logs books, called;
    uv_cond_t news_came;
    uint64_t unpublished;
    bool stopping;

    uv_mutex_t level_lock; /* of the one that was read last, which the next room will want too */
    int64_t level;
    tl_buffer level_bytes;
};

/* books.c. A book that is held stays in memory. Those that say so need the store's lock. */
tl_room_log *tl_room_log_acquire(tl_jetstream *store, const char *room); /* or NULL */
void tl_room_log_release(tl_room_log *book);
void tl_room_log_mark_lost(tl_room_log *book, const char *cause);
tl_room_log_state tl_room_log_current_state(
    const tl_room_log *book); /* with the lock: what its next leaf would say */
bool tl_room_log_state_is_stale(const tl_room_log *book); /* with the lock */

/* writing.c */
tl_status tl_jetstream_write(tl_store *store, const tl_store_entry *entries, size_t count,
                             tl_error *err);
void tl_jetstream_write_states(tl_jetstream *store, uint64_t after_quiet); /* those that need it */

/* herald.c */
void tl_publisher_run(void *store);
tl_status tl_publisher_load_cursor(tl_room_log *book,
                                   tl_error *err); /* to the event stream's last message */
tl_unpublished_list tl_unpublished_from_entries(const tl_store_entry *entries, size_t count,
                                                uint64_t volume);
void tl_unpublished_concat(tl_unpublished_list *list, tl_unpublished_list later);
void tl_publisher_enqueue(tl_room_log *book, tl_unpublished_list news); /* with the lock */
size_t tl_unpublished_free(tl_unpublished_list *list); /* returns the bytes that it had */

/* levels.c */
tl_status tl_archive_write_level(tl_jetstream *store, const tl_store_entry *level, tl_error *err);
tl_status tl_archive_read_level_cached(tl_jetstream *store, int64_t number, tl_buffer *out,
                                       tl_error *err);

/* excerpt.c */
tl_store *tl_room_reader_open(tl_store *store, const char *room);
