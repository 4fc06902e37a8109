/* A world file that one room uses instead of the server's. The main thread creates it and passes it
 * to the room's worker, which then owns it. */
#pragma once

#include "storage/checkpoint.h"

typedef struct tl_world_override {
    tl_arena *arena; /* holds the level */
    tl_value level;
    tl_level_blob blob;
} tl_world_override;

/* Takes ownership of the arena. */
static inline tl_world_override *tl_world_override_create(tl_arena *arena, tl_value level)
{
    tl_world_override *override = TL_NEW(tl_world_override, 1);
    *override = (tl_world_override){arena, level, tl_level_blob_encode(&level)};
    return override;
}

static inline void tl_world_override_destroy(tl_world_override *override)
{
    if (!override)
        return;
    tl_buffer_release(&override->blob.bytes);
    tl_arena_destroy(override->arena);
    free(override);
}
