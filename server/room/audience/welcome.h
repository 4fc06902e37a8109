/* Builds the first packet for a client that has joined: its `welcome`, and usually a `snapshot` of
 * all that it may see. Only the room worker's thread uses it. */
#pragma once

#include "room/core/room.h"

typedef struct tl_welcome_def {
    const tl_hello *hello;
    tl_resume_key key; /* empty for a backend */
    bool resumed;
    bool is_placed_by_room;  /* the room chose the position, so the welcome includes it */
    tl_error catch_up_error; /* why a backend cannot have the events that it missed; or empty */
} tl_welcome_def;

/* Builds the packet in the worker's `packet` buffer, and sets the member's `joined_seq`. */
void tl_welcome_write(tl_room_member *member, const tl_welcome_def *def);

/* Sends what tl_welcome_write has built. */
void tl_welcome_send(const tl_room_member *member);
