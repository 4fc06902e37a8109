/* Ends the contacts of entities that were disabled, despawned or reconfigured. */
#include "rules/rules.h"

void tl_contact_end(tl_world *world, tl_contact *contact, tl_reason reason)
{
    if (tl_is_area(contact->sensor))
        tl_area_end_contact(world, contact, reason);
    else
        tl_trigger_end_contact(world, contact, reason);
}

static void end_or_linger(tl_world *world, tl_contact *contact, tl_reason reason)
{
    const tl_trigger_def *def = &contact->sensor->base.spec->trigger;
    if (tl_is_area(contact->sensor) || !contact->presence || !def->has_sweep_interval ||
        def->stay >= 0) {
        tl_contact_end(world, contact, reason);
        return;
    }
    tl_contact_set_state(world, contact, TL_CONTACT_LINGERING);
    contact->exit_reason = reason;
    tl_trigger_schedule_update(world, (tl_trigger *)contact->sensor);
}

static void stop_inactive_components(tl_world *world, tl_entity *entity, tl_reason reason)
{
    tl_trigger *trigger = (tl_trigger *)entity->components[TL_TRIGGER];
    if (trigger && !tl_sensor_is_active(world, &trigger->sensor))
        tl_trigger_stop(world, trigger,
                        reason == TL_REASON_DISABLED ? TL_REASON_TRIGGER_DISABLED
                                                     : TL_REASON_TRIGGER_DESPAWNED);

    tl_interactor *interactor = tl_interactor_state(entity);
    if (interactor && !tl_sensor_is_active(world, &interactor->sensor))
        tl_interactor_stop(world, interactor, reason);

    const tl_component_state *interactable = entity->components[TL_INTERACTABLE];
    if (interactable && !tl_is_on(interactable)) {
        tl_remove_candidate_everywhere(world, entity, reason, NULL);
        tl_cancel_hold_on(world, entity);
    }
}

void tl_end_inactive_contacts(tl_world *world, tl_entities entities, tl_reason reason)
{
    tl_sensor_pairs pairs = tl_contacts_of(world, entities);
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));)
        if (!tl_collider_is_active(world, contact->sensor, contact->collider))
            end_or_linger(world, contact, reason);
    /* If this runs in a reaction to a collider's exit, its object's exit is still unsent. */
    pairs = tl_presences_of(world, entities);
    TL_EACH (pair, pairs)
        if (!tl_is_area(pair->sensor) && !pair->entity->live)
            tl_trigger_exit_if_outside(world, (tl_trigger *)pair->sensor, pair->entity);
    TL_EACH (entity, entities)
        stop_inactive_components(world, *entity, reason);
}

void tl_end_contacts_if_nowhere(tl_world *world, tl_entity *entity)
{
    if (!entity->placed)
        tl_end_inactive_contacts(world, tl_with_followers(world, entity), TL_REASON_DISABLED);
}

static void refilter_contact(tl_world *world, tl_contact *contact, bool filters_changed)
{
    tl_sensor *sensor = contact->sensor;
    tl_entity *collider = contact->collider;
    const tl_entity *entity =
        tl_is_area(sensor) ? tl_interactable_entity_of(collider) : collider->object;
    bool regrouped = contact->presence && contact->presence->entity != entity;
    if (contact->state == TL_CONTACT_LINGERING) {
        if (regrouped && !collider->despawned)
            tl_contact_end(world, contact, contact->exit_reason);
        return;
    }

    bool refilter = filters_changed && contact->refusal.cause != TL_CAUSE_RESET;
    bool filtered = tl_ignore_cause(world, sensor, collider) ||
                    (refilter && (contact->state == TL_CONTACT_REFUSED ||
                                  tl_filter_collider(world, sensor, collider).cause));
    if (!filtered && !regrouped)
        return;
    /* With no contact, the collider is found again at time 0 and filtered as a new arrival. */
    tl_space_retest(world, collider);
    tl_contact_end(world, contact, regrouped ? TL_REASON_LEFT : TL_REASON_FILTERED);
}

void tl_refilter_contacts(tl_world *world, tl_sensor_pairs pairs, bool filters_changed)
{
    for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));)
        refilter_contact(world, contact, filters_changed);
}
