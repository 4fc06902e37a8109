/* One HTTP request and its answer. */
#pragma once

#include "api/http/http.h"
#include "api/http/request.h"
#include "api/request/room_request.h"
#include "frontend/sessions.h"
#include "schema/routes.h"
#include "transport/tcp_connection.h"

typedef struct tl_http_exchange tl_http_exchange;
typedef void tl_http_step(tl_http_exchange *exchange);

struct tl_http_exchange {
    tl_room_request driver; /* has the room and the caller; only some routes run it */
    tl_http *http;
    tl_tcp_connection *tcp; /* NULL once the client has gone */
    tl_arena *arena;        /* lasts as long */
    int references;         /* the connection's, and that of work on another thread */

    tl_http_request request;
    tl_route_id route;
    bool is_stored; /* its room, if that has been looked up */
    tl_buffer body;
    uint64_t received, reserved;
    bool request_ended; /* no more of it will be read */

    /* The route's own. */
    tl_http_step *serve, *work, *after_work, *if_local, *if_not_local, *if_missing;
    void (*on_event)(tl_http_exchange *exchange, const tl_value *event);
    void *state;
    uv_work_t job;

    int status; /* 0 until the answer is known */
    const char *type;
    tl_buffer headers, out;
    uint64_t last_output_at;
    bool streaming, ended, head_sent, must_close;
};

/* answer.c. The first answer stands. A stream then grows by tl_http_response_changed, until it has
 * `ended`.
 */
void tl_http_respond(tl_http_exchange *exchange, int status,
                     const char *type); /* with what is in `out` */
void tl_http_respond_json(tl_http_exchange *exchange, int status, const tl_value *value);
void tl_http_response_changed(tl_http_exchange *exchange);
void tl_http_reject(tl_http_exchange *exchange, int status, tl_status code, const char *format, ...)
    TL_PRINTF(4, 5);
void tl_http_reject_as(tl_http_exchange *exchange, tl_status code, const char *message);
void tl_http_add_header(tl_http_exchange *exchange, const char *name, const char *value);
void tl_buffer_printf(tl_buffer *buffer, const char *format, ...) TL_PRINTF(2, 3);
bool tl_http_response_write(tl_http_exchange *exchange); /* true once all of it has left */

/* exchange.c: `work` runs on another thread, and then `after` here, even if the client has gone. */
void tl_http_exchange_run_blocking(tl_http_exchange *exchange, tl_http_step *work,
                                   tl_http_step *after);
void tl_http_exchange_release(tl_http_exchange *exchange); /* one of its holds */

/* guard.c. Each answers, and returns false, if it refuses. */
bool tl_http_check_origin(tl_http_exchange *exchange);
bool tl_http_check_token(tl_http_exchange *exchange, bool mark_used);

/* redirect.c. `then` is called once the request's room, if it names one, is known to be this
 * node's, and no other node has used its token. Otherwise that is the answer. */
void tl_http_if_room_is_local(tl_http_exchange *exchange, tl_http_step *then,
                              tl_http_step *otherwise);
void tl_http_redirect(tl_http_exchange *exchange,
                      const tl_value *redirect); /* as that event says */

/* routes.c: answers at once, or sets `serve`, for when the body is there. */
void tl_http_exchange_route(tl_http_exchange *exchange);

/* rooms.c: `then` is called if the room is open or stored. */
void tl_http_if_room_exists(tl_http_exchange *exchange, tl_http_step *then,
                            tl_http_step *otherwise);
tl_http_step tl_http_reject_missing_room, tl_http_serve_rooms, tl_http_serve_put_room,
    tl_http_serve_delete_room;

/* room_request.c. Connecting returns false if the client has gone or the front end refuses. */
extern const tl_room_request_methods tl_http_room_request_methods;
bool tl_http_connect(tl_http_exchange *exchange);
tl_http_step tl_http_serve_commands, tl_http_serve_state;

tl_http_step tl_http_serve_websocket;                     /* handshake.c */
tl_http_step tl_http_serve_events;                        /* events.c */
tl_http_step tl_http_serve_health, tl_http_serve_metrics; /* metrics.c */

#define TL_JSON_TYPE "application/json"
