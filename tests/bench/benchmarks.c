#include "bench/benchmarks.h"

#include "base/base.h"
#include "bench/memory.h"
#include "bench/server/benchmarks.h"
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static bench_run *add_run(bench_result *result, const bench_engine *engine,
                          const bench_definition *row, uint32_t size)
{
    bench_run *run = &result->runs[result->run_count++];
    *run = (bench_run){
        .engine = engine, .kind = row->kind, .size = size, .threads = 1, .ticks = row->ticks};
    return run;
}

/* NULL if the peer is left out. */
static bench_run *add_peer(bench_result *result, const bench_options *options,
                           const bench_definition *row, uint32_t size)
{
    return options->no_peer ? NULL : add_run(result, &bench_bullet, row, size);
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

static void expect_speed(bench_result *result, const char *what, const bench_run *run,
                         const bench_run *baseline, double times)
{
    if (baseline)
        bench_add_target(result, (bench_target){what, "x", baseline->ms / run->ms, BENCH_AT_LEAST,
                                                times, .is_correctness = false});
}

static void compare_with_bullet(const bench_engine *engine, double times,
                                const bench_definition *row, const bench_options *options,
                                bench_result *result)
{
    const bench_run *ours = add_run(result, engine, row, row->size);
    const bench_run *peer = add_peer(result, options, row, row->size);
    bench_run_interleaved(result->runs, result->run_count, options->method);
    if (!peer)
        return;
    expect_speed(result, "speed against Bullet", ours, peer, times);
    double apart = fabs((double)ours->counts.enters - (double)peer->counts.enters);
    double percent = 100 * apart / fmax((double)peer->counts.enters, 1);
    bench_add_target(result, (bench_target){"difference in enters", "%", percent, BENCH_AT_MOST, 1,
                                            .is_correctness = true});
}

static void against_bullet(const bench_definition *row, const bench_options *options,
                           bench_result *result)
{
    compare_with_bullet(&bench_tripline, 20, row, options, result);
}

static void whole_server(const bench_definition *row, const bench_options *options,
                         bench_result *result)
{
    bench_options by_cpu = *options;
    by_cpu.method.cpu_time = true;
    compare_with_bullet(&bench_served, 6, row, &by_cpu, result);
}

static void a_tenth_moving(const bench_definition *row, const bench_options *options,
                           bench_result *result)
{
    const bench_run *all = add_run(result, &bench_tripline, row, row->size);
    bench_run *tenth = add_run(result, &bench_tripline, row, row->size);
    tenth->kind = BENCH_QUIET_TOWN;
    bench_run_interleaved(result->runs, result->run_count, options->method);
    expect_speed(result, "speed against all moving", tenth, all, 5);
}

static void peak_memory(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    (void)options;
    bench_add_target(result, (bench_target){"peak of the whole process", " MB",
                                            bench_peak_megabytes(row->size), BENCH_AT_MOST, 150,
                                            .is_correctness = false});
}

static void two_threads(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    bench_run *one = add_run(result, &bench_tripline, row, row->size);
    bench_run *two = add_run(result, &bench_tripline, row, row->size);
    two->threads = 2;
    one->hashed = two->hashed = true;
    bench_run_interleaved(result->runs, result->run_count,
                          (bench_method){.repeats = options->method.repeats});
    expect_speed(result, "speed against one thread", two, one, 1.5);
    bench_add_target(result, (bench_target){"event hashes that differ", "", one->hash != two->hash,
                                            BENCH_AT_MOST, 0, .is_correctness = true});
}

static void at_two_sizes(const bench_definition *row, const bench_options *options,
                         bench_result *result)
{
    const bench_run *small = add_run(result, &bench_tripline, row, row->size / 10);
    const bench_run *small_peer = add_peer(result, options, row, row->size / 10);
    const bench_run *large = add_run(result, &bench_tripline, row, row->size);
    const bench_run *large_peer = add_peer(result, options, row, row->size);
    bench_run_interleaved(result->runs, result->run_count, options->method);
    expect_speed(result, "speed against Bullet, small", small, small_peer, 1);
    expect_speed(result, "speed against Bullet, large", large, large_peer, 1);

    /* "About ten times" is taken as half as much again, for the caches that are outgrown. */
    double more_events = (double)large->counts.events / fmax((double)small->counts.events, 1);
    bench_add_target(result, (bench_target){"cost of ten times the size", "x",
                                            large->ms / small->ms, BENCH_AT_MOST,
                                            1.5 * fmax(10, more_events), .is_correctness = false});
}

const bench_definition bench_definitions[] = {
    {"real-town", "The real town", against_bullet, BENCH_REAL_TOWN, 10000, 30},
    {"town", "The town", against_bullet, BENCH_TOWN, 10000, 30},
    {"big-town", "The town, ten times the size", against_bullet, BENCH_TOWN, 100000, 15},
    {"tenth", "The town with a tenth moving", a_tenth_moving, BENCH_TOWN, 10000, 150},
    {"memory", "The big town's memory", peak_memory, BENCH_TOWN, 100000, 0},
    {"threads", "The big town on two threads", two_threads, BENCH_TOWN, 100000, 120},
    {"crowd", "Players with interactors, in one trigger", at_two_sizes, BENCH_CROWD, 20000, 15},
    {"moving", "Moving triggers", at_two_sizes, BENCH_MOVING, 10000, 30},
    {"mixed", "1 m and 1 km volumes", at_two_sizes, BENCH_MIXED, 20000, 15},
    {"teleport", "Everyone teleporting, every tick", at_two_sizes, BENCH_TELEPORT, 10000, 10},
    {"tower", "A tower of floors", at_two_sizes, BENCH_TOWER, 20000, 15},
    {"far", "Long moves among the big town's triggers", bench_long_moves, BENCH_TOWN, 100000, 0},
    {"motion", "10,000 guards that patrol the town, or blades that spin", bench_motion, BENCH_TOWN,
     10000, 150},
    {"server", "The whole server, fed the town by a backend", whole_server, BENCH_TOWN, 10000, 45},
    {"real-server", "The whole server, fed the real town", whole_server, BENCH_REAL_TOWN, 10000,
     45},
    {"clients", "10,000 clients at 20 Hz in one room", bench_many_clients, BENCH_TOWN, 10000, 100},
    {"encrypted", "10,000 encrypted clients at 20 Hz in one room", bench_encrypted_clients,
     BENCH_TOWN, 10000, 100},
    {"joins", "500 encrypted clients join each second, while others play", bench_joins_during_play,
     BENCH_TOWN, 10000, 0},
    {"data", "1,000 clients at 20 Hz, with --data", bench_stored_clients, BENCH_TOWN, 1000, 200},
    {"walls", "10,000 clients among 30,000 walls", bench_walled_clients, BENCH_WALLED_TOWN, 10000,
     100},
    {"views", "1,000 and 10,000 clients that see those near them", bench_views, BENCH_TOWN, 10000,
     40},
    {"storm", "1,000 and 10,000 clients that join at once", bench_join_storm, BENCH_TOWN, 10000, 0},
    {"defaults", "5,000 clients in the town, with default settings", bench_default_town, BENCH_TOWN,
     5000, 200},
    {"resting", "One subscriber among 20,000 resting objects", bench_resting, BENCH_TOWN, 20000,
     60},
    {"rooms", "500 rooms of 10 players", bench_busy_rooms, BENCH_TOWN, 5000, 120},
    {"idle", "1,000 rooms of one player, nobody moving", bench_idle_rooms, BENCH_TOWN, 1000, 60},
    {"cluster", "2,000 players in rooms of 25, on NATS", bench_cluster, BENCH_TOWN, 2000, 120},
};

const size_t bench_definition_count = TL_COUNT(bench_definitions);

bool bench_target_holds(const bench_target *target)
{
    return target->bound == BENCH_AT_LEAST ? target->value >= target->limit
                                           : target->value <= target->limit;
}
