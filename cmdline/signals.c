#include "cmdline/signals.h"

#include <stddef.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

const volatile sig_atomic_t *tl_catch_interrupts(void)
{
    const struct sigaction once = {.sa_handler = on_interrupt,
                                   .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    return &interrupted;
}
