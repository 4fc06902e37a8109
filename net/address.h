/* Parses, resolves and formats IPv4 and IPv6 addresses. There is no shared state. */
#pragma once

#include "net/platform.h"

/* A HOST:PORT as it was written. The host is a name, or an IP address without brackets. */
typedef struct tl_endpoint {
    char host[256];
    uint16_t port;
} tl_endpoint;

/* How to write an endpoint, for error messages. */
#define TL_ENDPOINT_FORM "HOST:PORT, or [HOST]:PORT for an IPv6 address"

bool tl_port_parse(const char *text, uint16_t *out);

/* Takes "example.com:7777", "10.0.0.1:7777" or "[::1]:7777". The port may be 0. A name has only
 * letters, digits and ".-_", so it is safe in an HTTP header. */
bool tl_endpoint_parse(const char *text, tl_endpoint *out);

typedef struct tl_endpoint_text {
    char text[sizeof(tl_endpoint){0}.host + sizeof "[]:65535"];
} tl_endpoint_text;

tl_endpoint_text tl_endpoint_format(const tl_endpoint *endpoint);

/* A dual-stack socket gives an IPv4 address as an IPv4-mapped IPv6 one. The functions below treat
 * both forms alike. */
typedef union tl_address {
    struct sockaddr_in6 v6;
    struct sockaddr_in v4;
    struct sockaddr any;
} tl_address;

static inline socklen_t tl_address_size(const tl_address *address)
{
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

/* A host's first IPv4 address and then its first IPv6 address, as far as it has them. */
typedef struct tl_resolved {
    tl_address addresses[2];
    uint32_t count;
} tl_resolved;

/* The first blocks on DNS. The second never blocks, and finds nothing for a name. */
tl_resolved tl_resolve(const tl_endpoint *endpoint);
tl_resolved tl_resolve_numeric(const tl_endpoint *endpoint);

bool tl_address_is_loopback(const tl_address *address);
bool tl_address_is_wildcard(const tl_address *address); /* 0.0.0.0 or :: */
bool tl_address_is_unicast(const tl_address *address);  /* no wildcard, multicast or broadcast */

/* A number that is the same for all clients of one IPv4 address, or of one IPv6 /64 network, which
 * is what a household or a rented machine gets. */
uint32_t tl_address_network_id(const tl_address *address);

tl_endpoint_text tl_address_format(const tl_address *address);
