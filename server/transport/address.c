#include "transport/address.h"

#include "base/base.h"
#include <stdio.h>
#include <string.h>

bool tl_port_parse(const char *text, uint16_t *out)
{
    size_t digits = strspn(text, "0123456789");
    unsigned long port = strtoul(text, NULL, 10);
    *out = (uint16_t)port;
    return digits > 0 && text[digits] == '\0' && port <= UINT16_MAX;
}

tl_status tl_address_parse(const char *text, ENetAddress *out, tl_error *err)
{
    char host[256];
    const char *colon = strchr(text, ':');
    if (colon != strrchr(text, ':'))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s must be HOST:PORT; ENet has no IPv6",
                       tl_quote(text).text);
    if (!colon || colon == text || colon >= text + sizeof host ||
        !tl_port_parse(colon + 1, &out->port))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s must be HOST:PORT, with a port from 0 to 65535",
                       tl_quote(text).text);

    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    if (enet_address_set_host_ip(out, host) != 0 && enet_address_set_host(out, host) != 0)
        return tl_fail(err, TL_ERR_NETWORK, "no IPv4 address is known for %s", tl_quote(host).text);
    return TL_OK;
}

bool tl_address_is_loopback(ENetAddress address)
{
    return ENET_NET_TO_HOST_32(address.host) >> 24 == 127;
}

tl_address_text tl_address_format(ENetAddress address)
{
    tl_address_text out;
    uint32_t host = ENET_NET_TO_HOST_32(address.host);
    snprintf(out.text, sizeof out.text, "%u.%u.%u.%u:%u", host >> 24, host >> 16 & 255,
             host >> 8 & 255, host & 255, address.port);
    return out;
}
