/* Many rooms, each a town of its own. Each repeat starts a server afresh. */
#include "bench/server/benchmarks.h"

#include "base/base.h"
#include "bench/server/bare.h"
#include "bench/server/bots.h"
#include "bench/server/load_clients.h"
#include <math.h>

enum {
    TRIGGERS = 400,
    PLAYERS_IN_A_MATCH = 10,
    FURTHER_ROOMS = 40,
    SETTLING_ROUNDS = BENCH_CLIENT_RATE
};

static bench_world_file write_town(uint32_t triggers)
{
    bench_scene scene = bench_scene_create(&bench_town, triggers);
    bench_world_file world = bench_world_file_write(&scene, scene.first_player, NULL);
    bench_scene_destroy(&scene);
    return world;
}

static bench_bots_summary play_matches(const bench_world_file *world, uint32_t rooms,
                                       uint32_t seconds)
{
    bench_process server = bench_serve(world, rooms * PLAYERS_IN_A_MATCH, 0);
    bench_process bots = bench_bots_start(
        &(bench_bots_def){&server, world, rooms * PLAYERS_IN_A_MATCH, rooms, .seconds = seconds});
    bench_bots_summary played = bench_bots_finish(&bots);
    bench_stop(&server);
    return played;
}

void bench_busy_rooms(const bench_definition *row, const bench_options *options,
                      bench_result *result)
{
    bench_world_file world = write_town(TRIGGERS);
    uint32_t seconds = row->ticks / BENCH_TICK_RATE;
    double p99_ms = 0, rate = 0, mismatches = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        bench_bots_summary all = play_matches(&world, row->size / PLAYERS_IN_A_MATCH, seconds);
        mismatches += all.mismatches;
        bench_sample(result, "position to event, p50", "ms", all.p50_ms);
        p99_ms = bench_sample(result, "position to event, p99", "ms", all.p99_ms);
        rate = bench_sample(result, "rate reached", "Hz", all.rate);
        if (options->no_peer)
            continue;
        bench_bots_summary one = play_matches(&world, 1, seconds / 2);
        bench_sample(result, "one room alone, p50", "ms", one.p50_ms);
        bench_sample(result, "one room alone, p99", "ms", one.p99_ms);
    }
    fclose(world.file);
    bench_add_target(result,
                     (bench_target){"p99 from position to event", " ms", p99_ms, BENCH_AT_MOST,
                                    2000.0 / BENCH_TICK_RATE, .is_correctness = false});
    bench_add_target(result,
                     (bench_target){"rate that the bots reached", " Hz", rate, BENCH_AT_LEAST,
                                    0.9 * BENCH_CLIENT_RATE, .is_correctness = false});
    bench_add_target(result, (bench_target){"events missing or unexpected, and failed bots", "",
                                            mismatches, BENCH_AT_MOST, 0, .is_correctness = true});
}

typedef struct bench_rest {
    double core_percent, room_bytes, opening_ms;
} bench_rest;

static bench_rest rest_on(bench_process server, const bench_definition *row, bool ours)
{
    bench_scene town = bench_scene_create(&bench_town, TRIGGERS);
    double cpu_ms = bench_cpu_ms(&server), bytes = bench_resident_bytes(&server);
    bench_clients *clients = bench_clients_join(
        &(bench_clients_def){&town, row->size, server.address, .welcomed = ours, .room_size = 1});
    bench_rest rest = {.opening_ms = (bench_cpu_ms(&server) - cpu_ms) / row->size};
    bench_clients_stand(clients, SETTLING_ROUNDS);

    double began = bench_now_ms();
    cpu_ms = bench_cpu_ms(&server);
    bench_clients_stand(clients, row->ticks * BENCH_CLIENT_RATE / BENCH_TICK_RATE);
    rest.core_percent = 100 * (bench_cpu_ms(&server) - cpu_ms) / (bench_now_ms() - began);
    rest.room_bytes = (bench_resident_bytes(&server) - bytes) / row->size;

    bench_stop(&server);
    bench_clients_destroy(clients);
    bench_scene_destroy(&town);
    return rest;
}

void bench_idle_rooms(const bench_definition *row, const bench_options *options,
                      bench_result *result)
{
    bench_world_file world = write_town(TRIGGERS);
    double percent = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        bench_rest ours = rest_on(bench_serve(&world, row->size, 0), row, true);
        percent = bench_sample(result, "Tripline, share of a core", "%", ours.core_percent);
        bench_sample(result, "Tripline, CPU to open a room", "ms", ours.opening_ms);
        bench_sample(result, "Tripline, memory a room", "kB", ours.room_bytes / 1000);
        if (!options->no_peer)
            bench_sample(result, "bare ENet, share of a core", "%",
                         rest_on(bench_serve_bare(row->size), row, false).core_percent);
    }
    fclose(world.file);
    bench_add_target(result, (bench_target){"share of a core", "%", percent, BENCH_AT_MOST, 5,
                                            .is_correctness = false});
}

typedef struct bench_room_cost {
    double opening_ms, playing_ms, megabytes;
} bench_room_cost;

/* All that a new server spends on these rooms, their players included. */
static bench_room_cost cost_of_rooms(const bench_world_file *world, const bench_definition *row,
                                     uint32_t rooms, uint32_t players_each, uint32_t rounds)
{
    bench_scene town = bench_scene_create(row->kind, row->size);
    town.rate = BENCH_CLIENT_RATE;
    bench_process server = bench_serve(world, rooms * players_each + 1, 1);
    double started_ms = bench_cpu_ms(&server);
    bench_clients *clients = bench_clients_join(&(bench_clients_def){
        &town, rooms * players_each, server.address, .welcomed = true, .room_size = players_each});
    double opened_ms = bench_cpu_ms(&server);
    bench_clients_walk(clients, rounds);
    bench_room_cost cost = {opened_ms - started_ms, bench_cpu_ms(&server) - opened_ms,
                            bench_resident_bytes(&server) / 1e6};
    bench_stop(&server);
    bench_clients_destroy(clients);
    bench_scene_destroy(&town);
    return cost;
}

static bench_room_cost cost_of_further_room(const bench_world_file *world,
                                            const bench_definition *row, uint32_t players,
                                            uint32_t rounds)
{
    bench_room_cost one = cost_of_rooms(world, row, 1, players, rounds);
    bench_room_cost all = cost_of_rooms(world, row, 1 + FURTHER_ROOMS, players, rounds);
    return (bench_room_cost){(all.opening_ms - one.opening_ms) / FURTHER_ROOMS,
                             (all.playing_ms - one.playing_ms) / FURTHER_ROOMS,
                             (all.megabytes - one.megabytes) / FURTHER_ROOMS};
}

void bench_further_room(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    bench_world_file world = write_town(row->size);
    uint32_t seconds = row->ticks / BENCH_TICK_RATE;
    double ms = 0, opened_mb = 0, played_mb = 0;
    for (uint32_t repeat = 0; repeat < options->method.repeats; repeat++) {
        bench_room_cost opened = cost_of_further_room(&world, row, 1, 0);
        ms = bench_sample(result, "opened by one player, CPU", "ms", opened.opening_ms);
        opened_mb = bench_sample(result, "opened by one player, memory", "MB", opened.megabytes);
        bench_room_cost played =
            cost_of_further_room(&world, row, PLAYERS_IN_A_MATCH, seconds * BENCH_CLIENT_RATE);
        bench_sample(result, "ten players, CPU to open and join", "ms", played.opening_ms);
        bench_sample(result, "ten players, CPU a second of play", "ms",
                     played.playing_ms / seconds);
        played_mb = bench_sample(result, "ten players, memory after play", "MB", played.megabytes);
    }
    fclose(world.file);
    bench_add_target(result, (bench_target){"CPU to open it", " ms", ms, BENCH_AT_MOST, 5,
                                            .is_correctness = false});
    bench_add_target(result, (bench_target){"memory once opened", " MB", opened_mb, BENCH_AT_MOST,
                                            1, .is_correctness = false});
    bench_add_target(result, (bench_target){"memory after play", " MB", played_mb, BENCH_AT_MOST, 1,
                                            .is_correctness = false});
}
