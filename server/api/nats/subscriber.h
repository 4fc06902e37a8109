/* Subscribes to the subjects on which a node receives requests, and passes the messages from the
 * threads of nats.c to the main thread. It limits the number and the bytes of the messages that
 * have not been released, and refuses requests beyond that. */
#pragma once

#include "nats/client.h"
#include <uv.h>

/* A forwarded request carries the client's reply subject in a header. Its own reply subject is for
 * the acknowledgement, or for NATS to report that the receiving node is gone. */
#define TL_REPLY_HEADER "Tripline-Reply"
#define TL_HOPS_HEADER "Tripline-Hops"

typedef struct tl_nats_subscriber tl_nats_subscriber;

/* The strings point into `message`. */
typedef struct tl_incoming_message {
    natsMsg *message;
    enum { TL_INCOMING_COMMANDS, TL_INCOMING_STATE, TL_INCOMING_ACK } kind;
    const char *topic; /* the end of its subject: commands.ROOM, state.ROOM or receipts.NUMBER */
    const char *reply; /* NULL if the client wants no reply */
    uint32_t hops;     /* how many times nodes have forwarded it */
} tl_incoming_message;

typedef void tl_incoming_message_handler(void *context, tl_incoming_message incoming);

/* Blocks on NATS. `handler` is called on the main thread, and must have each message released. */
tl_nats_subscriber *tl_nats_subscriber_open(uv_loop_t *loop, tl_nats *nats, const tl_config *config,
                                            tl_incoming_message_handler *handler, void *context);
void tl_nats_subscriber_release(tl_nats_subscriber *subscriber, tl_incoming_message *incoming);

/* Stops accepting requests, except those already in transit. The subscriber is drained once all of
 * them have been released. */
void tl_nats_subscriber_drain(tl_nats_subscriber *subscriber);
bool tl_nats_subscriber_is_drained(tl_nats_subscriber *subscriber);

/* Close before closing the loop; this passes on any queued messages. Destroy afterwards. */
void tl_nats_subscriber_close(tl_nats_subscriber *subscriber);
void tl_nats_subscriber_destroy(tl_nats_subscriber *subscriber);

/* This may block, so the main thread must not call it. An answer that is too large for NATS is
 * replaced by an error. */
void tl_incoming_message_answer(tl_nats *nats, const tl_incoming_message *incoming,
                                const tl_value *answer);
