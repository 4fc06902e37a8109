/* In a cluster, a hello or request waits for a room lookup before it enters its room. The lookup
 * checks that this node owns the room, and that no other node has used the single-use token. The
 * token is marked as used last, so a redirect leaves it valid. It belongs to the main thread. */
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
    const char *room; /* it is copied; NULL to check only the token */
    tl_token_use use;
    bool may_open;

    /* After TL_OK the room may be entered, but only during this call. Set it to NULL to cancel. */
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

/* Room ownership calls this once it has found the room's owner, or has failed to. */
void tl_room_lookup_on_resolved(tl_room_lookup *lookup, const tl_room_lookup_result *room_result);

/* Makes a token valid again for the whole cluster, after it admitted nobody. It does nothing if a
 * session is joining with that token, other than through the lookup `except`, which may be NULL. */
void tl_room_lookup_refund_token(tl_room_ownership *ownership, const tl_token_use *use,
                                 const tl_room_lookup *except);
