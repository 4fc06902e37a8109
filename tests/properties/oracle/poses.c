/* Where an entity is at any moment of the tick. */
#include "oracle/model.h"

double time_of_waypoint(const model_entity *entity, uint32_t waypoints_reached)
{
    uint32_t reached = 0, moves = 0;
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        moves += !entity->waypoints[i].teleport;
        reached += !entity->waypoints[i].teleport && i < waypoints_reached;
    }
    return reached ? (double)reached / moves : 0;
}

int jumps_at(const model_entity *entity, double time)
{
    int jumps = 0;
    for (uint32_t i = 0; i < entity->waypoint_count; i++)
        jumps += entity->waypoints[i].teleport &&
                 fabs(time_of_waypoint(entity, i + 1) - time) < TIME_TOLERANCE;
    return jumps;
}

static double sine_of_half(tl_quat turn)
{
    return tl_length((tl_vec3){turn.x, turn.y, turn.z});
}

double radians_between(tl_quat from, tl_quat to)
{
    tl_quat turn = tl_quat_mul(to, tl_quat_inverse(from));
    return 2 * atan2(sine_of_half(turn), fabs(turn.w));
}

tl_quat turn_evenly(tl_quat from, tl_quat to, double fraction)
{
    tl_quat turn = tl_quat_mul(to, tl_quat_inverse(from));
    if (sine_of_half(turn) == 0)
        return from;
    double half = radians_between(from, to) * fraction / 2;
    double factor = copysign(sin(half) / sine_of_half(turn), turn.w);
    return tl_quat_mul((tl_quat){turn.x * factor, turn.y * factor, turn.z * factor, cos(half)},
                       from);
}

static tl_pose follow_waypoints(const model_entity *entity, moment at)
{
    tl_pose pose = entity->local;
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        const waypoint *next = &entity->waypoints[i];
        double start = time_of_waypoint(entity, i), end = time_of_waypoint(entity, i + 1);
        if (at.time < end) {
            double fraction = (at.time - start) / (end - start);
            return (tl_pose){tl_lerp(pose.pos, next->pose.pos, fraction),
                             turn_evenly(pose.rot, next->pose.rot, fraction)};
        }
        if (at.time == end && next->teleport && at.jumps-- == 0)
            break;
        pose = next->pose;
    }
    return pose;
}

tl_pose local_pose_at(const model_entity *entity, moment at)
{
    return apply_motion(&entity->motion, follow_waypoints(entity, at), at.time);
}

tl_pose pose_at(const model_entity *entity, moment at)
{
    tl_pose local = local_pose_at(entity, at);
    const model_entity *base = base_of(entity);
    if (!base)
        return local;
    tl_pose frame = pose_at(base, at);
    tl_vec3 offset = tl_rotate(frame.rot, tl_mul_components(local.pos, scale_of(base)));
    return (tl_pose){tl_add(frame.pos, offset), tl_quat_mul(frame.rot, local.rot)};
}

tl_pose pose_in_frame_of(const model_entity *base, tl_pose pose, moment at)
{
    if (!base)
        return pose;
    tl_pose frame = pose_at(base, at);
    tl_quat back = tl_quat_inverse(frame.rot);
    tl_vec3 pos = tl_rotate(back, tl_sub(pose.pos, frame.pos)), scale = scale_of(base);
    return (tl_pose){{pos.x / scale.x, pos.y / scale.y, pos.z / scale.z},
                     tl_quat_mul(back, pose.rot)};
}

bool is_moving(const model_entity *entity)
{
    return entity && (entity->waypoint_count > 0 || entity->motion.corner_count > 0 ||
                      entity->motion.spin_degrees != 0 || is_moving(base_of(entity)));
}
