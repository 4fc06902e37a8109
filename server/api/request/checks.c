/* The checks that a request must pass before it reaches a room: its token and its room name. */
#include "api/request/room_request.h"

#include "frontend/state.h"
#include <strings.h>

tl_status tl_room_request_authorize(tl_room_request *self, const char *authorization,
                                    bool mark_used, tl_error *err)
{
    tl_access *access = self->frontend->access;
    const char *room = self->room;
    if (!access)
        return TL_OK;
    if (!authorization || strncasecmp(authorization, "Bearer ", strlen("Bearer ")) != 0)
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "this server needs a backend's token, as `Authorization: Bearer TOKEN`");
    const char *given = authorization + strlen("Bearer");
    tl_hello hello = {.token = given + strspn(given, " ")};
    tl_status status = tl_access_authorize(access, &hello, self->arena, &self->token_use, err);
    if (status != TL_OK)
        return status;
    if (hello.role != TL_ROLE_BACKEND)
        return tl_fail(err, TL_ERR_FORBIDDEN, "the token's `role` must be backend");
    if (hello.room_from_token && room && strcmp(room, hello.room) != 0)
        return tl_fail(err, TL_ERR_FORBIDDEN, "the token is only for room %s",
                       tl_quote(hello.room).text);
    self->token = hello.token;
    self->only_room = hello.room_from_token ? hello.room : NULL;
    return mark_used ? tl_access_consume_token(access, &hello, &self->token_use, err) : TL_OK;
}

/* Validates the name by parsing a hello that contains it, so that the same rules apply. */
tl_status tl_room_request_check_name(const tl_room_request *self, tl_error *err)
{
    if (!tl_utf8_valid(self->room, strlen(self->room)))
        return tl_fail(err, TL_ERR_BAD_VALUE, "the room's name is not UTF-8");
    tl_value command =
        TL_MAP_OF(self->arena, {"op", tl_text("hello")}, {"room", tl_text(self->room)});
    tl_checker checker = {.arena = self->arena};
    tl_hello hello;
    if (tl_hello_read(&checker, &command, &hello))
        return TL_OK;
    return tl_fail(err, checker.status, "%s", checker.error.message + strlen("hello."));
}
