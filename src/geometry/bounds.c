/* Support points and axis-aligned bounds of shapes and of their convex pieces. */
#include "geometry/piece.h"

static tl_vec3 farthest_point(const tl_convex *convex, tl_vec3 direction)
{
    uint32_t best = 0;
    double farthest = -INFINITY;
    for (uint32_t i = 0; i < convex->count; i++) {
        double along = tl_dot(convex->points[i], direction);
        if (along > farthest) {
            farthest = along;
            best = i;
        }
    }
    return convex->points[best];
}

tl_vec3 tl_convex_support(const tl_convex *convex, tl_vec3 direction)
{
    tl_vec3 point = {copysign(convex->half.x, direction.x), copysign(convex->half.y, direction.y),
                     copysign(convex->half.z, direction.z)};
    if (convex->kind != TL_CONVEX_BOX)
        point = tl_add(point, farthest_point(convex, direction));
    if (convex->disc_radius > 0) {
        tl_vec3 horizontal = {direction.x, 0, direction.z};
        double length = tl_length(horizontal);
        if (length > 1e-100)
            point = tl_add(point, tl_scale(horizontal, convex->disc_radius / length));
    }
    return point;
}

static double reach_along(const tl_convex *convex, tl_vec3 unit)
{
    return tl_dot(tl_convex_support(convex, unit), unit) + convex->ball_radius;
}

tl_bounds tl_convex_bounds(const tl_convex *convex, tl_pose pose)
{
    tl_quat inverse = tl_quat_inverse(pose.rot);
    tl_vec3 x = tl_rotate(inverse, (tl_vec3){1, 0, 0});
    tl_vec3 y = tl_rotate(inverse, (tl_vec3){0, 1, 0});
    tl_vec3 z = tl_rotate(inverse, (tl_vec3){0, 0, 1});
    tl_vec3 above = {reach_along(convex, x), reach_along(convex, y), reach_along(convex, z)};
    tl_vec3 below = above;
    if (convex->kind != TL_CONVEX_BOX)
        below =
            (tl_vec3){reach_along(convex, tl_scale(x, -1)), reach_along(convex, tl_scale(y, -1)),
                      reach_along(convex, tl_scale(z, -1))};
    return (tl_bounds){tl_sub(pose.pos, below), tl_add(pose.pos, above)};
}

tl_bounds tl_bounds_merge(tl_bounds a, tl_bounds b)
{
    return (tl_bounds){
        {tl_min(a.min.x, b.min.x), tl_min(a.min.y, b.min.y), tl_min(a.min.z, b.min.z)},
        {tl_max(a.max.x, b.max.x), tl_max(a.max.y, b.max.y), tl_max(a.max.z, b.max.z)}};
}

tl_centred_box tl_bounds_to_centred_box(tl_bounds bounds)
{
    return (tl_centred_box){tl_scale(tl_add(bounds.min, bounds.max), 0.5),
                            tl_scale(tl_sub(bounds.max, bounds.min), 0.5)};
}

TL_ALWAYS_INLINE tl_bounds upright_bounds(const tl_shape *shape, tl_quat rot)
{
    tl_vec3 centre = tl_rotate_upright(rot, tl_to_y_up(shape->offset, shape->up));
    tl_vec3 half = tl_to_y_up(shape->half, shape->up);
    if (shape->kind == TL_SHAPE_BOX) {
        tl_vec3 x = tl_abs(tl_rotate_upright(rot, (tl_vec3){half.x, 0, 0}));
        tl_vec3 z = tl_abs(tl_rotate_upright(rot, (tl_vec3){0, half.y, half.z}));
        half = tl_add(x, z);
    }
    return (tl_bounds){tl_sub(centre, half), tl_add(centre, half)};
}

static tl_bounds bounds_of_pieces(const tl_piece *pieces, uint32_t count, tl_quat rot)
{
    tl_bounds bounds = TL_NO_BOUNDS;
    for (uint32_t i = 0; i < count; i++) {
        tl_pose pose = tl_pose_compose((tl_pose){.rot = rot}, pieces[i].pose);
        bounds = tl_bounds_merge(bounds, tl_convex_bounds(&pieces[i].convex, pose));
    }
    return bounds;
}

double tl_shape_bounding_radius(const tl_shape *shape)
{
    return tl_length(shape->offset) + tl_length(shape->half);
}

tl_bounds tl_shape_bounds(const tl_shape *shape, tl_quat rot)
{
    tl_bounds bounds;
    rot = tl_quat_to_y_up(rot, shape->up);
    if (shape->detail) {
        bounds = bounds_of_pieces(shape->detail->pieces, shape->detail->piece_count, rot);
    } else if (tl_is_upright(rot)) {
        bounds = upright_bounds(shape, rot);
    } else {
        tl_piece piece = tl_primitive_piece(shape);
        bounds = bounds_of_pieces(&piece, 1, rot);
    }
    return (tl_bounds){tl_from_y_up(bounds.min, shape->up), tl_from_y_up(bounds.max, shape->up)};
}
