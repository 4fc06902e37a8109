/* Reports the server's lifecycle to Agones: ready, healthy and shut down. Call these functions on
 * the main thread; a thread of this module makes the periodic calls to the sidecar. Outside Agones
 * the handle is NULL, and the functions do nothing. */
#pragma once

#include "common/config.h"
#include <uv.h>

typedef struct tl_agones tl_agones;

/* Sets `*out` to NULL unless AGONES_SDK_HTTP_PORT is set. A cluster node without --advertise waits
 * here for its public addresses, which the config then borrows. On failure it logs the cause and
 * returns false, and `*out` must still be destroyed. */
bool tl_agones_create(tl_config *config, tl_agones **out);

/* Reports ready, and then reports health for as long as the loop keeps running. */
void tl_agones_start(tl_agones *agones, uv_loop_t *loop);

/* Call this when the server starts to close. If ready has not been reported yet, it never is. */
void tl_agones_cancel_ready(tl_agones *agones);

/* Reports the shutdown. Call this after the loop is closed and everything is stored, because Agones
 * then deletes the pod. A server that never started reports nothing, so Kubernetes restarts it. */
void tl_agones_destroy(tl_agones *agones);
