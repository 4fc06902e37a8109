/* Generates games that keep the simulation's caches alive: players walk, turn and stand among
 * triggers, items and walls for many ticks, and only now and then is something disturbed. */
#pragma once

#include "state/changes.h"

enum { WALKERS = 6 };

extern const char *const walker_names[WALKERS];

/* Besides the changes of changes.h, a tick may start with {op: checkpoint}, which may have
 * `of_both`. It may also have {op: peek}. */
test_case generate_walks(generator *gen);
