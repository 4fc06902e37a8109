/* What interest management costs under the default audience, `near`. Each run has a new server. */
#include "bench/server/benchmarks.h"

#include "bench/server/load_clients.h"
#include "bench/server/metrics.h"
#include <math.h>

/* Two cores cannot carry the packets of 10,000 clients and of their generator. So both sizes play
 * in slow motion: each tick has the same work, and ticks and packets are further apart. */
#define SLOWDOWN 4.0

enum { POSITION_RATE = 10, STORM_ROUNDS = BENCH_CLIENT_RATE, WARM_UP_ROUNDS = BENCH_CLIENT_RATE };

typedef struct view_load {
    uint32_t size; /* of the town */
    uint32_t clients, position_rate, rounds;
    double slowdown;
    uint32_t joins_per_round;
    bool has_resting_objects; /* the town's own players are in the file, and stand still */
} view_load;

typedef struct view_cost {
    double join_ms;           /* CPU, until all have joined and have been told of each other */
    double cores, tick_ms;    /* while they walk */
    double rate, overruns;    /* the positions a second that a client managed to send */
    double events, kilobytes; /* that a client received in a second; the second is of positions */
} view_cost;

static void time_walking(const view_load *load, const bench_process *server, bench_clients *clients,
                         view_cost *cost)
{
    bench_metrics before = bench_metrics_read(server);
    uint64_t events = bench_clients_received(clients).events;
    uint64_t bytes = bench_clients_position_bytes(clients);
    double began = bench_now_ms(), cpu_ms = bench_cpu_ms(server);
    bench_clients_walk(clients, load->rounds);
    double ms = bench_now_ms() - began, client_seconds = ms / 1000 * load->clients;
    cost->cores = (bench_cpu_ms(server) - cpu_ms) / ms;

    bench_metrics after = bench_metrics_read(server);
    cost->tick_ms =
        1000 * (after.tick_seconds - before.tick_seconds) / (after.ticks - before.ticks);
    cost->overruns = after.overruns - before.overruns;
    cost->rate = 1000 * load->rounds / ms;
    cost->events = (double)(bench_clients_received(clients).events - events) / client_seconds;
    cost->kilobytes =
        (double)(bench_clients_position_bytes(clients) - bytes) / 1000 / client_seconds;
}

static view_cost measure(view_load load)
{
    bench_scene scene = bench_scene_create(&bench_town, load.size);
    scene.rate = BENCH_CLIENT_RATE;
    scene.slowdown = fmax(load.slowdown, 1);
    bench_world_file world = bench_world_file_write(
        &scene, load.has_resting_objects ? scene.count : scene.first_player, NULL);
    bench_process server = bench_serve_with_http(&world, load.clients + 2);

    /* The first player opens the room, which is no part of a join's cost. */
    bench_clients_def def = {&scene, 1, server.address, .welcomed = true, .hears_all_kinds = true};
    bench_clients *opener = bench_clients_join(&def);
    def.clients = load.clients;
    def.joins_per_round = load.joins_per_round;
    def.position_rate = load.position_rate;
    double cpu_ms = bench_cpu_ms(&server);
    bench_clients *clients = bench_clients_join(&def);
    bench_clients_stand(clients, 2);
    view_cost cost = {.join_ms = bench_cpu_ms(&server) - cpu_ms};
    bench_clients_destroy(opener);

    if (load.rounds > 0) {
        bench_clients_walk(clients, WARM_UP_ROUNDS);
        time_walking(&load, &server, clients, &cost);
    }
    bench_stop(&server);
    bench_clients_destroy(clients);
    fclose(world.file);
    bench_scene_destroy(&scene);
    return cost;
}

static void sample_cost(bench_result *result, const char *who, const view_cost *cost)
{
    const struct {
        const char *what, *unit;
        double value;
    } figures[] = {{"CPU while walking", "cores", cost->cores},
                   {"a tick", "ms", cost->tick_ms},
                   {"overruns", "", cost->overruns},
                   {"rate reached", "Hz", cost->rate},
                   {"events to a client", "a second", cost->events},
                   {"positions to a client", "kB a second", cost->kilobytes}};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        char what[48];
        snprintf(what, sizeof what, "%s, %s", who, figures[i].what);
        bench_sample(result, what, figures[i].unit, figures[i].value);
    }
}

void bench_views(const bench_definition *row, const bench_options *options, bench_result *result)
{
    double walking = 0, delivered = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        uint32_t tenth = row->size / 10;
        view_cost small =
            measure((view_load){tenth, tenth, POSITION_RATE, row->ticks, .slowdown = SLOWDOWN});
        view_cost large = measure(
            (view_load){row->size, row->size, POSITION_RATE, row->ticks, .slowdown = SLOWDOWN});
        sample_cost(result, "small", &small);
        sample_cost(result, "large", &large);
        /* An overloaded machine sends fewer positions, which must not make it look cheaper. */
        walking = bench_sample(result, "large against small, walking", "x",
                               (large.cores / large.rate) / (small.cores / small.rate));
        bench_sample(result, "large against small, a tick", "x", large.tick_ms / small.tick_ms);
        delivered = bench_sample(result, "large against small, positions a client", "x",
                                 large.kilobytes / small.kilobytes);
    }
    bench_add_target(result, (bench_target){"cost of ten times the walkers", "x", walking,
                                            BENCH_AT_MOST, 12, .is_correctness = false});
    bench_add_target(result,
                     (bench_target){"positions a client, large against small", "x", delivered,
                                    BENCH_AT_LEAST, 0.9, .is_correctness = false});
}

static double cost_of_joins(uint32_t clients, uint32_t joins_per_round)
{
    return measure((view_load){clients, clients, .joins_per_round = joins_per_round}).join_ms;
}

/* A client gets one packet for all the neighbours that join in one tick, so a short storm sends
 * fewer packets for each join. Both storms therefore last a second. */
void bench_join_storm(const bench_definition *row, const bench_options *options,
                      bench_result *result)
{
    double ratio = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        uint32_t per_round = row->size / STORM_ROUNDS;
        double small = cost_of_joins(row->size / 10, per_round / 10);
        double large = cost_of_joins(row->size, per_round);
        double brief = cost_of_joins(row->size / 10, per_round);
        bench_sample(result, "small, CPU of the joins", "ms", small);
        bench_sample(result, "large, CPU of the joins", "ms", large);
        ratio = bench_sample(result, "large against small", "x", large / small);
        bench_sample(result, "large against small at the same rate", "x", large / brief);
    }
    bench_add_target(result, (bench_target){"cost of ten times the joins", "x", ratio,
                                            BENCH_AT_MOST, 12, .is_correctness = false});
}

void bench_default_town(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    double overruns = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        view_cost plain = measure((view_load){row->size, row->size, .rounds = row->ticks});
        sample_cost(result, "default", &plain);
        overruns += plain.overruns;
        if (options->no_peer)
            continue;
        view_cost more =
            measure((view_load){row->size, row->size, POSITION_RATE, .rounds = row->ticks});
        sample_cost(result, "subscribed", &more);
    }
    bench_add_target(result, (bench_target){"overruns in all repeats", "", overruns, BENCH_AT_MOST,
                                            0, .is_correctness = false});
}

void bench_resting(const bench_definition *row, const bench_options *options, bench_result *result)
{
    double ratio = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        view_load load = {row->size, 1, BENCH_TICK_RATE, row->ticks, .has_resting_objects = true};
        double with = measure(load).tick_ms;
        load.position_rate = 0;
        double without = measure(load).tick_ms;
        bench_sample(result, "with positions, a tick", "ms", with);
        bench_sample(result, "without, a tick", "ms", without);
        ratio = bench_sample(result, "with against without", "x", with / without);
    }
    bench_add_target(result, (bench_target){"a tick against no subscriber", "x", ratio,
                                            BENCH_AT_MOST, 2, .is_correctness = false});
}
