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

/* This uses malloc, because the resolver thread may outlive the client and its allocator. */
struct tl_dns_query {
    tl_endpoint endpoint;
    ENetAddress address;
    _Atomic tl_dns_query_state state;
    atomic_int ref_count;
};

void tl_dns_query_destroy(tl_dns_query *query)
{
    if (query && atomic_fetch_sub(&query->ref_count, 1) == 1)
        free(query);
}

static void *resolve_on_thread(void *context)
{
    tl_dns_query *query = context;
    bool found = enet_address_set_host(&query->address, query->endpoint.host) == 0;
    query->state = found ? TL_DNS_FOUND : TL_DNS_FAILED;
    tl_dns_query_destroy(query);
    return NULL;
}

tl_dns_query *tl_dns_query_create(const tl_endpoint *endpoint)
{
    tl_dns_query *query = calloc(1, sizeof *query);
    if (!query)
        return NULL;
    query->endpoint = *endpoint;
    query->address.port = endpoint->port;
    if (enet_address_set_host_ip(&query->address, endpoint->host) == 0) {
        query->state = TL_DNS_FOUND;
        query->ref_count = 1;
        return query;
    }

    pthread_t thread;
    query->ref_count = 2;
    if (pthread_create(&thread, NULL, resolve_on_thread, query) != 0) {
        free(query);
        return NULL;
    }
    pthread_detach(thread);
    return query;
}

tl_dns_query_state tl_dns_query_poll(const tl_dns_query *query, ENetAddress *out)
{
    tl_dns_query_state state = query->state;
    if (state == TL_DNS_FOUND)
        *out = query->address;
    return state;
}
