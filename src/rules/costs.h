/* Meters the work that each player causes, for a host that limits it; see tl_world_meter. Work is
 * counted for the whole world, on its thread, and the work between two changes of payer is charged
 * to the first. Metering changes no event, and is not saved. */
#pragma once

#include "space/space.h"

/* The weight of each kind of work. An event is TL_WORK_PER_EVENT, and a test of a pair is 1. */
enum { TL_WORK_PER_ACTION = 16, TL_WORK_PER_CANDIDATE = 1, TL_LUA_STEPS_PER_WORK = 16 };

/* These set who pays for the work that follows: nobody, or the player behind the argument. */
void tl_costs_pause(tl_world *world);
void tl_costs_charge_crossing(tl_world *world, const tl_crossing *crossing);
void tl_costs_charge_command(tl_world *world, const tl_entity *player); /* may be NULL */

/* Late in a tick, if nobody is paying and this entity's player has moved or turned, that player
 * pays for what follows. The result is then true, and the caller must call tl_costs_pause
 * afterwards. */
bool tl_costs_charge_turning(tl_world *world, const tl_entity *entity);

/* Delayed work is charged to an origin that was saved when the work began. tl_costs_origin gives
 * that of a timer. A hold or a dwell is charged only if a player's input began it. */
tl_cost_origin tl_costs_origin(const tl_world *world); /* zero if nobody is to be charged later */
uint64_t tl_costs_input_payer(const tl_world *world);  /* or 0 */
void tl_costs_charge_origin(tl_world *world, tl_cost_origin origin);

/* Charges the work that the search threads recorded for long paths. */
void tl_costs_add_searches(tl_world *world);
