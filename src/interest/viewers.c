/* Creates viewers, binds them to their entities, and makes lists of them. */
#include "interest/interest.h"

void *tl_viewer_owner(const tl_viewer *viewer)
{
    return viewer->owner;
}

void tl_viewer_set_filtered(tl_viewer *viewer, bool is_filtered)
{
    viewer->is_filtered = is_filtered;
}

static void link_viewer(tl_viewer *viewer, tl_tracked_entity *tracked, tl_tracked_entity *object)
{
    if (tracked != viewer->tracked && viewer->tracked)
        tl_list_remove(&viewer->tracked->viewers, &viewer->in_entity);
    if (tracked != viewer->tracked && tracked)
        tl_list_append(&tracked->viewers, &viewer->in_entity);
    if (viewer->object)
        tl_list_remove(&viewer->object->viewers_in_object, &viewer->in_object);
    if (object)
        tl_list_append(&object->viewers_in_object, &viewer->in_object);
    viewer->tracked = tracked;
    viewer->object = object;
}

void tl_viewer_bind(tl_world *world, tl_viewer *viewer, tl_tracked_entity *tracked)
{
    tl_range_index *index = &world->interest->near_viewers;
    const tl_entity *entity = tracked ? tracked->entity : NULL;
    link_viewer(viewer, tracked, entity ? tl_ensure_tracked(world, entity->object) : NULL);
    if (!entity)
        tl_viewer_set_team(world, viewer, tl_world_granted_team(world, viewer->name));
    else if (!entity->despawned)
        tl_viewer_set_team(world, viewer, tl_team_of(world, entity));
    tl_range_move(world, index, &viewer->point, entity && entity->placed,
                  entity ? tl_pose_now(world, entity).pos : viewer->point.pos);
    tl_range_mark_dirty(index, &viewer->point, TL_DIRTY_SURROUNDINGS);
}

static bool has_name(const void *viewer, const void *name)
{
    return strcmp(((const tl_viewer *)viewer)->name, name) == 0;
}

static bool must_be_bound_to(const void *viewer, const void *tracked)
{
    return ((const tl_viewer *)viewer)->tracked != tracked &&
           has_name(viewer, ((const tl_tracked_entity *)tracked)->entity->name);
}

void tl_viewers_bind(tl_world *world, tl_tracked_entity *tracked)
{
    uint64_t hash = tl_hash_text(tracked->entity->name);
    for (tl_viewer *viewer; (viewer = tl_table_find(&world->interest->viewers_by_name, hash,
                                                    must_be_bound_to, tracked));)
        tl_viewer_bind(world, viewer, tracked);
}

static bool is_at_or_under(const tl_entity *entity, const tl_entity *top)
{
    while (entity && entity != top)
        entity = tl_parent_of(entity);
    return entity || top == top->object;
}

bool tl_is_owner(const tl_viewer *viewer, const tl_entity *entity)
{
    const tl_entity *own = viewer->tracked ? viewer->tracked->entity : NULL;
    return own && entity && own->object == entity->object && is_at_or_under(entity, own);
}

bool tl_is_own(const tl_viewer *viewer, const tl_entity *entity)
{
    const tl_entity *own = viewer->tracked ? viewer->tracked->entity : NULL;
    return own && entity && own->object == entity->object &&
           (is_at_or_under(entity, own) || is_at_or_under(own, entity));
}

tl_viewer_set tl_viewer_set_begin(tl_world *world)
{
    return (tl_viewer_set){.mark = ++world->interest->marks};
}

void tl_viewer_set_add(tl_world *world, tl_viewer_set *set, tl_viewer *viewer)
{
    if (viewer->mark != set->mark)
        TL_APPEND_IN(world->scratch, set->list) = viewer;
    viewer->mark = set->mark;
}

void tl_add_own_viewers(tl_world *world, tl_viewer_set *set, const tl_entity *entity)
{
    tl_tracked_entity *object = entity ? tl_tracked(world, entity->object) : NULL;
    if (object)
        TL_EACH_LINKED (tl_viewer, viewer, object->viewers_in_object, in_object)
            tl_viewer_set_add(world, set, viewer);
}

void tl_add_viewers_of(tl_world *world, tl_viewer_set *set, const tl_view_item *item)
{
    if (tl_is_restricted(item)) {
        TL_EACH (viewer, item->viewers)
            tl_viewer_set_add(world, set, *viewer);
        return;
    }
    TL_EACH_LINKED (tl_viewer, viewer, world->interest->viewers, in_all)
        tl_viewer_set_add(world, set, viewer);
}

typedef struct creation {
    const tl_viewer_def *def;
    tl_viewer *viewer;
} creation;

static tl_status create_viewer(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    const tl_viewer_def *def = ((const creation *)job)->def;
    tl_interest_catch_up(world, world->events);
    tl_interest *interest = world->interest;
    uint64_t hash = tl_hash_text(def->name);
    const tl_viewer *like = tl_table_find(&interest->viewers_by_name, hash, has_name, def->name);

    size_t name_size = strlen(def->name) + 1;
    tl_viewer *viewer = tl_heap_alloc(&world->heap, sizeof *viewer + name_size);
    memcpy(viewer->name, def->name, name_size);
    viewer->owner = def->owner;
    viewer->joined_seq = world->seq;
    tl_list_append(&interest->viewers, &viewer->in_all);
    tl_table_add(world->heap_allocator, &interest->viewers_by_name, hash, viewer);
    if (def->is_joining) {
        viewer->point.placed = def->pos;
        viewer->point.pos = def->pos ? *def->pos : (tl_vec3){0};
        tl_viewer_set_team(world, viewer, def->team);
    } else {
        tl_viewer_bind(world, viewer, tl_ensure_tracked(world, tl_entity_named(world, def->name)));
        if (def->has_new_token && viewer->tracked)
            tl_viewer_set_team(world, viewer,
                               def->team ? def->team : tl_extras_of(viewer->tracked->entity)->team);
    }
    if (interest->uses_range)
        tl_range_insert(world, &interest->near_viewers, &viewer->point);
    tl_fill_new_view(world, viewer, def->is_joining ? NULL : like);
    ((creation *)job)->viewer = viewer;
    return TL_OK;
}

tl_viewer *tl_viewer_create(tl_world *world, const tl_viewer_def *def)
{
    creation job = {def, NULL};
    tl_guarded_call(world, create_viewer, &job, NULL);
    return job.viewer;
}

static tl_status destroy_viewer(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    tl_interest *interest = world->interest;
    tl_viewer *viewer = job;
    link_viewer(viewer, NULL, NULL);
    tl_viewer_set_team(world, viewer, NULL);
    tl_viewer_remove_entries(world, viewer);
    tl_range_remove(world, &interest->near_viewers, &viewer->point);
    tl_range_mark_clean(&interest->near_viewers, &viewer->point);
    tl_list_remove(&interest->viewers, &viewer->in_all);
    tl_table_remove(&interest->viewers_by_name, tl_hash_text(viewer->name), viewer);
    tl_heap_free(&world->heap, viewer);
    return TL_OK;
}

void tl_viewer_destroy(tl_world *world, tl_viewer *viewer)
{
    if (viewer)
        tl_guarded_call(world, destroy_viewer, viewer, NULL);
}

typedef struct name_check {
    const tl_viewer *viewer;
    const char *name;
} name_check;

static tl_status check_name(tl_world *world, void *job, tl_error *err)
{
    const name_check *check = job;
    tl_interest_catch_up(world, world->events);
    const tl_entity *entity = tl_peek_named(world, check->name);
    if (entity && tl_may_name(world, check->viewer, entity, 0))
        return TL_OK;
    return tl_unknown_entity(check->name, err);
}

tl_status tl_viewer_check_name(tl_world *world, const tl_viewer *viewer, const char *name,
                               tl_error *err)
{
    return tl_guarded_call(world, check_name, &(name_check){viewer, name}, err);
}
