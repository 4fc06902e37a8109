/* A history stores its events back to back in chunks, and drops them a whole chunk at a time. */
#include "storage/history.h"

enum { MIN_CHUNK = 512, MAX_CHUNK = 64 << 10 };

typedef struct tl_history_chunk {
    struct tl_history_chunk *next, *previous;
    uint64_t last_seq, last_time;
    size_t size, capacity;
    uint8_t bytes[];
} chunk;

/* This precedes each event in a chunk, unaligned. */
typedef struct event_header {
    uint64_t seq, time;
    uint32_t size, kind;
} event_header;

/* This follows each event and repeats its size, so that a chunk can be read backwards. */
typedef uint32_t event_trailer;

enum { EVENT_OVERHEAD = sizeof(event_header) + sizeof(event_trailer) };

static void drop_oldest_chunk(tl_history *history)
{
    chunk *oldest = history->first;
    history->dropped_through = oldest->last_seq;
    history->first = oldest->next;
    if (history->first)
        history->first->previous = NULL;
    history->bytes -= oldest->capacity;
    history->pool->bytes -= oldest->capacity;
    free(oldest);
}

static void drop_all(tl_history *history, uint64_t seq)
{
    while (history->first)
        drop_oldest_chunk(history);
    history->dropped_through = seq;
}

void tl_history_open(tl_history *history, tl_history_pool *pool)
{
    *history = (tl_history){.pool = pool};
    TL_PUSH(pool->histories, history);
}

void tl_history_close(tl_history *history)
{
    tl_history_pool *pool = history->pool;
    if (!pool)
        return;
    drop_all(history, 0);
    TL_REMOVE(pool->histories, history);
    history->pool = NULL;
}

void tl_history_add_reader(tl_history *history, uint64_t kinds)
{
    history->has_reader = true;
    if (kinds & ~TL_DEFAULT_EVENTS && !history->keeps_all) {
        history->keeps_all = true;
        history->keeps_all_after = history->newest;
    }
}

static tl_history *largest_in(const tl_history_pool *pool)
{
    tl_history *largest = pool->histories.items[0];
    for (size_t i = 1; i < pool->histories.count; i++)
        if (pool->histories.items[i]->bytes > largest->bytes)
            largest = pool->histories.items[i];
    return largest;
}

/* The largest history shrinks first, so that a busy room cannot erase a quiet room's history. */
static void evict_to_fit(tl_history *history, size_t size, uint64_t now)
{
    tl_history_pool *pool = history->pool;
    while (history->first &&
           (now > history->first->last_time + pool->max_age ||
            (!history->has_reader && history->bytes + size > TL_UNREAD_HISTORY_BYTES)))
        drop_oldest_chunk(history);
    while (pool->bytes + size > pool->max_bytes)
        drop_oldest_chunk(largest_in(pool));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Chunks grow with the history, so a quiet room uses almost no memory. */
static void add_chunk(tl_history *history, size_t needed, uint64_t now)
{
    size_t largest = smaller(MAX_CHUNK, history->pool->max_bytes / 8);
    size_t usual = smaller(MIN_CHUNK + history->bytes / 2, largest);
    size_t capacity = needed > usual ? needed : usual;
    evict_to_fit(history, capacity, now);

    chunk *added = tl_must_alloc(malloc(sizeof *added + capacity));
    *added = (chunk){.previous = history->first ? history->last : NULL, .capacity = capacity};
    TL_ENQUEUE(*history, added);
    history->bytes += capacity;
    history->pool->bytes += capacity;
}

void tl_history_add(tl_history *history, tl_stored_event event, uint64_t time)
{
    if (event.seq != history->newest + 1)
        drop_all(history, event.seq - 1);
    history->newest = event.seq;

    size_t needed = EVENT_OVERHEAD + event.bytes.size;
    if (!history->pool->max_age || needed > history->pool->max_bytes) {
        drop_all(history, event.seq);
        return;
    }
    if (!tl_history_keeps(history, event.kind))
        return;
    event_header header = {event.seq, time, (uint32_t)event.bytes.size, event.kind};
    if (!history->first || history->last->size + needed > history->last->capacity)
        add_chunk(history, needed, header.time);

    chunk *last = history->last;
    memcpy(last->bytes + last->size, &header, sizeof header);
    memcpy(last->bytes + last->size + sizeof header, event.bytes.at, event.bytes.size);
    last->size += needed;
    memcpy(last->bytes + last->size - sizeof(event_trailer), &header.size, sizeof(event_trailer));
    last->last_seq = header.seq;
    last->last_time = header.time;
}

bool tl_history_covers(const tl_history *history, uint64_t after, uint64_t kinds, uint64_t now)
{
    if (after >= history->newest)
        return true;
    bool has_kinds =
        !(kinds & ~TL_DEFAULT_EVENTS) || (history->keeps_all && after >= history->keeps_all_after);
    if (!has_kinds || after < history->dropped_through)
        return false;
    tl_history_cursor cursor = tl_history_seek(history, after, UINT64_MAX);
    tl_stored_event oldest;
    return !tl_history_next(&cursor, &oldest) || now <= cursor.time + history->pool->max_age;
}

tl_history_cursor tl_history_seek(const tl_history *history, uint64_t after, uint64_t kinds)
{
    tl_history_cursor cursor = {.chunk = history->first, .after = after, .kinds = kinds};
    while (cursor.chunk && cursor.chunk->last_seq <= after)
        cursor.chunk = cursor.chunk->next;
    return cursor;
}

bool tl_history_next(tl_history_cursor *cursor, tl_stored_event *out)
{
    while (cursor->chunk) {
        event_header header;
        const uint8_t *at = cursor->chunk->bytes + cursor->at;
        memcpy(&header, at, sizeof header);
        cursor->at += EVENT_OVERHEAD + header.size;
        if (cursor->at == cursor->chunk->size) {
            cursor->chunk = cursor->chunk->next;
            cursor->at = 0;
        }
        if (header.seq > cursor->after && cursor->kinds & TL_EVENT_BIT(header.kind)) {
            *out = (tl_stored_event){header.seq, header.kind, {at + sizeof header, header.size}};
            cursor->time = header.time;
            return true;
        }
    }
    return false;
}

tl_history_reverse_cursor tl_history_seek_back(const tl_history *history, uint64_t before,
                                               uint64_t now)
{
    const chunk *at = history->first ? history->last : NULL;
    while (at && at->previous && at->previous->last_seq + 1 >= before)
        at = at->previous;
    return (tl_history_reverse_cursor){history, at, at ? at->size : 0, now, before};
}

/* Moves to the event that ends at the cursor, and returns its bytes. */
static const uint8_t *step_back(tl_history_reverse_cursor *cursor, event_header *header)
{
    event_trailer size;
    memcpy(&size, cursor->chunk->bytes + cursor->at - sizeof size, sizeof size);
    cursor->at -= EVENT_OVERHEAD + size;
    const uint8_t *start = cursor->chunk->bytes + cursor->at;
    memcpy(header, start, sizeof *header);
    if (cursor->at == 0) {
        cursor->chunk = cursor->chunk->previous;
        cursor->at = cursor->chunk ? cursor->chunk->size : 0;
    }
    return start + sizeof *header;
}

bool tl_history_previous(tl_history_reverse_cursor *cursor, tl_stored_event *out)
{
    uint64_t newest_gone = cursor->history->dropped_through;
    while (cursor->chunk) {
        event_header header;
        const uint8_t *bytes = step_back(cursor, &header);
        if (header.seq >= cursor->reached)
            continue;
        if (cursor->now > header.time + cursor->history->pool->max_age) {
            newest_gone = header.seq;
            break;
        }
        cursor->reached = header.seq;
        *out = (tl_stored_event){header.seq, header.kind, {bytes, header.size}};
        return true;
    }
    if (newest_gone < cursor->reached)
        cursor->reached = newest_gone + 1;
    return false;
}
