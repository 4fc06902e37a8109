/* Saving and loading the world of a story. */
#pragma once

#include "wild/census.h"

enum { MOST_EVENTS = 2000 }; /* of a tick; a story with more has shown enough */

/* A wild tale in which some commands have keys, and repeat them. */
story tell_a_keyed_tale(author *a);

/* As it comes back from MessagePack; in the stage's arena. */
tl_value stored_state(stage *s);

/* Puts a world that was loaded from its saved state in the place of the stage's own. */
void stage_reopen(stage *s, const tl_value *level);

void stage_ask_and_step(stage *s); /* with a census */

/* Each complains of a difference. */
void compare_maps(const tl_value *one, const tl_value *other);
void compare_states(stage *one, stage *other);
void compare_events(stage *one, stage *other);
