/* Whether a request may be made: by its token, and for the room that it names. */
#pragma once

#include "auth/access.h"

/* Both are NULL on a server without a secret. */
typedef struct tl_caller {
    const char *token;
    const char *only_room; /* that the token is good for, or NULL */
} tl_caller;

/* `authorization` is that header and `room` what the request concerns; each may be NULL. The caller
 * borrows from the header and the arena. With a place for the ticket, the token is used up. */
tl_status tl_caller_check(tl_access *access, const char *authorization, const char *room,
                          tl_arena *arena, tl_caller *out, tl_token_use *token_use, tl_error *err);

tl_status tl_room_name_check(const char *room, tl_arena *arena, tl_error *err);
