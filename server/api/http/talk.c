/* A request as a link: for as long as it lasts, it is a backend in its room. */
#include "api/http/exchange.h"

#include "schema/events.h"

static void note_error(tl_exchange *self, const tl_value *event)
{
    const char *code = tl_as_text(tl_get(event, "code"));
    const char *message = tl_as_text(tl_get(event, "message"));
    tl_fail(&self->last_error, TL_OK, "%s", message ? message : "");
    if (code && tl_status_of(code) == TL_ERR_RESUME_EXPIRED)
        tl_reject_as(self, TL_ERR_RESUME_EXPIRED, self->last_error.message);
}

static void hear_packet(tl_link *link, tl_delivery delivery, const uint8_t *bytes, size_t size)
{
    (void)delivery;
    tl_exchange *self = (tl_exchange *)link;
    tl_arena *arena = self->http->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    tl_value events;
    tl_msgpack_read(arena, bytes, size, &events, NULL);
    /* An expiry follows its welcome, and has to decide the status first. */
    for (uint32_t i = 0; i < events.size; i++) {
        const tl_value *event = &events.items[i];
        if (tl_is_event(event, "welcome"))
            tl_add_header(self, "Tripline-Incarnation", tl_as_text(tl_get(event, "incarnation")));
        else if (tl_is_event(event, "error") && !tl_get(event, "ref"))
            note_error(self, event);
        else if (tl_is_event(event, "redirect"))
            tl_redirect(self, event);
    }
    size_t before = self->out.size;
    for (uint32_t i = 0; i < events.size && !self->ended && self->hear; i++)
        self->hear(self, &events.items[i]);
    if (self->streaming)
        link->backlog += self->out.size - before;
    tl_arena_rewind(arena, mark);
}

static void hear_of_end(tl_link *link, tl_status reason)
{
    tl_exchange *self = (tl_exchange *)link;
    tl_reject_as(self, reason, self->last_error.message);
    self->ended = true;
    tl_answer_more(self);
}

bool tl_talk_begin(tl_exchange *self)
{
    static const tl_link_methods methods = {.send = hear_packet, .close = hear_of_end};
    self->link.methods = &methods;
    if (self->connection)
        tl_gate_connected(self->http->gate, &self->link);
    return self->link.session;
}

void tl_talk_send(tl_exchange *self, const tl_value *packet)
{
    tl_error why;
    if (tl_visit_send(self->http->gate, &self->link, packet, &self->http->packet, &why) != TL_OK)
        tl_reject(self, 413, TL_ERR_LIMIT, "%s", why.message);
}

void tl_talk_hello(tl_exchange *self, tl_value hello)
{
    tl_hello_as_backend(self->arena, &hello, self->room, self->caller.token);
    tl_talk_send(self, &hello);
    if (!self->link.introduced)
        tl_reject_as(self, TL_ERR_LIMIT, self->last_error.message);
}
