/* A reload from first to last. */
#include "reload/reload.h"

#include "commands/order.h"
#include "state/state.h"

/* A deadline stays as far off in seconds. */
static uint64_t at_new_rate(const tl_world *world, uint64_t due, double old_rate)
{
    if (due <= world->tick)
        return due;
    return world->tick + tl_ticks(world, (double)(due - world->tick) / old_rate);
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
}

static void swap_level(tl_world *world, const tl_revision *revision, tl_entities everyone)
{
    double old_rate = world->settings.tick_rate;
    tl_graphs_unload(world, everyone);
    TL_APPEND(&world->heap, world->ledger->dead_levels) = world->level;
    world->level = tl_arena_create(&world->tracked);
    world->fingerprint = revision->to;
    tl_take_on_level(world, &revision->level);
    if (revision->has_lua)
        tl_open_lua(world);
    carry_deadlines_over(world, everyone, old_rate);
    tl_receipts_change_rate(world, old_rate);
}

/* Graphs keep their members in order of creation, which is known only now. */
static void load_graphs(tl_world *world, const tl_revision *revision, tl_value gates)
{
    tl_entities everyone = tl_everyone(world);
    tl_graphs_load(world, &revision->level.graphs);
    TL_EACH (entity, everyone)
        tl_graphs_follow(world, *entity);
    tl_carry_gates_over(&(tl_archive){world, .arena = world->scratch}, &gates);
}

/* The file gives a var's first value. One that has changed in play is state, and stays. */
static void revise_var(tl_world *world, tl_entity *entity, const char *name, const tl_value *before,
                       const tl_value *after)
{
    const tl_value *now =
        tl_var_get(entity ? &tl_traits_of(world, entity)->vars : &world->vars, name);
    if (now && before ? !tl_value_equal(now, before) : now != before)
        return;
    tl_order order = {.command = {.op = TL_OP_SET, .name = name, .value = after}, .entity = entity};
    tl_error why;
    tl_status status = tl_do_set(world, &order, &why);
    if (status != TL_OK)
        tl_report(world, &(tl_cue){.self = entity}, status, why.message);
}

static void revise_vars(tl_world *world, tl_entity *entity, const tl_value *before,
                        const tl_value *after)
{
    for (uint32_t i = 0; before && i < before->size; i++)
        if (!tl_get(after, before->members[i].key.text))
            revise_var(world, entity, before->members[i].key.text, &before->members[i].value, NULL);
    for (uint32_t i = 0; after && i < after->size; i++) {
        const char *name = after->members[i].key.text;
        revise_var(world, entity, name, tl_get(before, name), &after->members[i].value);
    }
}

static void report_trouble(tl_world *world, const tl_casting *casting)
{
    tl_error report;
    tl_fail(&report, TL_ERR_BAD_VALUE, "the reload has left %s %s: %s",
            tl_quote(casting->entity ? casting->entity->name : casting->edit->name).text,
            casting->entity ? "as it was" : "out", casting->trouble);
    tl_report(world, &(tl_cue){0}, TL_ERR_BAD_VALUE, report.message);
}

/* None of these events has a reaction. */
static void announce(tl_world *world, const tl_casting *casting)
{
    const tl_edit *edit = casting->edit;
    if (casting->trouble)
        report_trouble(world, casting);
    if (casting->added)
        tl_announce_appearance(world, TL_EVENT_SPAWNED, casting->entity);
    if (casting->change && casting->change->patch.size > 0)
        tl_announce_appearance(world, TL_EVENT_CONFIGURED, casting->entity);
    if (casting->entity && edit && edit->before.kind)
        revise_vars(world, casting->entity, tl_get(&edit->before, "vars"),
                    tl_get(&edit->after, "vars"));
}

static void take_consequences(tl_world *world, tl_cast cast)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    TL_EACH (casting, cast) {
        if (casting->change && !casting->entity->gone)
            tl_change_conclude(casting->change);
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH (casting, cast) {
        if (casting->removed && !casting->goes_with_parent)
            tl_despawn(world, casting->entity, TL_REASON_DESPAWNED);
        tl_arena_rewind(world->scratch, mark);
    }
    /* In case a reaction has taken one from its parent. */
    TL_EACH (casting, cast)
        if (casting->removed)
            tl_despawn(world, casting->entity, TL_REASON_DESPAWNED);
}

/* Even those of despawned entities, for a saved state is loaded over the whole level. */
static tl_status add_layers(tl_world *world, const tl_value *names, tl_error *err)
{
    uint32_t had = world->specs.layers.count;
    for (uint32_t i = 0; i < names->size; i++) {
        if (tl_layer_index(world, names->items[i].text) < 0) {
            tl_layers_forget(world, had);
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
    tl_status status = tl_check_between_ticks(world, TL_STAGE_AMENDED, err);
    if (status != TL_OK)
        return status;
    if (revision->from != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the revision is one of another world file");
    if ((status = add_layers(world, &revision->layers, err)) != TL_OK)
        return status;
    world->stage = TL_STAGE_AMENDED;

    tl_entities everyone = tl_everyone(world);
    tl_value gates = tl_save_gates(&(tl_archive){world, .arena = world->scratch});
    swap_level(world, revision, everyone);
    tl_cast cast = tl_recast(world, revision, everyone);
    load_graphs(world, revision, gates);

    revise_vars(world, NULL, &revision->old_vars, &revision->level.vars);
    TL_EACH (casting, cast)
        announce(world, casting);
    take_consequences(world, cast);
    return TL_OK;
}

tl_status tl_world_reload(tl_world *world, const tl_revision *revision, tl_error *err)
{
    return tl_guard(world, reload, (void *)revision, err);
}
