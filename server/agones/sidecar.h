/* A client for the REST API of the Agones sidecar. Each call blocks for at most a second. It has no
 * lock, so only one thread at a time may use it. */
#pragma once

#include "base/base.h"

typedef struct tl_sidecar tl_sidecar;

tl_sidecar *tl_sidecar_create(uint16_t port);
void tl_sidecar_destroy(tl_sidecar *sidecar);

tl_status tl_sidecar_post(tl_sidecar *sidecar, const char *path, tl_error *err);

enum { TL_MAX_HOST = 255 };

/* Where clients reach this server. Both are HOST:PORT, but `http` is empty if the GameServer has no
 * port of that name. */
typedef struct tl_public_address {
    char udp[TL_MAX_HOST + sizeof ":65535"], http[TL_MAX_HOST + sizeof ":65535"];
} tl_public_address;

/* Reads the address from the GameServer resource. TL_ERR_NETWORK is worth a retry. */
tl_status tl_sidecar_get_address(tl_sidecar *sidecar, tl_public_address *out, tl_error *err);
