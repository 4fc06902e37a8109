/* Entities: their data, names, hierarchy and lifetime. Each belongs to one world's thread. An
 * entity keeps its address until it is freed, which is at least one tick after its despawn, because
 * that tick's events point at its name.
 *
 * An entity is "absent" while only a record of it remains, because its player has left or a reload
 * has removed it. If it returns, it is a new entity, called its successor. */
#pragma once

#include "geometry/geometry.h"
#include "grid/grid.h"
#include "schema/commands.h"
#include "support/atom.h"
#include "support/pool.h"
#include "world/entity_motion.h"
#include <tripline/tripline.h>

typedef struct tl_entity tl_entity;
typedef TL_ARRAY(tl_entity *) tl_entities;
typedef TL_ARRAY(tl_member) tl_vars; /* sorted by key; keys and text values are atoms */

/* The roles in which an entity takes up space. Each role has its own spatial index, so that players
 * in a crowd are never tested against each other. */
typedef enum tl_volume_kind {
    TL_VOLUME_TRIGGER = TL_TRIGGER,
    TL_VOLUME_AREA = TL_INTERACTOR, /* an interactor's area */
    TL_VOLUME_COLLIDER,             /* an ordinary collider */
    TL_VOLUME_TRIGGER_COLLIDER,     /* a collider whose shape is also a trigger */
    TL_VOLUME_INTERACTABLE,         /* an interactable's collider; also one of the two above */
    TL_VOLUME_COUNT
} tl_volume_kind;

enum {
    TL_TRIGGER_BIT = 1 << TL_VOLUME_TRIGGER,
    TL_AREA_BIT = 1 << TL_VOLUME_AREA,
    TL_COLLIDER_BIT = 1 << TL_VOLUME_COLLIDER,
    TL_TRIGGER_COLLIDER_BIT = 1 << TL_VOLUME_TRIGGER_COLLIDER,
    TL_INTERACTABLE_BIT = 1 << TL_VOLUME_INTERACTABLE,
    TL_ALL_VOLUMES = (1 << TL_VOLUME_COUNT) - 1
};

/* Only an entity with a parent, a carrier, children, riders or a scale has one of these. A rider is
 * an entity that `attach` has put on a carrier. */
typedef struct tl_hierarchy_node {
    tl_entity *entity, *parent, *carrier;
    tl_entity *driver; /* the rider that drives it, or NULL */
    tl_list_head children, riders;
    tl_list_link as_child, as_rider;
    tl_pose local;          /* relative to the carrier, or else the parent */
    tl_vec3 scale;          /* along its own axes, including its ancestors' scale */
    tl_ride_mode mode;      /* while it has a carrier */
    uint64_t attached_tick; /* likewise */
} tl_hierarchy_node;

/* Hidden state is saved state that refers to something the current world file lacks. It is kept in
 * case a later reload brings that back. */
typedef enum tl_hidden_kind {
    TL_HIDDEN_OVERRIDES,
    TL_HIDDEN_GATES,
    TL_HIDDEN_KINDS
} tl_hidden_kind;

typedef struct tl_solid_state {
    uint32_t proxy_id; /* its box in an index of solids, or 0 */
    bool is_indexed_as_static;
    bool present, conditional, transparent;
} tl_solid_state;

/* The static solids that reach into a region ahead of a player. It is not saved. */
typedef struct tl_solid_cache {
    uint64_t version; /* valid while it equals static_solids_version */
    tl_aabb region;
    uint32_t count, slots[5];
} tl_solid_cache;

/* Where a player's own last move has left its core. It is void once anything else has moved it. */
typedef struct tl_last_core {
    tl_vec3 pos, offset; /* the player's local position, and the core's offset from that */
    bool is_set;
} tl_last_core;

/* Data that most entities lack, so it is allocated on first use. */
typedef struct tl_entity_extras {
    /* A player's move reads these, so they stay together. */
    double max_speed;           /* metres per second; may be infinite */
    tl_core_def *core;          /* its `core` key, or NULL */
    uint64_t travel_paid_until; /* see tl_speed_limiter */
    bool may_tilt;
    bool moved_by_player;   /* marks a car, or a player that an embedding game has spawned itself */
    bool watched_for_walls; /* it is in tl_rules_state.players_near_walls */
    uint32_t mover_number;  /* 1 + its index in tl_movers, or 0 */
    tl_last_core last_core;
    tl_solid_cache near_solids;

    tl_solid_state solid;
    struct tl_spawn_point *spawn_point; /* or NULL */
    uint64_t spawn_turn; /* orders spawn points by their last use; 0 if it has had none */
    tl_entity *entity;
    tl_audience audience;    /* its own key, or 0 */
    uint32_t history_number; /* 1 + its index in tl_pose_histories, or 0 */
    const char *team;        /* its own key as an atom, or NULL */
    tl_atom_set tags;
    tl_vars vars;
    struct tl_transient_owner *transient_owner; /* set if the entity is transient */
    tl_list_link as_transient;
    struct tl_graph_state *graph_states; /* its state in graphs with `per` */
    struct tl_player *player;            /* the player that it belongs to, or NULL */
    uint64_t identity;                   /* an id shared with its successors; 0 if never absent */
    uint8_t *hidden[TL_HIDDEN_KINDS];    /* packed values, or NULL */
} tl_entity_extras;

/* The fields that the search for crossings reads come first, so that it loads few cache lines. */
struct tl_entity {
    tl_shape shape;
    tl_quat rot;                 /* in the world */
    tl_entity *object;           /* its nearest `root` ancestor, or its topmost; may be itself */
    struct tl_entity_path *path; /* NULL unless its moves need one; see path.h */
    uint32_t slot;               /* its index in tl_entity_store */
    uint32_t layer : 8;
    uint32_t frozen_volumes : 5;      /* volumes that cross nothing more in this tick */
    uint32_t is_static : 1, root : 1; /* its `static` and `root` keys */
    uint32_t enabled : 1;             /* its `enabled` key, ignoring its ancestors */
    uint32_t live : 1;                /* it and its ancestors are enabled and not despawning */
    uint32_t placed : 1;              /* it has a position; otherwise it is "nowhere" */
    uint32_t needs_overlap_test : 1;  /* what it overlaps at time 0 is not yet known */
    uint32_t teleported : 1;          /* a teleport is why it needs that test */
    uint32_t disable_pending : 1;     /* a `disable` is deferred in its path */
    uint32_t pose_pending : 1; /* an `attach` or `configure` that sets its pose waits in its path */
    uint32_t name_released : 1;        /* another entity may take its name */
    uint32_t leaving : 1;              /* it is exiting its triggers, to become absent */
    uint32_t despawning : 1;           /* its despawn has begun */
    uint32_t despawned : 1;            /* its despawn is complete */
    uint32_t release_pending : 1;      /* it is in tl_entity_store.pending_release */
    uint32_t appearance_announced : 1; /* it was spawned or configured, so snapshots describe it */
    uint32_t is_shot : 1;              /* a projectile of the `sweep` command; lasts one tick */
    uint32_t keys_changed : 1;         /* `keys` may differ from the file, so it is saved */
    uint32_t state_changed : 1;        /* its tags, vars or `enabled` flags may differ too */
    uint32_t visited : 1;              /* a temporary mark for traversals */
    struct tl_component_state *components[TL_COMPONENT_COUNT];
    tl_list_head contacts;  /* a tl_contact for each sensor that its shape overlaps */
    tl_list_head presences; /* a tl_presence for each sensor that counts it as inside */

    uint64_t serial; /* order of creation */
    char *name;
    uint8_t *keys; /* packed: the world-file keys that no other field holds */
    tl_hierarchy_node *hierarchy;
    tl_entity_extras *extras;
    uint32_t proxy_ids[TL_VOLUME_COUNT]; /* its box in each spatial index, or 0 */
    uint32_t name_hash, epoch;           /* see tl_world_epoch */
    uint32_t ref_count; /* 1 until despawned, plus 1 for each timer etc. that uses it */
};

enum { TL_PAGE_ENTITIES = 64, TL_RECENT_KEYS = 64 };

typedef struct tl_despawned_name {
    const char *name; /* an atom */
    bool is_public_in_file;
} tl_despawned_name;

typedef struct tl_entity_store {
    TL_ARRAY(tl_entity_motion) motions; /* by slot */
    TL_ARRAY(tl_entity *) pages;        /* never moved, so entities keep their address */
    /* The first slots are those of the world's template, if it has one; see sharing.h. They are in
     * no page. `directory` points at their entities, through a table for each TL_PAGE_ENTITIES. */
    uint32_t template_slots;
    tl_entity ***directory;
    const struct tl_entity_store *shared;
    TL_ARRAY(uint32_t) free_slots;
    tl_table names, transient_owners;
    tl_entities pending_release;
    TL_ARRAY(tl_despawned_name) despawned_file_entities;
    const bool *public_in_file; /* in the file's order; in the level's arena */
    struct tl_packed_keys *recent_keys[TL_RECENT_KEYS]; /* by hash */
    tl_pool replacement_pool, hierarchy_pool, extras_pool;
    uint32_t count;
    uint64_t last_serial, last_file_serial; /* the world file's entities are created first */
} tl_entity_store;

/* entity.c. A new entity has no position, no shape and no active volume. */
tl_entity *tl_entity_create(tl_world *world, const char *name);
/* Like tl_entity_create, with the name, slot and serial of a shared entity. */
tl_entity *tl_entity_replace(tl_world *world, const tl_entity *shared);
/* Makes space for more slots than `count`, the first of which get these motions. */
void tl_grow_slots(tl_world *world, const tl_entity_motion *motions, uint32_t count);
/* Both return NULL for a NULL name. The first copies a shared entity, so it may allocate. */
tl_entity *tl_entity_named(tl_world *world, const char *name);
const tl_entity *tl_peek_named(const tl_world *world, const char *name);
tl_status tl_unknown_entity(const char *name, tl_error *err);
/* These two may return a shared entity. */
tl_entity *tl_entity_by_id(const tl_world *world, tl_entity_id id); /* even if despawned */
tl_entity *tl_existing_entity_by_id(const tl_world *world, tl_entity_id id);
tl_entity_id tl_id_of(const tl_world *world, const tl_entity *entity);
void tl_entity_release_name(tl_world *world, tl_entity *entity);
void tl_entity_retain(tl_entity *entity); /* retain and release ignore NULL */
void tl_entity_release(tl_world *world, tl_entity *entity);
void tl_entity_free(tl_world *world, tl_entity *entity);
bool tl_entity_is_older(const void *a, const void *b);   /* a comparison for tl_entities */
void tl_sort_unique(tl_world *world, tl_entities *list); /* oldest first, without repeats */
/* These list the entities oldest first, including despawned ones that are still retained.
 * tl_all_entities uses the scratch arena, and leaves out the shared ones. */
tl_entities tl_all_entities(const tl_world *world);
tl_entities tl_all_entities_in(const tl_world *world, tl_arena *arena);

/* sharing.c. Returns the world's own version of an entity, which it may change and point at. */
tl_entity *tl_own(tl_world *world, const tl_entity *entity); /* NULL for NULL */
void tl_own_all(tl_world *world);

/* packed_keys.c */
void tl_entity_set_keys(tl_world *world, tl_entity *entity, const tl_value *map);
void tl_entity_clear_keys(tl_world *world, tl_entity *entity);

/* hierarchy.c. Lists are in the scratch arena, and have `top` first and ancestors before their
 * descendants. Followers are the children and riders that move when `top` moves. */
tl_hierarchy_node *tl_ensure_hierarchy_node(tl_world *world, tl_entity *entity);
void tl_set_parent(tl_world *world, tl_entity *entity, tl_entity *parent);
void tl_set_carrier(tl_world *world, tl_entity *entity, tl_entity *carrier);
void tl_set_ride_mode(tl_world *world, tl_entity *rider, tl_ride_mode mode); /* after its carrier */
tl_entity *tl_driver_of(const tl_entity *carrier);                           /* or NULL */
tl_entities tl_with_descendants(tl_world *world, tl_entity *top);
tl_entities tl_with_followers(tl_world *world, tl_entity *top);
/* Returns whether `entity` is `other`, or is below it through any chain of parents and carriers. */
bool tl_depends_on(tl_world *world, const tl_entity *entity, tl_entity *other);
tl_status tl_check_depth(tl_world *world, tl_entity *entity, const tl_entity *base, tl_error *err);
uint32_t tl_depth_of(const tl_entity *entity);
tl_entity *tl_find_object(tl_entity *entity); /* the parent's `object` must be up to date */

static inline const char *tl_name_of(const tl_entity *entity)
{
    return entity ? entity->name : NULL;
}

static inline tl_entity *tl_parent_of(const tl_entity *entity)
{
    return entity->hierarchy ? entity->hierarchy->parent : NULL;
}

static inline bool tl_has_parent_named(const tl_entity *entity, const char *name)
{
    const tl_entity *parent = tl_parent_of(entity);
    return parent && name ? strcmp(parent->name, name) == 0 : !parent && !name;
}

static inline tl_entity *tl_carrier_of(const tl_entity *entity)
{
    return entity->hierarchy ? entity->hierarchy->carrier : NULL;
}

static inline bool tl_rides_as(const tl_entity *entity, tl_ride_mode mode)
{
    return tl_carrier_of(entity) && entity->hierarchy->mode == mode;
}

/* Returns the entity that this one's own moves move: itself, or what it drives. */
static inline tl_entity *tl_moved_by(const tl_entity *entity)
{
    while (tl_rides_as(entity, TL_RIDE_DRIVE))
        entity = entity->hierarchy->carrier;
    return (tl_entity *)entity;
}

/* Whether a move of the entity would overtake a command that waits to set a pose. */
static inline bool tl_must_wait_to_move(const tl_entity *entity)
{
    return entity->pose_pending || tl_moved_by(entity)->pose_pending;
}

/* Whether the entity's own moves can only turn something. */
static inline bool tl_is_seated(const tl_entity *entity)
{
    return tl_rides_as(tl_moved_by(entity), TL_RIDE_SEAT);
}

/* Returns the entity that this one's local pose is relative to, or NULL. */
static inline tl_entity *tl_pose_parent_of(const tl_entity *entity)
{
    return tl_carrier_of(entity) ? entity->hierarchy->carrier : tl_parent_of(entity);
}

/* Whether `entity` is `leader`, or moves with it as its child or rider. */
static inline bool tl_follows(const tl_entity *entity, const tl_entity *leader)
{
    while (entity && entity != leader)
        entity = tl_pose_parent_of(entity);
    return entity;
}

/* Whether `entity` is `whole` or one of its descendants. */
static inline bool tl_is_part_of(const tl_entity *entity, const tl_entity *whole)
{
    while (entity && entity != whole)
        entity = tl_parent_of(entity);
    return entity;
}

static inline tl_vec3 tl_scale_of(const tl_entity *entity)
{
    return entity && entity->hierarchy ? entity->hierarchy->scale : (tl_vec3){1, 1, 1};
}

/* extras.c */
tl_entity_extras *tl_ensure_extras(tl_world *world, tl_entity *entity);
void tl_free_graph_states(tl_world *world, tl_entity *entity);
void tl_extras_free(tl_world *world, tl_entity *entity);
bool tl_has_tag(const tl_entity *entity, const char *tag);

const tl_value *tl_var_get(const tl_vars *vars, const char *name);
void tl_var_set(tl_world *world, tl_vars *vars, const char *name, const tl_value *value);
void tl_vars_assign(tl_world *world, tl_vars *vars, const tl_value *map); /* map may be NULL */
tl_value tl_vars_value(const tl_vars *vars);

static inline const tl_entity_extras *tl_extras_of(const tl_entity *entity)
{
    static const tl_entity_extras none;
    return entity->extras ? entity->extras : &none;
}

static inline bool tl_is_solid(const tl_entity *entity)
{
    return tl_extras_of(entity)->solid.present;
}

/* Whether a player's own moves move this entity. */
static inline bool tl_is_player(const tl_entity *entity)
{
    return tl_extras_of(entity)->player || tl_extras_of(entity)->moved_by_player;
}

/* spawn_points.c. `key` is the entity's `spawn_point`, or NULL. tl_next_spawn_point prefers
 * a spawn point that asks for one of the tags, and returns NULL if none is open to them. */
void tl_set_spawn_point(tl_world *world, tl_entity *entity, const tl_value *key);
tl_entity *tl_next_spawn_point(const tl_world *world, tl_texts tags);
void tl_use_spawn_point(tl_world *world, tl_entity *entity); /* its turn then comes last */

static inline uint64_t tl_identity(const tl_entity *entity)
{
    return tl_extras_of(entity)->identity;
}

/* A NULL entity stands for the room. Setting an empty value or null clears the hidden state. */
tl_value tl_hidden_get(const tl_world *world, const tl_entity *entity, tl_hidden_kind kind,
                       tl_arena *arena);
void tl_hidden_set(tl_world *world, tl_entity *entity, tl_hidden_kind kind, const tl_value *value);

/* A transient entity is despawned when its sender disconnects. A NULL sender makes it permanent. */
void tl_set_transient_owner(tl_world *world, tl_entity *entity, const uint64_t *sender);
const uint64_t *tl_transient_owner_of(const tl_entity *entity);
tl_entities tl_transients_of(tl_world *world, uint64_t sender);
