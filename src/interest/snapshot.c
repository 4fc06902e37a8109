/* Builds a snapshot of the room's current state, for a client that has just joined. A player's
 * costs only as much as it shows: its view, and the scenery that differs from the world file. */
#include "interest/interest.h"

typedef struct snapshot_builder {
    tl_world *world;
    tl_arena *arena;
    const tl_viewer *viewer; /* NULL for a backend */
    tl_relation_rows relations;
    tl_value disabled, used, vars, entities, disappeared;
} snapshot_builder;

static void add_vars(snapshot_builder *builder, const tl_entity *entity)
{
    tl_value vars = tl_visible_vars(builder->world, builder->arena, builder->viewer, entity);
    if (vars.size > 0 && !(entity && entity->name_released))
        tl_map_add(builder->arena, &builder->vars, entity ? entity->name : "$world", vars);
}

static void add_entity(snapshot_builder *builder, const tl_entity *entity, bool is_described)
{
    tl_arena *arena = builder->arena;
    const tl_viewer *viewer = builder->viewer;
    if (is_described)
        tl_list_add(arena, &builder->entities,
                    tl_appearance_row(builder->world, arena, viewer, entity));
    tl_add_disabled_rows(arena, entity, &builder->disabled);
    add_vars(builder, entity);
    const tl_interactable *interactable = tl_interactable_of(entity);
    if (interactable && tl_is_used(interactable, viewer ? viewer->name : NULL))
        tl_list_add(arena, &builder->used, tl_text(entity->name));
}

static void add_sensors(snapshot_builder *builder, const tl_entity *entity)
{
    const tl_trigger *trigger = tl_trigger_of(entity);
    if (trigger)
        TL_EACH_LINKED (tl_presence, presence, trigger->sensor.presences, in_sensor)
            tl_relation_rows_add(builder->arena, &builder->relations,
                                 &(tl_event){TL_EVENT_ENTER, .trigger = entity->name,
                                             .id = trigger->sensor.base.id,
                                             .object = presence->entity->name});
    const tl_interactor *interactor = tl_interactor_of(entity);
    tl_entities targets = interactor ? tl_focused_by(builder->world, interactor) : (tl_entities){0};
    while (targets.count > 0) {
        tl_event focus =
            tl_interaction_event(TL_EVENT_FOCUS, interactor, targets.items[--targets.count]);
        tl_relation_rows_add(builder->arena, &builder->relations, &focus);
    }
}

static void add_whole_room(snapshot_builder *builder)
{
    tl_entities all_entities = tl_all_entities_in(builder->world, builder->world->scratch);
    TL_EACH (entity, all_entities) {
        if ((*entity)->despawned)
            continue;
        add_entity(builder, *entity, (*entity)->appearance_announced);
        add_sensors(builder, *entity);
    }
}

/* Whether the snapshot, or that of any player but the entity's own, has something to say of it. */
static bool has_state(const tl_world *world, const tl_viewer *viewer,
                      const tl_tracked_entity *tracked)
{
    const tl_entity *entity = tracked->entity;
    TL_EACH (var, tl_extras_of(entity)->vars)
        if (tl_sees_var(world, viewer, entity, var->key.text))
            return true;
    tl_value disabled = tl_list();
    tl_add_disabled_rows(world->scratch, entity, &disabled);
    const tl_interactable *interactable = tl_interactable_of(entity);
    return tl_is_described(world, tracked) || disabled.size > 0 || tracked->as_actor.first ||
           (interactable && (interactable->used || interactable->used_by.count > 0));
}

/* Appends the public entities to `seen`, and drops from the list what no snapshot needs. */
static void list_public_entities(snapshot_builder *builder, tl_tracked_entities *seen)
{
    tl_world *world = builder->world;
    tl_tracked_entities unseen = {0};
    for (tl_list_link *link = world->interest->in_snapshots.first; link;) {
        tl_tracked_entity *tracked = TL_CONTAINER_OF(link, tl_tracked_entity, in_snapshots);
        link = link->next;
        const tl_view_item *item = tl_item_of(tracked);
        if (tl_is_restricted(item) ? !tl_is_public_in_file(world, tracked->entity)
                                   : !has_state(world, builder->viewer, tracked))
            tl_keep_for_snapshots(world, tracked, false);
        else if (!tl_is_restricted(item))
            TL_APPEND_IN(world->scratch, *seen) = tracked;
        else if (!tl_knows(builder->viewer, item) && !tracked->despawned_seq)
            TL_APPEND_IN(world->scratch, unseen) = tracked;
    }
    TL_SORT(world->scratch, unseen, tl_tracked_is_older);
    TL_EACH (tracked, unseen)
        tl_list_add(builder->arena, &builder->disappeared, tl_text((*tracked)->entity->name));
}

static void add_view(snapshot_builder *builder)
{
    tl_world *world = builder->world;
    const tl_viewer *viewer = builder->viewer;
    tl_tracked_entities seen = {0};
    tl_relations relations = {0};
    TL_EACH_IN_OBJECT (own, viewer->tracked)
        tl_keep_for_snapshots(world, own, true);
    list_public_entities(builder, &seen);
    TL_EACH_ENTRY (entry, viewer) {
        if (entry->item->relation)
            TL_APPEND_IN(world->scratch, relations) = entry->item->relation;
        TL_EACH_MEMBER (member, entry->item->tracked)
            TL_APPEND_IN(world->scratch, seen) = member;
    }
    TL_SORT(world->scratch, seen, tl_tracked_is_older);
    TL_EACH (tracked, seen) {
        if ((*tracked)->despawned_seq)
            continue;
        add_entity(builder, (*tracked)->entity, tl_is_described(world, *tracked));
        TL_EACH_LINKED (tl_relation, relation, (*tracked)->as_actor, in_actor)
            if (!relation->item && relation->end_seq == UINT64_MAX &&
                tl_knows_relation(viewer, relation))
                TL_APPEND_IN(world->scratch, relations) = relation;
    }
    if (viewer->tracked && !tl_knows(viewer, tl_item_of(viewer->tracked)))
        add_vars(builder, viewer->tracked->entity);
    tl_sort_relations(world, relations);
    TL_EACH (relation, relations) {
        tl_event begin = tl_relation_event(world, *relation, false);
        tl_relation_rows_add(builder->arena, &builder->relations, &begin);
    }
}

static tl_status add_room(tl_world *world, void *job, tl_error *err)
{
    (void)world, (void)err;
    snapshot_builder *builder = job;
    add_vars(builder, NULL);
    if (builder->viewer)
        add_view(builder);
    else
        add_whole_room(builder);
    return TL_OK;
}

tl_value tl_world_snapshot(tl_world *world, tl_arena *arena, tl_viewer *viewer)
{
    snapshot_builder builder = {world, arena, viewer, tl_relation_rows_begin(), .vars = tl_map()};
    builder.disabled = builder.used = builder.entities = builder.disappeared = tl_list();
    tl_value snapshot = tl_map(), despawned = tl_list();
    if (tl_guarded_call(world, add_room, &builder, NULL) != TL_OK)
        return snapshot;
    if (!viewer) /* it has listed every entity */
        tl_arena_trim(world->scratch);
    TL_EACH (each, world->entities.despawned_file_entities)
        if (!viewer || each->is_public_in_file)
            tl_list_add(arena, &despawned, tl_text(each->name));
    tl_relation_rows_finish(arena, &builder.relations, &snapshot);
    tl_map_add(arena, &snapshot, "disabled", builder.disabled);
    tl_map_add(arena, &snapshot, "used", builder.used);
    tl_map_add(arena, &snapshot, "vars", builder.vars);
    tl_map_add(arena, &snapshot, "entities", builder.entities);
    tl_map_add(arena, &snapshot, "despawned", despawned);
    if (builder.disappeared.size > 0)
        tl_map_add(arena, &snapshot, "disappeared", builder.disappeared);
    return snapshot;
}
