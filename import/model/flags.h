/* The flags that shape an import's result, such as --solid. The world file records them under
 * `imported.flags`, so that a merge without them does not undo their effect. No shared state. */
#pragma once

#include "import/model/fields.h"

typedef enum tl_import_format {
    TL_IMPORT_TILED,
    TL_IMPORT_GLTF,
    TL_IMPORT_QUAKE,
    TL_IMPORT_GODOT
} tl_import_format;

/* Fails if the command line has a flag that means nothing for the format. */
void tl_import_check_flags(tl_import_ctx *ctx, tl_import_format format);

/* Replaces `ctx->def` with a copy that also has the flags that `world` records, except those that
 * the command line gives. `world` is the content of `file`. */
void tl_import_reuse_flags(tl_import_ctx *ctx, tl_import_format format, const tl_import_file *file,
                           const tl_value *world);

/* Returns the value of `imported.flags`, which may be an empty map. */
tl_value tl_import_flags_record(tl_import_ctx *ctx);
