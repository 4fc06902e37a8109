/* Sends a peer's packets, and tells the main thread as they leave its backlog. */
#include "transport/udp/peer_internal.h"

#include <enet/utility.h>

enum { RELIABLE_CHANNEL, LOSSY_CHANNEL };

void tl_udp_peer_send_datagram(void *peer, const uint8_t *bytes, size_t size)
{
    tl_udp_peer *self = peer;
    tl_udp_worker_send(self->worker, &self->route, bytes, size);
}

void tl_udp_peer_write(void *peer, const uint8_t *bytes, size_t size)
{
    tl_udp_peer *self = peer;
    if (self->dtls.ssl)
        tl_dtls_write(&self->dtls, bytes, size);
    else
        tl_udp_peer_send_datagram(self, bytes, size);
}

static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    tl_udp_peer *self = packet->userData;
    self->packets_in_flight--;
    self->delivered += (uint32_t)packet->dataLength;
    if (packet == self->partly_sent) {
        self->delivered -= self->acked_bytes;
        self->partly_sent = NULL;
        self->acked_bytes = 0;
    }
    tl_udp_peer_set_due(self, true);
}

void tl_udp_peer_send(tl_udp_peer *self, tl_delivery delivery, const uint8_t *bytes, size_t size)
{
    bool lossy = delivery == TL_DELIVER_LOSSILY;
    ENetPacket *packet = tl_must_alloc(enet_packet_create(
        bytes, size, lossy ? ENET_PACKET_FLAG_UNSEQUENCED : ENET_PACKET_FLAG_RELIABLE));
    packet->userData = self;
    packet->freeCallback = on_packet_freed;
    self->packets_in_flight++;
    /* Sending fails if the peer is disconnecting, or has asked for too few channels. */
    if (enet_peer_send(&self->enet, lossy ? LOSSY_CHANNEL : RELIABLE_CHANNEL, packet) != 0)
        enet_packet_destroy(packet);
    tl_udp_peer_set_due(self, true);
}

/* ENet frees a packet only after its last fragment, and a client that is receiving a large packet
 * must not seem to have stopped reading. */
static void count_acked_fragments(tl_udp_peer *self)
{
    const ENetOutgoingCommand *oldest = enet_list_front(&self->enet.sentReliableCommands);
    if (oldest->fragmentOffset <= self->acked_bytes ||
        (self->partly_sent && self->partly_sent != oldest->packet))
        return;
    self->delivered += oldest->fragmentOffset - self->acked_bytes;
    self->partly_sent = oldest->packet;
    self->acked_bytes = oldest->fragmentOffset;
}

void tl_udp_peer_service(tl_udp_peer *self)
{
    tl_enet_host_service(tl_udp_peer_select(self));
    tl_udp_peer_set_due(self, false);
    if (!tl_udp_peer_take_events(self))
        return;
    if (tl_udp_peer_awaits_acknowledgement(self)) {
        uint64_t now = self->worker->now;
        int32_t wait_ms = (int32_t)(self->enet.nextTimeout - (enet_uint32)now);
        tl_timer_wheel_start(&self->worker->timers, &self->timer,
                             now + (uint64_t)ENET_MAX(0, ENET_MIN(wait_ms, TL_PEER_CHECK_MS)));
        count_acked_fragments(self);
    } else if (self->phase == TL_PEER_OPEN &&
               self->timer.step * TL_WHEEL_STEP_MS < self->check_due) {
        /* Nothing is left to resend, so waking up for that would be wasted. */
        tl_timer_wheel_stop(&self->timer);
        tl_udp_peer_check_by(self, self->check_due);
    }
    if (self->delivered > 0)
        tl_udp_peer_tell_main_thread(self, TL_MESSAGE_PEER_DELIVERED, self->delivered, NULL, 0);
    self->delivered = 0;
}
