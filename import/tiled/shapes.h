/* Converts the outline of a Tiled object to upright shapes in the world. No shared state. */
#pragma once

#include "import/tiled/grid.h"
#include "import/tiled/templates.h"

typedef struct tl_tiled_shape {
    tl_vec3 pos;
    double yaw;
    tl_value parts;   /* a list of maps of shape keys, relative to `pos` and `yaw` */
    tl_bounds extent; /* on the ground, and containing `pos` */
    bool fills_extent;
} tl_tiled_shape;

typedef enum tl_tiled_kind {
    TL_TILED_POLYGON,
    TL_TILED_POLYLINE,
    TL_TILED_TEXT,
    TL_TILED_POINT,
    TL_TILED_ELLIPSE,
    TL_TILED_CAPSULE,
    TL_TILED_RECTANGLE
} tl_tiled_kind;

typedef enum tl_tiled_purpose {
    TL_TILED_AS_AREA,
    TL_TILED_AS_WALL, /* lines count too */
    TL_TILED_AS_SPAWN /* `pos` is inside the shape */
} tl_tiled_purpose;

tl_tiled_kind tl_tiled_kind_of(tl_import_ctx *ctx, const tl_tiled_object *object);

/* Returns the screen's frame, moved to the object's position and turned with the object. */
tl_tiled_frame tl_tiled_object_frame(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                                     const tl_tiled_object *object);

/* A point, text and an outline without area have no parts. */
tl_tiled_shape tl_tiled_object_shape(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                                     const tl_tiled_object *object, tl_tiled_purpose purpose);

/* Returns the points of a polyline or a polygon, in the world. */
tl_points tl_tiled_line_points(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                               const tl_tiled_object *object);

/* These are centred on the frame's origin. `at` is for errors. */
tl_tiled_shape tl_tiled_rectangle(tl_import_ctx *ctx, const tl_value *at, tl_tiled_frame frame,
                                  tl_pixels size);
tl_tiled_shape tl_tiled_polygon(tl_import_ctx *ctx, const tl_value *at, tl_tiled_frame frame,
                                const tl_pixels *outline, uint32_t count);

/* Returns the keys of a union's part, which is `keys` at this offset and yaw. */
tl_value tl_tiled_part(tl_import_ctx *ctx, const tl_value *keys, tl_vec3 offset, double yaw);

/* Sets an object's pose. */
void tl_tiled_set_pose(tl_import_ctx *ctx, tl_import_object *object, tl_vec3 pos, double yaw);
