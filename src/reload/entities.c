/* Creates and patches entities silently, so that no reaction runs until all are up to date. */
#include "reload/reload.h"

typedef struct reload_state {
    tl_world *world;
    const tl_revision *revision;
    tl_reload_list list;
    uint32_t *by_slot;    /* each existing entity's index in `list` */
    uint32_t final_count; /* how many entities the room will have */
} reload_state;

static bool is_tagged_for_a_graph(const tl_revision *revision, const tl_entity *entity)
{
    EACH_ITEM (graph, &revision->level.graphs) {
        const char *tag = tl_get_text(graph, "per");
        if (tag && tl_has_tag(entity, tag))
            return true;
    }
    return false;
}

void tl_own_edited_entities(tl_world *world, const tl_revision *revision)
{
    if (!world->world_template)
        return;
    TL_EACH (removal, revision->removals)
        tl_own(world, tl_peek_named(world, removal->name));
    for (uint32_t i = 0; i < revision->edits.count; i++) {
        const tl_entity_edit *edit = &revision->edits.items[i];
        const tl_entity *entity = tl_peek_named(world, edit->name);
        /* An entity that has another place in the file gets another serial. */
        if (entity && (edit->after.kind || entity->serial != i + 1 ||
                       is_tagged_for_a_graph(revision, entity)))
            tl_own(world, entity);
        if (edit->after.kind && edit->parent != TL_NO_PARENT)
            tl_own(world, tl_peek_named(world, revision->edits.items[edit->parent].name));
    }
}

static void match_entities(reload_state *state, tl_entities entities)
{
    tl_world *world = state->world;
    size_t size = (world->entities.motions.count + 1) * sizeof *state->by_slot;
    state->by_slot = memset(tl_arena_alloc(world->scratch, size), 0xff, size);
    tl_name_index all_despawned = {0};
    TL_EACH (entity, entities)
        if ((*entity)->despawned && tl_is_from_world_file(world, *entity))
            tl_name_index_add(world->scratch, &all_despawned, (*entity)->name, *entity);

    TL_EACH (edit, state->revision->edits) {
        const tl_entity *named = tl_peek_named(world, edit->name);
        tl_entity *entity =
            named && tl_is_from_world_file(world, named) ? tl_entity_at(world, named->slot) : NULL;
        tl_entity *despawned = tl_name_index_find(&all_despawned, edit->name);
        if (entity || despawned)
            state->by_slot[entity ? entity->slot : despawned->slot] = state->list.count;
        TL_APPEND_IN(world->scratch, state->list) =
            (tl_reload_item){edit, entity, .despawned = despawned,
                             .is_shared = entity && tl_is_shared(world, entity->slot)};
    }
    state->final_count = world->entities.count;
    TL_EACH (each, entities) {
        tl_entity *entity = *each;
        if (state->by_slot[entity->slot] != UINT32_MAX)
            continue;
        bool removed = tl_is_from_world_file(world, entity) && !entity->despawned;
        state->final_count -= removed;
        state->by_slot[entity->slot] = state->list.count;
        TL_APPEND_IN(world->scratch, state->list) =
            (tl_reload_item){.entity = entity, .removed = removed};
    }
}

static tl_status create_entity(reload_state *state, tl_reload_item *item, tl_entity *parent,
                               tl_error *err)
{
    tl_world *world = state->world;
    const tl_entity_edit *edit = item->edit;
    if (tl_entity_named(world, edit->name))
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "a spawned entity has its name");
    if (state->final_count >= world->limits.entities)
        return tl_fail(err, TL_ERR_LIMIT, "a room holds at most %u entities (--max-entities)",
                       world->limits.entities);

    tl_checker checker = tl_checker_for(world, NULL);
    tl_entity_desc_options options = {edit->name, tl_inherited_from(parent, true),
                                      .has_children = true};
    tl_entity_desc desc;
    if (!tl_entity_desc_make(world, &checker, &edit->after, options, &desc))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    item->entity = tl_entity_create(world, edit->name);
    tl_set_parent(world, item->entity, parent);
    tl_entity_init(world, item->entity, &desc, true);
    tl_mark_moved(world, item->entity->slot);
    item->added = true;
    state->final_count++;
    return TL_OK;
}

/* Patches only this entity, because its descendants may have patches of their own. */
static tl_status apply_patch(reload_state *state, tl_reload_item *item,
                             const tl_reload_item *parent, tl_value patch, tl_error *err)
{
    tl_world *world = state->world;
    tl_entity_change change = {world,
                               item->entity,
                               parent ? parent->entity : NULL,
                               patch,
                               tl_patch_effects_of(&patch),
                               .tree = {&item->entity, 1, 1},
                               .literal = true};
    if (parent && parent->change && parent->change->effects.descendants) {
        change.effects.descendants = true;
        change.effects.shapes |= parent->change->effects.shapes;
        change.effects.collider_filters |= parent->change->effects.collider_filters;
    }
    change.effects.shapes |= state->revision->up_changed;
    if (patch.size == 0 && !change.effects.descendants && !change.effects.shapes)
        return TL_OK;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_status status = tl_entity_change_prepare(&change, err);
    if (status == TL_OK)
        tl_entity_change_apply(&change, 0);
    tl_arena_rewind(world->scratch, mark);
    if (status == TL_OK)
        item->change =
            memcpy(tl_arena_alloc(world->scratch, sizeof change), &change, sizeof change);
    return status;
}

static const tl_reload_item *reload_entity(reload_state *state, uint32_t index);

/* These two return the parent's item, reloading it first because a child inherits from it. */
static const tl_reload_item *reload_file_parent(reload_state *state, const tl_reload_item *item)
{
    return item->edit->parent == TL_NO_PARENT ? NULL : reload_entity(state, item->edit->parent);
}

static const tl_reload_item *reload_parent(reload_state *state, const tl_reload_item *item)
{
    const tl_entity *parent = tl_parent_of(item->entity);
    return parent ? reload_entity(state, state->by_slot[parent->slot]) : NULL;
}

static tl_status check_new_parent(tl_world *world, tl_entity *parent, tl_entity *child,
                                  tl_error *err)
{
    if (!parent)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "its new parent has been despawned");
    if (tl_depends_on(world, parent, child))
        return tl_fail(err, TL_ERR_BAD_VALUE, "its new parent is under it");
    return tl_check_depth(world, child, parent, err);
}

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up_axis up)
{
    tl_pose pose = tl_pose_in_keys(arena, keys, up);
    return tl_flatten_keys(arena, keys, &pose);
}

/* Returns an edit's patch, and stores its hidden overrides and vars. Leaves no scratch memory. */
static tl_value plan_edit(reload_state *state, tl_reload_item *item)
{
    tl_world *world = state->world;
    tl_arena *arena = world->scratch;
    tl_arena_mark mark = tl_arena_save(arena);
    const tl_entity_edit *edit = item->edit;
    const tl_entity *entity = item->entity;
    tl_value before = tl_flatten_file_keys(arena, &edit->before, state->revision->old_up);
    tl_value after = tl_flatten_file_keys(arena, &edit->after, world->settings.up);
    tl_value overrides = tl_overrides_of(world, entity, &before);
    bool is_reparented =
        tl_record_reparenting(arena, entity, tl_get_text(&edit->before, "parent"), &overrides);
    tl_rebase plan = tl_plan_rebase(world, entity, &after, &overrides, TL_EDITS_WIN);

    /* An entity that play has reparented, such as an item that a player carries, stays there. */
    const char *parent = tl_get_text(&edit->after, "parent");
    if (!is_reparented && !tl_has_parent_named(entity, parent))
        plan.patch = tl_patch_with_parent(world, entity, &plan.patch, parent);
    tl_hidden_set(world, item->entity, TL_HIDDEN_OVERRIDES, &plan.hidden);
    item->vars = *tl_event_copy_value(world, &plan.vars);
    tl_value patch = *tl_event_copy_value(world, &plan.patch);
    tl_arena_rewind(world->scratch, mark);
    return patch;
}

static tl_status update_entity(reload_state *state, tl_reload_item *item, tl_error *err)
{
    tl_value patch = tl_map();
    if (item->edit && item->edit->after.kind) {
        patch = plan_edit(state, item);
        item->entity->keys_changed = item->entity->state_changed = true;
    }
    if (!item->edit || !tl_get(&patch, "parent"))
        return apply_patch(state, item, reload_parent(state, item), patch, err);
    const tl_reload_item *parent = reload_file_parent(state, item);
    tl_status status =
        parent ? check_new_parent(state->world, parent->entity, item->entity, err) : TL_OK;
    return status == TL_OK ? apply_patch(state, item, parent, patch, err) : status;
}

/* After a failed edit the subtree differs from the new file, so it must be saved in full. */
static void keep_unchanged(reload_state *state, tl_reload_item *item)
{
    tl_entities tree = tl_with_descendants(state->world, item->entity);
    TL_EACH (entity, tree)
        (*entity)->keys_changed = (*entity)->state_changed = true;
    apply_patch(state, item, reload_parent(state, item), tl_map(), NULL);
}

static const tl_reload_item *reload_entity(reload_state *state, uint32_t index)
{
    tl_reload_item *item = &state->list.items[index];
    if (item->visited || item->is_shared)
        return item;
    item->visited = true;
    tl_error cause;
    tl_status status = TL_OK;
    if (item->entity && !item->entity->despawned) {
        status = update_entity(state, item, &cause);
        if (status != TL_OK)
            keep_unchanged(state, item);
    } else if (item->edit && item->edit->after.kind && !item->edit->before.kind) {
        const tl_reload_item *parent = reload_file_parent(state, item);
        tl_arena_mark mark = tl_arena_save(state->world->scratch);
        if (tl_reload_prepare_new_entity(state->world, item->edit, !parent || parent->entity))
            status = create_entity(state, item, parent ? parent->entity : NULL, &cause);
        tl_arena_rewind(state->world->scratch, mark);
    }
    if (item->removed && item->entity && tl_parent_of(item->entity))
        item->goes_with_parent = reload_parent(state, item)->removed;
    if (status != TL_OK && !item->removed)
        item->error = tl_event_copy_text(state->world, cause.message);
    return item;
}

/* Renumbers entities in the new file's order. Entities that the file lacks count as spawned. */
static void renumber(tl_world *world, tl_reload_list list)
{
    tl_entity_store *store = &world->entities;
    store->last_serial = store->last_file_serial = 0;
    TL_EACH (item, list) {
        store->last_serial++;
        store->last_file_serial += item->edit != NULL;
        tl_entity *entity = item->entity ? item->entity : item->despawned;
        if (!entity || item->is_shared)
            continue;
        entity->serial = store->last_serial;
        if (!item->edit || item->despawned)
            entity->keys_changed = entity->state_changed = true;
    }
}

static void rebuild_despawned_list(tl_world *world, tl_reload_list list)
{
    TL_EACH (despawned, world->entities.despawned_file_entities)
        tl_atom_release(&world->atoms, despawned->name);
    world->entities.despawned_file_entities.count = 0;
    TL_EACH (item, list) {
        if (item->entity)
            continue;
        tl_despawned_name name = {tl_atom_acquire(&world->atoms, item->edit->name),
                                  world->entities.public_in_file[item - list.items]};
        TL_APPEND(&world->heap, world->entities.despawned_file_entities) = name;
    }
}

/* Puts the file's children first and in its order, before those that were attached in play. */
static void reorder_children(tl_reload_list list)
{
    for (uint32_t i = list.count; i-- > 0;) {
        const tl_reload_item *item = &list.items[i];
        tl_entity *parent = item->entity ? tl_parent_of(item->entity) : NULL;
        if (!parent || item->is_shared || !item->edit || item->edit->parent == TL_NO_PARENT ||
            list.items[item->edit->parent].entity != parent)
            continue;
        tl_list_remove(&parent->hierarchy->children, &item->entity->hierarchy->as_child);
        tl_list_insert_after(&parent->hierarchy->children, NULL,
                             &item->entity->hierarchy->as_child);
    }
}

tl_reload_list tl_reload_entities(tl_world *world, const tl_revision *revision,
                                  tl_entities entities)
{
    reload_state state = {world, .revision = revision};
    match_entities(&state, entities);
    for (uint32_t i = 0; i < state.list.count; i++)
        reload_entity(&state, i);
    renumber(world, state.list);
    rebuild_despawned_list(world, state.list);
    reorder_children(state.list);
    return state.list;
}
