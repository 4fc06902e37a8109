/* Prints an event on stdout as one line of JSON or text. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

typedef enum cli_format { CLI_FORMAT_JSON, CLI_FORMAT_TEXT, CLI_FORMAT_COLOURED } cli_format;

/* Returns false with errno set if it could not write. `line` and `arena` are scratch space. */
bool cli_print_event(const tl_event *event, cli_format format, tl_buffer *line, tl_arena *arena);
