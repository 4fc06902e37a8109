/* What one player's long moves cost among the town's triggers. */
#include "base/base.h"
#include "bench/benchmarks.h"

#include <tripline/tripline.h>

enum { MOVES = 40 };

#define FAR_METRES 5.8e6 /* on each axis, which makes 10,000 km */

/* Moves to and fro. Returns the mean time of a move, and its mean number of events. */
static double shuttle(tl_world *world, tl_entity_id player, tl_vec3 from, tl_vec3 to,
                      double *events)
{
    tl_error err;
    double began = 0;
    *events = 0;
    for (int move = -2; move < MOVES; move++) {
        began = move == 0 ? bench_cpu_us() : began;
        bench_must(tl_world_move(world, player, move % 2 ? from : to, NULL, &err), &err);
        bench_must(tl_world_step(world), &err);
        for (size_t i = 0; move >= 0 && tl_world_event(world, i); i++)
            *events += 1.0 / MOVES;
    }
    return (bench_cpu_us() - began) / MOVES;
}

void bench_long_moves(const bench_definition *row, const bench_options *options,
                      bench_result *result)
{
    bench_scene scene = bench_scene_create(row->kind, row->size);
    tl_arena *arena = bench_arena();
    /* One trigger is far off, so that the bounds of them all say nothing. */
    scene.positions[0][0] = scene.positions[0][2] = (float)(FAR_METRES + 1000);
    tl_value level = bench_scene_level(&scene, scene.first_player + 1, arena);
    tl_world *world = NULL;
    tl_error err;
    bench_must(tl_world_create(&(tl_world_def){.level = &level}, &world, &err), &err);
    tl_entity_id player = tl_world_find(world, bench_scene_name(&scene, scene.first_player).text);

    /* The far move comes down over the whole town, so the box around it holds every trigger. */
    const double edge = scene.half_side;
    const tl_vec3 corner = {-edge, 0, -edge}, nearby = {200 - edge, 0, 200 - edge},
                  opposite = {edge, 0, edge}, sky = {FAR_METRES, FAR_METRES, FAR_METRES};
    double near = 0, far = 0, across = 0, near_events = 0, far_events = 0, across_events = 0;
    for (uint32_t i = 0; i < options->method.repeats; i++) {
        near = bench_sample(result, "a move of 280 m", " us",
                            shuttle(world, player, nearby, corner, &near_events));
        across = bench_sample(result, "a move across the town", " us",
                              shuttle(world, player, opposite, corner, &across_events));
        far = bench_sample(result, "a move from 10,000 km out", " us",
                           shuttle(world, player, sky, corner, &far_events));
    }
    bench_add_target(result, (bench_target){"far move against the move across", "x", far / across,
                                            BENCH_AT_MOST, 0.5, .is_correctness = false});
    bench_add_target(result, (bench_target){"an event across against one near", "x",
                                            across / across_events / (near / near_events),
                                            BENCH_AT_MOST, 2, .is_correctness = false});
    tl_world_destroy(world);
    tl_arena_destroy(arena);
    bench_scene_destroy(&scene);
}
