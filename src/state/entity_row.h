/* An entity's row in a saved state. An entity of the world file has one only if it has changed. */
#pragma once

#include "state/state.h"

typedef struct tl_entity_row {
    const char *name;
    bool spawned, despawned; /* a despawned entity is saved while a timer or trigger refers to it */
    tl_entity *object;       /* set only for a despawned entity */

    /* Set only if the keys differ from the file's. The last three include inherited values. */
    tl_value keys;
    const char *layer;
    tl_vec3 scale;
    bool is_static;

    tl_value tags, vars; /* set only if they may differ from the file's */
    tl_value components[TL_COMPONENT_COUNT];
    bool disabled, appearance_announced, transient;
    uint64_t sender;

    tl_pose pose, local; /* set only if it has `keys` or has moved */
    uint64_t moved_tick;
    uint32_t epoch;
    bool nowhere, needs_overlap_test, teleported;

    tl_value children; /* names in order; null if all are as in the file */
    tl_value riders;

    uint64_t identity;
    tl_value hidden[TL_HIDDEN_KINDS];
} tl_entity_row;

extern const tl_column tl_entity_columns[];
