/* The inside of the store: the books that this node has claimed. */
#pragma once

#include "common/log.h"
#include "common/name_map.h"
#include "storage/jetstream/volume.h"
#include <stdatomic.h>

/* A page's events, between being durable and being in the event stream. */
typedef struct tl_news {
    struct tl_news *next;
    uint64_t volume;
    char incarnation[17];
    tl_bytes rest; /* of `bytes` */
    size_t size;
    uint8_t bytes[];
} tl_news;

typedef struct tl_news_list {
    tl_news *first, *last;
} tl_news_list;

/* Whoever holds the store's `writing` lock owns this. */
typedef struct tl_pen {
    uint64_t writer, fence, written_at;
    uint64_t behind_since; /* NATS has less than it has acknowledged; or 0 */
    bool is_busy;
    bool is_atomic; /* each write is one volume, whatever it holds */

    TL_ARRAY(tl_entry) queue; /* borrowed from the scribe */
    size_t bound;             /* how many of those are in `volume` */
    tl_buffer volume;
    size_t sent;  /* of it */
    tl_leaf leaf; /* the last that was made, without its data */
    uint64_t part, began;
    tl_buffer message; /* that leaf, until it is known to be stored */

    tl_entry_id checkpoint; /* the newest, if `digest` has all events since; or 0 */
    tl_buffer digest;
} tl_pen;

/* The herald's thread owns this. */
typedef struct tl_voice {
    uint64_t fence;
    tl_cursor_mark told, telling;
    tl_news_list news;
    tl_buffer message;
    char seq_text[24];
} tl_voice;

typedef struct tl_jetstream tl_jetstream;

struct tl_book {
    tl_jetstream *store;
    char *room, *subject, *event_subject;
    uint64_t claimed_at;
    atomic_bool lost, needs_mark;
    tl_pen pen;
    tl_voice voice;

    /* Under the store's lock. */
    size_t index;
    int holds;
    tl_spine spine; /* as stored */
    tl_cursor_mark delivered;
    tl_news_list news;
    uint64_t oldest_news, newest_news; /* volumes; the first is 0 once all is published */
    bool is_called;                    /* it is among the herald's */
};

typedef TL_ARRAY(tl_book *) tl_books;

struct tl_jetstream {
    tl_store store;
    tl_nats *nats;
    uint64_t keepalive; /* nanoseconds */

    uv_mutex_t writing; /* of the next four; taken before `lock` */
    tl_courier courier;
    size_t taken; /* of the entries of a write that has failed */
    tl_books busy;
    int64_t stored_levels[16]; /* the last few */

    uv_thread_t herald;
    tl_courier heralds_courier;

    uv_mutex_t lock; /* of all below */
    tl_name_map by_room;
    tl_books books, called;
    uv_cond_t news_came;
    uint64_t unpublished;
    bool stopping;

    uv_mutex_t level_lock; /* of the one that was read last, which the next room will want too */
    int64_t level;
    tl_buffer level_bytes;
};

/* books.c. A book that is held stays in memory. Those that say so need the store's lock. */
tl_book *tl_book_hold(tl_jetstream *store, const char *room); /* or NULL */
void tl_book_let_go(tl_book *book);
void tl_book_lose(tl_book *book, const char *cause);
tl_spine tl_book_spine_now(const tl_book *book);   /* with the lock: what its next leaf would say */
bool tl_book_marks_are_stale(const tl_book *book); /* with the lock */

/* writing.c */
tl_status tl_books_write(tl_store *store, const tl_entry *entries, size_t count, tl_error *err);
void tl_books_mark(tl_jetstream *store, uint64_t after_quiet); /* those that need it */

/* herald.c */
void tl_herald_run(void *store);
tl_status tl_voice_tune(tl_book *book, tl_error *err); /* to the event stream's last message */
tl_news_list tl_news_in(const tl_entry *entries, size_t count, uint64_t volume);
void tl_news_join(tl_news_list *list, tl_news_list later);
void tl_news_post(tl_book *book, tl_news_list news); /* with the lock */
size_t tl_news_free(tl_news_list *list);             /* returns the bytes that it had */

/* levels.c */
tl_status tl_level_shelve(tl_jetstream *store, const tl_entry *level, tl_error *err);
tl_status tl_level_fetch(tl_jetstream *store, int64_t number, tl_buffer *out, tl_error *err);

/* excerpt.c */
tl_store *tl_excerpt_open(tl_store *store, const char *room);
