#include "transport/websocket.h"

#include "common/packets.h"
#include "transport/websocket_frame.h"
#include <wslay/wslay.h>

#define PING_INTERVAL (10 * TL_SECOND)
#define IDLE_TIMEOUT (30 * TL_SECOND)

enum {
    CLOSE_CODE_BASE = 4000,       /* a close code is this plus a tl_status */
    MAX_LOSSY_BACKLOG = 64 << 10, /* beyond this backlog, a position would arrive stale */
    MAX_UNREAD_REPLY_BYTES = 64 << 10,
    MAX_JSON_ERRORS_PER_SECOND = 20
};

struct tl_websocket {
    tl_connection connection;
    tl_tcp_connection *tcp;
    bool has_format, uses_json;

    /* wslay's context takes over 8 kB, so it exists only within a message or while closing. */
    wslay_event_context_ptr framing;
    uint64_t bytes_read, frames_end; /* stream offsets; equal when no frame is incomplete */
    bool in_control_frame, awaits_fragment;
    tl_long_frame long_frame; /* bypasses wslay, and is not counted in the offsets */

    tl_buffer incoming; /* the message that is arriving */
    uint64_t stall_due; /* 0 between messages */
    tl_rate_limiter json_errors;

    uint64_t active_at, pinged_at;
    size_t reply_bytes; /* an upper bound on the unsent pongs and JSON errors */
    size_t unsent;      /* the output that the last flush left */
};

static wslay_event_context_ptr create_framing(tl_websocket *self);

/* Flushes wslay's queue at once, because there a close frame could overtake earlier messages. */
static void send_frame(tl_websocket *self, uint8_t opcode, const uint8_t *bytes, size_t size)
{
    wslay_event_context_ptr framing = self->framing ? self->framing : create_framing(self);
    wslay_event_queue_msg(framing, &(struct wslay_event_msg){opcode, bytes, size});
    wslay_event_send(framing);
    if (!self->framing)
        wslay_event_context_free(framing);
}

static ssize_t write_output(wslay_event_context_ptr framing, const uint8_t *bytes, size_t size,
                            int flags, void *context)
{
    (void)framing, (void)flags;
    tl_websocket *self = context;
    tl_buffer_append(&self->tcp->output.buffer, bytes, size);
    self->connection.backlog += size;
    tl_tcp_connection_wake(self->tcp);
    return (ssize_t)size;
}

static void send_packet(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                        size_t size)
{
    tl_websocket *self = (tl_websocket *)connection;
    tl_tcp_server *server = self->tcp->server;
    /* What has been queued since the last flush does not count. Otherwise every large report of
     * positions would lose the same objects, however fast the client reads. */
    if (delivery == TL_DELIVER_LOSSILY && self->unsent > MAX_LOSSY_BACKLOG)
        return;
    tl_buffer json = {.allocator = tl_aborting_allocator};
    if (self->uses_json || !self->has_format) {
        tl_arena_mark mark = tl_arena_save(server->arena);
        tl_value events;
        tl_msgpack_read(server->arena, bytes, size, &events, NULL);
        tl_json_write(&json, &events);
        tl_arena_rewind(server->arena, mark);
        self->has_format = self->uses_json = true;
        bytes = json.bytes, size = json.size;
    }
    send_frame(self, self->uses_json ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME, bytes, size);
    tl_buffer_release(&json);
}

static void close_connection(tl_connection *connection, tl_status reason)
{
    tl_websocket *self = (tl_websocket *)connection;
    if (!self->framing)
        self->framing = create_framing(self);
    wslay_event_queue_close(self->framing, CLOSE_CODE_BASE + reason, NULL, 0);
    wslay_event_send(self->framing);
    self->tcp->deadline = tl_now() + TL_TIME_TO_CLOSE;
}

/* Returns false if the client has sent too much invalid JSON. The front end cannot count that,
 * because it sees only MessagePack. */
static bool report_json_error(tl_websocket *self, tl_status status, const char *cause)
{
    tl_tcp_server *server = self->tcp->server;
    tl_event error = tl_error_event(status, cause, NULL);
    tl_packet_of_event(&server->packet, &error, server->arena);
    send_packet(&self->connection, TL_DELIVER_RELIABLY, server->packet.bytes, server->packet.size);
    self->reply_bytes += server->packet.size;
    return tl_rate_limiter_take(&self->json_errors, MAX_JSON_ERRORS_PER_SECOND, tl_now());
}

static void deliver_message(tl_websocket *self, bool is_json)
{
    tl_tcp_server *server = self->tcp->server;
    const tl_buffer *packet = &self->incoming;
    tl_arena_reset(server->arena);
    if (is_json && packet->size <= self->connection.max_packet) {
        tl_value value;
        tl_error why;
        tl_status status = tl_json_read_within(server->arena, (char *)packet->bytes, packet->size,
                                               server->config->limits.nesting, &value, &why);
        if (status != TL_OK && !report_json_error(self, status, why.message)) {
            tl_frontend_on_disconnect(server->frontend, &self->connection);
            close_connection(&self->connection, TL_ERR_LIMIT);
        }
        if (status != TL_OK)
            return;
        tl_buffer_recycle(&server->packet);
        tl_msgpack_write(&server->packet, &value);
        packet = &server->packet;
    }
    tl_frontend_on_packet(server->frontend, &self->connection, packet->bytes, packet->size);
}

static ssize_t read_input(wslay_event_context_ptr framing, uint8_t *bytes, size_t size, int flags,
                          void *context)
{
    (void)flags;
    tl_websocket *self = context;
    tl_byte_queue *input = &self->tcp->input;
    size = size < tl_byte_queue_size(input) ? size : tl_byte_queue_size(input);
    if (size == 0) {
        wslay_event_set_error(framing, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(bytes, tl_byte_queue_front(input), size);
    tl_byte_queue_consume(input, size);
    self->bytes_read += size;
    self->active_at = tl_now();
    return (ssize_t)size;
}

/* The size of a client's frame with its header and mask. wslay accepts only the shortest encoding
 * of the length. */
static uint64_t frame_size(uint64_t payload)
{
    return (payload < 126 ? 6 : payload <= UINT16_MAX ? 8 : 14) + payload;
}

/* The first message decides the format of all that is sent. */
static void note_format(tl_websocket *self, bool is_json)
{
    if (!self->has_format)
        self->uses_json = is_json;
    self->has_format = true;
}

static void on_frame_start(wslay_event_context_ptr framing,
                           const struct wslay_event_on_frame_recv_start_arg *frame, void *context)
{
    (void)framing;
    tl_websocket *self = context;
    self->frames_end += frame_size(frame->payload_length);
    self->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
    if (self->in_control_frame)
        return;
    self->awaits_fragment = !frame->fin;
    note_format(self, frame->opcode == WSLAY_TEXT_FRAME);
}

static void add_to_message(tl_websocket *self, const uint8_t *bytes, size_t size)
{
    if (!self->connection.session)
        return;
    tl_outage_detector_note_traffic(&self->connection.outage, tl_loop_ms(self->tcp->server->loop));

    /* One byte over the limit is enough for the front end to refuse the packet. */
    size_t most = (size_t)self->connection.max_packet + 1;
    size_t space = most > self->incoming.size ? most - self->incoming.size : 0;
    size = size < space ? size : space;
    tl_buffer_reserve(&self->incoming, 1);
    tl_buffer_append(&self->incoming, bytes, size);
    if (size > 0 || !self->stall_due)
        self->stall_due = tl_now() + self->connection.stall_ms * TL_MILLISECOND;
}

static void end_message(tl_websocket *self, bool is_json)
{
    if (!self->connection.session)
        return;
    self->stall_due = 0;
    deliver_message(self, is_json);
    tl_buffer_recycle(&self->incoming);
}

static void on_frame_data(wslay_event_context_ptr framing,
                          const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *context)
{
    (void)framing;
    tl_websocket *self = context;
    if (!self->in_control_frame)
        add_to_message(self, chunk->data, chunk->data_length);
}

/* wslay answers a ping and a close by itself. */
static void on_message(wslay_event_context_ptr framing,
                       const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    tl_websocket *self = context;
    if (message->opcode == WSLAY_CONNECTION_CLOSE) {
        self->connection.said_goodbye = message->status_code == WSLAY_CODE_NORMAL_CLOSURE;
    } else if (message->opcode == WSLAY_PING) {
        self->reply_bytes += 2 + message->msg_length;
        wslay_event_send(framing);
    } else if (message->opcode != WSLAY_PONG) {
        end_message(self, message->opcode == WSLAY_TEXT_FRAME);
    }
}

static wslay_event_context_ptr create_framing(tl_websocket *self)
{
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = read_input,
        .send_callback = write_output,
        .on_frame_recv_start_callback = on_frame_start,
        .on_frame_recv_chunk_callback = on_frame_data,
        .on_msg_recv_callback = on_message};
    wslay_event_context_ptr framing;
    if (wslay_event_context_server_init(&framing, &callbacks, self) != 0)
        tl_must_alloc(NULL);
    /* With buffering, wslay would keep a message of any size, or close at an oversized one. */
    wslay_event_config_set_no_buffering(framing, true);
    return framing;
}

/* Reads until the input ends, or until a frame comes that needs wslay. */
static void read_long_frames(tl_websocket *self)
{
    tl_byte_queue *input = &self->tcp->input;
    tl_long_frame *frame = &self->long_frame;
    while (tl_byte_queue_size(input) > 0) {
        uint8_t *bytes = input->buffer.bytes + input->consumed;
        size_t size = tl_byte_queue_size(input), header = 0;
        if (frame->left == 0 &&
            (self->framing || !(header = tl_long_frame_begin(frame, bytes, size))))
            return;
        self->active_at = tl_now();
        note_format(self, false);
        size = tl_long_frame_unmask(frame, bytes + header, size - header);
        add_to_message(self, bytes + header, size);
        tl_byte_queue_consume(input, header + size);
        if (frame->left == 0)
            end_message(self, false);
    }
}

/* False if the client has closed, or has sent a bad frame. */
static bool read_frames(tl_websocket *self)
{
    read_long_frames(self);
    if (tl_byte_queue_size(&self->tcp->input) == 0)
        return true;
    if (!self->framing)
        self->framing = create_framing(self);
    if (wslay_event_recv(self->framing) != 0 || !wslay_event_want_read(self->framing)) {
        wslay_event_send(self->framing); /* sends the close frame in reply */
        return false;
    }
    if (self->bytes_read == self->frames_end && !self->awaits_fragment &&
        !wslay_event_get_close_sent(self->framing)) {
        wslay_event_context_free(self->framing);
        self->framing = NULL;
    }
    return true;
}

static void flush(tl_websocket *self)
{
    tl_tcp_connection *tcp = self->tcp;
    size_t sent = tl_tcp_connection_flush(tcp), unsent = tl_byte_queue_size(&tcp->output);
    /* The client is still reading, although it has not yet reached the ping or the close frame. */
    if (sent > 0 && self->unsent > 0) {
        self->active_at = tl_now();
        if (tcp->deadline)
            tcp->deadline = self->active_at + TL_TIME_TO_CLOSE;
    }
    self->connection.backlog = self->unsent = unsent;
    if (self->reply_bytes > unsent)
        self->reply_bytes = unsent;
}

void tl_websocket_advance(tl_websocket *self)
{
    tl_tcp_connection *tcp = self->tcp;
    bool is_open = read_frames(self);
    flush(self);
    if (!is_open || tcp->socket.input_ended || self->reply_bytes > MAX_UNREAD_REPLY_BYTES) {
        tl_websocket_destroy(self);
        tl_tcp_connection_close(tcp);
    }
}

void tl_websocket_sweep(tl_websocket *self, uint64_t now)
{
    if (now >= self->active_at + IDLE_TIMEOUT) {
        tl_tcp_connection_drop(self->tcp);
    } else if (self->stall_due && now >= self->stall_due) {
        self->stall_due = 0;
        tl_frontend_on_stall(self->tcp->server->frontend, &self->connection);
    } else if (now >= self->pinged_at + PING_INTERVAL) {
        self->pinged_at = now;
        send_frame(self, WSLAY_PING, NULL, 0);
    }
}

void tl_websocket_open(tl_tcp_connection *tcp)
{
    tl_address peer = tl_tcp_socket_peer_address(&tcp->socket);
    static const tl_connection_methods methods = {.send = send_packet, .close = close_connection};
    tl_websocket *self = tcp->websocket = TL_NEW(tl_websocket, 1);
    *self = (tl_websocket){.connection.methods = &methods,
                           .connection.address = tl_address_network_id(&peer),
                           .tcp = tcp,
                           .incoming.allocator = tl_aborting_allocator,
                           .active_at = tl_now(),
                           .pinged_at = tl_now()};
    tcp->deadline = 0;
    tcp->server->websocket_count++;
    tl_frontend_on_connect(tcp->server->frontend, &self->connection);
}

void tl_websocket_destroy(tl_websocket *self)
{
    tl_tcp_connection *tcp = self->tcp;
    tl_frontend_on_disconnect(tcp->server->frontend, &self->connection);
    if (self->framing)
        wslay_event_context_free(self->framing);
    tl_buffer_release(&self->incoming);
    tcp->server->websocket_count--;
    tcp->websocket = NULL;
    free(self);
}
