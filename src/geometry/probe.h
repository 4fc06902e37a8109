/* Tests a point, a moving ball or a line of sight against a body. All coordinates are the world's.
 * There is no shared state. */
#pragma once

#include "geometry/convex_pair.h"

/* Returns `point` itself if it is inside. */
tl_vec3 tl_nearest_point(const tl_body *body, tl_vec3 point);

typedef struct tl_ball_move {
    tl_vec3 from, to;
    double radius;
} tl_ball_move;

bool tl_ball_touches(const tl_body *body, tl_ball_move ball);

/* Returns when the body stops the ball, from 0 to 1, or infinity if it does not. A convex piece
 * that the ball overlaps at the start stops it only if the move takes it deeper into that piece. */
double tl_ball_stop_time(const tl_body *body, tl_ball_move ball);

/* A lower bound on the distance between the line and the body, or else `line.radius`, if that is
 * less. It is negative if they may meet. */
double tl_line_clearance(const tl_body *body, tl_ball_move line);

/* If one face of a box hides all of the target from the eye, returns how far the eye may move with
 * that still true, up to `limit`. Otherwise, and for any other blocker, the result is negative. */
double tl_shadow_depth(const tl_body *blocker, tl_vec3 eye, const tl_body *target, double limit);

/* Two pieces that are closer together than this hide what is behind them. A level's walls seldom
 * meet exactly, and a cheat can aim through any crack. */
#define TL_SIGHT_SLIT_METRES 0.1

/* A line that comes that close to more pieces than this is blocked, since any two may be a slit. */
enum { TL_MAX_NEAR_MISSES = 128 };

/* A line of sight, which is tested against one body after another. */
typedef struct tl_sight_line {
    tl_vec3 from, to;
    double end_time; /* a piece that the line reaches later may be what the target rests on */
    bool has_volume;
    uint32_t near_miss_count;
    struct tl_near_miss {    /* a piece that may be one side of a slit */
        tl_convex_pair pair; /* its `mover` is no longer valid */
        tl_quat rot;         /* the piece's, in the world */
        double from, to;     /* the times between which the line is near it */
    } near_misses[TL_MAX_NEAR_MISSES];
} tl_sight_line;

/* `target` is a point of the thing that is looked at. If that thing has a volume, the line goes a
 * little way into it, so that a wall of no thickness hides what lies flush behind it. Returns false
 * if the target is too close for anything to hide it. */
bool tl_sight_line_init(tl_sight_line *line, tl_vec3 eye, tl_vec3 target, bool has_volume);

/* Returns whether the body blocks the line, alone or by forming a slit with an earlier one. To undo
 * the test of a body, restore `near_miss_count`. */
bool tl_sight_line_test(tl_sight_line *line, const tl_body *body);
