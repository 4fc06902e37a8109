/* GET /v1/rooms/ROOM/events: a room's events, as a JSON array or as server-sent events. */
#include "api/http/exchange.h"

#include <inttypes.h>

typedef struct event_query {
    tl_value hello;
    uint64_t limit, count;
    const char *incarnation; /* set by the room's welcome */
} event_query;

/* On reconnecting, an EventSource sends only its last id, so each id includes the incarnation. The
 * welcome is sent as an id without data, so that a client can resume before its first event. */
static void append_to_stream(tl_http_exchange *self, const tl_value *event)
{
    event_query *state = self->state;
    const tl_value *seq = tl_get(event, "seq");
    bool is_welcome = tl_is_event(event, "welcome");
    if (is_welcome) {
        state->incarnation = tl_value_copy(self->arena, tl_get(event, "incarnation")).text;
        tl_http_add_header(self, "X-Accel-Buffering", "no"); /* or nginx delays the events */
        tl_http_respond(self, 200, "text/event-stream");
    }
    if (!self->status || (!seq && !tl_is_error_event(event, TL_ERR_DELETED)))
        return;
    if (seq)
        tl_buffer_printf(&self->out, "id: %s:%" PRId64 "\n", state->incarnation, seq->integer);
    if (!is_welcome) {
        tl_buffer_printf(&self->out, "data: ");
        tl_json_write(&self->out, event);
        tl_buffer_printf(&self->out, "\n");
    }
    tl_buffer_printf(&self->out, "\n");
    tl_http_response_changed(self);
}

static void append_to_array(tl_http_exchange *self, const tl_value *event)
{
    event_query *state = self->state;
    if (tl_get(event, "seq") && !tl_is_event(event, "welcome")) {
        tl_buffer_append_byte(&self->out, state->count++ ? ',' : '[');
        tl_json_write(&self->out, event);
    }
    if (tl_is_event(event, "pong") || state->count == state->limit) {
        tl_buffer_printf(&self->out, "%s]\n", state->count ? "" : "[");
        tl_http_respond(self, 200, TL_JSON_TYPE);
    } else if (tl_is_event(event, "error") && tl_get(event, "ref")) {
        tl_http_reject_as(self, TL_ERR_STORAGE, tl_get_text(event, "message"));
    }
}

/* The room answers a ping after sending all earlier events, so the pong marks an array's end. */
static void join_room(tl_http_exchange *self)
{
    const event_query *state = self->state;
    self->on_event = self->streaming ? append_to_stream : append_to_array;
    if (!tl_http_connect(self))
        return;
    tl_room_request_send_hello(&self->driver, state->hello);
    if (self->on_event == append_to_stream)
        return;
    tl_value ping = TL_MAP_OF(self->arena, {"op", tl_text("ping")}, {"ref", tl_int(0)});
    tl_room_request_send(&self->driver, ping);
}

/* Splits a Last-Event-ID of the form INCARNATION:SEQ. Returns false after rejecting a bad one. */
static bool split_event_id(tl_http_exchange *self, const char **incarnation, const char **after)
{
    const char *id = self->request.last_event_id, *colon = strchr(id, ':');
    if (!colon || !tl_utf8_valid(id, strlen(id))) {
        tl_http_reject(self, 410, TL_ERR_RESUME_EXPIRED,
                       "the Last-Event-ID %s names no incarnation; an id is INCARNATION:SEQ",
                       tl_quote(id).text);
        return false;
    }
    *incarnation = tl_arena_text(self->arena, id, (size_t)(colon - id));
    *after = colon + 1;
    return true;
}

static void refuse_to_resume(tl_http_exchange *self)
{
    tl_http_reject(self, 410, TL_ERR_RESUME_EXPIRED, "the room %s has been closed or deleted since",
                   tl_quote(self->driver.room).text);
}

void tl_http_serve_events(tl_http_exchange *self)
{
    const tl_http_request *request = &self->request;
    bool streams = request->accept && strstr(request->accept, "text/event-stream");
    bool has_id = streams && request->last_event_id;
    const char *after_text = tl_http_request_parameter(request, "after");
    const char *incarnation = tl_http_request_parameter(request, "incarnation");
    const char *kinds = tl_http_request_parameter(request, "events");
    event_query *state = self->state = tl_arena_alloc(self->arena, sizeof *state);
    *state = (event_query){tl_map(), .limit = TL_MAX_EVENTS_PER_RESPONSE};
    uint64_t after = 0;
    if (!tl_http_check_parameters(self) ||
        (has_id && !split_event_id(self, &incarnation, &after_text)) ||
        !tl_http_read_count(self, has_id ? "the seq of Last-Event-ID" : "after", after_text, 0,
                            UINT64_C(1) << 53, &after) ||
        !tl_http_read_count(self, "limit", tl_http_request_parameter(request, "limit"), 1,
                            TL_MAX_EVENTS_PER_RESPONSE, &state->limit))
        return;

    tl_map_add(self->arena, &state->hello, "snapshot", tl_bool(false));
    if (after_text || incarnation || !streams)
        tl_map_add(self->arena, &state->hello, "after", tl_int((int64_t)after));
    if (incarnation)
        tl_map_add(self->arena, &state->hello, "incarnation", tl_text(incarnation));
    if (kinds)
        tl_map_add(self->arena, &state->hello, "events",
                   tl_http_split_at_commas(self->arena, kinds));
    self->streaming = streams;
    /* An EventSource reconnects by itself, and that must not create a deleted room again. */
    if (incarnation)
        tl_http_if_room_exists(self, join_room, refuse_to_resume);
    else if (streams)
        join_room(self);
    else
        tl_http_if_room_exists(self, join_room, tl_http_reject_missing_room);
}
