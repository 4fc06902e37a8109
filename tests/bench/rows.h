/* The benchmarks: what each runs, and the targets that it is held to. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/race.h"

typedef enum bench_bound {
    BENCH_AT_LEAST,
    BENCH_AT_MOST,
} bench_bound;

typedef struct bench_target {
    const char *what, *unit;
    double value;
    bench_bound bound;
    double limit;
    bool vital; /* a miss means wrong events, not a slow machine, and fails the program */
} bench_target;

typedef struct bench_result {
    bench_run runs[BENCH_MAX_RUNS];
    size_t run_count;
    bench_target targets[8];
    size_t target_count;
} bench_result;

typedef struct bench_options {
    bench_method method;
    bool no_peer;
    uint32_t size; /* instead of a row's own; 0 for that */
} bench_options;

typedef struct bench_row bench_row;
struct bench_row {
    const char *name, *title;
    void (*measure)(const bench_row *row, const bench_options *options, bench_result *result);
    bench_scene_kind kind;
    uint32_t size;
    uint32_t ticks; /* in a repeat, for both sides: few where Bullet is slow */
};

extern const bench_row bench_rows[];
extern const size_t bench_row_count;

bool bench_target_holds(const bench_target *target);

#endif
