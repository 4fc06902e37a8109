/* Overrides are the ways in which play has made an entity differ from its definition in the world
 * file or in a prefab. Only the world's thread computes them.
 *
 * They are a map from the path of a flat key to [the definition's value, play's value], with null
 * for a missing value. They are computed when needed, by comparing the entity with its definition.
 * That misses an override which a new definition has overruled or happens to equal. Those are
 * stored in the entity's hidden state, so that undoing an edit loses nothing.
 *
 * All results are in the scratch arena. A NULL entity stands for the room, which has only vars. */
#pragma once

#include "definition/flat_keys.h"

typedef enum tl_precedence {
    TL_PLAY_WINS,      /* every override applies */
    TL_EDITS_WIN,      /* an edited key beats its override, except vars and tags */
    TL_DEFINITION_WINS /* only overrides of vars and tags are kept */
} tl_precedence;

/* The changes that bring an entity to a new definition with its overrides applied on top. */
typedef struct tl_rebase {
    tl_value patch;  /* as for `configure`, without vars */
    tl_value vars;   /* the vars that change; null unsets one */
    tl_value hidden; /* the overrides that the result no longer shows */
} tl_rebase;

/* Every `definition`, `from` and `to` below is a map of flat keys. */
tl_value tl_overrides_between(tl_arena *arena, const tl_value *from, const tl_value *to);
tl_value tl_overrides_of(tl_world *world, const tl_entity *entity, const tl_value *definition);
tl_value tl_apply_overrides(tl_arena *arena, const tl_value *definition, const tl_value *overrides,
                            tl_precedence precedence);
tl_rebase tl_plan_rebase(tl_world *world, const tl_entity *entity, const tl_value *definition,
                         const tl_value *overrides, tl_precedence precedence);

/* Returns whether the entity was reparented in play. If so, adds a `parent` marker to the
 * overrides. The marker is never applied, so it persists as a hidden override. */
bool tl_record_reparenting(tl_arena *arena, const tl_entity *entity, const char *defined_parent,
                           tl_value *overrides);

/* Validates a saved state's overrides. Only vars and tags are checked before they are applied. */
bool tl_overrides_are_valid(tl_world *world, const tl_value *overrides);
