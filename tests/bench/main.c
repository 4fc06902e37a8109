/* tripline-bench: runs the benchmarks that are named, or all. */
#include "bench/memory.h"
#include "bench/report.h"
#include "cmdline/cli.h"

#include <string.h>
#include <tripline/formats.h>

typedef struct bench_request {
    uint64_t rows; /* a bit for each */
    bench_options options;
    bool json, world;
    uint32_t peak_of_town;
} bench_request;

/* Takes the benchmarks' names out of argv, since the parser has no lists. */
static uint64_t take_names(int *argc, char **argv)
{
    uint64_t rows = 0;
    int kept = 1;
    for (int i = 1; i < *argc; i++) {
        size_t row = 0;
        while (row < bench_definition_count && strcmp(argv[i], bench_definitions[row].name) != 0)
            row++;
        if (row < bench_definition_count)
            rows |= UINT64_C(1) << row;
        else
            argv[kept++] = argv[i];
    }
    *argc = kept;
    return rows;
}

static void list_names(char *out, size_t size)
{
    size_t used = 0;
    for (size_t i = 0; i < bench_definition_count && used < size; i++)
        used += (size_t)snprintf(out + used, size - used, "%s%s", i ? ", " : "",
                                 bench_definitions[i].name);
}

static bool parse(int argc, char **argv, bench_request *request, int *exit_status)
{
    bench_options *options = &request->options;
    const tl_flag flags[] = {
        {"json", .on = &request->json, .doc = "print JSON, and the table on stderr"},
        {"no-peer", .on = &options->no_peer, .doc = "leave the baselines out, as for profiling"},
        {"repeats", "N", "take the median of this many", .count = &options->method.repeats,
         .min = 1, .max = BENCH_MAX_REPEATS},
        {"size", "N", "players, instead of each benchmark's own number", .count = &options->size,
         .min = 100, .max = 500000},
        {"cpu-time", .on = &options->method.cpu_time,
         .doc = "count processor time, which a busy machine upsets less"},
        {"hash", .on = &options->method.hashed,
         .doc = "print a hash of each library run's events, to compare two builds"},
        {"world", .on = &request->world,
         .doc = "only print the first one's scene, as a world file"},
        {BENCH_MEMORY_FLAG, "N", "only play a town of this size, and print its peak in MB",
         .count = &request->peak_of_town, .min = 100, .max = 500000},
    };
    char names[512];
    list_names(names, sizeof names);
    const char *unknown = NULL;
    const tl_operand operand = {"NAME...", names, &unknown, .optional = true};
    const tl_cli cli = {.program = "tripline-bench",
                        .summary =
                            "Times the library and the server, each benchmark beside its baseline.",
                        .operands = &operand,
                        .operand_count = 1,
                        .flags = flags,
                        .flag_count = TL_COUNT(flags)};
    uint64_t named = take_names(&argc, argv);
    request->rows = named ? named : UINT64_MAX;
    if (!tl_cli_parse(&cli, argc, argv, exit_status))
        return false;
    if (unknown)
        *exit_status = tl_cli_usage_error(&cli, "no benchmark is named %s; there are %s",
                                          tl_quote(unknown).text, names);
    return !unknown;
}

static bench_definition chosen_benchmark(const bench_request *request, size_t index)
{
    bench_definition row = bench_definitions[index];
    if (request->options.size)
        row.size = request->options.size;
    return row;
}

static void print_json(const tl_arena *arena, tl_value value)
{
    tl_buffer text = {0};
    tl_json_write(&text, &value);
    if (text.failed || tl_arena_failed(arena))
        bench_fail("writing JSON", "memory ran out");
    fwrite(text.bytes, 1, text.size, stdout);
    putchar('\n');
    tl_buffer_release(&text);
}

static void print_world(const bench_request *request, tl_arena *arena)
{
    bench_definition row = chosen_benchmark(request, (size_t)__builtin_ctzll(request->rows));
    bench_scene scene = bench_scene_create(row.kind, row.size);
    print_json(arena, bench_scene_level(&scene, scene.count, arena));
    bench_scene_destroy(&scene);
}

static int run_benchmarks(const bench_request *request, tl_arena *arena)
{
    FILE *table = request->json ? stderr : stdout;
    tl_value results = tl_list();
    int status = TL_EXIT_OK;
    for (size_t i = 0; i < bench_definition_count; i++) {
        if (!(request->rows >> i & 1))
            continue;
        bench_definition row = chosen_benchmark(request, i);
        fprintf(table, "%s (%s)\n", row.title, row.name);
        fflush(table);
        bench_result result = {0};
        row.measure(&row, &request->options, &result);
        bench_print_result(table, &result);
        tl_list_add(arena, &results, bench_result_value(arena, &row, &result));
        for (size_t t = 0; t < result.target_count; t++)
            if (result.targets[t].is_correctness && !bench_target_holds(&result.targets[t]))
                status = TL_EXIT_FAILED;
    }
    if (request->json) {
        tl_value report = tl_map();
        tl_map_add(arena, &report, "repeats", tl_int(request->options.method.repeats));
        tl_map_add(arena, &report, "benchmarks", results);
        print_json(arena, report);
    }
    return status;
}

int main(int argc, char **argv)
{
    bench_request request = {.options.method.repeats = 5};
    int status = TL_EXIT_OK;
    if (!parse(argc, argv, &request, &status))
        return status;
    tl_arena *arena = bench_arena();
    if (request.peak_of_town)
        bench_print_peak(request.peak_of_town);
    else if (request.world)
        print_world(&request, arena);
    else
        status = run_benchmarks(&request, arena);
    tl_arena_destroy(arena);
    return status;
}
