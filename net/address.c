#include "net/address.h"

#include "base/base.h"
#include <stdio.h>
#include <stdlib.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

bool tl_port_parse(const char *text, uint16_t *out)
{
    size_t digits = strspn(text, "0123456789");
    unsigned long port = strtoul(text, NULL, 10);
    *out = (uint16_t)port;
    return digits > 0 && text[digits] == '\0' && port <= UINT16_MAX;
}

bool tl_endpoint_parse(const char *text, tl_endpoint *out)
{
    bool has_brackets = *text == '[';
    const char *host = text + has_brackets;
    size_t size = strspn(host, has_brackets ? NAME_CHARACTERS ":%" : NAME_CHARACTERS);
    const char *port = tl_after_prefix(host + size, has_brackets ? "]:" : ":");
    *out = (tl_endpoint){0};
    if (size == 0 || size >= sizeof out->host || !port || !tl_port_parse(port, &out->port))
        return false;
    memcpy(out->host, host, size);
    return !has_brackets || (strchr(out->host, ':') && tl_resolve_numeric(out).count > 0);
}

tl_endpoint_text tl_endpoint_format(const tl_endpoint *endpoint)
{
    tl_endpoint_text out;
    bool is_ipv6 = strchr(endpoint->host, ':');
    snprintf(out.text, sizeof out.text, "%s%s%s:%u", is_ipv6 ? "[" : "", endpoint->host,
             is_ipv6 ? "]" : "", endpoint->port);
    return out;
}

static void add_first_of_family(tl_resolved *out, const struct addrinfo *found, int family)
{
    while (found && found->ai_family != family)
        found = found->ai_next;
    if (found)
        memcpy(&out->addresses[out->count++], found->ai_addr, found->ai_addrlen);
}

static tl_resolved resolve(const tl_endpoint *endpoint, int flags)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", endpoint->port);
    const struct addrinfo hints = {.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    tl_resolved out = {0};
    if (getaddrinfo(endpoint->host, port, &hints, &found) == 0) {
        add_first_of_family(&out, found, AF_INET);
        add_first_of_family(&out, found, AF_INET6);
        freeaddrinfo(found);
    }
    return out;
}

tl_resolved tl_resolve(const tl_endpoint *endpoint)
{
    return resolve(endpoint, 0);
}

tl_resolved tl_resolve_numeric(const tl_endpoint *endpoint)
{
    return resolve(endpoint, AI_NUMERICHOST);
}

static tl_address unmapped(const tl_address *address)
{
    if (address->any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr))
        return *address;
    tl_address out = {.v4 = {.sin_family = AF_INET, .sin_port = address->v6.sin6_port}};
    memcpy(&out.v4.sin_addr, &address->v6.sin6_addr.s6_addr[12], sizeof out.v4.sin_addr);
    return out;
}

bool tl_address_is_loopback(const tl_address *address)
{
    tl_address plain = unmapped(address);
    return plain.any.sa_family == AF_INET ? ntohl(plain.v4.sin_addr.s_addr) >> 24 == 127
                                          : IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr);
}

bool tl_address_is_wildcard(const tl_address *address)
{
    tl_address plain = unmapped(address);
    return plain.any.sa_family == AF_INET ? plain.v4.sin_addr.s_addr == INADDR_ANY
                                          : IN6_IS_ADDR_UNSPECIFIED(&plain.v6.sin6_addr);
}

bool tl_address_is_unicast(const tl_address *address)
{
    tl_address plain = unmapped(address);
    if (tl_address_is_wildcard(&plain))
        return false;
    if (plain.any.sa_family == AF_INET6)
        return !IN6_IS_ADDR_MULTICAST(&plain.v6.sin6_addr);
    uint32_t host = ntohl(plain.v4.sin_addr.s_addr);
    return !IN_MULTICAST(host) && host != INADDR_BROADCAST;
}

uint32_t tl_address_network_id(const tl_address *address)
{
    tl_address plain = unmapped(address);
    return plain.any.sa_family == AF_INET ? plain.v4.sin_addr.s_addr
                                          : (uint32_t)tl_hash(&plain.v6.sin6_addr, 64 / 8);
}

tl_endpoint_text tl_address_format(const tl_address *address)
{
    tl_address plain = unmapped(address);
    bool is_ipv4 = plain.any.sa_family == AF_INET;
    tl_endpoint endpoint = {.port = ntohs(is_ipv4 ? plain.v4.sin_port : plain.v6.sin6_port)};
    getnameinfo(&plain.any, tl_address_size(&plain), endpoint.host, sizeof endpoint.host, NULL, 0,
                NI_NUMERICHOST);
    return tl_endpoint_format(&endpoint);
}
