/* Taking a running world from one level to another.
 *
 * What the file has changed is done to the world as a patch, so all that has become of it otherwise
 * stays. Afterwards the world must be one that the new level and a saved state can make again: the
 * file's entities come first and in its order, and whatever differs from it is marked for saving.
 */
#pragma once

#include "absent/parts.h"
#include "state/state.h"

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
    TL_ARRAY(tl_edit) removals; /* each has only `name` and `before` */
    tl_revision_counts counts;
    tl_up old_up;
    bool has_lua, upended; /* the latter if `up` has changed */
};

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up up);

/* An entity on its way through a reload. */
typedef struct tl_casting {
    const tl_edit *edit;       /* NULL unless it is of the new level */
    tl_entity *entity;         /* NULL if the file's entity has been despawned, or cannot be made */
    tl_entity *ghost;          /* the despawned one, while a timer or a trigger names it */
    tl_entity_change *change;  /* once it has worn one */
    const char *trouble;       /* why it is not as the file says */
    tl_value vars;             /* that the edit changes */
    tl_restored_list restored; /* if it has returned: itself, and what was spawned under it */
    tl_timer_list deferred;
    bool visited, added, removed, goes_with_parent;
} tl_casting;

typedef TL_ARRAY(tl_casting) tl_cast;

/* recast.c: makes and changes entities, in silence. The result is in the scratch arena: first the
 * new level's entities, then all others. */
tl_cast tl_recast(tl_world *world, const tl_revision *revision, tl_entities everyone);

/* removed.c */
void tl_take_out_removed(tl_world *world, const tl_revision *revision, tl_cast cast);
/* Whether to make an entity that is new in the file. If not, its record has been dealt with. */
bool tl_may_return(tl_world *world, const tl_edit *edit, bool has_parent);
void tl_bring_back(tl_world *world, tl_casting *casting); /* it sends no event */

/* players.c: the first while the world has its old prefabs, the second once it has the new. */
void tl_players_keep_definitions(tl_world *world, const tl_revision *revision);
void tl_players_take_prefabs(tl_world *world);
