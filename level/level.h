/* Turns a parsed world file into a level: a checked, flat list of entities with their prefabs
 * applied. There is no shared state. Results live in the checker's arena and borrow the input. */
#pragma once

#include "schema/keys.h"

#define TL_NO_PARENT UINT32_MAX

/* Everything that is needed to create one entity. */
typedef struct tl_blueprint {
    const char *name;  /* the full name, such as ann/hand */
    tl_value keys;     /* the entity keys, complete and checked; read them with tl_entity_keys */
    uint32_t parent;   /* the index of an earlier or later blueprint, or TL_NO_PARENT */
    bool has_children; /* some entity is nested in this one, or names it as `parent` */
    bool faulty;       /* it or an ancestor has a fault; do not use `keys` or `parent` */
} tl_blueprint;

/* In order of creation, which is the file's order with each entity before its nested children. */
typedef struct tl_blueprints {
    tl_blueprint *items;
    uint32_t count;
} tl_blueprints;

typedef struct tl_level {
    tl_settings settings;                          /* the defaults, if the file's have a fault */
    tl_value settings_keys, vars, prefabs, graphs; /* checked; empty if absent or faulty */
    tl_blueprints entities;
} tl_level;

/* Reports every fault and warning that can be found without geometry. Even when it returns false,
 * `out` holds whatever is valid, so that the caller can look for the remaining faults. */
bool tl_level_read(tl_checker *checker, const tl_value *document, tl_level *out);

/* Flattens the keys of one `spawn`. The first blueprint is the spawned entity itself. The caller
 * must resolve its `parent` key, and any other name of an entity outside the result. */
bool tl_flatten_spawn(tl_checker *checker, const tl_value *prefabs, const tl_value *keys,
                      tl_blueprints *out);

/* Returns a blueprint's keys, with `shape: point` added if the entity is spawned or interactable
 * and has neither a shape nor children. */
tl_value tl_blueprint_keys_with_shape(tl_arena *arena, const tl_blueprint *blueprint,
                                      bool is_spawned);

/* Applies a checked patch to an entity's keys. Maps merge key by key, null removes a key, `yaw` and
 * `rot` replace each other, and a new `shape` drops the dimensions that it does not use. */
tl_value tl_merge_keys(tl_arena *arena, const tl_value *base, const tl_value *patch);
