/* Approximates a player's colliders by spheres, relative to its position, so that their distance
 * from a trigger can be bounded. A body is read-only once it is created. */
#pragma once

#include "bots/world/scene.h"

/* A collider's spheres of radius `outer` together cover it, and each sphere of radius `inner` lies
 * inside it. If `inner` is negative, the collider is at most -inner from `centre`. */
typedef struct bot_sphere {
    tl_vec3 centre;
    double inner, outer;
} bot_sphere;

typedef struct bot_collider {
    const bot_node *entity;
    bot_sphere *spheres;
    uint32_t sphere_count;
    bool is_trigger;
} bot_collider;

/* The ball that solids stop. */
typedef struct bot_core {
    tl_vec3 offset; /* from its object's position */
    double radius;
} bot_core;

/* The margin is for the corners that lost positions cut. */
static inline double bot_core_safe_radius(bot_core core)
{
    return core.radius / BOT_SWEEP_ACCURACY + 0.15;
}

/* What the bots join as. They all have the tags, and each has one of the teams, if there are any.
 */
typedef struct bot_identity {
    const char *prefab;
    tl_texts tags, teams;
} bot_identity;

typedef struct bot_body {
    bot_collider *colliders;
    uint32_t count;
    bot_aabb bounds;
    double max_error;  /* metres by which the spheres may differ from the true outline */
    bool has_distance; /* False if a collider is unsupported or moves, or there are too many. */
    bool has_motion;   /* Some part of it moves or grows by itself. */
    bool ignores_yaw;  /* The body is symmetric about the up axis, so yaw changes nothing. */
    bool has_rot;      /* The prefab is tilted or has a motion, so the bot must send no yaw. */
    double yaw;        /* degrees; the prefab's, at which the colliders are described */

    tl_audience audience; /* the prefab's, or else the room's */
    bool has_own_audience;
    tl_texts teams;      /* the identity's, or else the prefab's one if it has any */
    bool can_be_touched; /* Another player can enter or focus it, and so see it from afar. */

    tl_texts tags;
    const tl_value *actions; /* a map, or NULL */
    bot_core core;
    double core_height; /* above the bottom of the body */
    double max_speed;   /* in metres a second; may be infinity */
} bot_body;

typedef uint64_t bot_collider_set; /* a bit for each index in `colliders` */

/* Returns false, with the fault recorded in the checker, if there is no such prefab. */
bool bot_body_create(tl_checker *checker, const tl_level *level, const bot_identity *identity,
                     bot_body *out);

/* Returns the core of a player or a vehicle, which is one of `nodes`. */
bot_core bot_core_of(const bot_node *nodes, uint32_t count, const bot_node *object);

bot_collider_set bot_body_filter(const bot_body *player, const tl_filter_def *filter);

/* Bounds the distance between a shape and the given colliders of a player that stands at `pos`. */
bot_interval bot_body_distance(const bot_body *player, bot_collider_set colliders, tl_vec3 pos,
                               const bot_shape *shape);
