/* Opens rooms on a server with storage. Reading and replaying a room can take long, so that runs on
 * libuv's thread pool, and the worker's other rooms go on. All functions here are for the room
 * worker's thread.
 *
 * Messages for a room that is opening are deferred, and handled in their order once it is open. */
#pragma once

#include "room/journal/commit_queue.h"

/* A session slot whose messages are deferred until a room has opened. */
typedef struct tl_waiting_slot {
    struct tl_room_opening *opening; /* NULL if the slot is not waiting */
    tl_role role;
    size_t deferred_bytes;
} tl_waiting_slot;

typedef struct tl_room_opener {
    tl_commit_queue *commit_queue;
    uv_loop_t *loop;
    tl_mailbox_handler *handler; /* gets the deferred messages */
    void *handler_data;
    TL_ARRAY(tl_waiting_slot) slots; /* indexed by session slot */
    tl_room *just_opened;            /* the room whose deferred messages are being handled */
} tl_room_opener;

/* Defers a message until its room has opened, and starts opening the room if necessary. The room's
 * number is the message's `detail`. */
void tl_room_opener_defer(tl_room_opener *opener, tl_room *room, const tl_thread_message *message,
                          const uint8_t *body);

/* Defers a TL_MESSAGE_JOIN in that way, and with it all later messages of its session slot. */
void tl_room_opener_defer_join(tl_room_opener *opener, tl_room *room, tl_role role,
                               const tl_thread_message *join, const uint8_t *body);

/* Returns true if the session's slot is waiting, and then defers or refuses the message. */
bool tl_room_opener_defer_if_waiting(tl_room_opener *opener, const tl_thread_message *message,
                                     const uint8_t *body);

/* Call it before a room is deleted. Returns true if the message has been deferred: either the room
 * is opening, or it must be opened because its journal may have events for the webhook. */
bool tl_room_opener_defer_deletion(tl_room_opener *opener, tl_room *room,
                                   const tl_thread_message *message, const uint8_t *body);

/* At shutdown: stops waiting for a room that is opening, and refuses the joins that waited. */
void tl_room_abandon_opening(tl_room *room);

/* Gives a room the recovered world and a journal. If nothing was stored, the room gets `fresh`, or
 * a new world if that is NULL. Takes ownership of both the recovery and `fresh`. */
tl_status tl_room_open_recovered(tl_room *room, tl_commit_queue *queue, tl_recovery *recovery,
                                 tl_world *fresh, tl_error *err);
