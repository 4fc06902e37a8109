/* Brings the tracked entities, items and relations up to date with the world. It changes no view,
 * so it may run several times in a round: at each join, and after the tick. */
#include "interest/interest.h"

/* What a viewer sees by touch, or by sharing a trigger, depends on these entities' audiences. */
static void update_relations(tl_world *world, const tl_tracked_entity *tracked)
{
    TL_EACH_LINKED (tl_relation, relation, tracked->as_subject, in_subject) {
        tl_mark_relation_dirty(world, relation);
        if (relation->item)
            tl_item_update(world, relation->item);
    }
    TL_EACH_LINKED (tl_relation, relation, tracked->as_actor, in_actor) {
        tl_relation_check_object(world, relation);
        tl_mark_relation_dirty(world, relation);
        if (relation->item)
            tl_item_update(world, relation->item);
    }
}

static void update_entity(tl_world *world, tl_tracked_entity *tracked, bool is_new)
{
    const tl_entity *entity = tracked->entity;
    /* It may have been spawned by itself, and given a parent later in the tick. */
    bool is_object = entity->object == entity;
    bool gains_item = !tracked->item &&
                      (tl_needs_item(world, entity) || (is_new && !is_object && !tracked->parent));
    if (gains_item && is_new) {
        tracked->item = tl_item_create(world);
        tracked->item->tracked = tracked;
        /* Its `spawned` introduces it to everyone. An object under a parent may have none. */
        tracked->item->is_public = !tracked->parent && is_object &&
                                   tl_audience_of(world, entity) & TL_AUDIENCE_ALL &&
                                   !(tl_team_of(world, entity) && world->settings.team_vars.count);
    } else if (gains_item) {
        tl_item_split_off(world, tracked);
    }
    tl_view_item *item = tl_item_of(tracked);
    if (item)
        tl_track_descendants(world, tracked);
    if (tracked->item)
        tl_item_update(world, item);
    if (!is_object)
        tl_mark_resized(world, tracked->parent);

    if (!tl_is_restricted(item) || tl_is_public_in_file(world, entity))
        tl_keep_for_snapshots(world, tracked, true);
    TL_EACH_LINKED (tl_viewer, viewer, tracked->viewers, in_entity)
        tl_viewer_bind(world, viewer, tracked);
    update_relations(world, tracked);
}

/* An entity that gets another parent has an item of its own until the end of the round, so that
 * it can appear and disappear by itself. */
static void change_parent(tl_world *world, tl_tracked_entity *tracked, tl_tracked_entity *parent)
{
    if (!tracked->item)
        tl_item_split_off(world, tracked);
    tl_tracked_set_parent(tracked, parent);
}

static void read_change(tl_world *world, const tl_logged_change *change)
{
    tl_interest *interest = world->interest;
    tl_tracked_entity *tracked = tl_tracked(world, change->entity);
    tl_tracked_entity *parent = tl_ensure_tracked(world, change->parent);
    if (!tracked->is_linked)
        tl_tracked_set_parent(tracked, parent);
    else if (parent != tracked->parent)
        change_parent(world, tracked, parent);

    if (change->kind == TL_CHANGE_CREATED) {
        tracked->created_seq = change->next_seq;
        tl_viewers_bind(world, tracked);
    } else if (change->kind == TL_CHANGE_DESPAWNED) {
        tracked->despawned_seq = change->next_seq;
        TL_APPEND(&world->heap, interest->despawned) = tracked;
    } else if (change->kind == TL_CHANGE_AUDIENCE) {
        if (tracked->first_audience_seq < interest->first_seq)
            tracked->first_audience_seq = change->next_seq;
        tracked->last_audience_seq = change->next_seq;
    }
    if (parent && change->kind != TL_CHANGE_OTHER) { /* it may have left that object */
        tl_mark_resized(world, parent);
        tl_mark_object_dirty(world, parent->entity);
    }
    update_entity(world, tracked, change->kind == TL_CHANGE_CREATED);
}

/* The changes are replayed with the parents that the entities had at the time. So these entities
 * are tracked first, or one could be taken for its child's ancestor and put under its final parent.
 */
static void read_changes(tl_world *world)
{
    tl_change_log *log = &world->change_log;
    TL_EACH (change, log->changes)
        if (!change->entity->is_shot)
            tl_track_unlinked(world, change->entity);
    TL_EACH (change, log->changes) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (!change->entity->is_shot)
            read_change(world, change);
        tl_arena_rewind(world->scratch, mark);
    }
    log->changes.count = 0;
}

static bool has_vars_for_players(const tl_world *world, const tl_entity *entity)
{
    const tl_settings *settings = &world->settings;
    TL_EACH (var, tl_extras_of(entity)->vars)
        if (tl_texts_have(settings->public_vars, var->key.text) ||
            tl_texts_have(settings->team_vars, var->key.text) ||
            tl_texts_have(settings->actor_vars, var->key.text))
            return true;
    return false;
}

static bool is_untouched_scenery(const tl_world *world, const tl_entity *entity)
{
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (entity->components[component] && !entity->components[component]->enabled)
            return false;
    const tl_interactable *interactable = tl_interactable_state(entity);
    return !tl_tracked(world, entity) && !tl_needs_item(world, entity) && entity->enabled &&
           tl_is_public_in_file(world, entity) && !entity->appearance_announced &&
           !has_vars_for_players(world, entity) && !tl_moved_tick_of(world, entity) &&
           !(interactable && (interactable->used || interactable->used_by.count > 0));
}

static void read_all_entities(tl_world *world)
{
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        tl_entity *entity = tl_entity_at(world, slot);
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (entity->ref_count > 0 && !entity->despawned && !entity->is_shot &&
            !is_untouched_scenery(world, entity))
            update_entity(world, tl_ensure_tracked(world, entity), false);
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH_LINKED (tl_viewer, viewer, world->interest->viewers, in_all)
        if (viewer->point.proxy_id)
            tl_range_insert(world, &world->interest->near_viewers, &viewer->point);
    world->change_log.has_new_level = false;
}

static void read_relations_of(tl_world *world, const tl_entity *entity)
{
    const tl_trigger *trigger = tl_trigger_of(entity);
    if (trigger)
        TL_EACH_LINKED (tl_presence, presence, trigger->sensor.presences, in_sensor)
            tl_relation_begin(
                world, TL_EVENT_ENTER,
                (tl_event_scope){entity, presence->entity,
                                 .audience = trigger->sensor.base.spec->base.audience},
                0);
    const tl_interactor *interactor = tl_interactor_of(entity);
    tl_entities targets = interactor ? tl_focused_by(world, interactor) : (tl_entities){0};
    while (targets.count > 0)
        tl_relation_begin(world, TL_EVENT_FOCUS,
                          tl_interaction_scope(interactor, targets.items[--targets.count]), 0);
}

static void create_interest(tl_world *world)
{
    tl_interest *interest = world->interest = tl_heap_alloc(&world->heap, sizeof *interest);
    interest->round = 1;
    interest->now = interest->first_seq = world->seq + 1;
    interest->events_read = world->events->entries.count;
    tl_change_log_start(world);
    read_all_entities(world);
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        const tl_entity *entity = tl_entity_at(world, slot);
        if (tl_is_shared(world, slot) || entity->ref_count == 0 || entity->despawned)
            continue;
        read_relations_of(world, entity);
        if (tl_moved_tick_of(world, entity) && !entity->is_shot)
            tl_note_moved(world, tl_tracked(world, entity));
    }
}

tl_event_scope tl_scope_of_route(const tl_world *world, const tl_route *route)
{
    return (tl_event_scope){tl_entity_by_id(world, route->subject),
                            tl_entity_by_id(world, route->actor),
                            tl_entity_by_id(world, route->source), .audience = route->audience};
}

static void end_relation(tl_world *world, tl_event_kind kind, tl_event_scope scope, uint64_t seq)
{
    tl_relation *relation = tl_relation_find(
        world, (tl_relation){kind, .subject = tl_tracked(world, scope.subject),
                             .actor = tl_tracked(world, scope.actor), .end_seq = UINT64_MAX});
    if (relation)
        tl_relation_end(world, relation, seq);
}

static void end_visits(tl_world *world, const tl_tracked_entity *trigger, uint64_t seq)
{
    TL_EACH_LINKED (tl_relation, relation, trigger->as_subject, in_subject)
        if (relation->kind == TL_EVENT_ENTER && relation->end_seq == UINT64_MAX)
            tl_relation_end(world, relation, seq);
}

static void read_event(tl_world *world, const tl_event *event, const tl_route *route)
{
    tl_event_kind kind = event->kind;
    bool begins = kind == TL_EVENT_ENTER || (kind == TL_EVENT_FOCUS && event->target);
    bool ends = kind == TL_EVENT_EXIT || (kind == TL_EVENT_UNFOCUS && event->target);
    bool changes_state = kind == TL_EVENT_CHANGED || kind == TL_EVENT_DISABLED;
    if (!begins && !ends && !changes_state && !route->clears)
        return;
    tl_event_scope scope = tl_scope_of_route(world, route);
    if (!scope.subject)
        return;
    if (begins) {
        tl_relation *relation = tl_relation_begin(world, kind, scope, event->seq);
        relation->object = event->object;
        tl_relation_check_object(world, relation);
    }
    if (ends)
        end_relation(world, kind == TL_EVENT_EXIT ? TL_EVENT_ENTER : TL_EVENT_FOCUS, scope,
                     event->seq);
    if (route->clears && tl_tracked(world, scope.subject))
        end_visits(world, tl_tracked(world, scope.subject), event->seq);
    if (changes_state && !scope.subject->despawned && !scope.subject->is_shot)
        tl_keep_for_snapshots(world, tl_ensure_tracked(world, (tl_entity *)scope.subject), true);
}

void tl_interest_catch_up(tl_world *world, const tl_event_buffer *events)
{
    if (!world->interest)
        create_interest(world);
    tl_interest *interest = world->interest;
    read_changes(world);
    if (world->change_log.has_new_level)
        read_all_entities(world);
    for (; interest->events_read < events->entries.count; interest->events_read++) {
        const tl_routed_event *routed = &events->entries.items[interest->events_read];
        read_event(world, &routed->event, &routed->route);
    }
    tl_read_moves(world);
    tl_measure_resized(world);
}
