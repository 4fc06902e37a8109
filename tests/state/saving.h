/* Saves, reloads and compares the worlds of property tests. */
#pragma once

#include "any_command/world_query.h"

enum { MAX_TICK_EVENTS = 2000 }; /* a test case with a busier tick is discarded */

/* Generates random commands, some of which have idempotency keys that repeat. */
test_case generate_keyed_commands(generator *gen);

/* Returns the saved state after a round trip through MessagePack, in the fixture's arena. */
tl_value stored_state(fixture *fix);

/* Replaces the fixture's world with one that is loaded from its saved state. */
void fixture_reopen(fixture *fix, const tl_value *level);

void fixture_query_and_step(fixture *fix); /* queries every entity, then steps */

/* Each of these fails the test case if the two differ. */
void compare_maps(const tl_value *one, const tl_value *other);
void compare_states(fixture *one, fixture *other);
void compare_events(fixture *one, fixture *other);
