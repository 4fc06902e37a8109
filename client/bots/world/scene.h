/* Entities as written, with their hierarchy worked out. */
#pragma once

#include "bots/world/solid.h"
#include "level/level.h"

typedef struct node {
    const tl_blueprint *blueprint;
    const struct node *parent;
    tl_entity_def def;
    frame where;
    const char *layer;
    bool enabled, is_static;
} node;

/* In the order of the blueprints. */
node *scene_create(tl_arena *arena, const tl_blueprints *entities, tl_up up);

/* False if the entity has no trigger. */
bool node_trigger(tl_arena *arena, const node *entity, tl_trigger_def *out);
