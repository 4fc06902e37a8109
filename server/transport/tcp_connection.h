/* The HTTP server's inside: its connections, each with a request or a WebSocket, or between two. */
#pragma once

#include "api/http/http.h"
#include "common/log.h"
#include "transport/tcp_socket.h"

/* Bytes that are appended at one end and consumed at the other. */
typedef struct tl_byte_queue {
    tl_buffer buffer;
    size_t consumed;
} tl_byte_queue;

static inline const uint8_t *tl_byte_queue_front(const tl_byte_queue *queue)
{
    return queue->buffer.bytes + queue->consumed;
}

static inline size_t tl_byte_queue_size(const tl_byte_queue *queue)
{
    return queue->buffer.size - queue->consumed;
}

void tl_byte_queue_consume(tl_byte_queue *queue, size_t size);

/* A connection reads, writes and closes only in its own callbacks from the loop. So the gate may
 * queue output for it at any time, and is never called back while it does. */
typedef struct tl_tcp_connection {
    tl_http *http;
    size_t index;
    tl_tcp_socket socket;
    tl_byte_queue input, output;
    uv_poll_t poll;
    int polled_events;
    uv_idle_t wakeup; /* active while there is work that no event of the socket will announce */
    int open_handles;
    uint64_t deadline; /* for the client to go on; 0 while it is the server's turn */
    bool closing;      /* it sends the rest of its output, and discards its input */

    struct tl_http_parser *parser; /* while a request is arriving */
    struct tl_http_exchange *exchange;
    struct tl_websocket *websocket;
} tl_tcp_connection;

struct tl_http {
    const tl_config *config;
    tl_frontend *frontend;
    struct tl_storage *storage; /* NULL without --data */
    bool is_local;              /* on loopback with no secret, so only local names may lead here */

    uv_loop_t *loop;
    int socket;
    uv_poll_t acceptable;
    uv_timer_t deadlines;
    SSL_CTX *tls; /* NULL without --tls-cert */
    TL_ARRAY(tl_tcp_connection *) connections;
    size_t max_connections, websockets;

    size_t body_bytes;   /* that requests have announced, and that are not yet dealt with */
    uint64_t answers[6]; /* by the status's first digit */
    tl_arena *arena;     /* for what is read from or written to one packet */
    tl_buffer packet;

    uint64_t finish_due;
    void (*finished)(void *context);
    void *finished_context;
};

#define TL_TIME_TO_CLOSE (5 * TL_SECOND)

/* connection.c */
void tl_tcp_connection_open(tl_http *http, int descriptor);
void tl_tcp_connection_wake(tl_tcp_connection *tcp); /* it advances before the loop next sleeps */
void tl_tcp_connection_start_timeout(tl_tcp_connection *tcp); /* starts its --http-timeout */
size_t tl_tcp_connection_flush(tl_tcp_connection *tcp);       /* how much of the output has left */
void tl_tcp_connection_close(tl_tcp_connection *tcp);         /* once its output has left */
void tl_tcp_connection_drop(tl_tcp_connection *tcp); /* at once; not from within the gate */

/* Each takes what it can of the connection's input, and flushes its output. */
void tl_http_exchange_advance(tl_tcp_connection *tcp);
void tl_websocket_advance(struct tl_websocket *websocket);

void tl_websocket_open(tl_tcp_connection *tcp); /* after the handshake */

/* Each takes itself off its connection. */
void tl_http_exchange_detach(struct tl_http_exchange *exchange);
void tl_websocket_destroy(struct tl_websocket *websocket);

/* Called several times a second. */
void tl_http_exchange_sweep(struct tl_http_exchange *exchange, uint64_t now);
void tl_websocket_sweep(struct tl_websocket *websocket, uint64_t now);
