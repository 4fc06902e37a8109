/* What the bots know of the world: where things are, and how much about each is certain. */
#pragma once

#include "base/array.h"
#include "base/names.h"
#include "bots/world/body.h"
#include "bots/world/tree.h"

/* An entity. The first two marks hold for its descendants too. */
typedef struct site {
    bool changeable; /* it may not be as the file has it */
    bool resettable; /* it may let go of a player without telling it */
    bool spawned;    /* known only from events */
    const char *name;
    struct site *parent;
    box bounds;

    bool is_trigger, is_interactable;
    bool plain;  /* geometry and filters alone decide when it fires */
    bool prompt; /* it fires in the tick of the crossing */
    bool filters_tags;
    tl_audience audience;
    collider_set sees;
    solid shape;
    double exit_margin;
    double slack; /* metres by which the server may differ from us */
} site;

typedef struct atlas {
    tl_arena *arena;
    tl_up up;
    const char *prefab;
    body player;
    bool players_carry_triggers;
    bool reconfigured; /* so audiences may not be as the file has them */

    site *sites; /* the file's */
    uint32_t site_count, trigger_count;
    tree_item *landmarks; /* triggers and interactables; never none */
    uint32_t landmark_count;

    tl_name_table names; /* of indices into `named` */
    TL_ARRAY(site *) named;
} atlas;

/* Prints the faults of a file that cannot be used. Either way, `out` is to be destroyed. */
bool atlas_load(const char *path, const char *prefab, atlas *out);
void atlas_destroy(atlas *world);

site *atlas_find(const atlas *world, const char *name); /* or NULL */
site *atlas_add_spawned(atlas *world, const char *name);

/* Could a trigger of this name have come into being while the world ran? */
bool atlas_explains(const atlas *world, const char *name);

bool site_is_predictable(const site *trigger);
bool site_is_resettable(const site *trigger);

/* Marks what the level's reactions and scripts may change without every bot hearing of it. */
void atlas_mark_doubts(atlas *world, const tl_level *level);
