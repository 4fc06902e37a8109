/* The colliders of a player, as balls about its position. */
#pragma once

#include "bots/world/scene.h"

/* The `outer` balls together cover the collider. An `inner` one lies within it; a radius below
 * zero says instead that the collider is at most that far from the centre. */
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
    double max_error; /* metres by which the balls may miss its outline */
    bool measurable;
    bool round; /* about the up axis, so turning changes nothing */
} bot_body;

typedef uint64_t bot_collider_set;

/* False, with the fault in the checker, if there is no such prefab. */
bool bot_body_create(tl_checker *checker, const tl_level *level, const char *prefab, bot_body *out);

bot_collider_set bot_body_filter(const bot_body *player, const tl_filter_def *filter);

/* The gap between a shape and some colliders of a player that stands at `pos`. */
bot_interval bot_body_distance(const bot_body *player, bot_collider_set colliders, tl_vec3 pos,
                               const bot_shape *shape);
