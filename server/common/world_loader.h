/* Reads a world file and builds a world or a revision from it, printing all of the file's faults
 * and warnings. It blocks while it reads. It has no shared state, so any thread may use it. */
#pragma once

#include <stdio.h>
#include <tripline/state.h>

typedef struct tl_world_source {
    const char *path;  /* with `bytes`, only the name to use in messages */
    FILE *report;      /* gets a line for each fault and warning; if NULL, they are logged */
    const void *bytes; /* NULL to read the file at `path` */
    size_t size;
} tl_world_source;

/* A world file that has been read and checked. */
typedef struct tl_loaded_level {
    tl_arena *arena; /* holds `value` */
    const tl_value *value;
    tl_world_template *world_template;
} tl_loaded_level;

void tl_loaded_level_release(tl_loaded_level *level); /* it may be zeroed or already released */

/* Reads the file into `out`, and creates a world from it and the other fields of `def`. Afterwards
 * `def` points into `out`, so more worlds can be created from it until that is released. Returns
 * NULL, and leaves `out` released, if the file has a fault. Warnings are not faults. */
tl_world *tl_load_world(tl_world_source source, tl_world_def *def, tl_loaded_level *out);

/* For a program that needs only one world. It keeps nothing of the file, and reports to stderr. */
tl_world *tl_load_standalone_world(const char *path, tl_world_def def);

/* Reads a changed file into `after`, and creates the revision from `def.before` to it. Returns
 * false if the file has a fault. If nothing has changed, `*out` is NULL. Always release `after`. */
bool tl_load_revision(tl_world_source source, tl_revision_def def, tl_loaded_level *after,
                      tl_revision **out);

#define TL_EMPTY_FILE_MESSAGE                                                                      \
    "the world file is empty; to remove all entities on purpose, write `entities: []`"
#define TL_REVISION_COUNTS_FORMAT "entities added %u, changed %u, removed %u"
