/* The state of reading one Tiled map, and the steps that share it. Only the importing thread uses
 * it. */
#pragma once

#include "import/tiled/tiles.h"

/* A layer, with what it inherits from its groups. */
typedef struct tl_tiled_layer {
    const tl_value *value;
    const char *name;
    int64_t id;
    tl_tiled_grid grid; /* moved by the layer's offset */
    tl_tiled_solidity solidity;
    bool has_spawns;
    tl_value tags; /* a list that its entities share */
} tl_tiled_layer;

/* How an object was marked as a spawn point. */
typedef enum tl_tiled_spawn_mark {
    TL_SPAWN_UNMARKED,
    TL_SPAWN_BY_NAME,   /* counts only if the map has no other spawn point */
    TL_SPAWN_BY_LAYER,  /* counts unless its layer has an object for the player */
    TL_SPAWN_BY_PLAYER, /* is on such a layer, and is named or classed as the player */
    TL_SPAWN_BY_CLASS
} tl_tiled_spawn_mark;

/* An object of an object layer, and the entity that it may become. */
typedef struct tl_tiled_entity {
    tl_tiled_object source;
    const tl_tiled_layer *layer;
    tl_import_object draft; /* has its label, number and location */
    tl_value properties;    /* as they are written */
    tl_tiled_kind kind;
    tl_tiled_solidity solidity;
    const struct tl_tiled_entity *line; /* the one that it follows, which may be itself */
    bool is_only_path;                  /* others follow it, and it becomes no entity */

    tl_import_object *imported;
    tl_vec3 pos;
    tl_bounds extent;
    tl_tiled_spawn_mark spawn_mark;
    bool only_draws_wall;
    struct tl_tiled_entity *next;
} tl_tiled_entity;

typedef struct tl_tiled_reader {
    tl_import_ctx *ctx;
    tl_tiled_cache cache;
    tl_tiled_conventions conventions;
    tl_tiled_grid grid;
    bool infinite;
    tl_tiled_cell last_cell; /* of a finite map; -1 if the map gives no size */
    TL_ARRAY(tl_tiled_layer *) tile_layers;
    TL_ARRAY(tl_tiled_entity *) objects;
    tl_tiled_entity *first_entity, **end_of_entities; /* the objects that have become entities */
    tl_bounds chunks_extent;                          /* of an infinite map */
    bool has_collision_data;
} tl_tiled_reader;

/* Adds an object with the layer's name as its tag. */
tl_import_object *tl_tiled_add_object(tl_import_ctx *ctx, const tl_tiled_layer *layer,
                                      tl_import_object object);
/* Sets `solid` or `spawn_point`. */
void tl_tiled_set_flag(tl_import_ctx *ctx, tl_import_object *object, const char *key);
/* Reports a layer whose walls are decoration. */
void tl_tiled_skip_drawn_walls(tl_import_ctx *ctx, const tl_tiled_layer *layer);
/* Returns the object's name in the editor, or else # and its id. */
const char *tl_tiled_label_of(tl_import_ctx *ctx, const tl_tiled_entity *entity);
bool tl_tiled_is_motion_property(const char *name);

/* These are the steps, in order. Each may depend on all that the earlier ones have found. */
void tl_tiled_list_objects(tl_tiled_reader *reader, const tl_tiled_layer *layer);
void tl_tiled_find_paths(tl_tiled_reader *reader);
void tl_tiled_read_objects(tl_tiled_reader *reader);
void tl_tiled_read_tile_layers(tl_tiled_reader *reader);
void tl_tiled_finish_objects(tl_tiled_reader *reader);
void tl_tiled_add_motion(tl_import_ctx *ctx, const tl_tiled_entity *entity);
void tl_tiled_set_bounds(tl_tiled_reader *reader);
