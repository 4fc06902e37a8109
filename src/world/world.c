/* The public interface, and the tick. */
#include "commands/order.h"
#include "state/state.h"

tl_status tl_guard(tl_world *world, tl_work *work, void *job, tl_error *err)
{
    jmp_buf escape, *outer = world->heap.escape;
    if (!world->heap.spent) {
        if (setjmp(escape) == 0) {
            world->heap.escape = &escape;
            tl_arena_mark mark =
                world->scratch ? tl_arena_save(world->scratch) : (tl_arena_mark){0};
            bool had_scratch = world->scratch;
            tl_status status = work(world, job, err);
            if (had_scratch)
                tl_arena_rewind(world->scratch, mark);
            world->heap.escape = outer;
            return status;
        }
    }
    world->heap.escape = outer;
    return tl_fail(err, TL_ERR_MEMORY, "memory ran out%s, and this world can only be destroyed",
                   world->budget.limit ? " (--max-room-mib)" : "");
}

static tl_status open_world(tl_world *world, void *job, tl_error *err)
{
    const tl_world_def *def = job;
    tl_status settled = tl_limits_settle(def->limits, &world->limits, err);
    if (settled != TL_OK)
        return settled;
    world->budget.limit = (size_t)world->limits.memory_mib << 20;
    world->heap.allocator = tl_budget_allocator(&world->budget);
    world->level = tl_arena_create(&world->tracked);
    world->scratch = tl_arena_create(&world->tracked);
    world->ledger->arena = tl_arena_create(&world->tracked);
    world->published->arena = tl_arena_create(&world->tracked);
    world->agenda = tl_heap_alloc(&world->heap, sizeof *world->agenda);
    tl_space_open(world, def->workers);
    tl_status status = tl_world_load(world, def->level, def->faults, err);
    return status == TL_OK && def->saved ? tl_restore(world, def->saved, err) : status;
}

tl_status tl_world_create(const tl_world_def *def, tl_world **out, tl_error *err)
{
    tl_world_def given = def ? *def : (tl_world_def){0};
    tl_world *world = *out = tl_resize(&given.allocator, NULL, sizeof *world);
    if (!world)
        return tl_fail(err, TL_ERR_MEMORY, "memory ran out");
    *world = (tl_world){.budget = {.source = given.allocator},
                        .tracked = tl_heap_allocator(&world->heap),
                        .atoms = {.heap = &world->heap},
                        .log = given.log,
                        .log_context = given.log_context,
                        .tick = 1,
                        .ledger = &world->ledgers[0],
                        .published = &world->ledgers[1]};
    tl_status status = tl_guard(world, open_world, &given, err);
    if (status != TL_OK) {
        tl_world_destroy(world);
        *out = NULL;
    }
    return status;
}

void tl_world_destroy(tl_world *world)
{
    if (!world)
        return;
    if (world->rules.script)
        tl_script_destroy(world->rules.script);
    tl_space_close(&world->space);
    tl_heap_free_all(&world->heap);
    tl_allocator allocator = world->budget.source;
    tl_resize(&allocator, world, 0);
}

static void enter_phase(tl_world *world, tl_phase phase, double time)
{
    world->phase = phase;
    world->instant = tl_instant(time);
    world->now = (tl_moment){time, time > 0 ? tl_order_after(TL_ROUND_DEPARTURES) : 0};
}

/* Commands have had their effect already, as they were submitted. */
static tl_status run_tick(tl_world *world, void *job, tl_error *err)
{
    (void)job, (void)err;

    tl_begin_tick(world);
    enter_phase(world, TL_PHASE_CONTACTS, 0);
    tl_plan_paths(world);
    tl_time_waits(world);
    tl_find_crossings(world); /* reads only, so the host's threads may share it */
    tl_apply_crossings(world);

    enter_phase(world, TL_PHASE_LATE, 1);
    tl_finish_dwells(world);
    tl_finish_holds(world);
    tl_run_timers(world);
    tl_keep_up_triggers(world);
    tl_evaluate_graphs(world);
    tl_look_again(world);
    tl_answer_closing(world);

    tl_finish_paths(world);
    tl_space_thaw(world);
    tl_ledger_close(world);
    world->tick++;

    enter_phase(world, TL_PHASE_COMMANDS, 0);
    world->stage = TL_STAGE_BARE;
    return TL_OK;
}

tl_status tl_world_step(tl_world *world)
{
    return tl_guard(world, run_tick, NULL, NULL);
}

typedef struct submission {
    const tl_value *command;
    const tl_sender *sender;
} submission;

static tl_status submit(tl_world *world, void *job, tl_error *err)
{
    const submission *s = job;
    tl_begin_tick(world);
    return tl_submit(world, s->command, s->sender ? s->sender : &(tl_sender){0}, err);
}

tl_status tl_world_submit(tl_world *world, const tl_value *command, const tl_sender *sender,
                          tl_error *err)
{
    tl_value nothing = tl_null();
    return tl_guard(world, submit, &(submission){command ? command : &nothing, sender}, err);
}

tl_entity_id tl_world_find(const tl_world *world, const char *name)
{
    return tl_id_of(world, name && !world->heap.spent ? tl_entity_named(world, name) : NULL);
}

const tl_event *tl_world_event(const tl_world *world, size_t index)
{
    bool exists = !world->heap.spent && index < world->published->entries.count;
    return exists ? &world->published->entries.items[index].event : NULL;
}

uint64_t tl_world_tick(const tl_world *world)
{
    return world->tick - 1;
}

double tl_world_tick_rate(const tl_world *world)
{
    return world->settings.tick_rate;
}
