/* Keeps the state of entities that a reload removes, and restores it if a later one adds them. */
#include "reload/reload.h"

static tl_definition definition_in(tl_world *world, const char *name, const tl_value *keys,
                                   tl_up_axis up)
{
    return (tl_definition){name, tl_get_text(keys, "parent"),
                           tl_flatten_file_keys(world->scratch, keys, up)};
}

static void add_record_and_evict(tl_world *world, const char *name, tl_absent_entities entities)
{
    tl_absent_list *all = &world->absences.entities;
    tl_absent_record *record = tl_absent_create(world, name, NULL);
    tl_absent_pack(world, record, entities);
    tl_absent_add(world, record);
    if (all->by_name.count <= world->limits.entities)
        return;
    tl_absent_record *oldest = TL_FIRST(all->in_order, tl_absent_record, in_order);
    tl_report_error(
        world, NULL, TL_ERR_LIMIT,
        "a room keeps the state of at most %u removed entities (--max-entities), so that of %s "
        "is dropped",
        world->limits.entities, tl_quote(oldest->name).text);
    tl_absent_discard(world, oldest);
}

/* Even an unchanged entity gets a record, which stops a player from taking its name. */
static void record_entity(tl_world *world, const tl_definitions *removed, tl_entity *entity)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_absent_entities entities = {0};
    tl_capture(world, entity, removed, removed, &entities);
    tl_absent_discard(world, tl_absent_named(&world->absences.entities, entity->name));
    add_record_and_evict(world, entity->name, entities);
    tl_arena_rewind(world->scratch, mark);
}

/* Detaches players from a subtree that is being removed, so that they stay where they are. */
static void detach_players(tl_world *world, tl_entity *top)
{
    tl_value patch = TL_MAP_OF(world->scratch, {"parent", tl_null()});
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree) {
        tl_resolved_command resolved = {{TL_OP_CONFIGURE, .keys = patch}, .entity = *entity};
        if (tl_player_of(*entity))
            tl_do_configure(world, &resolved, NULL);
    }
}

static bool is_under_player(const tl_entity *entity, const tl_entity *top)
{
    while (entity != top && !tl_player_of(entity))
        entity = tl_parent_of(entity);
    return entity != top;
}

static void remove_tree(tl_world *world, const tl_definitions *removed, tl_entity *top)
{
    if (!top->despawning)
        detach_players(world, top);
    if (!top->despawning)
        tl_begin_leaving(world, top, TL_REASON_DESPAWNED);
    if (top->despawning)
        return;
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree) {
        const tl_definition *old = tl_definition_named(removed, (*entity)->name);
        if (old && !is_under_player(*entity, top))
            record_entity(world, removed, *entity);
    }
    tl_despawn(world, top, TL_REASON_DESPAWNED);
}

void tl_reload_remove_entities(tl_world *world, const tl_revision *revision, tl_reload_list list)
{
    if (revision->removals.count == 0)
        return;
    tl_definitions removed = {0};
    tl_name_index present = {0};
    TL_EACH (item, list)
        if (item->removed)
            tl_name_index_add(world->scratch, &present, item->entity->name, item);
    TL_EACH (edit, revision->removals)
        if (tl_name_index_find(&present, edit->name))
            tl_definitions_add(world, &removed,
                               definition_in(world, edit->name, &edit->before, revision->old_up));

    TL_EACH (item, list)
        if (item->removed && !item->goes_with_parent)
            remove_tree(world, &removed, item->entity);
    /* A reaction may have detached an entity from the parent that was to remove it. */
    TL_EACH (item, list)
        if (item->removed)
            remove_tree(world, &removed, item->entity);

    /* Removed entities with no record were despawned in play, and must stay so if they return. */
    TL_EACH (edit, revision->removals) {
        tl_absent_entity despawned = {edit->name, .despawned = true};
        if (!tl_absent_named(&world->absences.entities, edit->name))
            add_record_and_evict(world, edit->name, (tl_absent_entities){&despawned, 1, 1});
    }
}

/* The entity was under a player who has since left, so it will return with that player. */
static void move_to_player_record(tl_world *world, const tl_entity_edit *edit,
                                  tl_absent_record *record, tl_absent_record *owner)
{
    tl_arena *arena = world->scratch;
    tl_absent_entities moved = tl_absent_unpack(world, record),
                       all = tl_absent_unpack(world, owner);
    tl_value defined = tl_flatten_file_keys(arena, &edit->after, world->settings.up),
             none = tl_map();
    tl_value keys = tl_apply_overrides(arena, &defined, &moved.items[0].overrides, TL_EDITS_WIN);
    moved.items[0].overrides = tl_overrides_between(arena, &none, &keys);
    moved.items[0].spawned = true;
    TL_EACH (saved, moved)
        TL_APPEND_IN(arena, all) = *saved;
    tl_absent_pack(world, record, (tl_absent_entities){0});
    tl_absent_pack(world, owner, all);
    TL_EACH (timer, record->deferred)
        TL_APPEND(&world->heap, owner->deferred) = *timer;
    record->deferred.count = 0;
}

bool tl_reload_prepare_new_entity(tl_world *world, const tl_entity_edit *edit, bool has_parent)
{
    tl_absent_record *record = tl_absent_named(&world->absences.entities, edit->name);
    if (!record)
        return has_parent;
    tl_absent_entity top = tl_absent_unpack(world, record).items[0];
    tl_absent_record *owner =
        top.reparented && top.parent ? tl_absent_containing(world, top.parent) : NULL;
    bool is_with_absent_player = owner && owner->account;
    if (is_with_absent_player)
        move_to_player_record(world, edit, record, owner);
    if (!top.despawned && !is_with_absent_player && (has_parent || top.reparented))
        return true;
    tl_absent_discard(world, record);
    return false;
}

void tl_reload_restore_entity(tl_world *world, tl_reload_item *item)
{
    const tl_entity_edit *edit = item->edit;
    tl_absent_record *record = tl_absent_named(&world->absences.entities, edit->name);
    if (!record)
        return;
    tl_definitions definitions = {0};
    tl_definitions_add(world, &definitions,
                       definition_in(world, edit->name, &edit->after, world->settings.up));
    tl_absent_remove(world, record);
    tl_restore_record(world, item->entity, &definitions, record, &item->restored);
    item->deferred = tl_take_deferred(world, &record);
    tl_absent_destroy(world, record); /* drops descendants that could not be restored */
}
