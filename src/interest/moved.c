/* Follows the entities that move, and lists them for position reports. */
#include "interest/interest.h"

enum { PREFETCH_DISTANCE = 4 }; /* moves */

void tl_note_moved(tl_world *world, tl_tracked_entity *tracked)
{
    tl_interest *interest = world->interest;
    if (tracked->moved_list)
        tl_list_remove(tracked->moved_list, &tracked->in_moved);
    tracked->moved_list = NULL;
    if (tracked->item)
        tracked->item->moved_tick = 0;
    if (tracked->entity->object != tracked->entity || tracked->entity->despawned)
        return;
    tracked->moved_list =
        tl_is_restricted(tracked->item) ? &interest->moved_restricted : &interest->moved_public;
    tracked->moved_tick = interest->sink ? tl_world_tick(world) : world->tick;
    tl_list_append(tracked->moved_list, &tracked->in_moved);
    if (tracked->item && tracked->entity->placed)
        tracked->item->moved_tick = tracked->moved_tick;
}

/* A relation is where its actor's object is, even if the actor itself rides something else. */
static void move_relations(tl_world *world, tl_tracked_entity *object)
{
    TL_EACH_IN_OBJECT (each, object)
        TL_EACH_LINKED (tl_relation, relation, each->as_actor, in_actor)
            if (relation->item)
                tl_item_update_place(world, relation->item, false);
}

/* Whether a client can compute the entity's last move from its description. */
static bool is_predictable(const tl_world *world, const tl_entity *entity)
{
    const tl_entity_motion *motion = tl_motion_of(world, entity);
    const tl_mover *mover = motion->has_mover ? tl_mover_of(world, entity) : NULL;
    return mover && mover->commanded_tick != motion->moved_tick && !tl_pose_parent_of(entity);
}

static void read_move(tl_world *world, tl_tracked_entity *tracked)
{
    const tl_entity *entity = tracked->entity;
    TL_EACH_LINKED (tl_viewer, viewer, tracked->viewers, in_entity)
        tl_range_move(world, &world->interest->near_viewers, &viewer->point, entity->placed,
                      tl_pose_now(world, entity).pos);
    if (entity->object == entity)
        move_relations(world, tracked);
    if (tl_is_restricted(tracked->item))
        tl_item_update_place(world, tracked->item, entity->hierarchy);

    /* A child that moves without its object may change that object's size. */
    if (tl_moved_tick_of(world, entity->object) != tl_moved_tick_of(world, entity))
        tl_mark_resized(world, tracked->parent);
    if (!is_predictable(world, entity))
        tl_note_moved(world, tracked);
}

static const tl_tracked_entity *tracked_ahead(const tl_world *world, uint32_t distance)
{
    const tl_interest *interest = world->interest;
    const tl_slots *moved = &world->change_log.moved;
    uint32_t index = interest->moves_read + distance;
    return index < moved->count ? tl_tracked_at(interest, moved->items[index]) : NULL;
}

/* Each stage follows the pointers that the stage before it has fetched, a few moves earlier. */
TL_PREFETCHER void prefetch_moves(const tl_world *world)
{
    tl_prefetch(tracked_ahead(world, 3 * PREFETCH_DISTANCE), offsetof(tl_tracked_entity, parent));
    const tl_tracked_entity *tracked = tracked_ahead(world, 2 * PREFETCH_DISTANCE);
    if (tracked) {
        tl_prefetch(tracked->entity, sizeof *tracked->entity);
        __builtin_prefetch(tracked->viewers.first);
        tl_prefetch(TL_FIRST(tracked->viewers, tl_viewer, in_entity), sizeof(tl_range_point));
        tl_prefetch(tracked->item, offsetof(tl_view_item, viewers));
        tl_prefetch(TL_FIRST(tracked->as_actor, tl_relation, in_actor), sizeof(tl_relation));
    }
    tracked = tracked_ahead(world, PREFETCH_DISTANCE);
    const tl_relation *relation =
        tracked ? TL_FIRST(tracked->as_actor, tl_relation, in_actor) : NULL;
    if (relation)
        tl_prefetch(relation->item, sizeof *relation->item);
}

void tl_read_moves(tl_world *world)
{
    const tl_slots *moved = &world->change_log.moved;
    for (uint32_t *i = &world->interest->moves_read; *i < moved->count; ++*i) {
        prefetch_moves(world);
        const tl_entity *entity = tl_entity_at(world, moved->items[*i]);
        tl_tracked_entity *tracked = tl_tracked(world, entity);
        if (tracked && !tracked->is_gone)
            read_move(world, tracked);
    }
}

typedef struct report {
    tl_viewer *viewer;
    uint64_t tick;
    tl_entity_visitor *visit;
    void *context;
} report;

static void visit_object(const tl_world *world, const report *job, const tl_entity *entity)
{
    if (entity->placed && entity->object == entity)
        job->visit(job->context, tl_id_of(world, entity));
}

/* Starts at the last of the list, and goes back. */
static const tl_tracked_entity *moved_after(tl_list_link *link, uint64_t tick)
{
    const tl_tracked_entity *tracked = TL_CONTAINER_OF(link, tl_tracked_entity, in_moved);
    return tracked && tracked->moved_tick > tick ? tracked : NULL;
}

static void visit_list(const tl_world *world, const report *job, tl_list_head list)
{
    for (const tl_tracked_entity *tracked = moved_after(list.last, job->tick); tracked;
         tracked = moved_after(tracked->in_moved.previous, job->tick))
        if (!job->viewer || tl_knows(job->viewer, tracked->item))
            visit_object(world, job, tracked->entity);
}

static bool have_fewer_moved(tl_list_head list, uint64_t tick, uint32_t count)
{
    const tl_tracked_entity *tracked = moved_after(list.last, tick);
    for (; tracked && count > 0; count--)
        tracked = moved_after(tracked->in_moved.previous, tick);
    return !tracked;
}

/* A table has gaps and its items are scattered, so they are gathered and fetched first. */
static void visit_view(tl_world *world, const report *job)
{
    tl_viewer *viewer = job->viewer;
    tl_view_entry **entries =
        tl_arena_alloc(world->scratch, (viewer->entry_count + 1) * sizeof(tl_view_entry *));
    for (uint32_t slot = 0, count = 0; count < viewer->entry_count; slot++) {
        entries[count] = &viewer->entries[slot];
        count += viewer->entries[slot].item != NULL;
    }
    for (uint32_t i = 0; i < viewer->entry_count; i++)
        __builtin_prefetch(&entries[i]->item->moved_tick);
    for (uint32_t i = 0; i < viewer->entry_count; i++) {
        const tl_view_item *item = entries[i]->item;
        if (item->moved_tick > (entries[i]->is_unreported ? 0 : job->tick))
            job->visit(job->context, item->id);
        entries[i]->is_unreported = false;
    }
    viewer->has_unreported = false;
}

/* A backend is also told of the moves that the lists leave out. */
static void visit_movers(const tl_world *world, const report *job)
{
    TL_EACH (mover, world->movers.list) {
        const tl_entity *entity = tl_entity_at(world, mover->slot);
        const tl_tracked_entity *tracked = tl_tracked(world, entity);
        if (tl_moved_tick_of(world, entity) > job->tick && tracked &&
            !(tracked->moved_list && tracked->moved_tick > job->tick))
            visit_object(world, job, entity);
    }
}

static tl_status visit_moved(tl_world *world, void *context, tl_error *err)
{
    (void)err;
    const report *job = context;
    if (!world->interest)
        tl_interest_catch_up(world, world->events);
    const tl_interest *interest = world->interest;
    const tl_viewer *viewer = job->viewer;
    if (!viewer)
        visit_movers(world, job);
    visit_list(world, job, interest->moved_public);
    if (!viewer ||
        (!viewer->has_unreported &&
         have_fewer_moved(interest->moved_restricted, job->tick, viewer->entry_count / 4)))
        visit_list(world, job, interest->moved_restricted);
    else
        visit_view(world, job);
    return TL_OK;
}

void tl_world_each_moved(tl_world *world, tl_viewer *viewer, uint64_t tick,
                         tl_entity_visitor *visit, void *context)
{
    tl_guarded_call(world, visit_moved, &(report){viewer, tick, visit, context}, NULL);
}
