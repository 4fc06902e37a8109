/* Overrides: how play has made an entity differ from its definition in the file or in a prefab.
 *
 * They are a map from the paths of flat keys to [the definition's value, play's value], with null
 * for one that is absent. They are worked out when needed, by comparing the entity with its
 * definition. That fails only where a new definition has overruled an override, or happens to agree
 * with it. Those are stored with the entity as hidden, so that undoing an edit loses nothing.
 *
 * All results are in the scratch arena. A NULL entity is the room, which has only vars. */
#pragma once

#include "definition/flat_keys.h"

typedef enum tl_precedence {
    TL_PLAY_WINS,
    TL_EDITS_WIN,      /* over the keys that they change, but not over vars and tags */
    TL_DEFINITION_WINS /* over all but vars and tags */
} tl_precedence;

/* What takes an entity to a new definition with overrides on top. */
typedef struct tl_rebase {
    tl_value patch; /* as for `configure`, without vars */
    tl_value vars;  /* those that change; null unsets one */
    tl_value hidden;
} tl_rebase;

/* `definition` is flat in all of these. */
tl_value tl_overrides_between(tl_arena *arena, const tl_value *from, const tl_value *to);
tl_value tl_overrides_of(tl_world *world, const tl_entity *entity, const tl_value *definition);
tl_value tl_apply_overrides(tl_arena *arena, const tl_value *definition, const tl_value *overrides,
                            tl_precedence precedence);
tl_rebase tl_plan_rebase(tl_world *world, const tl_entity *entity, const tl_value *definition,
                         const tl_value *overrides, tl_precedence precedence);

/* Whether play has given the entity another parent than its definition's. If so, the overrides get
 * the mark `parent`, which is never applied and so stays among the hidden ones. */
bool tl_note_reparenting(tl_arena *arena, const tl_entity *entity, const char *defined_parent,
                         tl_value *overrides);

tl_value tl_overrides_without_pose(tl_arena *arena, const tl_value *overrides);

/* For those from a saved state. Keys other than vars and tags are checked when they are applied. */
bool tl_overrides_are_valid(tl_world *world, const tl_value *overrides);
