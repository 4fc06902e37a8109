/* All that a transport has to do: carry packets between its connections and the gate. Rights,
 * limits and audiences are decided behind it. Everything here happens on the gate's thread. */
#pragma once

#include "common/mailbox.h"
#include "common/stall_detector.h"

typedef struct tl_frontend tl_frontend;
typedef struct tl_connection tl_connection;

/* Neither may call back into the gate. It holds reliable packets back while `backlog` is large, and
 * looks again in each turn of the loop. Lossy ones that cannot leave soon are to be dropped. */
typedef struct tl_connection_methods {
    void (*send)(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                 size_t size);
    /* Once what was sent has arrived, or has had its time. The gate has forgotten the link. */
    void (*close)(tl_connection *connection, tl_status reason);
} tl_connection_methods;

/* The first member of a transport's own record of a connection. */
struct tl_connection {
    /* Kept by the transport. */
    const tl_connection_methods *methods;
    size_t backlog; /* bytes yet to reach the client; it falls also within a large packet */
    tl_outage_detector outage; /* hears of each sign of life */
    uint32_t address;          /* stands for the client's IP address; 0 if there is none */
    bool said_goodbye; /* set before tl_frontend_on_disconnect: the client will not be back */

    /* Kept by the gate. */
    struct tl_session *session; /* NULL once it is closing */
    uint32_t max_packet;        /* a larger one is refused unread, so it need not be kept whole */
    uint32_t stall_ms;          /* for which an unfinished packet may get no further */
    bool hello_accepted;        /* until its hello, max_packet may yet be raised */
    bool reached_room;          /* its commands may have been done; in a cluster that comes later */
};

void tl_frontend_on_connect(tl_frontend *frontend, tl_connection *connection);
void tl_frontend_on_packet(tl_frontend *frontend, tl_connection *connection, const uint8_t *bytes,
                           size_t size);
void tl_frontend_on_stall(tl_frontend *frontend,
                          tl_connection *connection); /* it has passed `stall_ms` */
void tl_frontend_on_disconnect(tl_frontend *frontend, tl_connection *connection);
