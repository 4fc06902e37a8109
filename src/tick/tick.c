/* Runs one tick, phase by phase, or skips ticks in which nothing would happen. */
#include "tick/tick.h"

#include "absent/absent.h"

static void enter_phase(tl_world *world, tl_tick_phase phase, double time)
{
    world->phase = phase;
    world->instant = tl_instant(time);
    world->now = (tl_moment){time, time > 0 ? tl_substep_after_round(TL_ROUND_DEPARTURES) : 0};
}

/* Most commands have taken effect already, when they were submitted. */
static tl_status run_tick(tl_world *world, void *job, tl_error *err)
{
    (void)job, (void)err;

    tl_begin_tick(world);
    tl_begin_motions(world);
    enter_phase(world, TL_PHASE_CROSSINGS, 0);
    tl_build_tracks(world);
    tl_schedule_path_commands(world);
    tl_find_crossings(world); /* the only phase that uses the host's threads */
    tl_apply_crossings(world);
    tl_indexes_remove_paths(world);

    enter_phase(world, TL_PHASE_END, 1);
    tl_recheck_walls(world);
    tl_announce_arrivals(world);
    tl_finish_dwells(world);
    tl_finish_holds(world);
    tl_run_timers(world);
    tl_update_triggers(world);
    tl_evaluate_graphs(world);
    tl_poll_interactors(world);
    tl_close_denial_windows(world);
    tl_disconnect_kicked(world);
    tl_send_tick_end_replies(world);

    tl_finish_paths(world);
    tl_space_unfreeze(world);
    tl_pose_histories_record(world);
    tl_publish_events(world);
    world->tick++;

    enter_phase(world, TL_PHASE_COMMANDS, 0);
    world->input_stage = TL_STAGE_NO_INPUT;
    return TL_OK;
}

tl_status tl_world_step(tl_world *world)
{
    return tl_guarded_call(world, run_tick, NULL, NULL);
}

double tl_world_next_real_timer(const tl_world *world)
{
    const tl_timer_list *queue = &world->rules.timers.work[TL_CLOCK_REAL];
    return queue->count > 0 ? queue->items[0]->due_time : INFINITY;
}

bool tl_world_is_idle(const tl_world *world)
{
    const tl_rules_state *rules = &world->rules;
    const tl_deferred_commands *deferred = world->deferred;
    /* Idle means no input for the coming tick, no scheduled work, and no events from the last. */
    bool no_input = world->input_stage != TL_STAGE_STATE_EDITED &&
                    world->events->entries.count == 0 && !world->paths.any_linear_move &&
                    world->paths.list.count == 0 && world->space.dirty.count == 0 &&
                    deferred->at_tick_end.count == 0 && deferred->shots.count == 0;
    bool no_work_due =
        rules->triggers_to_update.count == 0 && rules->dirty_interactors.count == 0 &&
        rules->players_near_walls.count == 0 && rules->polled_interactors.count == 0 &&
        !rules->holds.first && !rules->denials.in_order.first &&
        rules->timers.work[TL_CLOCK_GAME].count == 0 &&
        tl_world_next_real_timer(world) > world->unix_time && tl_graphs_are_idle(world) &&
        !world->movers.may_be_active && world->movers.to_plan.count == 0 &&
        world->pose_histories.list.count == 0;
    return no_input && no_work_due && world->published->entries.count == 0;
}

void tl_world_skip(tl_world *world, uint64_t ticks)
{
    world->tick += ticks;
    if (ticks > 0)
        world->input_stage = TL_STAGE_NO_INPUT;
}
