/* x */
#include "world/world.h"

static bool is_round(const tl_world *world, const tl_entity *entity)
{
    const tl_trigger *trigger = tl_trigger_of(entity);
    const tl_interactor *interactor = tl_interactor_of(entity);
    if (interactor && (interactor->sensor.base.spec->interactor.has_max_angle ||
                       !tl_shape_ignores_yaw(interactor->sensor.area)))
        return false;
    if (trigger && trigger->sensor.area && !tl_shape_ignores_yaw(trigger->sensor.area))
        return false;
    return tl_is_yaw_only(entity->rot, world->settings.up) &&
           (entity->shape.kind == TL_SHAPE_NONE || tl_shape_ignores_yaw(&entity->shape));
}

void tl_motion_review(tl_world *world, tl_entity *entity)
{
    const tl_family *family = entity->family;
    bool alone = !family || !(tl_base_of(entity) || family->children.first || family->riders.first);
    tl_motion *motion = tl_motion_of(world, entity);
    motion->plain = alone && entity->placed && !entity->is_static && !entity->trip &&
                    !entity->frozen && !entity->unnamed && !entity->going;
    motion->round = !entity->is_static && is_round(world, entity);
}

tl_trip *tl_trip_of(tl_world *world, tl_entity *entity)
{
    if (entity->trip)
        return entity->trip;
    tl_trip *trip = tl_arena_alloc(world->ledger->arena, sizeof *trip + 2 * sizeof(tl_stop));
    *trip = (tl_trip){entity, .stops = {.items = (tl_stop *)(trip + 1), .capacity = 2}};

    tl_motion *motion = tl_motion_of(world, entity);
    tl_pose pose = tl_local_pose(world, entity), start = pose;
    bool glided = tl_is_gliding(world, motion);
    if (glided)
        start.pos = motion->pos = motion->from;
    TL_APPEND_IN(world->ledger->arena, trip->stops) =
        (tl_stop){.point = {.eventful = entity->fresh, .pose = start}};
    if (glided)
        TL_APPEND_IN(world->ledger->arena, trip->stops) = (tl_stop){.point.pose = pose};
    motion->glided = motion->plain = false;
    TL_APPEND(&world->heap, world->paths.trips) = trip;
    return entity->trip = trip;
}

bool tl_has_moved(const tl_world *world, const tl_entity *entity)
{
    return entity->trip ? entity->trip->stops.count > 1
                        : tl_is_gliding(world, tl_motion_of(world, entity));
}

tl_pose tl_local_pose(const tl_world *world, const tl_entity *entity)
{
    return tl_base_of(entity) ? entity->family->local
                              : (tl_pose){tl_motion_of(world, entity)->pos, entity->rot};
}
