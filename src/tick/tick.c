/* x */
#include "tick/tick.h"

static void enter_phase(tl_world *world, tl_phase phase, double time)
{
    world->phase = phase;
    world->instant = tl_instant(time);
    world->now = (tl_moment){time, time > 0 ? tl_order_after(TL_ROUND_DEPARTURES) : 0};
}

/* Commands have had their effect already, as they were submitted. */
static tl_status run_tick(tl_world *world, void *job, tl_error *err)
{
    (void)job, (void)err;

    tl_begin_tick(world);
    enter_phase(world, TL_PHASE_CONTACTS, 0);
    tl_plan_paths(world);
    tl_time_waits(world);
    tl_find_crossings(world); /* reads only, so the host's threads may share it */
    tl_apply_crossings(world);

    enter_phase(world, TL_PHASE_LATE, 1);
    tl_finish_dwells(world);
    tl_finish_holds(world);
    tl_run_timers(world);
    tl_keep_up_triggers(world);
    tl_evaluate_graphs(world);
    tl_look_again(world);
    tl_answer_closing(world);

    tl_finish_paths(world);
    tl_space_thaw(world);
    tl_ledger_close(world);
    world->tick++;

    enter_phase(world, TL_PHASE_COMMANDS, 0);
    world->stage = TL_STAGE_BARE;
    return TL_OK;
}

tl_status tl_world_step(tl_world *world)
{
    return tl_guard(world, run_tick, NULL, NULL);
}

bool tl_world_is_idle(const tl_world *world)
{
    const tl_rules *rules = &world->rules;
    const tl_agenda *agenda = world->agenda;
    bool nothing_given = world->stage != TL_STAGE_AMENDED && world->ledger->entries.count == 0 &&
                         !world->paths.glided && world->paths.trips.count == 0 &&
                         world->space.roused.count == 0 && agenda->closing.count == 0 &&
                         agenda->shots.count == 0;
    bool nothing_due = rules->busy.count == 0 && rules->unsettled.count == 0 &&
                       rules->watching.count == 0 && !rules->holds.first &&
                       rules->timers.queue.count == 0 && tl_graphs_are_idle(world);
    return nothing_given && nothing_due && world->published->entries.count == 0;
}

void tl_world_skip(tl_world *world, uint64_t ticks)
{
    world->tick += ticks;
    if (ticks > 0)
        world->stage = TL_STAGE_BARE;
}
