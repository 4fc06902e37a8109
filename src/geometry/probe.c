#include "geometry/probe.h"

#include "geometry/separation.h"

/* A target may be sunk this far into a surface, so that a wall does not hide its own switch. */
#define SINK_METRES 0.003

/* The faces of a slit oppose each other. Those of a room's corner are at right angles. */
#define OPPOSING_COSINE (-0.3)

/* A straight move in the frame of a body, where Y is up. */
typedef struct probe probe;

/* Returns true to end the search. The pair is in the piece's frame. */
typedef bool piece_visitor(probe *self, const tl_piece *piece, const tl_convex_pair *pair);

struct probe {
    tl_shape_bvh bvh;
    tl_quat rot; /* the body's */
    tl_vec3 from, motion;
    double radius, skin;
    double reach; /* only pieces whose boxes come this near the line are visited */
    piece_visitor *visit;

    double time;         /* the result for a ball */
    tl_sight_line *line; /* the state of a line of sight */
};

static void init_probe(probe *self, const tl_body *body, tl_ball_move ball)
{
    tl_up_axis up = body->shape->up;
    tl_shape_bvh_init(&self->bvh, body->shape);
    self->rot = tl_quat_to_y_up(body->pose.rot, up);
    tl_quat inverse = tl_quat_inverse(self->rot);
    self->from = tl_rotate(inverse, tl_to_y_up(tl_sub(ball.from, body->pose.pos), up));
    self->motion = tl_rotate(inverse, tl_to_y_up(tl_sub(ball.to, ball.from), up));
    self->radius = self->reach = ball.radius;
    self->skin = tl_skin(body->shape, &(tl_shape){0});
    self->time = INFINITY;
}

static bool visit_pieces(probe *self, const tl_bvh_node *node)
{
    if (!tl_line_nears_box(tl_sub(self->from, node->box.centre), self->motion, node->box.half,
                           self->reach + 2 * self->skin, 0, tl_min(self->time, 1)))
        return false;
    if (node->second)
        return visit_pieces(self, node + 1) || visit_pieces(self, node + node->second);
    const tl_piece *piece = &self->bvh.pieces[node->piece];
    if (piece == &self->bvh.only_piece) { /* a primitive's piece is not rotated */
        tl_convex_pair pair = {piece->convex, tl_sub(self->from, piece->pose.pos), self->motion,
                               self->skin, .rotation = TL_QUAT_IDENTITY};
        pair.fixed.ball_radius += self->radius;
        return self->visit(self, piece, &pair);
    }
    const tl_piece ball = {{.ball_radius = self->radius}, {self->from, TL_QUAT_IDENTITY}};
    tl_convex_pair pair = tl_convex_pair_make(piece, &ball, self->motion, self->skin);
    return self->visit(self, piece, &pair);
}

/* Keeps the separation of the nearest piece, in the body's frame. */
static void find_nearest(const probe *self, const tl_bvh_node *node, tl_separation *best)
{
    if (!node->second) {
        const tl_piece *piece = &self->bvh.pieces[node->piece];
        tl_vec3 point =
            tl_rotate(tl_quat_inverse(piece->pose.rot), tl_sub(self->from, piece->pose.pos));
        tl_separation found = tl_point_separation(&piece->convex, point, self->skin);
        if (found.distance < best->distance)
            *best = (tl_separation){found.distance, tl_rotate(piece->pose.rot, found.normal)};
        return;
    }
    const tl_bvh_node *children[] = {node + 1, node + node->second};
    double gaps[2];
    for (int i = 0; i < 2; i++)
        gaps[i] = sqrt(tl_square_distance_to_box(tl_sub(self->from, children[i]->box.centre),
                                                 children[i]->box.half));
    for (int i = 0, child = gaps[1] < gaps[0]; i < 2; i++, child = !child)
        if (gaps[child] < best->distance)
            find_nearest(self, children[child], best);
}

tl_vec3 tl_nearest_point(const tl_body *body, tl_vec3 point)
{
    const tl_shape *shape = body->shape;
    tl_quat rot = tl_quat_to_y_up(body->pose.rot, shape->up);
    tl_separation best = {.distance = INFINITY};
    if (shape->detail) {
        probe self;
        init_probe(&self, body, (tl_ball_move){point, point, 0});
        find_nearest(&self, self.bvh.root, &best);
    } else {
        const tl_piece piece = tl_primitive_piece(shape);
        tl_vec3 local =
            tl_rotate(tl_quat_inverse(rot), tl_to_y_up(tl_sub(point, body->pose.pos), shape->up));
        best = tl_point_separation(&piece.convex, tl_sub(local, piece.pose.pos), 0);
    }
    if (best.distance <= 0)
        return point;
    tl_vec3 normal = tl_from_y_up(tl_rotate(rot, best.normal), shape->up);
    return tl_sub(point, tl_scale(normal, tl_positive_part(best.distance)));
}

static bool visit_for_touch(probe *self, const tl_piece *piece, const tl_convex_pair *pair)
{
    (void)piece;
    return tl_convex_pair_reaches(pair, 0, tl_convex_pair_gap(pair, 0, pair->skin), 0, 1,
                                  &self->time);
}

bool tl_ball_touches(const tl_body *body, tl_ball_move ball)
{
    probe self;
    init_probe(&self, body, ball);
    self.visit = visit_for_touch;
    return visit_pieces(&self, self.bvh.root);
}

/* The signed distance is convex along a line, so a move that starts level or outward never gets
 * deeper. The test uses the direction and no tolerance in metres, which tiny steps could add up. It
 * is made just after the start, because at the middle of a piece every way leads out. */
static bool goes_deeper(const tl_piece *piece, const tl_convex_pair *pair)
{
    double length = tl_length(pair->motion);
    tl_vec3 point = tl_convex_pair_point(pair, tl_min(1e-7 / (length + 1e-100), 1));
    tl_vec3 outward = tl_point_separation(&piece->convex, point, pair->skin).normal;
    return tl_dot(outward, pair->motion) < -1e-9 * length;
}

static bool visit_for_stop(probe *self, const tl_piece *piece, const tl_convex_pair *pair)
{
    tl_gap gap = tl_convex_pair_gap(pair, 0, pair->skin);
    double time = 0;
    if (gap.width <= pair->skin ? goes_deeper(piece, pair)
                                : tl_convex_pair_reaches(pair, 0, gap, 0, 1, &time))
        self->time = tl_min(self->time, time);
    return self->time == 0;
}

double tl_ball_stop_time(const tl_body *body, tl_ball_move ball)
{
    probe self;
    init_probe(&self, body, ball);
    self.visit = visit_for_stop;
    visit_pieces(&self, self.bvh.root);
    return self.time;
}

/* The gap is convex along the line, so it lies above its tangents at the two ends. */
static bool visit_for_clearance(probe *self, const tl_piece *piece, const tl_convex_pair *pair)
{
    (void)piece;
    tl_gap first = tl_convex_pair_gap(pair, 0, self->reach),
           last = tl_convex_pair_gap(pair, 1, self->reach);
    double least = tl_min(first.width, last.width);
    if (least > 0 && first.rate < 0 && last.rate > 0) {
        double meet = (last.width - last.rate - first.width) / (first.rate - last.rate);
        least = tl_min(least, first.width + first.rate * meet);
    }
    self->reach = tl_min(self->reach, least - 2 * pair->skin);
    return self->reach < 0;
}

double tl_line_clearance(const tl_body *body, tl_ball_move line)
{
    probe self;
    init_probe(&self, body, line);
    self.radius = 0;
    self.visit = visit_for_clearance;
    visit_pieces(&self, self.bvh.root);
    return self.reach;
}

bool tl_sight_line_init(tl_sight_line *line, tl_vec3 eye, tl_vec3 target, bool has_volume)
{
    double length = tl_length(tl_sub(target, eye)), extended = length + has_volume * SINK_METRES;
    if (length <= SINK_METRES)
        return false;
    line->from = eye;
    line->to = has_volume ? tl_lerp(eye, target, extended / length) : target;
    line->end_time = (length - SINK_METRES) / extended;
    line->has_volume = has_volume;
    line->near_miss_count = 0;
    return true;
}

/* For a line, whose pair is a piece and a point. */
static tl_separation separation_at(const tl_convex_pair *pair, double time)
{
    return tl_point_separation(&pair->fixed, tl_convex_pair_point(pair, time), pair->skin);
}

/* The sum of the two gaps is convex along the line, so its slope leads to its minimum. If the line
 * passes between the pieces, at whatever slant, that is where they are on opposite sides of it. A
 * line that ends while the sum still falls has not passed, as for a thing in a sharp corner. */
static bool form_a_slit(const struct tl_near_miss *a, const struct tl_near_miss *b)
{
    double from = tl_max(a->from, b->from), to = tl_min(a->to, b->to);
    for (int step = 0; step < 30 && from < to; step++) {
        /* The ends come first, because the minimum is usually at one of them. */
        double time = step == 0 ? to : step == 1 ? from : (from + to) / 2;
        tl_separation one = separation_at(&a->pair, time), other = separation_at(&b->pair, time);
        double slope = tl_dot(one.normal, a->pair.motion) + tl_dot(other.normal, b->pair.motion);
        if (slope > -a->pair.skin && one.distance + other.distance < TL_SIGHT_SLIT_METRES &&
            tl_dot(tl_rotate(a->rot, one.normal), tl_rotate(b->rot, other.normal)) <=
                OPPOSING_COSINE)
            return true;
        *(slope > 0 ? &to : &from) = time;
    }
    return false;
}

/* Returns true if the piece forms a slit with an earlier one, or if there is no room to keep it. */
static bool add_near_miss(tl_sight_line *line, const struct tl_near_miss *miss)
{
    if (line->near_miss_count == TL_MAX_NEAR_MISSES)
        return true;
    for (uint32_t i = 0; i < line->near_miss_count; i++)
        if (form_a_slit(miss, &line->near_misses[i]))
            return true;
    line->near_misses[line->near_miss_count++] = *miss;
    return false;
}

/* A target rests on a piece only if the line ends in it. A line that goes on into a volume gets no
 * tolerance, or at a grazing angle it could pass through a flat piece and still count as on it. */
static bool ends_in_piece(const tl_sight_line *line, const tl_convex_pair *pair)
{
    tl_separation end = separation_at(pair, 1);
    return line->has_volume ? end.distance <= 0 && tl_length(end.normal) > 0
                            : end.distance <= pair->skin;
}

static bool visit_for_sight(probe *self, const tl_piece *piece, const tl_convex_pair *pair)
{
    tl_gap gap = tl_convex_pair_gap(pair, 0, TL_SIGHT_SLIT_METRES);
    if (gap.width <= pair->skin) /* an eye that only rests on a surface can look away from it */
        return separation_at(pair, 0).distance < -pair->skin || goes_deeper(piece, pair);
    struct tl_near_miss miss = {*pair, tl_quat_mul(self->rot, piece->pose.rot), .to = 1};
    if (!tl_convex_pair_reaches(pair, TL_SIGHT_SLIT_METRES, gap, 0, 1, &miss.from))
        return false;
    double time;
    if (tl_convex_pair_reaches(pair, 0, gap, 0, 1, &time)) {
        if (time < self->line->end_time || !ends_in_piece(self->line, pair))
            return true;
        miss.to = self->line->end_time;
    } else {
        tl_gap last = tl_convex_pair_gap(pair, 1, TL_SIGHT_SLIT_METRES);
        tl_convex_pair_reaches(pair, TL_SIGHT_SLIT_METRES, last, 1, miss.from, &miss.to);
    }
    return add_near_miss(self->line, &miss);
}

bool tl_sight_line_test(tl_sight_line *line, const tl_body *body)
{
    probe self;
    init_probe(&self, body, (tl_ball_move){line->from, line->to, 0});
    self.reach = TL_SIGHT_SLIT_METRES;
    self.visit = visit_for_sight;
    self.line = line;
    return visit_pieces(&self, self.bvh.root);
}
