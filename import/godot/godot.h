/* Reads what the Godot add-on exports. That is a world file already, so the reader only divides it
 * into the objects that a merge follows. No shared state. */
#pragma once

#include "import/model/objects.h"

bool tl_is_godot_export(const char *text);

/* Returns the world document. */
tl_value tl_read_godot(tl_import_ctx *ctx, const tl_import_file *text);
