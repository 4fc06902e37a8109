/* A request as a link: for as long as it lasts, it is a backend in its room. */
#include "api/http/exchange.h"

#include "schema/events.h"

static void note_error(tl_http_exchange *self, const tl_value *event)
{
    const char *code = tl_as_text(tl_get(event, "code"));
    const char *message = tl_as_text(tl_get(event, "message"));
    tl_fail(&self->last_error, TL_OK, "%s", message ? message : "");
    if (code && tl_status_of(code) == TL_ERR_RESUME_EXPIRED)
        tl_http_reject_as(self, TL_ERR_RESUME_EXPIRED, self->last_error.message);
}

static void hear_packet(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                        size_t size)
{
    (void)delivery;
    tl_http_exchange *self = (tl_http_exchange *)connection;
    tl_arena *arena = self->http->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    tl_value events;
    tl_msgpack_read(arena, bytes, size, &events, NULL);
    /* An expiry follows its welcome, and has to decide the status first. */
    for (uint32_t i = 0; i < events.size; i++) {
        const tl_value *event = &events.items[i];
        if (tl_is_event(event, "welcome"))
            tl_http_add_header(self, "Tripline-Incarnation",
                               tl_as_text(tl_get(event, "incarnation")));
        else if (tl_is_event(event, "error") && !tl_get(event, "ref"))
            note_error(self, event);
        else if (tl_is_event(event, "redirect"))
            tl_http_redirect(self, event);
    }
    size_t before = self->out.size;
    for (uint32_t i = 0; i < events.size && !self->ended && self->hear; i++)
        self->hear(self, &events.items[i]);
    if (self->streaming)
        connection->backlog += self->out.size - before;
    tl_arena_rewind(arena, mark);
}

static void hear_of_end(tl_connection *connection, tl_status reason)
{
    tl_http_exchange *self = (tl_http_exchange *)connection;
    tl_http_reject_as(self, reason, self->last_error.message);
    self->ended = true;
    tl_http_response_changed(self);
}

bool tl_talk_begin(tl_http_exchange *self)
{
    static const tl_connection_methods methods = {.send = hear_packet, .close = hear_of_end};
    self->connection.methods = &methods;
    if (self->tcp)
        tl_frontend_on_connect(self->http->frontend, &self->connection);
    return self->connection.session;
}

void tl_talk_send(tl_http_exchange *self, const tl_value *packet)
{
    tl_error why;
    if (tl_visit_send(self->http->frontend, &self->connection, packet, &self->http->packet, &why) !=
        TL_OK)
        tl_http_reject(self, 413, TL_ERR_LIMIT, "%s", why.message);
}

void tl_talk_hello(tl_http_exchange *self, tl_value hello)
{
    tl_hello_as_backend(self->arena, &hello, self->room, self->caller.token);
    tl_talk_send(self, &hello);
    if (!self->connection.hello_accepted)
        tl_http_reject_as(self, TL_ERR_LIMIT, self->last_error.message);
}
