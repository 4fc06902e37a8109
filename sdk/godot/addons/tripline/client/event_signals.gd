# Made from the tables in proto/schema by: cmake --build build --target docs
@abstract
class_name TriplineEventSignals
extends Node
## The signal of [TriplineClient] for each kind of event.

## An object's first collider has come into a trigger.
@warning_ignore("unused_signal")
signal enter_event(event: TriplineEvents.Enter)
## An object is still inside.
@warning_ignore("unused_signal")
signal stay_event(event: TriplineEvents.Stay)
## An object's last collider has gone out of a trigger.
@warning_ignore("unused_signal")
signal exit_event(event: TriplineEvents.Exit)
## A collider has come into a trigger.
@warning_ignore("unused_signal")
signal collider_enter_event(event: TriplineEvents.ColliderEnter)
## A collider is still inside.
@warning_ignore("unused_signal")
signal collider_stay_event(event: TriplineEvents.ColliderStay)
## A collider has gone out of a trigger.
@warning_ignore("unused_signal")
signal collider_exit_event(event: TriplineEvents.ColliderExit)
## Nothing is left in a trigger.
@warning_ignore("unused_signal")
signal empty_event(event: TriplineEvents.Empty)
## A controller was activated.
@warning_ignore("unused_signal")
signal activate_event(event: TriplineEvents.Activate)
## A controller was deactivated.
@warning_ignore("unused_signal")
signal deactivate_event(event: TriplineEvents.Deactivate)
## An interactable has gained an interactor's focus.
@warning_ignore("unused_signal")
signal focus_event(event: TriplineEvents.Focus)
## An interactable has lost an interactor's focus.
@warning_ignore("unused_signal")
signal unfocus_event(event: TriplineEvents.Unfocus)
## A press has begun that must be held.
@warning_ignore("unused_signal")
signal hold_event(event: TriplineEvents.Hold)
## A hold ended before it was complete.
@warning_ignore("unused_signal")
signal hold_end_event(event: TriplineEvents.HoldEnd)
## A press has taken effect.
@warning_ignore("unused_signal")
signal interact_event(event: TriplineEvents.Interact)
## A reply: the press or the `act` was refused. Backends also get a copy with a `seq`.
@warning_ignore("unused_signal")
signal denied_event(event: TriplineEvents.Denied)
## An entity was spawned. Its descendants get no event of their own.
@warning_ignore("unused_signal")
signal spawned_event(event: TriplineEvents.Spawned)
## An entity's keys were changed, or its motion was interrupted.
@warning_ignore("unused_signal")
signal configured_event(event: TriplineEvents.Configured)
## An entity was removed. Its exits come first.
@warning_ignore("unused_signal")
signal despawned_event(event: TriplineEvents.Despawned)
## An entity or component was switched on.
@warning_ignore("unused_signal")
signal enabled_event(event: TriplineEvents.Enabled)
## An entity or component was switched off. Its exits follow.
@warning_ignore("unused_signal")
signal disabled_event(event: TriplineEvents.Disabled)
## An interactable can be used again.
@warning_ignore("unused_signal")
signal restarted_event(event: TriplineEvents.Restarted)
## An entity has gained a tag.
@warning_ignore("unused_signal")
signal tagged_event(event: TriplineEvents.Tagged)
## An entity has lost a tag.
@warning_ignore("unused_signal")
signal untagged_event(event: TriplineEvents.Untagged)
## An entity was teleported.
@warning_ignore("unused_signal")
signal teleported_event(event: TriplineEvents.Teleported)
## A var has a new value.
@warning_ignore("unused_signal")
signal changed_event(event: TriplineEvents.Changed)
## A gate was triggered or reset.
@warning_ignore("unused_signal")
signal gate_event(event: TriplineEvents.Gate)
## A root is about to run.
@warning_ignore("unused_signal")
signal run_event(event: TriplineEvents.Run)
## A custom event, from the `emit` command.
@warning_ignore("unused_signal")
signal emit_event(event: TriplineEvents.Emit)
## A reply: the command was carried out.
@warning_ignore("unused_signal")
signal ok_event(event: TriplineEvents.Ok)
## A reply to `query`, `why`, `survey`, `bans` or `history`. The reply to `query` also has the
## entity's keys.
@warning_ignore("unused_signal")
signal result_event(event: TriplineEvents.Result)
## A reply: the command changed nothing. Also sent when a reaction fails.
@warning_ignore("unused_signal")
signal error_event(event: TriplineEvents.ErrorEvent)
## The answer to `hello`.
@warning_ignore("unused_signal")
signal welcome_event(event: TriplineEvents.Welcome)
## The room's state as of `seq`, limited to what this client sees.
@warning_ignore("unused_signal")
signal snapshot_event(event: TriplineEvents.Snapshot)
## A reply to `ping`.
@warning_ignore("unused_signal")
signal pong_event(event: TriplineEvents.Pong)
## An object's position, for clients that `subscribe` to positions. It has no `seq`.
@warning_ignore("unused_signal")
signal moved_event(event: TriplineEvents.Moved)
## Another node has the room: send `hello` there. The connection ends.
@warning_ignore("unused_signal")
signal redirect_event(event: TriplineEvents.Redirect)
## For backends: a player has left. It comes between its exits and its `despawned`.
@warning_ignore("unused_signal")
signal left_event(event: TriplineEvents.Left)
## For backends: the room has forgotten the player that was absent for longest, to stay within
## `--max-remembered`.
@warning_ignore("unused_signal")
signal evicted_event(event: TriplineEvents.Evicted)
## For players: an object has come into view. It has no `seq`.
@warning_ignore("unused_signal")
signal appeared_event(event: TriplineEvents.Appeared)
## For players: an object has gone out of view. This ends every `enter` and `focus` that has it as
## `object`. It has no `seq`.
@warning_ignore("unused_signal")
signal disappeared_event(event: TriplineEvents.Disappeared)
## For players: an interactable was used up. It replaces an `interact` that the player may not hear,
## and has its `seq`.
@warning_ignore("unused_signal")
signal used_event(event: TriplineEvents.Used)
## An entity has begun to ride on another.
@warning_ignore("unused_signal")
signal attached_event(event: TriplineEvents.Attached)
## An entity has stopped riding.
@warning_ignore("unused_signal")
signal detached_event(event: TriplineEvents.Detached)
## An entity's `motion` has reached a point of its `path`, or its `scale_to`.
@warning_ignore("unused_signal")
signal arrived_event(event: TriplineEvents.Arrived)
## An entity has begun one of its `actions`.
@warning_ignore("unused_signal")
signal act_event(event: TriplineEvents.Act)
## An action's `sweep` has hit a solid or, with `on_hit`, a collider.
@warning_ignore("unused_signal")
signal hit_event(event: TriplineEvents.Hit)
## For backends: some of an object's denials were beyond `--max-denials`.
@warning_ignore("unused_signal")
signal denials_omitted_event(event: TriplineEvents.DenialsOmitted)
## For backends: a player or an observer was kicked. A player's exits and `left` follow.
@warning_ignore("unused_signal")
signal kicked_event(event: TriplineEvents.Kicked)
## For backends: `unban` has lifted a ban. One that runs out has no event.
@warning_ignore("unused_signal")
signal unbanned_event(event: TriplineEvents.Unbanned)
