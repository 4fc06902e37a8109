/* The UDP socket of a link. A host may have addresses of both families while only one works, so
 * each gets a socket, datagrams go to all, and the first to get an answer is kept (as in Happy
 * Eyeballs). The sockets are connected, so they receive from no other address. No shared state. */
#pragma once

#include "base/base.h"
#include "net/address.h"

typedef struct tl_socket_race {
    tl_socket sockets[TL_COUNT((tl_resolved){0}.addresses)];
    uint32_t count;
} tl_socket_race;

/* Skips an address that cannot be reached. If that leaves none, it fails with TL_ERR_NETWORK. */
tl_status tl_socket_race_open(tl_socket_race *race, const tl_resolved *host, tl_error *err);
void tl_socket_race_close(tl_socket_race *race);

/* A datagram that cannot be sent counts as lost. */
void tl_socket_race_send(const tl_socket_race *race, const uint8_t *bytes, size_t size);

/* Returns the size of the next datagram, or -1 if none is waiting. */
int tl_socket_race_receive(tl_socket_race *race, uint8_t *out, size_t capacity);
