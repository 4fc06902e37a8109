/* Guards that patrol the town by their `motion`, and blades that spin, against the same moved by a
 * backend. */
#include "base/base.h"
#include "bench/benchmarks.h"

#include <math.h>
#include <stdlib.h>
#include <tripline/tripline.h>

#define SPEED 5.0
#define SPIN 90.0

enum { CORNERS = 4 };

typedef enum mover_kind {
    BY_MOTION,
    BY_MOVES,
    BY_ID,
    BY_MOTION_WITH_ACTIONS,
    BLADES_BY_MOTION,
    BLADES_BY_MOVES,
    KINDS
} mover_kind;

static const char *const kind_names[KINDS] = {
    "guards with `motion`",          "guards with `moves`",
    "guards with tl_world_move_all", "guards with `motion`, in a room with actions",
    "blades with `motion`",          "blades with `moves`"};

typedef struct patrol {
    const bench_scene *scene;
    mover_kind kind;
    tl_world *world;
    tl_value moves; /* the command, which points to `positions` */
    tl_entity_id *ids;
    float (*positions)[3], *yaws;
    uint64_t ticks, enters;
} patrol;

/* Each guard walks a square of its own size, so that they do not all turn in one tick. */
static double side_of(uint32_t guard)
{
    return 20 + guard % 2000 / 100.0;
}

static tl_vec3 point_on_route(const bench_scene *scene, uint32_t guard, double sides)
{
    static const double x[] = {0, 1, 1, 0, 0}, z[] = {0, 0, 1, 1, 0};
    const float *start = scene->positions[scene->first_mover + guard];
    int corner = (int)fmod(sides, CORNERS);
    double along = sides - floor(sides), side = side_of(guard);
    return (tl_vec3){start[0] + side * (x[corner] + along * (x[corner + 1] - x[corner])), start[1],
                     start[2] + side * (z[corner] + along * (z[corner + 1] - z[corner]))};
}

static tl_value guard_keys(const patrol *self, uint32_t guard, tl_arena *arena)
{
    tl_value keys = bench_scene_entity(self->scene, self->scene->first_mover + guard, arena);
    if (self->kind >= BLADES_BY_MOTION) {
        keys = tl_map_without(arena, &keys, "prefab");
        tl_map_add(arena, &keys, "shape", tl_text("box"));
        tl_map_add(arena, &keys, "size", tl_vector(arena, (tl_vec3){4, 1, 0.1}));
    }
    if (self->kind == BLADES_BY_MOTION)
        tl_map_add(arena, &keys, "motion", TL_MAP_OF(arena, {"spin", tl_float(SPIN)}));
    if (self->kind != BY_MOTION && self->kind != BY_MOTION_WITH_ACTIONS)
        return keys;
    tl_value path = tl_list();
    for (int corner = 0; corner < CORNERS; corner++)
        tl_list_add(arena, &path, tl_vector(arena, point_on_route(self->scene, guard, corner)));
    tl_map_add(
        arena, &keys, "motion",
        TL_MAP_OF(arena, {"path", path}, {"speed", tl_float(SPEED)}, {"repeat", tl_text("loop")}));
    if (self->kind == BY_MOTION_WITH_ACTIONS && guard == 0)
        tl_map_add(arena, &keys, "actions", TL_MAP_OF(arena, {"wave", tl_map()}));
    return keys;
}

static patrol create(const bench_scene *scene, mover_kind kind, tl_arena *arena)
{
    patrol self = {scene, kind, .ids = bench_alloc(scene->movers, sizeof *self.ids),
                   .positions = bench_alloc(scene->movers, sizeof *self.positions),
                   .yaws = bench_alloc(scene->movers, sizeof *self.yaws)};
    tl_value level = bench_scene_level(scene, scene->first_mover, arena), names = tl_list();
    tl_error err;
    bench_must(tl_world_create(&(tl_world_def){.level = &level}, &self.world, &err), &err);
    for (uint32_t guard = 0; guard < scene->movers; guard++) {
        tl_value spawn = guard_keys(&self, guard, arena);
        tl_map_add(arena, &spawn, "op", tl_text("spawn"));
        bench_must(tl_world_submit(self.world, &spawn, NULL, &err), &err);
        self.ids[guard] = tl_world_find(self.world, tl_get_text(&spawn, "name"));
    }
    /* In a backend's packet, the names lie side by side. */
    for (uint32_t guard = 0; guard < scene->movers; guard++) {
        bench_name name = bench_scene_name(scene, scene->first_mover + guard);
        tl_list_add(arena, &names, tl_text(tl_arena_strdup(arena, name.text)));
    }
    tl_value bytes = {TL_BYTES, scene->movers * sizeof *self.positions,
                      .bytes = (const uint8_t *)self.positions};
    self.moves = TL_MAP_OF(arena, {"op", tl_text("moves")}, {"entities", names}, {"pos", bytes});
    if (kind == BLADES_BY_MOVES)
        tl_map_add(arena, &self.moves, "yaw",
                   (tl_value){TL_BYTES, scene->movers * sizeof *self.yaws,
                              .bytes = (const uint8_t *)self.yaws});
    return self;
}

/* Returns the mean time of a tick. The backend's own arithmetic and its network are not counted. */
static double play(patrol *self, uint32_t ticks)
{
    tl_error err;
    double us = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        double seconds = (double)++self->ticks / BENCH_TICK_RATE;
        double metres = self->kind >= BLADES_BY_MOTION ? 0 : SPEED * seconds;
        for (uint32_t guard = 0; guard < self->scene->movers; guard++) {
            tl_vec3 pos = point_on_route(self->scene, guard, metres / side_of(guard));
            float *out = self->positions[guard];
            out[0] = (float)pos.x, out[1] = (float)pos.y, out[2] = (float)pos.z;
            self->yaws[guard] = (float)fmod(SPIN * seconds, 360);
        }
        double began = bench_cpu_us();
        tl_moves by_id = {
            .count = self->scene->movers, .entities = self->ids, .floats = *self->positions};
        if (self->kind == BY_MOVES || self->kind == BLADES_BY_MOVES)
            bench_must(tl_world_submit(self->world, &self->moves, NULL, &err), &err);
        else if (self->kind == BY_ID)
            bench_must(tl_world_move_all(self->world, &by_id, &err), &err);
        bench_must(tl_world_step(self->world), &err);
        const tl_event *event;
        for (size_t i = 0; (event = tl_world_event(self->world, i)); i++)
            self->enters += event->kind == TL_EVENT_ENTER;
        us += bench_cpu_us() - began;
    }
    return us / ticks / 1000;
}

static void expect_no_dearer(bench_result *result, const char *what, double ratio,
                             const patrol *by_motion, const patrol *by_moves)
{
    bench_add_target(result,
                     (bench_target){what, "x", ratio, BENCH_AT_MOST, 1, .is_correctness = false});
    double apart = fabs((double)by_motion->enters / (double)by_moves->enters - 1);
    bench_add_target(result, (bench_target){"difference in their enters", "%", 100 * apart,
                                            BENCH_AT_MOST, 1, .is_correctness = true});
}

void bench_motion(const bench_definition *row, const bench_options *options, bench_result *result)
{
    bench_scene scene = bench_scene_create(row->kind, row->size);
    tl_arena *arena = bench_arena();
    patrol patrols[KINDS];
    for (mover_kind kind = 0; kind < KINDS; kind++) {
        patrols[kind] = create(&scene, kind, arena);
        play(&patrols[kind], row->ticks); /* to warm up */
    }
    double guards = 0, blades = 0;
    for (uint32_t i = 0; i < options->method.repeats; i++) {
        double ms[KINDS];
        for (mover_kind kind = 0; kind < KINDS; kind++) {
            ms[kind] = play(&patrols[kind], row->ticks);
            bench_sample(result, kind_names[kind], " ms", ms[kind]);
        }
        guards = bench_sample(result, "guards, `motion` against `moves`", "x",
                              ms[BY_MOTION] / ms[BY_MOVES]);
        blades = bench_sample(result, "blades, `motion` against `moves`", "x",
                              ms[BLADES_BY_MOTION] / ms[BLADES_BY_MOVES]);
    }
    expect_no_dearer(result, "guards against a backend's", guards, &patrols[BY_MOTION],
                     &patrols[BY_MOVES]);
    expect_no_dearer(result, "blades against a backend's", blades, &patrols[BLADES_BY_MOTION],
                     &patrols[BLADES_BY_MOVES]);
    for (mover_kind kind = 0; kind < KINDS; kind++) {
        tl_world_destroy(patrols[kind].world);
        free(patrols[kind].ids);
        free(patrols[kind].positions);
        free(patrols[kind].yaws);
    }
    tl_arena_destroy(arena);
    bench_scene_destroy(&scene);
}
