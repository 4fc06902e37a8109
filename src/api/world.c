/* The public calls that create a world, destroy it and submit commands to it. */
#include "api/template.h"

static bool discard_absent_player(tl_world *world, const char *name)
{
    tl_absent_record *record = tl_absent_named(&world->absences.players, name);
    tl_absent_discard(world, record);
    return record;
}

/* The first tick tests what each entity overlaps, and a template has done that for its own. */
static void entity_copied(tl_world *world, tl_entity *entity)
{
    if (world->tick > 1 || world->phase != TL_PHASE_COMMANDS ||
        !tl_motion_of(world, entity)->volumes)
        return;
    entity->needs_overlap_test = true;
    tl_space_retest(world, entity);
}

static const tl_world_callbacks callbacks = {.execute = tl_execute_from_reaction,
                                             .forget = tl_do_forget,
                                             .kick = tl_do_kick,
                                             .pending_kick_of = tl_pending_kick_of,
                                             .bind_to_account = tl_bind_to_account,
                                             .defer_if_absent = tl_defer_if_absent,
                                             .discard_absent_player = discard_absent_player,
                                             .entity_copied = entity_copied,
                                             .entity_spawned = tl_player_respawned,
                                             .player_leave = tl_player_leave,
                                             .player_despawned = tl_player_despawned};

typedef struct creation {
    tl_world_def def;
    tl_level *unshared;
} creation;

static tl_status load_level(tl_world *world, const creation *given, tl_error *err)
{
    const tl_world_def *def = &given->def;
    if (def->world_template)
        return tl_world_load_template(world, def->world_template, err);
    world->fingerprint = tl_level_fingerprint(def->level);
    return tl_world_load(world, def->level, def->faults, given->unshared, err);
}

static tl_status init_world(tl_world *world, void *job, tl_error *err)
{
    const tl_world_def *def = &((const creation *)job)->def;
    tl_status status = tl_limits_resolve(def->limits, &world->limits, err);
    if (status != TL_OK)
        return status;
    world->budget.limit = (size_t)world->limits.memory_mib << 20;
    world->heap.allocator = tl_memory_budget_allocator(&world->budget);
    world->level_arena = tl_arena_create(&world->heap_allocator);
    world->scratch = tl_arena_create(&world->heap_allocator);
    world->events->arena = tl_arena_create(&world->heap_allocator);
    world->published->arena = tl_arena_create(&world->heap_allocator);
    world->deferred = tl_heap_alloc(&world->heap, sizeof *world->deferred);
    tl_space_init(world, def->workers);
    status = load_level(world, job, err);
    return status == TL_OK && def->saved ? tl_state_load(world, def->saved, err) : status;
}

tl_status tl_world_create_source(const tl_world_def *def, tl_level *unshared, tl_world **out,
                                 tl_error *err)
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
                        .host_checks_speed = given.host_checks_speed,
                        .tick = 1,
                        .events = &world->event_buffers[0],
                        .published = &world->event_buffers[1]};
    tl_status status = tl_guarded_call(world, init_world, &(creation){given, unshared}, err);
    if (status != TL_OK) {
        tl_world_destroy(world);
        *out = NULL;
    }
    return status;
}

tl_status tl_world_create(const tl_world_def *def, tl_world **out, tl_error *err)
{
    return tl_world_create_source(def, NULL, out, err);
}

void tl_world_destroy(tl_world *world)
{
    if (!world)
        return;
    tl_script_destroy(world->rules.script);
    tl_space_destroy(&world->space);
    tl_heap_free_all(&world->heap);
    tl_world_template_destroy(world->world_template);
    tl_allocator allocator = world->budget.source;
    tl_resize(&allocator, world, 0);
}

typedef struct submission {
    const tl_sender *sender;
    tl_command *command;
    const tl_value *value; /* `value` and `arena` are needed only to check the command */
    tl_arena *arena;
} submission;

static tl_status check(tl_world *world, void *job, tl_error *err)
{
    const submission *given = job;
    tl_checker checker = tl_checker_for(world, NULL);
    checker.arena = given->arena;
    if (tl_command_read(&checker, given->value, given->sender->player, given->command))
        return TL_OK;
    return tl_fail(err, checker.status, "%s", checker.error.message);
}

static tl_status execute(tl_world *world, void *job, tl_error *err)
{
    const submission *given = job;
    tl_begin_tick(world);
    return tl_execute_checked(world, given->command, given->sender, err);
}

tl_status tl_world_check_command(tl_world *world, const tl_value *value, const tl_sender *sender,
                                 tl_arena *arena, tl_command *out, tl_error *err)
{
    out->ref = NULL;
    /* Compiling the command's Lua may run out of memory. */
    return tl_guarded_call(world, check, &(submission){sender, out, value, arena}, err);
}

void tl_world_submit_checked(tl_world *world, const tl_command *command, const tl_sender *sender)
{
    tl_guarded_call(world, execute, &(submission){sender, .command = (tl_command *)command}, NULL);
}

static tl_status check_and_execute(tl_world *world, void *job, tl_error *err)
{
    const submission *given = job;
    tl_error cause;
    tl_begin_tick(world);
    tl_status status = check(world, job, &cause);
    if (status == TL_OK)
        return execute(world, job, err);
    tl_reply_error(world, (tl_reply_target){given->sender->id, given->command->ref}, status,
                   cause.message);
    return tl_fail(err, status, "%s", cause.message);
}

tl_status tl_world_submit(tl_world *world, const tl_value *command, const tl_sender *sender,
                          tl_error *err)
{
    tl_command fields;
    submission given = {sender ? sender : &(tl_sender){0}, &fields,
                        command ? command : &(tl_value){0}, world->scratch};
    return tl_guarded_call(world, check_and_execute, &given, err);
}
