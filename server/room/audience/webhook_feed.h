/* Passes a room's events to the webhook, from the room worker's thread. A tick's events travel
 * through the room's outbox and the front end, so the webhook gets them only once they are durable.
 * Events go in ranges of `seq` that also span the events that --webhook-events filters out, so the
 * webhook can tell filtered events from lost ones. */
#pragma once

#include "room/core/room.h"

/* Sends the events of the tick that has just ended. `after` is the last `seq` before that tick. */
void tl_webhook_feed_send_tick(tl_room *room, uint64_t after);

/* For a room that has just been recovered: sends from its history what the webhook has missed. */
void tl_webhook_feed_send_missed(tl_room *room);

/* Stores the undelivered events of a room that is about to be erased or to start a new incarnation.
 * They are written in chunks, and `max_part_size` is the store's limit on a chunk, in bytes. */
void tl_webhook_feed_store_backlog(const tl_room *room, size_t max_part_size);
