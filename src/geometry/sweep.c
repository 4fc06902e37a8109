/* The entry points for sweeps and clearances, with a fast path for the usual case: two upright
 * primitives that are not both boxes. All other pairs go to compound.c. */
#include "geometry/convex_pair.h"
#include "geometry/signed_gap.h"

TL_ALWAYS_INLINE bool is_upright_primitive(const tl_body *body, tl_up_axis up)
{
    return !body->shape->detail && tl_is_upright(tl_quat_to_y_up(body->pose.rot, up));
}

TL_ALWAYS_INLINE tl_convex convex_of(const tl_body *body, tl_up_axis up)
{
    return tl_primitive_convex(body->shape->kind, tl_to_y_up(body->shape->half, up));
}

/* Reduces the two bodies to a rounded box and a point, in the frame of the box if there is one.
 * Returns false if the fast path does not apply. */
TL_ALWAYS_INLINE bool make_simple_pair_along(tl_up_axis up, const tl_body *fixed,
                                             const tl_body *mover, tl_vec3 motion,
                                             tl_convex_pair *pair)
{
    if (!is_upright_primitive(fixed, up) || !is_upright_primitive(mover, up))
        return false;
    if (mover->shape->kind == TL_SHAPE_BOX) {
        if (fixed->shape->kind == TL_SHAPE_BOX)
            return false;
        const tl_body *box = mover;
        mover = fixed;
        fixed = box;
        motion = tl_scale(motion, -1);
    }
    tl_quat inverse = tl_quat_inverse(tl_quat_to_y_up(fixed->pose.rot, up));
    tl_vec3 apart = tl_to_y_up(tl_sub(mover->pose.pos, fixed->pose.pos), up);
    apart = tl_add(apart, tl_rotate_upright(tl_quat_to_y_up(mover->pose.rot, up),
                                            tl_to_y_up(mover->shape->offset, up)));
    tl_convex added = convex_of(mover, up);
    pair->fixed = tl_convex_sum(convex_of(fixed, up), &added);
    pair->start = tl_sub(tl_rotate_upright(inverse, apart), tl_to_y_up(fixed->shape->offset, up));
    pair->motion = tl_rotate_upright(inverse, tl_to_y_up(motion, up));
    pair->skin = tl_skin(fixed->shape, mover->shape);
    pair->mover = NULL;
    return true;
}

/* With `up` as a constant in each call, permuting the axes costs nothing. */
TL_ALWAYS_INLINE bool make_simple_pair(const tl_body *volume, const tl_body *visitor,
                                       tl_vec3 motion, tl_convex_pair *pair)
{
    return volume->shape->up == TL_UP_Y
               ? make_simple_pair_along(TL_UP_Y, volume, visitor, motion, pair)
               : make_simple_pair_along(TL_UP_Z, volume, visitor, motion, pair);
}

static bool find_crossings(const tl_sweep *sweep, const tl_convex_pair *pair, tl_gap first)
{
    double time = 0;
    bool inside = sweep->inside;
    if (inside && first.width > tl_exit_gap(sweep->exit_margin, pair->skin)) {
        sweep->crossed(sweep->context, 0);
        inside = false;
    }
    if (!inside) {
        if (!tl_convex_pair_reaches(pair, 0, first, 0, 1, &time))
            return false;
        sweep->crossed(sweep->context, time);
    }
    if (!tl_convex_pair_leaves(pair, sweep->exit_margin, time, &time))
        return true;
    sweep->crossed(sweep->context, time);
    return false;
}

/* Two upright boxes have no closed form for a sweep, but their gap can show that none is needed. */
static bool is_far_from_crossing(const tl_sweep *sweep)
{
    tl_signed_gap gap;
    return tl_signed_gap_of(sweep->volume, sweep->visitor, &gap) &&
           tl_clearance_at(gap.width, sweep->exit_margin, gap.skin, sweep->inside) >
               tl_length(sweep->motion);
}

bool tl_sweep_run(const tl_sweep *sweep)
{
    tl_convex_pair pair;
    if (!make_simple_pair(sweep->volume, sweep->visitor, sweep->motion, &pair))
        return is_far_from_crossing(sweep) ? sweep->inside : tl_compound_sweep(sweep);

    tl_gap first = tl_box_gap(&pair, 0);
    if (sweep->inside) {
        double margin_left = sweep->exit_margin - first.width;
        if (margin_left * fabs(margin_left) >= tl_dot(pair.motion, pair.motion))
            return true;
    } else if (tl_min(first.width, first.width + first.rate) > pair.skin) {
        return false;
    }
    return find_crossings(sweep, &pair, first);
}

/* A rectangle in the frame of another: its centre, and its two half-sides. Heights are ignored. */
typedef struct rectangle {
    tl_vec3 centre, along, across;
} rectangle;

TL_ALWAYS_INLINE rectangle rectangle_in(tl_quat frame, tl_vec3 centre, tl_quat rot, tl_vec3 half)
{
    tl_quat inverse = tl_quat_inverse(frame);
    tl_vec3 x = tl_rotate_upright(inverse, tl_rotate_upright(rot, (tl_vec3){1, 0, 0}));
    return (rectangle){
        tl_rotate_upright(inverse, centre), tl_scale(x, half.x), {-x.z * half.z, 0, x.x * half.z}};
}

/* The wider of the gaps along the frame's two axes. */
TL_ALWAYS_INLINE double gap_along_sides(const rectangle *other, tl_vec3 half)
{
    tl_vec3 gaps = tl_sub(tl_abs(other->centre),
                          tl_add(half, tl_add(tl_abs(other->along), tl_abs(other->across))));
    return tl_max(gaps.x, gaps.z);
}

TL_ALWAYS_INLINE double square_distance_of_corners(const rectangle *other, tl_vec3 half)
{
    double least = INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        tl_vec3 point = tl_add(other->centre, tl_add(tl_scale(other->along, corner & 1 ? 1 : -1),
                                                     tl_scale(other->across, corner & 2 ? 1 : -1)));
        double x = tl_positive_part(fabs(point.x) - half.x),
               z = tl_positive_part(fabs(point.z) - half.z);
        least = tl_min(least, x * x + z * z);
    }
    return least;
}

/* Two rectangles that overlap come apart soonest along one of their sides. Two that are apart are
 * nearest at one of their corners. */
static double gap_of_boxes(tl_up_axis up, const tl_body *a, const tl_body *b)
{
    tl_quat rot_a = tl_quat_to_y_up(a->pose.rot, up), rot_b = tl_quat_to_y_up(b->pose.rot, up);
    tl_vec3 half_a = tl_to_y_up(a->shape->half, up), half_b = tl_to_y_up(b->shape->half, up);
    tl_vec3 apart = tl_add(tl_to_y_up(tl_sub(b->pose.pos, a->pose.pos), up),
                           tl_sub(tl_rotate_upright(rot_b, tl_to_y_up(b->shape->offset, up)),
                                  tl_rotate_upright(rot_a, tl_to_y_up(a->shape->offset, up))));
    const rectangle in_a = rectangle_in(rot_a, apart, rot_b, half_b);
    const rectangle in_b = rectangle_in(rot_b, apart, rot_a, half_a);
    double side = tl_max(gap_along_sides(&in_a, half_a), gap_along_sides(&in_b, half_b));
    double cap = fabs(apart.y) - half_a.y - half_b.y, over = tl_positive_part(cap);
    if (side <= 0)
        return tl_max(side, cap);
    return sqrt(over * over + tl_min(square_distance_of_corners(&in_a, half_a),
                                     square_distance_of_corners(&in_b, half_b)));
}

TL_ALWAYS_INLINE bool signed_gap_along(tl_up_axis up, const tl_body *a, const tl_body *b,
                                       tl_signed_gap *out)
{
    tl_convex_pair pair;
    if (make_simple_pair_along(up, a, b, (tl_vec3){0}, &pair))
        *out = (tl_signed_gap){tl_box_gap(&pair, 0).width, pair.skin};
    else if (is_upright_primitive(a, up) && is_upright_primitive(b, up))
        *out = (tl_signed_gap){gap_of_boxes(up, a, b), tl_skin(a->shape, b->shape)};
    else
        return false;
    return true;
}

bool tl_signed_gap_of(const tl_body *a, const tl_body *b, tl_signed_gap *out)
{
    return a->shape->up == TL_UP_Y ? signed_gap_along(TL_UP_Y, a, b, out)
                                   : signed_gap_along(TL_UP_Z, a, b, out);
}

double tl_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin, bool inside)
{
    tl_signed_gap gap;
    if (!tl_signed_gap_of(volume, visitor, &gap))
        return tl_compound_clearance(volume, visitor, exit_margin, inside);
    return tl_clearance_at(gap.width, exit_margin, gap.skin, inside);
}
