/* The baseline for connections: ENet alone, discarding what it receives. */
#ifndef BENCH_BARE_H
#define BENCH_BARE_H

#include "bench/server/process.h"

bench_process bench_serve_bare(uint32_t clients);

#endif
