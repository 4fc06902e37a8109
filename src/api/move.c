/* The public calls that move entities by id, one at a time or many at once. */
#include "commands/commands.h"

typedef struct move_request {
    tl_entity_id id;
    tl_vec3 pos;
    const double *yaw;
    bool by_player;
} move_request;

static bool is_in_range(tl_vec3 pos)
{
    return fabs(pos.x) <= TL_MAX_COORDINATE && fabs(pos.y) <= TL_MAX_COORDINATE &&
           fabs(pos.z) <= TL_MAX_COORDINATE;
}

static bool can_skip_player_checks(const tl_world *world)
{
    return world->host_checks_speed && world->space.solid_count == 0 && !world->settings.has_bounds;
}

static tl_status move_general(tl_world *world, void *job, tl_error *err)
{
    const move_request *request = job;
    tl_entity *entity = tl_entity_by_id(world, request->id);
    if (!entity || entity->name_released)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "no entity has this id");
    if (!is_in_range(request->pos))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "pos must be within %.0f m of the origin on each axis", TL_MAX_COORDINATE);
    if (request->yaw && !isfinite(*request->yaw))
        return tl_fail(err, TL_ERR_BAD_VALUE, "yaw must be a finite number");

    tl_quat rot =
        request->yaw ? tl_quat_from_yaw(*request->yaw, world->settings.up) : TL_QUAT_IDENTITY;
    tl_move move = {.pos = &request->pos, .rot = request->yaw ? &rot : NULL};
    if (request->by_player && (!can_skip_player_checks(world) || tl_must_wait_to_move(entity)))
        return tl_move_as_player(world, entity, move, world->host_checks_speed, err);
    if (request->by_player)
        move = tl_free_part_of_move(world, entity, move);
    tl_status status = tl_move_check(world, entity, move, err);
    if (status == TL_OK)
        tl_move_as_backend(world, entity, move);
    return status;
}

/* This is kept out of line, so that the linear fast path needs no stack frame. */
__attribute__((noinline)) static tl_status move_general_guarded(tl_world *world,
                                                                tl_entity_id entity, tl_vec3 pos,
                                                                const double *yaw, tl_error *err)
{
    return tl_guarded_call(world, move_general, &(move_request){entity, pos, .yaw = yaw}, err);
}

TL_ALWAYS_INLINE bool is_linear_move(const tl_entity_motion *motion, uint32_t generation,
                                     uint64_t tick, tl_vec3 pos, bool turns)
{
    return motion->generation == generation && tl_is_free_to_move(motion, tick, turns) &&
           is_in_range(pos);
}

static inline bool try_fast_path(tl_world *world, tl_entity_id entity, tl_vec3 pos)
{
    const tl_entity_store *all = &world->entities;
    if (entity.slot >= all->motions.count || world->heap.failed ||
        !is_linear_move(&all->motions.items[entity.slot], entity.generation, world->tick, pos,
                        false))
        return false;
    tl_move_linearly(world, entity.slot, pos, NULL);
    return true;
}

tl_status tl_world_move(tl_world *world, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                        tl_error *err)
{
    return !yaw && try_fast_path(world, entity, pos)
               ? TL_OK
               : move_general_guarded(world, entity, pos, yaw, err);
}

tl_status tl_world_move_player(tl_world *world, tl_entity_id player, tl_vec3 pos, const double *yaw,
                               tl_error *err)
{
    if (!yaw && can_skip_player_checks(world) && try_fast_path(world, player, pos))
        return TL_OK;
    return tl_guarded_call(world, move_general, &(move_request){player, pos, yaw, true}, err);
}

/* Below this many moves, waking a thread costs more than it saves. */
enum { MIN_PARALLEL_MOVES = 16384, MOVES_PER_BATCH = 256, LOOK_AHEAD = 32 };

typedef struct move_batch {
    tl_world *world;
    tl_moves moves;
} move_batch;

TL_ALWAYS_INLINE tl_vec3 position_of(const tl_moves *moves, size_t i, bool has_doubles)
{
    if (has_doubles) {
        const double *at = (const double *)((const char *)moves->doubles + i * moves->stride);
        return (tl_vec3){at[0], at[1], at[2]};
    }
    const float *at = (const float *)((const char *)moves->floats + i * moves->stride);
    return (tl_vec3){at[0], at[1], at[2]};
}

static inline bool has_yaws(const tl_moves *moves)
{
    return moves->float_yaws || moves->double_yaws;
}

static inline double yaw_of(const tl_moves *moves, size_t i)
{
    size_t offset = i * moves->yaw_stride;
    return moves->double_yaws ? *(const double *)((const char *)moves->double_yaws + offset)
                              : *(const float *)((const char *)moves->float_yaws + offset);
}

/* `yaws` begins with that of `first`, or is NULL. Each call with constants gets its own loop. */
TL_ALWAYS_INLINE void move_range(const move_batch *batch, tl_thread_state *thread, size_t first,
                                 size_t end, bool has_doubles, const tl_yaw *yaws)
{
    const tl_move_context context = tl_move_context_of(batch->world);
    const tl_moves moves = batch->moves;
    const tl_entity_id *ids = moves.entities;
    uint32_t slots = batch->world->entities.motions.count;
    size_t look_ahead = end + LOOK_AHEAD <= moves.count ? LOOK_AHEAD : 0;
    TL_RESERVE(&thread->heap, thread->dirty, thread->dirty.count + MOVES_PER_BATCH);
    uint32_t *dirty = thread->dirty.items + thread->dirty.count;
    for (size_t i = first; i < end; i++) {
        if (ids[i + look_ahead].slot < slots)
            __builtin_prefetch(&context.motions[ids[i + look_ahead].slot]);
        uint32_t slot = ids[i].slot;
        tl_vec3 pos = position_of(&moves, i, has_doubles);
        if (__builtin_expect(slot >= slots ||
                                 !is_linear_move(&context.motions[slot], ids[i].generation,
                                                 context.tick, pos, yaws) ||
                                 (yaws && isnan(yaws[i - first].sine)),
                             false)) {
            TL_APPEND(&thread->heap, thread->slow_moves) = i;
            continue;
        }
        *dirty = slot;
        dirty +=
            tl_record_linear_move(&context, slot, pos, yaws ? &yaws[i - first] : NULL, (uint32_t)i);
    }
    thread->dirty.count = (uint32_t)(dirty - thread->dirty.items);
}

static void move_range_linearly(void *job, tl_thread_state *thread, size_t first, size_t end)
{
    const move_batch *batch = job;
    if (!has_yaws(&batch->moves)) {
        if (batch->moves.doubles)
            move_range(batch, thread, first, end, true, NULL);
        else
            move_range(batch, thread, first, end, false, NULL);
        return;
    }
    double degrees[MOVES_PER_BATCH];
    tl_yaw yaws[MOVES_PER_BATCH];
    for (size_t i = first; i < end; i++)
        degrees[i - first] = yaw_of(&batch->moves, i);
    tl_yaws_from_degrees(degrees, end - first, thread->search.portable, yaws);
    move_range(batch, thread, first, end, batch->moves.doubles, yaws);
}

static bool slots_ascend(const tl_entity_id *ids, size_t count)
{
    unsigned descents = 0;
    for (size_t i = 1; i < count; i++)
        descents |= ids[i].slot <= ids[i - 1].slot;
    return !descents;
}

/* Falls back to one thread if an entity is listed twice, which would be a data race. */
static uint32_t thread_count_for(tl_world *world, const tl_moves *moves)
{
    if (moves->count < MIN_PARALLEL_MOVES || world->space.workers.lanes == 1)
        return 1;
    if (slots_ascend(moves->entities, moves->count))
        return world->space.workers.lanes;
    uint32_t slots = world->entities.motions.count;
    bool *listed = tl_arena_zeroed(world->scratch, slots + 1);
    for (const tl_entity_id *id = moves->entities, *end = id + moves->count; id < end; id++) {
        if (id->slot >= slots || listed[id->slot])
            return 1;
        listed[id->slot] = true;
    }
    return world->space.workers.lanes;
}

static bool is_earlier(const void *a, const void *b)
{
    return *(const size_t *)a < *(const size_t *)b;
}

typedef TL_ARRAY(size_t) move_indexes;

/* The threads cannot write to the change log. `slow_moves` is sorted. */
static void log_linear_moves(tl_world *world, const tl_moves *moves, move_indexes slow_moves)
{
    tl_slots *moved = &world->change_log.moved;
    for (size_t i = 0, slow = 0; world->change_log.is_on && i < moves->count; i++) {
        if (slow < slow_moves.count && slow_moves.items[slow] == i)
            slow++;
        else
            moved->items[moved->count++] = moves->entities[i].slot;
    }
}

/* Linear moves (an entity's only straight move in this tick) run first, in parallel. Each affects
 * only its own entity, so the result is the same as running all moves in order. */
static tl_status move_all(tl_world *world, void *job, tl_error *err)
{
    const move_batch *batch = job;
    uint32_t thread_count = thread_count_for(world, &batch->moves);
    tl_parallel_for(
        world, thread_count,
        (tl_parallel_task){move_range_linearly, job, batch->moves.count, MOVES_PER_BATCH});
    world->paths.any_linear_move = true;

    tl_slots *dirty = &world->space.dirty;
    move_indexes slow_moves = {0};
    for (tl_thread_state *thread = world->space.threads;
         thread < world->space.threads + thread_count; thread++) {
        TL_EACH (slot, thread->dirty)
            dirty->items[dirty->count++] = *slot;
        TL_EACH (i, thread->slow_moves)
            TL_APPEND_IN(world->scratch, slow_moves) = *i;
        thread->dirty.count = thread->slow_moves.count = 0;
    }
    TL_SORT(world->scratch, slow_moves, is_earlier);
    log_linear_moves(world, &batch->moves, slow_moves);

    tl_status first_refusal = TL_OK;
    const tl_move_context context = tl_move_context_of(world);
    TL_EACH (i, slow_moves) {
        tl_count_moves(world, &context, *i);
        tl_error why;
        double yaw = has_yaws(&batch->moves) ? yaw_of(&batch->moves, *i) : 0;
        move_request one = {batch->moves.entities[*i],
                            position_of(&batch->moves, *i, batch->moves.doubles),
                            .yaw = has_yaws(&batch->moves) ? &yaw : NULL};
        tl_status status = move_general(world, &one, &why);
        if (status != TL_OK && first_refusal == TL_OK)
            first_refusal = tl_fail(err, status, "move %zu: %s", *i, why.message);
    }
    tl_count_moves(world, &context, batch->moves.count);
    return first_refusal;
}

tl_status tl_world_move_all(tl_world *world, const tl_moves *moves, tl_error *err)
{
    if (moves->count > INT32_MAX)
        return tl_fail(err, TL_ERR_LIMIT, "%d moves at once are the limit", INT32_MAX);
    if (moves->count > 0 && (!moves->entities || !moves->floats == !moves->doubles))
        return tl_fail(err, TL_ERR_BAD_VALUE, "moves need entities, and either floats or doubles");
    if (moves->float_yaws && moves->double_yaws)
        return tl_fail(err, TL_ERR_BAD_VALUE, "moves take float_yaws or double_yaws, not both");
    move_batch batch = {world, .moves = *moves};
    if (moves->yaw_stride == 0)
        batch.moves.yaw_stride = moves->double_yaws ? sizeof(double) : sizeof(float);
    if (moves->stride == 0)
        batch.moves.stride = 3 * (moves->doubles ? sizeof(double) : sizeof(float));
    return tl_guarded_call(world, move_all, &batch, err);
}
