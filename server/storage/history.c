/* A history stores its events back to back in chunks, and drops them a whole chunk at a time. */
#include "storage/history.h"

enum { MIN_CHUNK = 512, MAX_CHUNK = 64 << 10 };

typedef struct tl_history_chunk {
    struct tl_history_chunk *next;
    uint64_t last_seq, last_time;
    size_t size, capacity;
    uint8_t bytes[];
} chunk;

/* This precedes each event in a chunk, unaligned. */
typedef struct event_header {
    uint64_t seq, time;
    uint32_t size, kind;
} event_header;

static void drop_oldest_chunk(tl_history *history)
{
    chunk *oldest = history->first;
    history->dropped_through = oldest->last_seq;
    history->first = oldest->next;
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
    *added = (chunk){.capacity = capacity};
    TL_ENQUEUE(*history, added);
    history->bytes += capacity;
    history->pool->bytes += capacity;
}

void tl_history_add(tl_history *history, tl_stored_event event, uint64_t time)
{
    if (event.seq != history->newest + 1)
        drop_all(history, event.seq - 1);
    history->newest = event.seq;

    size_t needed = sizeof(event_header) + event.bytes.size;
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
        cursor->at += sizeof header + header.size;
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
