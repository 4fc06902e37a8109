/* Decides whether a viewer should see an object or a part. A visit or focus that ended in this tick
 * still counts until its events are routed, so a player hears even a crossing that took no time. */
#include "interest/interest.h"

static tl_tracked_entity *object_of(const tl_world *world, const tl_entity *entity)
{
    return tl_tracked(world, entity->object);
}

static bool is_in_item(const tl_tracked_entity *tracked, const tl_view_item *item)
{
    const tl_view_item *each = tl_item_of(tracked);
    while (each && each != item)
        each = tl_parent_item(each);
    return each;
}

static bool touches(const tl_world *world, const tl_viewer *viewer, const tl_view_item *item)
{
    tl_tracked_entity *object = object_of(world, viewer->tracked->entity);
    TL_EACH_IN_OBJECT (each, object)
        TL_EACH_LINKED (tl_relation, relation, each->as_actor, in_actor)
            if (!each->is_gone && relation->audience != TL_AUDIENCE_BACKEND &&
                is_in_item(relation->subject, item))
                return true;
    return false;
}

static bool visits(const tl_world *world, tl_tracked_entity *object, tl_tracked_entity *trigger)
{
    return tl_relation_find(world,
                            (tl_relation){TL_EVENT_ENTER, .subject = trigger, .actor = object});
}

bool tl_is_visiting(const tl_world *world, const tl_viewer *viewer, const tl_entity *trigger)
{
    return viewer->tracked &&
           visits(world, object_of(world, viewer->tracked->entity), tl_tracked(world, trigger));
}

/* A trigger that the viewer does not see must not show it anything else either. */
static bool is_seen_by_visitor(const tl_viewer *viewer, const tl_tracked_entity *trigger)
{
    for (const tl_view_item *item = tl_item_of(trigger); item; item = tl_parent_item(item))
        if (!(item->audience & (TL_AUDIENCE_ALL | TL_AUDIENCES_BY_TOUCH)) &&
            !(item->audience & TL_AUDIENCE_TEAM && tl_are_teammates(viewer, item)))
            return false;
    return true;
}

static bool shares_trigger(const tl_world *world, const tl_viewer *viewer, const tl_entity *other)
{
    const tl_tracked_entity *object = object_of(world, viewer->tracked->entity);
    TL_EACH_LINKED (tl_relation, visit, object->as_actor, in_actor)
        if (visit->kind == TL_EVENT_ENTER &&
            (!visit->audience || visit->audience & TL_AUDIENCE_INSIDE) &&
            visits(world, object_of(world, other), visit->subject) &&
            is_seen_by_visitor(viewer, visit->subject))
            return true;
    return false;
}

static bool wants(const tl_viewer *viewer, const tl_view_item *item)
{
    const tl_view_entry *entry = tl_is_restricted(item) ? tl_entry_of(viewer, item) : NULL;
    return entry ? entry->is_wanted : !tl_is_restricted(item);
}

bool tl_should_see(const tl_world *world, const tl_viewer *viewer, const tl_view_item *item,
                   bool is_in_range)
{
    tl_audience audience = item->audience;
    if (!wants(viewer, tl_parent_item(item)))
        return false;
    if (audience & TL_AUDIENCE_ALL || (audience & TL_AUDIENCE_NEAR && is_in_range) ||
        (audience & TL_AUDIENCE_TEAM && tl_are_teammates(viewer, item)))
        return true;
    if (audience == TL_AUDIENCE_BACKEND || !viewer->tracked)
        return false;
    const tl_entity *entity = item->tracked->entity;
    return tl_is_own(viewer, entity) ||
           (audience & TL_AUDIENCES_BY_TOUCH && touches(world, viewer, item)) ||
           (audience & TL_AUDIENCE_INSIDE && shares_trigger(world, viewer, entity));
}
