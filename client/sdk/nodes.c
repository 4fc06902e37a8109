#include "sdk/nodes.h"

#include "base/base.h"
#include <stdio.h>
#include <string.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

static uint32_t find(const tl_nodes *nodes, const tl_endpoint *wanted)
{
    uint32_t at = 0;
    while (at < nodes->count &&
           (nodes->all[at].port != wanted->port || strcmp(nodes->all[at].host, wanted->host) != 0))
        at++;
    return at;
}

static tl_status parse_item(const char *start, size_t size, tl_endpoint *out, tl_error *err)
{
    char item[2 * sizeof out->host]; /* what does not fit is too long anyway */
    while (size > 0 && start[size - 1] == ' ')
        size--;
    snprintf(item, sizeof item, "%.*s", (int)(size < sizeof item ? size : sizeof item), start);
    return tl_endpoint_parse(item, out, err);
}

tl_status tl_nodes_parse(const char *text, tl_nodes *out, tl_error *err)
{
    out->count = out->learnt = 0;
    size_t size;
    for (const char *item; (item = tl_split(&text, ",", &size));) {
        if (out->count == TL_MAX_LISTED_NODES)
            return tl_fail(err, TL_ERR_LIMIT, "the address lists more than %d nodes",
                           TL_MAX_LISTED_NODES);
        tl_status status = parse_item(item, size, &out->all[out->count], err);
        if (status != TL_OK)
            return status;
        out->count += find(out, &out->all[out->count]) == out->count;
    }
    out->listed = out->count;
    return TL_OK;
}

/* ENet takes the last two for "anyone" and "everyone". */
static bool is_one_host(const char *host)
{
    return host[strspn(host, HOST_CHARACTERS)] == '\0' && strcmp(host, "0.0.0.0") != 0 &&
           strcmp(host, "255.255.255.255") != 0;
}

tl_status tl_nodes_learn(tl_nodes *nodes, const tl_event *redirect, uint32_t *index, tl_error *err)
{
    const char *address = tl_as_text(tl_get(redirect->details, "address"));
    tl_endpoint named;
    if (!address || tl_endpoint_parse(address, &named, NULL) != TL_OK || !is_one_host(named.host))
        return tl_fail(err, TL_ERR_MALFORMED, "it redirects to %s, which is no node's HOST:PORT",
                       tl_quote(address ? address : "").text);
    *index = find(nodes, &named);
    if (*index < nodes->count)
        return TL_OK;
    *index = nodes->listed + nodes->learnt++ % (TL_MAX_KNOWN_NODES - nodes->listed);
    nodes->all[*index] = named;
    nodes->count += *index == nodes->count;
    return TL_OK;
}
