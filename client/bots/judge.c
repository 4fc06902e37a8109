#include "bots/judge.h"

#include "bots/memory.h"
#include <stdlib.h>
#include <string.h>

#define FINEST_STEP 0.02 /* metres between the places that are tested */
#define MOST_STEPS 2000  /* along one leg */

/* What is known of the bot and one trigger. */
struct contact {
    const site *trigger;
    double checked_to; /* metres along the leg */
    bool told_inside;  /* by the events */
    bool was_inside;   /* at the last place that was certain */
    bool told_since;   /* an event came since that place, where one may lie */
    bool released;     /* the trigger may have let go without an exit */
};

static contact *find_contact(const judge *self, const site *trigger)
{
    for (uint32_t i = 0; i < self->contacts.count; i++) {
        if (self->contacts.items[i].trigger == trigger)
            return &self->contacts.items[i];
    }
    return NULL;
}

static contact *contact_with(judge *self, const site *trigger)
{
    contact *found = find_contact(self, trigger);
    if (found)
        return found;
    contact *added = &TL_APPEND_WITH(checked_allocator, self->contacts);
    *added = (contact){.trigger = trigger};
    return added;
}

static bool can_predict(const judge *self, const site *trigger)
{
    return !self->altered && !(self->retagged && trigger->filters_tags) &&
           site_is_predictable(trigger);
}

/* An event's place is rounded with its instant: to 1/65536 of a tick that may hold eight moves. */
static double slack_of(const judge *self, const site *trigger)
{
    return trigger->slack + self->path.length * 8 / 65536;
}

static range gap_at(const judge *self, const site *trigger, double distance)
{
    return body_gap(&self->world->player, trigger->sees, leg_point(&self->path, distance),
                    &trigger->shape);
}

static void hold_to(judge *self, contact *pair, bool inside, double distance)
{
    bool crossed = inside != pair->was_inside;
    self->counts->judged += crossed;
    if (crossed ? !pair->told_since || pair->told_inside != inside
                : pair->told_since && pair->told_inside != inside) {
        tl_vec3 pos = leg_point(&self->path, distance);
        self->counts->missing++;
        tally_complain(self->counts, self->name, "missing %s %s, due by [%.3f, %.3f, %.3f]",
                       inside ? "enter" : "exit", tl_quote(pair->trigger->name).text, pos.x, pos.y,
                       pos.z);
    }
    pair->was_inside = inside;
    pair->told_since = false;
}

/* Returns how much farther the answer must stay the same. */
static double check_place(judge *self, contact *pair, double distance)
{
    range gap = gap_at(self, pair->trigger, distance);
    double slack = slack_of(self, pair->trigger);
    double depth = -gap.high - slack, clearance = gap.low - pair->trigger->exit_margin - slack;
    if (depth > 0 || clearance > 0)
        hold_to(self, pair, depth > 0, distance);
    return most(depth, clearance);
}

static void check_up_to(judge *self, contact *pair, double distance)
{
    double finest =
        most(most(FINEST_STEP, self->world->player.blur), self->path.length / MOST_STEPS);
    while (pair->checked_to < distance) {
        double step = most(check_place(self, pair, pair->checked_to), finest);
        pair->checked_to = least(pair->checked_to + step, distance);
    }
}

void judge_begin_leg(judge *self, leg path)
{
    self->path = path;
    uint32_t kept = 0;
    for (contact *pair = self->contacts.items; kept < self->contacts.count; pair++) {
        pair->checked_to = 0;
        if (pair->told_inside || (pair->was_inside && can_predict(self, pair->trigger)))
            self->contacts.items[kept++] = *pair;
        else
            self->contacts.count--;
    }
}

static void note_nearby(void *context, void *landmark)
{
    if (can_predict(context, landmark))
        contact_with(context, landmark);
}

void judge_end_leg(judge *self, double walked)
{
    const atlas *world = self->world;
    box line =
        box_join(box_around(self->path.from, 0), box_around(leg_point(&self->path, walked), 0));
    tree_search(world->landmarks, world->landmark_count, box_sum(line, world->player.bounds),
                note_nearby, self);
    for (uint32_t i = 0; i < self->contacts.count; i++) {
        contact *pair = &self->contacts.items[i];
        if (can_predict(self, pair->trigger)) {
            check_up_to(self, pair, walked);
            check_place(self, pair, walked);
        }
    }
}

void judge_end_stay(judge *self)
{
    for (uint32_t i = 0; i < self->contacts.count; i++) {
        const contact *pair = &self->contacts.items[i];
        if (!pair->told_inside || pair->released || !site_is_predictable(pair->trigger))
            continue;
        self->counts->missing++;
        tally_complain(self->counts, self->name, "missing exit %s, due before the bot has gone",
                       tl_quote(pair->trigger->name).text);
    }
}

static void reject(judge *self, const tl_event *event, const char *why)
{
    self->counts->unexpected++;
    tally_complain(self->counts, self->name, "unexpected %s %s at [%.3f, %.3f, %.3f]: %s",
                   tl_event_kind_name(event->kind), tl_quote(event->trigger).text, event->pos.x,
                   event->pos.y, event->pos.z, why);
}

/* Why the event cannot lie where it says, or NULL. */
static const char *misplacement(const judge *self, const site *trigger, const tl_event *event,
                                double distance)
{
    double slack = slack_of(self, trigger);
    if (norm(minus(event->pos, leg_point(&self->path, distance))) > slack)
        return "the bot was not there";
    range gap = gap_at(self, trigger, distance);
    double farthest = event->kind == TL_EVENT_EXIT ? trigger->exit_margin : 0;
    /* Of several colliders, one may be within the margin without ever having entered. */
    double nearest = self->world->player.count == 1 ? farthest : 0;
    if (gap.low > farthest + slack || gap.high < nearest - slack)
        return trigger->sees ? "that is not at its boundary" : "it should not see or tell the bot";
    return NULL;
}

static site *trigger_of(judge *self, const char *name)
{
    site *trigger = atlas_find(self->world, name);
    if (!trigger && name && atlas_explains(self->world, name))
        return atlas_add_spawned(self->world, name);
    return trigger && (trigger->is_trigger || trigger->changeable) ? trigger : NULL;
}

static const char *mispairing(const contact *pair, bool entering)
{
    if (!entering)
        return pair->told_inside ? NULL : "no enter came before it";
    bool free_to_enter = !pair->told_inside || pair->released || site_is_resettable(pair->trigger);
    return free_to_enter ? NULL : "no exit came since the last enter";
}

static double hear_crossing(judge *self, const tl_event *event)
{
    self->counts->paired++;
    site *trigger = trigger_of(self, event->trigger);
    if (!trigger) {
        reject(self, event, "the world file has no such trigger");
        return -1;
    }
    /* These two come before the `despawned` that explains them. */
    trigger->changeable |= event->reason == TL_REASON_TRIGGER_DESPAWNED;
    self->altered |=
        event->reason == TL_REASON_DESPAWNED || event->reason == TL_REASON_DISCONNECTED;

    const leg *path = &self->path;
    double distance = clamp(dot(minus(event->pos, path->from), path->direction), 0, path->length);
    contact *pair = contact_with(self, trigger);
    const char *objection = mispairing(pair, event->kind == TL_EVENT_ENTER);
    const char *misplaced = NULL;
    bool predicted = !path->jumped && can_predict(self, trigger);
    if (predicted) {
        check_up_to(self, pair, distance);
        misplaced = misplacement(self, trigger, event, distance);
    }
    if (misplaced || objection)
        reject(self, event, misplaced ? misplaced : objection);

    pair->told_inside = event->kind == TL_EVENT_ENTER;
    pair->told_since |= !misplaced;
    pair->released = false;
    bool timely = predicted || (trigger->prompt && pair->told_inside && distance > 0);
    return timely && !misplaced ? distance : -1;
}

static bool is_bot_or_part(const judge *self, const char *entity)
{
    size_t size = strlen(self->name);
    return entity && strncmp(entity, self->name, size) == 0 &&
           (entity[size] == '\0' || entity[size] == '/');
}

static void hear_release(judge *self, const char *trigger)
{
    contact *pair = find_contact(self, atlas_find(self->world, trigger));
    if (pair)
        pair->released = true;
}

static void hear_change(judge *self, const char *entity, const char *component)
{
    if (component && strcmp(component, "trigger") != 0)
        return;
    site *changed = atlas_find(self->world, entity);
    if (changed)
        changed->changeable = true;
    self->altered |= is_bot_or_part(self, entity);
}

static void hear_spawn(judge *self, const char *entity, const tl_value *details)
{
    if (!entity)
        return;
    /* Players are left out, or churn would fill the atlas. The default one has no prefab. */
    const char *prefab = tl_as_text(tl_get(details, "prefab"));
    if (prefab ? strcmp(prefab, self->world->prefab) != 0 : strstr(entity, "player-") != entity)
        atlas_add_spawned(self->world, entity);
}

static const char *text_at(const tl_value *map, const char *key)
{
    return tl_as_text(tl_get(map, key));
}

static const tl_value *row_at(const tl_event *snapshot, const char *list, uint32_t index)
{
    const tl_value *rows = tl_get(snapshot->details, list);
    return rows && rows->kind == TL_LIST && index < rows->size ? &rows->items[index] : NULL;
}

static void hear_snapshot(judge *self, const tl_event *snapshot)
{
    const tl_value *row;
    for (uint32_t i = 0; (row = row_at(snapshot, "entities", i)); i++)
        hear_spawn(self, text_at(row, "entity"), row);
    for (uint32_t i = 0; (row = row_at(snapshot, "disabled", i)); i++)
        hear_change(self, text_at(row, "entity"), text_at(row, "component"));
}

double judge_hear(judge *self, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_ENTER:
    case TL_EVENT_EXIT:
        if (event->object && strcmp(event->object, self->name) == 0)
            return hear_crossing(self, event);
        break;
    case TL_EVENT_EMPTY:
        hear_release(self, event->trigger);
        break;
    case TL_EVENT_CONFIGURED:
    case TL_EVENT_DISABLED:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DESPAWNED:
        self->world->reconfigured |= event->kind == TL_EVENT_CONFIGURED;
        hear_release(self, event->entity);
        hear_change(self, event->entity, event->component);
        break;
    case TL_EVENT_TAGGED:
    case TL_EVENT_UNTAGGED:
        self->retagged |= is_bot_or_part(self, event->entity);
        break;
    case TL_EVENT_SPAWNED:
        hear_spawn(self, event->entity, event->details);
        break;
    case TL_EVENT_SNAPSHOT:
        hear_snapshot(self, event);
        break;
    default:
        break;
    }
    return -1;
}

void judge_release(judge *self)
{
    free(self->contacts.items);
    *self = (judge){.world = self->world, .counts = self->counts, .name = self->name};
}
