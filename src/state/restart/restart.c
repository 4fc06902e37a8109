/* Restarts a loaded world whose clients are gone: ends every hold and focus, empties triggers, and
 * despawns players and transient entities. If the journal was replayed to different events than
 * clients were sent, tl_world_restart_as_announced goes by the events that were sent. */
#include "state/restart/announced.h"

/* Sender ids may be reused by new connections. */
static void forget_senders(tl_world *world)
{
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        hold->sender = 0;
    TL_EACH (sweep, world->deferred->shots)
        (*sweep)->reply = (tl_reply_target){0};
}

static void drop_focus(tl_world *world, tl_interactor *interactor)
{
    tl_cancel_holds(world, interactor, NULL);
    tl_entities focused = tl_focused_by(world, interactor);
    TL_EACH (target, focused)
        tl_remove_candidate(world, interactor, *target, TL_REASON_RESTART);
}

/* Contacts that are refused, reset or still dwelling are not inside, and are left unchanged. */
static void empty_trigger(tl_world *world, tl_trigger *trigger)
{
    tl_sensor_pairs pairs = tl_contacts_in(world, &trigger->sensor);
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));) {
        if (!contact->presence)
            continue;
        tl_space_retest(world, contact->collider);
        tl_trigger_end_contact(world, contact, TL_REASON_RESTART);
    }
}

static void end_all_interactions(tl_world *world)
{
    forget_senders(world);
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order)
        tl_player_save_pose(world, player);
    tl_entities entities = tl_all_entities(world);
    TL_EACH (entity, entities) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (tl_interactor_of(*entity))
            drop_focus(world, tl_interactor_of(*entity));
        if (tl_trigger_of(*entity))
            empty_trigger(world, tl_trigger_of(*entity));
        tl_arena_rewind(world->scratch, mark);
    }
}

static void despawn_transients(tl_world *world)
{
    tl_entities entities = tl_all_entities(world);
    TL_EACH (entity, entities)
        if (tl_transient_owner_of(*entity) || tl_player_of(*entity))
            tl_despawn(world, *entity, TL_REASON_RESTART);
    /* A reaction may have spawned a player's entity again. */
    for (tl_player *player; (player = TL_FIRST(world->players.in_order, tl_player, in_order));) {
        player->disconnected = true;
        if (player->entity)
            tl_despawn(world, player->entity, TL_REASON_RESTART);
        else
            tl_player_destroy(world, player);
    }
    while (world->participants.in_order.first)
        tl_participant_leave(world,
                             TL_FIRST(world->participants.in_order, tl_participant, in_order));
    world->events->kicks.count = 0; /* new connections may reuse their sender ids */
}

static tl_status restart(tl_world *world, void *context, tl_error *err)
{
    (void)context;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;
    end_all_interactions(world);
    despawn_transients(world);
    return TL_OK;
}

tl_status tl_world_restart(tl_world *world, tl_error *err)
{
    return tl_guarded_call(world, restart, NULL, err);
}

static void reconcile_silently(tl_world *world, const tl_announced *announced)
{
    uint32_t events = world->events->entries.count;
    world->rules.reaction_depth++;
    world->rules.chain_aborted = true; /* suppresses reactions */
    end_all_interactions(world);
    tl_reconcile(world, announced);
    tl_graphs_invalidate(world);
    tl_entities entities = tl_all_entities(world);
    TL_EACH (entity, entities)
        if (tl_trigger_of(*entity))
            tl_trigger_of(*entity)->active = false;
    world->rules.reaction_depth--;
    tl_reset_chain_if_done(world);
    world->events->entries.count = events;
    world->seq = announced->seq;
}

static tl_event make_end_event(tl_world *world, const tl_event *start, tl_event_kind kind)
{
    return (tl_event){.kind = kind,
                      .reason = kind == TL_EVENT_HOLD_END ? TL_REASON_NONE : TL_REASON_RESTART,
                      .trigger = tl_event_copy_text(world, start->trigger),
                      .object = tl_event_copy_text(world, start->object),
                      .collider = tl_event_copy_text(world, start->collider),
                      .interactor = tl_event_copy_text(world, start->interactor),
                      .target = tl_event_copy_text(world, start->target),
                      .id = start->id,
                      .interactor_id = start->interactor_id,
                      .index = start->index};
}

/* Recreates a focus so that it can end normally. Returns false if it is no longer possible. */
static bool restore_focus(tl_world *world, const tl_event *start)
{
    tl_entity *entity = tl_entity_named(world, start->interactor),
              *target = tl_entity_named(world, start->target);
    tl_interactor *interactor = entity ? tl_interactor_of(entity) : NULL;
    if (!interactor || !tl_sensor_is_active(world, &interactor->sensor) || !target ||
        !tl_is_on(tl_component_of(target, TL_INTERACTABLE)))
        return false;
    tl_presence *presence = tl_ensure_presence(world, &interactor->sensor, target);
    presence->candidate = presence->focused = presence->forced = true;
    presence->focus_order = ++world->rules.focus_counter;
    interactor->cache.is_valid = false;
    return true;
}

static tl_trigger *trigger_of(tl_world *world, const tl_event *start)
{
    const tl_entity *entity = tl_entity_named(world, start->trigger);
    return entity ? tl_trigger_of(entity) : NULL;
}

/* Emits the event that ends `start`. If the trigger still exists, its reactions run. */
static void send_end_event(tl_world *world, tl_announced *announced, const tl_event *start,
                           tl_event_kind kind)
{
    tl_event event = make_end_event(world, start, kind);
    tl_trigger *trigger = trigger_of(world, start);
    tl_entity *object = tl_entity_named(world, start->object);
    if (start->trigger && object)
        event.pos = tl_pose_now(world, object).pos;
    uint32_t next_event = world->events->entries.count;
    if (trigger)
        tl_trigger_emit(world, trigger, &event, object, tl_entity_named(world, start->collider));
    else
        tl_emit_event(world, &event,
                      (tl_event_scope){tl_entity_named(world, start->target), .actor = object});
    /* If a reaction has reset a trigger, its other objects must get no exit. */
    for (; next_event < world->events->entries.count; next_event++)
        if (world->events->entries.items[next_event].event.kind == TL_EVENT_EMPTY)
            tl_announced_track(announced, &world->events->entries.items[next_event].event);
}

static void send_empty_events(tl_world *world, const tl_announced *announced)
{
    TL_EACH (start, announced->start_events) {
        tl_trigger *trigger =
            tl_announced_is_open(announced, start) ? trigger_of(world, start) : NULL;
        if (trigger)
            trigger->occupied = trigger->active = true;
    }
    tl_entities entities = tl_all_entities(world);
    TL_EACH (entity, entities)
        if (tl_trigger_of(*entity) && tl_trigger_of(*entity)->occupied)
            tl_trigger_stop(world, tl_trigger_of(*entity), TL_REASON_RESTART);
}

static void end_announced_interactions(tl_world *world, tl_announced *announced)
{
    static const tl_event_kind in_order[][2] = {{TL_EVENT_HOLD, TL_EVENT_HOLD_END},
                                                {TL_EVENT_FOCUS, TL_EVENT_UNFOCUS},
                                                {TL_EVENT_COLLIDER_ENTER, TL_EVENT_COLLIDER_EXIT},
                                                {TL_EVENT_ENTER, TL_EVENT_EXIT}};
    TL_EACH (start, announced->start_events)
        if (start->kind == TL_EVENT_FOCUS && restore_focus(world, start))
            start->kind = TL_EVENT_UNKNOWN;
    for (size_t i = 0; i < TL_COUNT(in_order); i++)
        TL_EACH (start, announced->start_events)
            if (start->kind == in_order[i][0] && tl_announced_is_open(announced, start))
                send_end_event(world, announced, start, in_order[i][1]);
    send_empty_events(world, announced);
    end_all_interactions(world);
}

static bool is_lost(const tl_world *world, const tl_announced *announced,
                    const tl_entity_history *history)
{
    return (history->in_checkpoint || history->spawned) &&
           !tl_announced_as_despawned(announced, history) && !tl_peek_named(world, history->name);
}

static tl_status restart_as_announced(tl_world *world, void *context, tl_error *err)
{
    tl_announced *announced = context;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    if (announced->checkpoint->fingerprint != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the checkpoint is one of another world file");
    if ((status = tl_announced_build(announced, err)) != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;
    tl_own_all(world); /* the announced events may concern any entity */
    reconcile_silently(world, announced);

    /* An entity that only the replay despawned cannot be rebuilt, so send a `despawned`. */
    TL_ARRAY(const char *) lost = {0};
    TL_EACH (history, announced->history)
        if (is_lost(world, announced, history) &&
            !is_lost(world, announced, tl_history_of(announced, history->parent)))
            TL_APPEND_IN(world->scratch, lost) = tl_event_copy_text(world, history->name);
    end_announced_interactions(world, announced);
    TL_EACH (name, lost)
        tl_emit_event(world, &(tl_event){.kind = TL_EVENT_DESPAWNED, .entity = *name},
                      (tl_event_scope){0});
    despawn_transients(world);
    return TL_OK;
}

tl_status tl_world_restart_as_announced(tl_world *world, const tl_world *checkpoint,
                                        const tl_value *events, tl_error *err)
{
    tl_announced announced = {world->scratch, checkpoint, .sent = events};
    return tl_guarded_call(world, restart_as_announced, &announced, err);
}
