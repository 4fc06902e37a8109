/* One ENet peer as a connection to the front end. It also limits everything that ENet would
 * otherwise buffer for the peer without bound. */
#include "transport/udp_host.h"

#include "net/resend.h"
#include "transport/datagram.h"

enum {
    RELIABLE_CHANNEL,
    LOSSY_CHANNEL,

    PING_MS = 1000,
    SILENCE_MS = 10000,
    HALF_OPEN_MS = 5000,
    CLOSE_MS = 5000,
    FULL_HOST_MS = 1000, /* replaces HALF_OPEN_MS and CLOSE_MS when slots run out */

    /* Limits on received packets that wait for an earlier packet, or for their own fragments. */
    WAITING_BYTES = 512 << 10, /* in addition to two packets of the largest size */
    WAITING_PACKETS = 4096,    /* or max_packet / BYTES_PER_WAITING_PACKET, if that is more */
    BYTES_PER_WAITING_PACKET = 256
};

static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    tl_udp_peer *self = packet->userData;
    if (packet == self->partly_sent) {
        self->connection.backlog += self->acked_bytes;
        self->partly_sent = NULL;
        self->acked_bytes = 0;
    }
    self->connection.backlog -= packet->dataLength;
    self->host->packets_in_flight--;
}

/* Takes acknowledged fragments out of the backlog. ENet frees a packet only after its last
 * fragment, and a client that is receiving a large packet must not seem to have stopped reading. */
static void deduct_acked_fragments(tl_udp_peer *self)
{
    if (enet_list_empty(&self->enet->sentReliableCommands))
        return;
    const ENetOutgoingCommand *oldest = enet_list_front(&self->enet->sentReliableCommands);
    if (oldest->fragmentOffset <= self->acked_bytes ||
        (self->partly_sent && self->partly_sent != oldest->packet))
        return;
    self->connection.backlog -= oldest->fragmentOffset - self->acked_bytes;
    self->partly_sent = oldest->packet;
    self->acked_bytes = oldest->fragmentOffset;
}

static void send_packet(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                        size_t size)
{
    tl_udp_peer *self = (tl_udp_peer *)connection;
    bool lossy = delivery == TL_DELIVER_LOSSILY;
    ENetPacket *packet = tl_must_alloc(enet_packet_create(
        bytes, size, lossy ? ENET_PACKET_FLAG_UNSEQUENCED : ENET_PACKET_FLAG_RELIABLE));
    packet->userData = self;
    packet->freeCallback = on_packet_freed;
    connection->backlog += size;
    self->host->packets_in_flight++;
    self->host->unflushed = true;

    /* Sending fails if the peer is disconnecting, or has asked for too few channels. */
    if (enet_peer_send(self->enet, lossy ? LOSSY_CHANNEL : RELIABLE_CHANNEL, packet) != 0)
        enet_packet_destroy(packet);
}

static void close_connection(tl_connection *connection, tl_status reason)
{
    tl_udp_peer *self = (tl_udp_peer *)connection;
    self->close_reason = reason;
    self->close_due = tl_loop_ms(self->host->timer.loop) + CLOSE_MS;
    self->host->unflushed = true;
    enet_peer_disconnect_later(self->enet, reason);
}

void tl_udp_peer_open(tl_udp_peer *self)
{
    static const tl_connection_methods methods = {.send = send_packet, .close = close_connection};
    self->connection.methods = &methods;
    self->connection.address = self->enet->address.host;

    enet_peer_timeout(self->enet, 0, SILENCE_MS, SILENCE_MS);
    enet_peer_ping_interval(self->enet, PING_MS);
    /* Turns off the throttle's deceleration, on the client too. The throttle would mistake the
     * jitter of the server's batching for congestion, and drop positions before sending them. */
    enet_peer_throttle_configure(self->enet, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
    tl_frontend_on_connect(self->host->frontend, &self->connection);
}

void tl_udp_peer_reset(tl_udp_peer *self)
{
    tl_frontend_on_disconnect(self->host->frontend, &self->connection);
    *self = (tl_udp_peer){.host = self->host, .enet = self->enet};
}

typedef struct packet_totals {
    size_t packets, bytes;
} packet_totals;

static void add_totals(ENetList *list, packet_totals *total)
{
    for (ENetListIterator at = enet_list_begin(list); at != enet_list_end(list);
         at = enet_list_next(at)) {
        const ENetPacket *packet = ((const ENetIncomingCommand *)at)->packet;
        total->packets++;
        total->bytes += packet ? packet->dataLength : 0;
    }
}

static size_t recount_waiting(ENetPeer *peer)
{
    packet_totals waiting = {0}, ready = {0};
    for (size_t i = 0; i < peer->channelCount; i++) {
        add_totals(&peer->channels[i].incomingReliableCommands, &waiting);
        add_totals(&peer->channels[i].incomingUnreliableCommands, &waiting);
    }
    add_totals(&peer->dispatchedCommands, &ready);
    /* ENet 1.3.17 never deducts the stale packets that it drops, and would end up refusing all. */
    peer->totalWaitingData = waiting.bytes + ready.bytes;
    return waiting.packets;
}

/* ENet limits only the bytes of waiting packets, which does not stop a flood of empty ones. */
static void limit_waiting_packets(tl_udp_peer *self, uint32_t payloads)
{
    self->payloads += payloads;
    if (self->payloads < WAITING_PACKETS)
        return;
    self->payloads = 0;
    size_t waiting = recount_waiting(self->enet);
    self->has_too_many_waiting = waiting > WAITING_PACKETS &&
                                 waiting > self->connection.max_packet / BYTES_PER_WAITING_PACKET;
}

void tl_udp_peer_filter_datagram(tl_udp_peer *self)
{
    ENetHost *enet = self->host->enet;
    tl_datagram_filter_result filtered =
        tl_datagram_filter(enet->receivedData, enet->receivedDataLength,
                           self->connection.max_packet, self->connection.hello_accepted);
    tl_outage_detector_note_traffic(&self->connection.outage, tl_loop_ms(self->host->timer.loop));
    limit_waiting_packets(self, filtered.payloads);
    self->host->carried_payload |= filtered.payloads > 0;
    enet->receivedDataLength = self->has_too_many_waiting ? 0 : filtered.size;
    /* This setting is for the whole host, but ENet reads it only while it handles this datagram. */
    enet->maximumWaitingData = 2 * (size_t)self->connection.max_packet + WAITING_BYTES;
}

static uint64_t update_stall(tl_udp_stall *stall, ENetChannel *channel, uint64_t now_ms)
{
    tl_udp_stall seen = {0};
    if (!enet_list_empty(&channel->incomingReliableCommands)) {
        const ENetIncomingCommand *first = enet_list_front(&channel->incomingReliableCommands);
        seen = (tl_udp_stall){now_ms, channel->incomingReliableSequenceNumber,
                              first->fragmentsRemaining};
    }
    if (!seen.since || !stall->since || seen.sequence != stall->sequence ||
        seen.fragments_missing != stall->fragments_missing)
        *stall = seen;
    return stall->since ? now_ms - stall->since : 0;
}

static bool detect_stall(tl_udp_peer *self, uint64_t now_ms)
{
    bool stalled = false;
    for (size_t i = 0; i < self->enet->channelCount; i++)
        stalled |= update_stall(&self->stalls[i], &self->enet->channels[i], now_ms) >
                   self->connection.stall_ms;
    return stalled;
}

void tl_udp_peer_sweep(tl_udp_peer *self, uint64_t now_ms)
{
    bool is_host_full = self->host->enet->peerCount == TL_UDP_SLOTS;
    uint64_t earlier_by = is_host_full ? CLOSE_MS - FULL_HOST_MS : 0;
    if (self->has_too_many_waiting || (self->close_due && now_ms >= self->close_due - earlier_by)) {
        enet_peer_disconnect_now(self->enet,
                                 self->has_too_many_waiting ? TL_ERR_LIMIT : self->close_reason);
        tl_udp_peer_reset(self);
    } else if (!self->connection.methods &&
               self->enet->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
        /* The peer has not completed its handshake. */
        enet_peer_timeout(self->enet, 0, 0, is_host_full ? FULL_HOST_MS : HALF_OPEN_MS);
    } else if (self->connection.session && detect_stall(self, now_ms)) {
        tl_frontend_on_stall(self->host->frontend, &self->connection);
    } else if (self->connection.methods) {
        tl_cap_resend_timeouts(self->enet);
        deduct_acked_fragments(self);
    }
}
