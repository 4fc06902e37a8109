/* Commands as people type them: `move entity=ann pos=[1, 0, 0]`. */
#pragma once

#include "cmdline/lines.h"

/* Each also takes JSON, and borrows only from the arena. */

/* Of words that a shell has split. */
tl_status cli_parse_words(const char *const *words, size_t count, tl_arena *arena, tl_value *out,
                          tl_error *err);
tl_status cli_parse_line(tl_line line, tl_arena *arena, tl_value *out, tl_error *err);
