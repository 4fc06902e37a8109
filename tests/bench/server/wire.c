#include "bench/server/wire.h"

#include <errno.h>
#include <string.h>
#include <tripline/formats.h>

ENetHost *bench_client_host(size_t peers)
{
    ENetHost *host = enet_host_create(NULL, peers, BENCH_CHANNELS, 0, 0);
    if (!host)
        bench_fail("opening a socket", strerror(errno));
    return host;
}

tl_value bench_command(tl_arena *arena, const char *op)
{
    tl_value command = tl_map();
    tl_map_add(arena, &command, "op", tl_text(op));
    return command;
}

void bench_send(ENetPeer *peer, uint8_t channel, const tl_value *command)
{
    tl_buffer packed = {0};
    tl_msgpack_write(&packed, command);
    ENetPacket *packet = enet_packet_create(packed.bytes, packed.size, ENET_PACKET_FLAG_RELIABLE);
    if (packed.failed || !packet || enet_peer_send(peer, channel, packet) != 0)
        bench_fail("sending a command", "ENet refused it");
    tl_buffer_release(&packed);
}

tl_value bench_receive(tl_arena *arena, ENetPacket *packet)
{
    tl_value events;
    tl_error err;
    tl_arena_reset(arena);
    if (tl_msgpack_read(arena, packet->data, packet->dataLength, &events, &err) != TL_OK)
        bench_fail("reading a packet", err.message);
    enet_packet_destroy(packet);
    for (uint32_t i = 0; i < events.size; i++)
        if (bench_is(&events.items[i], "error"))
            bench_fail("the server refused", tl_as_text(tl_get(&events.items[i], "message")));
    return events;
}

bool bench_is(const tl_value *event, const char *kind)
{
    return strcmp(tl_as_text(tl_get(event, "ev")), kind) == 0;
}
