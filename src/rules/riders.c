/* Begins and ends rides. */
#include "rules/rules.h"

#define CHORD_ERROR_METRES 0.001
#define MAX_CHORD_RADIANS 1.0
enum { MAX_CHORDS = 64 };

/* Positions that were sent for the old frame must not be read in the new one. A seat uses none. */
static bool sends_positions(const tl_entity *rider)
{
    return tl_carrier_of(rider) && rider->hierarchy->mode != TL_RIDE_SEAT;
}

/* A teleport that is still to be announced must not tell the player an older epoch. */
static void raise_epoch(tl_entity *rider)
{
    uint32_t epoch = tl_next_epoch(rider);
    for (uint32_t i = 0; rider->path && i < rider->path->stops.count; i++)
        if (rider->path->stops.items[i].epoch)
            rider->path->stops.items[i].epoch = epoch;
}

static void announce(tl_world *world, tl_event_kind kind, tl_entity *rider,
                     const tl_entity *carrier, bool has_new_frame)
{
    tl_mover_interrupt(world, rider);
    if (has_new_frame)
        raise_epoch(rider);
    tl_value details = tl_map();
    tl_add_ride(world, rider, world->scratch, &details);
    details = tl_map_without(world->scratch, &details, "carrier");
    tl_pose pose = tl_pose_after_moves(world, rider);
    tl_add_tilt(world, world->scratch, &details, "rot", pose.rot);
    tl_event event = {kind,
                      .entity = rider->name,
                      .target = carrier->name,
                      .epoch = rider->epoch,
                      .pos = pose.pos,
                      .yaw = tl_quat_yaw(pose.rot, world->settings.up),
                      .details = tl_event_copy_value(world, &details)};
    tl_emit_event(world, &event, (tl_event_scope){rider, .source = carrier});

    tl_entity *driver = tl_driver_of(rider);
    if (driver)
        tl_emit_teleported(world, driver, driver->epoch, (tl_teleport_cause){0});
}

/* Stopping a walker at the edge of a lift would lose the rest of its step. It stays on its track
 * instead, so the crossings that were found for it still hold. */
static bool finishes_its_moves(const tl_world *world, const tl_entity *rider, tl_ride_mode mode)
{
    return mode == TL_RIDE_WALK && world->phase == TL_PHASE_CROSSINGS &&
           world->rules.reaction_depth > 0 && rider->placed;
}

static tl_pose relative_pose_after_moves(tl_world *world, const tl_entity *entity,
                                         const tl_entity *base)
{
    return tl_pose_to_local(tl_pose_after_moves(world, base), tl_scale_of(base),
                            tl_pose_after_moves(world, entity));
}

static void change_carrier_in_place(tl_world *world, tl_entity *rider, tl_entity *carrier)
{
    tl_set_carrier(world, rider, carrier);
    const tl_entity *base = tl_pose_parent_of(rider);
    if (base)
        rider->hierarchy->local = relative_pose_after_moves(world, rider, base);
    tl_entity_motion *motion = tl_motion_of(world, rider);
    motion->moved_linearly = tl_is_moving_linearly(world, motion);
    tl_mark_moved(world, rider->slot);
    tl_update_motion_flags(world, rider);
}

/* The rider keeps its world rotation. Without `pos`, it also keeps its world position. */
void tl_attach(tl_world *world, tl_entity *rider, tl_entity *carrier, tl_ride_mode mode,
               const tl_vec3 *pos)
{
    if (!pos && tl_carrier_of(rider) == carrier && rider->hierarchy->mode == mode)
        return;
    bool sent_positions = sends_positions(rider);
    if (!pos && carrier->placed && finishes_its_moves(world, rider, mode)) {
        change_carrier_in_place(world, rider, carrier);
    } else {
        tl_pose local = tl_pose_relative_to(world, rider, carrier);
        if (pos || !rider->placed || !carrier->placed)
            tl_pose_history_before_teleport(world, rider);
        if (pos)
            local.pos = *pos;
        else if (!rider->placed || !carrier->placed)
            local.pos = (tl_vec3){0};
        tl_set_carrier(world, rider, carrier);
        tl_set_pose(world, rider, (tl_move){.pos = &local.pos, .rot = &local.rot});
    }
    tl_set_ride_mode(world, rider, mode);
    rider->hierarchy->attached_tick = world->tick;
    announce(world, TL_EVENT_ATTACHED, rider, carrier, sent_positions || sends_positions(rider));
}

/* A path's own legs are straight, so a curve of the ride becomes several. */
static void append_leg(tl_world *world, tl_entity_path *path, tl_track leg)
{
    const tl_waypoint *from = leg.first, *to = from + 1;
    double duration = to->at.time - from->at.time;
    double error = tl_chord_error(to->curve.acceleration, duration);
    double turns = to->curve.turn_rate * duration / MAX_CHORD_RADIANS;
    int chords = (int)tl_min(1 + tl_max(sqrt(error / CHORD_ERROR_METRES), turns), MAX_CHORDS);
    for (int i = 1; i < chords; i++)
        TL_APPEND_IN(world->events->arena, path->stops) = (tl_path_stop){
            .point.pose = tl_pose_on_leg(leg, from->at.time + duration * i / chords)};
    TL_APPEND_IN(world->events->arena, path->stops) = (tl_path_stop){.point = *to};
}

/* Gives the rider a path along its ride so far, so that it detaches where the carrier is. */
static void copy_ride_into_path(tl_world *world, tl_entity *rider)
{
    tl_track ride = tl_build_track_so_far(world, rider);
    tl_entity_path *old = rider->path;
    rider->path = NULL;
    tl_set_carrier(world, rider, NULL);
    tl_entity_path *path = old->copy = tl_ensure_path(world, rider);
    path->stops.items[0].point = *ride.first;

    tl_path_stop *own = old->stops.items + 1, *end = old->stops.items + old->stops.count;
    for (; ride.first < ride.last; ride.first++) {
        append_leg(world, path, ride);
        tl_moment at = ride.first[1].at;
        if (own < end && own->point.at.time == at.time && own->point.at.substep == at.substep) {
            own->epoch = 0; /* `detached` tells where a put-back has left it */
            own++->index_in_copy = path->stops.count - 1;
        }
    }
    tl_index_moved_solids(world, rider);
}

void tl_detach(tl_world *world, tl_entity *rider)
{
    const tl_entity *carrier = tl_carrier_of(rider), *parent = tl_parent_of(rider);
    if (!carrier)
        return;
    bool sent_positions = sends_positions(rider);
    tl_core core = tl_core_of(world, rider);
    bool walks_on = finishes_its_moves(world, rider, rider->hierarchy->mode) &&
                    tl_rest_of_ride_is_clear(world, rider, &core);
    tl_pose pose = parent && world->phase == TL_PHASE_COMMANDS
                       ? relative_pose_after_moves(world, rider, parent)
                       : tl_pose_relative_to(world, rider, parent);
    if (!parent && world->phase == TL_PHASE_COMMANDS) {
        copy_ride_into_path(world, rider);
    } else if (!parent && (walks_on || tl_pose_equal(pose, tl_pose_after_moves(world, rider)))) {
        change_carrier_in_place(world, rider, NULL);
    } else {
        tl_set_carrier(world, rider, NULL);
        tl_set_pose(world, rider, (tl_move){.pos = &pose.pos, .rot = &pose.rot});
    }
    /* If its seat has poked through a wall, its core stays on the vehicle's side. */
    if (tl_is_player(rider) && world->space.solid_count > 0)
        rider->extras->last_core =
            (tl_last_core){tl_local_pose_after_moves(world, rider).pos, core.offset, true};
    announce(world, TL_EVENT_DETACHED, rider, carrier, sent_positions);
}
