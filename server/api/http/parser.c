#include "api/http/parser.h"

#include "common/memory.h"
#include <ctype.h>
#include <http_parser.h>
#include <strings.h>

enum { MAX_HEAD_BYTES = 16 << 10 };
enum { BODY_BYTE = 256 }; /* a `last_byte` that no real byte equals */

static const struct {
    const char *name;
    size_t offset;
} known_headers[] = {{"Accept", offsetof(tl_http_request, accept)},
                     {"Authorization", offsetof(tl_http_request, authorization)},
                     {"Content-Type", offsetof(tl_http_request, content_type)},
                     {"Expect", offsetof(tl_http_request, expect)},
                     {"Host", offsetof(tl_http_request, host)},
                     {"Last-Event-ID", offsetof(tl_http_request, last_event_id)},
                     {"Origin", offsetof(tl_http_request, origin)},
                     {"Sec-WebSocket-Key", offsetof(tl_http_request, websocket_key)},
                     {"Sec-WebSocket-Protocol", offsetof(tl_http_request, websocket_protocol)},
                     {"Sec-WebSocket-Version", offsetof(tl_http_request, websocket_version)},
                     {"Upgrade", offsetof(tl_http_request, upgrade)}};

struct tl_http_parser {
    http_parser library;
    tl_http_parse_result result;
    tl_buffer target, values[TL_COUNT(known_headers)];
    tl_buffer name, value; /* of the header that is arriving */
    bool in_value;
    bool head_ended; /* any later headers are trailers, which are ignored */
    int last_byte;   /* the last byte consumed, or BODY_BYTE if it was part of the body */
};

static int pause_with(tl_http_parser *self, int kind)
{
    self->result.kind = kind;
    http_parser_pause(&self->library, true);
    return 0;
}

static int refuse(tl_http_parser *self, const char *cause)
{
    tl_fail(&self->result.why, TL_ERR_MALFORMED, "%s", cause);
    return -1;
}

static bool is_text(const tl_buffer *buffer, const char *text)
{
    return buffer->size == strlen(text) &&
           strncasecmp((const char *)buffer->bytes, text, buffer->size) == 0;
}

static bool is_http_1_1(const http_parser *library)
{
    return library->http_major == 1 && library->http_minor >= 1;
}

static int end_header(tl_http_parser *self)
{
    tl_buffer *name = &self->name, *value = &self->value;
    while (value->size > 0 && isblank(value->bytes[value->size - 1]))
        value->size--;
    /* The library accepts these, but a proxy might disagree on where such a request ends. */
    if (memchr(name->bytes, ' ', name->size) ||
        (value->size && memchr(value->bytes, 0, value->size)))
        return refuse(self, "a header has a space in its name, or a NUL in its value");
    if (is_text(name, "Transfer-Encoding") && !is_text(value, "chunked"))
        return refuse(self, "the only Transfer-Encoding is chunked");

    for (size_t i = 0; i < TL_COUNT(known_headers) && value->size > 0; i++) {
        if (!is_text(name, known_headers[i].name))
            continue;
        if (self->values[i].size > 0)
            tl_buffer_append(&self->values[i], ", ", 2);
        tl_buffer_append(&self->values[i], value->bytes, value->size);
    }
    tl_buffer_clear(name);
    tl_buffer_clear(value);
    self->in_value = false;
    return 0;
}

static int on_url(http_parser *library, const char *bytes, size_t size)
{
    tl_http_parser *self = library->data;
    tl_buffer_append(&self->target, bytes, size);
    return 0;
}

static int on_header_field(http_parser *library, const char *bytes, size_t size)
{
    tl_http_parser *self = library->data;
    if (self->head_ended)
        return 0;
    int result = self->in_value ? end_header(self) : 0;
    tl_buffer_append(&self->name, bytes, size);
    return result;
}

static int on_header_value(http_parser *library, const char *bytes, size_t size)
{
    tl_http_parser *self = library->data;
    if (self->head_ended)
        return 0;
    self->in_value = true;
    tl_buffer_append(&self->value, bytes, size);
    return 0;
}

static int on_headers_complete(http_parser *library)
{
    tl_http_parser *self = library->data;
    self->head_ended = true;
    if (self->in_value && end_header(self) != 0)
        return -1;
    if (library->flags & F_CHUNKED && !is_http_1_1(library))
        return refuse(self, "a chunked body needs HTTP/1.1");
    return pause_with(self, TL_PARSED_HEAD);
}

static int on_body(http_parser *library, const char *bytes, size_t size)
{
    tl_http_parser *self = library->data;
    self->result.bytes = (const uint8_t *)bytes;
    self->result.size = size;
    return pause_with(self, TL_PARSED_BODY);
}

static int on_message_complete(http_parser *library)
{
    return pause_with(library->data, TL_PARSED_END);
}

tl_http_parser *tl_http_parser_create(void)
{
    const tl_buffer empty = {.allocator = tl_aborting_allocator};
    tl_http_parser *self = TL_NEW(tl_http_parser, 1);
    self->target = self->name = self->value = empty;
    for (size_t i = 0; i < TL_COUNT(known_headers); i++)
        self->values[i] = empty;
    http_parser_set_max_header_size(MAX_HEAD_BYTES);
    http_parser_init(&self->library, HTTP_REQUEST);
    self->library.data = self;
    return self;
}

void tl_http_parser_destroy(tl_http_parser *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < TL_COUNT(known_headers); i++)
        tl_buffer_release(&self->values[i]);
    tl_buffer_release(&self->target);
    tl_buffer_release(&self->name);
    tl_buffer_release(&self->value);
    free(self);
}

/* The library skips expected line breaks without checking them, and joins folded headers. A proxy
 * might disagree on where such a request ends (RFC 9112, sections 2.2, 5.2 and 7.1). */
static const char *line_break_error(int last, int next, bool in_chunks)
{
    if (last == '\r' && next != '\n')
        return "a CR is not followed by an LF";
    if (last == '\n' && isblank(next))
        return "a line begins with white space";
    if (in_chunks && (last == BODY_BYTE ? next != '\r' : next == '\n' && last != '\r'))
        return "a chunk, and each line between chunks, must end with CR and LF";
    return NULL;
}

/* Checks the bytes that http_parser_execute has just consumed, skipping any body data. */
static bool check_line_breaks(tl_http_parser *self, const uint8_t *bytes)
{
    const tl_http_parse_result *result = &self->result;
    bool in_chunks =
        self->library.flags & F_CHUNKED && self->head_ended && result->kind != TL_PARSED_HEAD;
    const uint8_t *body = result->kind == TL_PARSED_BODY ? result->bytes : NULL;
    for (const uint8_t *at = bytes; at == body || at < bytes + result->consumed;) {
        if (at == body) {
            self->last_byte = BODY_BYTE;
            at += result->size;
            body = NULL;
            continue;
        }
        if (self->last_byte == BODY_BYTE && !in_chunks)
            break; /* the library sees the last byte of an unchunked body twice */
        const char *fault = line_break_error(self->last_byte, *at, in_chunks);
        if (fault) {
            refuse(self, fault);
            return false;
        }
        self->last_byte = *at++;
    }
    return true;
}

tl_http_parse_result tl_http_parser_feed(tl_http_parser *self, const uint8_t *bytes, size_t size)
{
    static const http_parser_settings callbacks = {.on_url = on_url,
                                                   .on_header_field = on_header_field,
                                                   .on_header_value = on_header_value,
                                                   .on_headers_complete = on_headers_complete,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_message_complete};
    tl_http_parse_result *result = &self->result;
    result->kind = TL_PARSED_NOTHING;
    http_parser_pause(&self->library, false);
    result->consumed = http_parser_execute(&self->library, &callbacks, (const char *)bytes, size);
    enum http_errno fault = HTTP_PARSER_ERRNO(&self->library);
    if ((fault == HPE_OK || fault == HPE_PAUSED) && check_line_breaks(self, bytes))
        return *result;

    result->kind = TL_PARSED_ERROR;
    result->status = fault == HPE_HEADER_OVERFLOW ? 431 : 400;
    if (fault == HPE_HEADER_OVERFLOW)
        tl_fail(&result->why, TL_ERR_LIMIT, "a request's line and headers may have %d bytes",
                MAX_HEAD_BYTES);
    else if (!result->why.message[0])
        tl_fail(&result->why, TL_ERR_MALFORMED, "this is not an HTTP/1.1 request: %s",
                http_errno_description(fault));
    return *result;
}

static const char *copy_text(const tl_buffer *buffer, tl_arena *arena)
{
    return buffer->size ? tl_arena_text(arena, (const char *)buffer->bytes, buffer->size) : NULL;
}

tl_http_request tl_http_parser_request(const tl_http_parser *self, tl_arena *arena)
{
    const http_parser *library = &self->library;
    const char *target = copy_text(&self->target, arena);
    tl_http_request request = {
        .method = target ? http_method_str(library->method) : "",
        .path = target ? target : "",
        .length = library->flags & F_CONTENTLENGTH ? library->content_length : 0,
        .keeps_alive = is_http_1_1(library) && http_should_keep_alive(library),
        .asks_to_upgrade = library->upgrade};
    for (size_t i = 0; i < TL_COUNT(known_headers); i++)
        *(const char **)((char *)&request + known_headers[i].offset) =
            copy_text(&self->values[i], arena);
    request.expects_continue =
        is_http_1_1(library) && request.expect && strcasecmp(request.expect, "100-continue") == 0;
    return request;
}
