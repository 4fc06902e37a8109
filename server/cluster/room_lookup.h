/* In a cluster, a hello or request waits for a room lookup before it enters its room. The lookup
 * finds the room's owner, or acquires a free room, and consumes the single-use token cluster-wide.
 * The token is consumed last, so a redirect leaves it valid. It belongs to the main thread. */
#pragma once

#include "auth/access.h"
#include "cluster/nats_workers.h"
#include "cluster/node.h"

typedef struct tl_room_ownership tl_room_ownership;

/* TL_ERR_NOT_FOUND means that no node has the room and `may_open` was false. After
 * TL_ERR_UNAUTHORIZED, the token is also in this node's own set of used tokens. */
typedef struct tl_room_lookup_result {
    tl_status status;
    tl_node_record owner; /* with TL_ERR_REDIRECT */
    tl_error why;         /* with any other failure */
} tl_room_lookup_result;

typedef struct tl_room_lookup_def {
    const char *room; /* copied; NULL for a lookup of the token alone */
    tl_token_use use;
    bool may_open; /* whether this node may acquire the room if it has no owner */

    /* After TL_OK, enter the room within this call. Set the pointer to NULL to cancel. */
    void (*on_result)(void *context, const char *room, const tl_room_lookup_result *result);
    void *context;
} tl_room_lookup_def;

typedef struct tl_room_lookup {
    tl_nats_task task;
    tl_room_ownership *ownership;
    tl_room_lookup_def def;
    uint64_t began;
    bool has_used_token;
    tl_room_lookup_result result; /* written by the task */
    char room[];
} tl_room_lookup;

/* `on_result` is called once, possibly from within the submit call. The lookup is then freed. */
tl_room_lookup *tl_room_lookup_create(tl_room_ownership *ownership, const tl_room_lookup_def *def);
void tl_room_lookup_submit(tl_room_lookup *lookup);

/* Called by tl_room_ownership_resolve once the room's owner is known, or cannot be found. */
void tl_room_lookup_on_resolved(tl_room_lookup *lookup, const tl_room_lookup_result *room_result);

/* Makes a token that admitted nobody valid again cluster-wide. Does nothing if a session is joining
 * with that token, other than through the lookup `except`, which may be NULL. */
void tl_room_lookup_refund_token(tl_room_ownership *ownership, const tl_token_use *use,
                                 const tl_room_lookup *except);
