/* Components. Their settings are in an immutable spec that identical components share, and their
 * changing state is in a struct of their own. Both belong to one world's thread. */
#pragma once

#include "world/focus_cache.h"

typedef struct tl_layer_set {
    uint64_t words[TL_MAX_LAYERS / 64];
} tl_layer_set;

static inline bool tl_has_layer(const tl_layer_set *set, const tl_entity *collider)
{
    return set->words[collider->layer / 64] >> collider->layer % 64 & 1;
}

/* A component's world-file keys, except `id` and `enabled`, shared by all identical components. A
 * spec is freed a tick after its last release, because events point into it. */
typedef struct tl_component_spec {
    tl_layer_set layers, blockers; /* from the keys `layers` and `blocked_by` */
    tl_component component;
    bool release_pending;
    bool is_shared; /* it belongs to a template, so its references are not counted */
    uint64_t ref_count, hash;
    tl_arena *arena;
    tl_value keys;
    union {
        tl_component_def base;
        tl_trigger_def trigger;
        tl_interactor_def interactor;
        tl_interactable_def interactable;
        tl_controller_def controller;
    };
    size_t size;
    uint8_t packed[]; /* `keys` as `size` packed bytes, by which specs are looked up */
} tl_component_spec;

/* A component's state lasts as long as its entity, so a reaction cannot free it while a caller uses
 * it. Removing the component only clears `present`. */
typedef struct tl_component_state {
    tl_entity *entity;
    tl_component_spec *spec;
    int32_t id;
    bool present, enabled;
} tl_component_state;

/* A sensor is a volume that detects colliders: a trigger, or an interactor's area. */
typedef struct tl_sensor {
    tl_component_state base;
    tl_shape *area; /* NULL means the entity's own shape */
    tl_list_head contacts, presences;
} tl_sensor;

typedef struct tl_trigger {
    tl_sensor sensor;
    uint64_t touched_tick, activated_tick; /* touched: the last entry or exit */
    tl_entity *first_visitor;              /* the first visitor in touched_tick; valid only then */
    uint32_t dwelling_count, lingering_count;
    bool occupied;             /* it has had an entry since its last `empty` event */
    bool active, needs_update; /* `active`: it has activated its controllers */
} tl_trigger;

typedef struct tl_interactor {
    tl_sensor sensor;
    tl_list_head holds;
    uint64_t focus_pass;    /* the world's focus_pass when focus_changes was reset */
    uint32_t focus_changes; /* counted to detect an endless loop of reactions */
    bool focus_dirty, updating_focus;
    bool polled; /* its candidates are checked again at the end of the tick */
    bool stopping;
    bool needs_new_focus; /* it lost its focus, so choose again among all candidates */
    tl_focus_cache cache;
} tl_interactor;

typedef struct tl_interactable {
    tl_component_state base;
    bool used;           /* used up for everyone */
    uint64_t ready_tick; /* when its cooldown ends */
    tl_atom_set used_by; /* with `once_per_object`: the names of objects that have used it */
    struct tl_hold *hold;
} tl_interactable;

typedef struct tl_component_store {
    tl_table specs;
    const struct tl_component_store *shared; /* the template's, or NULL */
    TL_ARRAY(tl_component_spec *) pending_release;
    TL_ARRAY(const char *) layers; /* names, as atoms; a layer's number is its index here */
    tl_pool state_pools[TL_COMPONENT_COUNT];
} tl_component_store;

/* `keys` must be validated already, and the layers that it names must be registered. */
tl_component_spec *tl_spec_acquire(tl_world *world, tl_component component, const tl_value *keys);
/* Wraps a reaction that no component has, so that timers can retain it. The result is a controller
 * whose `on_activate` is the reaction. `audience` may be NULL. */
tl_value tl_reaction_spec_keys(tl_arena *arena, const tl_value *reaction, const tl_value *audience);
tl_component_spec *tl_reaction_spec_acquire(tl_world *world, const tl_value *reaction,
                                            const tl_value *audience);
void tl_spec_retain(tl_component_spec *spec);                   /* ignores NULL */
void tl_spec_release(tl_world *world, tl_component_spec *spec); /* ignores NULL */

int tl_ensure_layer(tl_world *world, const char *name); /* -1 if a new layer passes the limit */
void tl_layers_truncate(tl_world *world, uint32_t keep);

tl_component_state *tl_component_create(tl_world *world, tl_entity *entity, tl_component component);
void tl_components_free(tl_world *world, tl_entity *entity);
void tl_sensor_set_area(tl_world *world, tl_sensor *sensor, const tl_shape *area);

static inline tl_component_state *tl_component_of(const tl_entity *entity, tl_component component)
{
    tl_component_state *state = entity->components[component];
    return state && state->present ? state : NULL;
}

static inline tl_trigger *tl_trigger_of(const tl_entity *entity)
{
    return (tl_trigger *)tl_component_of(entity, TL_TRIGGER);
}

static inline tl_interactor *tl_interactor_of(const tl_entity *entity)
{
    return (tl_interactor *)tl_component_of(entity, TL_INTERACTOR);
}

static inline tl_interactable *tl_interactable_of(const tl_entity *entity)
{
    return (tl_interactable *)tl_component_of(entity, TL_INTERACTABLE);
}

/* The _state and _def_of accessors also find a component that `configure` has removed. */
static inline tl_interactor *tl_interactor_state(const tl_entity *entity)
{
    return (tl_interactor *)entity->components[TL_INTERACTOR];
}

static inline tl_interactable *tl_interactable_state(const tl_entity *target)
{
    return (tl_interactable *)target->components[TL_INTERACTABLE];
}

static inline const tl_interactable_def *tl_interactable_def_of(const tl_entity *target)
{
    return &target->components[TL_INTERACTABLE]->spec->interactable;
}

/* Returns the nearest interactable among the collider and its ancestors, or NULL. */
static inline tl_entity *tl_interactable_entity_of(tl_entity *collider)
{
    while (collider && !tl_interactable_of(collider))
        collider = tl_parent_of(collider);
    return collider;
}

static inline bool tl_is_on(const tl_component_state *state)
{
    return state && state->present && state->enabled && state->entity->live;
}

static inline bool tl_is_area(const tl_sensor *sensor)
{
    return sensor->base.spec->component == TL_INTERACTOR;
}

static inline unsigned tl_sensor_bit(const tl_sensor *sensor)
{
    return tl_is_area(sensor) ? TL_AREA_BIT : TL_TRIGGER_BIT;
}

static inline unsigned tl_bits_seen_by(const tl_sensor *sensor)
{
    return tl_is_area(sensor) ? TL_INTERACTABLE_BIT : TL_COLLIDER_BIT | TL_TRIGGER_COLLIDER_BIT;
}

/* Sensors sort by their entity's creation, and an entity's trigger comes before its area. */
static inline uint64_t tl_sensor_creation_order(const tl_sensor *sensor)
{
    return 2 * sensor->base.entity->serial + tl_is_area(sensor);
}

static inline const tl_shape *tl_sensor_shape(const tl_sensor *sensor)
{
    return sensor->area ? sensor->area : &sensor->base.entity->shape;
}

static inline const tl_filter_def *tl_filter_of(const tl_sensor *sensor)
{
    const tl_component_spec *spec = sensor->base.spec;
    return tl_is_area(sensor) ? &spec->interactor.filter : &spec->trigger.filter;
}
