#include "sdk/node_list.h"

#include "base/base.h"
#include <stdio.h>
#include <stdlib.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

static uint32_t find_node(const tl_node_list *nodes, const tl_endpoint *wanted)
{
    uint32_t index = 0;
    while (index < nodes->count && (nodes->all[index].port != wanted->port ||
                                    strcmp(nodes->all[index].host, wanted->host) != 0))
        index++;
    return index;
}

static tl_status parse_endpoint(const char *text, tl_endpoint *out, tl_error *err)
{
    size_t host_size = strcspn(text, ":");
    const char *digits = text + host_size + (text[host_size] == ':');
    bool numeric = digits[strspn(digits, "0123456789")] == '\0';
    unsigned long port = numeric ? strtoul(digits, NULL, 10) : 0;
    if (host_size == 0 || host_size >= sizeof out->host || port == 0 || port > UINT16_MAX)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "the address is %s, must be HOST:PORT with a name or an IPv4 address, and a "
                       "port from 1 to 65535",
                       tl_quote(text).text);
    *out = (tl_endpoint){.port = (uint16_t)port};
    memcpy(out->host, text, host_size);
    return TL_OK;
}

static tl_status parse_item(const char *start, size_t size, tl_endpoint *out, tl_error *err)
{
    char item[2 * sizeof out->host]; /* A longer item is invalid anyway. */
    while (size > 0 && start[size - 1] == ' ')
        size--;
    snprintf(item, sizeof item, "%.*s", (int)(size < sizeof item ? size : sizeof item), start);
    return parse_endpoint(item, out, err);
}

tl_status tl_node_list_parse(const char *text, tl_node_list *out, tl_error *err)
{
    out->count = out->learned_count = 0;
    size_t size;
    for (const char *item; (item = tl_split(&text, ",", &size));) {
        if (out->count == TL_MAX_LISTED_NODES)
            return tl_fail(err, TL_ERR_LIMIT, "the address lists more than %d nodes",
                           TL_MAX_LISTED_NODES);
        tl_status status = parse_item(item, size, &out->all[out->count], err);
        if (status != TL_OK)
            return status;
        out->count += find_node(out, &out->all[out->count]) == out->count;
    }
    out->listed = out->count;
    return TL_OK;
}

/* ENet treats 0.0.0.0 as any host, and 255.255.255.255 as broadcast. */
static bool is_unicast_host(const char *host)
{
    return host[strspn(host, HOST_CHARACTERS)] == '\0' && strcmp(host, "0.0.0.0") != 0 &&
           strcmp(host, "255.255.255.255") != 0;
}

tl_status tl_node_list_learn(tl_node_list *nodes, const tl_event *redirect, uint32_t *index,
                             tl_error *err)
{
    const char *address = tl_get_text(redirect->details, "address");
    tl_endpoint endpoint = {0};
    if (!address || parse_endpoint(address, &endpoint, NULL) != TL_OK ||
        !is_unicast_host(endpoint.host))
        return tl_fail(err, TL_ERR_MALFORMED, "it redirects to %s, which is no node's HOST:PORT",
                       tl_quote(address ? address : "").text);
    *index = find_node(nodes, &endpoint);
    if (*index < nodes->count)
        return TL_OK;
    *index = nodes->listed + nodes->learned_count++ % (TL_MAX_KNOWN_NODES - nodes->listed);
    nodes->all[*index] = endpoint;
    nodes->count += *index == nodes->count;
    return TL_OK;
}
