/* What joins ENet's I/O to a tl_enet_host. One of two files takes ENet's calls: system_calls.c for
 * the system's ENet, or enet_platform.c for one that is compiled into the client library. */
#pragma once

#include "net/enet_host.h"

/* Sends the datagram that ENet has put together in its host's `buffers`, and returns its size. */
size_t tl_enet_hook_send(const ENetBuffer *buffers);

/* Puts the waiting datagram in its host's `packetData`, and returns its size, or 0 for none. */
size_t tl_enet_hook_receive(void *packet_data);

/* The two files define this. ENet's time on this thread is `*now_ms`, until it is set to NULL. */
void tl_enet_hook_clock(const uint64_t *now_ms);
