#include "rules/view_slack.h"

#include "space/neighbours.h"

/* The test of the angle has a tolerance, which is widest for a cone of nearly 0 or 180 degrees. */
#define ANGLE_TOLERANCE 0.001 /* metres, and as much again for each metre of distance */
#define SIGHT_TOLERANCE 0.005 /* metres; a line goes a little way into its target */

typedef struct view_cone {
    tl_vec3 apex, forward;
    double sine, cosine;
    tl_up_axis up;
} view_cone;

/* As seen from above, the distance from the cone's edge. It is positive inside. */
static double depth_in_cone(const view_cone *cone, tl_vec3 point)
{
    tl_vec3 toward = tl_horizontal(tl_sub(point, cone->apex), cone->up);
    double ahead = tl_dot(toward, cone->forward),
           aside = tl_length(tl_cross(toward, cone->forward));
    double depth = cone->sine * ahead - cone->cosine * aside;
    bool is_apex_nearest = cone->cosine * ahead + cone->sine * aside < 0;
    return is_apex_nearest ? copysign(tl_length(toward), depth) : depth;
}

static double horizontal_radius(const tl_body *body)
{
    const tl_shape *shape = body->shape;
    if (!tl_is_yaw_only(body->pose.rot, shape->up))
        return tl_length(shape->half);
    bool is_round = !shape->detail && shape->kind != TL_SHAPE_BOX;
    return is_round ? shape->half.x : tl_length(tl_horizontal(shape->half, shape->up));
}

static float radius_from(tl_vec3 pivot, tl_vec3 point, tl_up_axis up)
{
    return (float)(tl_length(tl_horizontal(tl_sub(point, pivot), up)) * (1 + 1e-6));
}

static view_cone cone_of(tl_pose pose, double max_angle, tl_up_axis up)
{
    view_cone cone = {pose.pos, tl_forward(pose.rot, up), .up = up};
    tl_sincos_degrees(max_angle, &cone.sine, &cone.cosine);
    return cone;
}

/* `metres` is how far the targets are from changing sides. Returns whether that is enough. */
static bool keep_angle_slack(const tl_look *look, const view_cone *cone, double metres,
                             float radius)
{
    metres -= ANGLE_TOLERANCE * (1 + radius + radius_from(look->pivot, cone->apex, cone->up));
    if (metres <= 0)
        return false;
    look->slack->angle = glm_min(look->slack->angle, tl_distance_as_float(metres));
    look->slack->target_radius = glm_max(look->slack->target_radius, radius);
    return true;
}

tl_quick_answer tl_is_surely_ahead(const tl_look *look, tl_pose pose, double max_angle)
{
    if (look->count == 0 || !tl_is_yaw_only(pose.rot, look->bodies->shape->up))
        return TL_NOT_SURE;
    tl_up_axis up = look->bodies->shape->up;
    const view_cone cone = cone_of(pose, max_angle, up);
    double inside = -INFINITY, outside = INFINITY;
    float radius = 0;
    for (const tl_body *body = look->bodies; body < look->bodies + look->count; body++) {
        tl_vec3 centre = tl_centre_of(body);
        double size = horizontal_radius(body), depth = depth_in_cone(&cone, centre);
        outside = tl_min(outside, -depth - size);
        inside =
            tl_max(inside, body->shape->detail ? depth_in_cone(&cone, tl_middle_of(body)) : depth);
        radius = glm_max(radius, radius_from(look->pivot, centre, up) + (float)size);
    }
    if (!keep_angle_slack(look, &cone, tl_max(inside, outside), radius))
        return TL_NOT_SURE;
    return inside > 0 ? TL_SURELY : TL_SURELY_NOT;
}

/* A nearest point moves no further than the point that it follows. So in the viewer's frame, a
 * sample shifts at most twice as far as a fixed point. */
tl_quick_answer tl_is_any_surely_ahead(const tl_look *look, tl_pose pose, double max_angle,
                                       const tl_vec3 *samples, int count, tl_vec3 carried)
{
    tl_up_axis up = look->bodies->shape->up;
    const view_cone cone = cone_of(pose, max_angle, up);
    double deepest = -INFINITY;
    float radius =
        glm_max(radius_from(look->pivot, pose.pos, up), radius_from(look->pivot, carried, up));
    for (const tl_vec3 *sample = samples; sample < samples + count; sample++)
        deepest = tl_max(deepest, depth_in_cone(&cone, *sample));
    radius = glm_max(radius, radius_from(look->pivot, tl_centre_of(look->bodies), up) +
                                 (float)horizontal_radius(look->bodies));
    if (!keep_angle_slack(look, &cone, fabs(deepest) / 2, radius))
        return TL_NOT_SURE;
    return deepest > 0 ? TL_SURELY : TL_SURELY_NOT;
}

static bool is_opaque_to(const tl_view *view, const tl_entity *solid)
{
    return !solid->extras->solid.transparent && !tl_view_ignores(view, solid);
}

static double depth_in_shadow(const tl_body *solid, const tl_look *look, tl_vec3 eye)
{
    double depth = TL_MAX_SIGHT_SLACK_METRES;
    for (uint32_t i = 0; i < look->count && depth >= 0; i++)
        depth = tl_shadow_depth(solid, eye, &look->bodies[i], depth);
    return depth;
}

/* Leaves in `slack` how far the eye may move. */
static tl_quick_answer look_from(const tl_world *world, const tl_look *look, const tl_view *view,
                                 tl_vec3 eye, double *slack)
{
    tl_vec3 middle = tl_middle_of(look->bodies);
    double needed = TL_SIGHT_SLIT_METRES + SIGHT_TOLERANCE;
    double least = needed + TL_MAX_SIGHT_SLACK_METRES;
    TL_EACH (solid, *view->near) {
        if (!is_opaque_to(view, *solid))
            continue;
        const tl_body body = {&(*solid)->shape, tl_pose_after_moves(world, *solid)};
        double clearance = tl_line_clearance(&body, (tl_ball_move){eye, middle, tl_max(least, 0)});
        if (clearance < 0 && (*slack = depth_in_shadow(&body, look, eye)) >= 0)
            return TL_SURELY_NOT;
        least = tl_min(least, clearance);
    }
    *slack = least - needed;
    return *slack > 0 ? TL_SURELY : TL_NOT_SURE;
}

tl_sight_verdict tl_judge_sight_quickly(const tl_world *world, const tl_look *look,
                                        const tl_view *view, const tl_vec3 eyes[2])
{
    tl_sight_verdict verdict = {view->target, .slack = INFINITY};
    for (int i = 0; i < (tl_vec3_equal(eyes[0], eyes[1]) ? 1 : 2); i++) {
        double metres;
        tl_quick_answer answer = look_from(world, look, view, eyes[i], &metres);
        if (answer == TL_NOT_SURE || (i > 0 && verdict.is_blocked != (answer == TL_SURELY_NOT)))
            return (tl_sight_verdict){0};
        verdict.is_blocked = answer == TL_SURELY_NOT;
        verdict.slack = glm_min(verdict.slack, tl_distance_as_float(metres));
        verdict.eye_radius =
            glm_max(verdict.eye_radius, radius_from(look->pivot, eyes[i], world->settings.up));
    }
    return verdict;
}

bool tl_is_at_rest(const tl_world *world, const tl_entity *collider)
{
    const tl_entity_motion *motion = tl_motion_of(world, collider);
    return motion->role == TL_UNGROUPED && !motion->dirty && motion->moved_tick != world->tick &&
           tl_search_distance(world, collider->slot) == 0;
}
