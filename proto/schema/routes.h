/* The table of HTTP routes, which the server matches requests against and the OpenAPI description
 * is generated from. It is constant, so any thread may use it. */
#pragma once

#include <stdbool.h>

typedef enum tl_route_id {
    TL_ROUTE_HEALTH,
    TL_ROUTE_METRICS,
    TL_ROUTE_OPENAPI,
    TL_ROUTE_STATUS,
    TL_ROUTE_ROOMS,
    TL_ROUTE_COMMANDS,
    TL_ROUTE_STATE,
    TL_ROUTE_EVENTS,
    TL_ROUTE_HISTORY,
    TL_ROUTE_PUT_ROOM,
    TL_ROUTE_DELETE_ROOM,
    TL_ROUTE_WEBSOCKET,
    TL_ROUTE_COUNT
} tl_route_id;

typedef struct tl_route_parameter_spec {
    const char *name, *type, *doc;
} tl_route_parameter_spec;

typedef struct tl_route_spec {
    const char *method, *path; /* the path may have one {room} */
    const char *name, *doc;
    const char *body, *response; /* names of schemas, or NULL */
    const char *statuses;        /* separated by spaces, success first, without 401 and 403 */
    bool is_public;              /* it needs no token */
    bool takes_yaml;
    const tl_route_parameter_spec *parameters; /* of the query, up to a NULL name; or NULL */
} tl_route_spec;

extern const tl_route_spec tl_routes[TL_ROUTE_COUNT];

const char *tl_http_phrase(int status);

enum { TL_MAX_EVENTS_PER_RESPONSE = 100000 }; /* the default and highest `limit` */
