#include "api/request/room_request.h"

#include "frontend/state.h"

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
    if (self->connection.reached_room && self->commands.count > 0)
        self->methods->refuse(self, TL_ERR_REDIRECT,
                              "the room has moved to another node; " TL_IN_DOUBT_MESSAGE);
    else
        self->methods->redirect(self, event);
}

static void on_event(tl_room_request *self, const tl_value *event)
{
    if (tl_is_event(event, "redirect"))
        on_redirect(self, event);
    else if (self->wants_snapshot && tl_is_event(event, "snapshot"))
        answer(self, *event);
    else if (tl_request_commands_collect(&self->commands, event))
        answer(self, (tl_value){TL_LIST, self->commands.count, .items = self->commands.replies});
    else if (tl_is_event(event, "error") && !tl_get(event, "ref") && tl_get(event, "message"))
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

bool tl_room_request_read_commands(tl_room_request *self, const char *body, size_t size)
{
    tl_error why;
    tl_status status = tl_request_commands_read(&self->commands, self->arena, body, size,
                                                self->frontend->config->limits.nesting, &why);
    if (status != TL_OK)
        self->methods->refuse(self, status, why.message);
    else if (self->commands.count == 0)
        answer(self, tl_list());
    return status == TL_OK && self->commands.count > 0;
}

void tl_room_request_run(tl_room_request *self)
{
    self->wants_snapshot = self->commands.count == 0;
    tl_value hello = tl_hello_without_events(self->arena, self->wants_snapshot);
    tl_value commands = tl_request_commands_packet(&self->commands);
    tl_room_request_connect(self);
    tl_room_request_send_hello(self, hello);
    if (!self->wants_snapshot)
        tl_room_request_send(self, commands);
}

tl_value tl_hello_without_events(tl_arena *arena, bool wants_snapshot)
{
    tl_value hello = tl_map();
    tl_map_add(arena, &hello, "events", tl_list());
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
    tl_value error = tl_map();
    tl_map_add(arena, &error, "ev", tl_text("error"));
    tl_map_add(arena, &error, "code", tl_text(tl_status_name(code)));
    tl_map_add(arena, &error, "message", tl_text(message));
    return error;
}
