/* Lets a program shut down cleanly on a signal. There is one flag for the whole process. */
#pragma once

#include <signal.h>

/* Returns a flag that the first SIGINT or SIGTERM sets. A second signal of the same kind kills the
 * program. */
const volatile sig_atomic_t *tl_catch_interrupts(void);
