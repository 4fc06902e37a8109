#include "bench/scene.h"

#include "bench/walls.h"
#include "geometry/vector.h"
#include "support/random.h"
#include <stdio.h>
#include <stdlib.h>

#define WALKING_SPEED 5.0  /* m/s */
#define TOWN_AREA_EACH 400 /* square metres: 10,000 in a 2 km square */
#define CROWD_AREA_EACH 4
#define PILE_HALF_SIDE 1.0
#define ROOM_SIDE 8.0F
#define FLOOR_HEIGHT 4.0F

enum { ROOMS_ACROSS = 5, ROOMS_ON_A_FLOOR = ROOMS_ACROSS * ROOMS_ACROSS };

const bench_scene_kind bench_town = {.name = "plain town"};
const bench_scene_kind bench_real_town = {
    "real town", .features = BENCH_YAW | BENCH_CHILD_COLLIDERS | BENCH_ANGLE_LIMIT, .reach = 3,
    .chests = 1, .walls = 3};
const bench_scene_kind bench_quiet_town = {"a tenth moving", .features = BENCH_TENTH_MOVING};
const bench_scene_kind bench_walled_town = {"walled town", .walls = 3};
const bench_scene_kind bench_moving_town = {"moving triggers", .features = BENCH_MOVING_TRIGGERS};
const bench_scene_kind bench_teleporting_town = {"teleports", .features = BENCH_TELEPORTS};
const bench_scene_kind bench_mixed = {"mixed sizes", .layout = BENCH_MIXED};
const bench_scene_kind bench_crowd = {"crowd", BENCH_CROWD, .reach = 2, .chests = 0.1};
const bench_scene_kind bench_tower = {"tower", .layout = BENCH_TOWER};

void bench_fail(const char *what, const char *cause)
{
    fprintf(stderr, "tripline-bench: %s: %s\n", what, cause);
    exit(EXIT_FAILURE);
}

void *bench_alloc(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        bench_fail("allocating", "memory ran out");
    return block;
}

tl_arena *bench_arena(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    if (!arena)
        bench_fail("allocating", "memory ran out");
    return arena;
}

static float between(bench_scene *scene, double low, double high)
{
    return (float)random_between(&scene->seed, low, high);
}

static void scatter(bench_scene *scene, uint32_t body, double half_side)
{
    scene->positions[body][0] = between(scene, -half_side, half_side);
    scene->positions[body][2] = between(scene, -half_side, half_side);
}

static bool is_crowded(const bench_scene_kind *kind)
{
    return kind->layout == BENCH_CROWD || kind->layout == BENCH_PLAZA;
}

static bench_volume make_trigger(bench_scene *scene, uint32_t body)
{
    float side = (float)scene->half_side + 1, mixed = body % 1000 ? 0.5F : 500;
    if (scene->kind->layout == BENCH_CROWD)
        return (bench_volume){BENCH_BOX, {side, 5, side}, 0};
    if (scene->kind->layout == BENCH_PLAZA)
        return (bench_volume){BENCH_BOX, {side * 0.7F, 5, side * 0.7F}, 0};
    if (scene->kind->layout == BENCH_TOWER)
        return (bench_volume){BENCH_BOX, {ROOM_SIDE / 2 - 0.5F, 1.5F, ROOM_SIDE / 2 - 0.5F}, 0};

    bench_volume volume = {.shape = body % 3};
    for (int axis = 0; axis < 3; axis++)
        volume.half[axis] = scene->kind->layout == BENCH_MIXED ? mixed : between(scene, 2, 8);
    if (volume.shape == BENCH_BOX)
        volume.yaw = between(scene, 0, 360);
    return volume;
}

static void place(bench_scene *scene, uint32_t body)
{
    float *pos = scene->positions[body];
    bool is_trigger = body < scene->first_chest;
    uint32_t index = is_trigger ? body : body - scene->first_player;
    uint32_t floor = scene->kind->layout == BENCH_TOWER ? index / ROOMS_ON_A_FLOOR : 0;
    pos[1] = FLOOR_HEIGHT * (float)floor + (float)BENCH_PLAYER_HEIGHT / 2;

    if (is_trigger && scene->kind->layout == BENCH_TOWER) {
        uint32_t column = index % ROOMS_ACROSS, row = index / ROOMS_ACROSS % ROOMS_ACROSS;
        pos[0] = (float)((column + 0.5) * ROOM_SIDE - scene->half_side);
        pos[2] = (float)((row + 0.5) * ROOM_SIDE - scene->half_side);
    } else if (!is_trigger || !is_crowded(scene->kind)) {
        bool is_piled = scene->kind->layout == BENCH_PLAZA && body < scene->first_player;
        scatter(scene, body, is_piled ? PILE_HALF_SIDE : scene->half_side);
    }
    if (!is_trigger && scene->walls)
        bench_keep_off_walls(scene, pos);
}

bench_scene bench_scene_create(const bench_scene_kind *kind, uint32_t size)
{
    bench_scene scene = {.kind = kind, .rate = BENCH_TICK_RATE, .slowdown = 1, .seed = 1};
    scene.first_chest = is_crowded(kind) ? 1 : size;
    scene.first_player = scene.first_chest + (uint32_t)(kind->chests * size);
    scene.count = scene.first_player + size;
    scene.first_mover = bench_scene_has(&scene, BENCH_MOVING_TRIGGERS) ? 0 : scene.first_player;
    scene.movers =
        bench_scene_has(&scene, BENCH_TENTH_MOVING) ? size / 10 : scene.count - scene.first_mover;
    scene.walls = (uint32_t)(kind->walls * size);
    double area_each = is_crowded(kind) ? CROWD_AREA_EACH : TOWN_AREA_EACH;
    scene.half_side =
        (kind->layout == BENCH_TOWER ? ROOMS_ACROSS * ROOM_SIDE : sqrt(size * area_each)) / 2;

    scene.volumes = bench_alloc(scene.first_player, sizeof *scene.volumes);
    scene.positions = bench_alloc(scene.count, sizeof *scene.positions);
    scene.headings = bench_alloc(scene.movers, sizeof *scene.headings);
    const bench_volume chest = {BENCH_BOX, {0.5F, 0.4F, 0.3F}, 0};
    for (uint32_t body = 0; body < scene.first_player; body++)
        scene.volumes[body] = body < scene.first_chest ? make_trigger(&scene, body) : chest;
    for (uint32_t body = 0; body < scene.count; body++)
        place(&scene, body);
    for (uint32_t i = 0; i < scene.movers; i++)
        scene.headings[i] = between(&scene, 0, 360);
    return scene;
}

void bench_scene_destroy(bench_scene *scene)
{
    free(scene->volumes);
    free(scene->positions);
    free(scene->headings);
}

/* Veers a little and takes a step. At the edge it turns round instead. */
static void wander(bench_scene *scene, float *pos, float *heading)
{
    double sine, cosine, stride = WALKING_SPEED / scene->rate;
    *heading += between(scene, -10, 10);
    tl_sincos_degrees(*heading, &sine, &cosine);
    if (tl_max(fabs(pos[0] + sine * stride), fabs(pos[2] + cosine * stride)) > scene->half_side) {
        *heading += *heading > 0 ? -180 : 180;
        stride = -stride;
    }
    pos[0] = (float)(pos[0] + sine * stride);
    pos[2] = (float)(pos[2] + cosine * stride);
    if (scene->walls)
        bench_keep_off_walls(scene, pos);
}

void bench_scene_advance(bench_scene *scene)
{
    for (uint32_t i = 0; i < scene->movers; i++) {
        if (bench_scene_has(scene, BENCH_TELEPORTS))
            scatter(scene, scene->first_mover + i, scene->half_side);
        else
            wander(scene, scene->positions[scene->first_mover + i], &scene->headings[i]);
    }
}

bench_name bench_scene_name(const bench_scene *scene, uint32_t body)
{
    bench_name name;
    const char *role = body < scene->first_chest ? "t" : body < scene->first_player ? "c" : "p";
    snprintf(name.text, sizeof name.text, "%s%u", role, body);
    return name;
}

bench_name bench_number(uint32_t number)
{
    bench_name name;
    snprintf(name.text, sizeof name.text, "%u", number);
    return name;
}
