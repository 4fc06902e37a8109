/* Commands and snapshots by NATS request and reply. Any node takes a request, and either serves it
 * or forwards it to the room's owner. */
#pragma once

#include "frontend/connection.h"

typedef struct tl_nats_api tl_nats_api;

/* If it cannot subscribe, the process ends with the cause. */
tl_nats_api *tl_nats_api_start(uv_loop_t *loop, tl_frontend *frontend);

/* Leaves new requests to the other nodes. `done` is called once those that it has are answered or
 * forwarded, or have had their time. A second call does nothing. */
void tl_nats_api_drain(tl_nats_api *api, void (*done)(void *context), void *context);

/* Both take NULL. */
void tl_nats_api_close(tl_nats_api *api);   /* before the loop is closed */
void tl_nats_api_destroy(tl_nats_api *api); /* after */
