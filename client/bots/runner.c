#include "bots/runner.h"

#include "bots/bot.h"
#include "bots/report.h"
#include "bots/util/alloc.h"
#include "sdk/inbox.h"
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Each ENet host serves only a few bots, because a server spreads its load by source port, and
 * because each ENet call iterates over all of a host's peers. */
enum { BOTS_PER_HOST = 50, SOCKET_BUFFER = 4 << 20, MAX_PACKET = 256 << 20 };
enum { MAX_BYTES_OF_ALL_VIEWS = 512 << 20, CELLS_PER_BOT = 2 };

#define MAX_LEG_SECONDS 4.0    /* the longest walk between confirmed moves, without solids */
#define MAX_SEND_SECONDS 0.002 /* A longer send phase would be measured as latency. */

typedef struct bot_runner {
    bot_shared shared;
    tl_arena *arena;
    bot *bots;
    bot_room_solids *rooms;
    bot_crowd *crowds; /* one for each room */
    ENetHost **hosts;
    struct pollfd *sockets;
    uint32_t host_count;
    tl_inbox inbox;
    double started_at;
    uint64_t updates; /* done or skipped so far; the bots are updated in rotation, evenly spaced */
} bot_runner;

static double elapsed(const bot_runner *self)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - self->started_at;
}

static tl_status open_hosts(bot_runner *self, tl_error *err)
{
    uint32_t count = (self->shared.options->players + BOTS_PER_HOST - 1) / BOTS_PER_HOST;
    self->hosts = BOT_NEW(self->arena, ENetHost *, count);
    self->sockets = BOT_NEW(self->arena, struct pollfd, count);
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

static void create_bots(bot_runner *self)
{
    bot_shared *shared = &self->shared;
    const bot_options *options = shared->options;
    const bot_entity *fixed_destination =
        options->pattern == BOT_PATTERN_CROWD ? bot_central_destination(shared->world) : NULL;
    bot_event_order *orders = BOT_NEW(self->arena, bot_event_order, options->rooms);
    self->rooms = BOT_NEW(self->arena, bot_room_solids, options->rooms);
    self->crowds = BOT_NEW(self->arena, bot_crowd, options->rooms);
    uint32_t cell_count = CELLS_PER_BOT * (options->players / options->rooms);
    for (uint32_t i = 0; i < options->rooms; i++)
        self->crowds[i] =
            (bot_crowd){.cells = BOT_NEW(self->arena, bot_range_checker *, cell_count),
                        .cell_count = cell_count};
    shared->planner.search = bot_search_create(self->arena);
    self->bots = BOT_NEW(self->arena, bot, options->players);
    for (uint32_t i = 0; i < options->players; i++) {
        const uint32_t seed[] = {options->seed, i};
        uint32_t room = (uint32_t)((uint64_t)i * options->rooms / options->players);
        bot *new_bot = &self->bots[i];
        self->rooms[room].world = shared->world;
        *new_bot = (bot){
            .shared = shared,
            .host = self->hosts[i / BOTS_PER_HOST],
            .deadline = options->ramp * i / options->players,
            .failover = tl_failover_init(&shared->nodes, tl_hash(seed, sizeof seed)),
            .sent = BOT_NEW(self->arena, bot_sent_position, shared->max_leg_positions),
            .route = {.planner = &shared->planner,
                      .stride = shared->stride,
                      .walker.room = &self->rooms[room],
                      .goals = {.walker = &new_bot->route.walker,
                                .random = tl_hash(seed, sizeof seed),
                                .fixed_destination = fixed_destination}},
            .oracle = {.world = shared->world, .counters = shared->counters, .name = new_bot->name},
            .stream.room = &orders[room],
            .view = {shared->world, shared->counters, &shared->view_budget, .name = new_bot->name},
            .range = {&self->crowds[room], .view = &new_bot->view},
            .room = "main",
        };
        bot_view_checker_reset(&new_bot->view);
        snprintf(new_bot->name, sizeof new_bot->name, "#%u", i + 1); /* until the `welcome` */
        if (options->rooms > 1)
            snprintf(new_bot->room, sizeof new_bot->room, "room-%u", room + 1);
    }
}

static void deliver(bot_runner *self, bot *receiver, ENetPacket *packet)
{
    tl_error err;
    if (tl_inbox_decode(&self->inbox, packet, &err) != TL_OK)
        bot_fail(receiver, err.message);
    double now = elapsed(self);
    receiver->packet_count++;
    for (uint32_t i = 0; i < self->inbox.count; i++)
        bot_on_event(receiver, &self->inbox.events[i], now);
}

/* The reads are bounded, so that a flood on one host cannot starve the others. */
static void service_host(bot_runner *self, ENetHost *host)
{
    ENetEvent net_event;
    for (int reads = 0; reads < 4 && enet_host_service(host, &net_event, 0) > 0; reads++) {
        do {
            bot *receiver = net_event.peer->data;
            if (!receiver)
                enet_packet_destroy(net_event.packet);
            else if (net_event.type == ENET_EVENT_TYPE_RECEIVE)
                deliver(self, receiver, net_event.packet);
            else if (net_event.type == ENET_EVENT_TYPE_CONNECT)
                bot_on_connect(receiver);
            else
                bot_on_disconnect(receiver, net_event.data, elapsed(self));
        } while (enet_host_check_events(host, &net_event) > 0);
    }
    enet_host_flush(host);
}

/* If the program has fallen behind, it skips updates rather than sending them in a burst. */
static void update_due_bots(bot_runner *self)
{
    const bot_options *options = self->shared.options;
    double now = elapsed(self), until = now + MAX_SEND_SECONDS;
    uint64_t due = (uint64_t)(now * options->rate * options->players);
    if (due - self->updates > options->players)
        self->updates = due - options->players;
    while (self->updates < due && now < until) {
        uint32_t index = self->updates++ % options->players;
        bot_update(&self->bots[index], now);
        if (self->updates == due || index + 1 == options->players ||
            (index + 1) % BOTS_PER_HOST == 0) {
            service_host(self, self->bots[index].host);
            now = elapsed(self);
        }
    }
}

static void plan_routes(bot_runner *self)
{
    bot_planner *planner = &self->shared.planner;
    if (!bot_planner_is_busy(planner))
        return;
    double began_at = elapsed(self);
    bot_planner_work(planner);
    bot_planner_charge(planner, elapsed(self) - began_at, began_at);
}

static void receive_until_next_update(bot_runner *self)
{
    const bot_options *options = self->shared.options;
    double next = (double)(self->updates + 1) / (options->rate * options->players);
    double ahead_ms = (next - elapsed(self)) * 1000;
    int wait_ms = ahead_ms < -1 || bot_planner_is_busy(&self->shared.planner)
                      ? 0
                      : (int)clamp(ceil(ahead_ms), 1, 100);
    if (poll(self->sockets, self->host_count, wait_ms) <= 0)
        return;
    for (uint32_t i = 0; i < self->host_count; i++) {
        if (self->sockets[i].revents)
            service_host(self, self->hosts[i]);
    }
}

static void run_until_done(bot_runner *self, const volatile sig_atomic_t *interrupted, bot_run *run)
{
    bot_shared *shared = &self->shared;
    bot_progress progress = {0};
    double all_joined_at = -1, metres_before = 0;
    uint64_t positions_before = 0;
    while (shared->done < shared->options->players) {
        update_due_bots(self);
        plan_routes(self);
        receive_until_next_update(self);

        double now = elapsed(self);
        if (all_joined_at < 0 && shared->started == shared->options->players) {
            all_joined_at = now;
            positions_before = run->counters.positions;
            metres_before = run->counters.metres;
        }
        if (all_joined_at >= 0 && !shared->finishing) {
            run->seconds = now - all_joined_at;
            run->positions = run->counters.positions - positions_before;
            run->metres = run->counters.metres - metres_before;
        }
        bool no_server =
            run->counters.failed > 0 && run->counters.joins + run->counters.errors == 0;
        shared->finishing |= *interrupted || no_server || run->seconds >= shared->options->seconds;
        if (!shared->options->quiet)
            bot_print_progress(&progress, run, shared->playing, now);
    }
}

static void release(bot_runner *self)
{
    for (uint32_t i = 0; self->bots && i < self->shared.options->players; i++)
        bot_release(&self->bots[i]);
    for (uint32_t i = 0; self->rooms && i < self->shared.options->rooms; i++) {
        bot_room_solids_clear(&self->rooms[i]);
        free(self->crowds[i].by_name.slots);
    }
    bot_planner_destroy(&self->shared.planner);
    for (uint32_t i = 0; i < self->host_count; i++)
        enet_host_destroy(self->hosts[i]);
    tl_inbox_destroy(&self->inbox);
    tl_packet_encoder_destroy(&self->shared.encoder);
    tl_arena_destroy(self->arena);
}

tl_status bot_run_execute(bot_run *run, const volatile sig_atomic_t *interrupted, tl_error *err)
{
    enet_initialize(); /* If this fails, opening a socket fails too and reports it. */
    bot_runner self = {
        .shared = {.options = run->options,
                   .world = run->world,
                   .counters = &run->counters,
                   .encoder.arena = tl_arena_create(&bot_allocator),
                   .view_budget.max_bytes = MAX_BYTES_OF_ALL_VIEWS,
                   .stride = min_of(run->options->speed, run->world->player.max_speed) /
                             run->options->rate,
                   .max_leg_positions = (uint32_t)(run->options->rate * MAX_LEG_SECONDS)},
        .arena = tl_arena_create(&bot_allocator),
        .inbox.arena = tl_arena_create(&bot_allocator),
    };
    tl_status status = bot_resolve_nodes(&self.shared, err);
    if (status == TL_OK)
        status = open_hosts(&self, err);
    if (status == TL_OK) {
        create_bots(&self);
        self.started_at = elapsed(&self);
        run_until_done(&self, interrupted, run);
    }
    release(&self);
    enet_deinitialize();
    return status;
}
