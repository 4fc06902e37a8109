#include "api/request/room_request.h"

#include "formats/wire.h"
#include "frontend/state.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void tl_room_request_refuse(tl_room_request *self, tl_status code, const char *format, ...)
{
    tl_error why;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&why, code, format, arguments);
    va_end(arguments);
    self->is_waiting = false;
    self->methods->refuse(self, code, why.message);
}

static void answer(tl_room_request *self, tl_value value)
{
    self->is_waiting = false;
    self->methods->answer(self, value);
}

/* Commands that have reached the room must not be repeated on another node. */
static void on_redirect(tl_room_request *self, const tl_value *event)
{
    self->is_waiting = false;
    if (self->connection.reached_room && self->command_count > 0)
        self->methods->refuse(self, TL_ERR_REDIRECT,
                              "the room has moved to another node; " TL_IN_DOUBT_MESSAGE);
    else
        self->methods->redirect(self, event);
}

static tl_value with_ref(tl_arena *arena, const tl_value *map, const tl_value *ref)
{
    tl_value copy = tl_map_without(arena, map, "ref");
    if (ref)
        tl_map_add(arena, &copy, "ref", *ref);
    return copy;
}

static void on_reply(tl_room_request *self, size_t index, const tl_value *event)
{
    tl_value copy = tl_value_copy(self->arena, event);
    self->reply_count += self->replies[index].kind == TL_NULL;
    self->replies[index] = with_ref(self->arena, &copy, tl_get(&self->commands[index], "ref"));
    if (self->reply_count == self->command_count)
        answer(self, (tl_value){TL_LIST, self->command_count, .items = self->replies});
}

static void on_event(tl_room_request *self, const tl_value *event)
{
    const tl_value *ref = tl_get(event, "ref");
    if (tl_is_event(event, "redirect"))
        on_redirect(self, event);
    else if (self->wants_snapshot && tl_is_event(event, "snapshot"))
        answer(self, *event);
    else if (ref && ref->kind == TL_INT && (uint64_t)ref->integer < self->command_count)
        on_reply(self, (size_t)ref->integer, event);
    else if (tl_is_event(event, "error") && !ref && tl_get(event, "message"))
        tl_fail(&self->last_error, TL_OK, "%s", tl_get_text(event, "message"));
}

static void on_packet(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                      size_t size)
{
    (void)delivery;
    tl_room_request *self = (tl_room_request *)connection;
    if (!self->is_waiting)
        return;
    tl_arena *scratch = self->frontend->arena;
    tl_arena_mark mark = tl_arena_save(scratch);
    tl_value events;
    tl_msgpack_read(scratch, bytes, size, &events, NULL);
    if (self->methods->on_events)
        self->methods->on_events(self, &events);
    for (uint32_t i = 0; i < events.size && self->is_waiting; i++)
        on_event(self, &events.items[i]);
    tl_arena_rewind(scratch, mark);
}

static void on_close(tl_connection *connection, tl_status reason)
{
    tl_room_request *self = (tl_room_request *)connection;
    if (self->is_waiting)
        tl_room_request_refuse(self, reason, "%s", self->last_error.message);
}

bool tl_room_request_connect(tl_room_request *self)
{
    static const tl_connection_methods methods = {.send = on_packet, .close = on_close};
    self->connection.methods = &methods;
    self->is_waiting = true;
    tl_frontend_on_connect(self->frontend, &self->connection);
    return self->is_waiting;
}

void tl_room_request_send(tl_room_request *self, tl_value packet)
{
    if (!self->is_waiting)
        return;
    tl_connection *connection = &self->connection;
    tl_buffer encoded = {.allocator = tl_aborting_allocator};
    tl_msgpack_write(&encoded, &packet);
    self->is_too_large = connection->hello_accepted && encoded.size > connection->max_packet;
    if (self->is_too_large)
        tl_room_request_refuse(
            self, TL_ERR_LIMIT,
            "as MessagePack the commands may have %u bytes (--max-backend-packet)",
            connection->max_packet);
    else
        tl_frontend_on_packet(self->frontend, connection, encoded.bytes, encoded.size);
    tl_buffer_release(&encoded);
}

void tl_room_request_send_hello(tl_room_request *self, tl_value hello)
{
    if (!self->is_waiting)
        return;
    tl_map_add(self->arena, &hello, "op", tl_text("hello"));
    tl_map_add(self->arena, &hello, "role", tl_text("backend"));
    tl_map_add(self->arena, &hello, "room", tl_text(self->room));
    tl_map_add(self->arena, &hello, "any_room", tl_bool(true));
    if (self->token)
        tl_map_add(self->arena, &hello, "token", tl_text(self->token));
    tl_room_request_send(self, hello);
    /* After a hello that is too large, the front end sends an error and waits for another hello. */
    if (self->is_waiting && !self->connection.hello_accepted)
        tl_room_request_refuse(self, TL_ERR_LIMIT, "%s", self->last_error.message);
}

static tl_status parse_commands(tl_room_request *self, const char *body, size_t size, tl_error *err)
{
    tl_value *given = tl_arena_alloc(self->arena, sizeof *given);
    size_t mark = tl_after_prefix(body, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    tl_status status = tl_json_read_within(self->arena, body + mark, size - mark,
                                           self->frontend->config->limits.nesting, given, err);
    if (status != TL_OK)
        return status;
    self->commands = given->kind == TL_LIST ? given->items : given;
    self->command_count = given->kind == TL_LIST ? given->size : 1;
    self->replies = tl_arena_zeroed(self->arena, self->command_count * sizeof *self->replies);
    for (uint32_t i = 0; i < self->command_count; i++)
        if (self->commands[i].kind != TL_MAP)
            return tl_fail(err, TL_ERR_BAD_VALUE,
                           "the body must be a command or an array of commands, which are objects");
    return TL_OK;
}

bool tl_room_request_read_commands(tl_room_request *self, const char *body, size_t size)
{
    tl_error why;
    tl_status status = parse_commands(self, body, size, &why);
    if (status != TL_OK)
        self->methods->refuse(self, status, why.message);
    else if (self->command_count == 0)
        answer(self, tl_list());
    return status == TL_OK && self->command_count > 0;
}

void tl_room_request_run(tl_room_request *self)
{
    self->wants_snapshot = self->command_count == 0;
    tl_value hello = tl_hello_without_events(self->arena, self->wants_snapshot);
    tl_value packet = tl_list();
    for (uint32_t i = 0; i < self->command_count; i++) {
        tl_value index = tl_int(i);
        tl_list_add(self->arena, &packet, with_ref(self->arena, &self->commands[i], &index));
    }
    tl_room_request_connect(self);
    tl_room_request_send_hello(self, hello);
    /* A single command is sent bare, because an array around it would add a level of nesting. */
    if (!self->wants_snapshot)
        tl_room_request_send(self, packet.size == 1 ? packet.items[0] : packet);
}

tl_value tl_hello_without_events(tl_arena *arena, bool wants_snapshot)
{
    tl_value hello = TL_MAP_OF(arena, {"events", tl_list()});
    if (!wants_snapshot)
        tl_map_add(arena, &hello, "snapshot", tl_bool(false));
    return hello;
}

bool tl_is_event(const tl_value *event, const char *kind)
{
    const char *ev = tl_get_text(event, "ev");
    return ev && strcmp(ev, kind) == 0;
}

bool tl_is_error_event(const tl_value *event, tl_status code)
{
    const char *name = tl_get_text(event, "code");
    return name && tl_is_event(event, "error") && strcmp(name, tl_status_name(code)) == 0;
}

tl_value tl_api_error(tl_arena *arena, tl_status code, const char *message)
{
    return TL_MAP_OF(arena, {"ev", tl_text("error")}, {"code", tl_text(tl_status_name(code))},
                     {"message", tl_text(message)});
}
