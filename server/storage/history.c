/* Events lie back to back in pages, and are forgotten a page at a time. */
#include "storage/history.h"

#include "common/clock.h"

enum { SMALLEST_PAGE = 512, LARGEST_PAGE = 64 << 10 };

typedef struct tl_history_page {
    struct tl_history_page *next;
    uint64_t last_seq, last_time;
    size_t size, capacity;
    uint8_t bytes[];
} page;

/* Stands, unaligned, before each event. */
typedef struct label {
    uint64_t seq, time;
    uint32_t size, kind;
} label;

static void forget_page(tl_history *history)
{
    page *oldest = history->first;
    history->dropped_through = oldest->last_seq;
    history->first = oldest->next;
    if (!history->first)
        history->last = NULL;
    history->bytes -= oldest->capacity;
    history->pool->bytes -= oldest->capacity;
    free(oldest);
}

static void forget_up_to(tl_history *history, uint64_t seq)
{
    while (history->first)
        forget_page(history);
    history->dropped_through = seq;
}

void tl_history_open(tl_history *history, tl_history_pool *archive)
{
    *history = (tl_history){.pool = archive};
    TL_PUSH(archive->histories, history);
}

void tl_history_close(tl_history *history)
{
    tl_history_pool *archive = history->pool;
    if (!archive)
        return;
    forget_up_to(history, 0);
    for (size_t i = 0; i < archive->histories.count; i++)
        if (archive->histories.items[i] == history)
            archive->histories.items[i] = archive->histories.items[--archive->histories.count];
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

static tl_history *largest_in(const tl_history_pool *archive)
{
    tl_history *largest = archive->histories.items[0];
    for (size_t i = 1; i < archive->histories.count; i++)
        if (archive->histories.items[i]->bytes > largest->bytes)
            largest = archive->histories.items[i];
    return largest;
}

/* The largest history gives way, so that a loud room cannot erase a quiet one's past. */
static void make_space(tl_history *history, size_t size, uint64_t now)
{
    tl_history_pool *archive = history->pool;
    while (history->first &&
           (now > history->first->last_time + archive->max_age ||
            (!history->has_reader && history->bytes + size > TL_UNREAD_HISTORY_BYTES)))
        forget_page(history);
    while (archive->bytes + size > archive->max_bytes)
        forget_page(largest_in(archive));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Pages grow with the history, so a quiet room holds next to nothing. */
static void add_page(tl_history *history, size_t needed, uint64_t now)
{
    size_t largest = smaller(LARGEST_PAGE, history->pool->max_bytes / 8);
    size_t usual = smaller(SMALLEST_PAGE + history->bytes / 2, largest);
    size_t capacity = needed > usual ? needed : usual;
    make_space(history, capacity, now);

    page *added = tl_must_alloc(malloc(sizeof *added + capacity));
    *added = (page){.capacity = capacity};
    *(history->last ? &history->last->next : &history->first) = added;
    history->last = added;
    history->bytes += capacity;
    history->pool->bytes += capacity;
}

void tl_history_add(tl_history *history, tl_history_event event)
{
    if (event.seq != history->newest + 1)
        forget_up_to(history, event.seq - 1);
    history->newest = event.seq;

    size_t needed = sizeof(label) + event.size;
    if (!history->pool->max_age || needed > history->pool->max_bytes) {
        forget_up_to(history, event.seq);
        return;
    }
    if (!tl_history_keeps(history, event.kind))
        return;
    label head = {event.seq, event.time ? event.time : tl_now(), (uint32_t)event.size, event.kind};
    if (!history->last || history->last->size + needed > history->last->capacity)
        add_page(history, needed, head.time);

    page *last = history->last;
    memcpy(last->bytes + last->size, &head, sizeof head);
    memcpy(last->bytes + last->size + sizeof head, event.bytes, event.size);
    last->size += needed;
    last->last_seq = head.seq;
    last->last_time = head.time;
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
    tl_history_event oldest;
    return !tl_history_next(&cursor, &oldest) || now <= oldest.time + history->pool->max_age;
}

tl_history_cursor tl_history_seek(const tl_history *history, uint64_t after, uint64_t kinds)
{
    tl_history_cursor cursor = {.page = history->first, .after = after, .kinds = kinds};
    while (cursor.page && cursor.page->last_seq <= after)
        cursor.page = cursor.page->next;
    return cursor;
}

bool tl_history_next(tl_history_cursor *cursor, tl_history_event *out)
{
    while (cursor->page) {
        label head;
        const uint8_t *at = cursor->page->bytes + cursor->at;
        memcpy(&head, at, sizeof head);
        cursor->at += sizeof head + head.size;
        if (cursor->at == cursor->page->size) {
            cursor->page = cursor->page->next;
            cursor->at = 0;
        }
        if (head.seq > cursor->after && cursor->kinds & TL_EVENT_BIT(head.kind)) {
            *out = (tl_history_event){head.seq, head.kind, at + sizeof head, head.size, head.time};
            return true;
        }
    }
    return false;
}
