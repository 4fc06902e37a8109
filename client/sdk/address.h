/* Parses HOST:PORT and resolves it without blocking. A host name is resolved on a detached thread,
 * which shares only the query's atomic state and its result with the client's thread. */
#pragma once

#include <enet/enet.h>
#include <tripline/core.h>

typedef struct tl_endpoint {
    char host[256];
    uint16_t port;
} tl_endpoint;

#define TL_DEFAULT_ADDRESS "127.0.0.1:7777"

tl_status tl_endpoint_parse(const char *text, tl_endpoint *out, tl_error *err);

typedef struct tl_dns_query tl_dns_query;
typedef enum tl_dns_query_state { TL_DNS_BUSY, TL_DNS_FOUND, TL_DNS_FAILED } tl_dns_query_state;

tl_dns_query *tl_dns_query_create(const tl_endpoint *endpoint); /* NULL on failure */
tl_dns_query_state tl_dns_query_poll(const tl_dns_query *query, ENetAddress *out);
void tl_dns_query_destroy(tl_dns_query *query); /* It may still be running. */
