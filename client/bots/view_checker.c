#include "bots/view_checker.h"

#include "base/each.h"
#include "bots/util/alloc.h"

static bool is_own_name(const bot_view_checker *self, const char *name)
{
    return name && strcmp(name, self->name) == 0;
}

static bool is_in_view(const bot_view_checker *self, const char *name)
{
    return tl_view_find(&self->known.view, name);
}

static void reject(const bot_view_checker *self, const tl_event *event, const char *name,
                   const char *why)
{
    self->counters->unexpected++;
    bot_report_problem(self->counters, self->name, "unexpected %s: %s %s",
                       tl_event_kind_name(event->kind), tl_quote(name).text, why);
}

/* A player is expected to know the file's static objects without being told. Other names that are
 * not the file's may be those of shots, which are in no view, or of a prefab's children. */
static bool is_unseen(const bot_view_checker *self, const char *name)
{
    if (!name || is_own_name(self, name) || is_in_view(self, name))
        return false;
    const bot_entity *entity = bot_world_find(self->world, name);
    if (!entity)
        return bot_is_player_name(name);
    return entity->seen_with && !is_in_view(self, entity->seen_with);
}

/* Whether a component's own `audience` may send the events of this trigger or target. */
static bool may_announce(const bot_view_checker *self, const char *subject, bool is_trigger)
{
    const bot_world *world = self->world;
    const bot_entity *entity = bot_world_find(world, subject);
    return !entity || !entity->is_in_file || entity->announces || world->reconfigured ||
           (!is_trigger && world->interactors_announce);
}

static void check_name(const bot_view_checker *self, const tl_event *event, const char *name)
{
    if (is_unseen(self, name) && !bot_world_is_outdated(self->world))
        reject(self, event, name, "is not in view");
}

static void check_names_of_pair(const bot_view_checker *self, const tl_event *event)
{
    const char *subject = event->trigger ? event->trigger : event->target;
    const char *unseen = is_unseen(self, event->object) ? event->object
                         : is_unseen(self, subject)     ? subject
                                                        : NULL;
    if (unseen && !may_announce(self, subject, event->trigger) &&
        !bot_world_is_outdated(self->world))
        reject(self, event, unseen, "is not in view");
}

static void check_disappearance(const bot_view_checker *self, const tl_event *event)
{
    const char *name = event->entity;
    if (!name || is_in_view(self, name))
        return;
    const bot_entity *entity = bot_world_find(self->world, name);
    bool may_be_known_untold = entity && entity->is_in_file
                                   ? !entity->seen_with || strcmp(entity->seen_with, name) != 0
                                   : strchr(name, '/') != NULL;
    if (!may_be_known_untold && !bot_world_is_outdated(self->world))
        reject(self, event, name, "is not in view");
}

/* An `exit` or `unfocus` needs no check here, because it must match a beginning that had one. */
static void check_names(const bot_view_checker *self, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_ENTER:
    case TL_EVENT_FOCUS:
    case TL_EVENT_HOLD:
    case TL_EVENT_INTERACT:
    case TL_EVENT_USED:
    case TL_EVENT_EMPTY:
        check_names_of_pair(self, event);
        break;
    case TL_EVENT_CHANGED:
    case TL_EVENT_TAGGED:
    case TL_EVENT_UNTAGGED:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
    case TL_EVENT_RESTARTED:
    case TL_EVENT_DESPAWNED:
        if (!event->component)
            check_name(self, event, event->entity);
        break;
    case TL_EVENT_ACT:
    case TL_EVENT_HIT:
        if (self->world->actions_announce || self->world->reconfigured)
            break;
        /* fall through */
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
    case TL_EVENT_ARRIVED:
        check_name(self, event, event->entity);
        check_name(self, event, event->target);
        break;
    case TL_EVENT_DISAPPEARED:
        check_disappearance(self, event);
        break;
    default:
        break;
    }
}

/* Returns whether this began or ended an enter or a focus. */
static bool apply(bot_view_checker *self, const tl_event *event)
{
    size_t count_before = self->known.count;
    bot_require_memory(tl_known_state_apply(&self->known, self->name, event));
    return self->known.count != count_before;
}

static void report_open(const bot_view_checker *self, const tl_event *removal, const char *name,
                        const char *end)
{
    self->counters->missing++;
    bot_report_problem(self->counters, self->name, "missing %s, due before %s has %s", end,
                       tl_quote(name).text, tl_event_kind_name(removal->kind));
}

/* It also ends what is left open, so that each fault is counted once. */
static void check_all_ended(bot_view_checker *self, const tl_event *removal, const char *name)
{
    if (!name)
        return;
    bool is_gone = removal->kind == TL_EVENT_DESPAWNED;
    const tl_view_record *record = is_gone ? tl_view_find_record(&self->known.view, name) : NULL;
    if (record && record->object.inside.size + record->object.focused.size > 0) {
        report_open(self, removal, name, record->object.inside.size > 0 ? "exit" : "unfocus");
        apply(self, &(tl_event){.kind = TL_EVENT_DISAPPEARED, .entity = name});
    }
    if ((is_gone || !may_announce(self, name, true)) &&
        apply(self, &(tl_event){.kind = TL_EVENT_EMPTY, .trigger = name}) &&
        (is_gone || !bot_world_is_outdated(self->world)))
        report_open(self, removal, name, "exit");
    if ((is_gone || !may_announce(self, name, false)) &&
        apply(self, &(tl_event){.kind = TL_EVENT_UNFOCUS, .target = name}) &&
        (is_gone || !bot_world_is_outdated(self->world)))
        report_open(self, removal, name, "unfocus");
}

static void check_pairing(const bot_view_checker *self, const tl_event *event, bool had_effect)
{
    bool begins = event->kind == TL_EVENT_ENTER || event->kind == TL_EVENT_FOCUS;
    bool ends = event->kind == TL_EVENT_EXIT || event->kind == TL_EVENT_UNFOCUS;
    const char *subject = event->trigger ? event->trigger : event->target;
    if (had_effect || !(begins || ends) || !subject || !event->object ||
        (self->is_dropped && !is_own_name(self, event->object)))
        return;
    self->counters->unexpected++;
    bot_report_problem(self->counters, self->name, "unexpected %s %s by %s: %s",
                       tl_event_kind_name(event->kind), tl_quote(subject).text,
                       tl_quote(event->object).text,
                       begins ? "the last one has not ended" : "it ends nothing");
}

static size_t size_of(const tl_known_state *known)
{
    return known->bytes + known->view.bytes;
}

static void keep_if_own(void *context, tl_event beginning)
{
    apply(context, &beginning);
}

static void drop_view(bot_view_checker *self)
{
    tl_known_state whole = self->known;
    self->known = (tl_known_state){.view.allocator = bot_allocator};
    tl_known_state_each_ended(&whole, &(tl_known_state){0}, keep_if_own, self);
    self->budget->bytes += size_of(&self->known) - size_of(&whole);
    tl_known_state_clear(&whole);
    self->is_dropped = true;
    self->counters->views_dropped++;
}

void bot_view_checker_on_event(bot_view_checker *self, const tl_event *event)
{
    size_t size_before = size_of(&self->known);
    if (!self->is_dropped)
        check_names(self, event);
    if (event->kind == TL_EVENT_DISAPPEARED || event->kind == TL_EVENT_DESPAWNED) {
        check_all_ended(self, event, event->entity);
        EACH_ITEM (child, tl_get(event->details, "children"))
            check_all_ended(self, event, tl_as_text(child));
    }
    check_pairing(self, event, apply(self, event));
    self->budget->bytes += size_of(&self->known) - size_before;
    if (self->budget->bytes > self->budget->max_bytes && !self->is_dropped)
        drop_view(self);
}

void bot_view_checker_reset(bot_view_checker *self)
{
    self->budget->bytes -= size_of(&self->known);
    tl_known_state_clear(&self->known);
    self->known = (tl_known_state){.limit = SIZE_MAX,
                                   .view = {.allocator = bot_allocator,
                                            .max_bytes = SIZE_MAX,
                                            .is_z_up = self->world->up == TL_UP_Z}};
    self->is_dropped = false;
}
