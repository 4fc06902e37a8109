/* A room's side of --webhook. Its events go by way of the gate, and so only once they are durable.
 */
#pragma once

#include "room/core/room.h"

void tl_tell_webhook(tl_room *room, uint64_t after); /* of the tick that has just ended */
void tl_remind_webhook(tl_room *room); /* of what it has missed, once a stored room has been read */

/* Stores what the webhook has yet to deliver of a room that is about to be erased. `max_part` is
 * the store's `max_backlog`. */
void tl_store_webhook_backlog(const tl_room *room, size_t max_part);
