/* The bots' model of the world: where each trigger and solid is, and whether events can be
 * predicted. All bots share it on the program's only thread. It is built from the world file.
 * Events only add entities to it and mark entities as unpredictable; shapes never move. */
#pragma once

#include "base/array.h"
#include "base/name_table.h"
#include "bots/world/body.h"
#include "bots/world/solids.h"

/* `may_change` also applies to the entity's descendants. */
typedef struct bot_entity {
    bool may_change; /* The entity may no longer match the world file. */
    bool spawned;    /* An event has described the entity. */
    bool is_in_file;
    bool is_scenery; /* It is static, and the file shows it to every player. */
    const char *name;
    struct bot_entity *parent;
    const bot_node *node; /* NULL unless it is in the file */

    /* A bot sees the entity only while this one is in its view: itself or an ancestor. It is NULL
     * if every player sees the entity. */
    const char *seen_with;
    bool is_hidden; /* No bot sees it, even while touching it. */
    bool announces; /* One of its components has its own `audience`. */

    bool is_trigger, is_interactable;
    bool is_geometric;  /* Only geometry and filters decide when the trigger fires. */
    bool fires_at_once; /* The trigger fires in the tick of the crossing. */
    bool filters_tags, needs_sight;
    bool tells_everyone;                 /* Every bot hears each player enter and exit. */
    bot_collider_set detected_colliders; /* the player's colliders that pass the filter */
    bot_shape shape;
    double exit_margin;
    double tolerance; /* metres by which the server's result may differ from the model's */

    bool enabled; /* its own key, whatever its ancestors' are */
    bool is_solid, is_transparent;
    bool is_door;        /* The solid has conditions or can move, so it may not be in the way. */
    bool contains_solid; /* It or a descendant is a solid. */
} bot_entity;

/* One bot must see another within the first distance, and must not beyond the second. */
typedef struct bot_range {
    double seen_within, unseen_beyond;
} bot_range;

typedef struct bot_world {
    tl_arena *arena;
    const char *path;
    uint64_t file_stamp; /* changes when the file does */
    tl_up_axis up;
    const char *prefab;
    bot_body player;
    bool players_carry_triggers;
    bool reconfigured;     /* A `configure` or `attach` may have changed an audience. */
    bool may_move_players; /* An action may move a player away from the positions that it sends. */
    bool interactors_announce;   /* Some interactor has its own `audience`. */
    bool actions_announce;       /* So has some action. */
    bot_range range, team_range; /* between any two bots, and between two of one team */

    tl_value prefabs;

    bot_solids solids; /* those of the world file */
    bool has_doors, has_spawn_point;
    bool solids_may_move; /* A solid may be where the world file has none. */
    bot_aabb limits;      /* of the positions that bots choose: just within the `bounds` */
    bot_aabb extent;      /* the part of `limits` in which there is anything */

    bot_entity *entities;  /* those of the world file */
    const bot_node *nodes; /* in the same order */
    uint32_t entity_count, trigger_count;
    bot_bvh_node *destinations; /* visible triggers and interactables; there is at least one */
    uint32_t destination_count;

    tl_name_table names; /* maps a name to its index in `all_entities` */
    TL_ARRAY(bot_entity *) all_entities;
} bot_world;

/* Prints the faults and returns false if the file is invalid. Destroy `out` in either case. */
bool bot_world_load(const char *path, const bot_identity *identity, bot_world *out);
void bot_world_destroy(bot_world *world);

/* Whether the file has changed since it was loaded. The server may then have reloaded it, and no
 * event tells of a new `audience` or `near_radius`. It makes a system call. */
bool bot_world_is_outdated(const bot_world *world);

/* Whether the server has made up this name for a player, as it does for bots. */
bool bot_is_player_name(const char *name);

bot_entity *bot_world_find(const bot_world *world, const char *name); /* or NULL */
bot_entity *bot_world_add_spawned(bot_world *world, const char *name);

/* Whether a trigger with this name could have been spawned without being announced. */
bool bot_world_may_have_spawned(const bot_world *world, const char *name);

bool bot_entity_is_predictable(const bot_entity *trigger);

/* audiences.c */
void bot_entity_read_audience(const bot_world *world, bot_entity *out, const bot_node *node,
                              const tl_settings *settings);
void bot_world_read_range(bot_world *world, const tl_settings *settings);

/* Marks the entities that reactions and scripts may change without every bot being told. */
void bot_world_mark_unpredictable(bot_world *world, const tl_level *level);

/* Whether the solid is sure to block every player, just where the world file says. */
bool bot_entity_is_fixed_solid(const bot_entity *solid);

static inline bool bot_world_may_have_solids(const bot_world *world)
{
    return world->solids.count > 0 || world->solids_may_move;
}

typedef enum bot_occlusion { BOT_NOT_HIDDEN, BOT_MAYBE_HIDDEN, BOT_HIDDEN } bot_occlusion;

/* Whether solids keep a player at `pos` out of a trigger, supposing that its body touches it. */
bot_occlusion bot_world_occlusion(const bot_world *world, const bot_entity *trigger, tl_vec3 pos);

static inline double bot_world_height(const bot_world *world, tl_vec3 pos)
{
    return world->up == TL_UP_Y ? pos.y : pos.z;
}

static inline tl_vec3 bot_world_raise(const bot_world *world, tl_vec3 pos, double metres)
{
    *(world->up == TL_UP_Y ? &pos.y : &pos.z) += metres;
    return pos;
}

/* Returns the horizontal vector that has these coordinates when seen from above. */
static inline tl_vec3 bot_world_horizontal(const bot_world *world, double x, double y)
{
    return world->up == TL_UP_Y ? (tl_vec3){x, 0, y} : (tl_vec3){x, y, 0};
}
