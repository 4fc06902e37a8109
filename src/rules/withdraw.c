/* Ending contacts for a cause other than movement. */
#include "rules/rules.h"

void tl_contact_end(tl_world *world, tl_contact *contact, tl_reason reason)
{
    if (tl_is_area(contact->sensor))
        tl_area_part(world, contact, reason);
    else
        tl_trigger_part(world, contact, reason);
}

static void withdraw_collider(tl_world *world, tl_contact *contact, tl_reason reason)
{
    const tl_trigger_def *def = &contact->sensor->base.spec->trigger;
    if (tl_is_area(contact->sensor) || !contact->presence || !def->has_sweep_interval ||
        def->stay >= 0) {
        tl_contact_end(world, contact, reason);
        return;
    }
    tl_contact_stand(world, contact, TL_LINGERING);
    contact->parting = reason;
    tl_trigger_attend(world, (tl_trigger *)contact->sensor);
}

static void withdraw_components(tl_world *world, tl_entity *entity, tl_reason reason)
{
    tl_trigger *trigger = (tl_trigger *)entity->components[TL_TRIGGER];
    if (trigger && !tl_sensor_takes_part(world, &trigger->sensor))
        tl_trigger_shut(world, trigger,
                        reason == TL_REASON_DISABLED ? TL_REASON_TRIGGER_DISABLED
                                                     : TL_REASON_TRIGGER_DESPAWNED);

    tl_interactor *interactor = (tl_interactor *)entity->components[TL_INTERACTOR];
    if (interactor && !tl_sensor_takes_part(world, &interactor->sensor))
        tl_interactor_shut(world, interactor, reason);

    const tl_component_state *interactable = entity->components[TL_INTERACTABLE];
    if (interactable && !tl_is_on(interactable)) {
        tl_disqualify_everywhere(world, entity, reason, NULL);
        tl_cancel_hold_on(world, entity);
    }
}

void tl_withdraw(tl_world *world, tl_entities entities, tl_reason reason)
{
    tl_pairs pairs = tl_contacts_of(world, entities);
    TL_EACH (pair, pairs) {
        tl_contact *contact = tl_contact_find(world, pair->sensor, pair->entity);
        if (contact && !tl_collider_takes_part(world, pair->sensor, pair->entity))
            withdraw_collider(world, contact, reason);
    }
    /* If this is a reaction to a collider's exit, its object's exit is still to come. */
    pairs = tl_presences_of(world, entities);
    TL_EACH (pair, pairs)
        if (!tl_is_area(pair->sensor) && !pair->entity->live)
            tl_trigger_see_off(world, (tl_trigger *)pair->sensor, pair->entity);
    TL_EACH (entity, entities)
        withdraw_components(world, *entity, reason);
}

void tl_withdraw_if_nowhere(tl_world *world, tl_entity *entity)
{
    if (!entity->placed)
        tl_withdraw(world, tl_with_followers(world, entity), TL_REASON_DISABLED);
}

static void judge_again(tl_world *world, tl_contact *contact, bool filters_changed)
{
    tl_sensor *sensor = contact->sensor;
    tl_entity *collider = contact->collider;
    const tl_entity *who = tl_is_area(sensor) ? tl_target_of(collider) : collider->object;
    bool regrouped = contact->presence && contact->presence->who != who;
    if (contact->standing == TL_LINGERING) {
        if (regrouped && !collider->gone)
            tl_contact_end(world, contact, contact->parting);
        return;
    }

    bool judged = filters_changed && contact->verdict.cause != TL_CAUSE_RESET;
    bool filtered = tl_blindness(world, sensor, collider) ||
                    (judged && (contact->standing == TL_REFUSED ||
                                tl_judge_collider(world, sensor, collider).cause));
    if (!filtered && !regrouped)
        return;
    /* Without a contact it is met anew at instant 0, and judged as any newcomer is. */
    tl_space_retest(world, collider);
    tl_contact_end(world, contact, regrouped ? TL_REASON_LEFT : TL_REASON_FILTERED);
}

void tl_judge_again(tl_world *world, tl_pairs pairs, bool filters_changed)
{
    TL_EACH (pair, pairs) {
        tl_contact *contact = tl_contact_find(world, pair->sensor, pair->entity);
        if (contact)
            judge_again(world, contact, filters_changed);
    }
}
