/* Keeping a world: saving it, going on after a crash, and changing its file while it runs.
 *
 * The calls that take a world are made between ticks: after tl_world_create or tl_world_step, and
 * before the next command or move. Otherwise they change nothing, and fail as TL_ERR_BAD_VALUE. */
#ifndef TRIPLINE_STATE_H
#define TRIPLINE_STATE_H

#include <tripline/tripline.h>

#define TL_STATE_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif

/* All that has become of the world since its level made it. Given as `saved` in a tl_world_def with
 * the same level, it makes a world whose events are the same bytes as this one's. Store it as
 * MessagePack. It borrows from the arena, and from the world until its next command or step. */
TL_API tl_status tl_world_save(tl_world *world, tl_arena *arena, tl_value *out, tl_error *err);

/* For a loaded world whose senders are no longer there. Holds end, whoever is inside or focused
 * leaves with the reason `restart`, and transient entities go. The events come with the next step,
 * in which what still overlaps enters again. Commands or a reload may follow in the same tick. */
TL_API tl_status tl_world_restart(tl_world *world, tl_error *err);

/* What differs between two levels. It never changes, so worlds on many threads may share it. */
typedef struct tl_revision tl_revision;

typedef struct tl_revision_def {
    const tl_value *before, *after; /* world files; neither is borrowed */
    tl_faults *faults;              /* gets all faults and warnings of `after`; may be NULL */
    tl_allocator allocator;
    const tl_limits *limits; /* that `after` must keep to; NULL for the defaults */
    uint64_t reserved[4];
} tl_revision_def;

/* The slow half of a reload, which needs no world. It fails if `after` has a fault. */
TL_API tl_status tl_revision_create(const tl_revision_def *def, tl_revision **out, tl_error *err);
TL_API void tl_revision_destroy(tl_revision *revision);

/* How many of the file's entities a revision concerns. */
typedef struct tl_revision_counts {
    uint32_t added, changed, removed;
} tl_revision_counts;

TL_API tl_revision_counts tl_revision_count(const tl_revision *revision);

/* Takes a world from the level `before` to `after`, carrying its state over by name. Entities that
 * stay keep their ids. The events come with the next step, and commands may follow in the same
 * tick. To open a saved state with a changed file, load it with the old one and then do this. */
TL_API tl_status tl_world_reload(tl_world *world, const tl_revision *revision, tl_error *err);

#ifdef __cplusplus
}
#endif

#endif
