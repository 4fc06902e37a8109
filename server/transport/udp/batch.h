/* Receives or sends many datagrams in one system call. A batch belongs to one thread. */
#pragma once

#include "net/address.h"
#include "net/datagram.h"

/* Both ends of a client's datagrams. A machine may have several addresses, and a client accepts
 * answers only from the one that it wrote to. */
typedef struct tl_udp_route {
    tl_address remote;
    struct in6_addr local; /* zero unless the socket has a wildcard address; IPv4 is at its end */
} tl_udp_route;

typedef struct tl_udp_datagram {
    size_t size;
    tl_udp_route route;
    uint8_t bytes[TL_MAX_RECEIVED_DATAGRAM];
} tl_udp_datagram;

/* Sockets that share a port, and so are alike to a client. */
typedef struct tl_udp_sockets {
    const int *all;
    size_t count;
} tl_udp_sockets;

enum { TL_UDP_BATCH_SIZE = 64 };

typedef struct tl_udp_batch tl_udp_batch;

/* Makes a socket with a wildcard address report each datagram's `local`. Sets errno if it fails. */
bool tl_udp_report_local_address(int socket, int family);

/* Use a batch either for receiving or for sending. Release it with free. NULL without memory. */
tl_udp_batch *tl_udp_batch_create(void);

/* Makes the batch send a run of equally large datagrams to one client in one piece, which the
 * kernel or the network card splits again. It does nothing if the kernel lacks UDP_SEGMENT. */
void tl_udp_batch_use_segmentation(tl_udp_batch *batch, int socket);

/* Returns the number of datagrams in `*out`, which are valid until the next call. One that is too
 * large has the size 0. */
size_t tl_udp_batch_receive(tl_udp_batch *batch, int socket, tl_udp_datagram **out);

/* The first copies a datagram, and sends the batch if that fills it. A socket is used only when the
 * buffers of those before it are full, so that datagrams stay in order. */
void tl_udp_batch_add(tl_udp_batch *batch, tl_udp_sockets sockets, const tl_udp_route *route,
                      const uint8_t *bytes, size_t size);
void tl_udp_batch_send(tl_udp_batch *batch, tl_udp_sockets sockets);
