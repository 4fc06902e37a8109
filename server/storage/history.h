/* A room's recent events in memory, in wire format, for clients and the webhook to catch up from.
 * The room worker's thread owns its histories, which share one memory limit. */
#pragma once

#include "schema/session.h"
#include "storage/journal.h"

enum { TL_UNREAD_HISTORY_BYTES = 256 << 10 }; /* the limit until the history has a reader */

typedef struct tl_history tl_history;

typedef struct tl_history_pool {
    uint64_t max_age; /* nanoseconds */
    size_t max_bytes, bytes;
    TL_ARRAY(tl_history *) histories;
} tl_history_pool;

struct tl_history {
    tl_history_pool *pool;
    struct tl_history_chunk *first, *last;
    size_t bytes;
    /* The history covers the events whose seq is above `dropped_through`, up to `newest`. */
    uint64_t dropped_through, newest;

    /* `collider_*` events are skipped until a reader asks for them, which sets `keeps_all`. */
    bool has_reader, keeps_all;
    uint64_t keeps_all_after; /* the newest seq when `keeps_all` was set */
};

void tl_history_open(tl_history *history, tl_history_pool *pool);
/* A closed history may be opened again, and a zeroed one may be closed. */
void tl_history_close(tl_history *history);

/* Records that a client reads events of these kinds, and may later ask for those that it missed. */
void tl_history_add_reader(tl_history *history, uint64_t kinds);

static inline bool tl_history_keeps(const tl_history *history, tl_event_kind kind)
{
    return history->pool->max_age && (history->keeps_all || TL_DEFAULT_EVENTS & TL_EVENT_BIT(kind));
}

/* Call this for every event that has a `seq`, in order; `bytes` may be empty if its kind is not
 * kept. A gap in the seqs drops all earlier events. `time` is a tl_now value. */
void tl_history_add(tl_history *history, tl_stored_event event, uint64_t time);

/* Returns whether the history has every event of these kinds after the seq `after`. */
bool tl_history_covers(const tl_history *history, uint64_t after, uint64_t kinds, uint64_t now);

/* A reader's position. It is valid until an event is added to any history of the same pool. */
typedef struct tl_history_cursor {
    const struct tl_history_chunk *chunk;
    size_t at;
    uint64_t after, kinds;
    uint64_t time; /* when the last event read was added */
} tl_history_cursor;

tl_history_cursor tl_history_seek(const tl_history *history, uint64_t after, uint64_t kinds);
bool tl_history_next(tl_history_cursor *cursor, tl_stored_event *out); /* false at the end */

/* Likewise, for reading from newer events to older ones. */
typedef struct tl_history_reverse_cursor {
    const tl_history *history;
    const struct tl_history_chunk *chunk;
    size_t at;
    uint64_t now;
    uint64_t reached; /* every event from this seq on has been read, or is of a kind not kept */
} tl_history_reverse_cursor;

tl_history_reverse_cursor tl_history_seek_back(const tl_history *history, uint64_t before,
                                               uint64_t now);
/* Returns false where the history ends. Do not call it again after that. */
bool tl_history_previous(tl_history_reverse_cursor *cursor, tl_stored_event *out);
