/* Parses and formats HOST:PORT addresses, IPv4 only as in ENet. There is no shared state. */
#pragma once

#include <enet/enet.h>
#include <tripline/core.h>

/* Blocks on DNS unless HOST is numeric, so call it only at startup. Fails with TL_ERR_BAD_VALUE for
 * malformed text, or TL_ERR_NETWORK for an unknown host. */
tl_status tl_address_parse(const char *text, ENetAddress *out, tl_error *err);

bool tl_port_parse(const char *text, uint16_t *out);

bool tl_address_is_loopback(ENetAddress address);

typedef struct tl_address_text {
    char text[sizeof "255.255.255.255:65535"];
} tl_address_text;

tl_address_text tl_address_format(ENetAddress address);
