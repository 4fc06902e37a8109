/* The colliders of a player, as balls about its position. */
#pragma once

#include "bots/world/scene.h"

/* The `outer` balls together cover the collider. An `inner` one lies within it; a radius below
 * zero says instead that the collider is at most that far from the centre. */
typedef struct ball {
    tl_vec3 centre;
    double inner, outer;
} ball;

typedef struct collider {
    const node *entity;
    ball *balls;
    uint32_t ball_count;
    bool is_trigger;
} collider;

typedef struct body {
    collider *colliders;
    uint32_t count;
    box bounds;
    double blur; /* metres by which the balls may miss its outline */
    bool measurable;
    bool round; /* about the up axis, so turning changes nothing */
} body;

typedef uint64_t collider_set;

/* False, with the fault in the checker, if there is no such prefab. */
bool body_create(tl_checker *checker, const tl_level *level, const char *prefab, body *out);

collider_set body_seen_by(const body *player, const tl_filter_def *filter);

/* The gap between a shape and some colliders of a player that stands at `pos`. */
range body_gap(const body *player, collider_set colliders, tl_vec3 pos, const solid *shape);
