/* The event loop that drives all bots of a run, on the program's only thread. It owns the bots and
 * the sockets that they share. */
#pragma once

#include "bots/counters.h"
#include "bots/options.h"
#include "bots/world/model.h"
#include <signal.h>

/* Start from zero, with `options` and `world` set. */
typedef struct bot_run {
    const bot_options *options;
    bot_world *world;
    bot_counters counters;
    double seconds;     /* counted from when all bots had joined */
    uint64_t positions; /* sent in those seconds */
} bot_run;

/* Setting `*interrupted` ends the run early. It fails only if the run cannot begin. */
tl_status bot_run_execute(bot_run *run, const volatile sig_atomic_t *interrupted, tl_error *err);
