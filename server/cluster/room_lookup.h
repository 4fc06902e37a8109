/* In a cluster, what a hello or a request needs before it may go on: that its room is this node's,
 * and that no other node has used its token. The token is used up last, so a redirect leaves it
 * good. Only the gate's thread uses these. */
#pragma once

#include "auth/access.h"
#include "cluster/nats_workers.h"
#include "cluster/node.h"

typedef struct tl_room_ownership tl_room_ownership;

/* TL_ERR_NOT_FOUND: nobody has the room, and it was not to be opened. After TL_ERR_UNAUTHORIZED
 * this node too knows that the token is used. */
typedef struct tl_room_lookup_result {
    tl_status status;
    tl_node_record owner; /* with TL_ERR_REDIRECT */
    tl_error why;         /* with any other failure */
} tl_room_lookup_result;

typedef struct tl_room_lookup_def {
    const char *room; /* copied; NULL if only the token is in question */
    tl_token_use use;
    bool may_open;

    /* With TL_OK the room may be entered, during this call. Clear it to withdraw the petition. */
    void (*on_result)(void *context, const char *room, const tl_room_lookup_result *result);
    void *context;
} tl_room_lookup_def;

typedef struct tl_room_lookup {
    tl_nats_task task;
    tl_room_ownership *ownership;
    tl_room_lookup_def def;
    uint64_t began;
    bool has_used_token;
    tl_room_lookup_result result; /* the task's */
    char room[];
} tl_room_lookup;

/* It is answered once, perhaps before the second returns, and is then freed. */
tl_room_lookup *tl_room_lookup_create(tl_room_ownership *ownership, const tl_room_lookup_def *def);
void tl_room_lookup_submit(tl_room_lookup *lookup);

void tl_room_lookup_on_resolved(tl_room_lookup *lookup, const tl_room_lookup_result *room_result);

/* Makes a token good again that let nobody in, unless another session here is using it.
 * `whose` may be NULL. */
void tl_room_lookup_refund_token(tl_room_ownership *ownership, const tl_token_use *use,
                                 const tl_room_lookup *except);
