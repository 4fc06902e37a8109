/* The baseline for connections: ENet alone, discarding what it receives. */
#pragma once

#include "bench/server/process.h"

bench_process bench_serve_bare(uint32_t clients);
