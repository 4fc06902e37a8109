/* In a cluster, looks up which node owns a request's room, and redirects the request there. */
#include "api/http/exchange.h"

#include <ctype.h>

static void print_encoded(tl_buffer *out, const char *text, const char *plain)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalnum(*at) || strchr(plain, *at))
            tl_buffer_append_byte(out, *at);
        else
            tl_buffer_printf(out, "%%%02X", *at);
    }
}

/* Dots in the room's name are escaped, or a client would treat the name `..` as the parent path. */
static void add_location(tl_http_exchange *self, const char *origin)
{
    const char *pattern = tl_routes[self->route].path, *placeholder = strchr(pattern, '{');
    tl_buffer *out = &self->headers;
    tl_buffer_printf(out, "Location: %s%.*s", origin, (int)(placeholder - pattern), pattern);
    print_encoded(out, self->driver.room, "-_~");
    tl_buffer_printf(out, "%s", strchr(placeholder, '}') + 1);
    TL_EACH (parameter, self->request.parameters) {
        tl_buffer_append_byte(out, parameter == self->request.parameters.items ? '?' : '&');
        print_encoded(out, parameter->name, "-_~.");
        tl_buffer_append_byte(out, '=');
        print_encoded(out, parameter->value, "-_~.,");
    }
    tl_buffer_printf(out, "\r\n");
}

void tl_http_redirect(tl_http_exchange *self, const tl_value *redirect)
{
    const char *origin = tl_get_text(redirect, "http");
    if (self->status)
        return;
    if (!origin) {
        tl_http_reject(self, 503, TL_ERR_REDIRECT, "node %s has the room, and has no --http",
                       tl_quote(tl_get_text(redirect, "node")).text);
    } else {
        add_location(self, origin);
        tl_http_respond_json(self, 307, redirect);
    }
}

static void on_lookup_result(void *context, const char *room, const tl_room_lookup_result *result)
{
    (void)room;
    tl_http_exchange *self = context;
    if (result->status == TL_ERR_REDIRECT) {
        tl_value redirect = tl_redirect_details(&result->owner, self->arena);
        tl_map_add(self->arena, &redirect, "ev", tl_text("redirect"));
        tl_http_redirect(self, &redirect);
    } else if (result->status != TL_OK) {
        tl_http_reject_as(self, result->status, result->why.message);
    }
    tl_http_fn *next = result->status == TL_OK ? self->then : self->otherwise;
    if (next)
        next(self);
    tl_http_exchange_release(self);
}

void tl_http_if_room_is_local(tl_http_exchange *self, tl_http_fn *then, tl_http_fn *otherwise)
{
    tl_frontend *frontend = self->http->frontend;
    tl_token_use token_use = self->driver.token_use;
    if (!frontend->ownership || (!self->driver.room && !token_use.single_use)) {
        then(self);
        return;
    }
    self->references++;
    self->then = then;
    self->otherwise = otherwise;
    tl_room_lookup_def def = {self->driver.room, token_use, true, on_lookup_result, self};
    tl_room_lookup_submit(tl_room_lookup_create(frontend->ownership, &def));
}
