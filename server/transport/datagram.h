/* A look at each datagram before ENet has it, since ENet reserves whatever a fragment announces. */
#pragma once

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_NO_PEER ENET_PROTOCOL_MAXIMUM_PEER_ID

/* The slot that it is addressed to. TL_NO_PEER for a request to connect, or for nonsense. */
uint32_t tl_datagram_peer(const uint8_t *bytes, size_t size);

typedef struct tl_datagram_filter_result {
    size_t size;       /* how much of the datagram ENet may read */
    uint32_t payloads; /* packets and fragments in that much */
} tl_datagram_filter_result;

/* The fragments of a packet over `max_packet` are rewritten to land on top of each other. ENet then
 * acknowledges them all and yields a small packet that is still over the limit, so the sender gets
 * its error in the right place and plays on.
 *
 * All fragments of a packet must be treated alike. So while the limit is not `settled`, those of
 * any but the first packet are cut off, unacknowledged, for the sender to repeat. */
tl_datagram_filter_result tl_datagram_filter(uint8_t *bytes, size_t size, uint32_t max_packet,
                                             bool limit_is_final);
