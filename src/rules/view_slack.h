/* Quick tests of angle and sight that also say how long their answer holds. Where they cannot tell,
 * sight.c tests every sample of the target. Only the world's thread calls these functions. */
#pragma once

#include "rules/walls.h"

#define TL_MAX_SIGHT_SLACK_METRES 1.0

typedef enum tl_quick_answer { TL_SURELY_NOT, TL_SURELY, TL_NOT_SURE } tl_quick_answer;

/* One look of a viewer at the colliders of one target. */
typedef struct tl_look {
    const tl_body *bodies;
    uint32_t count;
    tl_vec3 pivot; /* a point on the axis that the viewer turns about */
    tl_view_slack *slack;
} tl_look;

/* Whether any of the bodies is within `max_angle` degrees of the pose's forward direction. */
tl_quick_answer tl_is_surely_ahead(const tl_look *look, tl_pose pose, double max_angle);

/* The same for the samples of one convex body. Each is fixed, or is the nearest point to a point
 * that the viewer carries no further from its axis than `carried`. */
tl_quick_answer tl_is_any_surely_ahead(const tl_look *look, tl_pose pose, double max_angle,
                                       const tl_vec3 *samples, int count, tl_vec3 carried);

/* The verdict has a target only if both eyes surely see one of the bodies, or neither sees any.
 * view->near must reach TL_MAX_SIGHT_SLACK_METRES beyond them. */
tl_sight_verdict tl_judge_sight_quickly(const tl_world *world, const tl_look *look,
                                        const tl_view *view, const tl_vec3 eyes[2]);

/* For a collider whose movement would invalidate the focus caches that rely on it. */
bool tl_is_at_rest(const tl_world *world, const tl_entity *collider);

static inline tl_vec3 tl_centre_of(const tl_body *body)
{
    return tl_point_in_pose(body->pose, body->shape->offset);
}

/* The point of the body that is nearest to its centre. */
static inline tl_vec3 tl_middle_of(const tl_body *body)
{
    return body->shape->detail ? tl_nearest_point(body, tl_centre_of(body)) : tl_centre_of(body);
}
