#include "bots/oracle.h"

#include "base/each.h"
#include "bots/util/alloc.h"
#include <stdlib.h>

#define MIN_SAMPLE_GAP 0.02 /* the smallest distance between two tested positions, in metres */
#define MAX_SAMPLES 2000    /* the most positions that are tested along one path */
#define OCCLUSION_SAMPLE_GAP                                                                       \
    0.2                       /* Lines this far apart leave no room for a solid between them.      \
                               */
#define TRAIL_TOLERANCE 0.055 /* A trail leaves out bends, which lost positions then cut. */

/* What the oracle knows about the bot and one trigger. */
struct bot_contact {
    const bot_entity *trigger;
    double judged_to;     /* metres along the path */
    double last_event_at; /* likewise */
    bool reported_inside; /* according to the events */
    bool was_inside;      /* according to geometry, at the last unambiguous position */
    bool has_new_event;   /* A validly placed event has arrived since that position. */
    /* Since the bot was last definitely outside, a solid may have been in the way, or may not. */
    bool was_hidden, was_exposed;
    bool enter_is_due; /* The core has been inside, so an enter must come before the bot leaves. */
};

static bot_contact *find_contact(const bot_oracle *self, const bot_entity *trigger)
{
    TL_EACH (contact, self->contacts) {
        if (contact->trigger == trigger)
            return contact;
    }
    return NULL;
}

static bot_contact *find_or_add_contact(bot_oracle *self, const bot_entity *trigger)
{
    bot_contact *found = find_contact(self, trigger);
    if (found)
        return found;
    bot_contact *added = &TL_APPEND_WITH(bot_allocator, self->contacts);
    *added = (bot_contact){.trigger = trigger};
    return added;
}

static bool can_predict(const bot_oracle *self, const bot_entity *trigger)
{
    return !self->bot_changed && !self->is_riding && !(self->retagged && trigger->filters_tags) &&
           bot_entity_is_predictable(trigger);
}

/* Adds the rounding of an event's time, which is 1/65536 of a tick of up to eight moves. */
static double rounding_of(const bot_oracle *self, const bot_entity *trigger)
{
    return trigger->tolerance + self->path.length * 8 / 65536;
}

static double tolerance_of(const bot_oracle *self, const bot_entity *trigger)
{
    return rounding_of(self, trigger) + (self->path.legs.count > 1 ? TRAIL_TOLERANCE : 0);
}

static bot_interval distance_at(const bot_oracle *self, const bot_entity *trigger, double distance)
{
    return bot_body_distance(&self->world->player, trigger->detected_colliders,
                             bot_path_point(&self->path, distance), &trigger->shape);
}

static void report_miss(bot_oracle *self, const bot_contact *contact, bool inside, double distance)
{
    tl_vec3 pos = bot_path_point(&self->path, distance);
    self->counters->missing++;
    bot_report_problem(self->counters, self->name, "missing %s %s, due by [%.3f, %.3f, %.3f]",
                       inside ? "enter" : "exit", tl_quote(contact->trigger->name).text, pos.x,
                       pos.y, pos.z);
}

/* Records that the bot is definitely inside, or outside. Reports a miss if the events disagree. */
static void expect_side(bot_oracle *self, bot_contact *contact, bool inside, double distance)
{
    bool crossed = inside != contact->was_inside;
    self->counters->judged += crossed;
    if (crossed ? !contact->has_new_event || contact->reported_inside != inside
                : contact->has_new_event && contact->reported_inside != inside)
        report_miss(self, contact, inside, distance);
    contact->was_inside = inside;
    contact->has_new_event = contact->enter_is_due = false;
}

static void expect_outside(bot_oracle *self, bot_contact *contact, double distance)
{
    if (contact->enter_is_due && !contact->was_inside) {
        self->counters->judged++;
        contact->was_inside = contact->has_new_event;
        if (!contact->has_new_event)
            report_miss(self, contact, true, distance);
    }
    expect_side(self, contact, false, distance);
    contact->was_hidden = contact->was_exposed = false;
}

static bot_occlusion record_occlusion(const bot_oracle *self, bot_contact *contact, double distance)
{
    bot_occlusion occlusion =
        bot_world_occlusion(self->world, contact->trigger, bot_path_point(&self->path, distance));
    contact->was_hidden |= occlusion != BOT_NOT_HIDDEN;
    contact->was_exposed |= occlusion != BOT_HIDDEN;
    return occlusion;
}

/* Returns how far the bot can walk before a solid could come between it and the trigger. */
static double core_depth_in(const bot_oracle *self, const bot_entity *trigger, double distance)
{
    if (!bot_world_may_have_solids(self->world))
        return INFINITY;
    tl_vec3 core = vec_add(bot_path_point(&self->path, distance), self->world->player.core.offset);
    return trigger->needs_sight ? 0 : -bot_shape_distance(&trigger->shape, core).high;
}

/* Returns how many more metres the bot can walk without crossing the trigger's boundary. */
static double judge_position(bot_oracle *self, bot_contact *contact, double distance, bool at_rest)
{
    bot_interval gap = distance_at(self, contact->trigger, distance);
    double tolerance = tolerance_of(self, contact->trigger);
    double depth = -gap.high - tolerance;
    double clearance = gap.low - contact->trigger->exit_margin - tolerance;
    if (clearance > 0) {
        expect_outside(self, contact, distance);
        return clearance;
    }
    bot_occlusion occlusion = record_occlusion(self, contact, distance);
    double core_depth = core_depth_in(self, contact->trigger, distance);
    contact->enter_is_due |= depth > 0 && core_depth > tolerance;
    if (depth > 0 && (at_rest ? occlusion != BOT_MAYBE_HIDDEN : !contact->was_hidden))
        expect_side(self, contact, occlusion == BOT_NOT_HIDDEN, distance);
    return min_of(depth, max_of(core_depth, OCCLUSION_SAMPLE_GAP));
}

static void judge_up_to(bot_oracle *self, bot_contact *contact, double distance)
{
    double min_gap = max_of(max_of(MIN_SAMPLE_GAP, self->world->player.max_error),
                            self->path.length / MAX_SAMPLES);
    while (contact->judged_to < distance) {
        double step = max_of(judge_position(self, contact, contact->judged_to, false), min_gap);
        contact->judged_to = min_of(contact->judged_to + step, distance);
    }
}

void bot_oracle_begin_path(bot_oracle *self, tl_vec3 from, bool teleported)
{
    bot_path_begin(&self->path, from);
    self->teleported = teleported;
    self->reached = 0;
    uint32_t kept = 0;
    TL_EACH (contact, self->contacts) {
        contact->judged_to = contact->last_event_at = 0;
        if (contact->reported_inside ||
            ((contact->was_inside || contact->was_hidden) && can_predict(self, contact->trigger)))
            self->contacts.items[kept++] = *contact;
    }
    self->contacts.count = kept;
}

static void add_nearby_contact(void *context, void *entity)
{
    if (can_predict(context, entity))
        find_or_add_contact(context, entity);
}

static void judge_path(bot_oracle *self, double length, bool at_rest)
{
    const bot_world *world = self->world;
    bot_bvh_query(world->destinations, world->destination_count,
                  aabb_sweep(bot_path_bounds(&self->path), world->player.bounds),
                  add_nearby_contact, self);
    TL_EACH (contact, self->contacts) {
        if (!can_predict(self, contact->trigger))
            continue;
        judge_up_to(self, contact, length);
        if (at_rest)
            judge_position(self, contact, length, true);
    }
}

void bot_oracle_end_path(bot_oracle *self)
{
    judge_path(self, self->path.length, true);
}

void bot_oracle_abandon_path(bot_oracle *self)
{
    judge_path(self, self->reached, false);
}

static void reject(bot_oracle *self, const tl_event *event, const char *why)
{
    self->counters->unexpected++;
    bot_report_problem(self->counters, self->name, "unexpected %s %s at [%.3f, %.3f, %.3f]: %s",
                       tl_event_kind_name(event->kind), tl_quote(event->trigger).text, event->pos.x,
                       event->pos.y, event->pos.z, why);
}

/* Returns why the event's position is impossible, or NULL if it is possible. */
static const char *check_event_position(const bot_oracle *self, bot_contact *contact,
                                        const tl_event *event, double distance)
{
    const bot_entity *trigger = contact->trigger;
    double tolerance = tolerance_of(self, trigger);
    if (vec_distance(event->pos, bot_path_point(&self->path, distance)) > tolerance)
        return "the bot was not there";
    bot_interval gap = distance_at(self, trigger, distance);
    record_occlusion(self, contact, distance);
    if (event->kind == TL_EVENT_ENTER && !contact->was_exposed)
        return "a solid is in the way";
    bool solid_decided = contact->was_hidden &&
                         (event->kind == TL_EVENT_ENTER || event->reason == TL_REASON_FILTERED);
    if (solid_decided && gap.low <= trigger->exit_margin + tolerance)
        return NULL;
    double farthest = event->kind == TL_EVENT_EXIT ? trigger->exit_margin : 0;
    /* A collider that was hidden, or one of several, may be within the exit margin without
     * having entered. */
    double nearest = self->world->player.count == 1 && !contact->was_hidden ? farthest : 0;
    if (gap.low > farthest + tolerance || gap.high < nearest - tolerance)
        return trigger->detected_colliders ? "that is not at its boundary"
                                           : "it should not detect or notify the bot";
    return NULL;
}

static bot_entity *find_or_add_trigger(bot_oracle *self, const char *name)
{
    bot_entity *trigger = bot_world_find(self->world, name);
    if (!trigger && name && bot_world_may_have_spawned(self->world, name))
        return bot_world_add_spawned(self->world, name);
    return trigger && (trigger->is_trigger || trigger->may_change) ? trigger : NULL;
}

static double judge_crossing(bot_oracle *self, const tl_event *event)
{
    self->counters->crossings++;
    bot_entity *trigger = find_or_add_trigger(self, event->trigger);
    if (!trigger) {
        reject(self, event, "the world file has no such trigger");
        return -1;
    }
    /* Exits with these reasons arrive before the `despawned` or `disappeared` that explains them.
     */
    trigger->may_change |=
        event->reason == TL_REASON_TRIGGER_DESPAWNED || event->reason == TL_REASON_UNSEEN;
    self->bot_changed |=
        event->reason == TL_REASON_DESPAWNED || event->reason == TL_REASON_DISCONNECTED;

    /* One trigger's events are in strict order, which tells apart two passes along one line. */
    bot_contact *contact = find_or_add_contact(self, trigger);
    double after = max_of(self->reached - 2 * tolerance_of(self, trigger), contact->last_event_at);
    bot_path_query place = {.pos = event->pos,
                            .velocity = event->velocity,
                            .after = after,
                            .rounding = rounding_of(self, trigger)};
    double distance = bot_path_locate(&self->path, place);
    const char *position_error = NULL;
    bool predicted = !self->teleported && can_predict(self, trigger);
    if (predicted) {
        judge_up_to(self, contact, distance);
        position_error = check_event_position(self, contact, event, distance);
    }
    if (predicted && !position_error) {
        self->reached = max_of(self->reached, distance);
        contact->last_event_at = distance;
    }
    if (position_error)
        reject(self, event, position_error);

    contact->reported_inside = event->kind == TL_EVENT_ENTER;
    contact->has_new_event |= !position_error;
    bool is_immediate = predicted
                            ? !contact->was_hidden
                            : (trigger->fires_at_once && contact->reported_inside && distance > 0);
    return is_immediate && !position_error && !self->is_riding ? distance : -1;
}

static bool is_bot_or_descendant(const bot_oracle *self, const char *entity)
{
    size_t size = strlen(self->name);
    return entity && strncmp(entity, self->name, size) == 0 &&
           (entity[size] == '\0' || entity[size] == '/');
}

static void mark_changed(bot_oracle *self, const char *entity, const char *component)
{
    if (component && strcmp(component, "trigger") != 0)
        return;
    bot_entity *changed = bot_world_find(self->world, entity);
    if (changed)
        changed->may_change = true;
    self->bot_changed |= is_bot_or_descendant(self, entity);
}

static void record_motion(bot_oracle *self, const char *entity, const tl_value *details)
{
    const bot_entity *known = bot_world_find(self->world, entity);
    self->world->solids_may_move |= known && known->contains_solid && tl_get(details, "motion");
}

/* Another player who drives the bot moves it too. */
static void record_ride(bot_oracle *self, const tl_event *event)
{
    const char *mode = tl_get_text(event->details, "mode");
    self->bot_changed |=
        mode && strcmp(mode, "drive") == 0 && is_bot_or_descendant(self, event->target);
    if (!event->entity || strcmp(event->entity, self->name) != 0)
        return;
    bot_oracle_abandon_path(self);
    self->is_riding = event->kind == TL_EVENT_ATTACHED;
    /* The carrier may turn the body, and the bot cannot turn it back. */
    self->bot_changed |= self->world->player.has_rot;
}

static void record_spawn(bot_oracle *self, const char *entity, const tl_value *details)
{
    if (!entity)
        return;
    record_motion(self, entity, details);
    /* Scenery is described only once it has been configured or replaced. */
    const bot_entity *known = bot_world_find(self->world, entity);
    self->world->reconfigured |= known && known->is_scenery;
    /* Skip players, or churn would grow the model without bound. A default player has no prefab. */
    const char *prefab = tl_get_text(details, "prefab");
    if (prefab ? strcmp(prefab, self->world->prefab) != 0 : !tl_after_prefix(entity, "player-"))
        bot_world_add_spawned(self->world, entity);
}

static void record_snapshot(bot_oracle *self, const tl_event *snapshot)
{
    EACH_ITEM (item, tl_get(snapshot->details, "entities"))
        record_spawn(self, tl_get_text(item, "entity"), item);
    EACH_ITEM (name, tl_get(snapshot->details, "disappeared"))
        mark_changed(self, tl_as_text(name), NULL);
    EACH_ITEM (item, tl_get(snapshot->details, "disabled"))
        mark_changed(self, tl_get_text(item, "entity"), tl_get_text(item, "component"));
}

double bot_oracle_on_event(bot_oracle *self, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_ENTER:
    case TL_EVENT_EXIT:
        if (event->object && strcmp(event->object, self->name) == 0)
            return judge_crossing(self, event);
        break;
    case TL_EVENT_CONFIGURED:
        if (!event->seq) { /* Only its parent or carrier has come into view or left it. */
            record_motion(self, event->entity, event->details);
            break;
        }
        /* fall through */
    case TL_EVENT_DISABLED:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DESPAWNED:
    case TL_EVENT_DISAPPEARED:
        self->world->reconfigured |= event->kind == TL_EVENT_CONFIGURED;
        mark_changed(self, event->entity, event->component);
        record_motion(self, event->entity, event->details);
        break;
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
        record_ride(self, event);
        break;
    case TL_EVENT_TAGGED:
    case TL_EVENT_UNTAGGED:
        self->retagged |= is_bot_or_descendant(self, event->entity);
        break;
    case TL_EVENT_APPEARED:
        self->bot_changed |= is_bot_or_descendant(self, event->entity);
        record_spawn(self, event->entity, event->details);
        break;
    case TL_EVENT_SPAWNED:
        record_spawn(self, event->entity, event->details);
        break;
    case TL_EVENT_SNAPSHOT:
        record_snapshot(self, event);
        break;
    default:
        break;
    }
    return -1;
}

void bot_oracle_reset(bot_oracle *self)
{
    free(self->contacts.items);
    free(self->path.legs.items);
    *self = (bot_oracle){.world = self->world, .counters = self->counters, .name = self->name};
}
