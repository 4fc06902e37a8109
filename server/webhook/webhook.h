/* The webhook (--webhook) posts the events of all rooms to one URL, from its own thread. Each
 * room's events arrive in order, and those that cannot be kept are reported as a gap. With storage
 * they arrive at least once. The main thread creates, starts and destroys the webhook, and any
 * thread may call the other functions. */
#pragma once

#include "auth/secrets.h"
#include "storage/storage.h"

typedef struct tl_webhook tl_webhook;

/* The event numbers (after, through] of one room. */
typedef struct tl_webhook_range {
    tl_incarnation incarnation;
    uint64_t after, through;
    uint32_t count; /* how many of them are of the kinds that the webhook posts */
} tl_webhook_range;

/* Logs the cause and returns NULL if the URL is invalid. */
tl_webhook *tl_webhook_create(const tl_config *config, tl_secrets *secrets);
void tl_webhook_start(tl_webhook *webhook, tl_storage *storage); /* `storage` may be NULL */

/* Tries briefly to deliver what is left. Call it before the storage closes. It ignores NULL. */
void tl_webhook_destroy(tl_webhook *webhook);

/* `body` is that of a TL_MESSAGE_WEBHOOK_EVENTS: a tl_webhook_range, the room's name with its NUL,
 * and then the events, as tl_stored_event_write writes them. */
void tl_webhook_enqueue(tl_webhook *webhook, const uint8_t *body, size_t size);

/* Returns a stored room's queued but undelivered events, including those from before a restart. The
 * range is zero if the room has no cursor for this incarnation. */
tl_webhook_range tl_webhook_undelivered(tl_webhook *webhook, const char *room,
                                        const char *incarnation);

/* Before a room's tombstone is written, store its undelivered events so that they survive a
 * restart. NULL `events` store a gap. If they cannot be read, call tl_webhook_store_gap. */
void tl_webhook_store_backlog(tl_webhook *webhook, const char *room, tl_webhook_range range,
                              tl_bytes events);
void tl_webhook_store_gap(tl_webhook *webhook, const char *room);
void tl_webhook_room_deleted(tl_webhook *webhook, const char *room); /* after the tombstone */

/* In a cluster, a room's cursor (its last delivered event) and backlog move between nodes with it.
 * Loading blocks. tl_webhook_get_cursor returns true if the room has nothing left to deliver. */
tl_status tl_webhook_load_backlog(tl_webhook *webhook, const char *room, tl_error *err);
void tl_webhook_set_cursor(tl_webhook *webhook, const char *room, tl_event_position delivered);
bool tl_webhook_get_cursor(tl_webhook *webhook, const char *room, tl_event_position *delivered);
void tl_webhook_room_moved(tl_webhook *webhook, const char *room); /* to another node */

/* Returns the name of a stored room that had undelivered events at startup, or NULL past the last
 * one. Each such room must be opened, so that its events are queued again. */
const char *tl_webhook_pending_room(const tl_webhook *webhook, size_t index);

typedef struct tl_webhook_stats {
    uint64_t lag; /* nanoseconds for which the oldest undelivered event has waited */
    uint64_t bytes, delivered, failures, gaps;
} tl_webhook_stats;

tl_webhook_stats tl_webhook_get_stats(tl_webhook *webhook);
