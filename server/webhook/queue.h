/* The events that wait to be posted, with one queue per room, served round-robin. Events over the
 * memory or age limit become a gap, which reports their loss. The webhook's lock guards it. */
#pragma once

#include "common/name_map.h"
#include "webhook/webhook.h"

/* A range of one room's events. An empty item that is not a gap only advances the cursor. */
typedef struct tl_webhook_item {
    struct tl_webhook_item *next;
    tl_webhook_range range;
    uint64_t time; /* tl_now when it was queued */
    bool is_gap;
    tl_bytes events;
    char room[]; /* empty in the catch-all gap that reports `has_unlisted_gaps` */
} tl_webhook_item;

typedef TL_QUEUE(tl_webhook_item) tl_webhook_items;

/* Copies the events. If `events.at` is NULL, the item is a gap. Release the item with free(). */
tl_webhook_item *tl_webhook_item_create(const char *room, tl_webhook_range range, tl_bytes events);
void tl_webhook_items_append(tl_webhook_items *items, tl_webhook_item *item);
tl_webhook_item *tl_webhook_items_take_first(tl_webhook_items *items);
uint64_t tl_webhook_items_count_events(const tl_webhook_items *items); /* a gap counts as one */
void tl_webhook_items_free(tl_webhook_items *items);

/* Zero-initialise it, and set `max_age` (nanoseconds) and `max_bytes`. */
typedef struct tl_webhook_queue {
    uint64_t max_age;
    size_t max_bytes, bytes;
    tl_name_map by_room;
    struct tl_webhook_room_queue *first, *last; /* the non-empty room queues, in serving order */
    struct tl_webhook_room_queue *victim;       /* the room queue evicted from last, or NULL */
    size_t gap_count;
    bool has_unlisted_gaps; /* more gaps arose than can be kept */
} tl_webhook_queue;

void tl_webhook_queue_add(tl_webhook_queue *queue, tl_webhook_item *item);
void tl_webhook_queue_expire(tl_webhook_queue *queue, uint64_t now);

/* Takes the oldest few items of the next room in turn, or none if the queue is empty. */
tl_webhook_items tl_webhook_queue_take(tl_webhook_queue *queue);

uint64_t tl_webhook_queue_oldest_time(const tl_webhook_queue *queue); /* UINT64_MAX if empty */
uint64_t tl_webhook_queue_count_events(const tl_webhook_queue *queue);
void tl_webhook_queue_release(tl_webhook_queue *queue);
