/* Shapes, known only by how far a point is from them. */
#pragma once

#include "bots/util/vector.h"
#include "schema/keys.h"

/* Where something is. The lengths of the axes are its scale. */
typedef struct bot_transform {
    tl_vec3 origin, axes[3];
    tl_up up;
} bot_transform;

bot_transform bot_transform_identity(tl_up up);
bot_transform bot_transform_child(const bot_transform *parent, tl_vec3 pos, tl_turn turn,
                                  tl_vec3 scale);

typedef struct bot_plane {
    tl_vec3 normal;
    double offset;
} bot_plane;

/* Any shape but a union. Its own y is the up axis, whichever that is in the world. */
typedef struct bot_primitive {
    tl_shape_kind kind;
    tl_vec3 centre, axes[3]; /* of unit length */
    tl_vec3 half_size;       /* of a box about the centre that holds it */
    double radius;
    tl_vec3 *points;  /* of a prism or hull, in its own axes */
    bot_plane *faces; /* of a hull */
    uint32_t point_count, face_count;
    tl_vec3 interior; /* a point within a hull */
} bot_primitive;

typedef struct bot_shape {
    bot_primitive *parts;
    uint32_t count;
    bot_aabb bounds;
    bool measurable; /* false: only its bounds are known */
} bot_shape;

bot_shape bot_shape_create(tl_arena *arena, const tl_shape_def *shape,
                           const bot_transform *transform);

/* A distance lies between these. Below zero, `high` is a depth that is certain. */
typedef struct bot_interval {
    double low, high;
} bot_interval;

bot_interval bot_primitive_distance(const bot_primitive *shape, tl_vec3 point);
bot_interval bot_shape_distance(const bot_shape *shape, tl_vec3 point);

/* From a part's own axes into the world. */
tl_vec3 bot_primitive_to_world(const bot_primitive *shape, tl_vec3 local);
