#include "bots/runner.h"

#include "bots/bot.h"
#include "bots/report.h"
#include "bots/socket_limits.h"
#include "bots/util/alloc.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { MAX_BYTES_OF_ALL_VIEWS = 512 << 20, CELLS_PER_BOT = 2 };

#define MAX_LEG_SECONDS 4.0    /* the longest walk between confirmed moves, without solids */
#define MAX_SEND_SECONDS 0.002 /* A longer send phase would be measured as latency. */

typedef struct bot_runner {
    bot_shared shared;
    tl_arena *arena;
    bot *bots;
    bot_room_solids *rooms;
    bot_crowd *crowds;         /* one for each room */
    struct epoll_event *ready; /* with room for every bot */
    double started_at;
    uint64_t updates; /* done or skipped so far; the bots are updated in rotation, evenly spaced */
} bot_runner;

static double elapsed(const bot_runner *self)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - self->started_at;
}

/* A joining bot may have a second socket, for the host's other address family. */
static tl_status prepare_network(bot_shared *shared, tl_error *err)
{
    const bot_options *options = shared->options;
    const tl_trust_options *trust = &options->trust;
    if (shared->epoll < 0)
        return tl_fail(err, TL_ERR_NETWORK, "cannot wait for sockets: %s", strerror(errno));
    uint32_t joining = options->players < BOT_MAX_JOINING ? options->players : BOT_MAX_JOINING;
    tl_status status = bot_reserve_sockets(options->players + joining, err);
    if (status == TL_OK)
        status = tl_trust_init(&shared->trust, trust->fingerprint, trust->ca_pem,
                               trust->allow_plaintext, err);
    return status == TL_OK ? bot_address_cache_fill(&shared->addresses, &shared->nodes, err)
                           : status;
}

static void create_bots(bot_runner *self)
{
    bot_shared *shared = &self->shared;
    const bot_options *options = shared->options;
    const bot_entity *fixed_destination =
        options->pattern == BOT_PATTERN_CROWD ? bot_central_destination(shared->world) : NULL;
    tl_texts teams = shared->world->player.teams;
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
    self->ready = BOT_NEW(self->arena, struct epoll_event, options->players);
    for (uint32_t i = 0; i < options->players; i++) {
        const uint32_t seed[] = {options->seed, i};
        uint32_t room = (uint32_t)((uint64_t)i * options->rooms / options->players);
        bot *new_bot = &self->bots[i];
        self->rooms[room].world = shared->world;
        *new_bot = (bot){
            .shared = shared,
            .deadline = options->ramp * i / options->players,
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
            .range = {&self->crowds[room], .view = &new_bot->view,
                      .team = teams.count > 0 ? teams.items[i % teams.count] : NULL},
            .room = "main",
        };
        bot_init_connection(new_bot, tl_hash(seed, sizeof seed));
        bot_view_checker_reset(&new_bot->view);
        snprintf(new_bot->name, sizeof new_bot->name, "#%u", i + 1); /* until the `welcome` */
        if (options->rooms > 1)
            snprintf(new_bot->room, sizeof new_bot->room, "room-%u", room + 1);
    }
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
        bot *next = &self->bots[self->updates++ % options->players];
        bot_update(next, now);
        bot_service(next, false, now);
        now = elapsed(self);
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
    int count = epoll_wait(self->shared.epoll, self->ready, (int)options->players, wait_ms);
    for (int i = 0; i < count; i++)
        bot_service(self->ready[i].data.ptr, true, elapsed(self));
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
    if (self->shared.epoll >= 0)
        close(self->shared.epoll);
    tl_trust_release(&self->shared.trust);
    tl_inbox_destroy(&self->shared.inbox);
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
                   .nodes = run->options->nodes,
                   .epoll = epoll_create1(EPOLL_CLOEXEC),
                   .inbox.arena = tl_arena_create(&bot_allocator),
                   .encoder.arena = tl_arena_create(&bot_allocator),
                   .view_budget.max_bytes = MAX_BYTES_OF_ALL_VIEWS,
                   .stride = min_of(run->options->speed, run->world->player.max_speed) /
                             run->options->rate,
                   .max_leg_positions = (uint32_t)(run->options->rate * MAX_LEG_SECONDS)},
        .arena = tl_arena_create(&bot_allocator),
    };
    tl_status status = prepare_network(&self.shared, err);
    if (status == TL_OK) {
        create_bots(&self);
        self.started_at = elapsed(&self);
        run_until_done(&self, interrupted, run);
    }
    release(&self);
    enet_deinitialize();
    return status;
}
