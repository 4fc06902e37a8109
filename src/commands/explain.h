/* Finds the cause for which an object is or is not inside a trigger, in focus or blocked. It runs
 * on the world's thread, and changes nothing, though a condition may report an error. */
#pragma once

#include "rules/rules.h"

typedef struct tl_explanation {
    tl_cause cause;
    const tl_entity *collider;
    const tl_entity *which; /* the one of the two that is disabled, nowhere or without a shape */
    const char *detail;     /* the failed condition, or the name of what is in the way */
    double metres;
    double rise;      /* the shortest move straight up or down after which they would touch, or 0 */
    double seconds;   /* left of the dwell */
    bool is_outdated; /* the filters were judged on arrival, and `now` differs from that */
    tl_filter_result now;
} tl_explanation;

tl_explanation tl_explain_trigger(tl_world *world, const tl_trigger *trigger, tl_entity *object);
tl_explanation tl_explain_focus(tl_world *world, const tl_interactor *interactor,
                                tl_entity *target);
tl_explanation tl_explain_solid(tl_world *world, tl_entity *solid, tl_entity *object);
tl_explanation tl_explain_move(tl_world *world, tl_entity *player, tl_vec3 to);
