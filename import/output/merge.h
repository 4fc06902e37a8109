/* What the parts of --merge share. They compare the untyped values of the world file with the
 * objects of the source map, which messages call "the level". No shared state. */
#pragma once

#include "import/model/logic.h"
#include "import/output/output.h"

typedef struct tl_merge {
    tl_import_ctx *ctx;
    const tl_value *prefabs;
    tl_ordered_map objects;  /* the imported objects, by name */
    tl_ordered_map recorded; /* the checksums in the world file's `imported.logic`, by name */
    tl_ordered_map erased;   /* the entities of an earlier import that the source map lacks */
    tl_ordered_map used;     /* the names that the world file may refer to */
    tl_ordered_map watched;  /* those of them that it may refer to as triggers */
} tl_merge;

/* Compares a value of the world file with the value that it should have. Either may be NULL. */
bool tl_merge_matches(const tl_value *written, const tl_value *wanted);

/* Looks a key up in the entity and then in its prefabs. Returns NULL if it is absent or removed. */
const tl_value *tl_merge_inherited(const tl_merge *merge, const tl_value *entity, const char *key);

/* Sets the key in a copy of the map. A null removes it. */
void tl_merge_set(const tl_merge *merge, tl_value *map, const char *key, tl_value value);

/* These do the same for a member of an entity's map, such as a component. */
const tl_value *tl_merge_member(const tl_merge *merge, const tl_value *entity, const char *key,
                                const char *member);
void tl_merge_set_member(const tl_merge *merge, tl_value *entity, const char *key,
                         const char *member, tl_value value);

/* Gives `entity` the object's pose and shape, and returns whether they differed. `inherits` is true
 * if it has a prefab or a merge key. */
bool tl_merge_geometry(const tl_merge *merge, const tl_import_object *object, bool inherits,
                       tl_value *entity);
void tl_merge_shape(const tl_merge *merge, const tl_import_object *object, tl_value *prefab);
bool tl_merge_has_foreign_parent(const tl_merge *merge, const tl_value *entity);

/* Returns the entity without the logic that an import wrote and the source map has lost. */
tl_value tl_merge_remove_stale_logic(const tl_merge *merge, const char *name,
                                     const tl_value *before);
void tl_merge_add_logic(const tl_merge *merge, const tl_import_object *object, tl_value *entity);

void tl_merge_warn_of_properties(const tl_merge *merge, const tl_import_object *object,
                                 const tl_value *entity);

/* Gives the world an export's prefabs, settings, vars and graphs. */
void tl_merge_sections(const tl_merge *merge, tl_value *world);

/* Makes `entity` a solid, a spawn point or a root if the object is one, and gives it its tags. */
void tl_merge_solid_keys(const tl_merge *merge, const tl_import_object *object, tl_value *entity);
/* Makes an erased entity that has to stay neither a solid nor a spawn point. */
void tl_merge_release(const tl_merge *merge, tl_value *entity);

/* Returns whether the entity has `solid` or `spawn_point`, and that is not switched off. */
bool tl_merge_is_on(const tl_merge *merge, const tl_value *entity, const char *key);
bool tl_merge_is_imported(const tl_value *entity); /* it has TL_IMPORTED_TAG */
/* Returns whether deleting the entity would lose logic. */
bool tl_merge_has_logic(const tl_value *entity);

/* Fills in `used` and `watched`, after `erased`. */
void tl_merge_find_references(tl_merge *merge, const tl_value *world, const tl_value *entities);
