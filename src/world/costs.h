/* Counting the work that each player causes, for a host that limits it. See tl_world_meter.
 *
 * Nothing here changes an event, and none of it is saved. Work is counted for the whole world, and
 * what is done between two changes of payer goes to the first. */
#pragma once

#include "host.h"
#include "space/space.h"

/* What steps of the simulation weigh. An event is TL_WORK_PER_EVENT, and a test of a pair is 1. */
enum { TL_WORK_PER_ACTION = 16, TL_WORK_PER_CANDIDATE = 1, TL_LUA_STEPS_PER_WORK = 16 };

typedef struct tl_costs {
    TL_ARRAY(tl_cost) list;             /* since the host last took it */
    TL_ARRAY(struct tl_meter_tag) tags; /* side by side with the list */
    tl_slots by_slot; /* a place in the list, which counts only if its tag agrees */
    uint64_t work;    /* all but events and Lua, which count themselves */
    uint32_t current; /* one more than the place of who pays now; 0 for nobody */
    uint64_t current_since;
} tl_costs;

/* These say who pays for what follows: nobody, or whoever is behind this, if it is metered. */
void tl_costs_pause(tl_world *world);
void tl_costs_follow_crossing(tl_world *world, const tl_crossing *crossing);
void tl_costs_follow_command(tl_world *world, const tl_entity *player); /* may be NULL */

/* At the end of a tick, if nobody pays yet and this entity's player has moved or turned, it pays
 * for what follows. Then this is true, and the caller pauses afterwards. */
bool tl_costs_follow_turn(tl_world *world, const tl_entity *entity);

/* A delayed reaction is charged to whoever started it. One that it starts in turn is the world's,
 * or else a player could pay for ever for a clock that it once set going. */
typedef struct tl_cost_origin {
    uint64_t payer, tick;
} tl_cost_origin;
tl_cost_origin tl_costs_origin(const tl_world *world); /* zero if there is none to pass on */
void tl_costs_follow_timer(tl_world *world, tl_cost_origin origin);

/* The end of a hold or a dwell counts as the input that began it, but only if an input did. */
uint64_t tl_costs_input_payer(const tl_world *world); /* or 0 */
void tl_costs_follow_wait(tl_world *world, tl_cost_origin origin);

/* For searching along a long path. */
void tl_costs_add_search(tl_world *world, const tl_entity *entity, uint64_t work);
