/* Loads the bots' model of a world from text. */
#pragma once

#include "bots/world/model.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bot_world world;
static char world_path[32];

static inline void load_world(const char *text)
{
    snprintf(world_path, sizeof world_path, "/tmp/tripline-bots-XXXXXX");
    FILE *file = fdopen(mkstemp(world_path), "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
    ck_assert(bot_world_load(world_path, &(bot_identity){.prefab = "player"}, &world));
}

static inline void unload_world(void)
{
    unlink(world_path);
    bot_world_destroy(&world);
}
