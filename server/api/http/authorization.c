/* Checks a request's Host, Origin and token. The Host and Origin checks keep a web page from
 * controlling a server that runs on its visitor's machine. */
#include "api/http/exchange.h"

#include "common/origin.h"
#include "storage/storage.h"
#include <strings.h>

/* By DNS rebinding, a page's own host name could resolve to this server and pass as the same
 * origin. So a server on loopback without a secret accepts only local names. */
static bool is_local_name(const char *host)
{
    tl_endpoint endpoint;
    if (!tl_authority_parse(host, 0, &endpoint))
        return false;
    tl_resolved found = tl_resolve_numeric(&endpoint);
    return found.count > 0 ? tl_address_is_loopback(found.addresses)
                           : strcasecmp(endpoint.host, "localhost") == 0;
}

static bool is_host_allowed(const tl_http_exchange *self)
{
    bool is_unprotected =
        !tl_config_has_secret(self->http->config) && self->http->server->is_loopback;
    return !is_unprotected || !self->request.host || is_local_name(self->request.host);
}

static bool is_own_origin(const tl_http_request *request)
{
    const char *scheme_end = strstr(request->origin, "://");
    return scheme_end && request->host && strcasecmp(scheme_end + 3, request->host) == 0;
}

/* Origins of other schemes, such as an app's capacitor://localhost, are compared as text. */
static bool is_same_origin(const char *a, const char *b)
{
    tl_origin first, second;
    return strcasecmp(a, b) == 0 || (tl_origin_parse(a, &first) && tl_origin_parse(b, &second) &&
                                     tl_origin_equal(&first, &second));
}

static bool is_listed(const char *origin, const char *list, tl_arena *arena)
{
    for (const char *at = origin; *at; at++)
        if (*at <= ' ' || *at > '~')
            return false; /* the origin is echoed in a response header */
    size_t size;
    for (const char *item; (item = tl_split(&list, ", ", &size));) {
        if (size == 0)
            continue;
        const char *listed = tl_arena_text(arena, item, size - (item[size - 1] == '/'));
        if ((size == 1 && *item == '*') || is_same_origin(listed, origin))
            return true;
    }
    return false;
}

static bool is_origin_allowed(const tl_http_exchange *self)
{
    const tl_config *config = self->http->config;
    bool good = !self->request.origin || is_own_origin(&self->request);
    for (size_t i = 0; !good && i < TL_COUNT(config->allowed_origins); i++)
        good = is_listed(self->request.origin, config->allowed_origins[i], self->arena);
    return good;
}

bool tl_http_apply_origin_policy(tl_http_exchange *self)
{
    const tl_http_request *request = &self->request;
    if (!is_host_allowed(self)) {
        tl_http_reject(
            self, 403, TL_ERR_FORBIDDEN,
            "the Host is %s; without a secret it must be localhost or a loopback address",
            tl_quote(request->host).text);
    } else if (!is_origin_allowed(self)) {
        tl_http_reject(self, 403, TL_ERR_FORBIDDEN, "the Origin %s is not allowed (--allow-origin)",
                       tl_quote(request->origin).text);
    } else if (request->origin && !is_own_origin(request)) {
        tl_http_add_header(self, "Access-Control-Allow-Origin", request->origin);
        tl_http_add_header(self, "Access-Control-Expose-Headers", "Tripline-Incarnation");
    }
    return !self->status;
}

bool tl_http_authorize(tl_http_exchange *self, bool mark_used)
{
    tl_error why;
    tl_status status =
        tl_room_request_authorize(&self->driver, self->request.authorization, mark_used, &why);
    if (status != TL_OK)
        tl_http_reject_as(self, status, why.message);
    else if (mark_used && self->http->storage)
        tl_storage_record_used_token(self->http->storage, &self->driver.token_use);
    return status == TL_OK;
}
