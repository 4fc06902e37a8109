/* Sweeps a pair of bodies along a leg on which either turns. There is no shared state. */
#pragma once

#include "world/path.h"

typedef struct tl_turning_sweep {
    /* The bodies are as at `from`. `motion` is unused, and `crossed` gets fractions of the leg. */
    tl_sweep sweep;
    tl_track tracks[2]; /* the volume's and the visitor's, each starting with this leg */
    double from, to;    /* times in the tick */
} tl_turning_sweep;

/* Returns how many poses it has tested. If the turns make no difference to these two shapes, it
 * does nothing and returns 0, and a straight sweep is exact. */
uint32_t tl_turning_sweep_run(const tl_turning_sweep *turning);
