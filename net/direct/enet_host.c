/* Implements net/enet_host.h by taking the place of ENet's socket calls. */
#include "net/direct/hooks.h"

#include <string.h>

#define ENET_HOST_OF(member, pointer) ((ENetHost *)((char *)(pointer)-offsetof(ENetHost, member)))

size_t tl_enet_hook_send(const ENetBuffer *buffers)
{
    const ENetHost *enet = ENET_HOST_OF(buffers, buffers);
    const tl_enet_host *host = enet->peers->data;
    uint8_t datagram[TL_MAX_RECEIVED_DATAGRAM];
    size_t size = 0;
    for (size_t i = 0; i < enet->bufferCount; i++) {
        memcpy(datagram + size, buffers[i].data, buffers[i].dataLength);
        size += buffers[i].dataLength;
    }
    host->sink.send(host->sink.context, datagram, size);
    return size;
}

size_t tl_enet_hook_receive(void *packet_data)
{
    ENetHost *enet = ENET_HOST_OF(packetData, packet_data);
    tl_enet_host *host = enet->peers->data;
    enet->peerCount = host->input != NULL; /* see tl_enet_host_receive */
    if (!host->input)
        return 0;
    memcpy(packet_data, host->input, host->input_size);
    host->input = NULL;
    return host->input_size;
}

bool tl_enet_host_open(tl_enet_host *host, tl_datagram_sink sink)
{
    *host = (tl_enet_host){enet_host_create(NULL, 1, TL_ENET_CHANNELS, 0, 0), .sink = sink};
    if (!host->enet)
        return false;
    enet_socket_destroy(host->enet->socket);
    host->enet->socket = ENET_SOCKET_NULL;
    host->enet->mtu = host->enet->peers->mtu = TL_ENET_MTU;
    host->enet->peers->data = host;
    return true;
}

void tl_enet_host_close(tl_enet_host *host)
{
    enet_host_destroy(host->enet);
    host->enet = NULL;
}

/* ENet's service call sends before and after it reads. It finds no peer to send to, because the
 * peer is counted only while the datagram is being read. */
void tl_enet_host_receive(tl_enet_host *host, const uint8_t *bytes, size_t size)
{
    if (size == 0 || size > TL_MAX_RECEIVED_DATAGRAM)
        return;
    host->input = bytes;
    host->input_size = size;
    host->enet->peerCount = 0;
    tl_enet_host_service(host);
    host->input = NULL;
}

void tl_enet_host_service(tl_enet_host *host)
{
    tl_enet_hook_clock(host->clock_ms);
    tl_enet_host_run(host);
    tl_enet_hook_clock(NULL);
    host->enet->peerCount = 1;
}

void tl_enet_host_flush(tl_enet_host *host)
{
    tl_enet_hook_clock(host->clock_ms);
    enet_host_flush(host->enet);
    tl_enet_hook_clock(NULL);
}
