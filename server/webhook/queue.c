#include "webhook/queue.h"

enum { MAX_GAPS = 100000, BYTES_PER_TURN = 16 << 10 };

typedef struct tl_webhook_room_queue {
    struct tl_webhook_room_queue *next;
    tl_webhook_items gaps, waiting; /* the gaps are older than all the waiting items */
    size_t bytes;                   /* of the waiting items */
    char room[];
} room_queue;

tl_webhook_item *tl_webhook_item_create(const char *room, tl_webhook_range range, tl_bytes events)
{
    size_t name_size = strlen(room) + 1;
    tl_webhook_item *item = tl_must_alloc(malloc(sizeof *item + name_size + events.size));
    *item = (tl_webhook_item){.range = range, .time = tl_now(), .is_gap = !events.at};
    memcpy(item->room, room, name_size);
    if (events.at)
        item->events =
            (tl_bytes){memcpy(item->room + name_size, events.at, events.size), events.size};
    return item;
}

void tl_webhook_items_append(tl_webhook_items *items, tl_webhook_item *item)
{
    TL_ENQUEUE(*items, item);
}

tl_webhook_item *tl_webhook_items_take_first(tl_webhook_items *items)
{
    tl_webhook_item *item = items->first;
    items->first = item->next;
    return item;
}

uint64_t tl_webhook_items_count_events(const tl_webhook_items *items)
{
    uint64_t count = 0;
    for (const tl_webhook_item *item = items->first; item; item = item->next)
        count += item->is_gap ? 1 : item->range.count;
    return count;
}

void tl_webhook_items_free(tl_webhook_items *items)
{
    while (items->first)
        free(tl_webhook_items_take_first(items));
}

static size_t cost_of(const tl_webhook_item *item)
{
    return sizeof *item + strlen(item->room) + 1 + item->events.size;
}

/* Frees the first room's queue if it is empty, and otherwise moves it to the back. */
static void end_turn(tl_webhook_queue *self)
{
    room_queue *queue = self->first;
    self->first = queue->next;
    if (queue->gaps.first || queue->waiting.first) {
        TL_ENQUEUE(*self, queue);
        return;
    }
    if (self->victim == queue)
        self->victim = NULL;
    tl_name_map_remove(&self->by_room, queue->room);
    free(queue);
}

static tl_webhook_item *take_oldest(tl_webhook_queue *self, room_queue *queue)
{
    tl_webhook_item *item = tl_webhook_items_take_first(&queue->waiting);
    queue->bytes -= cost_of(item);
    self->bytes -= cost_of(item);
    return item;
}

/* Dropped items merge into one gap for each incarnation, however long the outage lasts. */
static void drop_oldest(tl_webhook_queue *self, room_queue *queue)
{
    tl_webhook_item *lost = take_oldest(self, queue), *gap = queue->gaps.last;
    bool is_missed = lost->is_gap || lost->range.count > 0;
    if (queue->gaps.first && strcmp(gap->range.incarnation, lost->range.incarnation) == 0) {
        if (!gap->is_gap)
            gap->range.after = lost->range.after;
        if (gap->range.through < lost->range.through)
            gap->range.through = lost->range.through;
        gap->is_gap |= is_missed;
    } else if (self->gap_count < MAX_GAPS) {
        gap = tl_webhook_item_create(lost->room, lost->range, (tl_bytes){0});
        gap->range.count = 0;
        gap->time = lost->time;
        gap->is_gap = is_missed;
        tl_webhook_items_append(&queue->gaps, gap);
        self->gap_count++;
    } else {
        self->has_unlisted_gaps |= is_missed;
    }
    free(lost);
}

/* Evicts from a room that uses at least the average, so a busy room cannot evict a quiet one. */
static void evict_one_item(tl_webhook_queue *self)
{
    size_t share = self->bytes / self->by_room.entries.count;
    while (!self->victim || !self->victim->waiting.first || self->victim->bytes < share)
        self->victim = self->victim ? self->victim->next : self->first;
    drop_oldest(self, self->victim);
}

void tl_webhook_queue_add(tl_webhook_queue *self, tl_webhook_item *item)
{
    room_queue *queue = tl_name_map_get(&self->by_room, item->room);
    if (!queue) {
        size_t size = strlen(item->room) + 1;
        queue = tl_must_alloc(calloc(1, sizeof *queue + size));
        memcpy(queue->room, item->room, size);
        tl_name_map_put(&self->by_room, queue->room, queue);
        TL_ENQUEUE(*self, queue);
    }
    size_t cost = cost_of(item);
    tl_webhook_items_append(&queue->waiting, item);
    queue->bytes += cost;
    self->bytes += cost;
    while (self->bytes > self->max_bytes && self->bytes > cost)
        evict_one_item(self);
}

void tl_webhook_queue_expire(tl_webhook_queue *self, uint64_t now)
{
    for (size_t rooms = self->by_room.entries.count; rooms > 0; rooms--) {
        room_queue *queue = self->first;
        while (queue->waiting.first && now > queue->waiting.first->time + self->max_age)
            drop_oldest(self, queue);
        end_turn(self);
    }
}

tl_webhook_items tl_webhook_queue_take(tl_webhook_queue *self)
{
    tl_webhook_items taken = {0};
    if (self->has_unlisted_gaps)
        tl_webhook_items_append(&taken,
                                tl_webhook_item_create("", (tl_webhook_range){0}, (tl_bytes){0}));
    self->has_unlisted_gaps = false;
    while (self->first && !taken.first) {
        room_queue *queue = self->first;
        size_t bytes = 0;
        for (; queue->gaps.first && bytes < BYTES_PER_TURN; bytes += cost_of(taken.last)) {
            tl_webhook_items_append(&taken, tl_webhook_items_take_first(&queue->gaps));
            self->gap_count--;
        }
        for (; queue->waiting.first && bytes < BYTES_PER_TURN; bytes += cost_of(taken.last))
            tl_webhook_items_append(&taken, take_oldest(self, queue));
        end_turn(self);
    }
    return taken;
}

uint64_t tl_webhook_queue_oldest_time(const tl_webhook_queue *self)
{
    uint64_t time = UINT64_MAX;
    for (const room_queue *queue = self->first; queue; queue = queue->next) {
        const tl_webhook_item *oldest =
            queue->gaps.first ? queue->gaps.first : queue->waiting.first;
        if (oldest && oldest->time < time)
            time = oldest->time;
    }
    return time;
}

uint64_t tl_webhook_queue_count_events(const tl_webhook_queue *self)
{
    uint64_t count = self->has_unlisted_gaps;
    for (const room_queue *queue = self->first; queue; queue = queue->next)
        count += tl_webhook_items_count_events(&queue->gaps) +
                 tl_webhook_items_count_events(&queue->waiting);
    return count;
}

void tl_webhook_queue_release(tl_webhook_queue *self)
{
    while (self->first) {
        tl_webhook_items_free(&self->first->gaps);
        tl_webhook_items_free(&self->first->waiting);
        end_turn(self);
    }
    tl_name_map_release(&self->by_room);
}
