/* POST /v1/rooms/ROOM/commands. */
#include "api/http/exchange.h"

#include "api/request/commands.h"

static void answer_with_replies(tl_http_exchange *self)
{
    tl_value replies = tl_request_commands_replies(self->state);
    tl_http_respond_json(self, 200, &replies);
}

static void hear_reply(tl_http_exchange *self, const tl_value *event)
{
    if (tl_request_commands_collect(self->state, event))
        answer_with_replies(self);
}

void tl_http_serve_commands(tl_http_exchange *self)
{
    tl_request_commands *order = self->state = tl_arena_alloc(self->arena, sizeof *order);
    tl_error why;
    tl_buffer_append_byte(&self->body, '\0');
    tl_status status =
        tl_request_commands_read(order, self->arena, (const char *)self->body.bytes,
                                 self->body.size - 1, self->http->config->limits.nesting, &why);
    tl_buffer_release(&self->body);
    if (status != TL_OK)
        tl_http_reject_as(self, status, why.message);
    else if (order->count == 0)
        answer_with_replies(self);
    if (self->status || !tl_talk_begin(self))
        return;

    self->hear = hear_reply;
    tl_talk_hello(self, tl_quiet_hello(self->arena));
    tl_value packet = tl_request_commands_packet(order);
    if (!self->status)
        tl_talk_send(self, &packet);
}
