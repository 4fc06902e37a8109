/* Describes an entity again when its parent or carrier comes into view or leaves it, because a
 * description names only what is in view. That waits for the end of the round, by when most
 * followers have gone too. */
#include "interest/interest.h"

static bool is_known(const tl_viewer *viewer, const tl_tracked_entity *tracked)
{
    return tracked && !tracked->is_gone && tl_knows(viewer, tl_item_of(tracked));
}

static void note_follower(tl_world *world, tl_viewer *viewer, const tl_entity *follower)
{
    tl_tracked_entity *tracked = tl_tracked(world, follower);
    if (is_known(viewer, tracked))
        TL_APPEND(&world->heap, world->interest->stale_descriptions) =
            (tl_stale_description){viewer, tracked};
}

void tl_note_followers(tl_world *world, tl_viewer *viewer, const tl_view_item *base)
{
    TL_EACH_MEMBER (member, base->tracked) {
        const tl_hierarchy_node *node = member->entity->hierarchy;
        if (!node)
            continue;
        TL_EACH_LINKED (tl_hierarchy_node, rider, node->riders, as_rider)
            note_follower(world, viewer, rider->entity);
        TL_EACH_LINKED (tl_hierarchy_node, child, node->children, as_child)
            if (child->entity->object == child->entity)
                note_follower(world, viewer, child->entity);
    }
}

static bool precedes(const void *first, const void *second)
{
    const tl_stale_description *a = first, *b = second;
    return a->tracked == b->tracked ? (uintptr_t)a->viewer < (uintptr_t)b->viewer
                                    : tl_tracked_is_older(&a->tracked, &b->tracked);
}

static void describe_again(tl_world *world, tl_viewer *viewer, tl_tracked_entity *tracked)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_event event = {TL_EVENT_CONFIGURED, .tick = tl_world_tick(world),
                      .entity = tracked->entity->name};
    tl_value details = tl_describe_entity(world, viewer, tracked, &event);
    event.details = &details;
    tl_send(world, &event, (tl_viewers){&viewer, 1, 1});
    tl_arena_rewind(world->scratch, mark);
}

void tl_describe_followers(tl_world *world)
{
    tl_interest *interest = world->interest;
    TL_SORT(world->scratch, interest->stale_descriptions, precedes);
    TL_EACH (stale, interest->stale_descriptions) {
        bool is_repeat = stale > interest->stale_descriptions.items && !precedes(stale - 1, stale);
        if (!is_repeat && is_known(stale->viewer, stale->tracked) &&
            tl_is_described(world, stale->tracked))
            describe_again(world, stale->viewer, stale->tracked);
    }
    interest->stale_descriptions.count = 0;
}
