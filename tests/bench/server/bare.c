/* It gets every saving that our server makes by ENet's settings: few slots to walk, one walk for a
 * batch of datagrams, rare pings, no bandwidth messages. */
#include "bench/server/bare.h"

#include <errno.h>
#include <string.h>

enum {
    HOSTS = 4,
    DRAIN_MS = 2,
    PING_MS = 1000,
    SOCKET_BUFFER_BYTES = 16 << 20,
    DATAGRAMS_PER_SERVICE = 256
};

static ENetHost *open_host(ENetAddress *address, uint32_t clients)
{
    /* The kernel deals out whole sockets of clients, and not quite evenly. */
    size_t slots = clients * 3 / 2 / HOSTS + 500;
    if (slots > ENET_PROTOCOL_MAXIMUM_PEER_ID)
        slots = ENET_PROTOCOL_MAXIMUM_PEER_ID;
    int on = 1;
    ENetHost *host = enet_host_create(NULL, slots, 2, 0, 0);
    if (!host || setsockopt(host->socket, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) != 0 ||
        enet_socket_bind(host->socket, address) != 0 ||
        enet_socket_get_address(host->socket, address) != 0)
        bench_fail("opening a bare ENet host", strerror(errno));
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_BYTES);
    return host;
}

static void discard(const ENetEvent *event)
{
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        enet_packet_destroy(event->packet);
    } else if (event->type == ENET_EVENT_TYPE_CONNECT) {
        enet_peer_ping_interval(event->peer, PING_MS);
        enet_peer_throttle_configure(event->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
    }
}

static void drain(ENetHost *host)
{
    for (bool more = true; more;) {
        enet_uint32 before = host->totalReceivedPackets;
        host->recalculateBandwidthLimits = 0;
        ENetEvent event;
        int result = enet_host_service(host, &event, 0);
        more = result < 0 || (result > 0 && event.type != ENET_EVENT_TYPE_RECEIVE) ||
               host->totalReceivedPackets - before >= DATAGRAMS_PER_SERVICE;
        for (; result > 0; result = enet_host_check_events(host, &event))
            discard(&event);
    }
}

/* Once all have connected, ENet need not walk the slots that stayed empty. */
static void trim(ENetHost *const *hosts, uint32_t clients)
{
    size_t connected = 0;
    for (int i = 0; i < HOSTS; i++)
        connected += hosts[i]->connectedPeers;
    for (int i = 0; i < HOSTS && connected == clients; i++)
        while (hosts[i]->peerCount > 1 &&
               hosts[i]->peers[hosts[i]->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED)
            hosts[i]->peerCount--;
}

bench_process bench_serve_bare(uint32_t clients)
{
    bench_process server = bench_fork();
    if (server.id != 0) {
        bench_await_ready(&server);
        return server;
    }
    ENetAddress address = {.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK)};
    ENetHost *hosts[HOSTS];
    for (int i = 0; i < HOSTS; i++)
        hosts[i] = open_host(&address, clients);
    printf("ready udp=127.0.0.1:%u\n", address.port);
    fflush(stdout);
    for (;;) {
        for (int i = 0; i < HOSTS; i++)
            drain(hosts[i]);
        trim(hosts, clients);
        bench_sleep_until(bench_now_ms() + DRAIN_MS);
    }
}
