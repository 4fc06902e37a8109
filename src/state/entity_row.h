/* An entity's row. The file's entities have one only once something has become of them. */
#pragma once

#include "state/state.h"

typedef struct tl_entity_row {
    const char *name;
    bool spawned, gone; /* what has gone is kept while a timer or a trigger still names it */
    tl_entity *object;  /* of one that has gone */

    /* Unless they are those of the file. The other three have what it inherited worked in. */
    tl_value keys;
    const char *layer;
    tl_vec3 scale;
    bool is_static;

    tl_value tags, vars; /* unless they are those of the file */
    tl_value components[TL_COMPONENT_COUNT];
    bool disabled, described, transient;
    uint64_t sender;

    tl_pose pose, local; /* if it has `keys`, or has moved */
    uint64_t moved_tick;
    uint32_t epoch;
    bool nowhere, fresh, warped;

    tl_value children; /* in order; unless all are as the file made them */
    tl_value riders;

    uint64_t identity;
    tl_value hidden[TL_HIDDEN_KINDS];
} tl_entity_row;

extern const tl_column tl_entity_columns[];
