/* One stay in a room: commands go in, and events are printed. */
#pragma once

#include "cli/options.h"
#include <signal.h>

/* Whether all went well. What did not has been printed. */
bool cli_session_run(const cli_options *options, const volatile sig_atomic_t *interrupted);
