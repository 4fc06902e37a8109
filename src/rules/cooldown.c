/* The cooldowns of interactables and of actions. An interactable's plain cooldown is a tick in its
 * state. Every other one is a timer that runs nothing, so it is saved, outlasts an absence and ends
 * as any timer does. */
#include "rules/rules.h"

static const tl_cooldown_owner everyone = {TL_COOLDOWN_OF_EVERYONE, "everyone"};

tl_cooldown_owner tl_cooldown_owner_of(const tl_entity *object)
{
    const tl_player *player = tl_player_of(object);
    return player && player->account ? (tl_cooldown_owner){TL_COOLDOWN_OF_ACCOUNT, player->account}
                                     : (tl_cooldown_owner){TL_COOLDOWN_OF_OBJECT, object->name};
}

static tl_timer timer_for(const tl_entity *entity, tl_cooldown_owner owner)
{
    return (tl_timer){.is_cooldown = true,
                      .cooldown_kind = owner.kind,
                      .entity = (tl_entity *)entity,
                      .name = owner.name};
}

static double seconds_left(const tl_world *world, tl_timer key)
{
    const tl_timer *timer = tl_timer_like(world, &key);
    return timer ? tl_timer_seconds_left(world, timer) : 0;
}

static void restart_timer(tl_world *world, tl_timer timer, tl_time from, tl_clock clock,
                          double seconds)
{
    tl_timer *running = tl_timer_like(world, &timer);
    if (running)
        tl_timer_remove(world, running);
    tl_timer_set_due(world, &timer, from, clock, seconds);
    if (seconds > 0)
        tl_timer_add(world, timer);
}

void tl_action_cooldown_start(tl_world *world, tl_entity *actor, const char *action,
                              const tl_player_action_def *def)
{
    restart_timer(world, timer_for(actor, (tl_cooldown_owner){TL_COOLDOWN_OF_ACTION, action}),
                  tl_time_now(world), def->clock, def->cooldown);
}

double tl_action_cooldown_left(const tl_world *world, tl_entity *actor, const char *action)
{
    return seconds_left(world,
                        timer_for(actor, (tl_cooldown_owner){TL_COOLDOWN_OF_ACTION, action}));
}

static bool needs_timer(const tl_interactable_def *def)
{
    return def->cooldown > 0 && (def->cooldown_per_object || def->clock == TL_CLOCK_REAL);
}

static bool is_at_limit(const tl_world *world)
{
    const tl_timer_list *queues = world->rules.timers.cooldowns;
    return queues[TL_CLOCK_GAME].count + queues[TL_CLOCK_REAL].count >= world->limits.timers;
}

static double seconds_until_one_ends(const tl_world *world)
{
    double seconds = INFINITY;
    for (tl_clock clock = 0; clock < TL_CLOCK_COUNT; clock++) {
        const tl_timer_list *queue = &world->rules.timers.cooldowns[clock];
        if (queue->count > 0)
            seconds = tl_min(seconds, tl_timer_seconds_left(world, queue->items[0]));
    }
    return seconds;
}

/* A cooldown that has started runs to its end, whatever the target's keys have become since. */
double tl_cooldown_left(const tl_world *world, const tl_entity *target, const tl_entity *object)
{
    double seconds = tl_seconds_until_tick(world, tl_interactable_state(target)->ready_tick);
    if (tl_cooldowns_of(world, target)) {
        seconds = tl_max(seconds, seconds_left(world, timer_for(target, everyone)));
        seconds =
            tl_max(seconds, seconds_left(world, timer_for(target, tl_cooldown_owner_of(object))));
    }
    /* The press waits, because dropping another cooldown would hand out its loot early. */
    if (needs_timer(tl_interactable_def_of(target)) && is_at_limit(world))
        seconds = tl_max(seconds, seconds_until_one_ends(world));
    return seconds;
}

void tl_cooldown_start(tl_world *world, tl_entity *target, tl_cooldown_owner presser, tl_time from)
{
    const tl_interactable_def *def = tl_interactable_def_of(target);
    if (!needs_timer(def)) {
        tl_interactable_state(target)->ready_tick =
            from.tick + tl_seconds_to_ticks(world, def->cooldown);
        return;
    }
    tl_remove_ended_cooldowns(world);
    restart_timer(world, timer_for(target, def->cooldown_per_object ? presser : everyone), from,
                  def->clock, def->cooldown);
    if (is_at_limit(world))
        tl_report_error(world, target, TL_ERR_LIMIT,
                        "%u cooldowns are running, which is the limit (--max-timers); presses that "
                        "would start another are denied until one ends",
                        world->limits.timers);
}

void tl_cooldowns_clear(tl_world *world, const tl_entity *target)
{
    for (const tl_list_head *all; (all = tl_cooldowns_of(world, target));)
        tl_timer_remove(world, TL_FIRST(*all, tl_timer, in_target));
}
