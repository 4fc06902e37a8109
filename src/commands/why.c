/* Answers `why`: explains why an object is or is not inside a trigger, in focus or blocked, and
 * what a press would do. Answering changes nothing. */
#include "commands/commands.h"

typedef struct explanation {
    tl_cause cause;
    const tl_entity *collider;
    const tl_entity *which; /* the one of the two that is disabled, nowhere or without a shape */
    const char *detail;     /* the failed condition, or the name of what is in the way */
    double metres;
    double rise;      /* the shortest move straight up or down after which they would touch, or 0 */
    double seconds;   /* left of the dwell */
    bool is_outdated; /* the filters were judged on arrival, and `now` differs from that */
    tl_filter_result now;
} explanation;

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

static explanation explain_collider(tl_world *world, const tl_sensor *sensor,
                                    const tl_entity *collider)
{
    const tl_contact *contact = tl_contact_find(world, sensor, collider);
    if (contact && contact->state == TL_CONTACT_REFUSED)
        return (explanation){contact->refusal.cause, collider, .detail = contact->refusal.detail};
    if (contact && contact->presence)
        return (explanation){TL_CAUSE_INSIDE, .collider = collider};
    if (contact)
        return (explanation){TL_CAUSE_DWELL, collider, .seconds = dwell_left(world, contact)};
    if (!collider->live)
        return (explanation){TL_CAUSE_DISABLED, .which = collider};
    if (!collider->placed || !sensor->base.entity->placed)
        return (explanation){TL_CAUSE_NOWHERE,
                             .which = collider->placed ? sensor->base.entity : collider};

    const tl_body volume = volume_of(world, sensor);
    double metres =
        tl_distance(&volume, &(tl_body){&collider->shape, tl_pose_now(world, collider)});
    tl_cause ignored = tl_ignore_cause(world, sensor, collider);
    if (metres > 0 && ignored != TL_CAUSE_OWN_OBJECT)
        return (explanation){TL_CAUSE_DISTANCE, collider, .metres = metres};
    /* They overlap. Unless it is ignored, a reaction just moved one, and the contact is pending. */
    return (explanation){ignored ? ignored : TL_CAUSE_PENDING, .collider = collider};
}

/* The colliders through which the sensor can detect `top`, which is an object or an interactable.
 */
static tl_entities colliders_of(tl_world *world, const tl_sensor *sensor, tl_entity *top)
{
    tl_entities tree = tl_with_descendants(world, top), colliders = {tree.items, 0, tree.count};
    TL_EACH (entity, tree) {
        bool belongs = tl_is_area(sensor) ? tl_interactable_entity_of(*entity) == top
                                          : (*entity)->object == top->object;
        if (belongs && (*entity)->shape.kind != TL_SHAPE_NONE)
            colliders.items[colliders.count++] = *entity;
    }
    return colliders;
}

/* Causes are numbered in the order in which they are checked. The collider that passed the most
 * checks gives the explanation. */
static explanation explain_colliders(tl_world *world, const tl_sensor *sensor, tl_entity *top)
{
    explanation best = {top->live ? TL_CAUSE_NO_SHAPE : TL_CAUSE_DISABLED, .which = top};
    tl_entities colliders = colliders_of(world, sensor, top);
    TL_EACH (collider, colliders) {
        explanation found = explain_collider(world, sensor, *collider);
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
                                tl_filter_result then, explanation *out)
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

static explanation explain_trigger(tl_world *world, const tl_trigger *trigger, tl_entity *object)
{
    const tl_sensor *sensor = &trigger->sensor;
    explanation found = {.cause = TL_CAUSE_INSIDE};
    if (!tl_presence_find(world, sensor, object)) {
        if (!tl_is_on(&sensor->base))
            return (explanation){TL_CAUSE_DISABLED, .which = sensor->base.entity};
        if (tl_sensor_shape(sensor)->kind == TL_SHAPE_NONE)
            return (explanation){TL_CAUSE_NO_SHAPE, .which = sensor->base.entity};
        found = explain_colliders(world, sensor, object);
    }
    if (is_filter_cause(found.cause))
        judge_filters_again(world, sensor, object, (tl_filter_result){found.cause, found.detail},
                            &found);
    else if (found.cause == TL_CAUSE_INSIDE || found.cause == TL_CAUSE_DWELL)
        judge_filters_again(world, sensor, object, (tl_filter_result){0}, &found);
    return found;
}

static explanation explain_candidate(tl_world *world, const tl_interactor *interactor,
                                     tl_entity *target)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (presence && presence->focused)
        return (explanation){.cause = TL_CAUSE_FOCUSED};
    tl_filter_result candidacy = tl_evaluate_candidate(world, interactor, target, false);
    if (candidacy.cause == TL_CAUSE_DISTANCE)
        return explain_colliders(world, &interactor->sensor, target);
    if (candidacy.cause == TL_CAUSE_DISABLED)
        return (explanation){TL_CAUSE_DISABLED, .which = tl_is_on(state) ? target : state->entity};
    if (candidacy.cause)
        return (explanation){candidacy.cause, .detail = candidacy.detail};

    tl_entities focused = tl_focused_by(world, interactor);
    if (focused.count > 0 && state->spec->interactor.single_focus)
        return (explanation){TL_CAUSE_OTHER_FOCUS, .detail = focused.items[0]->name};
    return (explanation){.cause = TL_CAUSE_UNFOCUSED};
}

/* An area's only filter that can change unnoticed is `tags`. */
static explanation explain_focus(tl_world *world, const tl_interactor *interactor,
                                 tl_entity *target)
{
    explanation found = explain_candidate(world, interactor, target);
    tl_filter_result then = {.cause = found.cause == TL_CAUSE_TAGS ? TL_CAUSE_TAGS : TL_CAUSE_NONE};
    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (then.cause || (presence && presence->collider_count > 0))
        judge_filters_again(world, &interactor->sensor, target, then, &found);
    return found;
}

static explanation explain_solid(tl_world *world, tl_entity *solid, tl_entity *object)
{
    if (!solid->live || !solid->placed)
        return (explanation){solid->live ? TL_CAUSE_NOWHERE : TL_CAUSE_DISABLED, .which = solid};
    tl_filter_result effect = tl_solid_effect_on(world, solid, object->object);
    return (explanation){effect.cause, .detail = effect.detail};
}

static explanation explain_move(tl_world *world, tl_entity *player, tl_vec3 to)
{
    tl_core core = tl_core_of(world, player);
    const char *obstacle = tl_find_obstacle(world, player, &core, &(tl_move){.pos = &to});
    return (explanation){obstacle ? TL_CAUSE_BLOCKED : TL_CAUSE_CLEAR, .detail = obstacle};
}

/* The two ends of a press. Both are NULL if there can be none. */
typedef struct press_ends {
    const tl_interactor *interactor;
    tl_entity *target;
} press_ends;

/* A player's press goes through any of its interactors, and a backend's through the one named. */
static press_ends press_by(tl_world *world, tl_entity *actor, tl_entity *other)
{
    tl_entity *target = tl_interactable_entity_of(other);
    if (!target)
        return (press_ends){0};
    if (tl_interactor_of(actor) && !tl_is_player(actor))
        return (press_ends){tl_interactor_of(actor), target};
    tl_entities interactors = tl_interactors_of_player(world, actor);
    if (interactors.count == 0)
        return (press_ends){0};
    return (press_ends){tl_fittest_interactor(world, interactors, target, 0), target};
}

static press_ends press_between(tl_world *world, tl_entity *entity, tl_entity *object)
{
    press_ends press = press_by(world, entity, object);
    return press.target ? press : press_by(world, object, entity);
}

/* An entity may be several things at once. What `entity` is goes before what `object` is. */
static tl_why_topic likely_topic(const tl_entity *entity, tl_entity *object, press_ends press)
{
    if (tl_interactor_of(entity) && tl_interactable_entity_of(object))
        return TL_ABOUT_FOCUS;
    if (tl_trigger_of(entity))
        return TL_ABOUT_TRIGGER;
    if (tl_is_solid(entity))
        return TL_ABOUT_SOLID;
    return !press.target && tl_is_solid(object) ? TL_ABOUT_SOLID : TL_ABOUT_FOCUS;
}

/* A question about two entities, which may be named in either order. */
typedef struct pair_question {
    tl_why_topic topic;
    press_ends press;
    tl_entity *subject; /* the trigger, the solid or the target; NULL if neither is one */
    tl_entity *visitor; /* the other one, unless the topic is the focus */
} pair_question;

static bool is_subject(const tl_entity *entity, tl_why_topic topic)
{
    return topic == TL_ABOUT_TRIGGER ? tl_trigger_of(entity) != NULL : tl_is_solid(entity);
}

static pair_question interpret(tl_world *world, const tl_resolved_command *asked)
{
    tl_entity *entity = asked->entity, *object = asked->other;
    press_ends press = press_between(world, entity, object);
    tl_why_topic topic =
        asked->command.about ? asked->command.about : likely_topic(entity, object, press);
    if (topic == TL_ABOUT_FOCUS)
        return (pair_question){topic, press, .subject = press.target};
    if (is_subject(entity, topic))
        return (pair_question){topic, press, entity, object};
    return (pair_question){topic, press, is_subject(object, topic) ? object : NULL, entity};
}

static explanation explain_pair(tl_world *world, const tl_entity *entity, pair_question question)
{
    if (!question.subject && question.topic == TL_ABOUT_FOCUS && tl_interactor_of(entity))
        return (explanation){.cause = TL_CAUSE_NOT_INTERACTABLE};
    if (!question.subject) /* a component was removed after the question was checked */
        return (explanation){TL_CAUSE_DISABLED, .which = entity};
    if (question.topic == TL_ABOUT_FOCUS)
        return explain_focus(world, question.press.interactor, question.subject);
    if (question.topic == TL_ABOUT_TRIGGER)
        return explain_trigger(world, tl_trigger_of(question.subject), question.visitor);
    return explain_solid(world, question.subject, question.visitor);
}

tl_status tl_check_why(tl_world *world, const tl_resolved_command *question, tl_error *err)
{
    static const char *const needs[] = {[TL_ABOUT_TRIGGER] = "has a trigger",
                                        [TL_ABOUT_FOCUS] = "is interactable",
                                        [TL_ABOUT_SOLID] = "is solid"};
    tl_entity *entity = question->entity, *object = question->other;
    tl_why_topic about = question->command.about;
    if (!object || interpret(world, question).subject || (!about && tl_interactor_of(entity)))
        return TL_OK;
    tl_entity *target = tl_interactable_entity_of(object)   ? object
                        : tl_interactable_entity_of(entity) ? entity
                                                            : NULL;
    if (target && (!about || about == TL_ABOUT_FOCUS))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s has no interactor, so it cannot use %s",
                       tl_quote((target == object ? entity : object)->name).text,
                       tl_quote(target->name).text);
    if (about)
        return tl_fail(err, TL_ERR_BAD_VALUE, "neither %s nor %s %s", tl_quote(entity->name).text,
                       tl_quote(object->name).text, needs[about]);
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "%s has neither a trigger nor an interactor, and is not interactable or solid",
                   tl_quote(entity->name).text);
}

static void add_cause(tl_arena *arena, tl_value *map, tl_cause cause, const char *detail)
{
    tl_map_add_text(arena, map, "cause", tl_cause_names[cause]);
    tl_map_add_text(arena, map, cause == TL_CAUSE_CONDITION ? "condition" : "by", detail);
}

static void add_if_positive(tl_arena *arena, tl_value *map, const char *key, double number)
{
    if (number > 0)
        tl_map_add(arena, map, key, tl_float(number));
}

static void add_explanation(tl_arena *arena, tl_value *answer, const explanation *found)
{
    add_cause(arena, answer, found->cause, found->detail);
    tl_map_add_text(arena, answer, "collider", tl_name_of(found->collider));
    tl_map_add_text(arena, answer, "which", tl_name_of(found->which));
    add_if_positive(arena, answer, "metres", found->metres);
    add_if_positive(arena, answer, "too_high", -found->rise);
    add_if_positive(arena, answer, "too_low", found->rise);
    add_if_positive(arena, answer, "seconds", found->seconds);
    if (!found->is_outdated)
        return;
    tl_value now = TL_MAP_OF(arena, {"passes", tl_bool(!found->now.cause)});
    if (found->now.cause)
        add_cause(arena, &now, found->now.cause, found->now.detail);
    tl_map_add(arena, answer, "now", now);
}

static tl_value describe_press(tl_world *world, press_ends press)
{
    tl_arena *arena = world->scratch;
    tl_verdict verdict =
        tl_judge_press(world, press.interactor, press.target, (tl_press_options){0});
    tl_value map =
        TL_MAP_OF(arena, {"interactor", tl_text(press.interactor->sensor.base.entity->name)},
                  {"target", tl_text(press.target->name)}, {"accepted", tl_bool(!verdict.reason)});
    if (verdict.reason)
        tl_map_add_text(arena, &map, "reason", tl_reason_name(verdict.reason));
    tl_add_verdict_details(arena, &map, verdict);
    return map;
}

/* Takes back the `error` events of the conditions that were tried, and returns the first message.
 * They have no `seq`. Otherwise a tool that keeps asking would flood the backends and the log. */
static const char *take_errors(tl_world *world, uint32_t first)
{
    tl_event_buffer *events = world->events;
    const char *message =
        events->entries.count > first ? events->entries.items[first].event.message : NULL;
    events->entries.count = first;
    return message;
}

tl_value tl_answer_why(tl_world *world, const tl_resolved_command *question)
{
    tl_entity *entity = question->entity, *object = question->other;
    uint32_t event_count = world->events->entries.count;
    pair_question pair = object ? interpret(world, question) : (pair_question){0};
    explanation found = object ? explain_pair(world, entity, pair)
                               : explain_move(world, entity, question->command.pos);

    tl_arena *arena = world->scratch;
    tl_value answer = TL_MAP_OF(arena, {"object", tl_text((object ? object : entity)->name)});
    add_explanation(arena, &answer, &found);
    if (pair.press.target)
        tl_map_add(arena, &answer, "press", describe_press(world, pair.press));
    tl_map_add_text(arena, &answer, "error", take_errors(world, event_count));
    return answer;
}
