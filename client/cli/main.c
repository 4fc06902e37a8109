#include "cli/session.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"

int main(int argc, char **argv)
{
    tl_arena *arena = tl_arena_create(NULL);
    cli_options options;
    int status = TL_EXIT_FAILED;
    if (arena && cli_options_read(argc, argv, arena, &options, &status)) {
        signal(SIGPIPE, SIG_IGN);
        status = cli_session_run(&options, tl_catch_interrupts()) ? TL_EXIT_OK : TL_EXIT_FAILED;
    }
    tl_arena_destroy(arena);
    return status;
}
