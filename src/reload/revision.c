/* Compares two world files to make a tl_revision. */
#include "reload/reload.h"

/* Returns an entity's keys, with the parent and shape that its place in the file implies. */
static tl_value effective_keys(tl_arena *arena, tl_blueprints all, const tl_blueprint *blueprint)
{
    tl_value given = tl_blueprint_keys_with_shape(arena, blueprint, false), keys = tl_map();
    EACH_MEMBER (member, &given)
        if (!tl_is_one_of(member->key.text, "name", "parent", "children"))
            tl_map_add(arena, &keys, member->key.text, member->value);
    if (blueprint->parent != TL_NO_PARENT)
        tl_map_add(arena, &keys, "parent", tl_text(all.items[blueprint->parent].name));
    return keys;
}

static void list_edits(tl_revision *self, tl_arena *scratch, tl_blueprints old, tl_blueprints new)
{
    tl_name_table indexes = {.arena = scratch};
    for (uint32_t i = 0; i < old.count; i++)
        tl_name_table_add(&indexes, old.items[i].name, strlen(old.items[i].name), i);
    self->edits.items = tl_arena_alloc(self->arena, (new.count + 1) * sizeof(tl_entity_edit));

    for (uint32_t i = 0; i < new.count && self->edits.items; i++) {
        const tl_blueprint *blueprint = &new.items[i];
        size_t length = strlen(blueprint->name);
        tl_entity_edit edit = {tl_arena_text(self->arena, blueprint->name, length),
                               .parent = blueprint->parent};
        tl_arena_mark mark = tl_arena_save(scratch);
        uint32_t index = tl_name_table_find(&indexes, blueprint->name, length);
        tl_value after = effective_keys(scratch, new, blueprint);
        tl_value before = index == TL_NAME_NOT_FOUND
                              ? tl_null()
                              : effective_keys(scratch, old, &old.items[index]);
        bool differs =
            !tl_packed_keys_equal(tl_pack_key(scratch, &before), tl_pack_key(scratch, &after));
        self->counts.added += index == TL_NAME_NOT_FOUND;
        self->counts.changed += index != TL_NAME_NOT_FOUND && differs;
        if (self->up_changed || differs) {
            edit.before = tl_value_copy(self->arena, &before);
            edit.after = tl_value_copy(self->arena, &after);
        }
        tl_arena_rewind(scratch, mark);
        self->edits.items[self->edits.count++] = edit;
    }
}

static void list_removals(tl_revision *self, tl_arena *scratch, tl_blueprints old,
                          tl_blueprints new)
{
    tl_name_table new_names = {.arena = scratch};
    TL_EACH (blueprint, new)
        tl_name_table_add(&new_names, blueprint->name, strlen(blueprint->name), 0);
    self->counts.removed = old.count + self->counts.added - new.count;
    self->removals.items =
        tl_arena_alloc(self->arena, (self->counts.removed + 1) * sizeof(tl_entity_edit));

    for (uint32_t i = 0; i < old.count && !tl_arena_failed(self->arena); i++) {
        const char *name = old.items[i].name;
        if (tl_name_table_find(&new_names, name, strlen(name)) != TL_NAME_NOT_FOUND)
            continue;
        tl_arena_mark mark = tl_arena_save(scratch);
        tl_value keys = effective_keys(scratch, old, &old.items[i]);
        self->removals.items[self->removals.count++] = (tl_entity_edit){
            tl_arena_strdup(self->arena, name), .before = tl_value_copy(self->arena, &keys)};
        tl_arena_rewind(scratch, mark);
    }
}

typedef struct compare_args {
    const tl_revision_def *def;
    tl_revision *revision;
} compare_args;

static tl_status read_level(tl_world *trial, const tl_value *document, tl_level *out, tl_error *err)
{
    tl_checker checker = {.arena = trial->scratch, .limits = &tl_highest_limits};
    if (tl_level_read(&checker, document ? document : &(tl_value){.kind = TL_MAP}, out))
        return TL_OK;
    return tl_fail(err, checker.status, "%s", checker.error.message);
}

static tl_status compare(tl_world *trial, void *context, tl_error *err)
{
    const compare_args *args = context;
    tl_revision *self = args->revision;
    tl_level before, after;
    tl_status status = read_level(trial, args->def->before, &before, err);
    if (status != TL_OK || (status = read_level(trial, args->def->after, &after, err)) != TL_OK)
        return status;

    self->old_fingerprint = tl_level_fingerprint(args->def->before);
    self->new_fingerprint = trial->fingerprint;
    self->has_lua = trial->rules.script;
    self->old_up = before.settings.up;
    self->up_changed = before.settings.up != after.settings.up;
    self->old_vars = tl_value_copy(self->arena, &before.vars);
    self->level = (tl_level){.settings_keys = tl_value_copy(self->arena, &after.settings_keys),
                             .vars = tl_value_copy(self->arena, &after.vars),
                             .prefabs = tl_value_copy(self->arena, &after.prefabs),
                             .graphs = tl_value_copy(self->arena, &after.graphs)};
    self->layers = tl_list();
    TL_EACH (name, trial->components.layers)
        tl_list_add(self->arena, &self->layers, tl_text(tl_arena_strdup(self->arena, *name)));
    bool *public_in_file = tl_arena_alloc(self->arena, after.entities.count + 1);
    if (public_in_file)
        self->public_in_file =
            memcpy(public_in_file, trial->entities.public_in_file, after.entities.count);
    list_edits(self, trial->scratch, before.entities, after.entities);
    if (!tl_arena_failed(self->arena))
        list_removals(self, trial->scratch, before.entities, after.entities);
    return tl_arena_failed(self->arena) ? tl_fail(err, TL_ERR_MEMORY, "memory ran out") : TL_OK;
}

tl_status tl_revision_create(const tl_revision_def *def, tl_revision **out, tl_error *err)
{
    *out = NULL;
    /* Create a trial world, since only that finds every error. The comparison uses its memory. */
    tl_world *trial;
    tl_status status = tl_world_create(&(tl_world_def){.level = def->after,
                                                       .faults = def->faults,
                                                       .allocator = def->allocator,
                                                       .limits = def->limits},
                                       &trial, err);
    if (status != TL_OK)
        return status;
    trial->budget.limit = SIZE_MAX; /* the limit is for a room, not for the comparison */

    tl_arena *arena = tl_arena_create(&def->allocator);
    tl_revision *self = arena ? tl_arena_alloc(arena, sizeof *self) : NULL;
    if (self) {
        *self = (tl_revision){.arena = arena};
        status = tl_guarded_call(trial, compare, &(compare_args){def, self}, err);
    } else {
        status = tl_fail(err, TL_ERR_MEMORY, "memory ran out");
    }
    tl_world_destroy(trial);
    if (status == TL_OK)
        *out = self;
    else
        tl_arena_destroy(arena);
    return status;
}

tl_revision_counts tl_revision_count(const tl_revision *revision)
{
    return revision->counts;
}

void tl_revision_destroy(tl_revision *revision)
{
    if (revision)
        tl_arena_destroy(revision->arena);
}
