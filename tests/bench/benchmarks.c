#include "bench/benchmarks.h"

#include "base/base.h"
#include "bench/memory.h"
#include "bench/server/benchmarks.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

bench_run *bench_add_run(bench_result *result, const bench_engine *engine,
                         const bench_scene_kind *kind, uint32_t size, uint32_t ticks)
{
    bench_run *run = &result->runs[result->run_count++];
    *run = (bench_run){.engine = engine, .kind = kind, .size = size, .threads = 1, .ticks = ticks};
    return run;
}

double bench_sample(bench_result *result, const char *what, const char *unit, double value)
{
    bench_figure *figure = result->figures;
    while (figure->what[0] && strcmp(figure->what, what) != 0)
        figure++;
    result->figure_count += !figure->what[0];
    snprintf(figure->what, sizeof figure->what, "%s", what);
    figure->unit = unit;
    figure->samples[figure->count++] = value;
    figure->median = bench_median(figure->samples, figure->count);
    return figure->median;
}

void bench_must(tl_status status, const tl_error *err)
{
    if (status != TL_OK)
        bench_fail(tl_status_name(status), err->message);
}

double bench_cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

void bench_add_target(bench_result *result, bench_target target)
{
    result->targets[result->target_count++] = target;
}

void bench_expect_linear(bench_result *result, const char *what, const bench_run *small,
                         const bench_run *large)
{
    double more_events = (double)large->counts.events / fmax((double)small->counts.events, 1);
    bench_add_target(result, (bench_target){what, "x", large->ms / small->ms, BENCH_AT_MOST,
                                            fmax(12, more_events), .is_correctness = false});
}

static void peak_memory(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    (void)options;
    bench_add_target(result, (bench_target){"peak of the whole process", " MB",
                                            bench_peak_megabytes(row->size), BENCH_AT_MOST, 150,
                                            .is_correctness = false});
}

const bench_definition bench_definitions[] = {
    {"real-town", "The real town", bench_real_library, &bench_real_town, 10000, 150},
    {"town", "The plain town", bench_plain_library, &bench_town, 10000, 300},
    {"real-server", "The whole server, fed the real town", bench_real_server, &bench_real_town,
     10000, 60},
    {"server", "The whole server, fed the plain town", bench_plain_server, &bench_town, 10000, 60},
    {"teleport", "Everyone teleporting, every tick", bench_teleports, &bench_teleporting_town,
     10000, 60},
    {"big-real-town", "The real town, ten times the size", bench_two_sizes, &bench_real_town,
     100000, 100},
    {"big-town", "The plain town, ten times the size", bench_two_sizes, &bench_town, 100000, 150},
    {"crowd", "Players with interactors, in one trigger", bench_two_sizes, &bench_crowd, 20000,
     150},
    {"moving", "Moving triggers", bench_two_sizes, &bench_moving_town, 10000, 150},
    {"mixed", "1 m and 1 km volumes", bench_two_sizes, &bench_mixed, 20000, 150},
    {"tower", "A tower of floors", bench_two_sizes, &bench_tower, 20000, 150},
    {"features", "What each feature costs", bench_features, &bench_town, 10000, 150},
    {"gates", "A gate for each player", bench_gates, &bench_town, 10000, 150},
    {"pile", "Players who walk through a pile of items", bench_pile, &bench_town, 100, 300},
    {"tenth", "The town with a tenth moving", bench_tenth_moving, &bench_town, 10000, 300},
    {"memory", "The big town's memory", peak_memory, &bench_town, 100000, 0},
    {"threads", "The big town on two threads", bench_two_threads, &bench_town, 100000, 120},
    {"far", "Long moves among the big town's triggers", bench_long_moves, &bench_town, 100000, 0},
    {"motion", "10,000 guards that patrol the town, or blades that spin", bench_motion, &bench_town,
     10000, 150},
    {"clients", "10,000 clients at 20 Hz in one room", bench_many_clients, &bench_town, 10000, 100},
    {"encrypted", "10,000 encrypted clients at 20 Hz in one room", bench_encrypted_clients,
     &bench_town, 10000, 100},
    {"joins", "500 encrypted clients join each second, while others play", bench_joins_during_play,
     &bench_town, 10000, 0},
    {"data", "1,000 clients at 20 Hz, with --data", bench_stored_clients, &bench_town, 1000, 200},
    {"walls", "10,000 clients among 30,000 walls", bench_walled_clients, &bench_walled_town, 10000,
     100},
    {"views", "1,000 and 10,000 clients that see those near them", bench_views, &bench_town, 10000,
     40},
    {"storm", "1,000 and 10,000 clients that join at once", bench_join_storm, &bench_town, 10000,
     0},
    {"defaults", "5,000 clients in the town, with default settings", bench_default_town,
     &bench_town, 5000, 200},
    {"resting", "One subscriber among 20,000 resting objects", bench_resting, &bench_town, 20000,
     60},
    {"rooms", "500 rooms of 10 players", bench_busy_rooms, &bench_town, 5000, 120},
    {"idle", "1,000 rooms of one player, nobody moving", bench_idle_rooms, &bench_town, 1000, 60},
    {"further-room", "A further room of a world of 10,000 triggers", bench_further_room,
     &bench_town, 10000, 150},
    {"cluster", "2,000 players in rooms of 25, on NATS", bench_cluster, &bench_town, 2000, 120},
};

const size_t bench_definition_count = TL_COUNT(bench_definitions);

bool bench_target_holds(const bench_target *target)
{
    return target->bound == BENCH_AT_LEAST ? target->value >= target->limit
                                           : target->value <= target->limit;
}
