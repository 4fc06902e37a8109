/* Filters each UDP datagram before ENet reads it, because ENet allocates as much memory as a
 * fragment claims that its packet needs. There is no shared state. */
#pragma once

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_NO_PEER ENET_PROTOCOL_MAXIMUM_PEER_ID

/* Returns the ENet peer slot that the datagram is for, or TL_NO_PEER for a connection request or a
 * datagram that is too short. */
uint32_t tl_datagram_peer(const uint8_t *bytes, size_t size);

typedef struct tl_datagram_filter_result {
    size_t size;       /* how many bytes of the datagram ENet may read */
    uint32_t payloads; /* the number of packets and fragments in those bytes */
} tl_datagram_filter_result;

/* The fragments of a packet that exceeds `max_packet` are rewritten to overlap each other. ENet
 * then acknowledges them all and delivers a small packet that is still over the limit. So the
 * sender gets its error in the right order and stays connected.
 *
 * All fragments of a packet must be treated alike, but a hello can raise the limit. So until
 * `limit_is_final`, oversized fragments of any packet but the first are dropped without an
 * acknowledgement, and the sender resends them. */
tl_datagram_filter_result tl_datagram_filter(uint8_t *bytes, size_t size, uint32_t max_packet,
                                             bool limit_is_final);
