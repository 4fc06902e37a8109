#include "bots/swarm.h"

#include "bots/bot.h"
#include "bots/memory.h"
#include "bots/report.h"
#include "sdk/inbox.h"
#include <errno.h>
#include <poll.h>
#include <time.h>

/* A server shares its load out by source port, and ENet walks all of a host's peers on each call.
 */
enum { BOTS_PER_HOST = 50, SOCKET_BUFFER = 4 << 20, MAX_PACKET = 256 << 20 };

#define LEG_SECONDS 4.0
#define SPEAKING_SECONDS 0.002 /* then it listens, or its own delay would count as latency */

typedef struct swarm {
    troupe all;
    tl_arena *arena;
    bot *bots;
    ENetHost **hosts;
    struct pollfd *sockets;
    uint32_t host_count;
    tl_inbox inbox;
    double began;
    uint64_t turns; /* taken or skipped; the bots take them in rotation, evenly spaced */
} swarm;

static double elapsed(const swarm *self)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - self->began;
}

static tl_status open_hosts(swarm *self, tl_error *err)
{
    uint32_t count = (self->all.asked->players + BOTS_PER_HOST - 1) / BOTS_PER_HOST;
    self->hosts = zeroed(self->arena, count, sizeof *self->hosts);
    self->sockets = zeroed(self->arena, count, sizeof *self->sockets);
    for (; self->host_count < count; self->host_count++) {
        ENetHost *host = enet_host_create(NULL, BOTS_PER_HOST, TL_CHANNEL_COUNT, 0, 0);
        if (!host)
            return tl_fail(err, TL_ERR_NETWORK, "cannot open socket %u of %u: %s",
                           self->host_count + 1, count, strerror(errno));
        enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER);
        host->maximumPacketSize = host->maximumWaitingData = MAX_PACKET;
        self->hosts[self->host_count] = host;
        self->sockets[self->host_count] = (struct pollfd){.fd = host->socket, .events = POLLIN};
    }
    return TL_OK;
}

static void create_bots(swarm *self)
{
    troupe *all = &self->all;
    const options *asked = all->asked;
    const site *only = asked->pattern == PATTERN_CROWD ? central_landmark(all->world) : NULL;
    chronicle *rooms = zeroed(self->arena, asked->rooms, sizeof *rooms);
    self->bots = zeroed(self->arena, asked->players, sizeof *self->bots);
    for (uint32_t i = 0; i < asked->players; i++) {
        const uint32_t seed[] = {asked->seed, i};
        uint32_t room = (uint32_t)((uint64_t)i * asked->rooms / asked->players);
        bot *one = &self->bots[i];
        *one = (bot){
            .all = all,
            .host = self->hosts[i / BOTS_PER_HOST],
            .due = asked->ramp * i / asked->players,
            .tour = tl_tour_begin(&all->nodes, tl_hash(seed, sizeof seed)),
            .sent_at = zeroed(self->arena, all->leg_steps, sizeof(double)),
            .way = {.world = all->world, .random = tl_hash(seed, sizeof seed), .only = only},
            .judge = {.world = all->world, .counts = all->counts, .name = one->name},
            .witness.room = &rooms[room],
            .room = "main",
        };
        snprintf(one->name, sizeof one->name, "#%u", i + 1); /* until the server names it */
        if (asked->rooms > 1)
            snprintf(one->room, sizeof one->room, "room-%u", room + 1);
    }
}

static void deliver(swarm *self, bot *to, ENetPacket *packet)
{
    tl_error err;
    if (tl_inbox_open(&self->inbox, packet, &err) != TL_OK)
        bot_fail(to, err.message);
    double now = elapsed(self);
    to->packets++;
    for (uint32_t i = 0; i < self->inbox.count; i++)
        bot_hear(to, &self->inbox.events[i], now);
}

/* Bounded, so that a flood to one host cannot keep the others from their turn. */
static void serve(swarm *self, ENetHost *host)
{
    ENetEvent happening;
    for (int reads = 0; reads < 4 && enet_host_service(host, &happening, 0) > 0; reads++) {
        do {
            bot *to = happening.peer->data;
            if (!to)
                enet_packet_destroy(happening.packet);
            else if (happening.type == ENET_EVENT_TYPE_RECEIVE)
                deliver(self, to, happening.packet);
            else if (happening.type == ENET_EVENT_TYPE_CONNECT)
                bot_connected(to);
            else
                bot_disconnected(to, happening.data, elapsed(self));
        } while (enet_host_check_events(host, &happening) > 0);
    }
    enet_host_flush(host);
}

/* A generator that has fallen behind skips turns. It does not send them in a burst. */
static void take_turns(swarm *self)
{
    const options *asked = self->all.asked;
    double now = elapsed(self), until = now + SPEAKING_SECONDS;
    uint64_t due = (uint64_t)(now * asked->rate * asked->players);
    if (due - self->turns > asked->players)
        self->turns = due - asked->players;
    while (self->turns < due && now < until) {
        uint32_t index = self->turns++ % asked->players;
        bot_take_turn(&self->bots[index], now);
        if (self->turns == due || index + 1 == asked->players || (index + 1) % BOTS_PER_HOST == 0) {
            serve(self, self->bots[index].host);
            now = elapsed(self);
        }
    }
}

static void listen_until_next_turn(swarm *self)
{
    const options *asked = self->all.asked;
    double next = (double)(self->turns + 1) / (asked->rate * asked->players);
    double ahead_ms = (next - elapsed(self)) * 1000;
    int wait_ms = ahead_ms < -1 ? 0 : (int)clamp(ceil(ahead_ms), 1, 100);
    if (poll(self->sockets, self->host_count, wait_ms) <= 0)
        return;
    for (uint32_t i = 0; i < self->host_count; i++) {
        if (self->sockets[i].revents)
            serve(self, self->hosts[i]);
    }
}

static void play(swarm *self, const volatile sig_atomic_t *interrupted, outcome *out)
{
    troupe *all = &self->all;
    progress shown = {0};
    double all_joined_at = -1;
    uint64_t positions_before = 0;
    while (all->done < all->asked->players) {
        take_turns(self);
        listen_until_next_turn(self);

        double now = elapsed(self);
        if (all_joined_at < 0 && all->arrived == all->asked->players) {
            all_joined_at = now;
            positions_before = out->counts.positions;
        }
        if (all_joined_at >= 0 && !all->finishing) {
            out->seconds = now - all_joined_at;
            out->positions = out->counts.positions - positions_before;
        }
        bool nobody_there = out->counts.failed > 0 && out->counts.joins + out->counts.errors == 0;
        all->finishing |= *interrupted || nobody_there || out->seconds >= all->asked->seconds;
        if (!all->asked->quiet)
            report_progress(&shown, all->asked, &out->counts, all->playing, now);
    }
}

static void release(swarm *self)
{
    for (uint32_t i = 0; self->bots && i < self->all.asked->players; i++)
        bot_release(&self->bots[i]);
    for (uint32_t i = 0; i < self->host_count; i++)
        enet_host_destroy(self->hosts[i]);
    tl_inbox_destroy(&self->inbox);
    tl_composer_destroy(&self->all.composer);
    tl_arena_destroy(self->arena);
}

tl_status swarm_run(const options *asked, atlas *world, const volatile sig_atomic_t *interrupted,
                    outcome *out, tl_error *err)
{
    enet_initialize(); /* if it fails, so does opening a socket */
    swarm self = {
        .all = {.asked = asked,
                .world = world,
                .counts = &out->counts,
                .composer.arena = checked(tl_arena_create(NULL)),
                .leg_steps = (uint32_t)(asked->rate * LEG_SECONDS)},
        .arena = checked(tl_arena_create(NULL)),
        .inbox.arena = checked(tl_arena_create(NULL)),
    };
    tl_status status = troupe_find_nodes(&self.all, err);
    if (status == TL_OK)
        status = open_hosts(&self, err);
    if (status == TL_OK) {
        create_bots(&self);
        self.began = elapsed(&self);
        play(&self, interrupted, out);
    }
    release(&self);
    enet_deinitialize();
    return status;
}
