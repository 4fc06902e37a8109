/* Letting a program finish in good order. */
#pragma once

#include <signal.h>

/* The first SIGINT or SIGTERM sets the flag, and a second one of its kind ends the program. */
const volatile sig_atomic_t *tl_catch_interrupts(void);
