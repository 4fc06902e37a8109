/* The bots' model of the world: where each trigger is, and whether its events can be predicted. All
 * bots share it on the program's only thread. It is built from the world file. Events only add
 * entities to it and mark entities as unpredictable; shapes never move. */
#pragma once

#include "base/array.h"
#include "base/name_table.h"
#include "bots/util/bvh.h"
#include "bots/world/body.h"

/* `may_change` and `may_reset` also apply to the entity's descendants. */
typedef struct bot_entity {
    bool may_change; /* The entity may no longer match the world file. */
    bool may_reset;  /* The trigger may release a player without sending an exit. */
    bool spawned;    /* The entity is known only from events. */
    const char *name;
    struct bot_entity *parent;

    bool is_trigger, is_interactable;
    bool is_geometric;  /* Only geometry and filters decide when the trigger fires. */
    bool fires_at_once; /* The trigger fires in the tick of the crossing. */
    bool filters_tags;
    tl_audience audience;
    bot_collider_set detected_colliders; /* the player's colliders that pass the filter */
    bot_shape shape;
    double exit_margin;
    double tolerance; /* metres by which the server's result may differ from the model's */
} bot_entity;

typedef struct bot_world {
    tl_arena *arena;
    tl_up_axis up;
    const char *prefab;
    bot_body player;
    bool players_carry_triggers;
    bool reconfigured; /* An entity was configured, so audiences may differ from the file. */

    bot_entity *entities; /* those of the world file */
    uint32_t entity_count, trigger_count;
    bot_bvh_node *destinations; /* triggers and interactables; there is at least one */
    uint32_t destination_count;

    tl_name_table names; /* maps a name to its index in `all_entities` */
    TL_ARRAY(bot_entity *) all_entities;
} bot_world;

/* Prints the faults and returns false if the file is invalid. Destroy `out` in either case. */
bool bot_world_load(const char *path, const char *prefab, bot_world *out);
void bot_world_destroy(bot_world *world);

bot_entity *bot_world_find(const bot_world *world, const char *name); /* or NULL */
bot_entity *bot_world_add_spawned(bot_world *world, const char *name);

/* Whether a trigger with this name could have been spawned without being announced. */
bool bot_world_may_have_spawned(const bot_world *world, const char *name);

bool bot_entity_is_predictable(const bot_entity *trigger);
bool bot_entity_is_resettable(const bot_entity *trigger);

/* Marks the entities that reactions and scripts may change without every bot being told. */
void bot_world_mark_unpredictable(bot_world *world, const tl_level *level);
