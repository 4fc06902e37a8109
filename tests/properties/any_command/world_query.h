/* Queries every entity at the end of each tick, to compare the answers with the events and with the
 * oracle's geometry. */
#pragma once

#include "oracle/model.h"

enum { QUERY_SENDER = 1, TOP_LEVEL_NAMES = 10, NAMES = 2 * TOP_LEVEL_NAMES };

extern const char *const entity_names[NAMES]; /* all generated names except those of shots */

typedef struct world_query {
    tl_value answers[NAMES]; /* null where there is no such entity */
} world_query;

void world_query_submit(fixture *fix);
world_query world_query_read(const fixture *fix, tl_arena *arena);
const tl_value *world_query_answer(const world_query *query, const char *name); /* or NULL */

void world_query_check_facts(const world_query *query, const event_tracker *tracker, fixture *fix);

/* Call it only when nothing moves. `was_reset` marks the triggers that may ignore what is in
 * them. */
void world_query_check_geometry(const world_query *query, const test_case *input,
                                const bool was_reset[NAMES]);

/* generator.c: cases that use every key, command and reaction. */
test_case generate_any_commands(generator *gen);
