/* A thread pool for a world. The caller's own thread runs job 0. */
#pragma once

#include <tripline/tripline.h>

tl_workers bench_pool_create(uint32_t lanes);
void bench_pool_destroy(tl_workers workers);
