/* One `nats-server -js`, or a cluster of three, on loopback. */
#pragma once

#include "bench/server/process.h"

enum { BENCH_MAX_NATS = 3 };

typedef struct bench_broker bench_broker;

bench_broker *bench_broker_start(uint32_t servers, bool syncs_always);
void bench_broker_stop(bench_broker *broker);
const char *bench_broker_urls(const bench_broker *broker);

/* Totals so far. */
typedef struct bench_traffic {
    double messages, bytes;
    double leader_cpu_ms; /* of the server that leads the stream, whatever else it does */
    double cpu_ms;        /* of all servers */
} bench_traffic;

bench_traffic bench_broker_traffic(bench_broker *broker, const char *stream);

/* Its leader's CPU for each message of this size that a new stream is sent, at a steady pace. */
double bench_broker_message_us(bench_broker *broker, uint32_t bytes);
