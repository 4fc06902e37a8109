/* Counting the work that each player causes, for a host that limits it. See tl_world_meter.
 *
 * Nothing here changes an event, and none of it is saved. Work is counted for the whole world, and
 * what is done between two changes of payer goes to the first. */
#pragma once

#include "space/space.h"

/* What steps of the simulation weigh. An event is TL_WORK_PER_EVENT, and a test of a pair is 1. */
enum { TL_WORK_PER_ACTION = 16, TL_WORK_PER_CANDIDATE = 1, TL_LUA_STEPS_PER_WORK = 16 };

/* These say who pays for what follows: nobody, or whoever is behind this, if it is metered. */
void tl_costs_pause(tl_world *world);
void tl_costs_charge_crossing(tl_world *world, const tl_crossing *crossing);
void tl_costs_charge_command(tl_world *world, const tl_entity *player); /* may be NULL */

/* At the end of a tick, if nobody pays yet and this entity's player has moved or turned, it pays
 * for what follows. Then this is true, and the caller pauses afterwards. */
bool tl_costs_charge_turning(tl_world *world, const tl_entity *entity);

tl_cost_origin tl_costs_origin(const tl_world *world); /* zero if there is none to pass on */
void tl_costs_charge_timer(tl_world *world, tl_cost_origin origin);

/* The end of a hold or a dwell counts as the input that began it, but only if an input did. */
uint64_t tl_costs_input_payer(const tl_world *world); /* or 0 */
void tl_costs_charge_hold_or_dwell(tl_world *world, tl_cost_origin origin);

/* For searching along a long path. */
void tl_costs_add_searches(tl_world *world);
