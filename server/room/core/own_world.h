/* A world file that one room uses instead of the server's. The main thread creates it and passes it
 * to the room's worker, which then owns it. */
#pragma once

#include "storage/checkpoint.h"

typedef struct tl_own_world {
    tl_arena *arena; /* holds the level */
    tl_value level;
    tl_level_blob blob;
} tl_own_world;

/* Takes ownership of the arena. */
static inline tl_own_world *tl_own_world_create(tl_arena *arena, tl_value level)
{
    tl_own_world *own_world = TL_NEW(tl_own_world, 1);
    *own_world = (tl_own_world){arena, level, tl_level_blob_encode(&level)};
    return own_world;
}

static inline void tl_own_world_destroy(tl_own_world *own_world)
{
    if (!own_world)
        return;
    tl_buffer_release(&own_world->blob.bytes);
    tl_arena_destroy(own_world->arena);
    free(own_world);
}
