/* POST /v1/rooms/ROOM/commands. */
#include "api/http/exchange.h"

#include "api/request/order.h"

static void answer_with_replies(tl_exchange *self)
{
    tl_value replies = tl_order_replies(self->state);
    tl_answer_json(self, 200, &replies);
}

static void hear_reply(tl_exchange *self, const tl_value *event)
{
    if (tl_order_hear(self->state, event))
        answer_with_replies(self);
}

void tl_serve_commands(tl_exchange *self)
{
    tl_order *order = self->state = tl_arena_alloc(self->arena, sizeof *order);
    tl_error why;
    tl_buffer_append_byte(&self->body, '\0');
    tl_status status = tl_order_read(order, self->arena, (const char *)self->body.bytes,
                                     self->body.size - 1, self->http->config->limits.nesting, &why);
    tl_buffer_release(&self->body);
    if (status != TL_OK)
        tl_reject_as(self, status, why.message);
    else if (order->count == 0)
        answer_with_replies(self);
    if (self->status || !tl_talk_begin(self))
        return;

    self->hear = hear_reply;
    tl_talk_hello(self, tl_quiet_hello(self->arena));
    tl_value packet = tl_order_packet(order);
    if (!self->status)
        tl_talk_send(self, &packet);
}
