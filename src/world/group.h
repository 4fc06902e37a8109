/* A rigid group is an upright entity that moves and turns, with all its descendants. It moves as
 * one body: a move writes only the root's pose, the members' poses are computed when they are read,
 * and all share the root's safe distance.
 *
 * A group is only a cache. It forms after a tick in which its root made one straight move, and any
 * other change dissolves it first. It is not saved, so no event may depend on whether it exists.
 * Search threads may read groups; only the world's thread forms and dissolves them. */
#pragma once

#include "geometry/upright_set.h"
#include "world/component.h"

enum { TL_GROUP_MAX_MEMBERS = 63, TL_GROUP_MAX_DEPTH = 4, TL_GROUP_SIZE_CLASSES = 10 };

/* One volume of one entity of the group. */
typedef struct tl_group_part {
    tl_shape shape;
    tl_pose pose;       /* relative to the root */
    double exit_margin; /* if it is a sensor */
    uint32_t member;    /* how many links from the root its entity is; see tl_next_in_group */
} tl_group_part;

/* A cylinder that contains some parts at any yaw. */
typedef struct tl_group_bound {
    tl_shape shape;
    double inset;       /* no point of it is further than this from any of the parts */
    double exit_margin; /* the parts' largest */
    uint32_t first, count;
    bool has_other_shapes; /* than upright primitives */
    uint32_t first_set;    /* the same parts, four at a time; see tl_sets_of */
} tl_group_bound;

/* Groups with the same shapes share one layout, which therefore stays in the cache. */
typedef struct tl_group_layout {
    uint64_t hash;
    uint32_t ref_count, part_count;
    double turn_radius;                     /* see tl_entity_motion */
    uint32_t volumes, sought;               /* of all its entities; see tl_sought_volumes */
    tl_group_bound bounds[TL_VOLUME_COUNT]; /* by the kind of volume that the parts seek */
    tl_group_part parts[];
} tl_group_layout;

/* The sets follow the parts. */
static inline tl_upright_set *tl_sets_of(const tl_group_layout *layout)
{
    return (tl_upright_set *)(layout->parts + layout->part_count);
}

typedef struct tl_group {
    /* These describe the root's last move. */
    tl_vec3 from;
    tl_yaw from_yaw;
    double spin_rate; /* the exact radians a tick of a `motion` that spins it, or else 0 */
    uint32_t order;   /* see tl_tick_paths.clock */

    uint32_t first_member; /* a slot; the root's if it is alone */
    tl_group_layout *layout;
} tl_group;

typedef struct tl_groups {
    TL_ARRAY(tl_group) list;
    tl_slots unused; /* indexes of `list` */
    tl_table layouts;
    tl_pool layout_pools[TL_GROUP_SIZE_CLASSES];
} tl_groups;

/* group.c. Forming does nothing unless the entity and its descendants qualify. Dissolving ignores
 * an ungrouped entity, and leaves the paths and tracks that the group's move has stood for. */
void tl_group_try_form(tl_world *world, tl_entity *root);
void tl_group_dissolve(tl_world *world, const tl_entity *any_of_it);
void tl_groups_log_members(tl_world *world); /* adds them to the change log's moves */

/* Whether the group has made a move in this tick that is more than one entity's linear move. */
bool tl_group_has_track(const tl_world *world, const tl_entity *any_of_it);

/* group_layout.c. `entities` are the root and then its members, in order. */
tl_group_layout *tl_group_layout_acquire(tl_world *world, tl_entities entities);
void tl_group_layout_release(tl_world *world, tl_group_layout *layout);

/* The kinds of volume that the entity's own volumes can cross, as bits. */
static inline unsigned tl_sought_volumes(const tl_entity *entity, unsigned volumes)
{
    unsigned sought = (volumes & (TL_COLLIDER_BIT | TL_TRIGGER_COLLIDER_BIT) ? TL_TRIGGER_BIT : 0) |
                      (volumes & TL_INTERACTABLE_BIT ? TL_AREA_BIT : 0) |
                      (volumes & TL_AREA_BIT ? TL_INTERACTABLE_BIT : 0);
    if (!(volumes & TL_TRIGGER_BIT))
        return sought;
    bool hits_triggers = entity->components[TL_TRIGGER]->spec->trigger.filter.hits_triggers;
    return sought | TL_COLLIDER_BIT | (hits_triggers ? TL_TRIGGER_COLLIDER_BIT : 0);
}

/* The entity's sensor that seeks this kind of volume, or NULL if its collider does. */
static inline tl_sensor *tl_sensor_seeking(const tl_entity *entity, tl_volume_kind sought)
{
    if (sought <= TL_VOLUME_AREA)
        return NULL;
    return (tl_sensor *)
        entity->components[sought == TL_VOLUME_INTERACTABLE ? TL_INTERACTOR : TL_TRIGGER];
}

static inline const tl_shape *tl_shape_seeking(const tl_entity *entity, tl_volume_kind sought)
{
    const tl_sensor *sensor = tl_sensor_seeking(entity, sought);
    return sought <= TL_VOLUME_AREA ? &entity->shape : tl_sensor_shape(sensor);
}

static inline double tl_largest_exit_margin(const tl_sensor *sensor)
{
    const tl_component_spec *spec = sensor->base.spec;
    return tl_is_area(sensor) ? spec->interactor.area.exit_margin : spec->trigger.exit_margin;
}
