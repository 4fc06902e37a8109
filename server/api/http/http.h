/* HTTP, server-sent events and WebSocket, on the gate's loop. Whatever concerns a room's world goes
 * through the gate as a link, so rights, limits and audiences are those of any client. */
#pragma once

#include "frontend/frontend.h"
#include "transport/address.h"

typedef struct tl_http tl_http;

/* Takes the port, and tells `address` which it got. NULL if it cannot, which it has logged. */
tl_http *tl_http_bind(uv_loop_t *loop, const tl_config *config, ENetAddress *address);
void tl_http_serve(tl_http *http, tl_frontend *frontend, struct tl_storage *storage);

/* After the gate has stopped: `done` is called once the last answers have left, or had their time.
 */
void tl_http_finish(tl_http *http, void (*done)(void *context), void *context);

/* Both take NULL. The first comes before the loop is closed, and the second after. */
void tl_http_close(tl_http *http);
void tl_http_destroy(tl_http *http);
