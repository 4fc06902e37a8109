#include "sdk/dns_query.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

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
