/* tripline-bots: runs simulated players against a server, and checks the events they receive. */
#include "bots/report.h"
#include "bots/util/alloc.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"
#include <stdio.h>

static int run_and_report(bot_run *run)
{
    tl_error err;
    if (bot_run_execute(run, tl_catch_interrupts(), &err) != TL_OK) {
        fprintf(stderr, "tripline-bots: %s\n", err.message);
        return TL_EXIT_FAILED;
    }
    bot_print_summary(run);
    bool passes = run->options->allow_unverified ? !bot_counters_have_problems(&run->counters)
                                                 : bot_counters_verify(&run->counters);
    return passes && !ferror(stdout) ? TL_EXIT_OK : TL_EXIT_FAILED;
}

static int play(const bot_options *options)
{
    bot_world world;
    bool loaded = bot_world_load(options->world_path, &options->identity, &world);
    bot_run run = {.options = options, .world = &world};
    int status = loaded ? run_and_report(&run) : TL_EXIT_FAILED;
    bot_world_destroy(&world);
    return status;
}

int main(int argc, char **argv)
{
    tl_arena *arena = tl_arena_create(&bot_allocator);
    bot_options options;
    int status;
    if (bot_options_read(argc, argv, arena, &options, &status))
        status = play(&options);
    tl_arena_destroy(arena);
    return status;
}
