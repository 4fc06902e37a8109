/* Decides whether a sensor can detect a collider at all, before tags or conditions are checked. */
#include "space/space.h"

#define CAUSE_NAME(id, name) name,
const char *const tl_cause_names[] = {TL_CAUSES(CAUSE_NAME)};

static bool is_owned(const tl_world *world, const char *owner, const tl_entity *collider)
{
    const tl_entity *named = tl_peek_named(world, owner);
    return named ? named->object == collider->object : strcmp(owner, collider->object->name) == 0;
}

tl_cause tl_ignore_cause(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider)
{
    const tl_entity *self = sensor->base.entity;
    const tl_component_spec *spec = sensor->base.spec;
    if (self->object == collider->object)
        return TL_CAUSE_OWN_OBJECT;
    if (!tl_is_area(sensor) && spec->trigger.owner &&
        is_owned(world, spec->trigger.owner, collider))
        return TL_CAUSE_OWNER;
    if (!tl_has_layer(&spec->layers, collider))
        return TL_CAUSE_LAYER;
    if (tl_motion_of(world, collider)->volumes & TL_TRIGGER_COLLIDER_BIT &&
        !tl_filter_of(sensor)->hits_triggers)
        return TL_CAUSE_TRIGGER;
    if (!tl_is_area(sensor) && collider->is_static &&
        (self->is_static || spec->trigger.ignore_static))
        return TL_CAUSE_STATIC;
    return TL_CAUSE_NONE;
}

bool tl_sensor_is_active(const tl_world *world, const tl_sensor *sensor)
{
    return tl_motion_of(world, sensor->base.entity)->volumes & tl_sensor_bit(sensor);
}

bool tl_collider_is_active(const tl_world *world, const tl_sensor *sensor,
                           const tl_entity *collider)
{
    return tl_motion_of(world, collider)->volumes & tl_bits_seen_by(sensor);
}
