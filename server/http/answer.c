/* An answer's head and body, and their way out. */
#include "http/exchange.h"

#include "common/packets.h"
#include <stdio.h>

enum { WRITE_BYTES = 64 << 10, WRITES_AT_ONCE = 16 };

void tl_print(tl_buffer *buffer, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    tl_buffer_reserve(buffer, size + 1);
    vsnprintf((char *)buffer->bytes + buffer->size, size + 1, format, again);
    buffer->size += size;
    va_end(again);
    va_end(arguments);
}

void tl_add_header(tl_exchange *self, const char *name, const char *value)
{
    tl_print(&self->headers, "%s: %s\r\n", name, value);
}

void tl_answer_more(tl_exchange *self)
{
    self->quiet_since = tl_now();
    if (!self->connection || self->received < self->request.length)
        return; /* a refused body is read first, or its sender might miss the answer */
    if (!self->connection->deadline)
        tl_connection_await(self->connection);
    lws_callback_on_writable(self->connection->wsi);
}

void tl_answer(tl_exchange *self, int status, const char *type)
{
    if (self->status)
        return;
    self->status = status;
    self->type = type;
    self->ended = !self->streaming;
    self->http->answers[status / 100]++;
    tl_log(TL_LOG_DEBUG, "%s %s: %d", self->request.method, tl_quote(self->request.path).text,
           status);
    tl_answer_more(self);
}

void tl_answer_json(tl_exchange *self, int status, const tl_value *value)
{
    if (self->status)
        return;
    tl_buffer_clear(&self->out);
    tl_json_write(&self->out, value);
    tl_buffer_append_byte(&self->out, '\n');
    self->streaming = false;
    tl_answer(self, status, TL_JSON);
}

void tl_reject(tl_exchange *self, int status, tl_status code, const char *format, ...)
{
    tl_error why;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&why, code, format, arguments);
    va_end(arguments);

    tl_value error = tl_refusal(self->arena, code, why.message);
    if (!self->status && status == 401)
        tl_add_header(self, "WWW-Authenticate", "Bearer");
    if (!self->status && status == 503)
        tl_add_header(self, "Retry-After", "1");
    tl_answer_json(self, status, &error);
}

static int status_for(tl_status code)
{
    switch (code) {
    case TL_ERR_UNAUTHORIZED:
        return 401;
    case TL_ERR_FORBIDDEN:
        return 403;
    case TL_ERR_RESUME_EXPIRED:
        return 410;
    case TL_ERR_FULL:
    case TL_ERR_MEMORY:
    case TL_ERR_SHUTDOWN:
    case TL_ERR_SLOW:
    case TL_ERR_STORAGE:
    case TL_ERR_TIMEOUT:
        return 503;
    default:
        return 400;
    }
}

void tl_reject_as(tl_exchange *self, tl_status code, const char *message)
{
    tl_reject(self, status_for(code), code, "%s", message);
}

static bool write_bytes(tl_exchange *self, const uint8_t *bytes, size_t size,
                        enum lws_write_protocol kind)
{
    static uint8_t piece[LWS_PRE + WRITE_BYTES];
    memcpy(piece + LWS_PRE, bytes, size);
    return lws_write(self->connection->wsi, piece + LWS_PRE, size, kind) >= 0;
}

static bool write_head(tl_exchange *self)
{
    self->must_close |= self->streaming; /* which is how its end is known */
    tl_buffer head = {.allocator = tl_vital_memory};
    tl_print(&head, "HTTP/1.1 %d %s\r\n", self->status, tl_http_phrase(self->status));
    if (self->type)
        tl_print(&head, "Content-Type: %s\r\n", self->type);
    if (!self->streaming && self->status != 204)
        tl_print(&head, "Content-Length: %zu\r\n", self->out.size);
    tl_print(&head, "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n%s",
             self->must_close ? "Connection: close\r\n" : "");
    tl_buffer_append(&head, self->headers.bytes, self->headers.size);
    tl_print(&head, "\r\n");
    bool written = write_bytes(self, head.bytes, head.size, LWS_WRITE_HTTP_HEADERS);
    tl_buffer_release(&head);
    self->head_sent = true;
    if (strcmp(self->request.method, "HEAD") == 0) {
        self->sent = self->out.size;
        self->ended = true;
    }
    return written;
}

int tl_answer_write(tl_exchange *self)
{
    tl_connection *connection = self->connection;
    if (!self->head_sent && !write_head(self))
        return -1;
    tl_buffer *out = &self->out;
    for (int i = 0; i < WRITES_AT_ONCE && self->sent < out->size; i++) {
        if (lws_send_pipe_choked(connection->wsi))
            break;
        size_t left = out->size - self->sent, size = left < WRITE_BYTES ? left : WRITE_BYTES;
        if (!write_bytes(self, out->bytes + self->sent, size, LWS_WRITE_HTTP))
            return -1;
        self->sent += size;
        tl_connection_await(connection);
    }
    if (self->streaming && self->sent > 0 && self->sent >= out->size / 2) {
        out->size -= self->sent;
        memmove(out->bytes, out->bytes + self->sent, out->size);
        self->sent = 0;
    }
    if (self->link.backlog > out->size - self->sent)
        self->link.backlog = out->size - self->sent;

    if (self->sent < out->size) {
        lws_callback_on_writable(connection->wsi);
        return 0;
    }
    tl_buffer_recycle(out);
    self->sent = 0;
    connection->deadline = 0;
    return self->ended;
}
