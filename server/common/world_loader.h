/* From a world file to a world, with all of its faults listed. */
#pragma once

#include <stdio.h>
#include <tripline/state.h>

typedef struct tl_world_source {
    const char *path;  /* or, with `bytes`, what to call them */
    FILE *report;      /* gets a line for each fault and warning */
    const void *bytes; /* NULL: read the path */
    size_t size;
} tl_world_source;

/* `def` gives all but `level` and `faults`, and the file is read into `arena`. Afterwards
 * `def->level` points into that arena, so that more worlds can be created from `def` while it
 * lives. NULL if the file has a fault; warnings pass. */
tl_world *tl_load_world(tl_world_source source, tl_arena *arena, tl_world_def *def);

/* For a program that needs only one world: it keeps nothing of the file, and reports to stderr. */
tl_world *tl_load_standalone_world(const char *path, tl_world_def def);

/* For a changed file, which becomes `def->after`. False if it has a fault; `out` is also NULL if it
 * says the same as `def->before`. */
bool tl_load_revision(tl_world_source source, tl_arena *arena, tl_revision_def *def,
                      tl_revision **out);

#define TL_EMPTY_FILE_MESSAGE                                                                      \
    "the world file is empty; to remove all entities on purpose, write `entities: []`"
#define TL_REVISION_COUNTS_FORMAT "entities added %u, changed %u, removed %u"
