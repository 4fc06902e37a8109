/* Taking a running world from one level to another.
 *
 * What the file has changed is done to the world as a patch, so all that has become of it otherwise
 * stays. Afterwards the world must be one that the new level and a saved state can make again: the
 * file's entities come first and in its order, and whatever differs from it is marked for saving.
 */
#pragma once

#include "absent/capture.h"
#include "state/state.h"

/* One entity of the new level. Its keys include its `parent`, and an implied shape. */
typedef struct tl_entity_edit {
    const char *name;
    uint32_t parent;        /* an index, or TL_NO_PARENT */
    tl_value before, after; /* both null if nothing changed; `before` alone if it is new */
} tl_entity_edit;

struct tl_revision {
    tl_arena *arena; /* holds it all */
    uint64_t from, to;
    tl_level level; /* the new one, but for its entities */
    tl_value old_vars;
    tl_value layers; /* the names of all that the new one has */
    TL_ARRAY(tl_entity_edit) edits;
    TL_ARRAY(tl_entity_edit) removals; /* each has only `name` and `before` */
    tl_revision_counts counts;
    tl_up_axis old_up;
    bool has_lua, up_changed; /* the latter if `up` has changed */
};

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up_axis up);

/* An entity on its way through a reload. */
typedef struct tl_reload_item {
    const tl_entity_edit *edit; /* NULL unless it is of the new level */
    tl_entity *entity;         /* NULL if the file's entity has been despawned, or cannot be made */
    tl_entity *despawned;      /* the despawned one, while a timer or a trigger names it */
    tl_entity_change *change;  /* once it has worn one */
    const char *error;         /* why it is not as the file says */
    tl_value vars;             /* that the edit changes */
    tl_restored_list restored; /* if it has returned: itself, and what was spawned under it */
    tl_timer_list deferred;
    bool visited, added, removed, goes_with_parent;
} tl_reload_item;

typedef TL_ARRAY(tl_reload_item) tl_reload_list;

/* recast.c: makes and changes entities, in silence. The result is in the scratch arena: first the
 * new level's entities, then all others. */
tl_reload_list tl_reload_entities(tl_world *world, const tl_revision *revision,
                                  tl_entities all_entities);

/* removed.c */
void tl_reload_remove_entities(tl_world *world, const tl_revision *revision, tl_reload_list list);
/* Whether to make an entity that is new in the file. If not, its record has been dealt with. */
bool tl_reload_should_create(tl_world *world, const tl_entity_edit *edit, bool has_parent);
void tl_reload_restore_entity(tl_world *world, tl_reload_item *item); /* it sends no event */

/* players.c: the first while the world has its old prefabs, the second once it has the new. */
void tl_players_save_definitions(tl_world *world, const tl_revision *revision);
void tl_players_update_prefabs(tl_world *world);
