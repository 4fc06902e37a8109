/* Keeps the tree of tracked entities, and walks it. */
#include "interest/interest.h"

static tl_tracked_entity **place_of(tl_world *world, uint32_t slot)
{
    tl_interest *interest = world->interest;
    while (interest->pages.count <= slot / TL_TRACKED_PAGE)
        TL_APPEND(&world->heap, interest->pages) = NULL;
    tl_tracked_entity ***page = &interest->pages.items[slot / TL_TRACKED_PAGE];
    if (!*page)
        *page = tl_pool_alloc(&world->heap, &interest->page_pool, TL_TRACKED_PAGE * sizeof **page);
    return &(*page)[slot % TL_TRACKED_PAGE];
}

tl_tracked_entity *tl_track_unlinked(tl_world *world, tl_entity *entity)
{
    tl_interest *interest = world->interest;
    tl_tracked_entity **tracked = place_of(world, entity->slot);
    if (!*tracked) {
        *tracked = tl_pool_alloc(&world->heap, &interest->tracked_pool, sizeof **tracked);
        (*tracked)->entity = tl_own(world, entity);
    }
    return *tracked;
}

tl_tracked_entity *tl_ensure_tracked(tl_world *world, tl_entity *entity)
{
    tl_tracked_entity *tracked = tl_tracked(world, entity);
    if (tracked || !entity)
        return tracked;
    tracked = tl_track_unlinked(world, entity);
    tracked->is_gone = entity->is_shot || entity->despawned;
    tl_tracked_set_parent(tracked, tl_ensure_tracked(world, tl_parent_of(entity)));
    return tracked;
}

void tl_tracked_set_parent(tl_tracked_entity *tracked, tl_tracked_entity *parent)
{
    if (tracked->parent)
        tl_list_remove(&tracked->parent->children, &tracked->as_child);
    if (parent)
        tl_list_append(&parent->children, &tracked->as_child);
    tracked->parent = parent;
    tracked->is_linked = true;
}

void tl_track_descendants(tl_world *world, tl_tracked_entity *top)
{
    if (top->entity->hierarchy)
        TL_EACH_LINKED (tl_hierarchy_node, child, top->entity->hierarchy->children, as_child)
            if (!tl_tracked(world, child->entity)) {
                tl_keep_for_snapshots(world, tl_ensure_tracked(world, child->entity), true);
                tl_track_descendants(world, tl_tracked(world, child->entity));
            }
    TL_EACH_LINKED (tl_tracked_entity, child, top->children, as_child)
        if (!child->item && child->entity->hierarchy && child->entity->hierarchy->children.first)
            tl_track_descendants(world, child);
}

void tl_untrack(tl_world *world, tl_tracked_entity *tracked)
{
    *place_of(world, tracked->entity->slot) = NULL;
    tl_pool_free(&world->interest->tracked_pool, tracked, sizeof *tracked);
}

tl_tracked_entity *tl_next_in_tree(const tl_tracked_entity *top, const tl_tracked_entity *at,
                                   bool skips_children)
{
    if (at->children.first && !skips_children)
        return TL_FIRST(at->children, tl_tracked_entity, as_child);
    while (at != top && !at->as_child.next)
        at = at->parent;
    return at == top ? NULL : TL_CONTAINER_OF(at->as_child.next, tl_tracked_entity, as_child);
}

tl_tracked_entity *tl_next_member(const tl_tracked_entity *top, const tl_tracked_entity *at)
{
    tl_tracked_entity *next = tl_next_in_tree(top, at, false);
    while (next && next->item)
        next = tl_next_in_tree(top, next, true);
    return next;
}

tl_tracked_entity *tl_next_in_object(const tl_tracked_entity *top, const tl_tracked_entity *at)
{
    tl_tracked_entity *next = tl_next_in_tree(top, at, false);
    while (next && next->item && !next->item->is_part)
        next = tl_next_in_tree(top, next, true);
    return next;
}

void tl_keep_for_snapshots(tl_world *world, tl_tracked_entity *tracked, bool keep)
{
    if (keep && !tracked->is_in_snapshots)
        tl_list_append(&world->interest->in_snapshots, &tracked->in_snapshots);
    else if (!keep && tracked->is_in_snapshots)
        tl_list_remove(&world->interest->in_snapshots, &tracked->in_snapshots);
    tracked->is_in_snapshots = keep;
}

bool tl_tracked_is_older(const void *a, const void *b)
{
    return (*(tl_tracked_entity *const *)a)->entity->serial <
           (*(tl_tracked_entity *const *)b)->entity->serial;
}
