/* The cooldowns of interactables. */
#include "rules/rules.h"

double tl_cooldown_left(const tl_world *world, const tl_entity *target, const tl_entity *object)
{
    (void)object;
    uint64_t ready_tick = tl_interactable_state(target)->ready_tick;
    return ready_tick > world->tick ? (double)(ready_tick - world->tick) / world->settings.tick_rate
                                    : 0;
}
