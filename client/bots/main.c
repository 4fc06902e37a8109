#include "bots/report.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"

static int run(const bot_options *options, bot_world *world)
{
    bot_run_result result = {0};
    tl_error err;
    if (bot_run(options, world, tl_catch_interrupts(), &result, &err) != TL_OK) {
        fprintf(stderr, "tripline-bots: %s\n", err.message);
        return TL_EXIT_FAILED;
    }
    bot_print_summary(options, world, &result);
    const bot_counters *counters = &result.counters;
    bool passed =
        counters->missing + counters->unexpected + counters->failed == 0 && !ferror(stdout);
    return passed ? TL_EXIT_OK : TL_EXIT_FAILED;
}

int main(int argc, char **argv)
{
    bot_options options;
    int status;
    if (!bot_options_read(argc, argv, &options, &status))
        return status;
    bot_world world;
    status = bot_world_load(options.world, options.prefab, &world) ? run(&options, &world)
                                                                   : TL_EXIT_FAILED;
    bot_world_destroy(&world);
    return status;
}
