#include "sdk/address.h"

#include "base/base.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

tl_status tl_endpoint_parse(const char *text, tl_endpoint *out, tl_error *err)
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

/* From malloc, since the thread may outlive the client and its allocator. */
struct tl_lookup {
    tl_endpoint endpoint;
    ENetAddress address;
    _Atomic tl_lookup_state state;
    atomic_int owners;
};

void tl_lookup_destroy(tl_lookup *lookup)
{
    if (lookup && atomic_fetch_sub(&lookup->owners, 1) == 1)
        free(lookup);
}

static void *look_up(void *context)
{
    tl_lookup *lookup = context;
    bool found = enet_address_set_host(&lookup->address, lookup->endpoint.host) == 0;
    lookup->state = found ? TL_LOOKUP_FOUND : TL_LOOKUP_FAILED;
    tl_lookup_destroy(lookup);
    return NULL;
}

tl_lookup *tl_lookup_create(const tl_endpoint *endpoint)
{
    tl_lookup *lookup = calloc(1, sizeof *lookup);
    if (!lookup)
        return NULL;
    lookup->endpoint = *endpoint;
    lookup->address.port = endpoint->port;
    if (enet_address_set_host_ip(&lookup->address, endpoint->host) == 0) {
        lookup->state = TL_LOOKUP_FOUND;
        lookup->owners = 1;
        return lookup;
    }

    pthread_t thread;
    lookup->owners = 2;
    if (pthread_create(&thread, NULL, look_up, lookup) != 0) {
        free(lookup);
        return NULL;
    }
    pthread_detach(thread);
    return lookup;
}

tl_lookup_state tl_lookup_poll(const tl_lookup *lookup, ENetAddress *out)
{
    tl_lookup_state state = lookup->state;
    if (state == TL_LOOKUP_FOUND)
        *out = lookup->address;
    return state;
}
