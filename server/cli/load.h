/* From the path of a world file to a world, with all of its faults shown on stderr. */
#ifndef TL_LOAD_H
#define TL_LOAD_H

#include <tripline/state.h>

/* `def` gives all but `level` and `faults`, and the file is read into `arena`. Afterwards
 * `def->level` points into that arena, so that more worlds can be created from `def` while it
 * lives. NULL if the file has a fault; warnings are shown and pass. */
tl_world *tl_load_world(const char *path, tl_arena *arena, tl_world_def *def);

/* For a program that needs only one world: it keeps nothing of the file. */
tl_world *tl_load_only_world(const char *path, tl_world_def def);

/* Likewise for a changed file, which becomes `def->after`. False if it has a fault; `out` is also
 * NULL if it says the same as `def->before`. */
bool tl_load_revision(const char *path, tl_arena *arena, tl_revision_def *def, tl_revision **out);

#endif
