/* The public calls that create a world, destroy it and submit commands to it. */
#include "absent/absent.h"
#include "state/state.h"

static bool discard_absent_player(tl_world *world, const char *name)
{
    tl_absent_record *record = tl_absent_named(&world->absences.players, name);
    tl_absent_discard(world, record);
    return record;
}

static const tl_world_callbacks callbacks = {.execute = tl_execute_from_reaction,
                                             .forget = tl_do_forget,
                                             .defer_if_absent = tl_defer_if_absent,
                                             .discard_absent_player = discard_absent_player,
                                             .entity_spawned = tl_player_respawned,
                                             .player_leave = tl_player_leave,
                                             .player_despawned = tl_player_despawned};

static tl_status init_world(tl_world *world, void *job, tl_error *err)
{
    const tl_world_def *def = job;
    tl_status limits_status = tl_limits_resolve(def->limits, &world->limits, err);
    if (limits_status != TL_OK)
        return limits_status;
    world->budget.limit = (size_t)world->limits.memory_mib << 20;
    world->heap.allocator = tl_memory_budget_allocator(&world->budget);
    world->level_arena = tl_arena_create(&world->heap_allocator);
    world->scratch = tl_arena_create(&world->heap_allocator);
    world->events->arena = tl_arena_create(&world->heap_allocator);
    world->published->arena = tl_arena_create(&world->heap_allocator);
    world->deferred = tl_heap_alloc(&world->heap, sizeof *world->deferred);
    tl_space_init(world, def->workers);
    world->fingerprint = tl_level_fingerprint(def->level);
    tl_status status = tl_world_load(world, def->level, def->faults, err);
    return status == TL_OK && def->saved ? tl_state_load(world, def->saved, err) : status;
}

tl_status tl_world_create(const tl_world_def *def, tl_world **out, tl_error *err)
{
    tl_world_def given = def ? *def : (tl_world_def){0};
    tl_world *world = *out = tl_resize(&given.allocator, NULL, sizeof *world);
    if (!world)
        return tl_fail(err, TL_ERR_MEMORY, "memory ran out");
    *world = (tl_world){.budget = {.source = given.allocator},
                        .heap_allocator = tl_heap_allocator(&world->heap),
                        .atoms = {.heap = &world->heap},
                        .log = given.log,
                        .log_context = given.log_context,
                        .callbacks = &callbacks,
                        .tick = 1,
                        .events = &world->event_buffers[0],
                        .published = &world->event_buffers[1]};
    tl_status status = tl_guarded_call(world, init_world, &given, err);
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
    tl_space_destroy(&world->space);
    tl_heap_free_all(&world->heap);
    tl_allocator allocator = world->budget.source;
    tl_resize(&allocator, world, 0);
}

typedef struct submission {
    const tl_value *command;
    const tl_sender *sender;
} submission;

static tl_status submit(tl_world *world, void *job, tl_error *err)
{
    const submission *s = job;
    tl_begin_tick(world);
    return tl_execute_submitted(world, s->command, s->sender ? s->sender : &(tl_sender){0}, err);
}

tl_status tl_world_submit(tl_world *world, const tl_value *command, const tl_sender *sender,
                          tl_error *err)
{
    tl_value nothing = tl_null();
    return tl_guarded_call(world, submit, &(submission){command ? command : &nothing, sender}, err);
}

typedef struct command_check {
    tl_checker checker;
    const tl_value *value;
    bool from_player;
    tl_command *out;
} command_check;

static tl_status check_command(tl_world *world, void *job, tl_error *err)
{
    (void)world;
    command_check *check = job;
    if (tl_command_read(&check->checker, check->value, check->from_player, check->out))
        return TL_OK;
    return tl_fail(err, check->checker.status, "%s", check->checker.error.message);
}

tl_status tl_world_check_command(tl_world *world, const tl_value *value, const tl_sender *sender,
                                 tl_arena *arena, tl_command *out, tl_error *err)
{
    command_check check = {tl_checker_for(world, NULL), value, sender->player, out};
    check.checker.arena = arena;
    out->ref = NULL;
    /* Compiling the command's Lua may run out of memory. */
    return tl_guarded_call(world, check_command, &check, err);
}

typedef struct checked_submission {
    const tl_command *command;
    const tl_sender *sender;
} checked_submission;

static tl_status submit_checked(tl_world *world, void *job, tl_error *err)
{
    const checked_submission *checked = job;
    tl_begin_tick(world);
    return tl_execute_checked(world, checked->command, checked->sender, err);
}

void tl_world_submit_checked(tl_world *world, const tl_command *command, const tl_sender *sender)
{
    tl_guarded_call(world, submit_checked, &(checked_submission){command, sender}, NULL);
}
