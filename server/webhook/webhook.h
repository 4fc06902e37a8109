/* --webhook: the events of all rooms, posted to one URL by a thread of its own. */
#pragma once

#include "common/config.h"
#include "common/memory.h"
#include "storage/store.h"
#include "token/secret.h"

typedef struct tl_webhook tl_webhook;
struct tl_storage;

/* The start of a TL_MESSAGE_WEBHOOK_EVENTS: a stretch of one room's numbers. Those of its events
 * that are wanted follow, as tl_stored_event_write writes them, and the room's name comes between.
 */
typedef struct tl_webhook_range {
    char incarnation[17];
    uint64_t after, through;
    uint32_t count;
} tl_webhook_range;

/* NULL if its URL or secret is of no use, which it has logged. `token_secret` may be NULL. */
tl_webhook *tl_webhook_create(const tl_config *config, const tl_secret *token_secret);
void tl_webhook_start(tl_webhook *webhook, struct tl_storage *storage); /* which may be NULL */

/* Tries for a moment to deliver what is left. It takes NULL, and comes before the storage closes.
 */
void tl_webhook_destroy(tl_webhook *webhook);

/* Any thread may call the rest. */
void tl_webhook_enqueue(tl_webhook *webhook, const uint8_t *letter_body, size_t size);

/* The last `seq` of a stored room that it has been given, in this run or delivered in another. */
uint64_t tl_webhook_queued_seq(tl_webhook *webhook, const char *room, const char *incarnation);
uint64_t tl_webhook_delivered_seq(tl_webhook *webhook, const char *room, const char *incarnation);

/* A room's backlog is what had not been delivered when it was deleted. Its parts are stored before
 * the erasure, each until it has been delivered. NULL `events` store a gap. */
void tl_webhook_store_backlog(tl_webhook *webhook, const char *room, tl_webhook_range stretch,
                              tl_bytes events);
void tl_webhook_store_gap(tl_webhook *webhook, const char *room); /* for one that cannot be read */
void tl_webhook_room_deleted(tl_webhook *webhook, const char *room); /* once it has been erased */

/* In a cluster a room's cursor and backlog travel with its name. Loading blocks. The progress says
 * whether all is delivered. */
tl_status tl_webhook_load_backlog(tl_webhook *webhook, const char *room, tl_error *err);
void tl_webhook_set_cursor(tl_webhook *webhook, const char *room, tl_event_position delivered);
bool tl_webhook_get_cursor(tl_webhook *webhook, const char *room, tl_event_position *delivered);
void tl_webhook_room_moved(tl_webhook *webhook, const char *room); /* it is no longer this node's */

/* Stored rooms that an earlier run left with more to deliver, and that must be opened for it. */
const char *tl_webhook_pending_room(const tl_webhook *webhook,
                                    size_t index); /* NULL past the last */

typedef struct tl_webhook_stats {
    uint64_t lag; /* nanoseconds for which the oldest event that is not delivered has waited */
    uint64_t bytes, delivered, failures, gaps;
} tl_webhook_stats;

tl_webhook_stats tl_webhook_get_stats(tl_webhook *webhook);
