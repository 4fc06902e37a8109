#include "api/request/room_request.h"

tl_value tl_snapshot_hello(tl_arena *arena)
{
    tl_value hello = tl_map();
    tl_map_add(arena, &hello, "events", tl_list());
    return hello;
}

tl_value tl_quiet_hello(tl_arena *arena)
{
    tl_value hello = tl_snapshot_hello(arena);
    tl_map_add(arena, &hello, "snapshot", tl_bool(false));
    return hello;
}

void tl_hello_as_backend(tl_arena *arena, tl_value *hello, const char *room, const char *token)
{
    tl_map_add(arena, hello, "op", tl_text("hello"));
    tl_map_add(arena, hello, "role", tl_text("backend"));
    tl_map_add(arena, hello, "room", tl_text(room));
    tl_map_add(arena, hello, "any_room", tl_bool(true));
    if (token)
        tl_map_add(arena, hello, "token", tl_text(token));
}

tl_status tl_visit_send(tl_frontend *frontend, tl_connection *connection, const tl_value *packet,
                        tl_buffer *scratch, tl_error *err)
{
    tl_buffer_recycle(scratch);
    tl_msgpack_write(scratch, packet);
    if (connection->hello_accepted && scratch->size > connection->max_packet)
        return tl_fail(err, TL_ERR_LIMIT,
                       "as MessagePack the commands may have %u bytes (--max-backend-packet)",
                       connection->max_packet);
    tl_frontend_on_packet(frontend, connection, scratch->bytes, scratch->size);
    return TL_OK;
}

bool tl_is_event(const tl_value *event, const char *kind)
{
    const char *ev = tl_as_text(tl_get(event, "ev"));
    return ev && strcmp(ev, kind) == 0;
}

tl_value tl_api_error(tl_arena *arena, tl_status code, const char *message)
{
    tl_value error = tl_map();
    tl_map_add(arena, &error, "ev", tl_text("error"));
    tl_map_add(arena, &error, "code", tl_text(tl_status_name(code)));
    tl_map_add(arena, &error, "message", tl_text(message));
    return error;
}
