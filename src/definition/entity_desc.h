/* From an entity's keys to the entity, in two steps. Making an outfit may fail and changes no
 * entity; wearing it cannot fail. So a command that dresses many is all or nothing. */
#pragma once

#include "definition/definition.h"

/* What an entity hands down to its children. */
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
    bool has_children, spawned;
    bool inherited_is_final; /* `heritage` is its own already, and not its parent's */
} tl_entity_desc_options;

tl_inherited tl_inherited_from(const tl_entity *parent, bool is_static); /* static if it has none */

/* Borrows from the keys and the scratch arena. Faults go to the checker. */
bool tl_entity_desc_make(tl_world *world, tl_checker *checker, const tl_value *keys,
                         tl_entity_desc_options options, tl_entity_desc *out);
void tl_entity_desc_discard(tl_world *world, tl_entity_desc *desc);
/* Also forgets the layers that were first named since there were `layers` of them. */
void tl_entity_descs_roll_back(tl_world *world, tl_entity_desc *descs, uint32_t count,
                               uint32_t layers);

/* Leaves alone the pose, and whether what already existed is enabled. */
void tl_entity_desc_apply(tl_world *world, tl_entity *entity, tl_entity_desc *desc);

void tl_apply_tags_and_vars(tl_world *world, tl_entity *entity, const tl_entity_def *def);

/* Dresses and places a new entity, after its parent. */
void tl_entity_init(tl_world *world, tl_entity *entity, tl_entity_desc *desc, bool placed);
