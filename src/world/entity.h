/* Entities: what they are made of, and how they are named, related and freed. */
#pragma once

#include "geometry/geometry.h"
#include "support/atom.h"
#include "support/pool.h"
#include <tripline/tripline.h>

typedef struct tl_entity tl_entity;
typedef TL_ARRAY(tl_entity *) tl_entities;
typedef TL_ARRAY(tl_member) tl_vars; /* by key; keys and text values are atoms */

/* The ways in which an entity takes up space. Each has its own index, so that a crowd of players
 * does not pair with itself. */
typedef enum tl_volume_kind {
    TL_VOLUME_TRIGGER = TL_TRIGGER,
    TL_VOLUME_AREA = TL_INTERACTOR, /* of an interactor */
    TL_VOLUME_COLLIDER,             /* an ordinary collider */
    TL_VOLUME_TRIGGER_COLLIDER,     /* a collider that is a trigger itself */
    TL_VOLUME_INTERACTABLE, /* a collider of an interactable, which is also one of the two above */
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

/* All that a plain move touches, in one cache line of a dense array. */
typedef struct tl_entity_motion {
    tl_vec3 pos;         /* in the world */
    tl_vec3 from;        /* where this tick's glide began */
    float safe_distance; /* metres that it may still travel untested: see space/space.h */
    uint32_t generation;
    uint64_t moved_tick : 48;
    uint64_t moved_linearly : 1;    /* its path in moved_tick is one straight move */
    uint64_t can_move_linearly : 1; /* it may glide: it moves alone, and nothing else is pending */
    uint64_t ignores_yaw : 1;       /* yaw makes no difference to it */
    uint64_t dirty : 1;             /* the next search for crossings tests it */
    uint64_t volumes : 5;           /* those that take part now */
    uint64_t stale_volumes : 5;     /* those that their index has yet to catch up with */
    uint64_t halvings : 2; /* how often its next leash is halved, for being near something */
} tl_entity_motion;

/* Only for entities that are related to others, or scaled. */
typedef struct tl_hierarchy_node {
    tl_entity *entity, *parent, *carrier;
    tl_list_head children, riders;
    tl_list_link as_child, as_rider;
    tl_pose local; /* relative to the carrier, or else the parent */
    tl_vec3 scale; /* along its own axes, its ancestors' included */
} tl_hierarchy_node;

typedef enum tl_hidden_kind {
    TL_HIDDEN_OVERRIDES,
    TL_HIDDEN_GATES,
    TL_HIDDEN_KINDS
} tl_hidden_kind;

/* Only for entities that have any of these. */
typedef struct tl_entity_extras {
    tl_entity *entity;
    tl_atom_set tags;
    tl_vars vars;
    struct tl_transient_owner *transient_owner; /* the sender that a transient entity goes with */
    tl_list_link as_transient;
    struct tl_graph_state *graph_states; /* its state in graphs with `per` */
    struct tl_player *player;            /* whose entity it is */
    uint64_t identity;                   /* see absent/identity.c; 0 until it has been absent */
    uint8_t *hidden[TL_HIDDEN_KINDS];    /* packed: see hidden.c */
    bool has_max_speed;
    double max_speed;
} tl_entity_extras;

/* What the search for crossings reads comes first. */
struct tl_entity {
    tl_shape shape;
    tl_quat rot; /* in the world */
    tl_entity *object;
    struct tl_entity_path *path; /* its path in this tick, unless that is a glide */
    uint32_t slot;
    uint32_t layer : 8;
    uint32_t frozen_volumes : 5; /* volumes that cross nothing more in this tick */
    uint32_t is_static : 1, root : 1;
    uint32_t enabled : 1;            /* its own key */
    uint32_t live : 1;               /* it and its ancestors are enabled, and none is going */
    uint32_t placed : 1;             /* not nowhere */
    uint32_t needs_overlap_test : 1; /* what it overlaps at instant 0 is still to be found */
    uint32_t teleported : 1;         /* frozen by a teleport */
    uint32_t disable_pending : 1;    /* a disable or an attach waits in its path */
    uint32_t attach_pending : 1;
    uint32_t name_released : 1;        /* its name is free again */
    uint32_t leaving : 1;              /* it is having its last exits before it goes absent */
    uint32_t despawning : 1;           /* its despawning has begun */
    uint32_t despawned : 1;            /* and ended */
    uint32_t release_pending : 1;      /* listed for release at the end of the tick */
    uint32_t appearance_announced : 1; /* spawned or configured, so clients cannot know it from the
                                          file */
    uint32_t is_shot : 1;              /* of a `sweep`: its coming and going are not announced */
    uint32_t keys_changed : 1;  /* its keys may not be those of the file, and must be saved */
    uint32_t state_changed : 1; /* likewise its tags, its vars and what of it is enabled */
    uint32_t visited : 1;
    struct tl_component_state *components[TL_COMPONENT_COUNT];
    tl_list_head contacts, presences;

    uint64_t serial; /* order of creation */
    char *name;
    uint8_t *keys; /* packed: those that are kept nowhere else */
    tl_hierarchy_node *hierarchy;
    tl_entity_extras *extras;
    uint32_t proxy_ids[TL_VOLUME_COUNT];
    uint32_t name_hash, epoch;
    uint32_t ref_count; /* existing is one; what outlasts the tick and names it holds another */
};

enum { TL_PAGE_ENTITIES = 64 };

typedef struct tl_entity_store {
    TL_ARRAY(tl_entity_motion) motions; /* by slot */
    TL_ARRAY(tl_entity *) pages;        /* so that entities keep their address */
    TL_ARRAY(uint32_t) free_slots;
    tl_table names, transient_owners;
    tl_entities pending_release;
    TL_ARRAY(const char *)
    despawned_file_entities; /* atoms: entities of the world file that were despawned */
    tl_pool hierarchy_pool, extras_pool;
    uint32_t count;
    uint64_t last_serial, last_file_serial;
    bool any_max_speed; /* ever; until then, no move has to look for one */
} tl_entity_store;

/* entity.c. A new entity is nowhere, has no shape, and takes part in nothing. */
tl_entity *tl_entity_create(tl_world *world, const char *name);
tl_entity *tl_entity_named(const tl_world *world, const char *name);
tl_entity *tl_entity_by_id(const tl_world *world, tl_entity_id id); /* even if it has just gone */
tl_entity *tl_existing_entity_by_id(const tl_world *world, tl_entity_id id);
tl_entity_id tl_id_of(const tl_world *world, const tl_entity *entity);
void tl_entity_release_name(tl_world *world, tl_entity *entity);
void tl_entity_retain(tl_entity *entity); /* these two take NULL */
void tl_entity_release(tl_world *world, tl_entity *entity);
void tl_entity_free(tl_world *world, tl_entity *entity);
bool tl_entity_is_older(const void *a, const void *b); /* sorts tl_entities by creation */
/* In that order, in the scratch arena; with those that have gone but are still named. */
tl_entities tl_all_entities(const tl_world *world);
tl_entities tl_all_entities_in(const tl_world *world, tl_arena *arena);

/* family.c. The lists are in the scratch arena, each entity before those below it. */
tl_hierarchy_node *tl_ensure_hierarchy_node(tl_world *world,
                                            tl_entity *entity); /* made if need be */
void tl_set_parent(tl_world *world, tl_entity *entity, tl_entity *parent);
void tl_set_carrier(tl_world *world, tl_entity *entity, tl_entity *carrier);
tl_entities tl_with_descendants(tl_world *world, tl_entity *top);
tl_entities tl_with_followers(tl_world *world, tl_entity *top); /* all that its moves carry */
bool tl_depends_on(tl_world *world, const tl_entity *entity, tl_entity *other);
tl_status tl_check_depth(tl_world *world, tl_entity *entity, const tl_entity *base, tl_error *err);
uint32_t tl_depth_of(const tl_entity *entity);
tl_entity *tl_find_object(tl_entity *entity); /* its parent's must be up to date */

static inline tl_entity *tl_parent_of(const tl_entity *entity)
{
    return entity->hierarchy ? entity->hierarchy->parent : NULL;
}

static inline bool tl_has_parent_named(const tl_entity *entity, const char *name) /* or NULL */
{
    const tl_entity *parent = tl_parent_of(entity);
    return parent && name ? strcmp(parent->name, name) == 0 : !parent && !name;
}

static inline tl_entity *tl_carrier_of(const tl_entity *entity)
{
    return entity->hierarchy ? entity->hierarchy->carrier : NULL;
}

/* What its position is relative to. */
static inline tl_entity *tl_pose_parent_of(const tl_entity *entity)
{
    return tl_carrier_of(entity) ? entity->hierarchy->carrier : tl_parent_of(entity);
}

static inline tl_vec3 tl_scale_of(const tl_entity *entity)
{
    return entity && entity->hierarchy ? entity->hierarchy->scale : (tl_vec3){1, 1, 1};
}

/* traits.c */
tl_entity_extras *tl_ensure_extras(tl_world *world, tl_entity *entity); /* made if need be */
void tl_free_graph_states(tl_world *world, tl_entity *entity);
void tl_extras_free(tl_world *world, tl_entity *entity);
bool tl_has_tag(const tl_entity *entity, const char *tag);

const tl_value *tl_var_get(const tl_vars *vars, const char *name);
void tl_var_set(tl_world *world, tl_vars *vars, const char *name, const tl_value *value);
void tl_vars_assign(tl_world *world, tl_vars *vars, const tl_value *map); /* NULL empties */
tl_value tl_vars_value(const tl_vars *vars);

static inline uint64_t tl_identity(const tl_entity *entity)
{
    return entity->extras ? entity->extras->identity : 0;
}

/* hidden.c. A NULL entity is the room. An empty value and null both stand for nothing. */
tl_value tl_hidden_get(const tl_world *world, const tl_entity *entity, tl_hidden_kind kind,
                       tl_arena *arena);
void tl_hidden_set(tl_world *world, tl_entity *entity, tl_hidden_kind kind, const tl_value *value);

/* A NULL sender makes the entity a lasting one. */
void tl_set_transient_owner(tl_world *world, tl_entity *entity, const uint64_t *sender);
const uint64_t *tl_transient_owner_of(const tl_entity *entity);
tl_entities tl_transients_of(tl_world *world, uint64_t sender);
