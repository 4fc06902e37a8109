#include "api/http/request.h"

#include <ctype.h>
#include <http_parser.h>
#include <stdlib.h>

/* Decodes in place. A `+` becomes `plus`, which is a space only in a query. */
static bool percent_decode(char *text, char plus)
{
    char *out = text;
    for (const char *at = text; *at; at++, out++) {
        if (*at != '%') {
            *out = *at == '+' ? plus : *at;
            continue;
        }
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
            return false;
        *out = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
        if (!*out)
            return false;
        at += 2;
    }
    *out = '\0';
    return true;
}

static bool decode_path(tl_http_request *self, char *path, tl_arena *arena)
{
    strsep(&path, "/");
    for (char *segment; (segment = strsep(&path, "/"));) {
        if (!percent_decode(segment, '+'))
            return false;
        TL_APPEND_IN(arena, self->segments) = segment;
    }
    return true;
}

static bool decode_query(tl_http_request *self, char *query, tl_arena *arena)
{
    for (char *rest; (rest = strsep(&query, "&"));) {
        if (!*rest)
            continue;
        char *name = strsep(&rest, "=");
        if (!percent_decode(name, ' ') || (rest && !percent_decode(rest, ' ')))
            return false;
        TL_APPEND_IN(arena, self->parameters) = (tl_query_parameter){name, rest ? rest : ""};
    }
    return true;
}

static char *copy_field(const char *target, const struct http_parser_url *url,
                        enum http_parser_url_fields field, tl_arena *arena)
{
    return tl_arena_text(arena, target + url->field_data[field].off, url->field_data[field].len);
}

tl_status tl_http_request_decode_target(tl_http_request *self, tl_arena *arena, tl_error *err)
{
    const char *target = self->path;
    struct http_parser_url url;
    http_parser_url_init(&url);
    /* Clients never send a fragment, so a `#` belongs to a name, which parsing would cut short. */
    if (strchr(target, '#'))
        return tl_fail(err, TL_ERR_BAD_VALUE, "a # in the URL must be written %%23");
    if (http_parser_parse_url(target, strlen(target), false, &url) != 0)
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s is not a URL", tl_quote(target).text);
    self->path = copy_field(target, &url, UF_PATH, arena);
    if (decode_path(self, copy_field(target, &url, UF_PATH, arena), arena) &&
        decode_query(self, copy_field(target, &url, UF_QUERY, arena), arena))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "each %% in the URL must be followed by two hexadecimal digits, other than 00");
}

const char *tl_http_request_parameter(const tl_http_request *self, const char *name)
{
    TL_EACH (parameter, self->parameters)
        if (strcmp(parameter->name, name) == 0)
            return parameter->value;
    return NULL;
}
