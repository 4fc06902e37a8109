/* A room's recent events, as they went over the wire, for whoever has missed some. */
#pragma once

#include "common/memory.h"
#include "schema/session.h"

enum { TL_UNREAD_HISTORY_BYTES = 256 << 10 }; /* the most that is kept until a reader has come */

typedef struct tl_history tl_history;

/* The histories of one thread, and the limits that they share. */
typedef struct tl_history_pool {
    uint64_t max_age; /* nanoseconds */
    size_t max_bytes, bytes;
    TL_ARRAY(tl_history *) histories;
} tl_history_pool;

struct tl_history {
    tl_history_pool *pool;
    struct tl_history_page *first, *last;
    size_t bytes;
    uint64_t dropped_through,
        newest; /* it has the events whose `seq` is above the one, up to the other */

    /* Until a reader has come it keeps little, and `collider_*` only once one has asked for them.
     */
    bool has_reader, keeps_all;
    uint64_t keeps_all_after;
};

typedef struct tl_history_event {
    uint64_t seq;
    tl_event_kind kind;
    const uint8_t *bytes; /* MessagePack */
    size_t size;
    uint64_t time; /* of tl_now; 0 is now */
} tl_history_event;

void tl_history_open(tl_history *history, tl_history_pool *archive);
void tl_history_close(
    tl_history *history); /* it may be opened again; so may a zeroed one be closed */

/* Someone reads the events of these kinds, and may come back for more. */
void tl_history_add_reader(tl_history *history, uint64_t kinds);

static inline bool tl_history_keeps(const tl_history *history, tl_event_kind kind)
{
    return history->pool->max_age && (history->keeps_all || TL_DEFAULT_EVENTS & TL_EVENT_BIT(kind));
}

/* Every event with a `seq` comes here in order; one that it does not keep needs no bytes. After a
 * gap in the numbers, all before it is forgotten. */
void tl_history_add(tl_history *history, tl_history_event event);

/* Whether it has every event of these kinds that came after `after`, up to `newest`. */
bool tl_history_covers(const tl_history *history, uint64_t after, uint64_t kinds, uint64_t now);

/* Where a reader has got to. It lasts until the next event is added to any history of the thread.
 */
typedef struct tl_history_cursor {
    const struct tl_history_page *page;
    size_t at;
    uint64_t after, kinds;
} tl_history_cursor;

tl_history_cursor tl_history_seek(const tl_history *history, uint64_t after, uint64_t kinds);
bool tl_history_next(tl_history_cursor *cursor, tl_history_event *out); /* false at the end */
