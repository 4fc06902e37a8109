/* Sweeps, clearances and distances for shapes made of several convex pieces. Each traverses both
 * shapes' BVHs, and visits the pairs of pieces whose boxes are near enough. A sweep alternately
 * finds the first time at which any pair touches, and the time until which some pair stays in
 * contact. That merges the pairs' intervals without storing them. */
#include "geometry/convex_pair.h"

/* A clearance is worth computing only while it is cheaper than the sweeps that it saves. */
enum { CLEARANCE_PAIRS = 64 };

typedef struct compound_search compound_search;
typedef void pair_visitor(compound_search *search, const tl_convex_pair *pair);

/* All coordinates are in the frame of the volume's entity. */
struct compound_search {
    tl_shape_bvh volume, visitor;
    tl_pose pose;    /* the visitor's pose */
    tl_vec3 axes[3]; /* the visitor's axes, as absolute values */
    tl_vec3 motion;
    double skin, exit_margin;

    /* Pairs that come within `reach` between these times are visited. A visit may change these. */
    double from, to, reach;
    pair_visitor *visit;
    uint64_t visits_left;

    bool found;
    bool has_left; /* the visitor left at `from`; pairs still touching are no entry */
    double width;  /* the smallest gap so far */
};

static void init_search(compound_search *search, const tl_body *volume, const tl_body *visitor,
                        tl_vec3 motion, double exit_margin)
{
    tl_up_axis up = volume->shape->up;
    tl_quat inverse = tl_quat_inverse(tl_quat_to_y_up(volume->pose.rot, up));
    tl_quat rot = tl_quat_mul(inverse, tl_quat_to_y_up(visitor->pose.rot, up));
    tl_shape_bvh_init(&search->volume, volume->shape);
    tl_shape_bvh_init(&search->visitor, visitor->shape);
    search->pose.pos =
        tl_rotate(inverse, tl_to_y_up(tl_sub(visitor->pose.pos, volume->pose.pos), up));
    search->pose.rot = rot;
    search->axes[0] = tl_abs(tl_rotate(rot, (tl_vec3){1, 0, 0}));
    search->axes[1] = tl_abs(tl_rotate(rot, (tl_vec3){0, 1, 0}));
    search->axes[2] = tl_abs(tl_rotate(rot, (tl_vec3){0, 0, 1}));
    search->motion = tl_rotate(inverse, tl_to_y_up(motion, up));
    search->skin = tl_skin(volume->shape, visitor->shape);
    search->exit_margin = exit_margin;
    search->from = search->to = 0;
    search->has_left = false;
}

/* A node of the visitor's BVH, with its box in the volume's frame at time 0. */
typedef struct placed_node {
    const tl_bvh_node *node;
    tl_centred_box box;
} placed_node;

static placed_node place_node(const compound_search *search, const tl_bvh_node *node)
{
    tl_vec3 half = tl_scale(search->axes[0], node->box.half.x);
    half = tl_add(half, tl_scale(search->axes[1], node->box.half.y));
    half = tl_add(half, tl_scale(search->axes[2], node->box.half.z));
    tl_vec3 centre = tl_add(search->pose.pos, tl_rotate(search->pose.rot, node->box.centre));
    return (placed_node){node, {centre, half}};
}

static double square_gap_at(const compound_search *search, const tl_centred_box *fixed,
                            const tl_centred_box *mover, double time)
{
    tl_vec3 apart = tl_add(tl_sub(mover->centre, fixed->centre), tl_scale(search->motion, time));
    return tl_square_distance_to_box(apart, tl_add(fixed->half, mover->half));
}

static bool within_reach(const compound_search *search, const tl_centred_box *fixed,
                         const tl_centred_box *mover)
{
    double from = search->from, to = search->to, reach = search->reach + search->skin;
    if (from == to)
        return square_gap_at(search, fixed, mover, from) <= reach * reach;
    tl_vec3 start = tl_sub(mover->centre, fixed->centre), half = tl_add(fixed->half, mover->half);
    return tl_line_nears_box(start, search->motion, half, reach, from, to);
}

static void visit_leaves(compound_search *search, const tl_bvh_node *fixed,
                         const tl_bvh_node *mover)
{
    tl_piece moving = search->visitor.pieces[mover->piece];
    moving.pose = tl_pose_compose(search->pose, moving.pose);
    tl_convex_pair pair = tl_convex_pair_make(&search->volume.pieces[fixed->piece], &moving,
                                              search->motion, search->skin);
    search->visits_left--;
    search->visit(search, &pair);
}

/* Splits the larger node, and visits its nearer child first, which may rule out the other child. */
static void descend(compound_search *search, const tl_bvh_node *fixed, const placed_node *mover)
{
    if (search->visits_left == 0 || !within_reach(search, &fixed->box, &mover->box))
        return;
    if (!fixed->second && !mover->node->second) {
        visit_leaves(search, fixed, mover->node);
        return;
    }
    const tl_bvh_node *fixed_nodes[] = {fixed, fixed};
    placed_node movers[] = {*mover, *mover};
    bool fixed_is_larger =
        tl_dot(fixed->box.half, fixed->box.half) >= tl_dot(mover->box.half, mover->box.half);
    if (fixed->second && (fixed_is_larger || !mover->node->second)) {
        fixed_nodes[0] = fixed + 1;
        fixed_nodes[1] = fixed + fixed->second;
    } else {
        movers[0] = place_node(search, mover->node + 1);
        movers[1] = place_node(search, mover->node + mover->node->second);
    }
    int nearer = square_gap_at(search, &fixed_nodes[1]->box, &movers[1].box, search->from) <
                 square_gap_at(search, &fixed_nodes[0]->box, &movers[0].box, search->from);
    descend(search, fixed_nodes[nearer], &movers[nearer]);
    descend(search, fixed_nodes[!nearer], &movers[!nearer]);
}

static bool walk(compound_search *search, pair_visitor *visit, double reach, uint64_t max_visits)
{
    search->visit = visit;
    search->reach = reach;
    search->visits_left = max_visits;
    search->found = false;
    placed_node root = place_node(search, search->visitor.root);
    descend(search, search->volume.root, &root);
    return search->found;
}

/* Reduces `to` to the time of the pair's first touch. */
static void visit_for_entry(compound_search *search, const tl_convex_pair *pair)
{
    double exit_gap = tl_exit_gap(search->exit_margin, search->skin), time;
    tl_gap gap = tl_convex_pair_gap(pair, search->from, exit_gap);
    if (search->has_left && gap.width <= exit_gap)
        return;
    if (!tl_convex_pair_reaches(pair, 0, gap, search->from, search->to, &time))
        return;
    search->found = true;
    search->to = time;
    if (time == search->from)
        search->visits_left = 0;
}

/* If the pair is in contact at `from`, advances `from` to when that ends, possibly infinity. */
static void visit_for_exit(compound_search *search, const tl_convex_pair *pair)
{
    double time;
    if (tl_convex_pair_gap(pair, search->from, search->reach).width > search->reach)
        return;
    search->found = true;
    if (!tl_convex_pair_leaves(pair, search->exit_margin, search->from, &time)) {
        time = INFINITY;
        search->visits_left = 0;
    }
    search->from = search->to = time;
}

/* Advances `from` to the next entry, if there is one. */
static bool find_entry(compound_search *search)
{
    search->to = 1;
    if (!walk(search, visit_for_entry, search->skin, UINT64_MAX))
        return false;
    search->from = search->to;
    return true;
}

static bool is_one_pair(const compound_search *search)
{
    return !search->volume.root->second && !search->visitor.root->second;
}

/* Advances `from` to the exit, if there is one. A pair that was skipped may be in contact at the
 * later time, so the traversal repeats until it makes no progress. */
static bool find_exit(compound_search *search)
{
    double before;
    do {
        before = search->to = search->from;
        walk(search, visit_for_exit, tl_exit_gap(search->exit_margin, search->skin), UINT64_MAX);
    } while (search->from > before && search->from <= 1 && !is_one_pair(search));
    search->has_left = true;
    return search->from <= 1;
}

bool tl_compound_sweep(const tl_sweep *sweep)
{
    compound_search search;
    init_search(&search, sweep->volume, sweep->visitor, sweep->motion, sweep->exit_margin);
    bool inside = sweep->inside;
    while (inside ? find_exit(&search) : find_entry(&search)) {
        inside = !inside;
        sweep->crossed(sweep->context, search.from);
        if (!inside && search.found && is_one_pair(&search))
            break; /* two convex pieces that have come apart stay apart */
    }
    return inside;
}

static void keep_smallest_gap(compound_search *search, double width)
{
    search->width = tl_min(search->width, width);
    search->reach = tl_min(search->reach, tl_positive_part(width));
}

static void visit_for_clearance(compound_search *search, const tl_convex_pair *pair)
{
    keep_smallest_gap(search, tl_convex_pair_gap(pair, 0, search->exit_margin).width);
}

static void visit_for_distance(compound_search *search, const tl_convex_pair *pair)
{
    keep_smallest_gap(search, tl_convex_pair_gap(pair, 0, search->width).width);
    if (search->width <= search->skin)
        search->visits_left = 0;
}

double tl_compound_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin,
                             bool inside)
{
    compound_search search;
    init_search(&search, volume, visitor, (tl_vec3){0}, inside ? exit_margin : 0);
    search.width = INFINITY;
    walk(&search, visit_for_clearance, inside ? exit_margin : INFINITY, CLEARANCE_PAIRS);
    /* One pair proves that the visitor is inside, but only all pairs prove that it is outside. */
    if (!inside && search.visits_left == 0)
        return 0;
    return tl_clearance_at(search.width, exit_margin, search.skin, inside);
}

double tl_distance(const tl_body *a, const tl_body *b)
{
    compound_search search;
    init_search(&search, a, b, (tl_vec3){0}, 0);
    search.width = INFINITY;
    walk(&search, visit_for_distance, INFINITY, UINT64_MAX);
    return search.width <= search.skin ? 0 : search.width;
}
