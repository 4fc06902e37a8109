/* What waits to be posted: a queue for each room, from which the rooms take turns. What does not
 * fit, or grows too old, becomes a gap. */
#pragma once

#include "common/name_map.h"
#include "webhook/webhook.h"

/* With no events and no gap, it only moves its room's cursor. */
typedef struct tl_webhook_item {
    struct tl_webhook_item *next;
    tl_webhook_range stretch;
    uint64_t time;
    bool is_gap;
    tl_bytes events;
    char room[]; /* empty in the gap that stands for more gaps than are kept */
} tl_webhook_item;

typedef struct tl_webhook_items {
    tl_webhook_item *first, *last;
} tl_webhook_items;

/* It copies the events. If they are NULL, it is a gap. Release it with free(). */
tl_webhook_item *tl_webhook_item_create(const char *room, tl_webhook_range stretch,
                                        tl_bytes events);
void tl_webhook_items_append(tl_webhook_items *items, tl_webhook_item *item);
tl_webhook_item *tl_webhook_items_take_first(tl_webhook_items *items);
uint64_t tl_webhook_items_count_events(const tl_webhook_items *items); /* a gap counts as one */
void tl_webhook_items_free(tl_webhook_items *items);

/* Start with only the first two set. */
typedef struct tl_webhook_queue {
    uint64_t max_age;
    size_t max_bytes, bytes;
    tl_name_map by_room;
    struct tl_webhook_room_queue *first,
        *last; /* those that have anything, in the order of their turns */
    struct tl_webhook_room_queue *largest; /* where the last search for space ended, or NULL */
    size_t gap_count;
    bool has_more_gaps; /* than are kept */
} tl_webhook_queue;

void tl_webhook_queue_add(tl_webhook_queue *queue, tl_webhook_item *item);
void tl_webhook_queue_expire(tl_webhook_queue *queue, uint64_t now);

/* The oldest few items of the room whose turn it is. None if the queue is empty. */
tl_webhook_items tl_webhook_queue_take(tl_webhook_queue *queue);

uint64_t
tl_webhook_queue_oldest_time(const tl_webhook_queue *queue); /* UINT64_MAX if it is empty */
uint64_t tl_webhook_queue_count_events(const tl_webhook_queue *queue);
void tl_webhook_queue_release(tl_webhook_queue *queue);
