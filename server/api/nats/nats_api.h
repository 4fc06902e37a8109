/* The NATS API: commands and snapshots by NATS request and reply. Any node accepts a request, and
 * either serves it or forwards it to the room's owner. It belongs to the main thread, and publishes
 * from libuv's thread pool because publishing may block. */
#pragma once

#include "frontend/connection.h"

typedef struct tl_nats_api tl_nats_api;

/* The front end must be part of a cluster. A failure to subscribe ends the process. */
tl_nats_api *tl_nats_api_start(uv_loop_t *loop, tl_frontend *frontend);

/* Stops taking requests, so that NATS gives them to other nodes. Calls `done` once the current ones
 * are answered or forwarded, or after two seconds. A second call does nothing. */
void tl_nats_api_drain(tl_nats_api *api, void (*done)(void *context), void *context);

/* Close the API before the loop is closed, and destroy it afterwards. Both ignore NULL. */
void tl_nats_api_close(tl_nats_api *api);
void tl_nats_api_destroy(tl_nats_api *api);
