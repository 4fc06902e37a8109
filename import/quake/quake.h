/* The .map files of Quake and its descendants. */
#pragma once

#include "import/things.h"

enum { TL_MAX_BRUSH_FACES = 256, TL_MAX_BRUSH_CORNERS = 4 * TL_MAX_BRUSH_FACES };

typedef struct tl_face {
    tl_vec3 points[3]; /* clockwise, seen from outside */
} tl_face;

typedef struct tl_brush {
    tl_value at;
    const tl_face *faces;
    uint32_t face_count;
    struct tl_brush *next;
} tl_brush;

typedef struct tl_quake_entity {
    tl_value keys; /* a map of text, with the entity's position */
    tl_brush *brushes;
    uint32_t patch_count;
    struct tl_quake_entity *next;
} tl_quake_entity;

const tl_quake_entity *tl_parse_quake(tl_job *job, const tl_job_file *text);

/* In the map's units. Returns 0 if the faces enclose no volume. */
uint32_t tl_brush_corners(tl_job *job, const tl_brush *brush,
                          tl_vec3 corners[TL_MAX_BRUSH_CORNERS]);
