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
typedef struct tl_lookup tl_lookup;
typedef enum tl_lookup_state { TL_LOOKUP_BUSY, TL_LOOKUP_FOUND, TL_LOOKUP_FAILED } tl_lookup_state;

tl_lookup *tl_lookup_create(const tl_endpoint *endpoint); /* NULL without memory or a thread */
tl_lookup_state tl_lookup_poll(const tl_lookup *lookup, ENetAddress *out);
void tl_lookup_destroy(tl_lookup *lookup); /* at any time */
