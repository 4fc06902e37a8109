/* Sends the results of a tick to a room's clients, on the room worker's thread. Both functions
 * reset the worker's event encoder. */
#pragma once

#include "room/core/room.h"

/* Sends each client the tick's events that it may see and has subscribed to, and then its replies.
 * It also adds the events to the room's history. It sends nothing if the world runs out of memory.
 */
tl_status tl_deliver_events(tl_room *room);

/* Sends `moved` events to the subscribers that are due a report of positions. */
void tl_deliver_positions(tl_room *room);
