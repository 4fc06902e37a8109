/* In a cluster, what a hello or a request needs before it may go on: that its room is this node's,
 * and that no other node has used its token. The token is used up last, so a redirect leaves it
 * good. Only the gate's thread uses these. */
#pragma once

#include "auth/access.h"
#include "cluster/clerks.h"
#include "cluster/node.h"

typedef struct tl_tenures tl_tenures;

/* TL_ERR_NOT_FOUND: nobody has the room, and it was not to be opened. After TL_ERR_UNAUTHORIZED
 * this node too knows that the token is used. */
typedef struct tl_ruling {
    tl_status status;
    tl_node owner; /* with TL_ERR_REDIRECT */
    tl_error why;  /* with any other failure */
} tl_ruling;

typedef struct tl_petition_def {
    const char *room; /* copied; NULL if only the token is in question */
    tl_ticket ticket;
    bool may_open;

    /* With TL_OK the room may be entered, during this call. Clear it to withdraw the petition. */
    void (*answer)(void *context, const char *room, const tl_ruling *ruling);
    void *context;
} tl_petition_def;

typedef struct tl_petition {
    tl_task task;
    tl_tenures *tenures;
    tl_petition_def def;
    uint64_t began;
    bool has_paid;
    tl_ruling ruling; /* the task's */
    char room[];
} tl_petition;

/* It is answered once, perhaps before the second returns, and is then freed. */
tl_petition *tl_petition_create(tl_tenures *tenures, const tl_petition_def *def);
void tl_petition_submit(tl_petition *petition);

void tl_petition_hear(tl_petition *petition, const tl_ruling *of_room);

/* Makes a token good again that let nobody in, unless another session here is using it.
 * `whose` may be NULL. */
void tl_ticket_refund(tl_tenures *tenures, const tl_ticket *ticket, const tl_petition *whose);
