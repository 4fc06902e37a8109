/* A server's life as Agones sees it: ready, healthy, and shut down. All but the first function take
 * NULL, for a server outside Agones. */
#pragma once

#include "common/config.h"
#include <uv.h>

typedef struct tl_agones tl_agones;

/* `*out` is NULL unless AGONES_SDK_HTTP_PORT is set. A node without --advertise waits here for its
 * public addresses, which the config then borrows. False has been logged; destroy it even so. */
bool tl_agones_create(tl_config *config, tl_agones **out);

/* Reports ready, and then health for as long as the loop turns. */
void tl_agones_start(tl_agones *agones, uv_loop_t *loop);

/* The server is closing, so if Agones has yet to hear that it is ready, it never will. */
void tl_agones_cancel_ready(tl_agones *agones);

/* Once the loop is closed and all is stored, for Agones then deletes the pod. A server that never
 * started reports no shutdown, so that Kubernetes tries it again. */
void tl_agones_destroy(tl_agones *agones);
