/* Finds the pairs of a viewer and an item that a change may affect, and decides each again. It
 * tells no client: it sets `is_wanted`, and lists the changes for introduce.c. */
#include "interest/interest.h"

typedef TL_ARRAY(tl_view_item *) item_list;

/* It is quicker to decide this many than to go through the visitors of a trigger, which may be all.
 */
enum { FEW_INSIDE_ITEMS = 16 };

/* Triggers and targets are introduced first, so that an actor's `appeared` can name them. */
static uint64_t order_of(const tl_view_item *item)
{
    const tl_entity *entity = tl_entity_of_item(item);
    uint64_t rank = item->relation                                        ? 2
                    : tl_trigger_of(entity) || tl_interactable_of(entity) ? 0
                                                                          : 1;
    return rank << 62 | entity->serial;
}

static void note_change(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    item->changing_round = world->interest->round;
    TL_APPEND(&world->heap, world->interest->changes) =
        (tl_view_change){order_of(item), viewer, item};
}

/* Splits the gap to the edge of the range between the two safe distances. */
static void share_gap(tl_range_point *a, tl_range_point *b, double gap)
{
    float share = (float)(gap * 0.499);
    a->safe_distance = glm_min(a->safe_distance, share);
    b->safe_distance = glm_min(b->safe_distance, share);
}

static bool measure_range(const tl_world *world, tl_viewer *viewer, tl_view_item *item,
                          bool is_in_view)
{
    if (!item->point.proxy_id)
        return false;
    double distance = tl_range_distance(world, &viewer->point, &item->point,
                                        item->point.radius > 0 ? tl_entity_of_item(item) : NULL);
    bool is_in_range = distance <= tl_range(world, is_in_view);
    share_gap(&viewer->point, &item->point, fabs(distance - tl_range(world, is_in_range)));
    return is_in_range;
}

static void update_pair(tl_world *world, tl_viewer *viewer, tl_view_item *item);

static void update_parts(tl_world *world, tl_viewer *viewer, const tl_view_item *item)
{
    TL_EACH_MEMBER (member, item->tracked)
        TL_EACH_LINKED (tl_tracked_entity, child, member->children, as_child)
            if (child->item && child->item->is_part)
                update_pair(world, viewer, child->item);
}

static void update_relation(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (item->relation->end_seq != UINT64_MAX || !tl_is_open(world, item->relation))
        return; /* its own event of this tick decides */
    bool is_known = tl_knows(viewer, item);
    measure_range(world, viewer, item, is_known);
    if (tl_should_know_relation(world, viewer, item->relation) != is_known)
        note_change(world, viewer, item);
}

static void update_pair(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (item->relation) {
        update_relation(world, viewer, item);
        return;
    }
    if (!item->tracked || item->is_public || item->has_ended)
        return;
    tl_view_entry *entry = tl_entry_of(viewer, item);
    bool is_known = entry && entry->is_known;
    bool is_wanted =
        tl_should_see(world, viewer, item, measure_range(world, viewer, item, is_known));
    if (is_known && (entry->is_teammate != tl_are_teammates(viewer, item) ||
                     (item->tracked->children.first &&
                      entry->is_owner != tl_is_owner(viewer, item->tracked->entity))))
        note_change(world, viewer, item);
    if (is_wanted == (entry && entry->is_wanted))
        return;
    (entry ? entry : tl_entry_add(world, viewer, item))->is_wanted = is_wanted;
    note_change(world, viewer, item);
    if (item->tracked->children.first)
        update_parts(world, viewer, item);
}

/* Keeps the points that are within two slacks of an edge of the range. After a step, the others
 * cannot have changed. It has no branch, because each would be mispredicted. */
static void keep_near_edge(const tl_world *world, const tl_range_point *around,
                           tl_range_points *points)
{
    double band = 2 * tl_range_slack(world) + around->radius;
    double inner = tl_range(world, false) - band, outer = tl_range(world, true) + band;
    uint32_t kept = 0;
    TL_EACH (point, *points) {
        tl_vec3 offset = tl_sub((*point)->pos, around->pos);
        double squared = tl_dot(offset, offset);
        double least = inner - (*point)->radius, most = outer + (*point)->radius;
        points->items[kept] = *point;
        kept += (squared >= least * fabs(least)) & (squared <= most * most);
    }
    points->count = kept;
}

/* Gives a pair that has crossed no edge safe distances that hold whether or not the item is in
 * view, so that no view is read for it. */
static bool may_have_crossed(const tl_world *world, tl_range_point *a, tl_range_point *b)
{
    double inner = tl_range(world, false), outer = tl_range(world, true);
    double now = tl_length(tl_sub(a->pos, b->pos));
    double before = tl_length(tl_sub(tl_range_start(world, a), tl_range_start(world, b)));
    if ((a->radius + b->radius > 0) | ((before > inner) & (now <= inner)) |
        ((before <= outer) & (now > outer)))
        return true;
    share_gap(a, b, tl_min(fabs(now - inner), fabs(now - outer)));
    return false;
}

static void add_item(tl_world *world, item_list *items, tl_view_item *item)
{
    if (tl_is_restricted(item))
        TL_APPEND_IN(world->scratch, *items) = item;
}

static void add_items_of_object(tl_world *world, item_list *items, tl_tracked_entity *object)
{
    TL_EACH_IN_OBJECT (each, object)
        add_item(world, items, each->item);
}

static void add_items_around(tl_world *world, item_list *items, const tl_relation *own)
{
    add_item(world, items, own->item);
    for (tl_view_item *item = tl_item_of(own->subject); item; item = tl_parent_item(item))
        add_item(world, items, item);
    if (world->interest->inside_item_count <= FEW_INSIDE_ITEMS)
        return;
    TL_EACH_LINKED (tl_relation, other, own->subject->as_subject, in_subject) {
        add_item(world, items, other->item);
        add_items_of_object(world, items, other->actor);
    }
}

/* Lists every item that the viewer may have to gain or lose, except by range. */
static item_list items_for(tl_world *world, const tl_viewer *viewer, tl_dirt dirt)
{
    item_list items = {0};
    TL_EACH_ENTRY (entry, viewer)
        add_item(world, &items, entry->item);
    tl_tracked_entity *object =
        viewer->tracked ? tl_tracked(world, viewer->tracked->entity->object) : NULL;
    add_items_of_object(world, &items, object);
    TL_EACH_IN_OBJECT (each, object)
        TL_EACH_LINKED (tl_relation, own, each->as_actor, in_actor)
            add_items_around(world, &items, own);
    if (world->interest->inside_item_count <= FEW_INSIDE_ITEMS)
        TL_EACH_LINKED (tl_view_item, item, world->interest->inside_items, in_inside)
            add_item(world, &items, item);
    if (dirt < TL_DIRTY_ALL)
        return items;
    TL_EACH_LINKED (tl_view_item, item, world->interest->items_for_all, in_for_all)
        add_item(world, &items, item);
    if (viewer->team)
        TL_EACH_LINKED (tl_view_item, item, viewer->team->items, in_team)
            add_item(world, &items, item);
    return items;
}

static void update_viewer(tl_world *world, tl_viewer *viewer, tl_dirt dirt)
{
    viewer->point.safe_distance = (float)tl_range_slack(world);
    item_list items = dirt > TL_DIRTY_RANGE ? items_for(world, viewer, dirt) : (item_list){0};
    TL_EACH (item, items)
        update_pair(world, viewer, *item);
    tl_range_points near = tl_range_search(world, &world->interest->near_items, &viewer->point);
    if (dirt == TL_DIRTY_RANGE)
        keep_near_edge(world, &viewer->point, &near);
    TL_EACH (point, near)
        if (dirt > TL_DIRTY_RANGE || may_have_crossed(world, &viewer->point, *point))
            update_pair(world, viewer, (tl_view_item *)*point);
}

static void add_visitors_of(tl_world *world, tl_viewer_set *set, const tl_tracked_entity *subject)
{
    TL_EACH_LINKED (tl_relation, relation, subject->as_subject, in_subject)
        tl_add_own_viewers(world, set, relation->actor->entity);
}

static void add_viewers_for_entity(tl_world *world, tl_viewer_set *set, const tl_view_item *item,
                                   tl_dirt dirt)
{
    const tl_entity *entity = item->tracked->entity;
    tl_add_own_viewers(world, set, entity);
    TL_EACH_IN_OBJECT (each, item->tracked)
        add_visitors_of(world, set, each);
    if (item->audience & TL_AUDIENCE_INSIDE)
        TL_EACH_LINKED (tl_relation, visit, tl_tracked(world, entity->object)->as_actor, in_actor)
            add_visitors_of(world, set, visit->subject);
    if (item->audience & TL_AUDIENCE_ALL)
        tl_add_viewers_of(world, set, tl_parent_item(item));
    if (item->audience & TL_AUDIENCE_TEAM && item->team && dirt == TL_DIRTY_ALL)
        TL_EACH_LINKED (tl_viewer, viewer, item->team->viewers, in_team)
            tl_viewer_set_add(world, set, viewer);
}

static void update_item(tl_world *world, tl_view_item *item, tl_dirt dirt)
{
    if (item->is_public)
        return;
    item->point.safe_distance = (float)tl_range_slack(world);
    tl_viewer_set others = tl_viewer_set_begin(world);
    if (dirt > TL_DIRTY_RANGE) {
        tl_add_viewers_of(world, &others, item);
        if (item->relation && item->audience != TL_AUDIENCE_BACKEND) {
            tl_hearing_test test;
            tl_hearing_test_for_relation(world, item->relation, NULL, &test);
            tl_add_possible_hearers(world, &others, &test);
        } else if (!item->relation) {
            add_viewers_for_entity(world, &others, item, dirt);
        }
    }
    tl_range_points near =
        item->point.proxy_id ? tl_range_search(world, &world->interest->near_viewers, &item->point)
                             : (tl_range_points){0};
    if (dirt == TL_DIRTY_RANGE)
        keep_near_edge(world, &item->point, &near);
    TL_EACH (point, near) {
        if (dirt > TL_DIRTY_RANGE)
            tl_viewer_set_add(world, &others, (tl_viewer *)*point);
        else if (may_have_crossed(world, *point, &item->point))
            update_pair(world, (tl_viewer *)*point, item);
    }
    TL_EACH (viewer, others.list)
        update_pair(world, *viewer, item);
}

void tl_update_views(tl_world *world)
{
    tl_range_index *items = &world->interest->near_items, *viewers = &world->interest->near_viewers;
    while (items->dirty_lists || viewers->dirty_lists) {
        tl_range_index *index = items->dirty_lists ? items : viewers;
        tl_range_point *point =
            TL_FIRST(index->dirty[__builtin_ctzll(index->dirty_lists)], tl_range_point, in_dirty);
        tl_dirt dirt = point->dirt;
        tl_range_mark_clean(index, point);
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (index == items)
            update_item(world, (tl_view_item *)point, dirt);
        else
            update_viewer(world, (tl_viewer *)point, dirt);
        tl_arena_rewind(world->scratch, mark);
    }
}

/* Makes the viewer know what it should, without an event. The changes are all the viewer's own. */
static void take_changes_silently(tl_world *world, tl_viewer *viewer, bool of_relations)
{
    tl_interest *interest = world->interest;
    TL_EACH (change, interest->changes) {
        tl_view_item *item = change->item;
        const tl_view_entry *entry = tl_entry_of(viewer, item);
        if (!item->relation != !of_relations)
            continue;
        bool is_wanted = of_relations ? tl_should_know_relation(world, viewer, item->relation)
                                      : entry && entry->is_wanted && !item->tracked->despawned_seq;
        if (is_wanted && !entry)
            tl_entry_add(world, viewer, item);
        if (is_wanted)
            tl_mark_known(viewer, item);
        else if (entry)
            tl_entry_remove(world, viewer, item);
    }
    interest->changes.count = 0;
}

void tl_fill_new_view(tl_world *world, tl_viewer *viewer, const tl_viewer *like)
{
    tl_interest *interest = world->interest;
    if (like) {
        TL_EACH_ENTRY (entry, like) {
            const tl_view_item *item = entry->item;
            if (item->relation ? item->relation->end_seq == UINT64_MAX
                               : item->tracked && !item->tracked->despawned_seq) {
                tl_entry_add(world, viewer, entry->item);
                tl_mark_known(viewer, entry->item);
            }
        }
    }
    /* Relations come second, because they depend on which entities are known. */
    interest->now = world->seq + 1;
    for (int pass = 0; pass < 2; pass++) {
        update_viewer(world, viewer, TL_DIRTY_ALL);
        take_changes_silently(world, viewer, pass == 1);
    }
    interest->now = interest->first_seq;
}
