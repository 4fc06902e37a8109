/* Sends a trigger's enter, exit and empty events as its contacts begin and end. */
#include "rules/rules.h"

static const tl_trigger_def *def_of(const tl_trigger *trigger)
{
    return &trigger->sensor.base.spec->trigger;
}

tl_event tl_crossing_event(const tl_world *world, tl_event_kind kind, const tl_trigger *trigger,
                           const tl_entity *object, const tl_entity *collider)
{
    tl_event event = {.kind = kind,
                      .tick = world->tick,
                      .trigger = trigger->sensor.base.entity->name,
                      .id = trigger->sensor.base.id,
                      .object = tl_name_of(object),
                      .collider = tl_name_of(collider)};
    if (object && kind != TL_EVENT_STAY && kind != TL_EVENT_COLLIDER_STAY) {
        event.at = (double)world->instant / TL_INSTANTS;
        event.pos = tl_position_now(world, object);
        event.velocity = tl_velocity_now(world, object);
    }
    return event;
}

static tl_reaction reaction_to(const tl_trigger_def *def, tl_event_kind kind)
{
    switch (kind) {
    case TL_EVENT_COLLIDER_ENTER:
        return def->on_collider_enter;
    case TL_EVENT_COLLIDER_STAY:
        return def->on_collider_stay;
    case TL_EVENT_COLLIDER_EXIT:
        return def->on_collider_exit;
    case TL_EVENT_ENTER:
        return def->on_enter;
    case TL_EVENT_STAY:
        return def->on_stay;
    case TL_EVENT_EXIT:
        return def->on_exit;
    default:
        return def->on_empty;
    }
}

static void emit(tl_world *world, tl_trigger *trigger, tl_event *event, tl_entity *object,
                 tl_entity *collider, tl_event_scope scope)
{
    const tl_component_state *state = &trigger->sensor.base;
    tl_entity *visitor = collider ? collider : object;
    scope.subject = state->entity;
    scope.audience = state->spec->base.audience;
    tl_emit_event(world, event, scope);
    if (state->spec->base.debug)
        tl_debug_log(world, state, tl_event_kind_name(event->kind), visitor,
                     event->reason ? tl_reason_name(event->reason) : NULL);

    tl_reaction reaction = reaction_to(def_of(trigger), event->kind);
    if (reaction.count > 0)
        tl_run_reaction(world, reaction,
                        &(tl_reaction_context){state->entity, object, collider, .spec = state->spec,
                                               .event = event,
                                               .subject = visitor ? visitor : state->entity});
}

void tl_trigger_emit(tl_world *world, tl_trigger *trigger, tl_event *event, tl_entity *object,
                     tl_entity *collider)
{
    emit(world, trigger, event, object, collider,
         (tl_event_scope){.actor = collider ? collider : object});
}

static void record_visitor(tl_world *world, tl_trigger *trigger, tl_entity *object)
{
    if (trigger->touched_tick != world->tick)
        trigger->first_visitor = object;
    trigger->touched_tick = world->tick;
}

/* An `empty` tells that `last_to_leave` was there, so it is heard only with that object's exit. */
static void emit_empty(tl_world *world, tl_trigger *trigger, const tl_entity *last_to_leave)
{
    trigger->occupied = false;
    tl_trigger_schedule_update(world, trigger);
    tl_event event = tl_crossing_event(world, TL_EVENT_EMPTY, trigger, NULL, NULL);
    emit(world, trigger, &event, NULL, NULL,
         (tl_event_scope){.actor = last_to_leave, .clears = !last_to_leave});
}

/* Disables a `once` trigger. It sends no exits, which would undo the entry in the same tick. */
static void disable_after_once(tl_world *world, tl_trigger *trigger)
{
    tl_component_state *state = &trigger->sensor.base;
    state->enabled = trigger->occupied = trigger->active = false;
    state->entity->state_changed = true;
    tl_sensor_clear(world, &trigger->sensor);
    tl_space_update(world, state->entity, 0);
    tl_event event = {TL_EVENT_DISABLED, .entity = state->entity->name,
                      .component = tl_component_names[TL_TRIGGER]};
    tl_emit_event(world, &event, (tl_event_scope){state->entity, .clears = true});
}

/* A name can be reused before its previous entity has exited. Clients cannot tell the two apart, so
 * the one inside exits first. Returns false if the entering entity is the older one, unless both
 * are shots (made by the `sweep` command), where that would lose a hit. */
static bool exit_same_named_object(tl_world *world, tl_trigger *trigger, const tl_entity *object)
{
    const tl_presence *same_name = tl_presence_find_same_name(world, &trigger->sensor, object);
    if (!same_name)
        return true;
    tl_entity *old = same_name->entity;
    if (object->name_released && old->serial > object->serial && !(old->is_shot && object->is_shot))
        return false;
    tl_sensor_pairs pairs = tl_contacts_in(world, &trigger->sensor);
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));)
        if (contact->presence && contact->presence->entity == old)
            tl_trigger_end_contact(
                world, contact, contact->exit_reason ? contact->exit_reason : TL_REASON_DESPAWNED);
    tl_trigger_exit_if_outside(world, trigger, old);
    return true;
}

void tl_trigger_admit(tl_world *world, tl_contact *contact)
{
    tl_trigger *trigger = (tl_trigger *)contact->sensor;
    tl_entity *collider = contact->collider, *object = collider->object;
    if (tl_presence_find_same_name(world, &trigger->sensor, object)) {
        tl_contact_refuse(world, contact, (tl_filter_result){.cause = TL_CAUSE_PENDING});
        if (!exit_same_named_object(world, trigger, object) ||
            !(contact = tl_contact_find(world, &trigger->sensor, collider)))
            return;
        object = collider->object;
    }
    tl_contact_admit(world, contact, object);
    trigger->occupied = true;
    record_visitor(world, trigger, object);

    tl_event event = tl_crossing_event(world, TL_EVENT_COLLIDER_ENTER, trigger, object, collider);
    tl_trigger_emit(world, trigger, &event, object, collider);

    tl_presence *presence = tl_presence_find(world, &trigger->sensor, object);
    if (presence && !presence->announced) {
        tl_set_announced(world, presence, true);
        event.kind = TL_EVENT_ENTER;
        event.collider = NULL;
        tl_trigger_emit(world, trigger, &event, object, NULL);
    }
    if (!trigger->active && tl_is_on(&trigger->sensor.base))
        tl_trigger_activate(world, trigger, object);
    if (def_of(trigger)->once && tl_is_on(&trigger->sensor.base))
        disable_after_once(world, trigger);
    tl_trigger_schedule_update(world, trigger);
}

/* `event` is the collider's exit event, if that is what causes the object's exit. */
static void exit_object(tl_world *world, tl_trigger *trigger, tl_presence *presence, tl_event event)
{
    tl_entity *object = presence->entity;
    bool announced = presence->announced;
    event.kind = TL_EVENT_EXIT;
    event.collider = NULL;
    event.reason = presence->exit_reason;
    tl_presence_destroy(world, presence);
    if (announced)
        tl_trigger_emit(world, trigger, &event, object, NULL);
    if (trigger->occupied && !trigger->sensor.presences.first)
        emit_empty(world, trigger, object);
}

void tl_trigger_exit_if_outside(tl_world *world, tl_trigger *trigger, tl_entity *object)
{
    tl_presence *presence = tl_presence_find(world, &trigger->sensor, object);
    if (presence)
        presence->swapping_colliders = false;
    if (presence && presence->collider_count == 0)
        exit_object(world, trigger, presence,
                    tl_crossing_event(world, TL_EVENT_EXIT, trigger, object, NULL));
}

/* Call this just after the collider's contact has been removed from `presence`. */
static void emit_exits(tl_world *world, tl_presence *presence, tl_entity *collider,
                       tl_reason reason)
{
    tl_trigger *trigger = (tl_trigger *)presence->sensor;
    tl_entity *object = presence->entity;
    presence->exit_reason = reason;
    record_visitor(world, trigger, object);
    tl_event event = tl_crossing_event(world, TL_EVENT_COLLIDER_EXIT, trigger, object, collider);
    event.reason = reason;
    tl_trigger_emit(world, trigger, &event, object, collider);

    presence = tl_presence_find(world, &trigger->sensor, object);
    if (presence && presence->collider_count == 0 && !presence->swapping_colliders)
        exit_object(world, trigger, presence, event);
}

void tl_trigger_end_contact(tl_world *world, tl_contact *contact, tl_reason reason)
{
    tl_presence *presence = contact->presence;
    tl_entity *collider = contact->collider;
    tl_contact_destroy(world, contact);
    if (presence)
        emit_exits(world, presence, collider, reason);
}

static void apply_filter_result(tl_world *world, tl_contact *contact,
                                tl_filter_result filter_result)
{
    tl_trigger *trigger = (tl_trigger *)contact->sensor;
    if (filter_result.cause) {
        if (filter_result.cause != contact->refusal.cause)
            tl_debug_log(world, &trigger->sensor.base, "refuses", contact->collider,
                         tl_cause_names[filter_result.cause]);
        tl_presence *presence = contact->presence;
        tl_contact_refuse(world, contact, filter_result);
        if (presence)
            emit_exits(world, presence, contact->collider, TL_REASON_FILTERED);
    } else if (contact->state == TL_CONTACT_REFUSED && def_of(trigger)->dwell > 0) {
        tl_contact_set_state(world, contact, TL_CONTACT_DWELLING);
        contact->payer = tl_costs_input_payer(world);
    } else if (contact->state == TL_CONTACT_REFUSED) {
        tl_trigger_admit(world, contact);
    }
    tl_trigger_schedule_update(world, trigger);
}

void tl_trigger_filter_contact(tl_world *world, tl_contact *contact)
{
    apply_filter_result(world, contact,
                        tl_filter_collider(world, contact->sensor, contact->collider));
}

/* A collider that was blocked counts as arriving once the way is clear. */
void tl_trigger_recheck_blocked(tl_world *world, tl_contact *contact)
{
    if (contact->state == TL_CONTACT_INSIDE || contact->state == TL_CONTACT_DWELLING) {
        tl_filter_result blocked = tl_filter_by_solids(world, contact->sensor, contact->collider);
        if (blocked.cause)
            apply_filter_result(world, contact, blocked);
    } else if (contact->refusal.cause == TL_CAUSE_BLOCKED) {
        if (!contact->collider->teleported && !contact->sensor->base.entity->teleported)
            tl_trigger_filter_contact(world, contact);
        else if (tl_is_player(contact->collider->object))
            tl_watch_for_walls(world, contact->collider->object);
    }
}

void tl_trigger_stop(tl_world *world, tl_trigger *trigger, tl_reason reason)
{
    tl_sensor *sensor = &trigger->sensor;
    tl_sensor_pairs pairs = tl_contacts_in(world, sensor);
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));)
        if (!tl_sensor_is_active(world, sensor))
            tl_trigger_end_contact(world, contact, reason);
    pairs = tl_presences_in(world, sensor);
    TL_EACH (pair, pairs)
        tl_trigger_exit_if_outside(world, trigger, pair->entity);
    if (trigger->occupied && !sensor->presences.first)
        emit_empty(world, trigger, NULL);
    if (trigger->active && !tl_sensor_is_active(world, sensor))
        tl_trigger_deactivate(world, trigger);
}

void tl_trigger_reset(tl_world *world, tl_trigger *trigger)
{
    tl_sensor *sensor = &trigger->sensor;
    tl_sensor_pairs pairs = tl_contacts_in(world, sensor);
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));) {
        if (contact->state == TL_CONTACT_LINGERING)
            tl_contact_destroy(world, contact);
        else if (contact->state != TL_CONTACT_REFUSED)
            tl_contact_refuse(world, contact, (tl_filter_result){.cause = TL_CAUSE_RESET});
    }
    while (sensor->presences.first) {
        tl_presence *presence = TL_FIRST(sensor->presences, tl_presence, in_sensor);
        record_visitor(world, trigger, presence->entity);
        tl_presence_destroy(world, presence);
    }
    emit_empty(world, trigger, NULL);
}
