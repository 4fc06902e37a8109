/* A benchmark's result, for people and for programs. */
#pragma once

#include "bench/benchmarks.h"
#include <stdio.h>

void bench_print_result(FILE *out, const bench_result *result);
tl_value bench_result_value(tl_arena *arena, const bench_definition *row,
                            const bench_result *result);
