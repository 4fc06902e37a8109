/* Resolves a world file's hierarchy: each entity's world transform, and the layer and flags that it
 * inherits. The nodes live in the caller's arena. No shared state. */
#pragma once

#include "bots/world/shape.h"
#include "level/level.h"

typedef struct bot_node {
    const tl_blueprint *blueprint;
    const struct bot_node *parent;
    tl_entity_def def;
    bot_transform transform; /* before any motion */
    const char *layer;
    bool enabled, is_static;
} bot_node;

/* Returns one node for each blueprint, in the same order. */
bot_node *bot_scene_create(tl_arena *arena, const tl_blueprints *entities, tl_up_axis up);

/* Returns false if the entity has no trigger. */
bool bot_node_read_trigger(tl_arena *arena, const bot_node *entity, tl_trigger_def *out);
