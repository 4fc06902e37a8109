/* All bots of a run, on one thread. */
#pragma once

#include "bots/counters.h"
#include "bots/options.h"
#include "bots/world/model.h"
#include <signal.h>

typedef struct bot_run_result {
    bot_counters counters;
    double seconds;     /* from when all had joined */
    uint64_t positions; /* sent in those seconds */
} bot_run_result;

/* Setting `*interrupted` ends the run early. Fails only if the run cannot begin. */
tl_status bot_run(const bot_options *options, bot_world *world,
                  const volatile sig_atomic_t *interrupted, bot_run_result *out, tl_error *err);
