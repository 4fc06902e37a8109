#include "transport/tcp_connection.h"

#include "transport/websocket.h"
#include <unistd.h>

enum {
    MAX_INPUT_BYTES = 16 << 10, /* the input buffer's limit; when it is full, reading stops */
    /* These limit the work of one connection before the others get their turn. */
    MAX_ROUNDS_PER_TURN = 16,
    MAX_BYTES_PER_FLUSH = 64 << 10
};

void tl_byte_queue_consume(tl_byte_queue *self, size_t size)
{
    self->consumed += size;
    size_t left = tl_byte_queue_size(self);
    if (self->consumed < left)
        return;
    if (left > 0)
        memmove(self->buffer.bytes, tl_byte_queue_front(self), left);
    else
        tl_buffer_release(&self->buffer); /* so that an idle connection holds no buffer */
    self->buffer.size = left;
    self->consumed = 0;
}

void tl_tcp_connection_start_timeout(tl_tcp_connection *self)
{
    self->deadline = tl_now() + tl_duration(self->server->config->http_timeout);
}

size_t tl_tcp_connection_flush(tl_tcp_connection *self)
{
    tl_byte_queue *output = &self->output;
    size_t total = 0;
    while (tl_byte_queue_size(output) > 0 && total < MAX_BYTES_PER_FLUSH) {
        size_t sent = tl_tcp_socket_write(&self->socket, tl_byte_queue_front(output),
                                          tl_byte_queue_size(output));
        if (sent == 0)
            return total;
        tl_byte_queue_consume(output, sent);
        total += sent;
    }
    if (tl_byte_queue_size(output) > 0)
        tl_tcp_connection_wake(self);
    return total;
}

void tl_tcp_connection_close(tl_tcp_connection *self)
{
    self->closing = true;
    self->deadline = tl_now() + TL_TIME_TO_CLOSE;
    tl_tcp_connection_wake(self);
}

static void on_handle_closed(uv_handle_t *handle)
{
    tl_tcp_connection *self = handle->data;
    if (--self->open_handles == 0)
        free(self);
}

void tl_tcp_connection_drop(tl_tcp_connection *self)
{
    self->server->protocol->release(self);
    if (self->websocket)
        tl_websocket_destroy(self->websocket);
    tl_buffer_release(&self->input.buffer);
    tl_buffer_release(&self->output.buffer);

    TL_REMOVE_INDEXED(self->server->connections, self);
    uv_close((uv_handle_t *)&self->poll, on_handle_closed);
    uv_close((uv_handle_t *)&self->wakeup, on_handle_closed);
    tl_tcp_socket_close(&self->socket);
}

static bool can_receive(const tl_tcp_connection *self)
{
    return !self->socket.read_awaits && !self->socket.input_ended &&
           tl_byte_queue_size(&self->input) < MAX_INPUT_BYTES;
}

static void receive(tl_tcp_connection *self)
{
    uint8_t bytes[MAX_INPUT_BYTES];
    size_t space = MAX_INPUT_BYTES - tl_byte_queue_size(&self->input);
    tl_buffer_append(&self->input.buffer, bytes, tl_tcp_socket_read(&self->socket, bytes, space));
}

/* Closing a socket with unread input sends a reset, which can overtake the last output. So this
 * half-closes the socket, and discards input until the client closes too. */
static void advance_closing(tl_tcp_connection *self)
{
    tl_byte_queue_consume(&self->input, tl_byte_queue_size(&self->input));
    tl_tcp_connection_flush(self);
    if (tl_byte_queue_size(&self->output) == 0)
        tl_tcp_socket_end_output(&self->socket);
}

/* After a write fails, a WebSocket is still read to its end, which may be a normal close. */
static bool is_over(const tl_tcp_connection *self)
{
    const tl_tcp_socket *socket = &self->socket;
    return (socket->failed && !self->websocket) || (socket->input_ended && socket->output_ended);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void advance(tl_tcp_connection *self)
{
    int rounds = 0;
    do {
        uv_idle_stop(&self->wakeup);
        if (can_receive(self))
            receive(self);
        if (self->closing)
            advance_closing(self);
        else if (self->websocket)
            tl_websocket_advance(self->websocket);
        else
            self->server->protocol->advance(self);
        if (is_over(self)) {
            tl_tcp_connection_drop(self);
            return;
        }
        if (can_receive(self))
            tl_tcp_connection_wake(self);
    } while (uv_is_active((uv_handle_t *)&self->wakeup) && ++rounds < MAX_ROUNDS_PER_TURN);

    int events = self->socket.read_awaits | self->socket.write_awaits;
    if (events != self->polled_events)
        uv_poll_start(&self->poll, self->polled_events = events, on_poll);
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    tl_tcp_connection *self = poll->data;
    if (status < 0) { /* libuv has stopped polling; the next read or write reports the error */
        self->polled_events = 0;
        events = UV_READABLE | UV_WRITABLE;
    }
    tl_tcp_socket_unblock(&self->socket, events);
    advance(self);
}

static void on_wakeup(uv_idle_t *wakeup)
{
    advance(wakeup->data);
}

void tl_tcp_connection_wake(tl_tcp_connection *self)
{
    uv_idle_start(&self->wakeup, on_wakeup);
}

void tl_tcp_connection_open(tl_tcp_server *server, int descriptor)
{
    tl_tcp_connection *self = TL_NEW(tl_tcp_connection, 1);
    *self = (tl_tcp_connection){server, server->connections.count, .open_handles = 2,
                                .input.buffer.allocator = tl_aborting_allocator,
                                .output.buffer.allocator = tl_aborting_allocator};
    if (uv_poll_init_socket(server->loop, &self->poll, descriptor) != 0) { /* sets O_NONBLOCK */
        close(descriptor);
        free(self);
        return;
    }
    uv_idle_init(server->loop, &self->wakeup);
    self->poll.data = self->wakeup.data = self;
    self->socket = tl_tcp_socket_open(descriptor, server->tls);
    TL_PUSH(server->connections, self);
    tl_tcp_connection_start_timeout(self);
    tl_tcp_connection_wake(self);
}
