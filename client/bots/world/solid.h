/* Shapes, known only by how far a point is from them. */
#pragma once

#include "bots/world/space.h"
#include "schema/keys.h"

/* Where something is. The lengths of the axes are its scale. */
typedef struct frame {
    tl_vec3 origin, axes[3];
    tl_up up;
} frame;

frame world_frame(tl_up up);
frame frame_within(const frame *parent, tl_vec3 pos, tl_turn turn, tl_vec3 scale);

typedef struct plane {
    tl_vec3 normal;
    double offset;
} plane;

/* Any shape but a union. Its own y is the up axis, whichever that is in the world. */
typedef struct part {
    tl_shape_kind kind;
    tl_vec3 centre, axes[3]; /* of unit length */
    tl_vec3 half;            /* of a box about the centre that holds it */
    double radius;
    tl_vec3 *points; /* of a prism or hull, in its own axes */
    plane *faces;    /* of a hull */
    uint32_t point_count, face_count;
    tl_vec3 core; /* a point within a hull */
    box bounds;
} part;

typedef struct solid {
    part *parts;
    uint32_t count;
    box bounds;
    bool measurable; /* false: only its bounds are known */
} solid;

solid solid_create(tl_arena *arena, const tl_shape_def *shape, const frame *where);

/* A distance lies between these. Below zero, `high` is a depth that is certain. */
typedef struct range {
    double low, high;
} range;

range part_distance(const part *shape, tl_vec3 point);
range solid_distance(const solid *shape, tl_vec3 point);

/* From a part's own axes into the world. */
tl_vec3 part_point(const part *shape, tl_vec3 local);
