/* Routes the events of a tick, phase by phase, and ends the round. */
#include "interest/interest.h"

/* With `sweep_interval`, a despawned object's exit comes in a later tick. Those who know the visit
 * must hear that exit, although the object is then in no view. */
static void keep_lingering_visit(tl_world *world, tl_relation *visit, tl_viewers knowers)
{
    if (visit->item) {
        tl_item_update(world, visit->item);
        return;
    }
    tl_relation_give_item(world, visit);
    TL_EACH (viewer, knowers) {
        if ((*viewer)->joined_seq + 1 < visit->actor->despawned_seq &&
            tl_knows(*viewer, tl_item_of(visit->subject))) {
            tl_entry_add(world, *viewer, visit->item);
            tl_mark_known(*viewer, visit->item);
        }
    }
}

static void mark_gone(tl_world *world, tl_tracked_entity *tracked)
{
    const tl_view_item *item = tl_item_of(tracked);
    tl_viewer_set possible = tl_viewer_set_begin(world);
    tl_viewers knowers = {0};
    if (tracked->as_actor.first)
        tl_add_viewers_of(world, &possible, item);
    TL_EACH (viewer, possible.list)
        if (tl_knows(*viewer, item))
            TL_APPEND_IN(world->scratch, knowers) = *viewer;
    tracked->is_gone = true;
    if (tracked->as_actor.first) /* its object no longer touches what it lingers in */
        tl_mark_object_dirty(world, tracked->entity);
    TL_EACH_LINKED (tl_relation, visit, tracked->as_actor, in_actor)
        keep_lingering_visit(world, visit, knowers);
}

/* Its item lives until the list of changes, which may name it, has been applied. */
static void remove_from_views(tl_world *world, tl_tracked_entity *tracked)
{
    for (tl_viewer *viewer; (viewer = TL_FIRST(tracked->viewers, tl_viewer, in_entity));) {
        /* It may have heard the vars of a team that it had only in this tick. */
        TL_EACH_ENTRY (entry, viewer)
            entry->is_teammate |= tl_are_teammates(viewer, entry->item);
        tl_viewer_bind(world, viewer, NULL);
    }
    if (tracked->item) {
        tracked->item->has_ended = true;
        tl_item_remove_entries(world, tracked->item);
    }
}

static void end_activation(tl_world *world, tl_tracked_entity *tracked)
{
    if (tracked->activation)
        tl_item_destroy(world, tracked->activation);
    tracked->activation = NULL;
}

static void forget_despawned(tl_world *world)
{
    tl_interest *interest = world->interest;
    TL_EACH (each, interest->despawned) {
        tl_tracked_entity *tracked = *each;
        if (tracked->item)
            tl_item_destroy(world, tracked->item);
        tracked->item = NULL;
        end_activation(world, tracked);
        tl_tracked_set_parent(tracked, NULL);
        tl_keep_for_snapshots(world, tracked, false);
        tl_note_moved(world, tracked);
    }
    TL_EACH (tracked, interest->despawned)
        if (!(*tracked)->as_actor.first)
            tl_untrack(world, *tracked);
}

static void end_round(tl_world *world)
{
    tl_interest *interest = world->interest;
    interest->now = world->seq + 1;
    tl_relations suspended = {interest->with_new_object.items, 0, interest->with_new_object.count};
    TL_EACH (focus, interest->with_new_object)
        if ((*focus)->end_seq == UINT64_MAX)
            suspended.items[suspended.count++] = *focus;
    TL_EACH (relation, interest->ended)
        tl_relation_destroy(world, *relation);
    TL_EACH (tracked, interest->despawned)
        mark_gone(world, *tracked);
    TL_EACH (tracked, interest->despawned)
        remove_from_views(world, *tracked);
    tl_update_views(world); /* now without the relations that have ended */
    tl_apply_view_changes(world);
    TL_EACH (focus, suspended)
        tl_resume_focus(world, *focus);
    tl_describe_followers(world);

    TL_EACH (item, interest->unsettled)
        if (!(*item)->has_ended)
            tl_item_settle(world, *item);
    TL_EACH (tracked, interest->deactivated)
        if (!tl_trigger_of((*tracked)->entity) || !tl_trigger_of((*tracked)->entity)->active)
            end_activation(world, *tracked);
    forget_despawned(world);

    interest->ended.count = interest->despawned.count = interest->deactivated.count = 0;
    interest->unsettled.count = interest->with_new_object.count = world->change_log.moved.count = 0;
    interest->events_read = interest->moves_read = 0;
    interest->first_seq = interest->now;
    interest->sink = NULL;
    interest->round++;
}

static tl_status route_events(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    const tl_event_sink *sink = job;
    const tl_event_buffer *events = world->published;
    tl_interest *interest = world->interest;
    if (interest) {
        interest->sink = sink;
        interest->moves_read = 0; /* a join reads moves before they have been made */
        tl_interest_catch_up(world, events);
        TL_EACH (focus, interest->with_new_object)
            tl_suspend_focus(world, *focus);
        tl_update_views(world);
    }
    /* Replies that wait for the tick's end, such as a move's, follow the changes of view. */
    uint32_t last_replies = events->entries.count;
    while (last_replies > events->first_tick_end_reply &&
           !events->entries.items[last_replies - 1].event.seq &&
           events->entries.items[last_replies - 1].route.sender)
        last_replies--;
    for (uint32_t i = 0; i < last_replies; i++) {
        const tl_routed_event *routed = &events->entries.items[i];
        uint64_t seq = routed->event.seq;
        if (interest && interest->viewers.first && (!seq || seq >= interest->first_seq)) {
            tl_arena_mark mark = tl_arena_save(world->scratch);
            tl_route_event(world, routed);
            tl_arena_rewind(world->scratch, mark);
        }
        if (interest && seq >= interest->first_seq)
            interest->now = seq + 1;
        sink->event_done(sink->context, i);
    }
    if (interest)
        end_round(world);
    for (uint32_t i = last_replies; i < events->entries.count; i++)
        sink->event_done(sink->context, i);
    return TL_OK;
}

tl_status tl_world_route_events(tl_world *world, const tl_event_sink *sink)
{
    return tl_guarded_call(world, route_events, (void *)sink, NULL);
}
