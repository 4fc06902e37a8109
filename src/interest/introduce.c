/* Tells a viewer that something has come into view or gone out of it.
 *
 * `appeared` and `disappeared` cover the relations of which the entity is the `object`. Any other
 * relation that the viewer gains or loses gets an event of its own, without a seq. So a client
 * pairs every `enter` and `focus` with an end, by one rule. */
#include "interest/interest.h"

void tl_send(const tl_world *world, const tl_event *event, tl_viewers viewers)
{
    const tl_event_sink *sink = world->interest->sink;
    if (viewers.count > 0)
        sink->send(sink->context, event, viewers.items, viewers.count);
}

static void send_to_one(const tl_world *world, tl_event event, tl_viewer *viewer)
{
    event.tick = tl_world_tick(world);
    tl_send(world, &event, (tl_viewers){&viewer, 1, 1});
}

void tl_send_relation(const tl_world *world, tl_viewer *viewer, const tl_relation *relation,
                      bool is_end)
{
    send_to_one(world, tl_relation_event(world, relation, is_end), viewer);
}

void tl_mark_known(tl_viewer *viewer, const tl_view_item *item)
{
    tl_view_entry *entry = tl_entry_of(viewer, item);
    entry->is_known = entry->is_wanted = true;
    entry->is_teammate = tl_are_teammates(viewer, item);
    entry->is_owner = item->tracked && tl_is_owner(viewer, item->tracked->entity);
    entry->is_unreported = item->tracked;
    viewer->has_unreported |= entry->is_unreported;
}

/* Whether the entity's `appeared` and `disappeared` tell the viewer of the relation. */
static bool is_implied(const tl_viewer *viewer, const tl_relation *relation,
                       const tl_tracked_entity *tracked)
{
    const tl_entity *actor = relation->actor->entity;
    return !viewer->is_filtered &&
           (relation->kind == TL_EVENT_FOCUS ? actor->object : actor) == tracked->entity;
}

/* For a relation that has an item. Returns whether the viewer has gained or lost it. */
static bool decide_relation(tl_world *world, tl_viewer *viewer, const tl_relation *relation)
{
    bool was_known = tl_knows(viewer, relation->item);
    if (tl_should_know_relation(world, viewer, relation) == was_known)
        return false;
    if (was_known) {
        tl_entry_remove(world, viewer, relation->item);
    } else {
        tl_entry_add(world, viewer, relation->item);
        tl_mark_known(viewer, relation->item);
    }
    tl_range_mark_dirty(&world->interest->near_viewers, &viewer->point, TL_DIRTY_RANGE);
    return true;
}

/* With `is_repeat`, the client already has the relations of which the entity is not the object. */
static void send_appeared(tl_world *world, tl_viewer *viewer, tl_tracked_entity *tracked,
                          bool is_repeat)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_relations relations = tl_relations_of_members(world, tracked), others = {0};
    tl_relation_rows rows = tl_relation_rows_begin();
    TL_EACH (each, relations) {
        const tl_relation *relation = *each;
        bool is_news = relation->item ? !tl_knows(viewer, relation->item) &&
                                            decide_relation(world, viewer, relation)
                                      : !is_repeat;
        if (!tl_knows_relation(viewer, relation))
            continue;
        tl_event begin = tl_relation_event(world, relation, false);
        if (is_implied(viewer, relation, tracked))
            tl_relation_rows_add(world->scratch, &rows, &begin);
        else if (is_news)
            TL_APPEND_IN(world->scratch, others) = *each;
    }
    tl_event event = {TL_EVENT_APPEARED, .entity = tracked->entity->name};
    if (world->interest->sink->kinds & TL_EVENT_BIT(TL_EVENT_APPEARED)) {
        tl_value details = tl_describe_entity(world, viewer, tracked, &event);
        tl_relation_rows_finish(world->scratch, &rows, &details);
        event.details = &details;
        send_to_one(world, event, viewer);
    }
    TL_EACH (relation, others)
        tl_send_relation(world, viewer, *relation, false);
    tl_arena_rewind(world->scratch, mark);
}

void tl_introduce(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (tl_knows(viewer, item))
        return;
    tl_introduce(world, viewer, tl_parent_item(item));
    tl_note_followers(world, viewer, item);
    tl_mark_known(viewer, item);
    send_appeared(world, viewer, item->tracked, false);
}

void tl_reintroduce_namesakes(tl_world *world, tl_viewer *viewer, tl_tracked_entity *removed)
{
    for (tl_tracked_entity *each = removed; each;) {
        const tl_entity *gone = each->entity;
        tl_tracked_entity *namesake =
            gone->name_released ? tl_tracked(world, tl_peek_named(world, gone->name)) : NULL;
        bool is_repeated = namesake && namesake->created_seq < world->interest->now &&
                           tl_knows(viewer, tl_item_of(namesake));
        if (is_repeated)
            send_appeared(world, viewer, namesake, true);
        each = tl_next_in_tree(removed, each, is_repeated);
        while (each && each->item) /* it is removed by an event of its own */
            each = tl_next_in_tree(removed, each, true);
    }
}

static void withdraw_parts(tl_world *world, tl_viewer *viewer, const tl_view_item *item)
{
    tl_tracked_entities parts = {0};
    TL_EACH_MEMBER (member, item->tracked)
        TL_EACH_LINKED (tl_tracked_entity, child, member->children, as_child)
            if (child->item && child->item->is_part)
                TL_APPEND_IN(world->scratch, parts) = child;
    TL_SORT(world->scratch, parts, tl_tracked_is_older);
    TL_EACH (part, parts) {
        tl_view_item *lost = (*part)->item;
        tl_withdraw(world, viewer, lost);
        if (tl_entry_of(viewer, lost)) /* it comes back if its parent does */
            TL_APPEND(&world->heap, world->interest->changes) =
                (tl_view_change){UINT64_MAX, viewer, lost};
    }
}

void tl_withdraw(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (item->has_ended || !tl_knows(viewer, item))
        return;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_tracked_entity *tracked = item->tracked;
    withdraw_parts(world, viewer, item);
    tl_relations relations = tl_relations_of_members(world, tracked), known = {0}, kept = {0};
    TL_EACH (relation, relations)
        if (tl_knows_relation(viewer, *relation))
            TL_APPEND_IN(world->scratch, known) = *relation;

    tl_entry_of(viewer, item)->is_known = false;
    if (!tl_entry_of(viewer, item)->is_wanted)
        tl_entry_remove(world, viewer, item);
    tl_note_followers(world, viewer, item);
    TL_EACH (relation, known) {
        bool is_lost = !(*relation)->item || decide_relation(world, viewer, *relation);
        if (is_lost && !is_implied(viewer, *relation, tracked))
            tl_send_relation(world, viewer, *relation, true);
        else if (!is_lost && is_implied(viewer, *relation, tracked))
            TL_APPEND_IN(world->scratch, kept) = *relation;
    }
    tl_value details = tl_describe_removal(world, tracked);
    send_to_one(
        world,
        (tl_event){TL_EVENT_DISAPPEARED, .entity = tracked->entity->name, .details = &details},
        viewer);
    TL_EACH (relation, kept)
        tl_send_relation(world, viewer, *relation, false);
    tl_reintroduce_namesakes(world, viewer, tracked);
    tl_arena_rewind(world->scratch, mark);
}

/* An item whose team or owner has changed is introduced again, with the right vars. */
static void apply_loss(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    tl_view_entry *entry = tl_entry_of(viewer, item);
    if (!entry || item->relation)
        return;
    const tl_settings *settings = &world->settings;
    bool is_teammate = tl_are_teammates(viewer, item),
         is_owner = tl_is_owner(viewer, item->tracked->entity);
    /* A `configured` corrects an entity's own vars, but not its descendants'. */
    bool has_wrong_vars =
        (entry->is_teammate != is_teammate && settings->team_vars.count > 0 && !is_owner) ||
        (entry->is_owner != is_owner && item->tracked->children.first &&
         settings->team_vars.count + settings->actor_vars.count > 0);
    entry->is_teammate = is_teammate;
    entry->is_owner = is_owner;
    if (entry->is_known && (!entry->is_wanted || has_wrong_vars))
        tl_withdraw(world, viewer, item);
    else if (!entry->is_wanted)
        tl_entry_remove(world, viewer, item);
}

/* With its parent and carrier first, an entity needs no second description. */
static void introduce_after_bases(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    const tl_view_entry *entry = item ? tl_entry_of(viewer, item) : NULL;
    if (!entry || entry->is_known)
        return;
    const tl_entity *entity = item->tracked->entity;
    introduce_after_bases(world, viewer, tl_item_of(tl_tracked(world, tl_parent_of(entity))));
    introduce_after_bases(world, viewer, tl_item_of(tl_tracked(world, tl_carrier_of(entity))));
    tl_introduce(world, viewer, item);
}

static void apply_gain(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (!item->relation) {
        introduce_after_bases(world, viewer, item);
    } else if (decide_relation(world, viewer, item->relation)) {
        tl_send_relation(world, viewer, item->relation, !tl_knows(viewer, item));
    }
}

/* The order must not depend on anything that a viewer cannot see, such as addresses. */
static bool precedes(const void *a, const void *b)
{
    const tl_view_change *left = a, *right = b;
    if (left->order != right->order || !left->item->relation || !right->item->relation)
        return left->order < right->order;
    const tl_relation *first = left->item->relation, *second = right->item->relation;
    if (first->subject != second->subject)
        return tl_tracked_is_older(&first->subject, &second->subject);
    return first->actor == second->actor ? first->kind < second->kind
                                         : tl_tracked_is_older(&first->actor, &second->actor);
}

void tl_apply_view_changes(tl_world *world)
{
    tl_interest *interest = world->interest;
    TL_SORT(world->scratch, interest->changes, precedes);
    for (uint32_t i = interest->changes.count; i-- > 0;)
        apply_loss(world, interest->changes.items[i].viewer, interest->changes.items[i].item);
    for (uint32_t i = 0; i < interest->changes.count; i++)
        apply_gain(world, interest->changes.items[i].viewer, interest->changes.items[i].item);
    interest->changes.count = 0;
}

void tl_suspend_focus(tl_world *world, tl_relation *focus)
{
    tl_event end = tl_relation_event(world, focus, true);
    end.object = end.interactor; /* its new object may be unseen */
    tl_viewer_set possible = tl_viewer_set_begin(world);
    tl_add_viewers_of(world, &possible, focus->item ? focus->item : tl_item_of(focus->actor));
    TL_EACH (viewer, possible.list) {
        uint64_t heard = world->interest->first_seq - 1;
        heard = (*viewer)->joined_seq > heard ? (*viewer)->joined_seq : heard;
        if (focus->begin_seq <= heard && focus->end_seq > heard &&
            tl_knows_relation(*viewer, focus))
            send_to_one(world, end, *viewer);
    }
    if (focus->item)
        tl_item_remove_entries(world, focus->item);
    focus->is_suspended = true;
}

void tl_resume_focus(tl_world *world, tl_relation *focus)
{
    focus->is_suspended = focus->has_new_object = false;
    focus->object = focus->actor->entity->object->name;
    tl_hearing_test test;
    tl_hearing_test_for_relation(world, focus, NULL, &test);
    tl_viewer_set possible = tl_viewer_set_begin(world);
    tl_add_possible_hearers(world, &possible, &test);
    TL_EACH (viewer, possible.list)
        if (focus->item ? decide_relation(world, *viewer, focus)
                        : tl_knows_relation(*viewer, focus))
            tl_send_relation(world, *viewer, focus, false);
}
