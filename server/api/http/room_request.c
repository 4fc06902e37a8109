/* Turns each outcome of a tl_room_request into an HTTP response. Also serves the routes that need
 * nothing more: POST /v1/rooms/ROOM/commands and GET /v1/rooms/ROOM/state. */
#include "api/http/exchange.h"

#include "base/each.h"

static void on_answer(tl_room_request *request, tl_value answer)
{
    tl_http_respond_json((tl_http_exchange *)request, 200, &answer);
}

/* An event stream already has its status, so a refusal or a redirect can only end it. */
static void end_response(tl_http_exchange *self)
{
    self->ended = true;
    tl_http_response_changed(self);
}

static void on_refusal(tl_room_request *request, tl_status code, const char *message)
{
    tl_http_exchange *self = (tl_http_exchange *)request;
    if (request->is_too_large)
        tl_http_reject(self, 413, code, "%s", message);
    else
        tl_http_reject_as(self, code, message);
    end_response(self);
}

static void on_redirect(tl_room_request *request, const tl_value *event)
{
    tl_http_redirect((tl_http_exchange *)request, event);
    end_response((tl_http_exchange *)request);
}

static void on_events(tl_room_request *request, const tl_value *events)
{
    tl_http_exchange *self = (tl_http_exchange *)request;
    /* A `resume_expired` error comes after the welcome, but must set the status before the route
     * sees the welcome and starts its stream. */
    EACH_ITEM (event, events) {
        if (tl_is_event(event, "welcome"))
            tl_http_add_header(self, "Tripline-Incarnation", tl_get_text(event, "incarnation"));
        else if (tl_is_error_event(event, TL_ERR_RESUME_EXPIRED) && !tl_get(event, "ref"))
            tl_http_reject_as(self, TL_ERR_RESUME_EXPIRED, tl_get_text(event, "message"));
    }
    size_t size_before = self->out.size;
    for (uint32_t i = 0; i < events->size && !self->ended && self->on_event; i++)
        self->on_event(self, &events->items[i]);
    if (self->streaming)
        request->connection.backlog += self->out.size - size_before;
}

const tl_room_request_methods tl_http_room_request_methods = {on_answer, on_refusal, on_redirect,
                                                              on_events};

bool tl_http_connect(tl_http_exchange *self)
{
    return self->tcp && tl_room_request_connect(&self->driver);
}

void tl_http_serve_commands(tl_http_exchange *self)
{
    tl_buffer_append_byte(&self->body, '\0');
    bool has_commands = tl_room_request_read_commands(&self->driver, (const char *)self->body.bytes,
                                                      self->body.size - 1);
    tl_buffer_release(&self->body);
    if (has_commands)
        tl_room_request_run(&self->driver);
}

static void request_snapshot(tl_http_exchange *self)
{
    if (self->tcp)
        tl_room_request_run(&self->driver);
}

void tl_http_serve_state(tl_http_exchange *self)
{
    tl_http_if_room_exists(self, request_snapshot, tl_http_reject_missing_room);
}
