#include "agones/address.h"

#include <stdio.h>

#define HOST_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.-_"

/* The first that is named `http`, or the first that is not; 0 if there is none. */
static unsigned find_port(const tl_value *ports, bool for_http)
{
    for (uint32_t i = 0; ports && ports->kind == TL_LIST && i < ports->size; i++) {
        const char *name = tl_as_text(tl_get(&ports->items[i], "name"));
        double port = tl_as_number(tl_get(&ports->items[i], "port"), 0);
        if ((name && strcmp(name, "http") == 0) == for_http && port >= 1 && port <= UINT16_MAX)
            return (unsigned)port;
    }
    return 0;
}

tl_status tl_public_address_fetch(tl_sidecar *sidecar, tl_public_address *out, tl_error *err)
{
    tl_value gameserver;
    tl_status asked = tl_sidecar_get(sidecar, "/gameserver", &gameserver, err);
    if (asked != TL_OK)
        return asked;
    const tl_value *status = tl_get(&gameserver, "status"), *ports = tl_get(status, "ports");
    const char *host = tl_as_text(tl_get(status, "address"));
    if (!host || !*host)
        return tl_fail(err, TL_ERR_NETWORK, "the GameServer has no address yet");
    if (strlen(host) > TL_MAX_HOST || host[strspn(host, HOST_CHARACTERS)])
        return tl_fail(err, TL_ERR_BAD_VALUE, "its address is %s, must be a host name or IPv4",
                       tl_quote(host).text);
    unsigned udp = find_port(ports, false), http = find_port(ports, true);
    if (!udp)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the GameServer needs a port that is not `http`");
    *out = (tl_public_address){0};
    snprintf(out->udp, sizeof out->udp, "%s:%u", host, udp);
    if (http)
        snprintf(out->http, sizeof out->http, "%s:%u", host, http);
    return TL_OK;
}
