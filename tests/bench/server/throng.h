/* A scene's players as stock ENet clients. Unlike the bots they wait for no answers, so our server
 * and a bare ENet loop get the same packets from them. */
#pragma once

#include "bench/engine.h"
#include <enet/enet.h>

enum { BENCH_CLIENT_RATE = 20 };

typedef struct bench_throng bench_throng;

typedef struct bench_throng_def {
    bench_scene *scene; /* which it advances */
    uint32_t clients;   /* the scene's players, over again if it has too few */
    ENetAddress server;
    bool welcomed; /* whether the server answers a hello */
    bool audited; /* for bench_throng_audit, which adds a backend at the start and one at the end */
    bool dismissible;   /* whether the server may send them away; they do not return */
    uint32_t room_size; /* rooms are named by number, from 0. With 0, all are in `main` */
} bench_throng_def;

bench_throng *bench_throng_join(const bench_throng_def *def);
void bench_throng_destroy(bench_throng *throng);

/* In a round each client has a turn. A throng that is late runs slow, and skips none. */
void bench_throng_walk(bench_throng *throng, uint32_t rounds);
void bench_throng_stand(bench_throng *throng, uint32_t rounds);

bench_counts bench_throng_heard(const bench_throng *throng);

/* For one room with `audience: actor`, where each event has exactly one hearer. It waits for all
 * that is on its way, and returns how many of the room's `seq` numbers were not heard once. */
uint64_t bench_throng_audit(bench_throng *throng);
