#include "bots/report.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"

static int run(const options *asked, atlas *world)
{
    outcome result = {0};
    tl_error err;
    if (swarm_run(asked, world, tl_catch_interrupts(), &result, &err) != TL_OK) {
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
