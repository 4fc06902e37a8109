/* A change to an entity: its keys as they are, with a patch over them, worn anew. */
#pragma once

#include "definition/outfit.h"

/* What a patch touches decides how much has to be looked at again. */
typedef struct tl_extent {
    bool pose, descendants, shapes, collider_filters, sensor_filters[2];
} tl_extent;

typedef struct tl_change {
    tl_world *world;
    tl_entity *entity, *parent; /* the parent that it is to have */
    tl_value patch;
    tl_extent extent;
    tl_entities tree; /* the entity, and those of its descendants that inherit anew */
    bool literal;     /* what has no shape gets none, and a `rot` is taken as it is */

    tl_outfit *outfits; /* in the scratch arena, from preparing to wearing */
    bool was_single;
} tl_change;

tl_extent tl_extent_of(const tl_value *patch);

/* In this order. Only the first can fail, and only the last sends events. */
tl_status tl_change_prepare(tl_change *change, tl_error *err);
void tl_change_wear(tl_change *change, uint64_t sender);
void tl_change_conclude(const tl_change *change);

/* The patch with a new `parent` (or NULL), under which the entity keeps its local pose. */
tl_value tl_patch_with_parent(tl_world *world, const tl_entity *entity, const tl_value *patch,
                              const char *parent);

/* Of a patch's `enabled`, where null stands for the default. */
static inline bool tl_is_switched_on(const tl_value *enabled)
{
    return enabled->kind == TL_NULL || enabled->boolean;
}

bool tl_has_any(const tl_value *map, const char *const *keys);
#define TL_HAS_ANY(map, ...) tl_has_any(map, (const char *const[]){__VA_ARGS__, NULL})
