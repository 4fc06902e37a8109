#include "bench/report.h"

#include <inttypes.h>

static const char *bound_text(const bench_target *target)
{
    return target->bound == BENCH_AT_LEAST ? "at least" : "at most";
}

static void print_run(FILE *out, const bench_run *run)
{
    fprintf(out, "  %-8s %-32s %7u %9.3f %9.3f %9.3f %8" PRIu64 " %8" PRIu64 " %8" PRIu64,
            run->engine->name, run->threads > 1 ? "two threads" : run->kind->name, run->size,
            run->ms, run->fastest_ms, run->slowest_ms, run->counts.enters, run->counts.focuses,
            run->counts.events);
    if (run->hash)
        fprintf(out, " hash %016" PRIx64, run->hash);
    fputc('\n', out);
}

void bench_print_result(FILE *out, const bench_result *result)
{
    if (result->run_count > 0)
        fprintf(out, "  %-41s %7s %9s %19s %8s %8s %8s\n", "", "size", "ms a tick",
                "fastest, slowest", "enters", "focuses", "events");
    for (size_t i = 0; i < result->run_count; i++)
        print_run(out, &result->runs[i]);
    if (result->figure_count > 0)
        fprintf(out, "  %-44s %10s %21s\n", "", "median", "least, most");
    for (size_t i = 0; i < result->figure_count; i++) {
        const bench_figure *figure = &result->figures[i];
        fprintf(out, "  %-44s %10.2f %10.2f %10.2f %s\n", figure->what, figure->median,
                figure->samples[0], figure->samples[figure->count - 1], figure->unit);
    }
    for (size_t i = 0; i < result->target_count; i++) {
        const bench_target *target = &result->targets[i];
        fprintf(out, "  %-6s %s: %.3g%s (target: %s %.3g%s)\n",
                bench_target_holds(target) ? "holds" : "MISSED", target->what, target->value,
                target->unit, bound_text(target), target->limit, target->unit);
    }
    fputc('\n', out);
}

static tl_value run_value(tl_arena *arena, const bench_run *run)
{
    tl_value map = tl_map();
    tl_map_add(arena, &map, "engine", tl_text(run->engine->name));
    tl_map_add(arena, &map, "scene", tl_text(run->kind->name));
    tl_map_add(arena, &map, "threads", tl_int(run->threads));
    tl_map_add(arena, &map, "size", tl_int(run->size));
    tl_map_add(arena, &map, "ticks", tl_int(run->ticks));
    tl_map_add(arena, &map, "ms", tl_float(run->ms));
    tl_map_add(arena, &map, "fastest_ms", tl_float(run->fastest_ms));
    tl_map_add(arena, &map, "slowest_ms", tl_float(run->slowest_ms));
    tl_map_add(arena, &map, "enters", tl_int((int64_t)run->counts.enters));
    tl_map_add(arena, &map, "focuses", tl_int((int64_t)run->counts.focuses));
    tl_map_add(arena, &map, "events", tl_int((int64_t)run->counts.events));
    return map;
}

static tl_value figure_value(tl_arena *arena, const bench_figure *figure)
{
    tl_value map = tl_map(), what = tl_text(figure->what);
    tl_map_add(arena, &map, "what", tl_value_copy(arena, &what));
    tl_map_add(arena, &map, "unit", tl_text(figure->unit));
    tl_map_add(arena, &map, "median", tl_float(figure->median));
    tl_map_add(arena, &map, "least", tl_float(figure->samples[0]));
    tl_map_add(arena, &map, "most", tl_float(figure->samples[figure->count - 1]));
    return map;
}

static tl_value target_value(tl_arena *arena, const bench_target *target)
{
    tl_value map = tl_map();
    tl_map_add(arena, &map, "what", tl_text(target->what));
    tl_map_add(arena, &map, "value", tl_float(target->value));
    tl_map_add(arena, &map, "unit", tl_text(target->unit));
    tl_map_add(arena, &map, "bound", tl_text(bound_text(target)));
    tl_map_add(arena, &map, "limit", tl_float(target->limit));
    tl_map_add(arena, &map, "holds", tl_bool(bench_target_holds(target)));
    return map;
}

tl_value bench_result_value(tl_arena *arena, const bench_definition *row,
                            const bench_result *result)
{
    tl_value map = tl_map(), runs = tl_list(), figures = tl_list(), targets = tl_list();
    for (size_t i = 0; i < result->figure_count; i++)
        tl_list_add(arena, &figures, figure_value(arena, &result->figures[i]));
    for (size_t i = 0; i < result->run_count; i++)
        tl_list_add(arena, &runs, run_value(arena, &result->runs[i]));
    for (size_t i = 0; i < result->target_count; i++)
        tl_list_add(arena, &targets, target_value(arena, &result->targets[i]));
    tl_map_add(arena, &map, "name", tl_text(row->name));
    tl_map_add(arena, &map, "title", tl_text(row->title));
    tl_map_add(arena, &map, "runs", runs);
    tl_map_add(arena, &map, "figures", figures);
    tl_map_add(arena, &map, "targets", targets);
    return map;
}
