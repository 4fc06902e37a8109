/* The clock of `tripline run`. It follows the world's ticks from a fixed start, so that every run
 * of a script prints the same. */
#pragma once

#include "host/host_api.h"

#define TL_RUN_START_TIME 1767225600.0 /* 2026-01-01 00:00:00 UTC */

/* Gives the world the time of its coming tick. `start` is the time of tick 1. */
void tl_run_clock_update(tl_world *world, double start);

/* How many of the next `ticks` ticks would do nothing, if no command came. */
uint32_t tl_run_clock_idle_ticks(const tl_world *world, uint32_t ticks);
