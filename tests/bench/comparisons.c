/* The benchmarks that play scenes on several engines, and compare their times and events. */
#include "bench/benchmarks.h"

#include <math.h>

/* The baselines do not sweep, so they miss what begins and ends within one tick. */
#define ENTERS_TOLERANCE_PERCENT 1
/* Bullet also casts one ray at a chest, where we try further points if that one is hidden. */
#define FOCUSES_TOLERANCE_PERCENT 3

typedef struct comparison {
    const bench_definition *row;
    const bench_options *options;
    bench_result *result;
} comparison;

static bench_run *add_run(const comparison *self, const bench_engine *engine,
                          const bench_scene_kind *kind, uint32_t size)
{
    return bench_add_run(self->result, engine, kind, size, self->row->ticks);
}

/* NULL if the baselines are left out. A target with a NULL run is left out too. */
static bench_run *add_peer(const comparison *self, const bench_engine *engine,
                           const bench_scene_kind *kind, uint32_t size)
{
    return self->options->no_peer ? NULL : add_run(self, engine, kind, size);
}

static void play(const comparison *self)
{
    bench_run_interleaved(self->result->runs, self->result->run_count, self->options->method);
}

/* The server waits for each tick, so only its CPU says what it costs. */
static void play_by_cpu(const comparison *self)
{
    bench_method method = self->options->method;
    method.cpu_time = true;
    bench_run_interleaved(self->result->runs, self->result->run_count, method);
}

static void expect_speed(bench_result *result, const char *what, const bench_run *run,
                         const bench_run *baseline, double times)
{
    if (baseline)
        bench_add_target(result, (bench_target){what, "x", baseline->ms / run->ms, BENCH_AT_LEAST,
                                                times, .is_correctness = false});
}

static void expect_close(bench_result *result, const char *what, uint64_t ours, uint64_t theirs,
                         double percent)
{
    double apart = fabs((double)ours - (double)theirs) / fmax((double)theirs, 1);
    bench_add_target(result, (bench_target){what, "%", 100 * apart, BENCH_AT_MOST, percent,
                                            .is_correctness = true});
}

static void expect_bullets_events(bench_result *result, const bench_run *ours,
                                  const bench_run *bullet)
{
    if (!bullet)
        return;
    expect_close(result, "difference from Bullet's enters", ours->counts.enters,
                 bullet->counts.enters, ENTERS_TOLERANCE_PERCENT);
    if (ours->kind->chests > 0)
        expect_close(result, "difference from Bullet's focuses", ours->counts.focuses,
                     bullet->counts.focuses, FOCUSES_TOLERANCE_PERCENT);
}

void bench_real_library(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *ours = add_run(&self, &bench_tripline, row->kind, row->size);
    const bench_run *bullet = add_peer(&self, &bench_bullet, row->kind, row->size);
    const bench_run *plain = add_peer(&self, &bench_tripline, &bench_town, row->size);
    play(&self);
    expect_speed(result, "speed against Bullet", ours, bullet, 15);
    if (plain)
        bench_add_target(result,
                         (bench_target){"cost against our plain town", "x", ours->ms / plain->ms,
                                        BENCH_AT_MOST, 4, .is_correctness = false});
    expect_bullets_events(result, ours, bullet);
}

void bench_plain_library(const bench_definition *row, const bench_options *options,
                         bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *ours = add_run(&self, &bench_tripline, row->kind, row->size);
    const bench_run *bullet = add_peer(&self, &bench_bullet, row->kind, row->size);
    const bench_run *grid = add_peer(&self, &bench_grid, row->kind, row->size);
    play(&self);
    expect_speed(result, "speed against the grid", ours, grid, 1.5);
    expect_bullets_events(result, ours, bullet);
    if (grid)
        expect_close(result, "difference from the grid's enters", ours->counts.enters,
                     grid->counts.enters, ENTERS_TOLERANCE_PERCENT);
}

void bench_real_server(const bench_definition *row, const bench_options *options,
                       bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *ours = add_run(&self, &bench_served, row->kind, row->size);
    const bench_run *bullet = add_peer(&self, &bench_bullet, row->kind, row->size);
    const bench_run *plain_bullet = add_peer(&self, &bench_bullet, &bench_town, row->size);
    play_by_cpu(&self);
    expect_speed(result, "speed against Bullet in the plain town", ours, plain_bullet, 1);
    expect_bullets_events(result, ours, bullet);
}

void bench_plain_server(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *ours = add_run(&self, &bench_served, row->kind, row->size);
    const bench_run *bullet = add_peer(&self, &bench_bullet, row->kind, row->size);
    play_by_cpu(&self);
    expect_speed(result, "speed against Bullet", ours, bullet, 6);
    expect_bullets_events(result, ours, bullet);
}

static void compare_two_sizes(const comparison *self, double times_bullet)
{
    const bench_definition *row = self->row;
    const bench_run *small = add_run(self, &bench_tripline, row->kind, row->size / 10);
    const bench_run *small_bullet = add_peer(self, &bench_bullet, row->kind, row->size / 10);
    const bench_run *large = add_run(self, &bench_tripline, row->kind, row->size);
    const bench_run *large_bullet = add_peer(self, &bench_bullet, row->kind, row->size);
    play(self);
    expect_speed(self->result, "speed against Bullet, small", small, small_bullet, times_bullet);
    expect_speed(self->result, "speed against Bullet, large", large, large_bullet, times_bullet);
    bench_expect_linear(self->result, "cost of ten times the size", small, large);
    expect_bullets_events(self->result, large, large_bullet);
}

void bench_two_sizes(const bench_definition *row, const bench_options *options,
                     bench_result *result)
{
    compare_two_sizes(&(comparison){row, options, result}, 1);
}

void bench_teleports(const bench_definition *row, const bench_options *options,
                     bench_result *result)
{
    compare_two_sizes(&(comparison){row, options, result}, 3);
}

void bench_tenth_moving(const bench_definition *row, const bench_options *options,
                        bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *all = add_run(&self, &bench_tripline, row->kind, row->size);
    const bench_run *tenth = add_run(&self, &bench_tripline, &bench_quiet_town, row->size);
    play(&self);
    expect_speed(result, "speed against all moving", tenth, all, 5);
}

void bench_two_threads(const bench_definition *row, const bench_options *options,
                       bench_result *result)
{
    const comparison self = {row, options, result};
    const bench_run *one = add_run(&self, &bench_tripline, row->kind, row->size);
    bench_run *two = add_run(&self, &bench_tripline, row->kind, row->size);
    two->threads = 2;
    bench_run_interleaved(result->runs, result->run_count,
                          (bench_method){.repeats = options->method.repeats, .hashed = true});
    expect_speed(result, "speed against one thread", two, one, 1.5);
    bench_add_target(result, (bench_target){"event hashes that differ", "", one->hash != two->hash,
                                            BENCH_AT_MOST, 0, .is_correctness = true});
}
