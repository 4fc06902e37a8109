/* Resolves a host without blocking. A name is resolved on a detached thread, which shares only the
 * query's atomic state and its result with the client's thread. */
#pragma once

#include "sdk/node_list.h"
#include <enet/enet.h>

typedef struct tl_dns_query tl_dns_query;
typedef enum tl_dns_query_state { TL_DNS_BUSY, TL_DNS_FOUND, TL_DNS_FAILED } tl_dns_query_state;

tl_dns_query *tl_dns_query_create(const tl_endpoint *endpoint); /* NULL on failure */
tl_dns_query_state tl_dns_query_poll(const tl_dns_query *query, ENetAddress *out);
void tl_dns_query_destroy(tl_dns_query *query); /* Safe while the lookup is running. */
