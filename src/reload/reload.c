/* Runs a reload: swaps the level, updates the entities, emits events, then runs reactions. */
#include "reload/reload.h"

/* Converts a deadline to the new tick rate, keeping the time that is left in seconds. */
static uint64_t at_new_rate(const tl_world *world, uint64_t due, double old_rate)
{
    if (due <= world->tick)
        return due;
    return world->tick + tl_seconds_to_ticks(world, (double)(due - world->tick) / old_rate);
}

static bool rescale_cooldown(tl_world *world, tl_absent_entity *saved, const void *old_rate)
{
    saved->ready_tick = at_new_rate(world, saved->ready_tick, *(const double *)old_rate);
    return saved->ready_tick > 0;
}

static void rescale_deadlines(tl_world *world, tl_entities entities, double old_rate)
{
    tl_timer_list timers = tl_timers_in_order(world);
    TL_EACH (timer, timers) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_timer copy = tl_timer_owned_copy(world, *timer);
        copy.due_tick = at_new_rate(world, copy.due_tick, old_rate);
        tl_timer_add(world, copy);
        tl_timer_remove(world, *timer);
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        hold->end_tick = at_new_rate(world, hold->end_tick, old_rate);
    TL_EACH (entity, entities) {
        tl_interactable *interactable = tl_interactable_state(*entity);
        if (interactable)
            interactable->ready_tick = at_new_rate(world, interactable->ready_tick, old_rate);
    }
    if (world->settings.tick_rate != old_rate)
        tl_absent_edit_all(world, rescale_cooldown, &old_rate);
}

/* Gate states wait in hidden state while the graphs are rebuilt. A NULL entity is the room. */
static void stash_gates(tl_world *world, tl_entity *entity)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value rows = tl_gates_to_rows(world, entity);
    bool was_changed = entity && entity->state_changed;
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &rows);
    if (entity)
        entity->state_changed = was_changed; /* most gates are unstashed again at once */
    tl_arena_rewind(world->scratch, mark);
}

static void unstash_gates(tl_world *world, tl_entity *entity)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value rows = tl_hidden_get(world, entity, TL_HIDDEN_GATES, world->scratch);
    tl_gates_from_rows(world, entity, &rows);
    tl_arena_rewind(world->scratch, mark);
}

static void swap_level(tl_world *world, const tl_revision *revision, tl_entities entities)
{
    double old_rate = world->settings.tick_rate;
    stash_gates(world, NULL);
    TL_EACH (entity, entities)
        stash_gates(world, *entity);
    tl_graphs_unload(world, entities);
    tl_players_save_definitions(world, revision);
    TL_APPEND(&world->heap, world->events->dead_levels) = world->level_arena;
    world->level_arena = tl_arena_create(&world->heap_allocator);
    world->fingerprint = revision->new_fingerprint;
    tl_audience old_audience = world->settings.audience;
    uint32_t old_rewind = tl_max_rewind_ticks(world);
    if (revision->up_changed) /* a group keeps its rotation as a yaw about the old axis */
        TL_EACH (entity, entities)
            tl_group_dissolve(world, *entity);
    tl_adopt_level_settings(world, &revision->level);
    if (tl_max_rewind_ticks(world) != old_rewind)
        tl_pose_histories_restart(world);
    world->entities.public_in_file =
        memcpy(tl_arena_alloc(world->level_arena, revision->edits.count + 1),
               revision->public_in_file, revision->edits.count);
    world->change_log.has_new_level = true;
    if (world->settings.audience != old_audience)
        TL_EACH (entity, entities)
            tl_mark_focus_dirty_around(world, *entity);
    if (world->settings.tick_rate != old_rate || revision->up_changed)
        TL_EACH (entity, entities)
            tl_mover_interrupt(world, *entity);
    if (revision->has_lua)
        tl_ensure_lua(world);
    rescale_deadlines(world, entities, old_rate);
    tl_idempotency_change_tick_rate(world, old_rate);
}

/* Graphs list their members in creation order, so they load after entities are renumbered. */
static void load_graphs(tl_world *world, const tl_revision *revision)
{
    tl_entities entities = tl_all_entities(world);
    tl_graphs_load(world, &revision->level.graphs);
    unstash_gates(world, NULL);
    TL_EACH (entity, entities) {
        tl_graphs_update_membership(world, *entity);
        unstash_gates(world, *entity);
    }
}

static void update_room_vars(tl_world *world, const tl_revision *revision)
{
    tl_value before = tl_flatten_vars(world->scratch, &revision->old_vars);
    tl_value after = tl_flatten_vars(world->scratch, &revision->level.vars);
    tl_value overrides = tl_overrides_of(world, NULL, &before);
    tl_rebase plan = tl_plan_rebase(world, NULL, &after, &overrides, TL_EDITS_WIN);
    tl_hidden_set(world, NULL, TL_HIDDEN_OVERRIDES, &plan.hidden);
    tl_set_vars(world, NULL, &plan.vars);
}

/* These events set off no reactions. */
static void emit_events(tl_world *world, const tl_reload_item *item)
{
    if (item->error)
        tl_report_error(world, NULL, TL_ERR_BAD_VALUE, "the reload has left %s %s: %s",
                        tl_quote(item->entity ? item->entity->name : item->edit->name).text,
                        item->entity ? "as it was" : "out", item->error);
    if (item->added)
        tl_announce_appearance(world, TL_EVENT_SPAWNED, item->entity);
    if (item->change && item->change->patch.size > 0)
        tl_announce_appearance(world, TL_EVENT_CONFIGURED, item->entity);
    tl_set_vars(world, item->entity, &item->vars);
    TL_EACH (restored, item->restored)
        tl_emit_restored(world, restored, item->entity);
}

static void run_reactions(tl_world *world, const tl_revision *revision, tl_reload_list list)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    TL_EACH (item, list) {
        if (item->change && !item->entity->despawned)
            tl_entity_change_finish(item->change);
        tl_arena_rewind(world->scratch, mark);
    }
    tl_players_update_prefabs(world);
    tl_reload_remove_entities(world, revision, list);
    TL_EACH (item, list)
        tl_run_deferred(world, item->deferred);
}

/* Adds even the layers of despawned entities, because loading a save creates the whole level. */
static tl_status add_layers(tl_world *world, const tl_value *names, tl_error *err)
{
    uint32_t old_count = world->components.layers.count;
    EACH_ITEM (name, names) {
        if (tl_ensure_layer(world, name->text) < 0) {
            tl_layers_truncate(world, old_count);
            return tl_fail(err, TL_ERR_LIMIT,
                           "with the new ones the room would have over %u layers",
                           world->limits.layers);
        }
    }
    return TL_OK;
}

static tl_status reload(tl_world *world, void *context, tl_error *err)
{
    const tl_revision *revision = context;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    if (revision->old_fingerprint != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the revision is one of another world file");
    if ((status = add_layers(world, &revision->layers, err)) != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;

    tl_own_edited_entities(world, revision);
    tl_entities entities = tl_all_entities(world);
    swap_level(world, revision, entities);
    tl_reload_list list = tl_reload_entities(world, revision, entities);
    load_graphs(world, revision);
    TL_EACH (item, list)
        if (item->added)
            tl_reload_restore_entity(world, item);

    update_room_vars(world, revision);
    TL_EACH (item, list)
        emit_events(world, item);
    run_reactions(world, revision, list);
    return TL_OK;
}

tl_status tl_world_reload(tl_world *world, const tl_revision *revision, tl_error *err)
{
    tl_status status = tl_guarded_call(world, reload, (void *)revision, err);
    tl_arena_trim(world->scratch); /* it has listed every entity */
    return status;
}
