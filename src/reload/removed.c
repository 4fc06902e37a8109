/* The entities that a reload takes out of the file, and those that it brings back. */
#include "reload/reload.h"

typedef struct removal {
    tl_world *world;
    tl_definitions old; /* of all that are removed */
} removal;

static tl_definition definition_in(tl_world *world, const char *name, const tl_value *keys,
                                   tl_up up)
{
    return (tl_definition){name, tl_as_text(tl_get(keys, "parent")),
                           tl_flatten_file_keys(world->scratch, keys, up)};
}

static void add_record(tl_world *world, const char *name, tl_parts parts)
{
    tl_absent_list *all = &world->absences.entities;
    tl_absent *record = tl_absent_create(world, name, NULL);
    tl_parts_store(world, record, parts);
    tl_absent_add(world, record);
    if (all->count <= world->limits.entities)
        return;
    tl_absent *oldest = TL_CONTAINER_OF(all->in_order.first, tl_absent, in_order);
    tl_error report;
    tl_fail(&report, TL_ERR_LIMIT,
            "a room keeps the state of at most %u removed entities (--max-entities), so that of %s "
            "is dropped",
            world->limits.entities, tl_quote(oldest->name).text);
    tl_report_reaction_error(world, &(tl_reaction_context){0}, TL_ERR_LIMIT, report.message);
    tl_absent_discard(world, oldest);
}

/* Even one that play has not touched gets a record, which keeps players from taking its name. */
static void keep_state(const removal *job, tl_entity *entity)
{
    tl_world *world = job->world;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_parts parts = {0};
    tl_capture(world, entity, &job->old, &job->old, &parts);
    tl_absent_discard(world, tl_absent_named(&world->absences.entities, entity->name));
    add_record(world, entity->name, parts);
    tl_arena_rewind(world->scratch, mark);
}

/* They stay in the game, where they are. */
static void release_players(tl_world *world, tl_entity *top)
{
    const tl_member no_parent[] = {{tl_text("parent"), tl_null()}};
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree) {
        tl_resolved_command order = {{TL_OP_CONFIGURE, .keys = {TL_MAP, 1, .members = no_parent}},
                                     .entity = *entity};
        if (tl_player_of(*entity))
            tl_do_configure(world, &order, NULL);
    }
}

static bool is_under_player(const tl_entity *entity, const tl_entity *top)
{
    while (entity != top && !tl_player_of(entity))
        entity = tl_parent_of(entity);
    return entity != top;
}

static void take_out(const removal *job, tl_entity *top)
{
    tl_world *world = job->world;
    if (!top->despawning)
        release_players(world, top);
    if (!top->despawning)
        tl_begin_leaving(world, top, TL_REASON_DESPAWNED);
    if (top->despawning)
        return;
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree) {
        const tl_definition *old = tl_definition_named(&job->old, (*entity)->name);
        if (old && !is_under_player(*entity, top))
            keep_state(job, *entity);
    }
    tl_despawn(world, top, TL_REASON_DESPAWNED);
}

void tl_take_out_removed(tl_world *world, const tl_revision *revision, tl_cast cast)
{
    if (revision->removals.count == 0)
        return;
    removal job = {.world = world};
    tl_name_table present = {.arena = world->scratch};
    TL_EACH (casting, cast)
        if (casting->removed)
            tl_name_table_add(&present, casting->entity->name, strlen(casting->entity->name), 0);
    TL_EACH (edit, revision->removals)
        if (tl_name_table_find(&present, edit->name, strlen(edit->name)) != TL_NO_NAME)
            tl_definitions_add(world, &job.old,
                               definition_in(world, edit->name, &edit->before, revision->old_up));

    TL_EACH (casting, cast)
        if (casting->removed && !casting->goes_with_parent)
            take_out(&job, casting->entity);
    /* In case a reaction has taken one from its parent. */
    TL_EACH (casting, cast)
        if (casting->removed)
            take_out(&job, casting->entity);

    /* The others were despawned in play, and must stay so if their names return. */
    TL_EACH (edit, revision->removals) {
        if (tl_absent_named(&world->absences.entities, edit->name))
            continue;
        tl_parts parts = {0};
        tl_capture_despawned(world, edit->name, &parts);
        add_record(world, edit->name, parts);
    }
}

/* It was under a player who has left since, and so comes back with that player. */
static void give_to_holder(tl_world *world, const tl_edit *edit, tl_absent *record,
                           tl_absent *holder)
{
    tl_arena *arena = world->scratch;
    tl_parts own = tl_parts_of(world, record), all = tl_parts_of(world, holder);
    tl_value defined = tl_flatten_file_keys(arena, &edit->after, world->settings.up),
             none = tl_map();
    tl_value keys = tl_apply_overrides(arena, &defined, &own.items[0].overrides, TL_EDITS_WIN);
    own.items[0].overrides = tl_overrides_between(arena, &none, &keys);
    own.items[0].spawned = true;
    TL_EACH (part, own)
        TL_APPEND_IN(arena, all) = *part;
    tl_parts_store(world, record, (tl_parts){0});
    tl_parts_store(world, holder, all);
    TL_EACH (timer, record->deferred)
        TL_APPEND(&world->heap, holder->deferred) = *timer;
    record->deferred.count = 0;
}

bool tl_may_return(tl_world *world, const tl_edit *edit, bool has_parent)
{
    tl_absent *record = tl_absent_named(&world->absences.entities, edit->name);
    if (!record)
        return has_parent;
    tl_part top = tl_parts_of(world, record).items[0];
    tl_absent *holder = top.reparented && top.parent ? tl_record_named(world, top.parent) : NULL;
    bool is_carried_off = holder && holder->account;
    if (is_carried_off)
        give_to_holder(world, edit, record, holder);
    if (!top.despawned && !is_carried_off && (has_parent || top.reparented))
        return true;
    tl_absent_discard(world, record);
    return false;
}

void tl_bring_back(tl_world *world, tl_casting *casting)
{
    const tl_edit *edit = casting->edit;
    tl_absent *record = tl_absent_named(&world->absences.entities, edit->name);
    if (!record)
        return;
    tl_definitions definitions = {0};
    tl_definitions_add(world, &definitions,
                       definition_in(world, edit->name, &edit->after, world->settings.up));
    tl_absent_remove(world, record);
    tl_restore_parts(world, casting->entity, &definitions, record, &casting->restored);
    casting->deferred = tl_take_deferred(world, &record);
    tl_absent_destroy(world, record); /* with any descendant that has found no room */
}
