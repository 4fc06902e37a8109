/* Reads each HTTP request from its connection, starts its route, and writes the response. It also
 * limits the size of request bodies. */
#include "api/http/exchange.h"

#include "api/http/parser.h"
#include "transport/websocket.h"

#define HEARTBEAT (15 * TL_SECOND) /* so that proxies keep an idle stream open */

enum { MAX_LARGE_BODIES = 16 }; /* the budget for all bodies, in units of --max-backend-packet */

static tl_http_exchange *create(tl_tcp_connection *tcp)
{
    tl_http *http = tcp->server->protocol_context;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_http_exchange *self = TL_NEW(tl_http_exchange, 1);
    *self = (tl_http_exchange){{.methods = &tl_http_room_request_methods, http->frontend, arena},
                               http,
                               tcp,
                               arena,
                               .references = 1};
    self->request = tl_http_parser_request(tcp->parser, arena);
    self->body = self->headers = self->out = (tl_buffer){.allocator = tl_aborting_allocator};
    return self;
}

static void release_body(tl_http_exchange *self)
{
    self->http->body_bytes -= self->reserved;
    self->reserved = 0;
    tl_buffer_release(&self->body);
}

void tl_http_exchange_release(tl_http_exchange *self)
{
    if (--self->references > 0)
        return;
    tl_frontend_on_disconnect(self->http->frontend, &self->driver.connection);
    release_body(self);
    tl_buffer_release(&self->headers);
    tl_buffer_release(&self->out);
    tl_arena_destroy(self->arena);
    free(self);
}

static void detach(tl_http_exchange *self)
{
    self->tcp->request = NULL;
    self->tcp = NULL;
    tl_http_exchange_release(self);
}

static void run_work(uv_work_t *job)
{
    tl_http_exchange *self = job->data;
    self->work(self);
}

static void end_work(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_http_exchange *self = job->data;
    self->after_work(self);
    tl_http_exchange_release(self);
}

void tl_http_exchange_run_blocking(tl_http_exchange *self, tl_http_fn *work, tl_http_fn *after)
{
    self->references++;
    self->work = work;
    self->after_work = after;
    self->job.data = self;
    uv_queue_work(self->http->server->loop, &self->job, run_work, end_work);
}

void tl_http_exchange_defer(tl_http_exchange *self, tl_http_fn *then)
{
    self->deferred = then;
    if (self->tcp)
        tl_tcp_connection_wake(self->tcp);
}

static void run_deferred(tl_http_exchange *self)
{
    tl_http_fn *deferred = self->deferred;
    self->deferred = NULL;
    deferred(self);
}

static void end_request(tl_http_exchange *self)
{
    tl_tcp_connection *tcp = self->tcp;
    tl_http_parser_destroy(tcp->parser);
    tcp->parser = NULL;
    tcp->deadline = 0;
    self->request_ended = true;
    if (!self->status)
        self->serve(self);
}

/* Stops reading a refused request. No other request can then follow on the connection. */
static void leave_rest_unread(tl_http_exchange *self)
{
    self->must_close = true;
    end_request(self);
}

/* Charges `size` body bytes to the budget, or rejects the request. A rejected request's body is
 * still read and discarded, unless it is oversized, so that the connection can be reused. */
static void reserve_body(tl_http_exchange *self, uint64_t size)
{
    tl_http *http = self->http;
    uint32_t limit = http->config->backend.packet;
    if (size > limit) {
        tl_http_reject(self, 413, TL_ERR_LIMIT, "a body may have %u bytes (--max-backend-packet)",
                       limit);
        leave_rest_unread(self);
    } else if (!self->status && size > self->reserved) {
        http->body_bytes += size - self->reserved;
        self->reserved = size;
        if (http->body_bytes > (uint64_t)MAX_LARGE_BODIES * limit)
            tl_http_reject(self, 503, TL_ERR_LIMIT, "too many large bodies are arriving at once");
    }
    if (self->status)
        release_body(self);
}

static void begin(tl_tcp_connection *tcp)
{
    tl_http_exchange *self = tcp->request = create(tcp);
    tl_http_request *request = &self->request;
    if (!tl_http_apply_plaintext_policy(self)) {
        leave_rest_unread(self);
        return;
    }
    tl_tcp_connection_start_timeout(tcp);
    self->must_close = !request->keeps_alive;
    tl_error why;
    if (tl_http_request_decode_target(request, self->arena, &why) == TL_OK)
        tl_http_exchange_route(self);
    else
        tl_http_reject_as(self, TL_ERR_BAD_VALUE, why.message);
    reserve_body(self, request->length);

    if (!request->expects_continue || self->request_ended)
        return;
    if (self->status)
        leave_rest_unread(self);
    else
        tl_buffer_printf(&tcp->output.buffer, "HTTP/1.1 100 Continue\r\n\r\n");
}

static void append_body(tl_http_exchange *self, const uint8_t *bytes, size_t size)
{
    reserve_body(self, self->received += size);
    if (!self->status)
        tl_buffer_append(&self->body, bytes, size);
}

static void refuse_malformed(tl_tcp_connection *tcp, int status, const char *cause)
{
    if (!tcp->request)
        tcp->request = create(tcp);
    tl_http_reject(tcp->request, status, status == 431 ? TL_ERR_LIMIT : TL_ERR_MALFORMED, "%s",
                   cause);
    leave_rest_unread(tcp->request);
}

static bool is_reading(const tl_tcp_connection *tcp)
{
    const tl_http_exchange *self = tcp->request;
    return !self || !self->request_ended;
}

/* Reads one request. A pipelined request stays in the input until this one is answered. */
static void read_request(tl_tcp_connection *tcp)
{
    tl_byte_queue *input = &tcp->input;
    while (is_reading(tcp) && tl_byte_queue_size(input) > 0) {
        if (!tcp->parser)
            tcp->parser = tl_http_parser_create();
        tl_http_parse_result parsed =
            tl_http_parser_feed(tcp->parser, tl_byte_queue_front(input), tl_byte_queue_size(input));
        if (parsed.kind == TL_PARSED_HEAD)
            begin(tcp);
        else if (parsed.kind == TL_PARSED_BODY)
            append_body(tcp->request, parsed.bytes, parsed.size);
        else if (parsed.kind == TL_PARSED_END)
            end_request(tcp->request);
        else if (parsed.kind == TL_PARSED_ERROR)
            refuse_malformed(tcp, parsed.status, parsed.why.message);
        tl_byte_queue_consume(input, parsed.consumed);
    }
}

/* The client has either left, or has half-closed and still wants its responses. Only a write could
 * tell which. So a stream is ended, and any other request gets a deadline. */
static void handle_end_of_input(tl_tcp_connection *tcp)
{
    tl_http_exchange *self = tcp->request;
    if (!self)
        tl_tcp_connection_close(tcp);
    else if (!self->request_ended)
        refuse_malformed(tcp, 400, "the connection was closed before the body's end");
    else if (self->streaming && self->status)
        self->ended = true;
    else if (!tcp->deadline)
        tl_tcp_connection_start_timeout(tcp);
}

static void finish(tl_http_exchange *self)
{
    tl_tcp_connection *tcp = self->tcp;
    bool switches_protocol = self->status == 101, must_close = self->must_close;
    detach(self);
    if (switches_protocol)
        tl_websocket_open(tcp);
    else if (must_close)
        tl_tcp_connection_close(tcp);
    else
        tl_tcp_connection_start_timeout(tcp);
    tl_tcp_connection_wake(tcp);
}

static void advance(tl_tcp_connection *tcp)
{
    read_request(tcp);
    if (tcp->socket.input_ended)
        handle_end_of_input(tcp);
    tl_http_exchange *self = tcp->request;
    if (self && self->deferred)
        run_deferred(self);
    /* No request can follow a stream. Input is still read, to notice when the client leaves. */
    if (self && self->streaming && self->status)
        tl_byte_queue_consume(&tcp->input, tl_byte_queue_size(&tcp->input));
    if (!self || !self->status || !self->request_ended)
        tl_tcp_connection_flush(tcp); /* at most a 100 Continue */
    else if (tl_http_response_write(self))
        finish(self);
}

static void send_heartbeat_if_due(tl_tcp_connection *tcp, uint64_t now)
{
    tl_http_exchange *self = tcp->request;
    if (!self->streaming || !self->status || self->ended || now - self->last_output_at < HEARTBEAT)
        return;
    tl_buffer_printf(&self->out, ":\n\n");
    tl_http_response_changed(self);
}

static void release_connection(tl_tcp_connection *tcp)
{
    if (tcp->request)
        detach(tcp->request);
    tl_http_parser_destroy(tcp->parser);
}

void tl_http_serve(tl_http *http, tl_tcp_server *server, tl_frontend *frontend,
                   struct tl_storage *storage)
{
    static const tl_tcp_protocol protocol = {advance, send_heartbeat_if_due, release_connection};
    *http = (tl_http){server->config, frontend, storage, .server = server,
                      .plaintext_refusals.per_second = 1};
    tl_http_log_plaintext_policy(http);
    tl_tcp_serve(server, frontend, &protocol, http);
}
