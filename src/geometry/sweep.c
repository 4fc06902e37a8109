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

bool tl_sweep_run(const tl_sweep *sweep)
{
    tl_convex_pair pair;
    if (!make_simple_pair(sweep->volume, sweep->visitor, sweep->motion, &pair))
        return tl_compound_sweep(sweep);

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

/* Seen from above, two boxes are apart only if they are apart along one of their four sides. */
TL_ALWAYS_INLINE double gap_of_boxes(tl_up_axis up, const tl_body *a, const tl_body *b)
{
    tl_quat rot_a = tl_quat_to_y_up(a->pose.rot, up), rot_b = tl_quat_to_y_up(b->pose.rot, up);
    tl_vec3 half_a = tl_to_y_up(a->shape->half, up), half_b = tl_to_y_up(b->shape->half, up);
    tl_vec3 apart = tl_add(tl_to_y_up(tl_sub(b->pose.pos, a->pose.pos), up),
                           tl_sub(tl_rotate_upright(rot_b, tl_to_y_up(b->shape->offset, up)),
                                  tl_rotate_upright(rot_a, tl_to_y_up(a->shape->offset, up))));
    tl_vec3 in_a = tl_abs(tl_rotate_upright(tl_quat_inverse(rot_a), apart));
    tl_vec3 in_b = tl_abs(tl_rotate_upright(tl_quat_inverse(rot_b), apart));
    tl_vec3 axis = tl_abs(
        tl_rotate_upright(tl_quat_inverse(rot_a), tl_rotate_upright(rot_b, (tl_vec3){1, 0, 0})));
    double side = tl_max(tl_max(in_a.x - half_a.x - axis.x * half_b.x - axis.z * half_b.z,
                                in_a.z - half_a.z - axis.z * half_b.x - axis.x * half_b.z),
                         tl_max(in_b.x - half_b.x - axis.x * half_a.x - axis.z * half_a.z,
                                in_b.z - half_b.z - axis.z * half_a.x - axis.x * half_a.z));
    return tl_max(side, in_a.y - half_a.y - half_b.y);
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
    /* The margin needs a gap that is not too small. */
    if (!tl_signed_gap_of(volume, visitor, &gap) ||
        (inside && gap.width > 0 && volume->shape->kind == TL_SHAPE_BOX &&
         visitor->shape->kind == TL_SHAPE_BOX))
        return tl_compound_clearance(volume, visitor, exit_margin, inside);
    return tl_clearance_at(gap.width, exit_margin, gap.skin, inside);
}
