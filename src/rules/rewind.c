#include "rules/rewind.h"

/* Clamps a lag, in ticks, to what the histories hold. It is rounded so that converting it to
 * seconds and back does not change it. */
static double within_history(const tl_world *world, double lag)
{
    double oldest = tl_min(tl_max_rewind_ticks(world), (double)world->tick);
    return tl_min(tl_max(round(lag * TL_INSTANTS) / TL_INSTANTS, 1), oldest);
}

double tl_lag_of(const tl_world *world, const tl_command *command)
{
    return command->has_seen_tick ? within_history(world, (double)world->tick - command->seen_tick)
                                  : 0;
}

static bool has_teleported_since(const tl_world *world, const tl_entity *entity, double tick)
{
    const tl_pose_history *history = tl_pose_history_of(world, entity);
    return history && (double)history->teleported_tick > tick;
}

static tl_pose past_pose(const tl_world *world, const tl_entity *entity, double tick)
{
    const tl_pose_history *history = tl_pose_history_of(world, entity);
    return history && history->keeps_poses && !has_teleported_since(world, entity, tick)
               ? tl_pose_history_at(world, history, tick)
               : tl_pose_now(world, entity);
}

const tl_rewind *tl_rewind_by(const tl_world *world, const tl_entity *actor, double lag,
                              tl_rewind *storage)
{
    if (lag <= 0 || world->settings.max_rewind == 0)
        return NULL;
    *storage = (tl_rewind){(double)world->tick - within_history(world, lag),
                           .own = tl_moved_by(actor->object)};
    if (has_teleported_since(world, actor, storage->tick))
        return NULL;
    const tl_entity *carrier = tl_pose_parent_of(storage->own);
    if (carrier) {
        /* It has not been where the carrier was before it got on. */
        double boarded =
            tl_carrier_of(storage->own) ? (double)storage->own->hierarchy->attached_tick : 0;
        storage->carrier_now = tl_pose_now(world, carrier);
        storage->carrier_then = boarded < (double)world->tick
                                    ? past_pose(world, carrier, tl_max(storage->tick, boarded))
                                    : storage->carrier_now;
        storage->is_carried = !tl_pose_equal(storage->carrier_then, storage->carrier_now);
    }
    return storage;
}

tl_pose tl_seen_pose(const tl_world *world, const tl_rewind *rewind, const tl_entity *entity)
{
    if (rewind && !tl_follows(entity, rewind->own))
        return past_pose(world, entity, rewind->tick);
    tl_pose now = tl_pose_now(world, entity);
    if (!rewind || !rewind->is_carried)
        return now;
    const tl_vec3 unscaled = {1, 1, 1};
    return tl_pose_to_world(rewind->carrier_then, unscaled,
                            tl_pose_to_local(rewind->carrier_now, unscaled, now));
}

tl_body tl_seen_body(const tl_world *world, const tl_rewind *rewind, const tl_entity *collider)
{
    return (tl_body){&collider->shape, tl_seen_pose(world, rewind, collider)};
}

bool tl_has_moved_since(const tl_world *world, const tl_rewind *rewind, const tl_entity *entity)
{
    return !tl_pose_equal(tl_seen_pose(world, rewind, entity), tl_pose_now(world, entity));
}

void tl_add_rewound_near(tl_world *world, const tl_rewind *rewind, tl_ball_move ball,
                         tl_entities *list)
{
    if (rewind)
        tl_add_entities_near(world, &world->pose_histories.grid, ball, list);
}
