/* A backend in each room, which counts up a var now and then and times the event. */
#pragma once

#include <enet/enet.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bench_probes bench_probes;

typedef struct bench_latency {
    double least, median, p99, most; /* ms */
} bench_latency;

/* The rooms are named by number, from 0. */
bench_probes *bench_probes_join(ENetAddress server, uint32_t rooms);
void bench_probes_destroy(bench_probes *probes);

/* From command to event, over this long. */
bench_latency bench_probes_time(bench_probes *probes, double ms);

/* Call either just after the signal. Both wait until each room has answered a new command from its
 * next owner. After a death they all ask `survivor` at once, and the time is from the call. In a
 * drain each waits for its redirect, and the time is from that, or from its unanswered command. */
bench_latency bench_probes_fail_over(bench_probes *probes, ENetAddress survivor);
bench_latency bench_probes_follow(bench_probes *probes);

/* How often a count was not the next one. */
uint32_t bench_probes_miscounts(const bench_probes *probes);
