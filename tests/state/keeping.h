/* Saving and loading the world of a story. */
#pragma once

#include "any_command/world_query.h"

enum { MOST_EVENTS = 2000 }; /* of a tick; a story with more has shown enough */

/* A wild tale in which some commands have keys, and repeat them. */
test_case tell_a_keyed_tale(generator *a);

/* As it comes back from MessagePack; in the stage's arena. */
tl_value stored_state(fixture *s);

/* Puts a world that was loaded from its saved state in the place of the stage's own. */
void fixture_reopen(fixture *s, const tl_value *level);

void fixture_ask_and_step(fixture *s); /* with a census */

/* Each complains of a difference. */
void compare_maps(const tl_value *one, const tl_value *other);
void compare_states(fixture *one, fixture *other);
void compare_events(fixture *one, fixture *other);
