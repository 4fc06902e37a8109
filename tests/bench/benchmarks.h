/* The benchmarks: what each runs, and the targets that it is held to. */
#pragma once

#include "bench/timing.h"

typedef enum bench_bound {
    BENCH_AT_LEAST,
    BENCH_AT_MOST,
} bench_bound;

typedef struct bench_target {
    const char *what, *unit;
    double value;
    bench_bound bound;
    double limit;
    bool is_correctness; /* a miss means wrong events, not a slow machine, and fails the program */
} bench_target;

/* Something other than a tick's time, measured once in each repeat. */
typedef struct bench_figure {
    char what[48];
    const char *unit;
    double median;
    double samples[BENCH_MAX_REPEATS]; /* ascending */
    size_t count;
} bench_figure;

typedef struct bench_result {
    bench_run runs[BENCH_MAX_RUNS];
    size_t run_count;
    bench_figure figures[64];
    size_t figure_count;
    bench_target targets[16];
    size_t target_count;
} bench_result;

typedef struct bench_options {
    bench_method method;
    bool no_peer;
    uint32_t size; /* overrides a benchmark's own size, unless it is 0 */
} bench_options;

typedef struct bench_definition bench_definition;
typedef void bench_measure(const bench_definition *row, const bench_options *options,
                           bench_result *result);

struct bench_definition {
    const char *name, *title;
    bench_measure *measure;
    const bench_scene_kind *kind;
    uint32_t size;
    uint32_t ticks; /* in a repeat, the same for a run and its baselines */
};

/* comparisons.c */
bench_measure bench_real_library, bench_plain_library, bench_real_server, bench_plain_server,
    bench_teleports, bench_two_sizes, bench_tenth_moving, bench_two_threads;
/* features.c */
bench_measure bench_features, bench_gates, bench_pile;

bench_measure bench_long_moves, bench_motion;

extern const bench_definition bench_definitions[];
extern const size_t bench_definition_count;

/* Adds a run on one thread, for bench_run_interleaved to play. */
bench_run *bench_add_run(bench_result *result, const bench_engine *engine,
                         const bench_scene_kind *kind, uint32_t size, uint32_t ticks);

/* Adds one repeat's value to the figure called `what`, and returns its median so far. */
double bench_sample(bench_result *result, const char *what, const char *unit, double value);

void bench_must(tl_status status, const tl_error *err); /* exits unless it is TL_OK */
double bench_cpu_us(void);                              /* of this process, so far */

void bench_add_target(bench_result *result, bench_target target);

/* Ten times the size may cost twelve times as much, or more if its events grow faster. */
void bench_expect_linear(bench_result *result, const char *what, const bench_run *small,
                         const bench_run *large);

bool bench_target_holds(const bench_target *target);
