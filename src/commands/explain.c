#include "commands/explain.h"

static void keep_first_crossing(void *first, double time)
{
    *(double *)first = tl_min(*(double *)first, time);
}

/* Returns INFINITY if no move straight up or down makes the visitor touch the volume. */
static double rise_to_touch(const tl_world *world, const tl_body *volume, const tl_body *visitor)
{
    double reach = tl_length(tl_sub(visitor->pose.pos, volume->pose.pos)) +
                   tl_shape_bounding_radius(volume->shape) +
                   tl_shape_bounding_radius(visitor->shape) + 1;
    tl_vec3 up = world->settings.up == TL_UP_Z ? (tl_vec3){0, 0, reach} : (tl_vec3){0, reach, 0};
    double rising = INFINITY, falling = INFINITY;
    tl_sweep_run(
        &(tl_sweep){volume, visitor, up, .crossed = keep_first_crossing, .context = &rising});
    tl_sweep_run(&(tl_sweep){volume, visitor, tl_scale(up, -1), .crossed = keep_first_crossing,
                             .context = &falling});
    return reach * (rising <= falling ? rising : -falling);
}

static tl_body volume_of(const tl_world *world, const tl_sensor *sensor)
{
    return (tl_body){tl_sensor_shape(sensor), tl_pose_now(world, sensor->base.entity)};
}

static double shortest_rise(const tl_world *world, const tl_sensor *sensor, tl_entities colliders)
{
    const tl_body volume = volume_of(world, sensor);
    double shortest = INFINITY;
    TL_EACH (collider, colliders) {
        if (!(*collider)->live || !(*collider)->placed)
            continue;
        double rise = rise_to_touch(world, &volume,
                                    &(tl_body){&(*collider)->shape, tl_pose_now(world, *collider)});
        if (fabs(rise) < fabs(shortest))
            shortest = rise;
    }
    return isinf(shortest) ? 0 : shortest;
}

static double dwell_left(const tl_world *world, const tl_contact *contact)
{
    uint64_t end =
        contact->since + tl_seconds_to_ticks(world, contact->sensor->base.spec->trigger.dwell);
    return end > world->tick ? (double)(end - world->tick) / world->settings.tick_rate : 0;
}

static tl_explanation explain_collider(tl_world *world, const tl_sensor *sensor,
                                       const tl_entity *collider)
{
    const tl_contact *contact = tl_contact_find(world, sensor, collider);
    if (contact && contact->state == TL_CONTACT_REFUSED)
        return (tl_explanation){contact->refusal.cause, collider,
                                .detail = contact->refusal.detail};
    if (contact && contact->presence)
        return (tl_explanation){TL_CAUSE_INSIDE, .collider = collider};
    if (contact)
        return (tl_explanation){TL_CAUSE_DWELL, collider, .seconds = dwell_left(world, contact)};
    if (!collider->live)
        return (tl_explanation){TL_CAUSE_DISABLED, .which = collider};
    if (!collider->placed || !sensor->base.entity->placed)
        return (tl_explanation){TL_CAUSE_NOWHERE,
                                .which = collider->placed ? sensor->base.entity : collider};

    const tl_body volume = volume_of(world, sensor);
    double metres =
        tl_distance(&volume, &(tl_body){&collider->shape, tl_pose_now(world, collider)});
    tl_cause ignored = tl_ignore_cause(world, sensor, collider);
    if (metres > 0 && ignored != TL_CAUSE_OWN_OBJECT)
        return (tl_explanation){TL_CAUSE_DISTANCE, collider, .metres = metres};
    /* They overlap. Unless it is ignored, a reaction just moved one, and the contact is pending. */
    return (tl_explanation){ignored ? ignored : TL_CAUSE_PENDING, .collider = collider};
}

/* The colliders through which the sensor can detect `top`: an object or an interactable. */
static tl_entities colliders_of(tl_world *world, const tl_sensor *sensor, tl_entity *top)
{
    tl_entities tree = tl_with_descendants(world, top), colliders = {tree.items, 0, tree.count};
    TL_EACH (entity, tree) {
        if ((*entity)->shape.kind == TL_SHAPE_NONE)
            continue;
        if (tl_is_area(sensor) ? tl_interactable_entity_of(*entity) == top
                               : (*entity)->object == top->object)
            colliders.items[colliders.count++] = *entity;
    }
    return colliders;
}

/* Causes are numbered in the order in which they are checked. The collider that passed the most
 * checks gives the explanation. */
static tl_explanation explain_colliders(tl_world *world, const tl_sensor *sensor, tl_entity *top)
{
    tl_explanation best = {top->live ? TL_CAUSE_NO_SHAPE : TL_CAUSE_DISABLED, .which = top};
    tl_entities colliders = colliders_of(world, sensor, top);
    TL_EACH (collider, colliders) {
        tl_explanation found = explain_collider(world, sensor, *collider);
        if (found.cause > best.cause || (found.cause == best.cause && found.metres < best.metres))
            best = found;
    }
    if (best.cause == TL_CAUSE_DISTANCE)
        best.rise = shortest_rise(world, sensor, colliders);
    return best;
}

static bool is_filter_cause(tl_cause cause)
{
    return cause == TL_CAUSE_TAGS || cause == TL_CAUSE_CONDITION;
}

/* Filters are judged when a collider arrives, so tags and conditions may have changed since. */
static void judge_filters_again(tl_world *world, const tl_sensor *sensor, tl_entity *top,
                                tl_filter_result then, tl_explanation *out)
{
    bool is_judged = false;
    tl_entities colliders = colliders_of(world, sensor, top);
    TL_EACH (collider, colliders) {
        const tl_contact *contact = tl_contact_find(world, sensor, *collider);
        if (!contact || contact->state == TL_CONTACT_LINGERING ||
            (contact->state == TL_CONTACT_REFUSED && contact->refusal.cause == TL_CAUSE_RESET))
            continue;
        tl_filter_result now = tl_filter_collider(world, sensor, *collider);
        if (!is_judged || !now.cause || (out->now.cause && now.cause > out->now.cause))
            out->now = now;
        is_judged = true;
    }
    out->is_outdated = is_judged && (out->now.cause != then.cause ||
                                     (then.detail && strcmp(then.detail, out->now.detail) != 0));
}

tl_explanation tl_explain_trigger(tl_world *world, const tl_trigger *trigger, tl_entity *object)
{
    const tl_sensor *sensor = &trigger->sensor;
    tl_explanation found = {.cause = TL_CAUSE_INSIDE};
    if (!tl_presence_find(world, sensor, object)) {
        if (!tl_is_on(&sensor->base))
            return (tl_explanation){TL_CAUSE_DISABLED, .which = sensor->base.entity};
        if (tl_sensor_shape(sensor)->kind == TL_SHAPE_NONE)
            return (tl_explanation){TL_CAUSE_NO_SHAPE, .which = sensor->base.entity};
        found = explain_colliders(world, sensor, object);
    }
    if (is_filter_cause(found.cause))
        judge_filters_again(world, sensor, object, (tl_filter_result){found.cause, found.detail},
                            &found);
    else if (found.cause == TL_CAUSE_INSIDE || found.cause == TL_CAUSE_DWELL)
        judge_filters_again(world, sensor, object, (tl_filter_result){0}, &found);
    return found;
}

static tl_explanation explain_candidate(tl_world *world, const tl_interactor *interactor,
                                        tl_entity *target)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence && presence->focused)
        return (tl_explanation){.cause = TL_CAUSE_FOCUSED};
    tl_filter_result candidacy = tl_evaluate_candidate(world, interactor, target, false);
    if (candidacy.cause == TL_CAUSE_DISTANCE)
        return explain_colliders(world, &interactor->sensor, target);
    if (candidacy.cause == TL_CAUSE_DISABLED)
        return (tl_explanation){TL_CAUSE_DISABLED,
                                .which = tl_is_on(state) ? target : state->entity};
    if (candidacy.cause)
        return (tl_explanation){candidacy.cause, .detail = candidacy.detail};

    tl_entities focused = tl_focused_by(world, interactor);
    if (focused.count > 0 && state->spec->interactor.single_focus)
        return (tl_explanation){TL_CAUSE_OTHER_FOCUS, .detail = focused.items[0]->name};
    return (tl_explanation){.cause = TL_CAUSE_UNFOCUSED};
}

/* An area's only filter that can change unnoticed is `tags`. */
tl_explanation tl_explain_focus(tl_world *world, const tl_interactor *interactor, tl_entity *target)
{
    tl_explanation found = explain_candidate(world, interactor, target);
    tl_filter_result then = {.cause = found.cause == TL_CAUSE_TAGS ? TL_CAUSE_TAGS : TL_CAUSE_NONE};
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (then.cause || (presence && presence->collider_count > 0))
        judge_filters_again(world, &interactor->sensor, target, then, &found);
    return found;
}

tl_explanation tl_explain_solid(tl_world *world, tl_entity *solid, tl_entity *object)
{
    if (!solid->live || !solid->placed)
        return (tl_explanation){solid->live ? TL_CAUSE_NOWHERE : TL_CAUSE_DISABLED, .which = solid};
    tl_filter_result effect = tl_solid_effect_on(world, solid, object->object);
    return (tl_explanation){effect.cause, .detail = effect.detail};
}

tl_explanation tl_explain_move(tl_world *world, tl_entity *player, tl_vec3 to)
{
    tl_core core = tl_core_of(world, player);
    const char *obstacle = tl_find_obstacle(world, player, &core, &(tl_move){.pos = &to});
    return (tl_explanation){obstacle ? TL_CAUSE_BLOCKED : TL_CAUSE_CLEAR, .detail = obstacle};
}
