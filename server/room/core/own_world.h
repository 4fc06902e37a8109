/* The world file of one room that does not go by the server's. */
#pragma once

#include "storage/checkpoint.h"

typedef struct tl_own_world {
    tl_arena *arena; /* holds the level */
    tl_value level;
    tl_level_blob edition;
} tl_own_world;

/* It takes the arena over. */
static inline tl_own_world *tl_own_world_create(tl_arena *arena, tl_value level)
{
    tl_own_world *own = TL_NEW(tl_own_world, 1);
    *own = (tl_own_world){arena, level, tl_level_blob_encode(&level)};
    return own;
}

static inline void tl_own_world_destroy(tl_own_world *own) /* takes NULL */
{
    if (!own)
        return;
    tl_buffer_release(&own->edition.bytes);
    tl_arena_destroy(own->arena);
    free(own);
}
