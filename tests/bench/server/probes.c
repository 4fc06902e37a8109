#include "bench/server/probes.h"

#include "base/base.h"
#include "base/buffer.h"
#include "bench/server/process.h"
#include "bench/server/wire.h"
#include "bench/timing.h"
#include "support/random.h"
#include <math.h>
#include <string.h>

enum { MEAN_PAUSE_MS = 500, RETRY_MS = 100, PEERS_A_ROOM = 8 };

typedef struct bench_probe {
    ENetPeer *peer;
    double count;
    bool sent_hello; /* it has said hello on this connection */
    bool asking;     /* a command is on its way */
    bool moving;     /* it has not yet heard from the owner that it is looking for */
    bool in_doubt;   /* a command to the last owner may or may not have happened */
    double since_ms; /* what its next event is timed from */
    double due_ms;   /* of its next command; or, without a peer, of its next try */
} bench_probe;

struct bench_probes {
    ENetHost *host;
    bench_probe *probes;
    ENetAddress survivor; /* after a death, the only node worth asking; otherwise port 0 */
    uint32_t rooms, moved, miscounts;
    bool timing_moves; /* and not each command */
    tl_buffer times;   /* doubles */
    tl_arena *arena, *inbox;
    uint64_t seed;
};

/* Lets the node close the connection. If the peer were reused first, that close would end its next
 * connection. */
static void abandon(bench_probe *probe)
{
    if (probe->peer)
        probe->peer->data = NULL;
    probe->peer = NULL;
}

static void connect_to(bench_probes *self, bench_probe *probe, ENetAddress server)
{
    abandon(probe);
    probe->peer = enet_host_connect(self->host, &server, BENCH_CHANNELS, 0);
    if (!probe->peer)
        bench_fail("connecting", "ENet refused");
    probe->peer->data = probe;
    probe->sent_hello = false;
    if (!probe->asking && !probe->moving)
        probe->since_ms = bench_now_ms();
    probe->in_doubt |= probe->asking;
    probe->moving = true;
    probe->due_ms = INFINITY;
}

static void say_hello(bench_probes *self, const bench_probe *probe)
{
    tl_arena_reset(self->arena);
    bench_name room = bench_number((uint32_t)(probe - self->probes));
    tl_value hello = bench_command(self->arena, "hello"), kinds = tl_list();
    tl_list_add(self->arena, &kinds, tl_text("changed"));
    tl_map_add(self->arena, &hello, "role", tl_text("backend"));
    tl_map_add(self->arena, &hello, "room", tl_text(room.text));
    tl_map_add(self->arena, &hello, "events", kinds);
    bench_send(probe->peer, BENCH_COMMANDS, &hello);
}

static void ask(bench_probes *self, bench_probe *probe)
{
    tl_arena_reset(self->arena);
    tl_value add = bench_command(self->arena, "add");
    tl_map_add(self->arena, &add, "entity", tl_text("$world"));
    tl_map_add(self->arena, &add, "var", tl_text("count"));
    tl_map_add(self->arena, &add, "value", tl_int(1));
    bench_send(probe->peer, BENCH_COMMANDS, &add);
    if (!probe->moving)
        probe->since_ms = bench_now_ms();
    probe->asking = true;
    probe->due_ms = INFINITY;
}

static void receive_count(bench_probes *self, bench_probe *probe, double count)
{
    double now = bench_now_ms(), took = now - probe->since_ms;
    if (probe->moving == self->timing_moves)
        tl_buffer_append(&self->times, &took, sizeof took);
    self->moved += probe->moving;
    self->miscounts += count <= probe->count || count > probe->count + 1 + probe->in_doubt;
    /* At random, so that commands fall all over the tick. */
    *probe = (bench_probe){.peer = probe->peer,
                           .sent_hello = true,
                           .count = count,
                           .due_ms = now + random_between(&self->seed, 0.5, 1.5) * MEAN_PAUSE_MS};
}

static ENetAddress address_in(const tl_value *redirect)
{
    const char *port = strrchr(tl_as_text(tl_get(redirect, "address")), ':');
    if (!port)
        bench_fail("a redirect", "it names no port");
    return (ENetAddress){ENET_HOST_TO_NET_32(INADDR_LOOPBACK),
                         (enet_uint16)strtoul(port + 1, NULL, 10)};
}

/* For a moment after its death, a node is still named as the owner. */
static void follow(bench_probes *self, bench_probe *probe, ENetAddress named)
{
    if (!self->survivor.port) {
        connect_to(self, probe, named);
        return;
    }
    abandon(probe);
    probe->due_ms = bench_now_ms() + RETRY_MS;
}

static void handle(bench_probes *self, const ENetEvent *event)
{
    bench_probe *probe = event->peer->data;
    if (!probe) {
        enet_packet_destroy(event->packet);
        return;
    }
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        /* A resent disconnect that was meant for the peer's last connection can end this
         * handshake. */
        if (probe->sent_hello)
            bench_fail("a backend lost its connection", tl_status_name((tl_status)event->data));
        connect_to(self, probe, event->peer->address);
        return;
    }
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        say_hello(self, probe);
        probe->sent_hello = true;
        return;
    }
    tl_value events = bench_receive(self->inbox, event->packet);
    for (const tl_value *item = events.items; item < events.items + events.size; item++)
        if (bench_is(item, "welcome"))
            ask(self, probe);
        else if (bench_is(item, "changed"))
            receive_count(self, probe, tl_as_number(tl_get(item, "value"), 0));
        else if (bench_is(item, "redirect"))
            follow(self, probe, address_in(item));
}

static void play(bench_probes *self)
{
    double now = bench_now_ms();
    for (bench_probe *probe = self->probes; probe < self->probes + self->rooms; probe++) {
        if (probe->due_ms > now)
            continue;
        if (probe->peer)
            ask(self, probe);
        else
            connect_to(self, probe, self->survivor);
    }
    enet_host_flush(self->host);
    ENetEvent event;
    for (enet_uint32 wait_ms = 2; enet_host_service(self->host, &event, wait_ms) > 0; wait_ms = 0)
        handle(self, &event);
}

static bench_latency take_latency(bench_probes *self)
{
    double *times = (double *)(void *)self->times.bytes;
    size_t count = self->times.size / sizeof *times;
    if (self->times.failed || count == 0)
        bench_fail("the backends", "they timed nothing");
    double median = bench_median(times, count);
    self->times.size = 0;
    return (bench_latency){times[0], median, times[count * 99 / 100], times[count - 1]};
}

bench_latency bench_probes_time(bench_probes *self, double ms)
{
    self->timing_moves = false;
    for (double end = bench_now_ms() + ms; bench_now_ms() < end;)
        play(self);
    return take_latency(self);
}

bench_latency bench_probes_follow(bench_probes *self)
{
    self->timing_moves = true;
    self->moved = 0;
    for (double deadline = bench_now_ms() + BENCH_TIMEOUT_MS; self->moved < self->rooms; play(self))
        if (bench_now_ms() > deadline)
            bench_fail("the backends", "some room found no owner");
    return take_latency(self);
}

bench_latency bench_probes_fail_over(bench_probes *self, ENetAddress survivor)
{
    double now = bench_now_ms();
    for (uint32_t i = 0; i < self->rooms; i++) {
        connect_to(self, &self->probes[i], survivor);
        self->probes[i].since_ms = now;
    }
    self->survivor = survivor;
    bench_latency spread = bench_probes_follow(self);
    self->survivor.port = 0;
    return spread;
}

bench_probes *bench_probes_join(ENetAddress server, uint32_t rooms)
{
    bench_probes *self = bench_alloc(1, sizeof *self);
    size_t peers = (size_t)rooms * PEERS_A_ROOM, most = ENET_PROTOCOL_MAXIMUM_PEER_ID;
    *self = (bench_probes){.host = bench_client_host(peers < most ? peers : most),
                           .probes = bench_alloc(rooms, sizeof *self->probes),
                           .rooms = rooms,
                           .arena = bench_arena(),
                           .inbox = bench_arena(),
                           .seed = 1};
    bench_probes_fail_over(self, server);
    return self;
}

void bench_probes_destroy(bench_probes *self)
{
    enet_host_destroy(self->host);
    tl_buffer_release(&self->times);
    tl_arena_destroy(self->arena);
    tl_arena_destroy(self->inbox);
    free(self->probes);
    free(self);
}

uint32_t bench_probes_miscounts(const bench_probes *self)
{
    return self->miscounts;
}
