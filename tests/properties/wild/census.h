/* Asking a world about every entity at the end of each tick, to hold the answers against what the
 * events have said. */
#pragma once

#include "oracle/model.h"

enum { CENSUS_SENDER = 1, CAST = 10, NAMES = 2 * CAST };

extern const char *const cast[NAMES]; /* all the names that tales give to lasting entities */

typedef struct census {
    tl_value answers[NAMES]; /* null where there is no such entity */
} census;

void census_ask(stage *s);
census census_read(const stage *s, tl_arena *arena);
const tl_value *census_entry(const census *c, const char *name); /* or NULL */

void census_check_facts(const census *c, const listener *l, stage *s);

/* Only for a room at rest. `was_reset` tells, by name, which triggers may ignore what is in them.
 */
void census_check_geometry(const census *c, const story *told, const bool was_reset[NAMES]);

/* tales.c: stories that use every key, command and reaction. */
story tell_a_wild_tale(author *a);
