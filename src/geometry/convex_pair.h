/* Two convex pieces, one of which moves in a straight line.
 *
 * The gap between them is a convex function of time. So they touch during one interval at most, and
 * following the gap's tangent down to zero (Newton's method) never steps over that interval. Every
 * sweep works this way; pairs differ only in how their gap is measured. */
#pragma once

#include "geometry/piece.h"

/* All is in the frame of `still`. Where it can be, the other piece has been added to `still` (their
 * Minkowski sum), which leaves a moving point and a gap in closed form. */
typedef struct tl_convex_pair {
    tl_solid fixed;
    tl_vec3 start, motion;
    double skin;           /* a gap this small counts as touching */
    const tl_solid *mover; /* NULL once added */
    tl_quat rotation;      /* of `mover` */
} tl_convex_pair;

/* `width` + `rate` * (the time since) is never more than the true gap at any time. */
typedef struct tl_gap {
    double width; /* below 0 they overlap by at least that much */
    double rate;  /* has a meaning only while they are apart */
} tl_gap;

/* Far above rounding, and with the wider gap that it takes to leave, still far below 1 mm. It does
 * not depend on the move, so that all sweeps of a pair judge alike. */
TL_INLINE double tl_skin(const tl_shape *a, const tl_shape *b)
{
    tl_vec3 size = tl_add(a->half, b->half);
    return 1e-5 + 5e-8 * (size.x + size.y + size.z);
}

/* The widest gap at which what is inside stays so. */
TL_INLINE double tl_exit_gap(double exit_margin, double skin)
{
    return exit_margin + 2 * skin;
}

TL_INLINE double tl_clearance_at(double width, double exit_margin, double skin, bool inside)
{
    return tl_max(inside ? exit_margin - width : width - 2 * skin, 0);
}

/* Right only if they share their up axis, and at most one has corners or they are turned alike. */
TL_INLINE tl_solid tl_solid_sum(tl_solid solid, const tl_solid *box)
{
    solid.half = tl_add(solid.half, box->half);
    solid.disc_radius += box->disc_radius;
    solid.ball_radius += box->ball_radius;
    return solid;
}

/* The pair borrows from both pieces. */
tl_convex_pair tl_convex_pair_make(const tl_piece *fixed, const tl_piece *mover, tl_vec3 motion,
                                   double skin);

/* tl_max(x, 0), in a form that compilers do not turn into a branch. */
TL_INLINE double tl_positive_part(double x)
{
    return 0.5 * (x + fabs(x));
}

/* `opening` is the rate of `distance` times `distance`, which puts off the division. */
TL_INLINE double tl_gap_rate(double scaled_rate, double distance)
{
    return scaled_rate / (distance + 1e-100);
}

/* From the level gap between the point and the core, to the whole gap. */
TL_INLINE tl_gap tl_gap_from_horizontal(const tl_convex_pair *pair, tl_gap level, double y)
{
    double side = level.width - pair->fixed.disc_radius, cap = fabs(y) - pair->fixed.half.y;
    double out = tl_positive_part(side), over = tl_positive_part(cap);
    double apart = sqrt(out * out + over * over), depth = tl_positive_part(-tl_max(side, cap));
    return (tl_gap){apart - depth - pair->fixed.ball_radius,
                    tl_gap_rate(out * level.rate + copysign(over, y) * pair->motion.y, apart)};
}

TL_INLINE tl_vec3 tl_convex_pair_point(const tl_convex_pair *pair, double time)
{
    return tl_add(pair->start, tl_scale(pair->motion, time));
}

/* For a pair that has become a point and a block. Exact, inside as well as outside. */
TL_INLINE tl_gap tl_box_gap(const tl_convex_pair *pair, double time)
{
    tl_vec3 point = tl_convex_pair_point(pair, time);
    double past_x = fabs(point.x) - pair->fixed.half.x, past_z = fabs(point.z) - pair->fixed.half.z;
    double x = copysign(tl_positive_part(past_x), point.x),
           z = copysign(tl_positive_part(past_z), point.z);
    double apart = sqrt(x * x + z * z), depth = tl_positive_part(-tl_max(past_x, past_z));
    tl_gap level = {apart - depth, tl_gap_rate(x * pair->motion.x + z * pair->motion.z, apart)};
    return tl_gap_from_horizontal(pair, level, point.y);
}

/* For any pair that still has its mover. See tl_convex_pair_gap. */
tl_gap tl_gjk_gap(const tl_convex_pair *pair, double time, double exact_within);

/* Exact to a small part of the skin, from 0 up to `exact_within`. Beyond either it may say that
 * they are nearer to those bounds than they are, if that saves work. */
tl_gap tl_convex_pair_gap(const tl_convex_pair *pair, double time, double exact_within);

/* The first time, going from `from` towards `to` in either direction, at which the gap is down to
 * `level`. `gap` is the one at `from`. False if it never comes within the skin of that. */
bool tl_convex_pair_reaches(const tl_convex_pair *pair, double level, tl_gap gap, double from,
                            double to, double *time);

/* For a pair that is inside at `since`: whether it has left by time 1, and when. */
bool tl_convex_pair_leaves(const tl_convex_pair *pair, double exit_margin, double since,
                           double *time);
