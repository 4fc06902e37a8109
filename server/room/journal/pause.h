/* While the store fails or is far behind, a worker's rooms are paused: they do not tick, and new
 * input is refused so that it cannot pile up for the journal. The errors that say so reveal nothing
 * of a room, so they do not wait for a commit. Only the room worker's thread uses this. */
#pragma once

#include "room/core/room.h"

/* Tells all of the worker's clients that their rooms are paused. */
void tl_pause_announce(tl_worker_context *context);

/* Refuses a message during a pause. Returns false if it must be handled as usual instead. */
bool tl_pause_refuse(tl_worker_context *context, const tl_thread_message *message,
                     const uint8_t *body);
