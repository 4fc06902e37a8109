/* What waits to be posted, oldest first. What does not fit, or grows too old, becomes a gap. */
#ifndef TL_WEBHOOK_QUEUE_H
#define TL_WEBHOOK_QUEUE_H

#include "common/lookup.h"
#include "webhook/webhook.h"

typedef struct tl_item {
    struct tl_item *next;
    tl_stretch stretch;
    uint64_t time;
    bool is_gap;
    const uint8_t *events;
    size_t size; /* of those */
    char room[]; /* empty in the gap that stands for more gaps than are kept */
} tl_item;

typedef struct tl_items {
    tl_item *first, *last;
} tl_items;

/* Start with only the first two set. */
typedef struct tl_queue {
    uint64_t max_age;
    size_t max_bytes, bytes;
    tl_items gaps, waiting; /* the gaps are older than all that waits */
    tl_lookup newest_gap;   /* by room */
    size_t gap_count;
} tl_queue;

/* NULL `events` make it a gap. */
void tl_queue_add(tl_queue *queue, const char *room, tl_stretch stretch, const uint8_t *events,
                  size_t size);
void tl_queue_expire(tl_queue *queue, uint64_t now);

/* The oldest, up to about this many events. */
tl_items tl_queue_take(tl_queue *queue, uint32_t events);
void tl_items_free(tl_items *items);
void tl_queue_release(tl_queue *queue);

#endif
