/* What waits to be posted: a queue for each room, from which the rooms take turns. What does not
 * fit, or grows too old, becomes a gap. */
#pragma once

#include "common/name_map.h"
#include "webhook/webhook.h"

/* With no events and no gap, it only moves its room's cursor. */
typedef struct tl_item {
    struct tl_item *next;
    tl_stretch stretch;
    uint64_t time;
    bool is_gap;
    tl_bytes events;
    char room[]; /* empty in the gap that stands for more gaps than are kept */
} tl_item;

typedef struct tl_items {
    tl_item *first, *last;
} tl_items;

/* It copies the events. If they are NULL, it is a gap. Release it with free(). */
tl_item *tl_item_create(const char *room, tl_stretch stretch, tl_bytes events);
void tl_items_append(tl_items *items, tl_item *item);
tl_item *tl_items_take_first(tl_items *items);
uint64_t tl_items_count_events(const tl_items *items); /* a gap counts as one */
void tl_items_free(tl_items *items);

/* Start with only the first two set. */
typedef struct tl_queue {
    uint64_t max_age;
    size_t max_bytes, bytes;
    tl_name_map by_room;
    struct tl_room_queue *first, *last; /* those that have anything, in the order of their turns */
    struct tl_room_queue *largest;      /* where the last search for space ended, or NULL */
    size_t gap_count;
    bool has_more_gaps; /* than are kept */
} tl_queue;

void tl_queue_add(tl_queue *queue, tl_item *item);
void tl_queue_expire(tl_queue *queue, uint64_t now);

/* The oldest few items of the room whose turn it is. None if the queue is empty. */
tl_items tl_queue_take(tl_queue *queue);

uint64_t tl_queue_oldest_time(const tl_queue *queue); /* UINT64_MAX if it is empty */
uint64_t tl_queue_count_events(const tl_queue *queue);
void tl_queue_release(tl_queue *queue);
