/* The silent half of a reload. No reaction runs until every entity is as it will be. */
#include "reload/reload.h"

typedef struct recasting {
    tl_world *world;
    const tl_revision *revision;
    tl_cast cast;
    uint32_t *by_slot; /* of those that were there before */
    uint32_t staying;  /* how many entities the room will have */
} recasting;

static void match(recasting *r, tl_entities everyone)
{
    tl_world *world = r->world;
    size_t size = (world->entities.motions.count + 1) * sizeof *r->by_slot;
    r->by_slot = memset(tl_arena_alloc(world->scratch, size), 0xff, size);
    tl_name_table ghosts = {.arena = world->scratch};
    TL_EACH (entity, everyone)
        if ((*entity)->despawned && tl_is_from_world_file(world, *entity))
            tl_name_table_add(&ghosts, (*entity)->name, strlen((*entity)->name), (*entity)->slot);

    TL_EACH (edit, r->revision->edits) {
        tl_entity *entity = tl_entity_named(world, edit->name);
        if (entity && !tl_is_from_world_file(world, entity))
            entity = NULL;
        uint32_t slot = tl_name_table_find(&ghosts, edit->name, strlen(edit->name));
        tl_entity *ghost = slot == TL_NO_NAME ? NULL : tl_entity_at(world, slot);
        if (entity || ghost)
            r->by_slot[entity ? entity->slot : slot] = r->cast.count;
        TL_APPEND_IN(world->scratch, r->cast) = (tl_casting){edit, entity, .ghost = ghost};
    }
    r->staying = world->entities.count;
    TL_EACH (member, everyone) {
        tl_entity *entity = *member;
        if (r->by_slot[entity->slot] != UINT32_MAX)
            continue;
        bool removed = tl_is_from_world_file(world, entity) && !entity->despawned;
        r->staying -= removed;
        r->by_slot[entity->slot] = r->cast.count;
        TL_APPEND_IN(world->scratch, r->cast) = (tl_casting){.entity = entity, .removed = removed};
    }
}

static tl_status make(recasting *r, tl_casting *self, tl_entity *parent, tl_error *err)
{
    tl_world *world = r->world;
    const tl_edit *edit = self->edit;
    if (tl_entity_named(world, edit->name))
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "a spawned entity has its name");
    if (r->staying >= world->limits.entities)
        return tl_fail(err, TL_ERR_LIMIT, "a room holds at most %u entities (--max-entities)",
                       world->limits.entities);

    tl_checker checker = tl_checker_for(world, NULL);
    tl_entity_desc_options fitting = {edit->name, tl_inherited_from(parent, true),
                                      .has_children = true};
    tl_entity_desc outfit;
    if (!tl_entity_desc_make(world, &checker, &edit->after, fitting, &outfit))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    self->entity = tl_entity_create(world, edit->name);
    tl_set_parent(world, self->entity, parent);
    tl_entity_init(world, self->entity, &outfit, true);
    tl_motion_of(world, self->entity)->moved_tick = world->tick;
    self->added = true;
    r->staying++;
    return TL_OK;
}

/* One entity at a time, for its descendants may have patches of their own. */
static tl_status wear(recasting *r, tl_casting *self, const tl_casting *parent, tl_value patch,
                      tl_error *err)
{
    tl_world *world = r->world;
    tl_entity_change change = {world,
                               self->entity,
                               parent ? parent->entity : NULL,
                               patch,
                               tl_patch_effects_of(&patch),
                               .tree = {&self->entity, 1, 1},
                               .literal = true};
    if (parent && parent->change && parent->change->effects.descendants) {
        change.effects.descendants = true;
        change.effects.shapes |= parent->change->effects.shapes;
        change.effects.collider_filters |= parent->change->effects.collider_filters;
    }
    change.effects.shapes |= r->revision->upended;
    if (patch.size == 0 && !change.effects.descendants && !change.effects.shapes)
        return TL_OK;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_status status = tl_entity_change_prepare(&change, err);
    if (status == TL_OK)
        tl_entity_change_apply(&change, 0);
    tl_arena_rewind(world->scratch, mark);
    if (status == TL_OK)
        self->change =
            memcpy(tl_arena_alloc(world->scratch, sizeof change), &change, sizeof change);
    return status;
}

static void visit(recasting *r, tl_casting *self);

/* Both return it with its own reload done. */
static const tl_casting *parent_in_file(recasting *r, const tl_casting *self)
{
    if (self->edit->parent == TL_NO_PARENT)
        return NULL;
    visit(r, &r->cast.items[self->edit->parent]);
    return &r->cast.items[self->edit->parent];
}

static const tl_casting *parent_in_play(recasting *r, const tl_casting *self)
{
    const tl_entity *parent = tl_parent_of(self->entity);
    if (!parent)
        return NULL;
    visit(r, &r->cast.items[r->by_slot[parent->slot]]);
    return &r->cast.items[r->by_slot[parent->slot]];
}

static tl_status may_adopt(tl_world *world, tl_entity *parent, tl_entity *child, tl_error *err)
{
    if (!parent)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "its new parent has been despawned");
    if (tl_depends_on(world, parent, child))
        return tl_fail(err, TL_ERR_BAD_VALUE, "its new parent is under it");
    return tl_check_depth(world, child, parent, err);
}

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up up)
{
    tl_pose pose = tl_pose_in_keys(arena, keys, up);
    return tl_flatten_keys(arena, keys, &pose);
}

/* Only the results outlast the call, since a reload may edit every entity. */
static tl_value plan_edit(recasting *r, tl_casting *self)
{
    tl_world *world = r->world;
    tl_arena *arena = world->scratch;
    tl_arena_mark mark = tl_arena_save(arena);
    const tl_edit *edit = self->edit;
    const tl_entity *entity = self->entity;
    tl_value before = tl_flatten_file_keys(arena, &edit->before, r->revision->old_up);
    tl_value after = tl_flatten_file_keys(arena, &edit->after, world->settings.up);
    tl_value overrides = tl_overrides_of(world, entity, &before);
    bool is_taken =
        tl_note_reparenting(arena, entity, tl_as_text(tl_get(&edit->before, "parent")), &overrides);
    tl_rebase plan = tl_plan_rebase(world, entity, &after, &overrides, TL_EDITS_WIN);

    /* A key that a player has picked up stays with that player, wherever the file now puts it. */
    const char *parent = tl_as_text(tl_get(&edit->after, "parent"));
    if (!is_taken && !tl_has_parent_named(entity, parent))
        plan.patch = tl_patch_with_parent(world, entity, &plan.patch, parent);
    tl_hidden_set(world, self->entity, TL_HIDDEN_OVERRIDES, &plan.hidden);
    self->vars = *tl_event_copy_value(world, &plan.vars);
    tl_value patch = *tl_event_copy_value(world, &plan.patch);
    tl_arena_rewind(world->scratch, mark);
    return patch;
}

static tl_status amend(recasting *r, tl_casting *self, tl_error *err)
{
    tl_value patch = tl_map();
    if (self->edit && self->edit->after.kind) {
        patch = plan_edit(r, self);
        self->entity->keys_changed = self->entity->state_changed = true;
    }
    if (!self->edit || !tl_get(&patch, "parent"))
        return wear(r, self, parent_in_play(r, self), patch, err);
    const tl_casting *parent = parent_in_file(r, self);
    tl_status status = parent ? may_adopt(r->world, parent->entity, self->entity, err) : TL_OK;
    return status == TL_OK ? wear(r, self, parent, patch, err) : status;
}

static void leave_as_it_is(recasting *r, tl_casting *self)
{
    tl_entities tree = tl_with_descendants(r->world, self->entity);
    TL_EACH (entity, tree)
        (*entity)->keys_changed = (*entity)->state_changed = true;
    wear(r, self, parent_in_play(r, self), tl_map(), NULL);
}

static void visit(recasting *r, tl_casting *self)
{
    if (self->visited)
        return;
    self->visited = true;
    tl_error why;
    tl_status status = TL_OK;
    if (self->entity && !self->entity->despawned) {
        status = amend(r, self, &why);
        if (status != TL_OK)
            leave_as_it_is(r, self);
    } else if (self->edit && self->edit->after.kind && !self->edit->before.kind) {
        const tl_casting *parent = parent_in_file(r, self);
        tl_arena_mark mark = tl_arena_save(r->world->scratch);
        if (tl_may_return(r->world, self->edit, !parent || parent->entity))
            status = make(r, self, parent ? parent->entity : NULL, &why);
        tl_arena_rewind(r->world->scratch, mark);
    }
    if (self->removed && self->entity && tl_parent_of(self->entity))
        self->goes_with_parent = parent_in_play(r, self)->removed;
    if (status != TL_OK && !self->removed)
        self->trouble = tl_event_copy_text(r->world, why.message);
}

/* What the old file made and the new one does not becomes as if it had been spawned. */
static void renumber(tl_world *world, tl_cast cast)
{
    tl_entity_store *population = &world->entities;
    population->last_serial = population->last_file_serial = 0;
    TL_EACH (casting, cast) {
        population->last_serial++;
        population->last_file_serial += casting->edit != NULL;
        tl_entity *entity = casting->entity ? casting->entity : casting->ghost;
        if (!entity)
            continue;
        entity->serial = population->last_serial;
        if (!casting->edit || casting->ghost)
            entity->keys_changed = entity->state_changed = true;
    }
}

static void list_the_missing(tl_world *world, tl_cast cast)
{
    tl_entity_store *population = &world->entities;
    while (population->despawned_file_entities.count > 0)
        tl_atom_release(
            &world->atoms,
            population->despawned_file_entities.items[--population->despawned_file_entities.count]);
    TL_EACH (casting, cast) {
        if (casting->entity)
            continue;
        const char *name = tl_atom_acquire(&world->atoms, casting->edit->name);
        TL_APPEND(&world->heap, population->despawned_file_entities) = name;
    }
}

/* The file's children come first and in its order, and then those that were adopted in play. */
static void line_up_children(tl_cast cast)
{
    for (uint32_t i = cast.count; i-- > 0;) {
        const tl_casting *casting = &cast.items[i];
        tl_entity *parent = casting->entity ? tl_parent_of(casting->entity) : NULL;
        if (!parent || !casting->edit || casting->edit->parent == TL_NO_PARENT ||
            cast.items[casting->edit->parent].entity != parent)
            continue;
        tl_list_remove(&parent->hierarchy->children, &casting->entity->hierarchy->as_child);
        tl_list_insert_after(&parent->hierarchy->children, NULL,
                             &casting->entity->hierarchy->as_child);
    }
}

tl_cast tl_recast(tl_world *world, const tl_revision *revision, tl_entities everyone)
{
    recasting r = {world, .revision = revision};
    match(&r, everyone);
    TL_EACH (casting, r.cast)
        visit(&r, casting);
    renumber(world, r.cast);
    list_the_missing(world, r.cast);
    line_up_children(r.cast);
    return r.cast;
}
