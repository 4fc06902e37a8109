/* From HOST:PORT to an address, without waiting for a name server. */
#pragma once

#include <enet/enet.h>
#include <tripline/core.h>

typedef struct tl_endpoint {
    char host[256];
    uint16_t port;
} tl_endpoint;

#define TL_DEFAULT_ADDRESS "127.0.0.1:7777"

tl_status tl_endpoint_parse(const char *text, tl_endpoint *out, tl_error *err);

/* The look-up of a host name runs on a thread of its own; a numeric address needs none. */
typedef struct tl_dns_query tl_dns_query;
typedef enum tl_dns_query_state { TL_DNS_BUSY, TL_DNS_FOUND, TL_DNS_FAILED } tl_dns_query_state;

tl_dns_query *
tl_dns_query_create(const tl_endpoint *endpoint); /* NULL without memory or a thread */
tl_dns_query_state tl_dns_query_poll(const tl_dns_query *query, ENetAddress *out);
void tl_dns_query_destroy(tl_dns_query *query); /* at any time */
