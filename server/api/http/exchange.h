/* An exchange is one HTTP request with its response. This header declares what the files of the
 * HTTP API share. An exchange belongs to the main thread. It is reference counted, so it can
 * outlive its client while it waits for the store, a lookup or a deletion. */
#pragma once

#include "api/http/http.h"
#include "api/http/request.h"
#include "api/request/room_request.h"
#include "frontend/state.h"
#include "schema/routes.h"
#include "transport/tcp_connection.h"

typedef struct tl_http_exchange tl_http_exchange;
typedef void tl_http_fn(tl_http_exchange *exchange);

struct tl_http_exchange {
    tl_room_request driver; /* talks to the room; all routes keep their room and token here */
    tl_http *http;
    tl_tcp_connection *tcp; /* NULL once the client has gone */
    tl_arena *arena;        /* lasts as long as the exchange */
    int references;         /* one for the connection, and one for each pending operation */

    tl_http_request request;
    tl_route_id route;
    bool is_stored; /* whether the store has the room, once that has been looked up */
    tl_buffer body;
    uint64_t received, reserved; /* bytes of the body; `reserved` counts in `http->body_bytes` */
    bool request_ended;          /* no more of the request will be read */

    /* The route's continuations and private state. */
    tl_http_fn *serve, *deferred, *work, *after_work, *then, *otherwise;
    void (*on_event)(tl_http_exchange *exchange, const tl_value *event);
    void *state;
    uv_work_t job;

    int status; /* 0 until the response has begun */
    const char *type;
    tl_buffer headers, out; /* extra header lines, and unsent body bytes */
    uint64_t last_output_at;
    bool streaming, ended, head_sent, must_close;
};

/* response.c. Only the first response or rejection takes effect. tl_http_respond sends `out` as the
 * body. A stream then appends to `out` and calls tl_http_response_changed, until it sets `ended`.
 * tl_http_reject_as derives the HTTP status from the error code. */
void tl_http_respond(tl_http_exchange *exchange, int status, const char *type);
void tl_http_respond_json(tl_http_exchange *exchange, int status, const tl_value *value);
void tl_http_response_changed(tl_http_exchange *exchange);
void tl_http_reject(tl_http_exchange *exchange, int status, tl_status code, const char *format, ...)
    TL_PRINTF(4, 5);
void tl_http_reject_as(tl_http_exchange *exchange, tl_status code, const char *message);
void tl_http_add_header(tl_http_exchange *exchange, const char *name, const char *value);
void tl_buffer_printf(tl_buffer *buffer, const char *format, ...) TL_PRINTF(2, 3);
tl_value tl_http_lines_of(tl_arena *arena, const char *text); /* a list; `text` may be NULL */
bool tl_http_response_write(tl_http_exchange *exchange); /* true once the response is fully sent */

/* exchange.c. Runs `work` on libuv's thread pool and then `after` on the main thread, even if the
 * client has gone. */
void tl_http_exchange_run_blocking(tl_http_exchange *exchange, tl_http_fn *work, tl_http_fn *after);
/* Calls `then` soon, unless the client goes. `on_event` needs this to send to the room. */
void tl_http_exchange_defer(tl_http_exchange *exchange, tl_http_fn *then);
void tl_http_exchange_release(tl_http_exchange *exchange); /* drops one reference */

/* plaintext.c. The first rejects the request and returns false if it needs encryption that its
 * connection lacks. The second says at startup if that will happen to all remote clients. */
bool tl_http_apply_plaintext_policy(tl_http_exchange *exchange);
void tl_http_log_plaintext_policy(const tl_http *http);

/* authorization.c. On failure, each rejects the request and returns false. The origin policy also
 * adds the CORS headers. `mark_used` consumes a single-use token. */
bool tl_http_apply_origin_policy(tl_http_exchange *exchange);
bool tl_http_authorize(tl_http_exchange *exchange, bool mark_used);

/* parameters.c. On failure, the first two reject the request and return false. A NULL `text` leaves
 * `out` unchanged. */
bool tl_http_check_parameters(tl_http_exchange *exchange);
bool tl_http_read_count(tl_http_exchange *exchange, const char *name, const char *text,
                        uint64_t least, uint64_t most, uint64_t *out);
tl_value tl_http_split_at_commas(tl_arena *arena, const char *text);

/* redirect.c. Calls `then` if this node owns or can acquire the request's room (if any), and no
 * other node has used its token, which this consumes cluster-wide. Otherwise it redirects or
 * rejects the request, and calls `otherwise` unless NULL. Outside a cluster, it calls `then`. */
void tl_http_if_room_is_local(tl_http_exchange *exchange, tl_http_fn *then, tl_http_fn *otherwise);
void tl_http_redirect(tl_http_exchange *exchange, const tl_value *redirect);

/* routes.c. Either responds at once, or sets `serve` to be called when the body has arrived. */
void tl_http_exchange_route(tl_http_exchange *exchange);

/* rooms.c. Calls `then` if the room is open or stored, and `otherwise` if it is not. */
void tl_http_if_room_exists(tl_http_exchange *exchange, tl_http_fn *then, tl_http_fn *otherwise);
tl_http_fn tl_http_reject_missing_room, tl_http_serve_rooms, tl_http_serve_put_room,
    tl_http_serve_delete_room;

/* room_request.c. tl_http_connect is false if the client has gone or the front end refuses. */
extern const tl_room_request_methods tl_http_room_request_methods;
bool tl_http_connect(tl_http_exchange *exchange);
tl_http_fn tl_http_serve_commands, tl_http_serve_state;

tl_http_fn tl_http_serve_websocket;                     /* handshake.c */
tl_http_fn tl_http_serve_events;                        /* events.c */
tl_http_fn tl_http_serve_history;                       /* history.c */
tl_http_fn tl_http_serve_status;                        /* status.c */
tl_http_fn tl_http_serve_health, tl_http_serve_metrics; /* metrics.c */

#define TL_JSON_TYPE "application/json"
