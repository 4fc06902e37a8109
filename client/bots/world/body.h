/* Approximates a player's colliders by spheres, relative to its position, so that their distance
 * from a trigger can be bounded. A body is read-only once it is created. */
#pragma once

#include "bots/world/scene.h"

/* The spheres of radius `outer` together cover the collider. The sphere of radius `inner` lies
 * within it. A negative `inner` means that the collider is at most that far from the centre. */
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

typedef struct bot_body {
    bot_collider *colliders;
    uint32_t count;
    bot_aabb bounds;
    double max_error; /* metres by which the spheres may differ from the true outline */
    bool measurable;
    bool round; /* It is symmetric about the up axis, so turning changes nothing. */
} bot_body;

typedef uint64_t bot_collider_set;

/* Returns false, with the fault recorded in the checker, if there is no such prefab. */
bool bot_body_create(tl_checker *checker, const tl_level *level, const char *prefab, bot_body *out);

bot_collider_set bot_body_filter(const bot_body *player, const tl_filter_def *filter);

/* Bounds the distance between a shape and the given colliders of a player that stands at `pos`. */
bot_interval bot_body_distance(const bot_body *player, bot_collider_set colliders, tl_vec3 pos,
                               const bot_shape *shape);
