/* tripline check: loads a world file and lists its faults and warnings, without running it. */
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "common/limit_flags.h"
#include "common/world_loader.h"

#include <stdio.h>

int tl_check_main(int argc, char **argv)
{
    const char *path = NULL;
    tl_limits limits = tl_default_limits;
    const tl_flag flags[] = {TL_LIMIT_FLAGS(limits)};
    const tl_cli cli = {
        .program = "tripline check",
        .summary =
            "Loads a world and lists its faults and warnings as FILE:LINE:COLUMN: cause.\n"
            "It runs nothing. The exit status is 1 after a fault, and 0 after only warnings.",
        .operands = &(tl_operand){.name = "WORLD", .doc = TL_WORLD_OPERAND_DOC, .text = &path},
        .operand_count = 1,
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .reads_environment = true,
        .skips_env_warnings = true};
    int exit_status;
    if (!tl_cli_parse(&cli, argc, argv, &exit_status))
        return exit_status;

    tl_world *world = tl_load_standalone_world(path, (tl_world_def){.limits = &limits});
    if (!world)
        return TL_EXIT_FAILED;
    tl_world_destroy(world);
    (void)fprintf(stderr, "%s: ok\n", path);
    return TL_EXIT_OK;
}
