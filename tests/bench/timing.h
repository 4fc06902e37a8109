/* Times several runs against one another. Their repeats are interleaved, so that a change in the
 * machine's speed affects all of them alike. */
#pragma once

#include "bench/engine.h"

enum { BENCH_MAX_REPEATS = 1000, BENCH_MAX_RUNS = 16 };

typedef struct bench_run {
    const bench_engine *engine;
    const bench_scene_kind *kind;
    uint32_t size, threads;
    uint32_t ticks; /* in a repeat. One more repeat comes first, to warm up, and is left out */

    /* The results, over the timed ticks. */
    double ms, fastest_ms, slowest_ms; /* a tick: the median repeat, and the extremes */
    bench_counts counts;
    uint64_t hash;
} bench_run;

typedef struct bench_method {
    uint32_t repeats;
    bool cpu_time; /* of all threads, instead of the time that passes */
    bool hashed;   /* each run's events, if its engine can */
} bench_method;

void bench_run_interleaved(bench_run *runs, size_t count, bench_method method);

double bench_median(double *values, size_t count); /* it sorts them */
