/* Reads one HTTP request, through the library http-parser, from bytes that may be cut anywhere. */
#pragma once

#include "api/http/request.h"

typedef struct tl_http_parser tl_http_parser;

typedef struct tl_http_parse_result {
    /* A head, then any pieces of body, then the end. Nothing follows the end or a fault. */
    enum { TL_PARSED_NOTHING, TL_PARSED_HEAD, TL_PARSED_BODY, TL_PARSED_END, TL_PARSED_ERROR } kind;
    size_t consumed;
    const uint8_t *bytes; /* a piece of the body, within what was fed */
    size_t size;
    int status; /* of the answer to a fault */
    tl_error why;
} tl_http_parse_result;

tl_http_parser *tl_http_parser_create(void);
void tl_http_parser_destroy(tl_http_parser *parser); /* takes NULL */

/* Reads up to the next thing to report. `size` must not be 0. */
tl_http_parse_result tl_http_parser_feed(tl_http_parser *parser, const uint8_t *bytes, size_t size);

/* The head, with its target still to be decoded. After a fault, as much of it as there was. */
tl_http_request tl_http_parser_request(const tl_http_parser *parser, tl_arena *arena);
