/* Converts a level from Tiled, glTF or a Quake editor into the text of a world file. It runs on the
 * caller's thread with no shared state, and reads files only through the `read` callback. */
#pragma once

#include "import/model/options.h"

/* Appends the text of a world that is known to load, or prints the error and appends nothing. */
bool tl_import(const tl_import_def *def, tl_buffer *world);
