#include "webhook/queue.h"

#include "common/clock.h"

enum { MOST_GAPS = 100000, BYTES_A_TURN = 16 << 10 };

typedef struct tl_webhook_room_queue {
    struct tl_webhook_room_queue *next;
    tl_webhook_items gaps, waiting; /* the gaps are older than all that waits */
    size_t bytes;                   /* of what waits */
    char room[];
} room_queue;

tl_webhook_item *tl_webhook_item_create(const char *room, tl_webhook_range stretch, tl_bytes events)
{
    size_t name_size = strlen(room) + 1;
    tl_webhook_item *item = tl_must_alloc(malloc(sizeof *item + name_size + events.size));
    *item = (tl_webhook_item){.stretch = stretch, .time = tl_now(), .is_gap = !events.at};
    memcpy(item->room, room, name_size);
    if (events.at)
        item->events =
            (tl_bytes){memcpy(item->room + name_size, events.at, events.size), events.size};
    return item;
}

void tl_webhook_items_append(tl_webhook_items *items, tl_webhook_item *item)
{
    item->next = NULL;
    *(items->last ? &items->last->next : &items->first) = item;
    items->last = item;
}

tl_webhook_item *tl_webhook_items_take_first(tl_webhook_items *items)
{
    tl_webhook_item *item = items->first;
    items->first = item->next;
    if (!items->first)
        items->last = NULL;
    return item;
}

uint64_t tl_webhook_items_count_events(const tl_webhook_items *items)
{
    uint64_t count = 0;
    for (const tl_webhook_item *item = items->first; item; item = item->next)
        count += item->is_gap ? 1 : item->stretch.count;
    return count;
}

void tl_webhook_items_free(tl_webhook_items *items)
{
    while (items->first)
        free(tl_webhook_items_take_first(items));
}

static size_t weight_of(const tl_webhook_item *item)
{
    return sizeof *item + strlen(item->room) + 1 + item->events.size;
}

static void put_last(tl_webhook_queue *self, room_queue *queue)
{
    queue->next = NULL;
    *(self->first ? &self->last->next : &self->first) = queue;
    self->last = queue;
}

/* A room that has nothing left goes. Any other waits for its next turn. */
static void end_turn(tl_webhook_queue *self)
{
    room_queue *queue = self->first;
    self->first = queue->next;
    if (queue->gaps.first || queue->waiting.first) {
        put_last(self, queue);
        return;
    }
    if (self->largest == queue)
        self->largest = NULL;
    tl_name_map_remove(&self->by_room, queue->room);
    free(queue);
}

static tl_webhook_item *take_oldest(tl_webhook_queue *self, room_queue *queue)
{
    tl_webhook_item *item = tl_webhook_items_take_first(&queue->waiting);
    queue->bytes -= weight_of(item);
    self->bytes -= weight_of(item);
    return item;
}

/* One gap for each incarnation, however long the receiver is away. */
static void give_up_oldest(tl_webhook_queue *self, room_queue *queue)
{
    tl_webhook_item *lost = take_oldest(self, queue), *gap = queue->gaps.last;
    bool is_missed = lost->is_gap || lost->stretch.count > 0;
    if (gap && strcmp(gap->stretch.incarnation, lost->stretch.incarnation) == 0) {
        if (!gap->is_gap)
            gap->stretch.after = lost->stretch.after;
        if (gap->stretch.through < lost->stretch.through)
            gap->stretch.through = lost->stretch.through;
        gap->is_gap |= is_missed;
    } else if (self->gap_count < MOST_GAPS) {
        gap = tl_webhook_item_create(lost->room, lost->stretch, (tl_bytes){0});
        gap->stretch.count = 0;
        gap->time = lost->time;
        gap->is_gap = is_missed;
        tl_webhook_items_append(&queue->gaps, gap);
        self->gap_count++;
    } else {
        self->has_more_gaps |= is_missed;
    }
    free(lost);
}

/* Only a room with at least an equal share gives way, so a busy one cannot push a quiet one out. */
static void make_space(tl_webhook_queue *self)
{
    size_t share = self->bytes / self->by_room.entries.count;
    while (!self->largest || !self->largest->waiting.first || self->largest->bytes < share)
        self->largest = self->largest ? self->largest->next : self->first;
    give_up_oldest(self, self->largest);
}

void tl_webhook_queue_add(tl_webhook_queue *self, tl_webhook_item *item)
{
    room_queue *queue = tl_name_map_get(&self->by_room, item->room);
    if (!queue) {
        size_t size = strlen(item->room) + 1;
        queue = tl_must_alloc(calloc(1, sizeof *queue + size));
        memcpy(queue->room, item->room, size);
        tl_name_map_put(&self->by_room, queue->room, queue);
        put_last(self, queue);
    }
    size_t weight = weight_of(item);
    tl_webhook_items_append(&queue->waiting, item);
    queue->bytes += weight;
    self->bytes += weight;
    while (self->bytes > self->max_bytes && self->bytes > weight)
        make_space(self);
}

void tl_webhook_queue_expire(tl_webhook_queue *self, uint64_t now)
{
    for (size_t rooms = self->by_room.entries.count; rooms > 0; rooms--) {
        room_queue *queue = self->first;
        while (queue->waiting.first && now > queue->waiting.first->time + self->max_age)
            give_up_oldest(self, queue);
        end_turn(self);
    }
}

tl_webhook_items tl_webhook_queue_take(tl_webhook_queue *self)
{
    tl_webhook_items taken = {0};
    if (self->has_more_gaps)
        tl_webhook_items_append(&taken,
                                tl_webhook_item_create("", (tl_webhook_range){0}, (tl_bytes){0}));
    self->has_more_gaps = false;
    while (self->first && !taken.first) {
        room_queue *queue = self->first;
        size_t bytes = 0;
        for (; queue->gaps.first && bytes < BYTES_A_TURN; bytes += weight_of(taken.last)) {
            tl_webhook_items_append(&taken, tl_webhook_items_take_first(&queue->gaps));
            self->gap_count--;
        }
        for (; queue->waiting.first && bytes < BYTES_A_TURN; bytes += weight_of(taken.last))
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
    uint64_t count = self->has_more_gaps;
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
