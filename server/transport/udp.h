/* The ENet transport: as many hosts on one UDP port as --max-clients needs. */
#pragma once

#include "frontend/connection.h"
#include "transport/address.h"

typedef struct tl_udp tl_udp;

void tl_udp_initialise(void); /* in the place of enet_initialize */

/* Takes the port. Port 0 in `address` is replaced by the one that was picked. */
tl_status tl_udp_bind(ENetAddress *address, uint32_t max_clients, tl_udp **out, tl_error *err);
void tl_udp_serve(tl_udp *udp, uv_loop_t *loop, tl_frontend *frontend);

/* Calls `done` once the closing links have had their last packets, or their time. */
void tl_udp_finish(tl_udp *udp, void (*done)(void *context), void *context);

/* Once the loop is closed, if it was served on one. */
void tl_udp_destroy(tl_udp *udp);
