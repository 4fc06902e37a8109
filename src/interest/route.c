/* Chooses the viewers that hear one event, and the form in which each hears it. */
#include "interest/interest.h"

typedef struct routing {
    tl_world *world;
    const tl_event *event;
    const tl_route *route;
    tl_event_scope scope;
} routing;

/* Views are decided at the end of the tick, and an object may have travelled far in it. Returns
 * whether this event took place where the viewer has the object in view, which is around `seen_at`.
 */
static bool happened_in_view(const routing *self, const tl_viewer *viewer, const tl_view_item *item,
                             tl_vec3 seen_at)
{
    const tl_world *world = self->world;
    const tl_entity *entity = item->tracked->entity;
    const tl_entity *located = self->scope.actor ? self->scope.actor : self->scope.subject;
    if (entity->object != located->object || item->audience & TL_AUDIENCE_ALL ||
        (item->audience & TL_AUDIENCE_TEAM && tl_are_teammates(viewer, item)))
        return true;
    tl_range_point then = {.radius = item->point.radius, .placed = self->route->placed};
    then.pos =
        tl_add(item->point.pos, tl_sub(self->route->where, tl_pose_now(world, entity->object).pos));
    if (then.placed && tl_length(tl_sub(then.pos, seen_at)) <= tl_range_slack(world))
        return true;
    if (item->audience & TL_AUDIENCE_NEAR &&
        tl_range_distance(world, &viewer->point, &then, entity) <= tl_range(world, true))
        return true;
    return item->audience & TL_AUDIENCE_INSIDE && self->event->reason != TL_REASON_TELEPORTED &&
           tl_is_visiting(world, viewer, self->scope.subject);
}

static bool has_left(const routing *self, const tl_viewer *viewer, const tl_view_item *item)
{
    const tl_interest *interest = self->world->interest;
    for (const tl_view_item *each = item; each; each = tl_parent_item(each)) {
        uint64_t hidden_seq = each->tracked->first_audience_seq;
        if (hidden_seq >= interest->first_seq && hidden_seq <= interest->now)
            return true;
        if (!tl_is_own(viewer, each->tracked->entity) &&
            !happened_in_view(self, viewer, each, tl_range_start(self->world, &each->point)))
            return true;
    }
    return false;
}

static bool is_an_end(tl_event_kind kind)
{
    return kind == TL_EVENT_EXIT || kind == TL_EVENT_COLLIDER_EXIT || kind == TL_EVENT_EMPTY ||
           kind == TL_EVENT_UNFOCUS || kind == TL_EVENT_HOLD_END || kind == TL_EVENT_DESPAWNED;
}

/* An end would tell of the time before, and `appeared` says all that a `configured` would. */
static bool has_arrived(const routing *self, const tl_viewer *viewer, const tl_view_item *item)
{
    if (is_an_end(self->event->kind) || self->event->kind == TL_EVENT_CONFIGURED)
        return false;
    for (; !tl_knows(viewer, item); item = tl_parent_item(item)) {
        const tl_view_entry *entry = tl_entry_of(viewer, item);
        if (!entry || !entry->is_wanted || item->has_ended)
            return false;
        if (!tl_is_own(viewer, item->tracked->entity) &&
            (item->tracked->last_audience_seq > self->world->interest->now ||
             !happened_in_view(self, viewer, item, item->point.pos)))
            return false;
    }
    return true;
}

static void introduce(const routing *self, tl_viewer *viewer, tl_view_item *item)
{
    if (self->event->kind != TL_EVENT_SPAWNED || item->tracked->entity != self->scope.subject) {
        tl_introduce(self->world, viewer, item);
        return;
    }
    tl_introduce(self->world, viewer, tl_parent_item(item));
    tl_mark_known(viewer, item);
}

/* Returns whether the viewer hears the event. Only an event that it would otherwise hear makes an
 * item appear or disappear early, so that hidden events cannot change the order of the others. */
static bool prepare_hearer(const routing *self, tl_viewer *viewer, const tl_hearing_test *test,
                           bool has_heard)
{
    tl_world *world = self->world;
    if (viewer->joined_seq >= world->interest->now ||
        !tl_is_in_audiences(world, viewer, test, has_heard))
        return false;
    tl_view_item *arriving[2] = {0}, *leaving[2] = {0};
    for (int i = 0; i < 2; i++) {
        tl_view_item *item = test->required[i];
        const tl_view_entry *entry = item ? tl_entry_of(viewer, item) : NULL;
        if (item && !(entry && entry->is_known)) {
            if (!has_arrived(self, viewer, item))
                return false;
            arriving[i] = item;
        } else if (item && !entry->is_wanted && !item->has_ended && has_left(self, viewer, item)) {
            leaving[i] = item;
        } else if (item && entry->is_wanted && item->is_part &&
                   item->tracked->last_audience_seq <= world->interest->now) {
            arriving[i] = tl_parent_item(item); /* it may have a new parent */
        }
    }
    if (leaving[0] || leaving[1]) {
        tl_withdraw(world, viewer, leaving[0] ? leaving[0] : leaving[1]);
        return false;
    }
    for (int i = 2; i-- > 0;)
        if (arriving[i] && !tl_knows(viewer, arriving[i]))
            introduce(self, viewer, arriving[i]);
    return true;
}

static tl_viewers keep_hearers(const routing *self, tl_viewers viewers, const tl_hearing_test *test)
{
    tl_viewers hearers = {viewers.items, 0, viewers.capacity};
    TL_EACH (viewer, viewers)
        if (prepare_hearer(self, *viewer, test, false))
            hearers.items[hearers.count++] = *viewer;
    return hearers;
}

static tl_viewers find_hearers_of(const routing *self, tl_event_scope scope)
{
    tl_hearing_test test;
    tl_hearing_test_make(self->world, scope, scope.actor == self->scope.actor ? self->route : NULL,
                         &test);
    tl_viewer_set possible = tl_viewer_set_begin(self->world);
    tl_add_possible_hearers(self->world, &possible, &test);
    return keep_hearers(self, possible.list, &test);
}

static tl_viewers find_hearers(const routing *self)
{
    return find_hearers_of(self, self->scope);
}

static tl_viewers find_owners(const routing *self, const tl_entity *entity)
{
    tl_viewer_set own = tl_viewer_set_begin(self->world);
    tl_add_own_viewers(self->world, &own, entity);
    tl_viewers owners = {own.list.items, 0, own.list.capacity};
    TL_EACH (viewer, own.list)
        if (tl_is_owner(*viewer, entity) && (*viewer)->joined_seq < self->world->interest->now)
            owners.items[owners.count++] = *viewer;
    return owners;
}

/* Those who do not see the event's `source` get the event without it. */
static void send_with_source(const routing *self, tl_viewers hearers)
{
    tl_world *world = self->world;
    tl_viewers told = {0}, untold = {0};
    TL_EACH (viewer, hearers) {
        if (!self->scope.source ||
            tl_may_name(world, *viewer, self->scope.source, self->scope.audience))
            TL_APPEND_IN(world->scratch, told) = *viewer;
        else
            TL_APPEND_IN(world->scratch, untold) = *viewer;
    }
    tl_event without = *self->event;
    without.trigger = NULL;
    tl_value details = tl_map_without(world->scratch, without.details, "by");
    without.details = &details;
    tl_send(world, self->event, told);
    tl_send(world, &without, untold);
}

/* A rider's own player always hears of its ride, or else it could not move. */
static void route_ride(const routing *self)
{
    tl_world *world = self->world;
    const tl_entity *rider = self->scope.subject, *carrier = self->scope.source;
    tl_viewers seeing = find_hearers_of(self, (tl_event_scope){.subject = rider});
    tl_viewers owners = find_owners(self, rider), told = {0};
    tl_viewer_set hearers = tl_viewer_set_begin(world);
    TL_EACH (viewer, seeing)
        tl_viewer_set_add(world, &hearers, *viewer);
    TL_EACH (viewer, owners)
        tl_viewer_set_add(world, &hearers, *viewer);
    TL_EACH (viewer, hearers.list) {
        if (tl_may_name(world, *viewer, carrier, 0)) {
            TL_APPEND_IN(world->scratch, told) = *viewer;
            continue;
        }
        tl_event without = *self->event;
        tl_value details = tl_without_carrier(world->scratch, *viewer, rider, without.details);
        without.target = NULL;
        without.details = &details;
        tl_send(world, &without, (tl_viewers){viewer, 1, 1});
    }
    tl_send(world, self->event, told);
}

static tl_relation *relation_of_event(const routing *self, bool is_end)
{
    const tl_event *event = self->event;
    return tl_relation_find(self->world,
                            (tl_relation){event->trigger ? TL_EVENT_ENTER : TL_EVENT_FOCUS,
                                          .subject = tl_tracked(self->world, self->scope.subject),
                                          .actor = tl_tracked(self->world, self->scope.actor),
                                          .begin_seq = is_end ? 0 : event->seq,
                                          .end_seq = is_end ? event->seq : 0});
}

static void route_beginning(const routing *self)
{
    const tl_relation *relation = relation_of_event(self, false);
    if (relation && relation->is_suspended)
        return;
    tl_viewers hearers = find_hearers(self);
    tl_send(self->world, self->event, hearers);
    if (!relation || !relation->item)
        return;
    TL_EACH (viewer, hearers) {
        tl_entry_add(self->world, *viewer, relation->item);
        tl_mark_known(*viewer, relation->item);
    }
    tl_range_mark_dirty(&self->world->interest->near_items, &relation->item->point, TL_DIRTY_ALL);
}

/* An exit can follow its object's despawn, and a snapshot from in between has neither. */
static tl_viewers without_latecomers(tl_viewers viewers, const tl_relation *relation)
{
    if (!relation || !relation->actor->despawned_seq)
        return viewers;
    tl_viewers kept = {viewers.items, 0, viewers.capacity};
    TL_EACH (viewer, viewers)
        if ((*viewer)->joined_seq + 1 < relation->actor->despawned_seq)
            kept.items[kept.count++] = *viewer;
    return kept;
}

static void route_end(routing *self)
{
    tl_world *world = self->world;
    const tl_relation *relation = relation_of_event(self, true);
    if (relation && relation->is_suspended)
        return;
    if (relation)
        self->scope.audience = relation->audience;
    if (!relation || !relation->item) {
        tl_send(world, self->event, without_latecomers(find_hearers(self), relation));
        return;
    }
    tl_hearing_test test;
    tl_hearing_test_for_relation(world, relation, self->route, &test);
    tl_viewer_set knowers = tl_viewer_set_begin(world);
    tl_add_viewers_of(world, &knowers, relation->item);
    tl_viewers hearers = {0};
    TL_EACH (viewer, knowers.list) {
        if (prepare_hearer(self, *viewer, &test, true))
            TL_APPEND_IN(world->scratch, hearers) = *viewer;
        else if (tl_knows(*viewer, relation->item))
            tl_send_relation(world, *viewer, relation, true);
    }
    tl_send(world, self->event, hearers);
}

/* `reset` and `once` end visits without an exit, so whoever knows such a visit must hear of it. */
static void route_clearing(const routing *self)
{
    tl_world *world = self->world;
    tl_viewers seeing = find_hearers(self);
    tl_viewer_set hearers = tl_viewer_set_begin(world);
    TL_EACH (viewer, seeing)
        tl_viewer_set_add(world, &hearers, *viewer);
    const tl_tracked_entity *trigger = tl_tracked(world, self->scope.subject);
    TL_EACH_LINKED (tl_relation, visit, (trigger ? trigger->as_subject : (tl_list_head){0}),
                    in_subject) {
        if (visit->end_seq != self->event->seq || (!visit->item && !self->scope.audience))
            continue;
        TL_EACH_LINKED (tl_viewer, viewer, world->interest->viewers, in_all)
            if (viewer->joined_seq < self->event->seq && tl_knows_relation(viewer, visit))
                tl_viewer_set_add(world, &hearers, viewer);
    }
    tl_send(world, self->event, hearers.list);
}

/* A `deactivate` names no actor. It goes to those who heard the trigger being activated or emptied,
 * so that no door stays open for them, and nobody else learns that someone was there. */
static void note_activation(const routing *self, const tl_entity *trigger, tl_viewers hearers)
{
    tl_world *world = self->world;
    if (trigger->despawned && !tl_tracked(world, trigger))
        return;
    tl_tracked_entity *tracked = tl_ensure_tracked(world, (tl_entity *)trigger);
    if (!tracked->activation)
        tracked->activation = tl_item_create(world);
    tl_hearing_test test;
    tl_hearing_test_make(world, self->scope, self->route, &test);
    tracked->activation->is_public |=
        test.audience_count == 0 && !test.required[0] && !test.required[1];
    if (tracked->activation->is_public)
        return;
    TL_EACH (viewer, hearers)
        if (!tl_entry_of(*viewer, tracked->activation))
            tl_entry_add(world, *viewer, tracked->activation)->is_known = true;
}

static bool has_controller(const tl_entity *trigger)
{
    return tl_component_of(trigger, TL_CONTROLLER) ||
           trigger->components[TL_TRIGGER]->spec->trigger.deactivates;
}

static void route_signal(const routing *self)
{
    tl_world *world = self->world;
    const tl_entity *trigger = self->scope.source;
    bool is_tracked = trigger && !self->scope.audience;
    tl_tracked_entity *tracked = tl_tracked(world, trigger);
    if (!is_tracked || self->event->object || !tracked || !tracked->activation) {
        tl_viewers hearers = find_hearers(self);
        send_with_source(self, hearers);
        if (is_tracked && self->event->object)
            note_activation(self, trigger, hearers);
    } else {
        tl_hearing_test test;
        tl_hearing_test_make(world, self->scope, self->route, &test);
        tl_viewer_set told = tl_viewer_set_begin(world);
        tl_add_viewers_of(world, &told, tracked->activation);
        send_with_source(self, keep_hearers(self, told.list, &test));
        TL_APPEND(&world->heap, world->interest->deactivated) = tracked;
    }
}

static void route_empty(const routing *self)
{
    tl_viewers hearers = find_hearers(self);
    tl_send(self->world, self->event, hearers);
    if (has_controller(self->scope.subject))
        note_activation(self, self->scope.subject, hearers);
}

static void route_interact(const routing *self)
{
    tl_world *world = self->world;
    tl_viewers hearers = find_hearers(self);
    tl_send(world, self->event, hearers);
    if (!self->route->uses_up)
        return;
    tl_viewer_set others = tl_viewer_set_begin(world);
    TL_EACH (viewer, hearers)
        (*viewer)->mark = others.mark;
    routing anonymous = *self;
    anonymous.scope = (tl_event_scope){.subject = self->scope.subject};
    tl_route route = {.where = tl_pose_now(world, self->scope.subject->object).pos, .placed = true};
    anonymous.route = &route;
    tl_hearing_test test;
    tl_hearing_test_make(world, anonymous.scope, NULL, &test);
    tl_add_possible_hearers(world, &others, &test);
    tl_event used = {TL_EVENT_USED, .tick = self->event->tick, .seq = self->event->seq,
                     .unix_time = self->event->unix_time, .target = self->event->target};
    tl_send(world, &used, keep_hearers(&anonymous, others.list, &test));
}

static void route_var(const routing *self)
{
    tl_world *world = self->world;
    const tl_entity *entity = self->scope.subject;
    const char *name = self->event->name;
    bool is_shared = tl_texts_have(world->settings.public_vars, name) ||
                     tl_texts_have(world->settings.team_vars, name);
    if (!is_shared && !tl_texts_have(world->settings.actor_vars, name))
        return;
    tl_hearing_test test;
    tl_hearing_test_make(world, self->scope, self->route, &test);
    tl_viewer_set possible = tl_viewer_set_begin(world);
    tl_add_own_viewers(world, &possible, entity);
    if (is_shared)
        tl_add_possible_hearers(world, &possible, &test);
    tl_viewers hearers = {0};
    TL_EACH (each, possible.list) {
        tl_viewer *viewer = *each;
        /* A player gets its own entity's vars even under `audience: backend`. */
        bool is_itself = viewer->tracked && viewer->tracked->entity == entity &&
                         viewer->joined_seq < self->event->seq;
        if (tl_sees_var(world, viewer, entity, name) &&
            (prepare_hearer(self, viewer, &test, false) || is_itself))
            TL_APPEND_IN(world->scratch, hearers) = viewer;
    }
    tl_send(world, self->event, hearers);
}

/* An `emit` that is about no entity, or only about scenery, is the room's own. It has no place, so
 * `near` holds for everyone. */
static void route_emit(routing *self)
{
    const tl_world *world = self->world;
    tl_event_scope *scope = &self->scope;
    bool is_about_scenery = scope->subject && !scope->actor && !scope->audience &&
                            !scope->subject->despawned &&
                            !tl_item_of(tl_tracked(world, scope->subject));
    tl_audience audience = scope->audience ? scope->audience : world->settings.audience;
    tl_hearing_test test;
    if (scope->subject && !is_about_scenery) {
        tl_hearing_test_make(world, *scope, self->route, &test);
    } else {
        tl_hearing_test_make(
            world,
            (tl_event_scope){.actor = scope->actor,
                             .source = scope->source,
                             .audience = audience & TL_AUDIENCE_NEAR ? TL_AUDIENCE_ALL : audience},
            self->route, &test);
        test.required[0] = NULL; /* the event does not name its actor */
        test.audience_count = 1;
    }
    /* A reaction speaks to the team of its own entity, and not to that of the visitor. */
    const char *team = tl_team_of(world, scope->source);
    if (team && (scope->audience || !scope->subject || is_about_scenery))
        test.audiences[0].team = tl_team_named(world, team);
    tl_viewer_set possible = tl_viewer_set_begin(self->world);
    tl_add_possible_hearers(self->world, &possible, &test);
    tl_send(world, self->event, keep_hearers(self, possible.list, &test));
}

/* A description has the vars that its hearer may see, so hearers who are alike share one. */
static void route_description(const routing *self)
{
    tl_world *world = self->world;
    tl_tracked_entity *tracked = tl_tracked(world, self->scope.subject);
    if (!tracked || tracked->is_gone)
        return; /* a shot, which no event would remove from a view */
    tl_viewers hearers = find_hearers(self), groups[2] = {0};
    const tl_entity *parent = tl_peek_named(world, tl_get_text(self->event->details, "parent"));
    bool is_personal = (parent && tracked->entity->object == tracked->entity) ||
                       tl_get(self->event->details, "carrier");
    TL_EACH_MEMBER (member, tracked)
        is_personal |= tl_carrier_of(member->entity) ||
                       (tl_interactable_of(member->entity) &&
                        tl_interactable_of(member->entity)->used_by.count > 0);
    tl_event event = *self->event;
    tl_value details;
    event.details = &details;
    TL_EACH (viewer, hearers) {
        if (!is_personal && !tl_is_own(*viewer, tracked->entity)) {
            tl_viewers *group = &groups[tl_are_teammates(*viewer, tl_item_of(tracked))];
            TL_APPEND_IN(world->scratch, *group) = *viewer;
            continue;
        }
        details = tl_describe_entity(world, *viewer, tracked, self->event);
        tl_send(world, &event, (tl_viewers){viewer, 1, 1});
    }
    for (int i = 0; i < 2; i++) {
        if (groups[i].count > 0)
            details = tl_describe_entity(world, groups[i].items[0], tracked, self->event);
        tl_send(world, &event, groups[i]);
    }
}

/* Descendants get no `despawned`, so those that are seen by themselves must disappear first. */
static void withdraw_items_under(tl_world *world, tl_tracked_entity *top)
{
    tl_tracked_entities nested = {0};
    TL_EACH_IN_TREE (each, top)
        if (each != top && each->item && !each->item->has_ended)
            TL_APPEND_IN(world->scratch, nested) = each;
    TL_SORT(world->scratch, nested, tl_tracked_is_older);
    TL_EACH (each, nested) {
        tl_view_item *item = (*each)->item;
        tl_item_make_restricted(world, item);
        tl_viewer_set viewers = tl_viewer_set_begin(world);
        tl_add_viewers_of(world, &viewers, item);
        TL_EACH (viewer, viewers.list) {
            if ((*viewer)->joined_seq < world->interest->now)
                tl_withdraw(world, *viewer, item);
        }
        item->has_ended = true;
    }
}

static void route_despawned(const routing *self)
{
    tl_world *world = self->world;
    tl_tracked_entity *tracked = tl_tracked(world, self->scope.subject);
    if (!tracked || self->event->entity != tracked->entity->name) {
        tl_send(world, self->event, find_hearers(self)); /* a child that a returning player lacks */
        return;
    }
    withdraw_items_under(world, tracked);
    tl_viewers hearers = find_hearers(self);
    tl_value details = tl_describe_removal(world, tracked);
    tl_event event = *self->event;
    event.details = &details;
    tl_send(world, details.size > 0 ? &event : self->event, hearers);
    if (tracked->item)
        tracked->item->has_ended = true;
    TL_EACH (viewer, hearers)
        tl_reintroduce_namesakes(world, *viewer, tracked);
}

static void route_to_actor(const routing *self, const tl_event *event)
{
    tl_hearing_test test;
    tl_hearing_test_make(self->world, self->scope, self->route, &test);
    tl_viewer_set own = tl_viewer_set_begin(self->world);
    tl_add_own_viewers(self->world, &own, self->scope.actor);
    tl_send(self->world, event, keep_hearers(self, own.list, &test));
}

static void route_denial(const routing *self)
{
    tl_event reply = tl_denial_reply(self->event);
    route_to_actor(self, &reply);
}

void tl_route_event(tl_world *world, const tl_routed_event *routed)
{
    const tl_event *event = &routed->event;
    routing self = {world, event, &routed->route, tl_scope_of_route(world, &routed->route)};
    bool is_wanted = world->interest->sink->kinds & TL_EVENT_BIT(event->kind);
    if (routed->route.clears) {
        route_clearing(&self);
        return;
    }
    switch (event->kind) {
    case TL_EVENT_ENTER:
    case TL_EVENT_FOCUS:
        route_beginning(&self);
        break;
    case TL_EVENT_EXIT:
    case TL_EVENT_UNFOCUS:
        route_end(&self);
        break;
    case TL_EVENT_EMPTY:
        route_empty(&self);
        break;
    case TL_EVENT_ACTIVATE:
    case TL_EVENT_DEACTIVATE:
        route_signal(&self);
        break;
    case TL_EVENT_INTERACT:
        route_interact(&self);
        break;
    case TL_EVENT_SPAWNED:
    case TL_EVENT_CONFIGURED:
        route_description(&self);
        break;
    case TL_EVENT_DESPAWNED:
        route_despawned(&self);
        break;
    case TL_EVENT_CHANGED:
        route_var(&self);
        break;
    case TL_EVENT_EMIT:
        route_emit(&self);
        break;
    case TL_EVENT_TELEPORTED:
        send_with_source(&self, find_owners(&self, self.scope.subject));
        break;
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
        route_ride(&self);
        break;
    case TL_EVENT_STAY:
    case TL_EVENT_COLLIDER_STAY:
        if (is_wanted)
            route_to_actor(&self, event);
        break;
    case TL_EVENT_DENIED:
        if (is_wanted && !routed->route.sender)
            route_denial(&self);
        break;
    case TL_EVENT_COLLIDER_ENTER:
    case TL_EVENT_COLLIDER_EXIT:
    case TL_EVENT_HOLD:
    case TL_EVENT_HOLD_END:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
    case TL_EVENT_RESTARTED:
    case TL_EVENT_TAGGED:
    case TL_EVENT_UNTAGGED:
    case TL_EVENT_ARRIVED:
    case TL_EVENT_ACT:
    case TL_EVENT_HIT:
        if (is_wanted)
            tl_send(world, event, find_hearers(&self));
        break;
    default:
        break; /* the rest are replies, or for backends */
    }
}
