/* One connection of the TCP server, with its input and output buffers. It belongs to the main
 * thread. It reads, writes and closes only in its own callbacks from the loop, so the front end may
 * queue output at any time without being called back. */
#pragma once

#include "common/log.h"
#include "transport/tcp.h"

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

typedef struct tl_websocket tl_websocket;

struct tl_tcp_connection {
    tl_tcp_server *server;
    size_t index;
    tl_tcp_socket socket;
    tl_byte_queue input, output;
    uv_poll_t poll;
    int polled_events;
    uv_idle_t wakeup; /* active while there is work that no event of the socket will announce */
    int open_handles;
    uint64_t deadline; /* for the client to make progress; 0 while it waits for the server */
    bool closing;      /* it sends the rest of its output, and discards its input */

    void *parser;            /* the protocol's state while a request is arriving, or NULL */
    void *request;           /* the request that the protocol is serving, or NULL */
    tl_websocket *websocket; /* NULL unless the connection has been upgraded */
};

#define TL_TIME_TO_CLOSE (5 * TL_SECOND)

/* Takes over an accepted socket. */
void tl_tcp_connection_open(tl_tcp_server *server, int descriptor);

/* Makes the connection read and write before the loop next sleeps. */
void tl_tcp_connection_wake(tl_tcp_connection *tcp);

/* The connection is dropped unless its `deadline` is cleared or renewed within --http-timeout. */
void tl_tcp_connection_start_timeout(tl_tcp_connection *tcp);

size_t tl_tcp_connection_flush(tl_tcp_connection *tcp); /* returns the number of bytes sent */
void tl_tcp_connection_close(tl_tcp_connection *tcp);   /* after sending the rest of its output */

/* Closes the connection at once. This calls the front end, so the front end must not call it. */
void tl_tcp_connection_drop(tl_tcp_connection *tcp);
