/* Changes an existing entity by merging a patch into its keys (its properties, as in a world file).
 * It serves `configure`, reloads and returning players, on the world's thread. */
#pragma once

#include "definition/entity_desc.h"

/* What must be recomputed after a patch. `sensor_filters` is indexed by tl_component. */
typedef struct tl_patch_effects {
    bool pose, descendants, shapes, collider_filters, sensor_filters[2];
} tl_patch_effects;

typedef struct tl_entity_change {
    tl_world *world;
    tl_entity *entity, *parent; /* `parent` is the parent after the change */
    tl_value patch;
    tl_patch_effects effects;
    tl_entities tree;       /* the entity, and the descendants that the patch affects */
    bool literal;           /* add no default shape, and do not normalise a unit `rot` */
    bool is_step_of_motion; /* the patch is one tick of the entity's own `scale_to` */

    tl_entity_desc *descs; /* in the scratch arena; valid from prepare to apply */
    bool was_single_focus; /* its interactor's mode before the change */
} tl_entity_change;

tl_patch_effects tl_patch_effects_of(const tl_value *patch);

/* Call prepare, apply and finish in order. Only prepare can fail, and only finish emits events. */
tl_status tl_entity_change_prepare(tl_entity_change *change, tl_error *err);
void tl_entity_change_apply(tl_entity_change *change, uint64_t sender);
void tl_entity_change_finish(const tl_entity_change *change);

/* Returns the patch with a new `parent` (or NULL), under which the entity keeps its local pose. */
tl_value tl_patch_with_parent(tl_world *world, const tl_entity *entity, const tl_value *patch,
                              const char *parent);

/* Reads a patch's `enabled` value, in which null restores the default of true. */
static inline bool tl_enabled_in_patch(const tl_value *enabled)
{
    return enabled->kind == TL_NULL || enabled->boolean;
}

bool tl_has_any(const tl_value *map, const char *const *keys);
#define TL_HAS_ANY(map, ...) tl_has_any(map, (const char *const[]){__VA_ARGS__, NULL})
