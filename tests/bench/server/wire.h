/* What the benchmarks' clients share. They are stock ENet, with its default settings. */
#pragma once

#include "bench/scene.h"
#include <enet/enet.h>

enum { BENCH_COMMANDS, BENCH_POSITIONS, BENCH_CHANNELS };
enum { BENCH_TIMEOUT_MS = 60000 }; /* after which a wait ends the program */

ENetHost *bench_client_host(size_t peers);

tl_value bench_command(tl_arena *arena, const char *op);
void bench_send(ENetPeer *peer, uint8_t channel, const tl_value *command);

/* The packet's list of events, in the emptied arena. It frees the packet. An `error` is fatal. */
tl_value bench_receive(tl_arena *arena, ENetPacket *packet);
bool bench_is(const tl_value *event, const char *kind);
