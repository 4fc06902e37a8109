#include "api/request/commands.h"

#include "formats/wire.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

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

tl_status tl_request_commands_read(tl_request_commands *self, tl_arena *arena, const char *body,
                                   size_t size, uint32_t nesting, tl_error *err)
{
    tl_value *given = tl_arena_alloc(arena, sizeof *given);
    size_t mark = strncmp(body, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    tl_status status = tl_json_read_within(arena, body + mark, size - mark, nesting, given, err);
    if (status != TL_OK)
        return status;
    bool is_list = given->kind == TL_LIST;
    *self = (tl_request_commands){arena, is_list ? given->items : given,
                                  .count = is_list ? given->size : 1};
    self->replies = tl_arena_alloc(arena, self->count * sizeof *self->replies);
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->commands[i].kind != TL_MAP)
            return tl_fail(err, TL_ERR_BAD_VALUE,
                           "the body must be a command or an array of commands, which are objects");
        self->replies[i] = tl_null();
    }
    return TL_OK;
}

tl_value tl_request_commands_packet(const tl_request_commands *self)
{
    tl_value packet = tl_list();
    for (uint32_t i = 0; i < self->count; i++) {
        tl_value index = tl_int(i);
        tl_list_add(self->arena, &packet, with_ref(self->arena, &self->commands[i], &index));
    }
    /* A single command is sent bare, because an array around it would add a level of nesting. */
    return self->count == 1 ? packet.items[0] : packet;
}

bool tl_request_commands_collect(tl_request_commands *self, const tl_value *event)
{
    const tl_value *ref = tl_get(event, "ref");
    if (!ref || ref->kind != TL_INT || (uint64_t)ref->integer >= self->count)
        return false;
    tl_value *reply = &self->replies[ref->integer], copy = tl_value_copy(self->arena, event);
    self->reply_count += reply->kind == TL_NULL;
    *reply = with_ref(self->arena, &copy, tl_get(&self->commands[ref->integer], "ref"));
    return self->reply_count == self->count;
}
