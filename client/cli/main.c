#include "cli/session.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"

int main(int argc, char **argv)
{
    tl_arena *arena = tl_arena_create(NULL);
    options asked;
    int status = TL_EXIT_FAILED;
    if (arena && options_read(argc, argv, arena, &asked, &status)) {
        signal(SIGPIPE, SIG_IGN);
        status = session_run(&asked, tl_catch_interrupts()) ? TL_EXIT_OK : TL_EXIT_FAILED;
    }
    tl_arena_destroy(arena);
    return status;
}
