/* One stay in a room: commands go in, and events are printed. */
#pragma once

#include "cli/options.h"
#include <signal.h>

/* Whether all went well. What did not has been printed. */
bool session_run(const options *asked, const volatile sig_atomic_t *interrupted);
