/* Taking a running world from one level to another.
 *
 * What the file has changed is done to the world as a patch, so all that has become of it otherwise
 * stays. Afterwards the world must be one that the new level and a saved state can make again: the
 * file's entities come first and in its order, and whatever differs from it is marked for saving.
 */
#ifndef TL_RELOAD_H
#define TL_RELOAD_H

#include "commands/change.h"
#include "level/level.h"

/* One entity of the new level. Its keys include its `parent`, and an implied shape. */
typedef struct tl_edit {
    const char *name;
    uint32_t parent;        /* an index, or TL_NO_PARENT */
    tl_value before, after; /* both null if nothing changed; `before` alone if it is new */
} tl_edit;

struct tl_revision {
    tl_arena *arena; /* holds it all */
    uint64_t from, to;
    tl_level level; /* the new one, but for its entities */
    tl_value old_vars;
    tl_value layers; /* the names of all that the new one has */
    TL_ARRAY(tl_edit) edits;
    bool has_lua, upended; /* the latter if `up` has changed */
};

/* patch.c: what an edit means for this entity. Vars are left out, for they have their own event. */
tl_value tl_patch_for(tl_world *world, const tl_entity *entity, const tl_edit *edit, bool upended);

/* An entity on its way through a reload. */
typedef struct tl_casting {
    const tl_edit *edit; /* NULL unless it is of the new level */
    tl_entity *entity;   /* NULL if the file's entity has been despawned, or cannot be made */
    tl_entity *ghost;    /* the despawned one, while a timer or a trigger names it */
    tl_change *change;   /* once it has worn one */
    const char *trouble; /* why it is not as the file says */
    bool visited, added, removed, goes_with_parent;
} tl_casting;

typedef TL_ARRAY(tl_casting) tl_cast;

/* recast.c: makes and changes entities, in silence. The result is in the scratch arena: first the
 * new level's entities, then all others. */
tl_cast tl_recast(tl_world *world, const tl_revision *revision, tl_entities everyone);

#endif
