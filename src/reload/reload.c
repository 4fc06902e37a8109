/* A reload from first to last. */
#include "reload/reload.h"

/* A deadline stays as far off in seconds. */
static uint64_t at_new_rate(const tl_world *world, uint64_t due, double old_rate)
{
    if (due <= world->tick)
        return due;
    return world->tick + tl_seconds_to_ticks(world, (double)(due - world->tick) / old_rate);
}

static bool carry_cooldown_over(tl_world *world, tl_part *part, const void *old_rate)
{
    part->ready_tick = at_new_rate(world, part->ready_tick, *(const double *)old_rate);
    return part->ready_tick > 0;
}

static void carry_deadlines_over(tl_world *world, tl_entities everyone, double old_rate)
{
    tl_timer_list timers = tl_timers_in_order(world);
    TL_EACH (timer, timers) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_timer copy = tl_timer_apart(world, *timer);
        copy.due_tick = at_new_rate(world, copy.due_tick, old_rate);
        tl_timer_add(world, copy);
        tl_timer_remove(world, *timer);
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        hold->end_tick = at_new_rate(world, hold->end_tick, old_rate);
    TL_EACH (entity, everyone) {
        tl_interactable *interactable = (tl_interactable *)(*entity)->components[TL_INTERACTABLE];
        if (interactable)
            interactable->ready_tick = at_new_rate(world, interactable->ready_tick, old_rate);
    }
    if (world->settings.tick_rate != old_rate)
        tl_parts_edit_all(world, carry_cooldown_over, &old_rate);
}

static void hide_gates(tl_world *world, tl_entity *entity)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value rows = tl_gates_as_rows(world, entity);
    bool altered = entity && entity->state_changed;
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &rows);
    if (entity)
        entity->state_changed = altered; /* most will be found again at once */
    tl_arena_rewind(world->scratch, mark);
}

static void find_gates(tl_world *world, tl_entity *entity)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value rows = tl_hidden_get(world, entity, TL_HIDDEN_GATES, world->scratch);
    tl_gates_from_rows(world, entity, &rows);
    tl_arena_rewind(world->scratch, mark);
}

static void unload_graphs(tl_world *world, tl_entities everyone)
{
    hide_gates(world, NULL);
    TL_EACH (entity, everyone)
        hide_gates(world, *entity);
    tl_graphs_unload(world, everyone);
}

static void swap_level(tl_world *world, const tl_revision *revision, tl_entities everyone)
{
    double old_rate = world->settings.tick_rate;
    unload_graphs(world, everyone);
    tl_players_keep_definitions(world, revision);
    TL_APPEND(&world->heap, world->events->dead_levels) = world->level_arena;
    world->level_arena = tl_arena_create(&world->heap_allocator);
    world->fingerprint = revision->to;
    tl_adopt_level_settings(world, &revision->level);
    if (revision->has_lua)
        tl_ensure_lua(world);
    carry_deadlines_over(world, everyone, old_rate);
    tl_idempotency_change_tick_rate(world, old_rate);
}

/* Graphs keep their members in order of creation, which is known only now. */
static void load_graphs(tl_world *world, const tl_revision *revision)
{
    tl_entities everyone = tl_all_entities(world);
    tl_graphs_load(world, &revision->level.graphs);
    find_gates(world, NULL);
    TL_EACH (entity, everyone) {
        tl_graphs_update_membership(world, *entity);
        find_gates(world, *entity);
    }
}

static tl_value flat_vars(tl_arena *arena, const tl_value *vars)
{
    tl_value keys = tl_map();
    tl_map_add(arena, &keys, "vars", *vars);
    return tl_flatten_keys(arena, &keys, NULL);
}

static void revise_room_vars(tl_world *world, const tl_revision *revision)
{
    tl_value before = flat_vars(world->scratch, &revision->old_vars);
    tl_value after = flat_vars(world->scratch, &revision->level.vars);
    tl_value overrides = tl_overrides_of(world, NULL, &before);
    tl_rebase plan = tl_plan_rebase(world, NULL, &after, &overrides, TL_EDITS_WIN);
    tl_hidden_set(world, NULL, TL_HIDDEN_OVERRIDES, &plan.hidden);
    tl_set_vars(world, NULL, &plan.vars);
}

static void report_trouble(tl_world *world, const tl_casting *casting)
{
    tl_error report;
    tl_fail(&report, TL_ERR_BAD_VALUE, "the reload has left %s %s: %s",
            tl_quote(casting->entity ? casting->entity->name : casting->edit->name).text,
            casting->entity ? "as it was" : "out", casting->trouble);
    tl_report_reaction_error(world, &(tl_reaction_context){0}, TL_ERR_BAD_VALUE, report.message);
}

/* None of these events has a reaction. */
static void announce(tl_world *world, const tl_casting *casting)
{
    if (casting->trouble)
        report_trouble(world, casting);
    if (casting->added)
        tl_emit_appearance(world, TL_EVENT_SPAWNED, casting->entity);
    if (casting->change && casting->change->patch.size > 0)
        tl_emit_appearance(world, TL_EVENT_CONFIGURED, casting->entity);
    tl_set_vars(world, casting->entity, &casting->vars);
    TL_EACH (restored, casting->restored)
        tl_announce_restored(world, restored, casting->entity);
}

static void take_consequences(tl_world *world, const tl_revision *revision, tl_cast cast)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    TL_EACH (casting, cast) {
        if (casting->change && !casting->entity->despawned)
            tl_entity_change_finish(casting->change);
        tl_arena_rewind(world->scratch, mark);
    }
    tl_players_take_prefabs(world);
    tl_take_out_removed(world, revision, cast);
    TL_EACH (casting, cast)
        tl_run_deferred(world, casting->deferred);
}

/* Even those of despawned entities, for a saved state is loaded over the whole level. */
static tl_status add_layers(tl_world *world, const tl_value *names, tl_error *err)
{
    uint32_t had = world->components.layers.count;
    for (uint32_t i = 0; i < names->size; i++) {
        if (tl_layer_index(world, names->items[i].text) < 0) {
            tl_layers_truncate(world, had);
            return tl_fail(err, TL_ERR_LIMIT,
                           "with the new ones the room would have over %u layers",
                           world->limits.layers);
        }
    }
    return TL_OK;
}

static tl_status reload(tl_world *world, void *job, tl_error *err)
{
    const tl_revision *revision = job;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_STATE_EDITED, err);
    if (status != TL_OK)
        return status;
    if (revision->from != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the revision is one of another world file");
    if ((status = add_layers(world, &revision->layers, err)) != TL_OK)
        return status;
    world->input_stage = TL_STAGE_STATE_EDITED;

    tl_entities everyone = tl_all_entities(world);
    swap_level(world, revision, everyone);
    tl_cast cast = tl_recast(world, revision, everyone);
    load_graphs(world, revision);
    TL_EACH (casting, cast)
        if (casting->added)
            tl_bring_back(world, casting);

    revise_room_vars(world, revision);
    TL_EACH (casting, cast)
        announce(world, casting);
    take_consequences(world, revision, cast);
    return TL_OK;
}

tl_status tl_world_reload(tl_world *world, const tl_revision *revision, tl_error *err)
{
    return tl_guarded_call(world, reload, (void *)revision, err);
}
