/* What features cost: the same players, with and without each. */
#include "base/base.h"
#include "bench/benchmarks.h"

enum { SERVER_TICKS = 45 }; /* fewer than the library's, because they pass in real time */

static const bench_scene_kind *const featured_towns[] = {
    &bench_town,
    &(const bench_scene_kind){"yaw", .features = BENCH_YAW},
    &(const bench_scene_kind){"actions", .features = BENCH_ACTIONS},
    &(const bench_scene_kind){"a shapeless child", .features = BENCH_SHAPELESS_CHILD},
    &(const bench_scene_kind){"child colliders, yaw, interactor",
                              .features = BENCH_CHILD_COLLIDERS | BENCH_YAW, .reach = 3,
                              .chests = 1},
    &(const bench_scene_kind){"offset area, yaw, max_angle",
                              .features = BENCH_OFFSET_AREA | BENCH_YAW | BENCH_ANGLE_LIMIT,
                              .reach = 3, .chests = 1},
    &(const bench_scene_kind){"sight, among many chests", .reach = 3, .chests = 5, .walls = 3},
    &bench_real_town,
};

void bench_features(const bench_definition *row, const bench_options *options, bench_result *result)
{
    for (size_t i = 0; i < TL_COUNT(featured_towns); i++)
        bench_add_run(result, &bench_tripline, featured_towns[i], row->size, row->ticks);
    bench_run_interleaved(result->runs, result->run_count, options->method);

    /* One server at a time, because a backend that waited for all the others would time out. */
    for (size_t i = 0; i < TL_COUNT(featured_towns); i++)
        bench_run_interleaved(
            bench_add_run(result, &bench_served, featured_towns[i], row->size, SERVER_TICKS), 1,
            options->method);
}

/* Neither gate is ever triggered. About half of the players are in t0, and that count keeps
 * changing. */
void bench_gates(const bench_definition *row, const bench_options *options, bench_result *result)
{
    static const bench_scene_kind plazas[] = {
        {"no gate", .layout = BENCH_PLAZA},
        {"a gate that calls count()", BENCH_PLAZA, .gate = "count('t0') == 0"},
        {"a gate on an unchanged var", BENCH_PLAZA, .gate = "object.vars.score > 0"},
    };
    for (size_t i = 0; i < TL_COUNT(plazas); i++) {
        bench_add_run(result, &bench_tripline, &plazas[i], row->size / 10, row->ticks);
        bench_add_run(result, &bench_tripline, &plazas[i], row->size, row->ticks);
    }
    const bench_run *runs = result->runs;
    bench_run_interleaved(result->runs, result->run_count, options->method);
    bench_expect_linear(result, "ten times the players, with count()", &runs[2], &runs[3]);
    bench_expect_linear(result, "ten times the players, with the var", &runs[4], &runs[5]);
}

void bench_pile(const bench_definition *row, const bench_options *options, bench_result *result)
{
    static const bench_scene_kind piles[] = {
        {"an item for each player", BENCH_PLAZA, .reach = 2, .chests = 1},
        {"ten items for each player", BENCH_PLAZA, .reach = 2, .chests = 10},
    };
    const bench_run *small =
        bench_add_run(result, &bench_tripline, &piles[0], row->size, row->ticks);
    const bench_run *large =
        bench_add_run(result, &bench_tripline, &piles[1], row->size, row->ticks);
    bench_run_interleaved(result->runs, result->run_count, options->method);
    bench_expect_linear(result, "cost of ten times the items", small, large);
}
