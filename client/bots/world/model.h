/* What the bots know of the world: where things are, and how much about each is certain. */
#pragma once

#include "base/array.h"
#include "base/names.h"
#include "bots/util/bvh.h"
#include "bots/world/body.h"

/* An entity. The first two marks hold for its descendants too. */
typedef struct bot_entity {
    bool may_change; /* it may not be as the file has it */
    bool may_reset;  /* it may let go of a player without telling it */
    bool spawned;    /* known only from events */
    const char *name;
    struct bot_entity *parent;

    bool is_trigger, is_interactable;
    bool is_geometric;  /* geometry and filters alone decide when it fires */
    bool fires_at_once; /* it fires in the tick of the crossing */
    bool filters_tags;
    tl_audience audience;
    bot_collider_set detected_colliders;
    bot_shape shape;
    double exit_margin;
    double tolerance; /* metres by which the server may differ from us */
} bot_entity;

typedef struct bot_world {
    tl_arena *arena;
    tl_up up;
    const char *prefab;
    bot_body player;
    bool players_carry_triggers;
    bool reconfigured; /* so audiences may not be as the file has them */

    bot_entity *entities; /* the file's */
    uint32_t entity_count, trigger_count;
    bot_bvh_node *destinations; /* triggers and interactables; never none */
    uint32_t destination_count;

    tl_name_table names; /* of indices into `named` */
    TL_ARRAY(bot_entity *) all_entities;
} bot_world;

/* Prints the faults of a file that cannot be used. Either way, `out` is to be destroyed. */
bool bot_world_load(const char *path, const char *prefab, bot_world *out);
void bot_world_destroy(bot_world *world);

bot_entity *bot_world_find(const bot_world *world, const char *name); /* or NULL */
bot_entity *bot_world_add_spawned(bot_world *world, const char *name);

/* Could a trigger of this name have come into being while the world ran? */
bool bot_world_may_have_spawned(const bot_world *world, const char *name);

bool bot_entity_is_predictable(const bot_entity *trigger);
bool bot_entity_is_resettable(const bot_entity *trigger);

/* Marks what the level's reactions and scripts may change without every bot hearing of it. */
void bot_world_mark_unpredictable(bot_world *world, const tl_level *level);
