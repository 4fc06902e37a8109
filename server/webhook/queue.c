#include "webhook/queue.h"

#include "common/clock.h"

enum { MOST_GAPS = 100000, BYTES_AN_EVENT = 512 };

static size_t weight_of(const tl_item *item)
{
    return sizeof *item + strlen(item->room) + 1 + item->size;
}

static void append(tl_items *items, tl_item *item)
{
    item->next = NULL;
    *(items->first ? &items->last->next : &items->first) = item;
    items->last = item;
}

static tl_item *take_first(tl_items *items)
{
    tl_item *item = items->first;
    items->first = item->next;
    return item;
}

static tl_item *make_item(const char *room, tl_stretch stretch, const uint8_t *events, size_t size)
{
    size_t name_size = strlen(room) + 1;
    tl_item *item = tl_vital(malloc(sizeof *item + name_size + size));
    *item = (tl_item){.stretch = stretch, .time = tl_now(), .is_gap = !events, .size = size};
    memcpy(item->room, room, name_size);
    if (events)
        item->events = memcpy(item->room + name_size, events, size);
    return item;
}

/* One gap for each room, however long the receiver is away. */
static void give_up_oldest(tl_queue *self)
{
    tl_item *lost = take_first(&self->waiting);
    self->bytes -= weight_of(lost);
    tl_item *gap = tl_lookup_get(&self->newest_gap, lost->room);
    const char *room = self->gap_count < MOST_GAPS ? lost->room : "";
    if (gap && strcmp(gap->stretch.incarnation, lost->stretch.incarnation) == 0) {
        gap->stretch.through = lost->stretch.through;
    } else if ((lost->is_gap || lost->stretch.count > 0) &&
               (*room || !tl_lookup_get(&self->newest_gap, room))) {
        gap = make_item(room, lost->stretch, NULL, 0);
        gap->time = lost->time;
        tl_lookup_put(&self->newest_gap, gap->room, gap);
        append(&self->gaps, gap);
        self->gap_count++;
    }
    free(lost);
}

void tl_queue_add(tl_queue *self, const char *room, tl_stretch stretch, const uint8_t *events,
                  size_t size)
{
    tl_item *item = make_item(room, stretch, events, size);
    append(&self->waiting, item);
    self->bytes += weight_of(item);
    while (self->bytes > self->max_bytes && self->waiting.first != item)
        give_up_oldest(self);
}

void tl_queue_expire(tl_queue *self, uint64_t now)
{
    while (self->waiting.first && now > self->waiting.first->time + self->max_age)
        give_up_oldest(self);
}

static tl_item *take_gap(tl_queue *self)
{
    tl_item *gap = take_first(&self->gaps);
    if (tl_lookup_get(&self->newest_gap, gap->room) == gap)
        tl_lookup_remove(&self->newest_gap, gap->room);
    self->gap_count--;
    return gap;
}

tl_items tl_queue_take(tl_queue *self, uint32_t events)
{
    tl_items taken = {0};
    size_t count = 0, bytes = 0;
    for (; self->gaps.first && count < events; count++)
        append(&taken, take_gap(self));
    while (self->waiting.first && count < events && bytes < (size_t)events * BYTES_AN_EVENT) {
        tl_item *item = take_first(&self->waiting);
        self->bytes -= weight_of(item);
        count += item->stretch.count + item->is_gap;
        bytes += item->size;
        append(&taken, item);
    }
    return taken;
}

void tl_items_free(tl_items *items)
{
    while (items->first)
        free(take_first(items));
}

void tl_queue_release(tl_queue *self)
{
    tl_items_free(&self->gaps);
    tl_items_free(&self->waiting);
    tl_lookup_release(&self->newest_gap);
}
