/* Generates and plays test cases in which the world file is reloaded and the server restarts. */
#pragma once

#include "state/saving.h"

/* Some ticks start with the pseudo-commands {op: crash} or {op: reload, level}: the changes. */
test_case generate_with_reloads(generator *gen);
bool is_change(const tl_value *line);

/* An invalid new level also gives TL_OK, and leaves `level` unchanged. */
tl_status reload(fixture *fix, const tl_value **level, const tl_value *after);
tl_status apply_change(fixture *fix, const tl_value **level, const tl_value *line);

/* These play a tick's changes, and its other lines. */
void apply_changes(fixture *fix, const tl_value **level, const tl_value *tick);
void submit_commands(fixture *fix, const tl_value *tick);
