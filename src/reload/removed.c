/* The entities that a reload takes out of the file, and those that it brings back. */
#include "reload/reload.h"

#include "commands/order.h"

typedef struct removal {
    tl_world *world;
    tl_definitions old;   /* of all that are removed */
    tl_name_table wanted; /* the names that waiting commands are aimed at */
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
    tl_absent *oldest = TL_ITEM(all->in_order.first, tl_absent, in_order);
    tl_error report;
    tl_fail(&report, TL_ERR_LIMIT,
            "a room keeps the state of at most %u removed entities (--max-entities), so that of %s "
            "is dropped",
            world->limits.entities, tl_quote(oldest->name).text);
    tl_report(world, &(tl_cue){0}, TL_ERR_LIMIT, report.message);
    tl_absent_discard(world, oldest);
}

static bool is_as_defined(const tl_part *part)
{
    return !part->reparented && part->overrides.size == 0 && part->gates.size == 0 && !part->used &&
           !part->ready_tick && part->used_by.size == 0;
}

static void keep_state(const removal *job, tl_entity *entity)
{
    tl_world *world = job->world;
    bool is_awaited =
        entity->pins > 1 || tl_identity(entity) ||
        tl_name_table_find(&job->wanted, entity->name, strlen(entity->name)) != TL_NO_NAME;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_parts parts = {0};
    tl_capture(world, entity, &job->old, &job->old, &parts);
    if (is_awaited || parts.count > 1 || !is_as_defined(parts.items)) {
        tl_absent_discard(world, tl_absent_named(&world->absences.entities, entity->name));
        add_record(world, entity->name, parts);
    }
    tl_arena_rewind(world->scratch, mark);
}

static bool is_under_player(const tl_entity *entity, const tl_entity *top)
{
    while (entity != top && !tl_player_of(entity))
        entity = tl_parent_of(entity);
    return entity != top;
}

static void take_out(const removal *job, tl_entity *top, tl_name_table *kept)
{
    tl_world *world = job->world;
    if (!top->going)
        tl_begin_leaving(world, top, TL_REASON_DESPAWNED);
    if (top->going)
        return;
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (entity, tree) {
        const tl_definition *old = tl_definition_named(&job->old, (*entity)->name);
        if (old && !is_under_player(*entity, top)) {
            keep_state(job, *entity);
            tl_name_table_add(kept, old->name, strlen(old->name), 0);
        }
    }
    tl_despawn(world, top, TL_REASON_DESPAWNED);
}

void tl_take_out_removed(tl_world *world, const tl_revision *revision, tl_cast cast)
{
    if (revision->removals.count == 0)
        return;
    removal job = {world, .wanted.arena = world->scratch};
    tl_name_table present = {.arena = world->scratch}, kept = {.arena = world->scratch};
    TL_EACH (casting, cast)
        if (casting->removed)
            tl_name_table_add(&present, casting->entity->name, strlen(casting->entity->name), 0);
    TL_EACH (edit, revision->removals)
        if (tl_name_table_find(&present, edit->name, strlen(edit->name)) != TL_NO_NAME)
            tl_definitions_add(world, &job.old,
                               definition_in(world, edit->name, &edit->before, revision->old_up));
    TL_EACH (timer, world->rules.timers.queue) {
        const tl_action *action = (*timer)->action;
        const char *name = action ? tl_as_text(tl_get(&action->command, "entity")) : NULL;
        if (name)
            tl_name_table_add(&job.wanted, name, strlen(name), 0);
    }

    TL_EACH (casting, cast)
        if (casting->removed && !casting->goes_with_parent)
            take_out(&job, casting->entity, &kept);
    /* In case a reaction has taken one from its parent. */
    TL_EACH (casting, cast)
        if (casting->removed)
            take_out(&job, casting->entity, &kept);

    /* The others were despawned in play, and must stay so if their names return. */
    TL_EACH (edit, revision->removals) {
        if (tl_name_table_find(&kept, edit->name, strlen(edit->name)) != TL_NO_NAME ||
            tl_absent_named(&world->absences.entities, edit->name))
            continue;
        tl_parts parts = {0};
        tl_capture_despawned(world, edit->name, &parts);
        add_record(world, edit->name, parts);
    }
}

bool tl_stays_despawned(tl_world *world, const char *name)
{
    tl_absent *record = tl_absent_named(&world->absences.entities, name);
    tl_arena_mark mark = tl_arena_save(world->scratch);
    bool despawned = tl_lists_as_despawned(tl_parts_of(world, record), name);
    tl_arena_rewind(world->scratch, mark);
    if (despawned)
        tl_absent_discard(world, record);
    return despawned;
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
