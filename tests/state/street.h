/* A level for the tests of templates: a row of houses, 10 m apart along x. Each has a zone, a wall,
 * and a desk with a bell. */
#pragma once

#include "state/changes.h"

enum { ENTITIES_PER_HOUSE = 4 };

/* `extra` is added to the keys of the first zone. */
tl_value make_street(generator *gen, int houses, const char *extra);

/* Walks a new player, ann, past the first ten houses, and returns how many events that makes. */
uint64_t walk_down_street(tl_world *world);
