/* From an entity's keys to the entity, in two steps. Making an outfit may fail and changes no
 * entity; wearing it cannot fail. So a command that dresses many is all or nothing. */
#pragma once

#include "definition/definition.h"

/* What an entity hands down to its children. */
typedef struct tl_heritage {
    tl_vec3 scale;
    int layer;
    bool is_static;
} tl_heritage;

typedef struct tl_outfit {
    tl_value keys;
    tl_entity_def def;
    tl_quat rot; /* relative to the parent */
    tl_heritage heritage;
    tl_shape shape, areas[2]; /* by tl_component */
    bool enabled[TL_COMPONENT_COUNT];
    int32_t ids[TL_COMPONENT_COUNT];
} tl_outfit;

typedef struct tl_fitting {
    const char *name;
    tl_heritage heritage;
    bool has_children, spawned;
    bool inherited; /* `heritage` is its own already, and not its parent's */
} tl_fitting;

tl_heritage tl_heritage_of(const tl_entity *parent, bool is_static); /* static if it has none */

/* Borrows from the keys and the scratch arena. Faults go to the checker. */
bool tl_outfit_make(tl_world *world, tl_checker *checker, const tl_value *keys, tl_fitting fitting,
                    tl_outfit *out);
void tl_outfit_discard(tl_world *world, tl_outfit *outfit);
/* Also forgets the layers that were first named since there were `layers` of them. */
void tl_outfits_abandon(tl_world *world, tl_outfit *outfits, uint32_t count, uint32_t layers);

/* Leaves alone the pose, and whether what already existed is enabled. */
void tl_outfit_wear(tl_world *world, tl_entity *entity, tl_outfit *outfit);

void tl_wear_tags_and_vars(tl_world *world, tl_entity *entity, const tl_entity_def *def);

/* Dresses and places a new entity, after its parent. */
void tl_outfit_debut(tl_world *world, tl_entity *entity, tl_outfit *outfit, bool placed);
