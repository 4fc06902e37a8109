/* The subjects that a node takes requests on, and the queue from nats.c's threads to the loop. */
#pragma once

#include "nats/client.h"
#include <uv.h>

/* A forwarded request has the requester's reply subject in a header. Its own is for the receipt,
 * or for NATS to say that the node is gone. */
#define TL_REPLY_HEADER "Tripline-Reply"
#define TL_HOPS_HEADER "Tripline-Hops"

typedef struct tl_intake tl_intake;

/* Its texts belong to the message. */
typedef struct tl_arrival {
    natsMsg *message;
    enum { TL_ASKS_COMMANDS, TL_ASKS_STATE, TL_IS_RECEIPT } kind;
    const char *topic; /* the end of its subject: commands.ROOM, state.ROOM or receipts.NUMBER */
    const char *reply; /* NULL if nobody wants one */
    uint32_t hops;
} tl_arrival;

typedef void tl_arrival_reader(void *context, tl_arrival arrival);

/* `reader` is called on the loop, and must see to it that the arrival is released. */
tl_intake *tl_intake_open(uv_loop_t *loop, tl_nats *nats, const tl_config *config,
                          tl_arrival_reader *reader, void *context);
void tl_intake_release(tl_intake *intake, tl_arrival *arrival);

/* Takes no more requests but those that are on their way. It is dry once all are released. */
void tl_intake_drain(tl_intake *intake);
bool tl_intake_is_dry(tl_intake *intake);

void tl_intake_close(tl_intake *intake);   /* before the loop is closed; it reads what is left */
void tl_intake_destroy(tl_intake *intake); /* after */

const char *tl_arrival_header(const tl_arrival *arrival, const char *name); /* or NULL */

/* Both may block, so not on the loop. An answer that is too large for NATS becomes a refusal. */
void tl_arrival_answer(tl_nats *nats, const tl_arrival *arrival, const tl_value *answer);
void tl_arrival_refuse(tl_nats *nats, const tl_arrival *arrival, tl_status code,
                       const char *message);
