/* Builds an entity from its keys (its properties, as in a world file), on the world's thread.
 * Making a description may fail, but changes no entity. Applying one cannot fail. So a command that
 * changes many entities is atomic if it makes all descriptions first. */
#pragma once

#include "definition/definition.h"

typedef struct tl_inherited {
    tl_vec3 scale;
    int layer;
    bool is_static;
} tl_inherited;

typedef struct tl_entity_desc {
    tl_value keys;
    tl_entity_def def;
    tl_quat rot; /* relative to the parent */
    tl_inherited inherited;
    tl_shape shape, areas[2]; /* by tl_component */
    bool enabled[TL_COMPONENT_COUNT];
    int32_t ids[TL_COMPONENT_COUNT];
} tl_entity_desc;

typedef struct tl_entity_desc_options {
    const char *name;
    tl_inherited inherited;
    bool has_children, spawned; /* these decide whether the shape defaults to a point */
    bool inherited_is_final;    /* use `inherited` as is; it is not the parent's */
} tl_entity_desc_options;

/* `is_static` is the default for an entity that has no parent. */
tl_inherited tl_inherited_from(const tl_entity *parent, bool is_static);

/* The result points into the keys and the scratch arena. Faults are reported to the checker. */
bool tl_entity_desc_make(tl_world *world, tl_checker *checker, const tl_value *keys,
                         tl_entity_desc_options options, tl_entity_desc *out);
void tl_entity_desc_discard(tl_world *world, tl_entity_desc *desc);
/* Discards the descriptions, and unregisters all layers after the first `layers`. */
void tl_roll_back_descs(tl_world *world, tl_entity_desc *descs, uint32_t count, uint32_t layers);

/* Does not change the pose, or the `enabled` flag of the entity and of its existing components. */
void tl_entity_desc_apply(tl_world *world, tl_entity *entity, tl_entity_desc *desc);

/* motion_desc.c. `desc` must have a `motion`. */
void tl_check_motion(tl_world *world, tl_checker *checker, const char *name,
                     const tl_entity_desc *desc, tl_vec3 parent_scale);

void tl_apply_tags_and_vars(tl_world *world, tl_entity *entity, const tl_entity_def *def);

/* Applies a description to a new entity and sets its pose. Its parent must be initialised first. */
void tl_entity_init(tl_world *world, tl_entity *entity, tl_entity_desc *desc, bool placed);
