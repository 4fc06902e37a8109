/* All bots of a run, on one thread. */
#pragma once

#include "bots/options.h"
#include "bots/tally.h"
#include "bots/world/atlas.h"
#include <signal.h>

typedef struct outcome {
    tally counts;
    double seconds;     /* from when all had joined */
    uint64_t positions; /* sent in those seconds */
} outcome;

/* Setting `*interrupted` ends the run early. Fails only if the run cannot begin. */
tl_status swarm_run(const options *asked, atlas *world, const volatile sig_atomic_t *interrupted,
                    outcome *out, tl_error *err);
