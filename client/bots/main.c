#include "bots/report.h"
#include "cli/cli.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* The first signal ends the run with its summary; a second one ends the program. */
static void catch_signals(void)
{
    const struct sigaction once = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
}

static int run(const options *asked, atlas *world)
{
    outcome result = {0};
    tl_error err;
    catch_signals();
    if (swarm_run(asked, world, &interrupted, &result, &err) != TL_OK) {
        fprintf(stderr, "tripline-bots: %s\n", err.message);
        return TL_EXIT_FAILED;
    }
    report_summary(asked, world, &result);
    const tally *counts = &result.counts;
    bool passed = counts->missing + counts->unexpected + counts->failed == 0 && !ferror(stdout);
    return passed ? TL_EXIT_OK : TL_EXIT_FAILED;
}

int main(int argc, char **argv)
{
    options asked;
    int status;
    if (!options_read(argc, argv, &asked, &status))
        return status;
    atlas world;
    status = atlas_load(asked.world, asked.prefab, &world) ? run(&asked, &world) : TL_EXIT_FAILED;
    atlas_destroy(&world);
    return status;
}
