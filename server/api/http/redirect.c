/* In a cluster: a request for another node's room. */
#include "api/http/exchange.h"

#include "cluster/room_ownership.h"
#include <ctype.h>

static void print_encoded(tl_buffer *out, const char *text, const char *plain)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalnum(*at) || strchr(plain, *at))
            tl_buffer_append_byte(out, *at);
        else
            tl_print(out, "%%%02X", *at);
    }
}

/* A dot is escaped in a room's name, or the name `..` would be a step up. */
static void add_location(tl_exchange *self, const char *origin)
{
    const char *pattern = tl_routes[self->route].path, *hole = strchr(pattern, '{');
    tl_buffer *out = &self->headers;
    tl_print(out, "Location: %s%.*s", origin, (int)(hole - pattern), pattern);
    print_encoded(out, self->room, "-_~");
    tl_print(out, "%s", strchr(hole, '}') + 1);
    for (size_t i = 0; i < self->request.argument_count; i++) {
        tl_buffer_append_byte(out, i ? '&' : '?');
        print_encoded(out, self->request.arguments[i].name, "-_~.");
        tl_buffer_append_byte(out, '=');
        print_encoded(out, self->request.arguments[i].value, "-_~.,");
    }
    tl_print(out, "\r\n");
}

void tl_redirect(tl_exchange *self, const tl_value *redirect)
{
    const char *origin = tl_as_text(tl_get(redirect, "http"));
    if (self->status)
        return;
    if (self->link.reached_room && self->route == TL_ROUTE_COMMANDS) {
        tl_reject(self, 503, TL_ERR_REDIRECT,
                  "the room has moved to another node; the commands may or may not have been done");
    } else if (!origin) {
        tl_reject(self, 503, TL_ERR_REDIRECT, "node %s has the room, and has no --http",
                  tl_quote(tl_as_text(tl_get(redirect, "node"))).text);
    } else {
        add_location(self, origin);
        tl_answer_json(self, 307, redirect);
    }
}

static void hear_ruling(void *context, const char *room, const tl_ruling *ruling)
{
    (void)room;
    tl_exchange *self = context;
    if (ruling->status == TL_ERR_REDIRECT) {
        tl_value redirect = tl_redirect_details(&ruling->owner, self->arena);
        tl_map_add(self->arena, &redirect, "ev", tl_text("redirect"));
        tl_redirect(self, &redirect);
    } else if (ruling->status != TL_OK) {
        tl_reject_as(self, ruling->status, ruling->why.message);
    }
    tl_step *next = ruling->status == TL_OK ? self->if_cleared : self->if_not_cleared;
    if (next)
        next(self);
    tl_exchange_release(self);
}

void tl_if_cleared(tl_exchange *self, tl_step *then, tl_step *otherwise)
{
    tl_gate *gate = self->http->gate;
    tl_ticket ticket = tl_access_ticket(gate->access, self->caller.token, self->arena);
    if (!gate->tenures || (!self->room && !ticket.single_use)) {
        then(self);
        return;
    }
    self->holds++;
    self->if_cleared = then;
    self->if_not_cleared = otherwise;
    tl_petition_def def = {self->room, ticket, true, hear_ruling, self};
    tl_petition_submit(tl_petition_create(gate->tenures, &def));
}
