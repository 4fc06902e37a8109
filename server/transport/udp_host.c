/* Decides when an ENet host reads its socket. Every ENet service call iterates over the host's
 * slots, and a wake-up costs as much as a datagram. So a busy socket is drained on a timer, and
 * only a quiet one is polled. */
#include "transport/udp_host.h"

#include "common/clock.h"
#include "common/loop.h"
#include "formats/wire.h"
#include "transport/datagram.h"

enum {
    DATAGRAMS_PER_SERVICE = 256, /* the most that ENet reads in one call */
    MANY_PEERS = 256,            /* from here on, iterating costs more than a wake-up */
    PREFETCH_DISTANCE = 4,       /* slots */
    DRAIN_MS = 5,                /* the longest drain, so that a flood cannot starve the loop */
    BUSY_INTERVAL_MS = 2,
    MANY_PEERS_INTERVAL_MS = 5,
    MANY_IDLE_PEERS_INTERVAL_MS = 10,
    RESEND_MS = 10,
    CLOCK_JUMP_MS = 1000,
    SWEEP_MS = 100
};

/* ENet gives its intercept callback no context. */
static _Thread_local tl_udp_host *current_host;

/* ENet fills the lowest free slot and iterates over `peerCount` slots. These two functions keep
 * that count near the slots in use, so a small server pays nothing for its unused capacity. */
static void grow_slots(ENetHost *enet)
{
    if (enet->peerCount < TL_UDP_SLOTS &&
        enet->peers[enet->peerCount - 1].state != ENET_PEER_STATE_DISCONNECTED)
        enet->peerCount++;
}

static void shrink_slots(ENetHost *enet)
{
    while (enet->peerCount > 1 &&
           enet->peers[enet->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED)
        enet->peerCount--;
}

/* Prefetches the slot's state, so that ENet's cache misses on it overlap. */
TL_PREFETCHER void prefetch_slot(const tl_udp_host *host, size_t slot)
{
    tl_prefetch(&host->peers[slot], sizeof(tl_udp_peer));
    tl_prefetch(&host->enet->peers[slot], offsetof(ENetPeer, unsequencedWindow));
    if (host->channels[slot])
        tl_prefetch(host->channels[slot], TL_UDP_CHANNELS * sizeof(ENetChannel));
}

static int ENET_CALLBACK intercept(ENetHost *enet, ENetEvent *event)
{
    (void)event;
    uint32_t slot = tl_datagram_peer(enet->receivedData, enet->receivedDataLength);
    if (slot == TL_NO_PEER)
        grow_slots(enet);
    if (slot >= enet->peerCount)
        return 0;
    prefetch_slot(current_host, slot);
    tl_udp_peer_filter_datagram(&current_host->peers[slot]);
    __builtin_prefetch(current_host->peers[slot].connection.session);
    return 0;
}

static void dispatch(tl_udp_host *host, const ENetEvent *event)
{
    tl_udp_peer *peer = &host->peers[event->peer - host->enet->peers];
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        tl_frontend_on_packet(host->frontend, &peer->connection, event->packet->data,
                              event->packet->dataLength);
        enet_packet_destroy(event->packet);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT) {
        host->channels[peer - host->peers] = event->peer->channels;
        tl_udp_peer_open(peer);
    } else {
        peer->connection.said_goodbye = event->data == TL_GOODBYE;
        tl_udp_peer_reset(peer);
    }
}

/* ENet uses the system clock, so a jump of that clock would time out every waiting peer. */
static void undo_clock_jumps(void)
{
    enet_uint32 steady_ms = (enet_uint32)(tl_now() / TL_MILLISECOND);
    if (enet_time_get() - steady_ms + CLOCK_JUMP_MS > 2 * CLOCK_JUMP_MS)
        enet_time_set(steady_ms);
}

/* Returns whether there may be more to read. */
static bool service(tl_udp_host *host)
{
    ENetHost *enet = host->enet;
    enet_uint32 before = enet->totalReceivedPackets;
    /* Otherwise every connect and disconnect makes ENet send bandwidth limits to all peers. */
    enet->recalculateBandwidthLimits = 0;

    ENetEvent event;
    current_host = host;
    undo_clock_jumps();
    int result = enet_host_service(enet, &event, 0);
    /* ENet returns early at a connect, a disconnect, or a datagram that it cannot read. */
    bool stopped_short = result < 0 || (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE);
    if (result > 0)
        dispatch(host, &event);
    while (enet_host_check_events(enet, &event) > 0)
        dispatch(host, &event);
    return stopped_short || enet->totalReceivedPackets - before >= DATAGRAMS_PER_SERVICE;
}

static void sweep(tl_udp_host *host)
{
    uint64_t now = tl_loop_ms(host->timer.loop);
    if (now < host->sweep_due)
        return;
    host->sweep_due = now + SWEEP_MS;
    for (size_t slot = 0; slot < host->enet->peerCount; slot++) {
        if (slot + PREFETCH_DISTANCE < host->enet->peerCount)
            prefetch_slot(host, slot + PREFETCH_DISTANCE);
        tl_udp_peer_sweep(&host->peers[slot], now);
    }
    shrink_slots(host->enet);
}

static void on_timer(uv_timer_t *timer);
static void on_readable(uv_poll_t *poll, int status, int events);

static void schedule_next_drain(tl_udp_host *host)
{
    uint64_t interval_ms = BUSY_INTERVAL_MS;
    if (host->enet->peerCount >= MANY_PEERS)
        interval_ms = host->carried_payload ? MANY_PEERS_INTERVAL_MS : MANY_IDLE_PEERS_INTERVAL_MS;
    uv_poll_stop(&host->readable);
    uv_timer_start(&host->timer, on_timer, interval_ms, 0);
}

static void wait_until_readable(tl_udp_host *host)
{
    if (!uv_is_active((uv_handle_t *)&host->readable))
        uv_poll_start(&host->readable, UV_READABLE, on_readable);
    uv_timer_start(&host->timer, on_timer, host->packets_in_flight ? RESEND_MS : SWEEP_MS, 0);
}

static void drain(tl_udp_host *host)
{
    enet_uint32 before = host->enet->totalReceivedPackets;
    host->carried_payload = false;
    uint64_t until = tl_now() + DRAIN_MS * TL_MILLISECOND;
    bool more = service(host);
    while (more && tl_now() < until)
        more = service(host);
    sweep(host);

    if (host->enet->totalReceivedPackets != before && !more)
        schedule_next_drain(host);
    else
        wait_until_readable(host);
}

static void on_timer(uv_timer_t *timer)
{
    drain(timer->data);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    drain(poll->data);
}

/* A single pass over the peers sends everything that this turn of the loop has queued. */
static void flush(uv_prepare_t *handle)
{
    tl_udp_host *host = handle->data;
    if (!host->unflushed)
        return;
    host->unflushed = false;
    undo_clock_jumps();
    enet_host_flush(host->enet);
    if (uv_timer_get_due_in(&host->timer) > RESEND_MS)
        uv_timer_start(&host->timer, on_timer, RESEND_MS, 0);
}

tl_udp_host *tl_udp_host_create(void)
{
    ENetHost *enet = enet_host_create(NULL, TL_UDP_SLOTS, TL_UDP_CHANNELS, 0, 0);
    if (!enet)
        return NULL;
    enet->intercept = intercept;
    /* This setting would also limit outgoing packets. The datagram filter limits incoming ones. */
    enet->maximumPacketSize = INT32_MAX;
    shrink_slots(enet);

    tl_udp_host *host = TL_NEW(tl_udp_host, 1);
    host->enet = enet;
    for (size_t slot = 0; slot < TL_UDP_SLOTS; slot++)
        host->peers[slot] = (tl_udp_peer){.host = host, .enet = &enet->peers[slot]};
    return host;
}

void tl_udp_host_serve(tl_udp_host *host, uv_loop_t *loop, tl_frontend *frontend)
{
    host->frontend = frontend;
    tl_uv_require(uv_poll_init_socket(loop, &host->readable, host->enet->socket), "watch a socket");
    uv_timer_init(loop, &host->timer);
    uv_prepare_init(loop, &host->before_sleep);
    host->readable.data = host->timer.data = host->before_sleep.data = host;
    uv_prepare_start(&host->before_sleep, flush);
    wait_until_readable(host);
}

void tl_udp_host_destroy(tl_udp_host *host)
{
    enet_host_destroy(host->enet);
    free(host);
}
