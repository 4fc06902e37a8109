/* An entity's row in a saved state. A world file's entity gets a row only if it has changed. */
#pragma once

#include "state/state.h"

typedef struct tl_entity_row {
    const char *name;
    bool spawned, despawned; /* a despawned entity is saved while a timer or trigger refers to it */
    tl_entity *object;       /* set only for a despawned entity */

    /* Set only if the entity's keys differ from the file's. Inherited values are included. */
    tl_value keys;
    const char *layer;
    tl_vec3 scale;
    bool is_static;

    tl_value tags, vars; /* set only if they may differ from the file's */
    tl_value components[TL_COMPONENT_COUNT];
    bool disabled, appearance_announced, transient;
    uint64_t sender; /* the owner of a transient entity */

    tl_pose pose, local; /* set only if it has `keys` or has moved */
    uint64_t moved_tick;
    uint32_t epoch;
    bool moved_by_player, watched_for_walls;
    uint64_t travel_paid_until, spawn_turn;
    tl_last_core last_core;
    bool nowhere, needs_overlap_test, teleported; /* `nowhere`: it has no position */

    tl_value children; /* names in order; null if all are as in the file */
    tl_value riders;
    bool walks, drives; /* a rider that does neither has a seat */
    uint64_t attached_tick;

    uint64_t identity; /* links it to its earlier self across an absence */
    tl_value hidden[TL_HIDDEN_KINDS];
} tl_entity_row;

extern const tl_column tl_entity_columns[];
