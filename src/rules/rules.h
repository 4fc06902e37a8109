/* The game rules: the events and reactions that crossings, presses and time lead to. All of it runs
 * on the world's thread. A reaction runs right after its event and may do anything, even despawn
 * the entity that caused it. So update state before emitting an event, and look up contacts and
 * presences again afterwards. */
#pragma once

#include "motion/motion.h"
#include "rules/costs.h"
#include "rules/walls.h"
#include "schema/commands.h"
#include "script/script.h"
#include "space/occupants.h"

/* end_contacts.c. tl_end_inactive_contacts also ends the focus and holds of inactive components.
 * "Nowhere" means that the entity has no position. */
void tl_end_inactive_contacts(tl_world *world, tl_entities entities, tl_reason reason);
void tl_end_contacts_if_nowhere(tl_world *world, tl_entity *entity); /* includes followers */
void tl_contact_end(tl_world *world, tl_contact *contact, tl_reason reason);
void tl_refilter_contacts(tl_world *world, tl_sensor_pairs pairs, bool filters_changed);

/* filter.c. tl_filter_collider checks the sensor's `tags`, and a trigger's walls, `sight` and
 * `when`. tl_filter_by_solids checks only the walls and `sight`. */
tl_filter_result tl_filter_by_solids(tl_world *world, const tl_sensor *trigger,
                                     tl_entity *collider);
tl_filter_result tl_filter_collider(tl_world *world, const tl_sensor *sensor, tl_entity *collider);

/* despawn.c. Refreshing recomputes `live` and the active volumes; list parents before children. */
void tl_refresh_entities(tl_world *world, tl_entities tree, unsigned changed_volumes);
void tl_despawn(tl_world *world, tl_entity *top, tl_reason reason);
void tl_entity_finish_despawn(tl_world *world, tl_entity *entity); /* it must be unlinked already */

/* riders.c. These emit `attached` and `detached`. */
void tl_attach(tl_world *world, tl_entity *rider, tl_entity *carrier, tl_ride_mode mode,
               const tl_vec3 *pos);
void tl_detach(tl_world *world, tl_entity *rider); /* ignores an entity that does not ride */

/* trigger.c */
void tl_trigger_filter_contact(tl_world *world, tl_contact *contact); /* may admit or eject it */
void tl_trigger_recheck_blocked(tl_world *world,
                                tl_contact *contact);        /* the same, for solids only */
void tl_trigger_admit(tl_world *world, tl_contact *contact); /* emits the entry events */
void tl_trigger_end_contact(tl_world *world, tl_contact *contact, tl_reason reason);
void tl_trigger_exit_if_outside(tl_world *world, tl_trigger *trigger, tl_entity *object);
void tl_trigger_stop(tl_world *world, tl_trigger *trigger, tl_reason reason);
void tl_trigger_reset(tl_world *world, tl_trigger *trigger);
tl_event tl_crossing_event(const tl_world *world, tl_event_kind kind, const tl_trigger *trigger,
                           const tl_entity *object, const tl_entity *collider);
void tl_trigger_emit(tl_world *world, tl_trigger *trigger, tl_event *event, tl_entity *object,
                     tl_entity *collider);

/* trigger_update.c. Releasing sends the exits that `sweep_interval` has delayed. */
void tl_trigger_schedule_update(tl_world *world, tl_trigger *trigger);
void tl_trigger_release_lingering(tl_world *world, tl_trigger *trigger);
void tl_trigger_stay(tl_world *world, tl_trigger *trigger, uint64_t period);
void tl_finish_dwells(tl_world *world);
void tl_update_triggers(tl_world *world);

/* controller.c */
void tl_trigger_activate(tl_world *world, tl_trigger *trigger, tl_entity *object);
void tl_trigger_deactivate(tl_world *world, tl_trigger *trigger);
void tl_controller_signal(tl_world *world, tl_entity *entity, tl_event_kind kind,
                          const tl_trigger *trigger, tl_entity *object);

/* candidate.c. Evaluating may run Lua, and is metered. TL_CAUSE_NONE means eligible for focus. */
tl_filter_result tl_evaluate_candidate(tl_world *world, const tl_interactor *interactor,
                                       tl_entity *target, bool force);
/* The same for a press, for which range, angle and sight may hold as they did `lag` ticks ago. */
tl_filter_result tl_evaluate_pressed(tl_world *world, const tl_interactor *interactor,
                                     tl_entity *target, tl_press_options press);
/* The best of the targets that only the lag lets a press reach, or NULL. */
tl_entity *tl_best_target_seen(tl_world *world, const tl_interactor *interactor, double lag);
const char *tl_failing_interaction_condition(tl_world *world, tl_texts conditions,
                                             tl_event_kind kind, const tl_interactor *interactor,
                                             tl_entity *target);
bool tl_is_used(const tl_interactable *interactable, const char *object); /* object may be NULL */
void tl_mark_used(tl_world *world, tl_interactable *interactable, const char *object);

/* choose_focus.c */
void tl_area_begin_contact(tl_world *world, tl_interactor *interactor, tl_entity *collider);
void tl_area_end_contact(tl_world *world, tl_contact *contact, tl_reason reason);
void tl_mark_focus_dirty(tl_world *world, tl_interactor *interactor);
void tl_mark_focus_dirty_around(tl_world *world, const tl_entity *target);
void tl_recheck_seen_candidates(tl_world *world, tl_entities tree); /* after a change of team */
void tl_update_focus(tl_world *world, tl_interactor *interactor);
void tl_update_dirty_focus(tl_world *world);
void tl_poll_interactors(tl_world *world);
void tl_poll_all_candidates(tl_world *world); /* for when the room gets its first solid */

/* focus.c */
tl_event tl_interaction_event(tl_event_kind kind, const tl_interactor *interactor,
                              const tl_entity *target);
tl_event_scope tl_interaction_scope(const tl_interactor *interactor, const tl_entity *target);
void tl_interaction_emit_event(tl_world *world, tl_interactor *interactor, tl_entity *target,
                               tl_event event, tl_event_scope scope);
void tl_interaction_emit(tl_world *world, tl_interactor *interactor, tl_entity *target,
                         tl_event_kind kind, tl_reason reason);
tl_entities tl_focused_by(tl_world *world, const tl_interactor *interactor); /* newest first */
void tl_focus(tl_world *world, tl_interactor *interactor, tl_entity *target);
void tl_unfocus(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_reason reason);
void tl_remove_candidate(tl_world *world, tl_interactor *interactor, tl_entity *target,
                         tl_reason reason);
void tl_remove_candidate_everywhere(tl_world *world, tl_entity *target, tl_reason reason,
                                    const tl_entity *only_for);
void tl_interactor_stop(tl_world *world, tl_interactor *interactor, tl_reason reason);
void tl_interactor_restart(tl_world *world, tl_interactor *interactor);

/* Why a press or an `act` is denied. It is all zero for one that is accepted. */
typedef struct tl_verdict {
    tl_reason reason;
    const char *condition; /* the one that failed */
    const char *by;        /* what is in the way, or the object that holds the target */
    double seconds;        /* left of the cooldown */
} tl_verdict;

/* denial.c. tl_make_denial completes a `denied` for the caller to emit. It takes the `ref` out of
 * `reply`, so a command gets only one reply. */
void tl_make_denial(tl_world *world, tl_verdict verdict, tl_reply_target *reply, tl_event *event,
                    tl_event_scope *scope);
void tl_add_verdict_details(tl_arena *arena, tl_value *map, tl_verdict verdict);  /* not `reason` */
tl_denial_window *tl_denial_window_of(const tl_world *world, const char *object); /* or NULL */
tl_denial_window *tl_denial_window_add(tl_world *world, tl_denial_window initial);
void tl_close_denial_windows(tl_world *world); /* those that end with this tick */

/* press.c. Judging a press changes nothing, though a condition may report an error. */
tl_verdict tl_judge_press(tl_world *world, const tl_interactor *interactor, tl_entity *target,
                          tl_press_options press);
void tl_press(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_press_options press,
              tl_reply_target *reply);
void tl_deny(tl_world *world, tl_interactor *interactor, tl_entity *target, tl_verdict verdict,
             tl_reply_target *reply);
tl_verdict tl_verdict_for(tl_filter_result candidacy);
void tl_finish_delayed_press(tl_world *world, tl_interactor *interactor, tl_entity *target);
void tl_hold_add(tl_world *world, tl_hold initial); /* sends no event */
/* A NULL target cancels all of the interactor's holds. */
void tl_cancel_holds(tl_world *world, tl_interactor *interactor, const tl_entity *target);
/* Whether the interactor holds the target, and still reached it when its player last saw it. */
bool tl_hold_outlasts_focus(tl_world *world, const tl_interactor *interactor, tl_entity *target);
void tl_cancel_hold_on(tl_world *world, const tl_entity *target);
void tl_finish_holds(tl_world *world);

typedef struct tl_cooldown_owner {
    tl_cooldown_kind kind;
    const char *name;
} tl_cooldown_owner;

/* cooldown.c. The _left functions give the seconds that must still be waited, or 0. `target` is an
 * interactable. Clearing leaves its `ready_tick` as it is. */
tl_cooldown_owner tl_cooldown_owner_of(const tl_entity *object);
void tl_cooldown_start(tl_world *world, tl_entity *target, tl_cooldown_owner presser, tl_time from);
double tl_cooldown_left(const tl_world *world, const tl_entity *target, const tl_entity *object);
void tl_cooldowns_clear(tl_world *world, const tl_entity *target);
void tl_action_cooldown_start(tl_world *world, tl_entity *actor, const char *action,
                              const tl_player_action_def *def);
double tl_action_cooldown_left(const tl_world *world, tl_entity *actor, const char *action);

/* roles.c. A name may be an entity's name, or a role such as $object or $object/hand. */
tl_entity *tl_resolve_entity(tl_world *world, const char *name, const tl_reaction_context *context);
tl_entity *tl_entity_in_role(const char *name, const tl_reaction_context *context);

/* reaction.c. tl_report_error emits an `error` that answers no command. `self` may be NULL. */
void tl_report_error(tl_world *world, const tl_entity *self, tl_status status, const char *format,
                     ...) TL_PRINTF(4, 5);
void tl_run_reaction(tl_world *world, tl_reaction reaction, const tl_reaction_context *context);
void tl_run_script_reaction(tl_world *world, const char *source,
                            const tl_reaction_context *context);
void tl_run_action(tl_world *world, const tl_action *action, const tl_reaction_context *context);
/* Resets the count of reactions, unless a reaction or a script is still running. */
void tl_reset_chain_if_done(tl_world *world);

typedef struct tl_condition_result {
    const char *failed; /* the first condition that is false or has an error; NULL if all hold */
    bool had_error;
} tl_condition_result;

/* lua.c. tl_checker_for stores a non-NULL context in the world, for {lua: ...} values. */
tl_script *tl_ensure_lua(tl_world *world);
tl_checker tl_checker_for(tl_world *world, const tl_reaction_context *context);
tl_status tl_evaluate_lua(tl_world *world, const char *source, const tl_reaction_context *context,
                          tl_value *out, tl_error *err);
tl_condition_result tl_test_conditions(tl_world *world, tl_texts conditions,
                                       const tl_reaction_context *context);
const char *tl_failing_condition(tl_world *world, tl_texts conditions,
                                 const tl_reaction_context *context);
tl_status tl_run_script(tl_world *world, const char *source, const tl_reaction_context *context,
                        tl_error *err);

/* timer.c */
tl_timer_list tl_timers_in_order(tl_world *world);            /* in the scratch arena */
tl_timer *tl_timer_create(tl_world *world, tl_timer initial); /* does not queue it */
void tl_timer_destroy(tl_world *world, tl_timer *timer);
void tl_timer_run(tl_world *world, tl_timer *timer);     /* also destroys it */
void tl_timer_requeue(tl_world *world, tl_timer *timer); /* replaces it with a copy due now */
void tl_timer_add(tl_world *world, tl_timer initial);    /* creates and queues it */
void tl_timer_remove(tl_world *world, tl_timer *timer);
void tl_timer_cancel(tl_world *world, tl_entity *entity, const char *name);
void tl_timer_start(tl_world *world, tl_timer timer, tl_clock clock, double delay);
void tl_run_timers(tl_world *world);
void tl_remove_ended_cooldowns(tl_world *world);
void tl_timer_set_due(const tl_world *world, tl_timer *timer, tl_time from, tl_clock clock,
                      double seconds);
double tl_timer_seconds_left(const tl_world *world, const tl_timer *timer);
/* The queued timer that has the same entity, name and kind of cooldown, or NULL. */
tl_timer *tl_timer_like(const tl_world *world, const tl_timer *key);
/* An interactable's cooldowns, linked by `in_target`, or NULL if it has none. */
tl_list_head *tl_cooldowns_of(const tl_world *world, const tl_entity *target);

/* shot.c. Sweeps a shot along its line at once, and despawns it. It must have no position yet. */
typedef struct tl_shot {
    tl_entity *entity, *actor;
    tl_vec3 from, to;
    const tl_rewind *rewind;
    double lag_seconds;
    tl_audience audience;
    tl_component_spec *on_hit; /* see tl_reaction_spec_acquire; or NULL */
    tl_texts layers;
    bool pierces;
} tl_shot;

void tl_fire(tl_world *world, const tl_shot *shot);

/* graph.c */
void tl_graphs_load(tl_world *world, const tl_value *graphs);
void tl_graphs_unload(tl_world *world, tl_entities all_entities);
void tl_graphs_update_membership(tl_world *world, tl_entity *entity);
void tl_evaluate_graphs(tl_world *world); /* runs only the conditions that may have changed */
void tl_evaluate_graph(tl_world *world, tl_graph_state *state);    /* runs them all */
tl_graph *tl_graph_named(const tl_world *world, const char *name); /* NULL if unknown */

/* These return an index; for an unknown name, the number of gates or of root nodes. */
uint32_t tl_gate_named(const tl_graph *graph, const char *name);
uint32_t tl_root_node_named(const tl_graph *graph, const char *name);

/* Returns NULL if the graph has no state for this object. Without `per`, the object is ignored. */
tl_graph_state *tl_graph_state_of(const tl_graph *graph, const tl_entity *object);
void tl_gate_set(tl_world *world, tl_graph_state *state, uint32_t gate, bool triggered);

/* graph_schedule.c. A state is awake if the tick must evaluate it, and otherwise costs nothing. */
void tl_graph_add_member(tl_graph_state *state);
void tl_graph_remove_member(tl_world *world, tl_graph_state *state);
void tl_graph_wake(tl_world *world, tl_graph_state *state);
/* These also forget what the gates have read. Call them after writing nodes directly. */
void tl_graph_invalidate(tl_world *world, tl_graph_state *state);
void tl_graphs_invalidate(tl_world *world);
bool tl_graphs_are_idle(const tl_world *world);
/* A pass gives the awake states oldest first, and then NULL. Each is asleep until woken again. */
void tl_graph_begin_pass(tl_world *world, tl_graph *graph);
tl_graph_state *tl_graph_next_in_pass(tl_world *world, tl_graph *graph);
bool tl_graph_state_is_older(const void *a, const void *b); /* compares pointers to states */
