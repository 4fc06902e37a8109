/* The request driver that HTTP and NATS share. It connects a request to the front end, joins the
 * room as a backend, sends the commands or asks for a snapshot, and reports one outcome per
 * connect: an answer, a refusal or a redirect. It belongs to the main thread. */
#pragma once

#include "auth/access.h"
#include "frontend/connection.h"

#define TL_IN_DOUBT_MESSAGE "the commands may or may not have been done"

typedef struct tl_room_request tl_room_request;

/* None of these may call into the front end. Their arguments last only for the call. */
typedef struct tl_room_request_methods {
    void (*answer)(tl_room_request *request, tl_value answer); /* the replies or the snapshot */
    void (*refuse)(tl_room_request *request, tl_status code, const char *message);
    void (*redirect)(tl_room_request *request, const tl_value *redirect_event);
    /* Optional. Receives each packet's list of events before the driver reads them. */
    void (*on_events)(tl_room_request *request, const tl_value *events);
} tl_room_request_methods;

/* Embedded first in an HTTP or NATS request. That owner sets the fields from `methods` to `room`,
 * and must call tl_frontend_on_disconnect before freeing it. */
struct tl_room_request {
    tl_connection connection;
    const tl_room_request_methods *methods;
    tl_frontend *frontend;
    tl_arena *arena;  /* lasts as long as the request */
    const char *room; /* NULL if the request concerns no room */

    const char *token;     /* NULL on a server without a secret */
    const char *only_room; /* NULL unless the token is valid for just one room */
    tl_token_use token_use;
    /* Each command is sent with its index as its `ref`, and the client's own `ref` is put back into
     * the reply. A request without commands asks for a snapshot. */
    const tl_value *commands;
    tl_value *replies;
    uint32_t command_count, reply_count;
    bool wants_snapshot;
    bool is_waiting;     /* it has connected, and no outcome has been reported since */
    bool is_too_large;   /* it was refused because its commands exceed --max-backend-packet */
    tl_error last_error; /* the last error event without a `ref`, which explains a disconnect */
};

/* checks.c. Borrows the Authorization header (or NULL). `mark_used` consumes a single-use token. */
tl_status tl_room_request_authorize(tl_room_request *request, const char *authorization,
                                    bool mark_used, tl_error *err);
tl_status tl_room_request_check_name(const tl_room_request *request, tl_error *err);

/* Parses the commands in a JSON `body`, which has a NUL after its `size` bytes. If the body is
 * invalid or has no commands, it reports the outcome at once and returns false. */
bool tl_room_request_read_commands(tl_room_request *request, const char *body, size_t size);

/* Joins the room and sends the commands that were read. Without commands, it asks for a snapshot.
 * It may be called again after a redirect. */
void tl_room_request_run(tl_room_request *request);

/* The stages of tl_room_request_run, for requests that need a custom hello. Connecting returns
 * false if the front end refuses. `hello` needs no op, role, room or token. Both send functions do
 * nothing once an outcome has been reported. */
bool tl_room_request_connect(tl_room_request *request);
void tl_room_request_send_hello(tl_room_request *request, tl_value hello);
void tl_room_request_send(tl_room_request *request, tl_value packet);

void tl_room_request_refuse(tl_room_request *request, tl_status code, const char *format, ...)
    TL_PRINTF(3, 4);

/* The fields of a hello that subscribes to no events. */
tl_value tl_hello_without_events(tl_arena *arena, bool wants_snapshot);

bool tl_is_event(const tl_value *event, const char *kind);
bool tl_is_error_event(const tl_value *event, tl_status code);

/* The body of the answer to a request that is refused as a whole. It borrows the message. */
tl_value tl_api_error(tl_arena *arena, tl_status code, const char *message);
