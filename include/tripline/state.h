/* Saves a world, restarts it after a crash, and reloads its file while it runs.
 *
 * Call the functions that take a world on that world's thread and between ticks: after
 * tl_world_create or tl_world_step, and before the next command or move. At any other time they
 * change nothing and fail with TL_ERR_BAD_VALUE. */
#ifndef TRIPLINE_STATE_H
#define TRIPLINE_STATE_H

#include <tripline/tripline.h>

#define TL_STATE_VERSION 3

#ifdef __cplusplus
extern "C" {
#endif

/* Returns all that has changed since the world was created from its level. Pass it as `saved` in a
 * tl_world_def with the same level to get a world that produces byte-identical events. Store it as
 * MessagePack. It borrows from the arena, and from the world until the next command or tick. */
TL_API tl_status tl_world_save(tl_world *world, tl_arena *arena, tl_value *out, tl_error *err);

/* Call this on a loaded world whose clients are no longer connected. Holds end, everything that is
 * inside or focused leaves with the reason `restart`, and transient entities despawn. The events
 * come with the next tick, in which whatever still overlaps enters again. Commands or a reload may
 * follow in the same tick. */
TL_API tl_status tl_world_restart(tl_world *world, tl_error *err);

/* The difference between two levels. It is immutable, so worlds on many threads may share it. */
typedef struct tl_revision tl_revision;

typedef struct tl_revision_def {
    const tl_value *before, *after; /* world files; neither is borrowed */
    tl_faults *faults;              /* gets all faults and warnings of `after`; may be NULL */
    tl_allocator allocator;
    const tl_limits *limits; /* apply to `after`; NULL for the defaults */
    uint64_t reserved[4];
} tl_revision_def;

/* Does the slow part of a reload, which needs no world. It fails if `after` has a fault. */
TL_API tl_status tl_revision_create(const tl_revision_def *def, tl_revision **out, tl_error *err);
TL_API void tl_revision_destroy(tl_revision *revision);

/* How many of the file's entities a revision adds, changes and removes. */
typedef struct tl_revision_counts {
    uint32_t added, changed, removed;
} tl_revision_counts;

TL_API tl_revision_counts tl_revision_count(const tl_revision *revision);

/* Switches a world from the level `before` to `after`, carrying state over by name. Entities that
 * remain keep their ids. The events come with the next tick, and commands may follow in that tick.
 * To open a saved state with a changed file, load it with the old file and then reload. */
TL_API tl_status tl_world_reload(tl_world *world, const tl_revision *revision, tl_error *err);

#ifdef __cplusplus
}
#endif

#endif
