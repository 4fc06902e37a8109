#include "geometry/convex_pair.h"

/* Even a graze over the whole coordinate range takes under 60. */
enum { MAX_STEPS = 200 };

static bool has_no_corners(const tl_solid *solid)
{
    return solid->core == TL_CORE_BOX && solid->half.x == 0 && solid->half.z == 0;
}

static bool can_add(const tl_solid *still, const tl_solid *mover, tl_quat turn)
{
    if (still->core == TL_CORE_HULL || mover->core != TL_CORE_BOX)
        return false;
    if (has_no_corners(mover) && mover->half.y == 0 && mover->disc_radius == 0)
        return true;
    /* Two rotations that are the same leave a trace of rounding between them. */
    const double trace = 1e-14;
    bool same_axis = fabs(turn.x) + fabs(turn.z) < trace;
    return same_axis &&
           (has_no_corners(mover) || (still->core == TL_CORE_BOX && fabs(turn.y) < trace));
}

tl_convex_pair tl_convex_pair_make(const tl_piece *still, const tl_piece *mover, tl_vec3 motion,
                                   double skin)
{
    tl_quat turn = tl_quat_mul(tl_quat_inverse(still->pose.rot), mover->pose.rot);
    bool adds = can_add(&still->solid, &mover->solid, turn);
    if (!adds && can_add(&mover->solid, &still->solid, turn))
        return tl_convex_pair_make(mover, still, tl_scale(motion, -1), skin);

    tl_quat back = tl_quat_inverse(still->pose.rot);
    return (tl_convex_pair){.fixed =
                                adds ? tl_solid_sum(still->solid, &mover->solid) : still->solid,
                            .start = tl_rotate(back, tl_sub(mover->pose.pos, still->pose.pos)),
                            .motion = tl_rotate(back, motion),
                            .skin = skin,
                            .mover = adds ? NULL : &mover->solid,
                            .rotation = turn};
}

/* Inside is told by counting the edges to one side, which unlike testing each edge's side holds up
 * for a sliver. */
static tl_gap outline_gap(const tl_convex_pair *pair, double time)
{
    tl_vec3 point = tl_convex_pair_point(pair, time), flat = {point.x, 0, point.z}, nearest = {0};
    const tl_vec3 *corners = pair->fixed.points;
    double least = INFINITY;
    bool inside = false;
    for (uint32_t i = 0, before = pair->fixed.count - 1; i < pair->fixed.count; before = i++) {
        tl_vec3 edge = tl_sub(corners[i], corners[before]), from = tl_sub(flat, corners[before]);
        double share = tl_dot(from, edge) / (tl_dot(edge, edge) + 1e-100);
        tl_vec3 away = tl_sub(from, tl_scale(edge, tl_min(tl_positive_part(share), 1)));
        if (tl_dot(away, away) < least) {
            least = tl_dot(away, away);
            nearest = away;
        }
        if ((corners[i].z > flat.z) != (corners[before].z > flat.z))
            inside ^= from.x < edge.x * (from.z / edge.z);
    }
    double distance = sqrt(least);
    tl_gap level = {inside ? -distance : distance,
                    tl_gap_rate(tl_dot(nearest, pair->motion), distance)};
    return tl_gap_from_horizontal(pair, level, point.y);
}

tl_gap tl_convex_pair_gap(const tl_convex_pair *pair, double time, double exact_within)
{
    if (pair->mover)
        return tl_gjk_gap(pair, time, exact_within);
    return pair->fixed.core == TL_CORE_BOX ? tl_box_gap(pair, time) : outline_gap(pair, time);
}

/* Moves `time` to where the gap's tangent has sunk by `drop`. False if that is not on the way to
 * `to`; then `time` is `to`, or stays if the gap is not closing. */
static bool follow_tangent(tl_gap gap, double drop, double to, double *time)
{
    double sinks_by = -gap.rate * (to - *time);
    if (sinks_by >= drop) {
        double next = *time - drop / gap.rate;
        *time = to > *time ? tl_min(next, to) : tl_max(next, to);
        return true;
    }
    if (sinks_by > 0)
        *time = to;
    return false;
}

/* From within the skin on to the surface itself, which a flat face takes one step to reach. A step
 * that does not halve the gap belongs to a graze or a slide, and would only make the time worse. */
static double settle(const tl_convex_pair *pair, double level, tl_gap gap, double time, double to)
{
    while (gap.width - level > pair->skin * 1e-3) {
        double excess = gap.width - level, next = time;
        follow_tangent(gap, excess, to, &next);
        gap = tl_convex_pair_gap(pair, next, level + pair->skin);
        if (gap.width - level > excess / 2)
            break;
        time = next;
    }
    return time;
}

bool tl_convex_pair_reaches(const tl_convex_pair *pair, double level, tl_gap gap, double from,
                            double to, double *time)
{
    /* Aims at the middle of the skin. Aiming at the level itself would save a step, but a shallow
     * approach that misses an edge only by rounding could then step far past it. */
    for (int steps = 0; gap.width > level + pair->skin; steps++) {
        if (steps == MAX_STEPS ||
            !follow_tangent(gap, gap.width - level - pair->skin / 2, to, &from))
            return false;
        gap = tl_convex_pair_gap(pair, from, level + pair->skin);
    }
    *time = settle(pair, level, gap, from, to);
    return true;
}

bool tl_convex_pair_leaves(const tl_convex_pair *pair, double exit_margin, double since,
                           double *time)
{
    double hold = tl_exit_gap(exit_margin, pair->skin);
    tl_gap last = tl_convex_pair_gap(pair, 1, hold);
    if (last.width <= hold)
        return false;
    if (!tl_convex_pair_reaches(pair, exit_margin, last, 1, since, time))
        *time = since;
    return true;
}
