/* Parses a command that is written as JSON or as words: `move entity=ann pos=[1, 0, 0]`. The result
 * borrows only from the arena. No shared state. */
#pragma once

#include "cmdline/line_reader.h"

/* `words` are arguments that a shell has already split. */
tl_status cli_parse_words(const char *const *words, size_t count, tl_arena *arena, tl_value *out,
                          tl_error *err);
tl_status cli_parse_line(tl_line line, tl_arena *arena, tl_value *out, tl_error *err);
