/* The ENet transport: as many hosts on one UDP port as --max-clients needs. */
#pragma once

#include "frontend/connection.h"
#include "transport/address.h"

typedef struct tl_udp tl_udp;

void tl_udp_initialise(void); /* in the place of enet_initialize */

/* Takes the port. Port 0 in `address` is replaced by the one that was picked. */
tl_status tl_udp_bind(ENetAddress *address, uint32_t max_clients, tl_udp **out, tl_error *err);
void tl_udp_serve(tl_udp *udp, uv_loop_t *loop, tl_frontend *frontend);

/* Whether a connection is still delivering its last packets. `give_up` drops all such at once. */
bool tl_udp_is_closing(tl_udp *udp, bool give_up);

/* Once the loop is closed, if it was served on one. */
void tl_udp_destroy(tl_udp *udp);
