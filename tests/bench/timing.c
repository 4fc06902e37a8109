#include "bench/timing.h"

#include <stdlib.h>
#include <time.h>

typedef struct bench_runner {
    bench_scene scene;
    void *state;
    double ms[BENCH_MAX_REPEATS];
} bench_runner;

static double now_ms(const bench_run *run, const bench_runner *runner, bench_method method)
{
    if (run->engine->cpu_ms)
        return run->engine->cpu_ms(runner->state);
    struct timespec now;
    clock_gettime(method.cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Returns the mean time of a tick. Working out the positions and hashing are not timed. */
static double repeat(bench_run *run, bench_runner *runner, bench_method method)
{
    /* Another process may work between our calls, and none of that may go uncounted. */
    double spent = 0, began = now_ms(run, runner, method);
    for (uint32_t tick = 0; tick < run->ticks; tick++) {
        bench_scene_advance(&runner->scene);
        double start = now_ms(run, runner, method);
        bench_counts counts = run->engine->tick(runner->state);
        spent += now_ms(run, runner, method) - start;
        run->counts.enters += counts.enters;
        run->counts.focuses += counts.focuses;
        run->counts.events += counts.events;
        if (method.hashed && run->engine->hash)
            run->hash = run->hash * 31 + run->engine->hash(runner->state);
    }
    return (run->engine->cpu_ms ? now_ms(run, runner, method) - began : spent) / run->ticks;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void summarise(bench_run *run, double *ms, uint32_t count)
{
    run->ms = bench_median(ms, count);
    run->fastest_ms = ms[0];
    run->slowest_ms = ms[count - 1];
}

void bench_run_interleaved(bench_run *runs, size_t count, bench_method method)
{
    bench_runner *runners = bench_alloc(count, sizeof *runners);
    for (size_t i = 0; i < count; i++) {
        runners[i].scene = bench_scene_create(runs[i].kind, runs[i].size);
        runners[i].state = runs[i].engine->create(&runners[i].scene, runs[i].threads);
        repeat(&runs[i], &runners[i], method);
        runs[i].counts = (bench_counts){0};
    }
    for (uint32_t round = 0; round < method.repeats; round++)
        for (size_t i = 0; i < count; i++)
            runners[i].ms[round] = repeat(&runs[i], &runners[i], method);
    for (size_t i = 0; i < count; i++) {
        summarise(&runs[i], runners[i].ms, method.repeats);
        runs[i].engine->destroy(runners[i].state);
        bench_scene_destroy(&runners[i].scene);
    }
    free(runners);
}
