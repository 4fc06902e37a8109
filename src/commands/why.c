/* Answers `why`: works out which question is meant, and writes the reply. That changes nothing. */
#include "commands/commands.h"
#include "commands/explain.h"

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

static tl_explanation explain_pair(tl_world *world, const tl_entity *entity, pair_question question)
{
    if (!question.subject && question.topic == TL_ABOUT_FOCUS && tl_interactor_of(entity))
        return (tl_explanation){.cause = TL_CAUSE_NOT_INTERACTABLE};
    if (!question.subject) /* a component was removed after the question was checked */
        return (tl_explanation){TL_CAUSE_DISABLED, .which = entity};
    if (question.topic == TL_ABOUT_FOCUS)
        return tl_explain_focus(world, question.press.interactor, question.subject);
    if (question.topic == TL_ABOUT_TRIGGER)
        return tl_explain_trigger(world, tl_trigger_of(question.subject), question.visitor);
    return tl_explain_solid(world, question.subject, question.visitor);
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
    const char *first = entity->name, *second = object->name;
    bool targets_second = tl_interactable_entity_of(object);
    if ((targets_second || tl_interactable_entity_of(entity)) &&
        (!about || about == TL_ABOUT_FOCUS))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s has no interactor, so it cannot use %s",
                       tl_quote(targets_second ? first : second).text,
                       tl_quote(targets_second ? second : first).text);
    if (about)
        return tl_fail(err, TL_ERR_BAD_VALUE, "neither %s nor %s %s", tl_quote(first).text,
                       tl_quote(second).text, needs[about]);
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "%s has neither a trigger nor an interactor, and is not interactable or solid",
                   tl_quote(first).text);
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

static void add_explanation(tl_arena *arena, tl_value *answer, const tl_explanation *found)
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
    tl_explanation found = object ? explain_pair(world, entity, pair)
                                  : tl_explain_move(world, entity, question->command.pos);

    tl_arena *arena = world->scratch;
    tl_value answer = TL_MAP_OF(arena, {"object", tl_text((object ? object : entity)->name)});
    add_explanation(arena, &answer, &found);
    if (pair.press.target)
        tl_map_add(arena, &answer, "press", describe_press(world, pair.press));
    tl_map_add_text(arena, &answer, "error", take_errors(world, event_count));
    return answer;
}
