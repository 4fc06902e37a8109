/* Reads the .map files of Quake and its descendants. No shared state. */
#pragma once

#include "import/model/objects.h"

void tl_read_quake(tl_import_ctx *ctx, const tl_import_file *text);

enum { TL_MAX_BRUSH_FACES = 256, TL_MAX_BRUSH_CORNERS = 4 * TL_MAX_BRUSH_FACES };

typedef struct tl_brush_face {
    tl_vec3 points[3]; /* clockwise, seen from outside */
} tl_brush_face;

typedef struct tl_brush {
    tl_value at;
    TL_ARRAY(tl_brush_face) faces;
} tl_brush;

typedef struct tl_quake_entity {
    tl_value keys; /* a map of strings, which also has the entity's location */
    TL_ARRAY(tl_brush) brushes;
    uint32_t patch_count;
} tl_quake_entity;

typedef TL_ARRAY(tl_quake_entity) tl_quake_entities;

tl_quake_entities tl_parse_quake(tl_import_ctx *ctx, const tl_import_file *text);

/* Finds the corners in map units. Returns their count, or 0 if the faces enclose no volume. */
uint32_t tl_brush_corners(tl_import_ctx *ctx, const tl_brush *brush,
                          tl_vec3 corners[TL_MAX_BRUSH_CORNERS]);
