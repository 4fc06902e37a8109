/* Reads a server's own measurements from its /metrics. */
#pragma once

#include "bench/server/process.h"

typedef struct bench_metrics {
    double ticks, tick_seconds, overruns;
} bench_metrics;

bench_metrics bench_metrics_read(const bench_process *server); /* which has --http */
