/* Plays a scene on libtripline, through its public header. */
#include "base/base.h"
#include "bench/engine.h"
#include "bench/pool.h"
#include "formats/packed.h"

#include <stdlib.h>

/* Each spawn makes an event, so spawning all at once would inflate the measured memory. */
enum { SPAWNS_A_TICK = 1000 };

typedef struct bench_game {
    const bench_scene *scene;
    tl_world *world;
    tl_workers workers;
    tl_arena *arena;
    tl_entity_id *ids; /* of the movers */
    bench_name *names; /* of the movers, if they teleport: that has no call by id */
    tl_error err;
} bench_game;

static void must(bench_game *game, tl_status status)
{
    if (status != TL_OK)
        bench_fail(tl_status_name(status), game->err.message);
}

static void submit(bench_game *game, const char *op, tl_value command)
{
    tl_map_add(game->arena, &command, "op", tl_text(op));
    must(game, tl_world_submit(game->world, &command, NULL, &game->err));
    tl_arena_reset(game->arena);
}

static void populate(bench_game *game)
{
    const bench_scene *scene = game->scene;
    for (uint32_t body = 0; body < scene->count; body++) {
        submit(game, "spawn", bench_scene_entity(scene, body, game->arena));
        if ((body + 1) % SPAWNS_A_TICK == 0 || body + 1 == scene->count)
            must(game, tl_world_step(game->world));
    }
    game->ids = bench_alloc(scene->movers, sizeof *game->ids);
    if (bench_scene_has(scene, BENCH_TELEPORTS))
        game->names = bench_alloc(scene->movers, sizeof *game->names);
    for (uint32_t i = 0; i < scene->movers; i++) {
        bench_name name = bench_scene_name(scene, scene->first_mover + i);
        game->ids[i] = tl_world_find(game->world, name.text);
        if (game->names)
            game->names[i] = name;
    }
}

static void *create(const bench_scene *scene, uint32_t lanes)
{
    bench_game *game = bench_alloc(1, sizeof *game);
    game->scene = scene;
    game->arena = tl_arena_create(NULL);
    must(game, game->arena ? TL_OK : TL_ERR_MEMORY);
    if (lanes > 1)
        game->workers = bench_pool_create(lanes);
    tl_value level = bench_scene_level(scene, 0, game->arena);
    tl_world_def def = {.level = &level, .workers = game->workers};
    must(game, tl_world_create(&def, &game->world, &game->err));
    populate(game);
    return game;
}

static void teleport(bench_game *game, const char *name, tl_vec3 pos)
{
    tl_value command = tl_map();
    tl_map_add(game->arena, &command, "entity", tl_text(name));
    tl_map_add(game->arena, &command, "pos", tl_vector(game->arena, pos));
    submit(game, "teleport", command);
}

static bench_counts tick(void *state)
{
    bench_game *game = state;
    const bench_scene *scene = game->scene;
    float(*at)[3] = scene->positions + scene->first_mover;
    tl_moves moves = {.count = scene->movers, .entities = game->ids, .floats = *at};
    if (bench_scene_has(scene, BENCH_YAW))
        moves.float_yaws = scene->headings;
    if (!game->names)
        must(game, tl_world_move_all(game->world, &moves, &game->err));
    for (uint32_t i = 0; game->names && i < scene->movers; i++)
        teleport(game, game->names[i].text, (tl_vec3){at[i][0], at[i][1], at[i][2]});
    must(game, tl_world_step(game->world));

    bench_counts counts = {0};
    for (const tl_event *event; (event = tl_world_event(game->world, counts.events));
         counts.events++) {
        counts.enters += event->kind == TL_EVENT_ENTER;
        counts.focuses += event->kind == TL_EVENT_FOCUS;
        if (event->kind == TL_EVENT_ERROR)
            bench_fail(scene->kind->name, "the world reported an error");
    }
    return counts;
}

/* Not the library's own hash, which may differ between the builds that are compared. */
static uint64_t fnv1a(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * UINT64_C(0x100000001b3);
    return sum;
}

static uint64_t hash(void *state)
{
    bench_game *game = state;
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(game->world, i)); i++) {
        tl_value value = tl_event_to_value(game->arena, event);
        uint8_t *bytes = tl_arena_alloc(game->arena, tl_value_pack(&value, NULL));
        must(game, bytes ? TL_OK : TL_ERR_MEMORY);
        sum = fnv1a(sum, bytes, tl_value_pack(&value, bytes));
        tl_arena_reset(game->arena);
    }
    return sum;
}

static void destroy(void *state)
{
    bench_game *game = state;
    tl_world_destroy(game->world);
    if (game->workers.run)
        bench_pool_destroy(game->workers);
    tl_arena_destroy(game->arena);
    free(game->ids);
    free(game->names);
    free(game);
}

const bench_engine bench_tripline = {"Tripline", create, tick, hash, destroy, NULL};
