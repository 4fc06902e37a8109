/* Builds an HTTP response and writes it to the connection. */
#include "api/http/exchange.h"

#include <stdio.h>

void tl_buffer_printf(tl_buffer *buffer, const char *format, ...)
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

tl_value tl_http_lines_of(tl_arena *arena, const char *text)
{
    tl_value lines = tl_list();
    for (const char *end; text && (end = strchr(text, '\n')); text = end + 1)
        tl_list_add(arena, &lines, tl_text(tl_arena_text(arena, text, (size_t)(end - text))));
    return lines;
}

void tl_http_add_header(tl_http_exchange *self, const char *name, const char *value)
{
    tl_buffer_printf(&self->headers, "%s: %s\r\n", name, value);
}

void tl_http_response_changed(tl_http_exchange *self)
{
    self->last_output_at = tl_now();
    if (self->tcp)
        tl_tcp_connection_wake(self->tcp);
}

void tl_http_respond(tl_http_exchange *self, int status, const char *type)
{
    if (self->status)
        return;
    self->status = status;
    self->type = type;
    self->ended = !self->streaming;
    self->http->response_counts[status / 100]++;
    tl_log(TL_LOG_DEBUG, "%s %s: %d", self->request.method, tl_quote(self->request.path).text,
           status);
    tl_http_response_changed(self);
}

void tl_http_respond_json(tl_http_exchange *self, int status, const tl_value *value)
{
    if (self->status)
        return;
    tl_buffer_clear(&self->out);
    tl_json_write(&self->out, value);
    tl_buffer_append_byte(&self->out, '\n');
    self->streaming = false;
    tl_http_respond(self, status, TL_JSON_TYPE);
}

void tl_http_reject(tl_http_exchange *self, int status, tl_status code, const char *format, ...)
{
    tl_error why;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&why, code, format, arguments);
    va_end(arguments);

    tl_value error = tl_api_error(self->arena, code, why.message);
    if (!self->status && status == 401)
        tl_http_add_header(self, "WWW-Authenticate", "Bearer");
    if (!self->status && status == 503)
        tl_http_add_header(self, "Retry-After", "1");
    tl_http_respond_json(self, status, &error);
}

static int status_for(tl_status code)
{
    switch (code) {
    case TL_ERR_UNAUTHORIZED:
        return 401;
    case TL_ERR_FORBIDDEN:
        return 403;
    case TL_ERR_DELETED:
    case TL_ERR_RESUME_EXPIRED:
        return 410;
    case TL_ERR_FULL:
    case TL_ERR_MEMORY:
    case TL_ERR_REDIRECT:
    case TL_ERR_SHUTDOWN:
    case TL_ERR_SLOW:
    case TL_ERR_STORAGE:
    case TL_ERR_TIMEOUT:
        return 503;
    default:
        return 400;
    }
}

void tl_http_reject_as(tl_http_exchange *self, tl_status code, const char *message)
{
    tl_http_reject(self, status_for(code), code, "%s", message);
}

static void write_head(tl_http_exchange *self, tl_buffer *head)
{
    self->must_close |= self->streaming; /* closing the connection marks a stream's end */
    tl_buffer_printf(head, "HTTP/1.1 %d %s\r\n", self->status, tl_http_phrase(self->status));
    if (self->type)
        tl_buffer_printf(head, "Content-Type: %s\r\n", self->type);
    if (self->type && !self->streaming)
        tl_buffer_printf(head, "Content-Length: %zu\r\n", self->out.size);
    tl_buffer_printf(head, "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n%s",
                     self->must_close ? "Connection: close\r\n" : "");
    tl_buffer_append(head, self->headers.bytes, self->headers.size);
    tl_buffer_printf(head, "\r\n");
    self->head_sent = true;
    if (strcmp(self->request.method, "HEAD") == 0) {
        tl_buffer_clear(&self->out);
        self->ended = true;
    }
}

bool tl_http_response_write(tl_http_exchange *self)
{
    tl_tcp_connection *tcp = self->tcp;
    tl_byte_queue *output = &tcp->output;
    if (!self->head_sent)
        write_head(self, &output->buffer);
    tl_buffer_append(&output->buffer, self->out.bytes, self->out.size);
    tl_buffer_release(&self->out);

    size_t sent = tl_tcp_connection_flush(tcp), unsent = tl_byte_queue_size(output);
    self->driver.connection.backlog = self->streaming ? unsent : 0;
    if (unsent == 0)
        tcp->deadline = 0;
    else if (sent > 0 || !tcp->deadline)
        tl_tcp_connection_start_timeout(tcp);
    return unsent == 0 && self->ended;
}
