/* One ENet peer as a link, with bounds on all that ENet would keep for it without end. */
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
    CROWDED_MS = 1000, /* in place of both, on a host that has run out of slots */

    /* Incoming packets that wait for an earlier one, or for their own fragments. */
    WAITING_BYTES = 512 << 10, /* beyond two of the largest */
    WAITING_PACKETS = 4096,    /* or one for every BYTES_PER_WAITING_PACKET allowed, if more */
    BYTES_PER_WAITING_PACKET = 256
};

static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    tl_udp_link *link = packet->userData;
    if (packet == link->partly_sent) {
        link->link.backlog += link->part_sent;
        link->partly_sent = NULL;
        link->part_sent = 0;
    }
    link->link.backlog -= packet->dataLength;
    link->host->packets_in_flight--;
}

/* ENet frees a packet only with its last fragment, and a client that is busy with a large one must
 * not seem to have stopped reading. */
static void count_fragments_sent(tl_udp_link *link)
{
    if (enet_list_empty(&link->peer->sentReliableCommands))
        return;
    const ENetOutgoingCommand *oldest = enet_list_front(&link->peer->sentReliableCommands);
    if (oldest->fragmentOffset <= link->part_sent ||
        (link->partly_sent && link->partly_sent != oldest->packet))
        return;
    link->link.backlog -= oldest->fragmentOffset - link->part_sent;
    link->partly_sent = oldest->packet;
    link->part_sent = oldest->fragmentOffset;
}

static void send_packet(tl_link *base, tl_delivery delivery, const uint8_t *bytes, size_t size)
{
    tl_udp_link *link = (tl_udp_link *)base;
    bool lossy = delivery == TL_DELIVER_LOSSILY;
    ENetPacket *packet = tl_must_alloc(enet_packet_create(
        bytes, size, lossy ? ENET_PACKET_FLAG_UNSEQUENCED : ENET_PACKET_FLAG_RELIABLE));
    packet->userData = link;
    packet->freeCallback = on_packet_freed;
    base->backlog += size;
    link->host->packets_in_flight++;
    link->host->unflushed = true;

    /* It fails for a peer that is on its way out, or that has asked for too few channels. */
    if (enet_peer_send(link->peer, lossy ? LOSSY_CHANNEL : RELIABLE_CHANNEL, packet) != 0)
        enet_packet_destroy(packet);
}

static void close_link(tl_link *base, tl_status reason)
{
    tl_udp_link *link = (tl_udp_link *)base;
    link->close_reason = reason;
    link->close_due = tl_loop_ms(link->host->timer.loop) + CLOSE_MS;
    link->host->unflushed = true;
    enet_peer_disconnect_later(link->peer, reason);
}

void tl_udp_link_open(tl_udp_link *link)
{
    static const tl_link_methods methods = {.send = send_packet, .close = close_link};
    link->link.methods = &methods;
    link->link.address = link->peer->address.host;

    enet_peer_timeout(link->peer, 0, SILENCE_MS, SILENCE_MS);
    enet_peer_ping_interval(link->peer, PING_MS);
    /* This reaches the client too. Its throttle would take the jitter of our batching for
     * congestion, and drop positions before they are sent. */
    enet_peer_throttle_configure(link->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
    tl_gate_connected(link->host->gate, &link->link);
}

void tl_udp_link_end(tl_udp_link *link)
{
    tl_gate_disconnected(link->host->gate, &link->link);
    *link = (tl_udp_link){.host = link->host, .peer = link->peer};
}

typedef struct hoard {
    size_t packets, bytes;
} hoard;

static void weigh(ENetList *list, hoard *total)
{
    for (ENetListIterator at = enet_list_begin(list); at != enet_list_end(list);
         at = enet_list_next(at)) {
        const ENetPacket *packet = ((const ENetIncomingCommand *)at)->packet;
        total->packets++;
        total->bytes += packet ? packet->dataLength : 0;
    }
}

static size_t count_waiting(ENetPeer *peer)
{
    hoard waiting = {0}, ready = {0};
    for (size_t i = 0; i < peer->channelCount; i++) {
        weigh(&peer->channels[i].incomingReliableCommands, &waiting);
        weigh(&peer->channels[i].incomingUnreliableCommands, &waiting);
    }
    weigh(&peer->dispatchedCommands, &ready);
    /* ENet 1.3.17 goes on counting the outdated packets that it drops, until it takes no more. */
    peer->totalWaitingData = waiting.bytes + ready.bytes;
    return waiting.packets;
}

/* ENet bounds waiting packets by their bytes alone, which tiny and empty ones hardly have. */
static void watch_for_hoarding(tl_udp_link *link, uint32_t payloads)
{
    link->payloads += payloads;
    if (link->payloads < WAITING_PACKETS)
        return;
    link->payloads = 0;
    size_t waiting = count_waiting(link->peer);
    link->hoarding =
        waiting > WAITING_PACKETS && waiting > link->link.max_packet / BYTES_PER_WAITING_PACKET;
}

void tl_udp_link_screen(tl_udp_link *link)
{
    ENetHost *enet = link->host->enet;
    tl_screening screening = tl_datagram_screen(enet->receivedData, enet->receivedDataLength,
                                                link->link.max_packet, link->link.introduced);
    tl_outage_detector_note_traffic(&link->link.outage, tl_loop_ms(link->host->timer.loop));
    watch_for_hoarding(link, screening.payloads);
    link->host->carried_payload |= screening.payloads > 0;
    enet->receivedDataLength = link->hoarding ? 0 : screening.size;
    /* One setting for the whole host, but ENet reads it only while it handles this datagram. */
    enet->maximumWaitingData = 2 * (size_t)link->link.max_packet + WAITING_BYTES;
}

static uint64_t stalled_for(tl_udp_stall *stall, ENetChannel *channel, uint64_t now_ms)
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

static bool has_stalled(tl_udp_link *link, uint64_t now_ms)
{
    bool stalled = false;
    for (size_t i = 0; i < link->peer->channelCount; i++)
        stalled |=
            stalled_for(&link->stalls[i], &link->peer->channels[i], now_ms) > link->link.stall_ms;
    return stalled;
}

void tl_udp_link_sweep(tl_udp_link *link, uint64_t now_ms)
{
    bool crowded = link->host->enet->peerCount == TL_UDP_SLOTS;
    uint64_t haste = crowded ? CLOSE_MS - CROWDED_MS : 0;
    if (link->hoarding || (link->close_due && now_ms >= link->close_due - haste)) {
        enet_peer_disconnect_now(link->peer, link->hoarding ? TL_ERR_LIMIT : link->close_reason);
        tl_udp_link_end(link);
    } else if (!link->link.methods && link->peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
        enet_peer_timeout(link->peer, 0, 0, crowded ? CROWDED_MS : HALF_OPEN_MS);
    } else if (link->link.session && has_stalled(link, now_ms)) {
        tl_gate_stalled(link->host->gate, &link->link);
    } else if (link->link.methods) {
        tl_hasten_resends(link->peer);
        count_fragments_sent(link);
    }
}
