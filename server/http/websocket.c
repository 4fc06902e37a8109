/* A WebSocket as a link. It is answered in the kind of frame that it first sends. */
#include "http/connection.h"

#include "common/packets.h"

enum {
    CLOSE_CODES = 4000, /* plus a tl_status */
    FRAME_BYTES = 64 << 10,
    LOSSY_BACKLOG = 64 << 10, /* behind which a position would be stale */
    FAULTS_A_SECOND = 20
};

typedef struct message {
    struct message *next;
    size_t size, sent;
    bool counts; /* towards the backlog */
    uint8_t bytes[];
} message;

typedef struct tl_websocket {
    tl_link link;
    tl_connection *connection;
    bool has_spoken, speaks_json;
    tl_buffer incoming;
    uint64_t stall_due; /* 0 between messages */
    tl_quota faults;
    message *first, *last;
    tl_status close_reason; /* TL_OK while it is open */
    bool close_sent;
} tl_websocket;

static void send_packet(tl_link *link, tl_delivery delivery, const uint8_t *bytes, size_t size)
{
    tl_websocket *self = (tl_websocket *)link;
    tl_http *http = self->connection->http;
    if (delivery == TL_DELIVER_LOSSILY && link->backlog > LOSSY_BACKLOG)
        return;
    tl_buffer json = {.allocator = tl_vital_memory};
    if (self->speaks_json || !self->has_spoken) {
        tl_arena_mark mark = tl_arena_save(http->arena);
        tl_value events;
        tl_msgpack_read(http->arena, bytes, size, &events, NULL);
        tl_json_write(&json, &events);
        tl_arena_rewind(http->arena, mark);
        self->has_spoken = self->speaks_json = true;
        bytes = json.bytes, size = json.size;
    }
    message *added = tl_vital(malloc(sizeof *added + size));
    *added = (message){.size = size, .counts = delivery != TL_DELIVER_GREETING};
    memcpy(added->bytes, bytes, size);
    tl_buffer_release(&json);
    *(self->first ? &self->last->next : &self->first) = added;
    self->last = added;
    link->backlog += added->counts ? size : 0;
    lws_callback_on_writable(self->connection->wsi);
}

static void close_link(tl_link *link, tl_status reason)
{
    tl_websocket *self = (tl_websocket *)link;
    self->close_reason = reason;
    self->connection->deadline = tl_now() + 5 * TL_SECOND;
    lws_callback_on_writable(self->connection->wsi);
}

static void drop_first(tl_websocket *self)
{
    message *done = self->first;
    self->first = done->next;
    self->link.backlog -= done->counts ? done->size : 0;
    free(done);
}

static bool write_frame(tl_websocket *self)
{
    static uint8_t frame[LWS_PRE + FRAME_BYTES];
    message *next = self->first;
    size_t left = next->size - next->sent, size = left < FRAME_BYTES ? left : FRAME_BYTES;
    memcpy(frame + LWS_PRE, next->bytes + next->sent, size);
    int flags = lws_write_ws_flags(self->speaks_json ? LWS_WRITE_TEXT : LWS_WRITE_BINARY,
                                   next->sent == 0, size == left);
    next->sent += size;
    if (size == left)
        drop_first(self);
    return lws_write(self->connection->wsi, frame + LWS_PRE, size, flags) >= 0;
}

/* Framed here, because on libuv some builds of libwebsockets hang up before they send their own. */
static bool write_close(tl_websocket *self)
{
    enum { CLOSE_FRAME = 0x88 };
    unsigned code = CLOSE_CODES + self->close_reason;
    uint8_t frame[LWS_PRE + 4] = {[LWS_PRE] = CLOSE_FRAME, 2, code >> 8, code & 0xff};
    self->close_sent = true;
    return lws_write(self->connection->wsi, frame + LWS_PRE, 4, LWS_WRITE_HTTP) >= 0;
}

static int write_more(tl_websocket *self)
{
    struct lws *wsi = self->connection->wsi;
    if (!self->first && self->close_reason)
        return self->close_sent || write_close(self) ? 0 : -1;
    for (int frames = 0; self->first && frames < 16; frames++) {
        if (frames > 0 && lws_send_pipe_choked(wsi))
            break;
        if (!write_frame(self))
            return -1;
    }
    if (self->first || self->close_reason)
        lws_callback_on_writable(wsi);
    return 0;
}

/* The gate reads only MessagePack, so it cannot count these. */
static bool refuse_json(tl_websocket *self, tl_status status, const char *cause)
{
    tl_http *http = self->connection->http;
    tl_event error = tl_error_event(status, cause, NULL);
    tl_packet_of_event(&http->packet, &error, http->arena);
    send_packet(&self->link, TL_DELIVER_RELIABLY, http->packet.bytes, http->packet.size);
    return tl_quota_take(&self->faults, FAULTS_A_SECOND, tl_now()) &&
           self->link.backlog <= http->config->player.backlog;
}

static void pass_on(tl_websocket *self, bool is_json)
{
    tl_http *http = self->connection->http;
    const tl_buffer *packet = &self->incoming;
    tl_arena_reset(http->arena);
    if (is_json && packet->size <= self->link.max_packet) {
        tl_value value;
        tl_error why;
        tl_status status = tl_json_read_within(http->arena, (char *)packet->bytes, packet->size,
                                               http->config->limits.nesting, &value, &why);
        if (status != TL_OK && !refuse_json(self, status, why.message)) {
            tl_gate_disconnected(http->gate, &self->link);
            close_link(&self->link, TL_ERR_LIMIT);
        }
        if (status != TL_OK)
            return;
        tl_buffer_recycle(&http->packet);
        tl_msgpack_write(&http->packet, &value);
        packet = &http->packet;
    }
    tl_gate_received(http->gate, &self->link, packet->bytes, packet->size);
}

static void receive(tl_websocket *self, const uint8_t *bytes, size_t size)
{
    struct lws *wsi = self->connection->wsi;
    if (!self->link.session)
        return;
    bool is_json = !lws_frame_is_binary(wsi);
    if (!self->has_spoken)
        self->speaks_json = is_json;
    self->has_spoken = true;
    tl_outage_hear(&self->link.outage, tl_loop_ms(self->connection->http->loop));

    /* One byte too many is enough for the gate to refuse it. */
    size_t room = (size_t)self->link.max_packet + 1 - self->incoming.size;
    tl_buffer_reserve(&self->incoming, 1);
    tl_buffer_append(&self->incoming, bytes, size < room ? size : room);
    if (!lws_is_final_fragment(wsi)) {
        if (size > 0 && room > 0)
            self->stall_due = 0;
        if (!self->stall_due)
            self->stall_due = tl_now() + self->link.stall_ms * TL_MILLISECOND;
        return;
    }
    self->stall_due = 0;
    pass_on(self, is_json);
    tl_buffer_recycle(&self->incoming);
}

void tl_websocket_sweep(tl_websocket *self, uint64_t now)
{
    if (self->stall_due && now >= self->stall_due)
        tl_gate_stalled(self->connection->http->gate, &self->link);
}

static void open_link(tl_connection *connection)
{
    static const tl_link_methods methods = {.send = send_packet, .close = close_link};
    tl_websocket *self = connection->websocket = TL_NEW(tl_websocket, 1);
    *self = (tl_websocket){
        .link.methods = &methods, .connection = connection, .incoming.allocator = tl_vital_memory};
    connection->deadline = 0;
    connection->http->websockets++;
    tl_gate_connected(connection->http->gate, &self->link);
}

static void end_link(tl_websocket *self)
{
    tl_connection *connection = self->connection;
    tl_gate_disconnected(connection->http->gate, &self->link);
    while (self->first)
        drop_first(self);
    tl_buffer_release(&self->incoming);
    connection->http->websockets--;
    connection->websocket = NULL;
    free(self);
}

int tl_websocket_hear(tl_connection *connection, enum lws_callback_reasons what, void *in,
                      size_t size)
{
    tl_websocket *self = connection->websocket;
    const uint8_t *bytes = in;
    switch (what) {
    case LWS_CALLBACK_ESTABLISHED:
        open_link(connection);
        break;
    case LWS_CALLBACK_RECEIVE:
        receive(self, bytes, size);
        break;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_more(self);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        self->link.said_goodbye =
            size >= 2 && (bytes[0] << 8 | bytes[1]) == LWS_CLOSE_STATUS_NORMAL;
        tl_gate_disconnected(connection->http->gate, &self->link);
        return self->close_sent ? -1 : 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        end_link(self);
        break;
    default:
        break;
    }
    return 0;
}
