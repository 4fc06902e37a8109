/* Events on stdout, a line each. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

typedef enum style { STYLE_JSON, STYLE_TEXT, STYLE_COLOURED } style;

/* Start from zero, with `style` set. */
typedef struct printer {
    style style;
    tl_buffer line;
} printer;

/* False, with errno set, if it could not. The arena is for scratch. */
bool printer_print(printer *self, const tl_event *event, tl_arena *arena);
void printer_release(printer *self);
