/* Checks and reads the parameters of a request's query. */
#include "api/http/exchange.h"

#include <inttypes.h>

bool tl_http_read_count(tl_http_exchange *self, const char *name, const char *text, uint64_t least,
                        uint64_t most, uint64_t *out)
{
    if (!text)
        return true;
    *out = strtoull(text, NULL, 10);
    if (*text && text[strspn(text, "0123456789")] == '\0' && *out >= least && *out <= most)
        return true;
    tl_http_reject(self, 400, TL_ERR_BAD_VALUE,
                   "%s is %s, must be a whole number from %" PRIu64 " to %" PRIu64, name,
                   tl_quote(text).text, least, most);
    return false;
}

tl_value tl_http_split_at_commas(tl_arena *arena, const char *text)
{
    tl_value words = tl_list();
    size_t size;
    for (const char *word; (word = tl_split(&text, ",", &size));)
        if (size > 0 || text) /* the list may end with a comma */
            tl_list_add(arena, &words, tl_text(tl_arena_text(arena, word, size)));
    return words;
}

bool tl_http_check_parameters(tl_http_exchange *self)
{
    TL_EACH (given, self->request.parameters) {
        const tl_route_parameter_spec *known = tl_routes[self->route].parameters;
        while (known->name && strcmp(given->name, known->name) != 0)
            known++;
        if (!known->name)
            tl_http_reject(self, 400, TL_ERR_BAD_VALUE, "this route has no parameter %s",
                           tl_quote(given->name).text);
        if (!tl_utf8_valid(given->value, strlen(given->value)))
            tl_http_reject_as(self, TL_ERR_BAD_VALUE, "a parameter is not UTF-8");
    }
    return !self->status;
}
