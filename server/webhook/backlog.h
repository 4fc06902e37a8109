/* The events of deleted rooms that have not been delivered. A deleted room has no journal to read
 * them from after a restart, so they are stored by themselves. */
#pragma once

#include "webhook/cursors.h"
#include "webhook/queue.h"

/* Hands one more part to the store. NULL `events` make it a gap. */
void tl_webhook_backlog_add(tl_webhook_cursors *cursors, const char *room, tl_webhook_range stretch,
                            tl_bytes events);

/* Stores a gap in the place of each old part, which bounds what a long outage takes. */
void tl_webhook_backlog_expire(tl_webhook_cursors *cursors, uint64_t now, uint64_t max_age);

/* Removes the room's parts that end at or before the end of this stretch. */
void tl_webhook_backlog_advance(tl_webhook_cursors *cursors, const char *room,
                                const tl_webhook_range *delivered);

typedef struct tl_loaded_part {
    tl_webhook_item *item;
    uint64_t number;
} tl_loaded_part;

typedef TL_ARRAY(tl_loaded_part) tl_loaded_parts;

/* The first blocks, and takes `room` as the store's each_backlog does. Call the second in any case:
 * it queues what was read, and releases the list. */
tl_status tl_webhook_backlog_load(tl_store *store, const char *room, tl_loaded_parts *out,
                                  tl_error *err);
void tl_webhook_backlog_enqueue(tl_webhook_cursors *cursors, tl_webhook_queue *queue,
                                tl_loaded_parts *parts);
