/* x */
#include "state/restart/told.h"

/* Their numbers may be given to others. */
static void forget_senders(tl_world *world)
{
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        hold->sender = 0;
    TL_EACH (shot, world->deferred->shots)
        (*shot)->reply = (tl_reply_target){0};
}

static void drop_focus(tl_world *world, tl_interactor *interactor)
{
    tl_cancel_holds(world, interactor, NULL);
    tl_entities focused = tl_focused_by(world, interactor);
    TL_EACH (target, focused)
        tl_remove_candidate(world, interactor, *target, TL_REASON_RESTART);
}

/* What a filter refused, `reset` forgot or a dwell awaits was never inside, and stays as it is. */
static void empty_trigger(tl_world *world, tl_trigger *trigger)
{
    tl_sensor_pairs pairs = tl_contacts_in(world, &trigger->sensor);
    TL_EACH (pair, pairs) {
        tl_contact *contact = tl_contact_find(world, pair->sensor, pair->entity);
        if (!contact || !contact->presence)
            continue;
        tl_space_retest(world, pair->entity);
        tl_trigger_end_contact(world, contact, TL_REASON_RESTART);
    }
}

static void tl_end_all_ties(tl_world *world)
{
    forget_senders(world);
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order)
        tl_player_note_pose(world, player);
    tl_entities everyone = tl_all_entities(world);
    TL_EACH (entity, everyone) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (tl_interactor_of(*entity))
            drop_focus(world, tl_interactor_of(*entity));
        if (tl_trigger_of(*entity))
            empty_trigger(world, tl_trigger_of(*entity));
        tl_arena_rewind(world->scratch, mark);
    }
}

static void tl_despawn_transients(tl_world *world)
{
    tl_entities everyone = tl_all_entities(world);
    TL_EACH (entity, everyone)
        if (tl_transient_owner_of(*entity) || tl_player_of(*entity))
            tl_despawn(world, *entity, TL_REASON_RESTART);
    /* A reaction may have spawned one of them anew. */
    for (tl_player *player;
         (player = TL_CONTAINER_OF(world->players.in_order.first, tl_player, in_order));) {
        player->disconnected = true;
        if (player->entity)
            tl_despawn(world, player->entity, TL_REASON_RESTART);
        else
            tl_player_destroy(world, player);
    }
}

static tl_status restart(tl_world *world, void *job, tl_error *err)
{
    (void)job;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;
    tl_end_all_ties(world);
    tl_despawn_transients(world);
    return TL_OK;
}

tl_status tl_world_restart(tl_world *world, tl_error *err)
{
    return tl_guarded_call(world, restart, NULL, err);
}

typedef struct evidence {
    const tl_world *checkpoint;
    const tl_value *events;
} evidence;

static void agree_in_silence(tl_world *world, const tl_world *checkpoint, const tl_told *told)
{
    uint32_t events = world->events->entries.count;
    world->rules.reaction_depth++;
    world->rules.chain_aborted = true; /* so no reaction begins */
    tl_end_all_ties(world);
    tl_agree(world, checkpoint, told);
    tl_entities everyone = tl_all_entities(world);
    TL_EACH (entity, everyone)
        if (tl_trigger_of(*entity))
            tl_trigger_of(*entity)->active = false;
    world->rules.reaction_depth--;
    tl_reset_chain_if_done(world);
    world->events->entries.count = events;
    world->seq = told->seq;
}

static tl_entity *named(const tl_world *world, const char *name)
{
    return name ? tl_entity_named(world, name) : NULL;
}

static tl_event ending(tl_world *world, const tl_event *tie, tl_event_kind kind)
{
    return (tl_event){.kind = kind,
                      .reason = kind == TL_EVENT_HOLD_END ? TL_REASON_NONE : TL_REASON_RESTART,
                      .trigger = tl_event_copy_text(world, tie->trigger),
                      .object = tl_event_copy_text(world, tie->object),
                      .collider = tl_event_copy_text(world, tie->collider),
                      .interactor = tl_event_copy_text(world, tie->interactor),
                      .target = tl_event_copy_text(world, tie->target),
                      .id = tie->id,
                      .interactor_id = tie->interactor_id,
                      .index = tie->index};
}

/* So that it can end as any other does. False if one of the two is past having it. */
static bool restore_focus(tl_world *world, const tl_event *tie)
{
    tl_entity *entity = named(world, tie->interactor), *target = named(world, tie->target);
    tl_interactor *interactor = entity ? tl_interactor_of(entity) : NULL;
    if (!interactor || !tl_sensor_is_active(world, &interactor->sensor) || !target ||
        !tl_is_on(tl_component_of(target, TL_INTERACTABLE)))
        return false;
    tl_presence *presence = tl_ensure_presence(world, &interactor->sensor, target);
    presence->candidate = presence->focused = presence->forced = true;
    presence->focus_order = ++world->rules.focus_counter;
    return true;
}

static tl_trigger *trigger_of(const tl_world *world, const tl_event *tie)
{
    const tl_entity *entity = named(world, tie->trigger);
    return entity ? tl_trigger_of(entity) : NULL;
}

/* A trigger that is still there reacts. */
static void end_tie(tl_world *world, tl_told *told, const tl_event *tie, tl_event_kind kind)
{
    tl_event event = ending(world, tie, kind);
    tl_trigger *trigger = trigger_of(world, tie);
    tl_entity *object = named(world, tie->object);
    if (tie->trigger && object)
        event.pos = tl_pose_now(world, object).pos;
    uint32_t heard = world->events->entries.count;
    if (trigger)
        tl_trigger_emit(world, trigger, &event, object, named(world, tie->collider));
    else
        tl_emit_event(world, &event, (tl_event_scope){named(world, tie->target), .actor = object});
    /* A reaction's `reset` releases the others. */
    for (; heard < world->events->entries.count; heard++)
        if (world->events->entries.items[heard].event.kind == TL_EVENT_EMPTY)
            tl_told_hear(told, &world->events->entries.items[heard].event);
}

static void tell_of_emptiness(tl_world *world, const tl_told *told)
{
    TL_EACH (tie, told->ties) {
        tl_trigger *trigger = tl_tie_is_open(told, tie) ? trigger_of(world, tie) : NULL;
        if (trigger)
            trigger->occupied = trigger->active = true;
    }
    tl_entities everyone = tl_all_entities(world);
    TL_EACH (entity, everyone)
        if (tl_trigger_of(*entity) && tl_trigger_of(*entity)->occupied)
            tl_trigger_stop(world, tl_trigger_of(*entity), TL_REASON_RESTART);
}

static void end_told_ties(tl_world *world, tl_told *told)
{
    static const tl_event_kind in_order[][2] = {{TL_EVENT_HOLD, TL_EVENT_HOLD_END},
                                                {TL_EVENT_FOCUS, TL_EVENT_UNFOCUS},
                                                {TL_EVENT_COLLIDER_ENTER, TL_EVENT_COLLIDER_EXIT},
                                                {TL_EVENT_ENTER, TL_EVENT_EXIT}};
    TL_EACH (tie, told->ties)
        if (tie->kind == TL_EVENT_FOCUS && restore_focus(world, tie))
            tie->kind = TL_EVENT_UNKNOWN;
    for (size_t i = 0; i < TL_COUNT(in_order); i++)
        TL_EACH (tie, told->ties)
            if (tie->kind == in_order[i][0] && tl_tie_is_open(told, tie))
                end_tie(world, told, tie, in_order[i][1]);
    tell_of_emptiness(world, told);
    tl_end_all_ties(world);
}

static bool is_missed(const tl_world *world, const tl_told *told, const tl_news *news)
{
    return (news->in_checkpoint || news->spawned) && !tl_told_of_end(told, news) &&
           !tl_entity_named(world, news->name);
}

static tl_status restart_as_announced(tl_world *world, void *job, tl_error *err)
{
    const evidence *given = job;
    tl_told told = {.arena = world->scratch};
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    if (given->checkpoint->fingerprint != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the checkpoint is one of another world file");
    if ((status = tl_told_gather(&told, given->checkpoint, given->events, err)) != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;
    agree_in_silence(world, given->checkpoint, &told);

    /* What the replay has despawned cannot be made again from events, so listeners lose it too. */
    TL_ARRAY(const char *) missed = {0};
    TL_EACH (news, told.news)
        if (is_missed(world, &told, news) &&
            !is_missed(world, &told, tl_news_of(&told, news->parent)))
            TL_APPEND_IN(world->scratch, missed) = tl_event_copy_text(world, news->name);
    end_told_ties(world, &told);
    TL_EACH (name, missed)
        tl_emit_event(world, &(tl_event){.kind = TL_EVENT_DESPAWNED, .entity = *name},
                      (tl_event_scope){0});
    tl_despawn_transients(world);
    return TL_OK;
}

tl_status tl_world_restart_as_announced(tl_world *world, const tl_world *checkpoint,
                                        const tl_value *events, tl_error *err)
{
    return tl_guarded_call(world, restart_as_announced, &(evidence){checkpoint, events}, err);
}
