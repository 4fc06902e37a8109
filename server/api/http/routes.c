/* Finds a request's route, makes the checks that need no body, and serves the static files. */
#include "api/http/exchange.h"

#include "inspector/assets.h"
#include <strings.h>

#define ROOM "{room}"

static void respond_with_asset(tl_http_exchange *self, const tl_asset *asset)
{
    tl_buffer_append(&self->out, asset->bytes, asset->size);
    tl_http_respond(self, 200, asset->type);
}

static void serve_openapi(tl_http_exchange *self)
{
    respond_with_asset(self, tl_asset_find(tl_routes[TL_ROUTE_OPENAPI].path));
}

static const struct {
    tl_http_fn *serve;
    bool sends_hello; /* the room then marks a single-use token as used */
} handlers[TL_ROUTE_COUNT] = {
    [TL_ROUTE_HEALTH] = {tl_http_serve_health, false},
    [TL_ROUTE_METRICS] = {tl_http_serve_metrics, false},
    [TL_ROUTE_OPENAPI] = {serve_openapi, false},
    [TL_ROUTE_STATUS] = {tl_http_serve_status, false},
    [TL_ROUTE_ROOMS] = {tl_http_serve_rooms, false},
    [TL_ROUTE_COMMANDS] = {tl_http_serve_commands, true},
    [TL_ROUTE_STATE] = {tl_http_serve_state, true},
    [TL_ROUTE_EVENTS] = {tl_http_serve_events, true},
    [TL_ROUTE_HISTORY] = {tl_http_serve_history, true},
    [TL_ROUTE_PUT_ROOM] = {tl_http_serve_put_room, true},
    [TL_ROUTE_DELETE_ROOM] = {tl_http_serve_delete_room, false},
    [TL_ROUTE_WEBSOCKET] = {tl_http_serve_websocket, false},
};

/* Matches decoded segments, so a room's name may contain any character, even an escaped slash. */
static bool match_path(const tl_http_request *request, const char *pattern, const char **room)
{
    *room = NULL;
    size_t i = 0;
    for (; *pattern == '/' && i < request->segments.count; i++) {
        const char *given = request->segments.items[i], *wanted = pattern + 1;
        size_t size = strcspn(wanted, "/");
        if (tl_after_prefix(wanted, ROOM) && *given)
            *room = given;
        else if (strlen(given) != size || memcmp(given, wanted, size) != 0)
            return false;
        pattern = wanted + size;
    }
    return !*pattern && i == request->segments.count;
}

static bool is_method(const tl_http_request *request, const char *method)
{
    return strcmp(strcmp(request->method, "HEAD") == 0 ? "GET" : request->method, method) == 0;
}

/* If the path matches but the method does not, `methods` lists the allowed methods. */
static bool find_route(tl_http_exchange *self, tl_buffer *methods)
{
    for (self->route = 0; self->route < TL_ROUTE_COUNT; self->route++) {
        const tl_route_spec *spec = &tl_routes[self->route];
        if (!match_path(&self->request, spec->path, &self->driver.room))
            continue;
        if (is_method(&self->request, spec->method))
            return true;
        tl_buffer_printf(methods, "%s%s", methods->size ? ", " : "", spec->method);
    }
    return false;
}

static void respond_without_route(tl_http_exchange *self, const char *methods)
{
    const tl_http_request *request = &self->request;
    const tl_asset *asset = tl_asset_find(request->path);
    if (asset && is_method(request, "GET")) {
        tl_http_add_header(self, "Content-Security-Policy",
                           "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
        respond_with_asset(self, asset);
        return;
    }
    methods = asset ? "GET" : methods;
    if (!methods) {
        tl_http_reject(self, 404, TL_ERR_NOT_FOUND, "there is no route %s",
                       tl_quote(request->path).text);
        return;
    }
    tl_http_add_header(self, "Allow", methods);
    if (!is_method(request, "OPTIONS")) {
        tl_http_reject(self, 405, TL_ERR_BAD_VALUE, "this route takes %s", methods);
        return;
    }
    tl_http_add_header(self, "Access-Control-Allow-Methods", methods);
    tl_http_add_header(self, "Access-Control-Allow-Headers",
                       "Authorization, Content-Type, Last-Event-ID");
    tl_http_add_header(self, "Access-Control-Max-Age", "600");
    tl_http_respond(self, 204, NULL);
}

static bool has_type(const tl_http_request *request, const char *type)
{
    const char *given = request->content_type;
    return given && strcspn(given, "; ") == strlen(type) &&
           strncasecmp(given, type, strlen(type)) == 0;
}

/* Form content types are refused, because a web page can send them without a CORS preflight. */
static void reject_wrong_type(tl_http_exchange *self, const tl_route_spec *spec)
{
    static const char *const yaml[] = {"application/yaml", "application/x-yaml", "text/yaml",
                                       "text/x-yaml"};
    bool is_accepted = !spec->body || has_type(&self->request, TL_JSON_TYPE);
    for (size_t i = 0; spec->takes_yaml && i < TL_COUNT(yaml); i++)
        is_accepted |= has_type(&self->request, yaml[i]);
    if (!is_accepted)
        tl_http_reject(self, 415, TL_ERR_BAD_VALUE, "the Content-Type must be " TL_JSON_TYPE "%s",
                       spec->takes_yaml ? " or application/yaml" : "");
}

static void use_token_and_serve(tl_http_exchange *self)
{
    if (tl_http_authorize(self, true))
        handlers[self->route].serve(self);
}

static void check_token_with_cluster(tl_http_exchange *self)
{
    tl_http_if_room_is_local(self, use_token_and_serve, NULL);
}

void tl_http_exchange_route(tl_http_exchange *self)
{
    if (!tl_http_apply_origin_policy(self))
        return;
    tl_buffer methods = {.allocator = tl_aborting_allocator};
    bool found = find_route(self, &methods);
    if (!found)
        respond_without_route(self, (const char *)methods.bytes);
    tl_buffer_release(&methods);
    if (!found)
        return;
    const tl_route_spec *spec = &tl_routes[self->route];
    /* A route that sends no hello must consume a single-use token itself. In a cluster that takes a
     * lookup; the DELETE route combines it with the lookup of its room. */
    bool consumes_token = !spec->is_public && !handlers[self->route].sends_hello;
    bool must_ask_cluster = consumes_token && self->http->frontend->ownership;
    if (!spec->is_public && !tl_http_authorize(self, consumes_token && !must_ask_cluster))
        return;
    tl_error why;
    tl_status status = self->driver.room ? tl_room_request_check_name(&self->driver, &why) : TL_OK;
    if (status != TL_OK)
        tl_http_reject_as(self, status, why.message);
    reject_wrong_type(self, spec);
    self->serve = must_ask_cluster && !self->driver.room ? check_token_with_cluster
                                                         : handlers[self->route].serve;
}
