/* What a cluster costs beside --data, and how long its rooms pause when a node goes. */
#include "bench/server/benchmarks.h"

#include "bench/server/broker.h"
#include "bench/server/load_clients.h"
#include "bench/server/probes.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { TRIGGERS = 400, ROOM_SIZE = 25, SMALL_ROOM_SIZE = 10, WARM_UP_MS = 1000 };
enum { AGE_MS = 65000 }; /* of rooms that have all the history that a takeover must read */
enum { SMALL_MESSAGE = 100, LARGE_MESSAGE = 16000 };

typedef struct bench_trial {
    const bench_definition *row;
    bench_result *result;
    bench_world_file world;
    uint32_t miscounts;
} bench_trial;

/* Players who walk on a thread of their own, so that they do not delay the probes. */
typedef struct bench_game {
    bench_scene town;
    bench_clients *clients;
    bench_probes *probes;
    pthread_t walker;
    atomic_uint rounds;
    atomic_bool over;
} bench_game;

static void *walk(void *state)
{
    bench_game *game = state;
    for (; !game->over; game->rounds++)
        bench_clients_walk(game->clients, 1);
    return NULL;
}

static bench_game *begin_game(ENetAddress server, uint32_t players, uint32_t room_size,
                              bool may_be_disconnected)
{
    bench_game *game = bench_alloc(1, sizeof *game);
    game->town = bench_scene_create(&bench_town, TRIGGERS);
    game->town.rate = BENCH_CLIENT_RATE;
    game->clients = bench_clients_join(
        &(bench_clients_def){&game->town, players, server, .welcomed = true,
                             .may_be_disconnected = may_be_disconnected, .room_size = room_size});
    if (pthread_create(&game->walker, NULL, walk, game) != 0)
        bench_fail("the players", "they got no thread");
    game->probes = bench_probes_join(server, (players + room_size - 1) / room_size);
    bench_probes_time(game->probes, WARM_UP_MS);
    return game;
}

static void end_game(bench_trial *trial, bench_game *game)
{
    game->over = true;
    pthread_join(game->walker, NULL);
    trial->miscounts += bench_probes_miscounts(game->probes);
    bench_probes_destroy(game->probes);
    bench_clients_destroy(game->clients);
    bench_scene_destroy(&game->town);
    free(game);
}

static double record(bench_trial *trial, const char *setting, const char *what, const char *unit,
                     double value)
{
    char name[sizeof trial->result->figures->what];
    snprintf(name, sizeof name, "%s, %s", setting, what);
    return bench_sample(trial->result, name, unit, value);
}

/* Totals at one moment, or what a second adds to them. */
typedef struct bench_meters {
    double ms, rounds, node_cpu_ms;
    bench_traffic journal, events;
} bench_meters;

static bench_meters read_meters(const bench_game *game, const bench_process *node,
                                bench_broker *broker)
{
    bench_meters meters = {bench_now_ms(), game->rounds, .node_cpu_ms = bench_cpu_ms(node)};
    if (broker) {
        meters.journal = bench_broker_traffic(broker, "tripline-journal");
        meters.events = bench_broker_traffic(broker, "tripline-events");
    }
    return meters;
}

static bench_traffic traffic_rate(bench_traffic from, bench_traffic to, double seconds)
{
    return (bench_traffic){
        (to.messages - from.messages) / seconds, (to.bytes - from.bytes) / seconds,
        (to.leader_cpu_ms - from.leader_cpu_ms) / seconds, (to.cpu_ms - from.cpu_ms) / seconds};
}

typedef struct bench_cost {
    bench_latency latency;
    bench_meters rate;
} bench_cost;

static bench_cost play_on(bench_trial *trial, const char *setting, bench_process node,
                          bench_broker *broker)
{
    bench_game *game = begin_game(node.address, trial->row->size, ROOM_SIZE, false);
    bench_meters from = read_meters(game, &node, broker);
    bench_latency latency =
        bench_probes_time(game->probes, 1000.0 * trial->row->ticks / BENCH_TICK_RATE);
    bench_meters to = read_meters(game, &node, broker);
    end_game(trial, game);
    bench_stop(&node);

    double seconds = (to.ms - from.ms) / 1000;
    bench_meters rate = {.rounds = (to.rounds - from.rounds) / seconds,
                         .node_cpu_ms = (to.node_cpu_ms - from.node_cpu_ms) / seconds,
                         .journal = traffic_rate(from.journal, to.journal, seconds),
                         .events = traffic_rate(from.events, to.events, seconds)};
    record(trial, setting, "rate reached", "Hz", rate.rounds);
    record(trial, setting, "command to event, p50", "ms", latency.median);
    record(trial, setting, "command to event, p99", "ms", latency.p99);
    record(trial, setting, "node's CPU a player", "us/s",
           1000 * rate.node_cpu_ms / trial->row->size);
    return (bench_cost){latency, rate};
}

static void record_traffic(bench_trial *trial, const char *setting, const bench_meters *rate)
{
    const bench_traffic *journal = &rate->journal;
    double players = trial->row->size;
    record(trial, setting, "all NATS's CPU a player", "us/s", 1000 * journal->cpu_ms / players);
    record(trial, setting, "leader's CPU a player", "us/s",
           1000 * journal->leader_cpu_ms / players);
    record(trial, setting, "leader's CPU a journal message", "us",
           1000 * journal->leader_cpu_ms / journal->messages);
    record(trial, setting, "journal", "messages/s", journal->messages);
    record(trial, setting, "journal's size", "kB/s", journal->bytes / 1000);
    record(trial, setting, "event stream", "messages/s", rate->events.messages);
    record(trial, setting, "event stream's size", "kB/s", rate->events.bytes / 1000);
}

static void record_ratios(bench_trial *trial, const char *setting, const bench_cost *cost,
                          const bench_cost *local)
{
    double node_ms = cost->rate.node_cpu_ms, local_ms = local->rate.node_cpu_ms;
    record(trial, setting, "p50 against --data", "x", cost->latency.median / local->latency.median);
    record(trial, setting, "p99 against --data", "x", cost->latency.p99 / local->latency.p99);
    record(trial, setting, "node's CPU against --data", "x", node_ms / local_ms);
    record(trial, setting, "all CPU against --data", "x",
           (node_ms + cost->rate.journal.cpu_ms) / local_ms);
}

/* Two sizes of message tell the cost of a message from that of its bytes. */
static void record_message_costs(bench_trial *trial, const char *setting, bench_broker *broker)
{
    double small_us = bench_broker_message_us(broker, SMALL_MESSAGE);
    double large_us = bench_broker_message_us(broker, LARGE_MESSAGE);
    record(trial, setting, "leader's CPU a bare message", "us", small_us);
    record(trial, setting, "leader's CPU a further kB", "us",
           1000 * (large_us - small_us) / (LARGE_MESSAGE - SMALL_MESSAGE));
}

static bench_process start_node(const bench_trial *trial, const bench_broker *broker)
{
    return bench_serve_with_nats(&trial->world, 2 * trial->row->size, bench_broker_urls(broker));
}

/* With `sync_interval: always`, against the same servers without it. */
static void compare_synced(bench_trial *trial, uint32_t servers, const bench_cost *unsynced)
{
    const char *setting = servers > 1 ? "3 NATS, synced" : "1 NATS, synced";
    bench_broker *broker = bench_broker_start(servers, true);
    bench_cost cost = play_on(trial, setting, start_node(trial, broker), broker);
    bench_broker_stop(broker);
    record(trial, setting, "journal", "messages/s", cost.rate.journal.messages);
    record(trial, setting, "p50 against unsynced", "x",
           cost.latency.median / unsynced->latency.median);
    record(trial, setting, "p99 against unsynced", "x", cost.latency.p99 / unsynced->latency.p99);
    record(trial, setting, "NATS's CPU against unsynced", "x",
           cost.rate.journal.cpu_ms / unsynced->rate.journal.cpu_ms);
}

static void compare(bench_trial *trial, const char *setting, uint32_t servers,
                    const bench_cost *local)
{
    bench_broker *broker = bench_broker_start(servers, false);
    bench_cost cost = play_on(trial, setting, start_node(trial, broker), broker);
    record_traffic(trial, setting, &cost.rate);
    if (local)
        record_ratios(trial, setting, &cost, local);
    if (servers > 1)
        record_message_costs(trial, setting, broker);
    bench_broker_stop(broker);
    compare_synced(trial, servers, &cost);
}

/* One node has all the rooms, and gets this signal. Returns the slowest room's pause, as the
 * median of the repeats so far. */
static double lose_node(bench_trial *trial, int signal, uint32_t players)
{
    bench_broker *broker = bench_broker_start(BENCH_MAX_NATS, false);
    bench_process owner = start_node(trial, broker), survivor = start_node(trial, broker);
    bench_game *game = begin_game(owner.address, players, SMALL_ROOM_SIZE, true);
    if (players > SMALL_ROOM_SIZE)
        bench_probes_time(game->probes, AGE_MS);
    kill(owner.id, signal);
    /* Positions for a dead machine would cost the others nothing. */
    game->over = signal == SIGKILL;
    bench_latency pause = signal == SIGKILL ? bench_probes_fail_over(game->probes, survivor.address)
                                            : bench_probes_follow(game->probes);
    end_game(trial, game);
    bench_stop(&owner);
    bench_stop(&survivor);
    bench_broker_stop(broker);

    const char *setting = signal == SIGKILL ? "takeover" : "drain";
    if (players == SMALL_ROOM_SIZE)
        return record(trial, setting, "one room", "ms", pause.most);
    record(trial, setting, "first of all rooms", "ms", pause.least);
    record(trial, setting, "median of all rooms", "ms", pause.median);
    return record(trial, setting, "last of all rooms", "ms", pause.most);
}

void bench_cluster(const bench_definition *row, const bench_options *options, bench_result *result)
{
    bench_scene town = bench_scene_create(&bench_town, TRIGGERS);
    bench_trial trial = {row, result,
                         .world = bench_world_file_write(&town, town.first_player, "actor")};
    bench_scene_destroy(&town);

    double one_ms = 0, all_ms = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        bench_cost local;
        if (!options->no_peer)
            local =
                play_on(&trial, "--data", bench_serve_with_data(&trial.world, 2 * row->size), NULL);
        compare(&trial, "1 NATS", 1, options->no_peer ? NULL : &local);
        compare(&trial, "3 NATS", BENCH_MAX_NATS, options->no_peer ? NULL : &local);
        one_ms = lose_node(&trial, SIGKILL, SMALL_ROOM_SIZE);
        all_ms = lose_node(&trial, SIGKILL, row->size);
        lose_node(&trial, SIGTERM, SMALL_ROOM_SIZE);
        lose_node(&trial, SIGTERM, row->size);
    }
    fclose(trial.world.file);

    bench_add_target(result, (bench_target){"takeover of one room", " s", one_ms / 1000,
                                            BENCH_AT_MOST, 3, .is_correctness = false});
    bench_add_target(result,
                     (bench_target){"takeover of the last of all rooms", " s", all_ms / 1000,
                                    BENCH_AT_MOST, 10, .is_correctness = false});
    bench_add_target(result, (bench_target){"counts lost or doubled", "", trial.miscounts,
                                            BENCH_AT_MOST, 0, .is_correctness = true});
}
