/* The bots' own geometry. A shape is a union of primitives, and its only query is the signed
 * distance to a point. Shapes live in the caller's arena, and are read-only once created. */
#pragma once

#include "bots/util/vector.h"
#include "schema/keys.h"

typedef struct bot_transform {
    tl_vec3 origin, axes[3]; /* The lengths of the axes are the scale. */
    tl_up_axis up;
} bot_transform;

bot_transform bot_transform_identity(tl_up_axis up);
bot_transform bot_transform_child(const bot_transform *parent, tl_vec3 pos,
                                  tl_orientation orientation, tl_vec3 scale);

typedef struct bot_plane {
    tl_vec3 normal;
    double offset;
} bot_plane;

/* Any shape except a union. Its local y is the world's up axis, whether that is y or z. */
typedef struct bot_primitive {
    tl_shape_kind kind;
    tl_vec3 centre, axes[3]; /* The axes have unit length. */
    tl_vec3 half_size;       /* of the local bounding box around `centre` */
    double radius;
    tl_vec3 *points;  /* of a prism or hull, in local axes */
    bot_plane *faces; /* of a hull */
    uint32_t point_count, face_count;
    tl_vec3 interior; /* a point within a hull */
} bot_primitive;

typedef struct bot_shape {
    bot_primitive *primitives;
    uint32_t count;
    bot_aabb bounds;
    bool has_distance; /* If false, only `bounds` is valid. */
} bot_shape;

bot_shape bot_shape_create(tl_arena *arena, const tl_shape_def *shape,
                           const bot_transform *transform);

/* Lower and upper bounds on a signed distance. If `high` is negative, the overlap is certain. */
typedef struct bot_interval {
    double low, high;
} bot_interval;

bot_interval bot_primitive_distance(const bot_primitive *shape, tl_vec3 point);
bot_interval bot_shape_distance(const bot_shape *shape, tl_vec3 point);

tl_vec3 bot_primitive_to_world(const bot_primitive *shape, tl_vec3 local);
