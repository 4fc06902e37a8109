/* Applies a changed world file to a running world. A tl_revision is the immutable difference
 * between two files, which threads may share. The world's own thread applies it.
 *
 * Changes are applied as patches, so all other state survives. Afterwards the world must be
 * reproducible from the new file and a saved state: the file's entities come first and in its
 * order, and whatever differs from the file is marked for saving. */
#pragma once

#include "absent/capture.h"
#include "state/state.h"

/* One entity's keys (properties) in the old and new files, with `parent` and any implied shape. */
typedef struct tl_entity_edit {
    const char *name;
    uint32_t parent;        /* an index into `edits`, or TL_NO_PARENT */
    tl_value before, after; /* both null if unchanged; `before` alone is null if new */
} tl_entity_edit;

struct tl_revision {
    tl_arena *arena; /* owns the revision and all that it points to */
    uint64_t old_fingerprint, new_fingerprint;
    tl_level level;             /* the new level, without its entities */
    const bool *public_in_file; /* by index into `edits` */
    tl_value old_vars;
    tl_value layers;                   /* the names of the new level's layers */
    TL_ARRAY(tl_entity_edit) edits;    /* one for every entity of the new file, in its order */
    TL_ARRAY(tl_entity_edit) removals; /* each has only `name` and `before` */
    tl_revision_counts counts;
    tl_up_axis old_up;
    bool has_lua, up_changed; /* `up` is the world's up axis */
};

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up_axis up);

/* One entity's progress through a reload. */
typedef struct tl_reload_item {
    const tl_entity_edit *edit; /* NULL if the entity is not in the new file */
    tl_entity *entity;          /* NULL if it was despawned, or cannot be created */
    tl_entity *despawned;       /* the despawned entity, while something still refers to it */
    tl_entity_change *change;   /* the patch that was applied, or NULL */
    const char *error;          /* why the edit could not be applied, or NULL */
    tl_value vars;              /* the vars that the edit changes */
    tl_restored_list restored;  /* the entities restored from its absent record */
    tl_timer_list deferred;     /* the commands that waited for its return */
    bool is_shared;             /* so the reload leaves it as it is */
    bool visited, added, removed, goes_with_parent;
} tl_reload_item;

typedef TL_ARRAY(tl_reload_item) tl_reload_list;

/* entities.c. Copies the shared entities that the revision affects. The rest stay shared. */
void tl_own_edited_entities(tl_world *world, const tl_revision *revision);
/* Creates and patches entities without emitting events. The result is in the scratch
 * arena, and lists the new file's entities first and then all others. */
tl_reload_list tl_reload_entities(tl_world *world, const tl_revision *revision,
                                  tl_entities entities);

/* removed.c */
void tl_reload_remove_entities(tl_world *world, const tl_revision *revision, tl_reload_list list);
/* Returns whether to create an entity that is new in the file. If not, its record is discarded. */
bool tl_reload_prepare_new_entity(tl_world *world, const tl_entity_edit *edit, bool has_parent);
void tl_reload_restore_entity(tl_world *world, tl_reload_item *item); /* emits no event */

/* players.c. Save definitions before the world's prefabs are replaced; update afterwards. */
void tl_players_save_definitions(tl_world *world, const tl_revision *revision);
void tl_players_update_prefabs(tl_world *world);
