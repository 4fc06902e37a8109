/* POST /v1/rooms/ROOM/commands. Each command is given its place in the array as its `ref`, and gets
 * its own back with the reply. */
#include "http/exchange.h"

#include "formats/wire.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct order {
    const tl_value *commands;
    tl_value *replies;
    uint32_t count, answered;
} order;

static tl_value with_ref(tl_arena *arena, const tl_value *map, const tl_value *ref)
{
    tl_value copy = tl_map();
    for (uint32_t i = 0; i < map->size; i++)
        if (strcmp(map->members[i].key.text, "ref") != 0)
            tl_map_add(arena, &copy, map->members[i].key.text, map->members[i].value);
    if (ref)
        tl_map_add(arena, &copy, "ref", *ref);
    return copy;
}

static void hear_reply(tl_exchange *self, const tl_value *event)
{
    order *given = self->state;
    const tl_value *ref = tl_get(event, "ref");
    if (!ref || ref->kind != TL_INT || (uint64_t)ref->integer >= given->count)
        return;
    tl_value *reply = &given->replies[ref->integer], copy = tl_value_copy(self->arena, event);
    given->answered += reply->kind == TL_NULL;
    *reply = with_ref(self->arena, &copy, tl_get(&given->commands[ref->integer], "ref"));
    if (given->answered == given->count)
        tl_answer_json(self, 200, &(tl_value){TL_LIST, given->count, .items = given->replies});
}

static bool read_order(tl_exchange *self, order *out)
{
    tl_value *body = tl_arena_alloc(self->arena, sizeof *body);
    uint32_t nesting = self->http->config->limits.nesting;
    tl_error why;
    tl_buffer_append_byte(&self->body, '\0');
    const char *text = (const char *)self->body.bytes;
    size_t mark = strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    tl_status status = tl_json_read_within(self->arena, text + mark, self->body.size - 1 - mark,
                                           nesting, body, &why);
    tl_buffer_release(&self->body);
    bool is_list = body->kind == TL_LIST;
    *out = (order){is_list ? body->items : body, .count = is_list ? body->size : 1};
    for (uint32_t i = 0; status == TL_OK && i < out->count; i++)
        if (out->commands[i].kind != TL_MAP)
            status =
                tl_fail(&why, TL_ERR_BAD_VALUE,
                        "the body must be a command or an array of commands, which are objects");
    if (status != TL_OK)
        tl_reject_as(self, status, why.message);
    return status == TL_OK;
}

void tl_serve_commands(tl_exchange *self)
{
    order *given = self->state = tl_arena_alloc(self->arena, sizeof *given);
    if (!read_order(self, given))
        return;
    tl_value packet = tl_list();
    if (given->count == 0)
        tl_answer_json(self, 200, &packet);
    if (given->count == 0 || !tl_talk_begin(self))
        return;

    given->replies = tl_arena_alloc(self->arena, given->count * sizeof *given->replies);
    for (uint32_t i = 0; i < given->count; i++) {
        tl_value place = tl_int(i);
        given->replies[i] = tl_null();
        tl_list_add(self->arena, &packet, with_ref(self->arena, &given->commands[i], &place));
    }
    self->hear = hear_reply;
    tl_talk_hello(self, tl_quiet_hello(self->arena));
    if (!self->status) /* in an array, a lone command would be nested deeper than it was */
        tl_talk_send(self, given->count == 1 ? packet.items : &packet);
}
