/* A request from its head to the end of its answer. */
#include "http/exchange.h"

#include <strings.h>

#define HEARTBEAT (15 * TL_SECOND) /* so that proxies keep a quiet stream open */

enum { BODIES_AT_ONCE = 16 }; /* of the largest size */

static tl_exchange *create(tl_connection *connection)
{
    const tl_buffer empty = {.allocator = tl_vital_memory};
    tl_arena *arena = tl_arena_create(&tl_vital_memory);
    tl_exchange *self = TL_NEW(tl_exchange, 1);
    *self = (tl_exchange){.http = connection->http,
                          .connection = connection,
                          .arena = arena,
                          .request = tl_request_read(connection->wsi, arena),
                          .holds = 1,
                          .body = empty,
                          .headers = empty,
                          .out = empty};
    return self;
}

void tl_exchange_release(tl_exchange *self)
{
    if (--self->holds > 0)
        return;
    tl_gate_disconnected(self->http->gate, &self->link);
    self->http->body_bytes -= self->reserved;
    tl_buffer_release(&self->body);
    tl_buffer_release(&self->headers);
    tl_buffer_release(&self->out);
    free(self->request.arguments.items);
    tl_arena_destroy(self->arena);
    free(self);
}

static void detach(tl_exchange *self)
{
    self->connection->exchange = NULL;
    self->connection = NULL;
    tl_exchange_release(self);
}

static void run_work(uv_work_t *job)
{
    tl_exchange *self = job->data;
    self->work(self);
}

static void end_work(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_exchange *self = job->data;
    self->after_work(self);
    tl_exchange_release(self);
}

void tl_exchange_work(tl_exchange *self, tl_step *work, tl_step *after)
{
    self->holds++;
    self->work = work;
    self->after_work = after;
    self->job.data = self;
    uv_queue_work(self->http->loop, &self->job, run_work, end_work);
}

static void take_our_turn(tl_exchange *self)
{
    lws_set_timeout(self->connection->wsi, NO_PENDING_TIMEOUT, 0);
    self->connection->deadline = 0;
    if (self->status)
        tl_answer_more(self);
    else
        self->serve(self);
}

/* The answer does not wait for such a body, and so nothing can follow on the connection. */
static void leave_body_unread(tl_exchange *self)
{
    self->request.length = 0;
    self->must_close = self->body_unread = true;
}

static void provide_for_body(tl_exchange *self)
{
    static char go_on[LWS_PRE + 32];
    const tl_request *request = &self->request;
    uint32_t limit = self->http->config->backend.packet;
    bool needs_body = strcmp(request->method, "POST") == 0 || strcmp(request->method, "PUT") == 0 ||
                      strcmp(request->method, "PATCH") == 0;
    if (request->is_chunked || (needs_body && !request->has_length)) {
        leave_body_unread(self);
        tl_reject(self, 411, TL_ERR_BAD_VALUE, "a body needs a Content-Length, and no chunks");
    } else if (request->length > limit) {
        leave_body_unread(self);
        tl_reject(self, 413, TL_ERR_LIMIT, "a body may have %u bytes (--max-backend-packet)",
                  limit);
    } else if (self->http->body_bytes + request->length > (uint64_t)BODIES_AT_ONCE * limit) {
        tl_reject(self, 503, TL_ERR_LIMIT, "too many large bodies are arriving at once");
    }
    if (self->status && request->expects_continue)
        leave_body_unread(self);
    if (self->status)
        return;
    self->http->body_bytes += self->reserved = request->length;
    int size = sprintf(go_on + LWS_PRE, "HTTP/1.1 100 Continue\r\n\r\n");
    if (request->expects_continue && request->length > 0)
        lws_write(self->connection->wsi, (uint8_t *)go_on + LWS_PRE, (size_t)size, LWS_WRITE_HTTP);
}

static void begin(tl_connection *connection)
{
    tl_exchange *self = connection->exchange = create(connection);
    tl_connection_await(connection);
    tl_exchange_route(self);
    provide_for_body(self);
    if (self->request.length == 0)
        take_our_turn(self);
}

static void take_body(tl_exchange *self, const void *bytes, size_t size)
{
    uint64_t missing = self->request.length - self->received;
    if (missing == 0)
        return;
    size = size < missing ? size : missing;
    if (!self->status)
        tl_buffer_append(&self->body, bytes, size);
    self->received += size;
}

static int write_more(tl_exchange *self)
{
    tl_connection *connection = self->connection;
    if (!self->status || self->received < self->request.length)
        return 0;
    int result = tl_answer_write(self);
    if (result <= 0)
        return result;
    bool must_close = self->must_close, body_unread = self->body_unread;
    detach(self);
    tl_connection_await(connection);
    if (body_unread) { /* a close with bytes unread is a reset, which can overtake the answer */
        connection->deadline = tl_now() + 2 * TL_SECOND;
        connection->spent = true;
        return shutdown(lws_get_socket_fd(connection->wsi), SHUT_WR);
    }
    return must_close || lws_http_transaction_completed(connection->wsi) ? -1 : 0;
}

/* Only a WebSocket at its own path, from a page that may, is let through. Anything else is made to
 * look like no upgrade, and is then answered as the plain request that it also is. */
static void confirm_upgrade(tl_connection *connection, char *protocol)
{
    tl_exchange *self = create(connection);
    if (strcasecmp(protocol, "websocket") != 0 || strcmp(self->request.method, "GET") != 0 ||
        strcmp(self->request.path, tl_routes[TL_ROUTE_WEBSOCKET].path) != 0 ||
        !tl_site_is_allowed(self))
        protocol[0] = '\0';
    tl_exchange_release(self);
}

int tl_exchange_hear(tl_connection *connection, enum lws_callback_reasons what, void *in,
                     size_t size)
{
    tl_exchange *self = connection->exchange;
    if (what == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE && (self || connection->spent))
        return -1;
    if (what == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE)
        confirm_upgrade(connection, in);
    /* These come of bytes that are sent ahead of an answer. On the second, libwebsockets would loop
     * for as long as the connection stayed open. */
    if (what == LWS_CALLBACK_HTTP && (self || connection->spent))
        return -1;
    if (what == LWS_CALLBACK_HTTP_BODY_COMPLETION && (!self || self->body_ended))
        return -1;
    if (what == LWS_CALLBACK_HTTP)
        begin(connection);
    if (!self)
        return 0;

    if (what == LWS_CALLBACK_HTTP_BODY)
        take_body(self, in, size);
    self->body_ended |= what == LWS_CALLBACK_HTTP_BODY_COMPLETION;
    if (what == LWS_CALLBACK_HTTP_BODY_COMPLETION && self->request.length > 0)
        take_our_turn(self);
    if (what == LWS_CALLBACK_CLOSED_HTTP || what == LWS_CALLBACK_WSI_DESTROY)
        detach(self);
    return what == LWS_CALLBACK_HTTP_WRITEABLE ? write_more(self) : 0;
}

void tl_exchange_sweep(tl_exchange *self, uint64_t now)
{
    if (!self->streaming || !self->status || self->ended || now - self->quiet_since < HEARTBEAT)
        return;
    tl_print(&self->out, ":\n\n");
    tl_answer_more(self);
}
