/* A world file, checked and flattened: prefabs are applied and nested children are listed. */
#pragma once

#include "schema/keys.h"

#define TL_NO_PARENT UINT32_MAX

typedef struct tl_blueprint {
    const char *name;  /* in full: ann/hand */
    tl_value keys;     /* whole and checked, to be read through tl_entity_keys */
    uint32_t parent;   /* an index, which may be a later one, or TL_NO_PARENT */
    bool has_children; /* nested or by `parent` */
    bool faulty;       /* it or an ancestor has a fault, so `keys` and `parent` are unusable */
} tl_blueprint;

/* In order of creation: as written, each entity before its nested children. */
typedef struct tl_blueprints {
    tl_blueprint *items;
    uint32_t count;
} tl_blueprints;

typedef struct tl_level {
    tl_settings settings;                          /* defaults, if they have a fault */
    tl_value settings_keys, vars, prefabs, graphs; /* checked; empty if absent or faulty */
    tl_blueprints entities;
} tl_level;

/* Reports every fault and warning that needs no geometry. Even when it returns false, `out` holds
 * what was sound, so that the caller can go on to find the rest. */
bool tl_level_read(tl_checker *checker, const tl_value *document, tl_level *out);

/* The same flattening for the keys of one `spawn`. The first blueprint is the entity itself; its
 * `parent` key, like all that names entities outside the result, is left to the caller. */
bool tl_flatten_spawn(tl_checker *checker, const tl_value *prefabs, const tl_value *keys,
                      tl_blueprints *out);

/* A blueprint's keys, with the point that it has for a shape if it needs one. */
tl_value tl_blueprint_keys_with_shape(tl_arena *arena, const tl_blueprint *blueprint,
                                      bool is_spawned);

/* An entity's keys with a checked patch over them. Maps merge key by key, null removes a key, `yaw`
 * and `rot` replace each other, and a new `shape` drops the dimensions that it has no use for. */
tl_value tl_merge_keys(tl_arena *arena, const tl_value *base, const tl_value *patch);
