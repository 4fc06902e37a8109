/* Where clients reach this server, as its GameServer says. */
#pragma once

#include "agones/sidecar.h"

enum { TL_MAX_HOST = 255 };

/* Each is HOST:PORT. `http` is empty if the GameServer has no port of that name. */
typedef struct tl_public_address {
    char udp[TL_MAX_HOST + sizeof ":65535"], http[TL_MAX_HOST + sizeof ":65535"];
} tl_public_address;

/* TL_ERR_NETWORK if it is worth asking again. */
tl_status tl_public_address_fetch(tl_sidecar *sidecar, tl_public_address *out, tl_error *err);
