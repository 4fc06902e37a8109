/* The HTTP server's inside: its connections, each with a request or a WebSocket, or between two. */
#ifndef TL_CONNECTION_H
#define TL_CONNECTION_H

#include "common/log.h"
#include "http/http.h"
#include <libwebsockets.h>

typedef struct tl_connection {
    tl_http *http;
    struct lws *wsi;
    size_t index;
    uint64_t deadline; /* for the client to go on; 0 while it is the server's turn */
    bool spent;        /* it takes no more requests */
    bool dropped;
    struct tl_exchange *exchange;
    struct tl_websocket *websocket;
} tl_connection;

struct tl_http {
    const tl_config *config;
    tl_gate *gate;
    struct tl_storage *storage; /* NULL without --data */
    bool is_local;              /* on loopback with no secret, so only local names may lead here */

    uv_loop_t *loop;
    int socket;
    uv_poll_t acceptable;
    uv_timer_t deadlines;
    struct lws_context *context;
    struct lws_vhost *vhost;
    TL_ARRAY(tl_connection *) connections;
    size_t max_connections, websockets;

    size_t body_bytes;   /* that requests have announced, and that are not yet dealt with */
    uint64_t answers[6]; /* by the status's first digit */
    tl_arena *arena;     /* for what is read from or written to one packet */
    tl_buffer packet;

    uint64_t finish_due;
    void (*finished)(void *context);
    void *finished_context;
};

void tl_connection_await(tl_connection *connection); /* starts its --http-timeout */
void tl_connection_drop(tl_connection *connection);  /* not from one of its own callbacks */

/* What libwebsockets tells of a connection. A negative result closes it. */
int tl_exchange_hear(tl_connection *connection, enum lws_callback_reasons what, void *in,
                     size_t size);
int tl_websocket_hear(tl_connection *connection, enum lws_callback_reasons what, void *in,
                      size_t size);

/* Called several times a second. */
void tl_exchange_sweep(struct tl_exchange *exchange, uint64_t now);
void tl_websocket_sweep(struct tl_websocket *websocket, uint64_t now);

#endif
