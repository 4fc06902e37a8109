/* The subjects that a node takes requests on, and the queue from nats.c's threads to the loop. */
#pragma once

#include "nats/client.h"
#include <uv.h>

/* A forwarded request has the requester's reply subject in a header. Its own is for the receipt,
 * or for NATS to say that the node is gone. */
#define TL_REPLY_HEADER "Tripline-Reply"
#define TL_HOPS_HEADER "Tripline-Hops"

typedef struct tl_nats_subscriber tl_nats_subscriber;

/* Its texts belong to the message. */
typedef struct tl_incoming_message {
    natsMsg *message;
    enum { TL_INCOMING_COMMANDS, TL_INCOMING_STATE, TL_INCOMING_ACK } kind;
    const char *topic; /* the end of its subject: commands.ROOM, state.ROOM or receipts.NUMBER */
    const char *reply; /* NULL if nobody wants one */
    uint32_t hops;
} tl_incoming_message;

typedef void tl_incoming_message_handler(void *context, tl_incoming_message incoming);

/* `reader` is called on the loop, and must see to it that the arrival is released. */
tl_nats_subscriber *tl_nats_subscriber_open(uv_loop_t *loop, tl_nats *nats, const tl_config *config,
                                            tl_incoming_message_handler *handler, void *context);
void tl_nats_subscriber_release(tl_nats_subscriber *subscriber, tl_incoming_message *incoming);

/* Takes no more requests but those that are on their way. It is dry once all are released. */
void tl_nats_subscriber_drain(tl_nats_subscriber *subscriber);
bool tl_nats_subscriber_is_drained(tl_nats_subscriber *subscriber);

void tl_nats_subscriber_close(
    tl_nats_subscriber *subscriber); /* before the loop is closed; it reads what is left */
void tl_nats_subscriber_destroy(tl_nats_subscriber *subscriber); /* after */

const char *tl_incoming_message_header(const tl_incoming_message *incoming,
                                       const char *name); /* or NULL */

/* Both may block, so not on the loop. An answer that is too large for NATS becomes a refusal. */
void tl_incoming_message_answer(tl_nats *nats, const tl_incoming_message *incoming,
                                const tl_value *answer);
