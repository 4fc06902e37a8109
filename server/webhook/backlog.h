/* The backlog: the undelivered events of deleted rooms. A deleted room has no journal to read them
 * from after a restart, so they are stored separately, in parts that each hold one range of seqs.
 * Hold the webhook's lock for every call except decoding and loading. */
#pragma once

#include "webhook/cursors.h"
#include "webhook/queue.h"

/* Stores one more part. If `events.at` is NULL, the part is a gap. */
void tl_webhook_backlog_add(tl_webhook_cursors *cursors, const char *room, tl_webhook_range range,
                            tl_bytes events);

/* Replaces each old part with a gap, which bounds the storage that a long outage takes. */
void tl_webhook_backlog_expire(tl_webhook_cursors *cursors, uint64_t now, uint64_t max_age);

/* Removes the stored parts whose events have all been delivered, now that this item has. */
void tl_webhook_backlog_advance(tl_webhook_cursors *cursors, const tl_webhook_item *delivered);

typedef struct tl_loaded_part {
    tl_webhook_item *item; /* NULL if the part has been removed or is invalid; otherwise free it */
    uint64_t order;
} tl_loaded_part;
typedef TL_ARRAY(tl_loaded_part) tl_loaded_parts;

tl_loaded_part tl_webhook_backlog_decode(tl_bytes body);

/* Loading blocks, and reads all rooms' parts if `room` is NULL. Enqueue the list even after a
 * failure, because that also frees it. */
tl_status tl_webhook_backlog_load(tl_store *store, const char *room, tl_loaded_parts *out,
                                  tl_error *err);
void tl_webhook_backlog_enqueue(tl_webhook_cursors *cursors, tl_webhook_queue *queue,
                                tl_loaded_parts parts);
