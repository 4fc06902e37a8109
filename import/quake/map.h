/* A parsed .map, in the map's own units. No shared state. */
#pragma once

#include "import/model/objects.h"

enum { TL_MAX_BRUSH_FACES = 256, TL_MAX_BRUSH_CORNERS = 4 * TL_MAX_BRUSH_FACES };

/* The games share a syntax, but give other meanings to some spawnflags and textures. */
typedef enum tl_quake_game { TL_QUAKE, TL_QUAKE_2, TL_QUAKE_3, TL_HALF_LIFE } tl_quake_game;

typedef struct tl_brush_face {
    tl_vec3 points[3];   /* clockwise, seen from outside */
    const char *texture; /* in lower case */
    bool has_flags;      /* only Quake II and III write them */
    uint32_t content_flags, surface_flags;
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
tl_quake_game tl_quake_game_of(const tl_import_file *text, tl_quake_entities entities);

/* An absent key is empty. */
const char *tl_quake_text(const tl_quake_entity *entity, const char *key);
/* As in the games, a key that is 0 or no number counts as absent. */
double tl_quake_number(const tl_quake_entity *entity, const char *key, double fallback);
bool tl_quake_has_flag(const tl_quake_entity *entity, uint32_t spawnflag);
/* Degrees, from `angle` or `angles`. For a door, -1 means up and -2 down. */
double tl_quake_yaw(const tl_quake_entity *entity);
tl_vec3 tl_quake_origin(tl_import_ctx *ctx, const tl_quake_entity *entity);

typedef enum tl_brush_contents {
    TL_BRUSH_SOLID,
    TL_BRUSH_CLIP, /* stops players, but is invisible */
    TL_BRUSH_LIQUID,
    TL_BRUSH_EMPTY, /* a mark for the compiler or for bots */
    TL_BRUSH_ORIGIN /* marks a pivot, and is no part of its entity's volume */
} tl_brush_contents;

tl_brush_contents tl_brush_contents_of(const tl_brush *brush, tl_quake_game game);

/* Finds the corners. Returns their count, or 0 if the faces enclose no volume. */
uint32_t tl_brush_corners(tl_import_ctx *ctx, const tl_brush *brush,
                          tl_vec3 corners[TL_MAX_BRUSH_CORNERS]);
/* Returns whether the point is behind every face, or at most `margin` in front. The brush must have
 * passed tl_brush_corners. */
bool tl_brush_contains(const tl_brush *brush, tl_vec3 point, double margin);
/* Returns whether a corner is on a face that is level enough to stand on. */
bool tl_brush_is_floor_corner(const tl_brush *brush, tl_vec3 corner);
