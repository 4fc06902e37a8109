/* From what libwebsockets has parsed to a tl_request. */
#include "http/exchange.h"

static const char *header(struct lws *wsi, tl_arena *arena, enum lws_token_indexes token)
{
    int size = lws_hdr_total_length(wsi, token) + 2;
    if (size == 2)
        return NULL;
    char *text = tl_arena_alloc(arena, (size_t)size);
    return lws_hdr_copy(wsi, text, size, token) >= 0 ? text : NULL;
}

static const char *last_event_id(struct lws *wsi, tl_arena *arena)
{
    static const char name[] = "last-event-id:";
    int size = lws_hdr_custom_length(wsi, name, sizeof name - 1) + 2;
    if (size <= 2)
        return NULL;
    char *text = tl_arena_alloc(arena, (size_t)size);
    return lws_hdr_custom_copy(wsi, text, size, name, sizeof name - 1) >= 0 ? text : NULL;
}

static void read_line(struct lws *wsi, tl_arena *arena, tl_request *request)
{
    static const char *const methods[] = {"GET",   "POST",   "OPTIONS", "PUT",
                                          "PATCH", "DELETE", "CONNECT", "HEAD"};
    char *path = "";
    int size = 0, method = lws_http_get_uri_and_method(wsi, &path, &size);
    request->method = method >= 0 && (size_t)method < TL_COUNT(methods) ? methods[method] : "";
    request->path = tl_arena_text(arena, path, (size_t)size);

    int room = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) + 2;
    for (int i = 0; room > 2; i++) {
        char *argument = tl_arena_alloc(arena, (size_t)room);
        if (lws_hdr_copy_fragment(wsi, argument, room, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            break;
        if (*argument)
            TL_PUSH(request->arguments, argument);
    }
}

tl_request tl_request_read(struct lws *wsi, tl_arena *arena)
{
    tl_request request = {.host = header(wsi, arena, WSI_TOKEN_HOST),
                          .origin = header(wsi, arena, WSI_TOKEN_ORIGIN),
                          .authorization = header(wsi, arena, WSI_TOKEN_HTTP_AUTHORIZATION),
                          .content_type = header(wsi, arena, WSI_TOKEN_HTTP_CONTENT_TYPE),
                          .accept = header(wsi, arena, WSI_TOKEN_HTTP_ACCEPT),
                          .last_event_id = last_event_id(wsi, arena),
                          .is_chunked = header(wsi, arena, WSI_TOKEN_HTTP_TRANSFER_ENCODING),
                          .expects_continue = header(wsi, arena, WSI_TOKEN_HTTP_EXPECT)};
    read_line(wsi, arena, &request);
    const char *length = header(wsi, arena, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    request.has_length = length && *length && length[strspn(length, "0123456789")] == '\0';
    request.is_chunked |= length && !request.has_length; /* either way, its end is unknown */
    request.length = request.has_length ? strtoull(length, NULL, 10) : 0;
    return request;
}

const char *tl_argument(const tl_exchange *exchange, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < exchange->request.arguments.count; i++) {
        const char *argument = exchange->request.arguments.items[i];
        if (strncmp(argument, name, size) == 0 && (argument[size] == '=' || !argument[size]))
            return argument + size + (argument[size] == '=');
    }
    return NULL;
}
