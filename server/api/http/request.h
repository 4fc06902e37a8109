/* The head of an HTTP request, and the decoding of its path and query. There is no shared state. */
#pragma once

#include "base/array.h"

typedef struct tl_query_parameter {
    const char *name, *value;
} tl_query_parameter;

/* All of the strings and arrays are in one arena. */
typedef struct tl_http_request {
    const char *method;
    const char *path; /* still percent-encoded; it includes the query until the target is decoded */

    TL_ARRAY(const char *) segments;         /* of the path, decoded */
    TL_ARRAY(tl_query_parameter) parameters; /* of the query, decoded */

    /* Headers. An absent or empty one is NULL, and a repeated one is joined by commas. */
    const char *host, *origin, *authorization, *content_type, *accept, *expect, *last_event_id;
    const char *upgrade, *websocket_key, *websocket_version, *websocket_protocol;

    uint64_t length; /* of the body; 0 if it comes in chunks */
    bool keeps_alive, expects_continue;
    bool asks_to_upgrade; /* both the Connection and Upgrade headers request an upgrade */
} tl_http_request;

/* Splits the path and query before percent-decoding them. Nothing is normalised, so `..` and an
 * empty segment are ordinary segments. */
tl_status tl_http_request_decode_target(tl_http_request *request, tl_arena *arena, tl_error *err);

/* Returns the first matching query parameter's value, or NULL. */
const char *tl_http_request_parameter(const tl_http_request *request, const char *name);
