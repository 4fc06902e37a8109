/* Parses one HTTP request incrementally, with the http-parser library. It is stricter than the
 * library about framing that a proxy could interpret differently. There is no shared state. */
#pragma once

#include "api/http/request.h"

typedef struct tl_http_parser tl_http_parser;

typedef struct tl_http_parse_result {
    /* The order is: head (request line and headers), body data, end. An error ends it too. */
    enum { TL_PARSED_NOTHING, TL_PARSED_HEAD, TL_PARSED_BODY, TL_PARSED_END, TL_PARSED_ERROR } kind;
    size_t consumed;
    const uint8_t *bytes; /* body data, pointing into the input */
    size_t size;
    int status; /* the HTTP status for an error */
    tl_error why;
} tl_http_parse_result;

tl_http_parser *tl_http_parser_create(void);
void tl_http_parser_destroy(tl_http_parser *parser); /* ignores NULL */

/* Consumes input until there is something to report. `size` must not be 0. */
tl_http_parse_result tl_http_parser_feed(tl_http_parser *parser, const uint8_t *bytes, size_t size);

/* Returns the head, whose target is not decoded yet. After an error the head may be incomplete. */
tl_http_request tl_http_parser_request(const tl_http_parser *parser, tl_arena *arena);
