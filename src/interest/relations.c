/* Keeps the visits and focuses as the clients know them. One that ends is kept until the end of the
 * round, so that it can be asked whether it was open at any event of the tick. */
#include "interest/interest.h"

static uint64_t hash_of(const tl_relation *relation)
{
    return tl_hash_pair((uintptr_t)relation->subject, (uintptr_t)relation->actor);
}

static bool matches_key(const void *item, const void *wanted)
{
    const tl_relation *relation = item, *key = wanted;
    return relation->subject == key->subject && relation->actor == key->actor &&
           relation->kind == key->kind && (!key->end_seq || relation->end_seq == key->end_seq) &&
           (!key->begin_seq || relation->begin_seq == key->begin_seq);
}

tl_relation *tl_relation_find(const tl_world *world, tl_relation key)
{
    return tl_table_find(&world->interest->relations, hash_of(&key), matches_key, &key);
}

void tl_mark_object_dirty(tl_world *world, const tl_entity *member)
{
    tl_interest *interest = world->interest;
    /* The object of a despawned member may since have become part of another. */
    while (member != member->object)
        member = member->object;
    tl_tracked_entity *object = tl_tracked(world, member);
    if (!object)
        return;
    TL_EACH_LINKED (tl_viewer, viewer, object->viewers_in_object, in_object)
        tl_range_mark_dirty(&interest->near_viewers, &viewer->point, TL_DIRTY_SURROUNDINGS);
    for (tl_tracked_entity *each = object; each;
         each = interest->inside_part_count > 0 ? tl_next_in_object(object, each) : NULL)
        if (each->item && each->item->audience & TL_AUDIENCE_INSIDE)
            tl_range_mark_dirty(&interest->near_items, &each->item->point, TL_DIRTY_SURROUNDINGS);
}

void tl_mark_relation_dirty(tl_world *world, const tl_relation *relation)
{
    if (world->interest->inside_item_count > 0 || tl_is_restricted(tl_item_of(relation->subject)))
        tl_mark_object_dirty(world, relation->actor->entity);
}

void tl_relation_check_object(tl_world *world, tl_relation *relation)
{
    if (relation->kind != TL_EVENT_FOCUS || relation->has_new_object ||
        relation->object == relation->actor->entity->object->name)
        return;
    relation->has_new_object = true;
    TL_APPEND(&world->heap, world->interest->with_new_object) = relation;
}

void tl_relation_give_item(tl_world *world, tl_relation *relation)
{
    relation->item = tl_item_create(world);
    relation->item->relation = relation;
    tl_item_update(world, relation->item);
}

tl_relation *tl_relation_begin(tl_world *world, tl_event_kind kind, tl_event_scope scope,
                               uint64_t seq)
{
    tl_interest *interest = world->interest;
    tl_relation *relation = tl_pool_alloc(&world->heap, &interest->relation_pool, sizeof *relation);
    *relation = (tl_relation){kind,
                              scope.audience,
                              tl_ensure_tracked(world, (tl_entity *)scope.subject),
                              tl_ensure_tracked(world, (tl_entity *)scope.actor),
                              .begin_seq = seq,
                              .end_seq = UINT64_MAX,
                              .serial = ++interest->last_relation_serial,
                              .object = scope.actor->object->name};
    tl_list_append(&relation->subject->as_subject, &relation->in_subject);
    tl_list_append(&relation->actor->as_actor, &relation->in_actor);
    tl_table_add(world->heap_allocator, &interest->relations, hash_of(relation), relation);
    if (relation->audience || relation->actor->is_gone)
        tl_relation_give_item(world, relation);
    else if (!tl_is_restricted(tl_item_of(relation->actor)))
        tl_keep_for_snapshots(world, relation->actor, true);
    tl_mark_relation_dirty(world, relation);
    return relation;
}

void tl_relation_end(tl_world *world, tl_relation *relation, uint64_t seq)
{
    relation->end_seq = seq;
    TL_APPEND(&world->heap, world->interest->ended) = relation;
}

void tl_relation_destroy(tl_world *world, tl_relation *relation)
{
    tl_interest *interest = world->interest;
    tl_tracked_entity *actor = relation->actor;
    tl_mark_relation_dirty(world, relation);
    tl_list_remove(&relation->subject->as_subject, &relation->in_subject);
    tl_list_remove(&actor->as_actor, &relation->in_actor);
    tl_table_remove(&interest->relations, hash_of(relation), relation);
    if (relation->item)
        tl_item_destroy(world, relation->item);
    tl_pool_free(&interest->relation_pool, relation, sizeof *relation);
    if (actor->is_gone && !actor->as_actor.first)
        tl_untrack(world, actor);
}

tl_event tl_relation_event(const tl_world *world, const tl_relation *relation, bool is_end)
{
    const tl_entity *subject = relation->subject->entity, *actor = relation->actor->entity;
    tl_event event =
        relation->kind == TL_EVENT_FOCUS
            ? tl_interaction_event(is_end ? TL_EVENT_UNFOCUS : TL_EVENT_FOCUS,
                                   tl_interactor_state(actor), subject)
            : (tl_event){is_end ? TL_EVENT_EXIT : TL_EVENT_ENTER, .trigger = subject->name,
                         .object = actor->name, .id = subject->components[TL_TRIGGER]->id};
    event.tick = tl_world_tick(world);
    event.reason = is_end ? TL_REASON_UNSEEN : TL_REASON_NONE;
    return event;
}

bool tl_knows_relation(const tl_viewer *viewer, const tl_relation *relation)
{
    if (relation->is_suspended)
        return false;
    if (relation->item)
        return tl_knows(viewer, relation->item);
    return tl_knows(viewer, tl_item_of(relation->actor)) &&
           tl_knows(viewer, tl_item_of(relation->subject));
}

/* Visits go by their triggers' age and then their objects'. An interactor's newest focus is last.
 */
static bool precedes(const void *a, const void *b)
{
    const tl_relation *left = *(tl_relation *const *)a, *right = *(tl_relation *const *)b;
    if (left->kind != right->kind)
        return left->kind == TL_EVENT_ENTER;
    if (left->kind == TL_EVENT_ENTER && left->subject != right->subject)
        return tl_tracked_is_older(&left->subject, &right->subject);
    if (left->actor != right->actor)
        return tl_tracked_is_older(&left->actor, &right->actor);
    return left->serial < right->serial;
}

void tl_sort_relations(tl_world *world, tl_relations relations)
{
    TL_SORT(world->scratch, relations, precedes);
}

/* Whether knowing `top` can decide the relation, through its entity `end`. A relation of a part
 * counts if it is announced, or if its events name `top` as their `object`. */
static bool depends_on(const tl_tracked_entity *top, const tl_relation *relation,
                       const tl_tracked_entity *end)
{
    bool counts_parts =
        relation->item || (relation->kind == TL_EVENT_FOCUS && end == relation->actor &&
                           end->entity->object == top->entity);
    while (end && end != top && (!end->item || (counts_parts && end->item->is_part)))
        end = end->parent;
    return end == top;
}

tl_relations tl_relations_of_members(tl_world *world, tl_tracked_entity *top)
{
    tl_relations relations = {0};
    TL_EACH_IN_OBJECT (each, top) {
        TL_EACH_LINKED (tl_relation, relation, each->as_actor, in_actor)
            if (tl_is_open(world, relation) && depends_on(top, relation, each))
                TL_APPEND_IN(world->scratch, relations) = relation;
        TL_EACH_LINKED (tl_relation, relation, each->as_subject, in_subject)
            if (tl_is_open(world, relation) && depends_on(top, relation, each) &&
                !depends_on(top, relation, relation->actor))
                TL_APPEND_IN(world->scratch, relations) = relation;
    }
    tl_sort_relations(world, relations);
    return relations;
}
