/* Vectors and rotations in double precision, with no shared state. Only +, -, *, / and sqrt are
 * used, in a fixed order, because those give the same bits on every CPU, and the C library's
 * trigonometry does not. cglm has only floats, whose spacing at 10 km is already 1 mm. */
#pragma once

#include "schema/keys.h"
#include <math.h>

#define TL_QUAT_IDENTITY ((tl_quat){0, 0, 0, 1})

/* These compile to one instruction each, unlike fmin and fmax, which must handle NaN. */
static inline double tl_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double tl_max(double a, double b)
{
    return a > b ? a : b;
}

static inline tl_vec3 tl_abs(tl_vec3 a)
{
    return (tl_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline tl_vec3 tl_add(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tl_vec3 tl_sub(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tl_vec3 tl_scale(tl_vec3 a, double factor)
{
    return (tl_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline tl_vec3 tl_mul_components(tl_vec3 a, tl_vec3 factors)
{
    return (tl_vec3){a.x * factors.x, a.y * factors.y, a.z * factors.z};
}

static inline double tl_dot(tl_vec3 a, tl_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tl_vec3 tl_cross(tl_vec3 a, tl_vec3 b)
{
    return (tl_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double tl_length(tl_vec3 a)
{
    return sqrt(tl_dot(a, a));
}

static inline bool tl_vec3_equal(tl_vec3 a, tl_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline tl_vec3 tl_horizontal(tl_vec3 a, tl_up_axis up)
{
    *(up == TL_UP_Y ? &a.y : &a.z) = 0;
    return a;
}

static inline tl_vec3 tl_lerp(tl_vec3 from, tl_vec3 to, double fraction)
{
    return tl_add(from, tl_scale(tl_sub(to, from), fraction));
}

static inline bool tl_quat_equal(tl_quat a, tl_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static inline tl_quat tl_quat_inverse(tl_quat q)
{
    return (tl_quat){-q.x, -q.y, -q.z, q.w};
}

/* The result rotates by `b` first, and then by `a`. */
static inline tl_quat tl_quat_mul(tl_quat a, tl_quat b)
{
    return (tl_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                     a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                     a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                     a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline tl_vec3 tl_rotate(tl_quat q, tl_vec3 v)
{
    tl_vec3 axis = {q.x, q.y, q.z};
    tl_vec3 twice = tl_scale(tl_cross(axis, v), 2);
    return tl_add(tl_add(v, tl_scale(twice, q.w)), tl_cross(axis, twice));
}

/* The results are exact at multiples of 90 degrees. */
void tl_sincos_degrees(double degrees, double *sine, double *cosine);

tl_quat tl_quat_from_yaw(double degrees, tl_up_axis up);

/* A rotation about the up axis: the two parts of its quaternion that are not zero. */
typedef struct tl_yaw {
    double sine, cosine; /* of half the angle */
} tl_yaw;

static inline tl_quat tl_yaw_to_quat(tl_yaw yaw, tl_up_axis up)
{
    return up == TL_UP_Y ? (tl_quat){0, yaw.sine, 0, yaw.cosine}
                         : (tl_quat){0, 0, yaw.sine, yaw.cosine};
}

/* Returns false unless tl_yaw_to_quat gives the same bits back. */
static inline bool tl_yaw_from_quat(tl_quat rot, tl_up_axis up, tl_yaw *out)
{
    double aside = up == TL_UP_Y ? rot.z : rot.y;
    *out = (tl_yaw){up == TL_UP_Y ? rot.y : rot.z, rot.w};
    return rot.x == 0 && aside == 0 && !signbit(rot.x) && !signbit(aside);
}

/* An upper bound on the radians between two yaws, along the shorter arc. */
static inline double tl_yaw_turn_bound(tl_yaw from, tl_yaw to)
{
    double sine = fabs(to.sine * from.cosine - to.cosine * from.sine);
    return sine * (2 + 1.1416 * sine * sine);
}

/* Gives the same bits as tl_quat_from_yaw does for each, with or without `portable`, which avoids
 * AVX instructions. An angle that is not finite gives NaN. */
void tl_yaws_from_degrees(const double *degrees, size_t count, bool portable, tl_yaw *out);

/* Returns a unit quaternion: the identity if neither `yaw` nor `rot` was given. */
tl_quat tl_quat_from_orientation(const tl_orientation *turn, tl_up_axis up);
tl_vec3 tl_forward(tl_quat rot, tl_up_axis up);

/* These give a direction, or that of forward, as seen from above, in degrees in (-180, 180]. */
double tl_yaw_of_direction(tl_vec3 direction, tl_up_axis up);
double tl_quat_yaw(tl_quat rot, tl_up_axis up);

/* These two take the shorter arc. The first is a quick upper bound on its angle, in radians. */
double tl_turn_bound(tl_quat from, tl_quat to);
tl_quat tl_slerp(tl_quat from, tl_quat to, double fraction);

/* The part of tl_slerp that does not depend on the fraction. */
typedef struct tl_arc {
    tl_quat from;
    tl_vec3 axis;         /* times `sine` */
    double sine, degrees; /* of half the angle */
} tl_arc;

tl_arc tl_arc_between(tl_quat from, tl_quat to);
tl_quat tl_arc_at(const tl_arc *arc, double fraction);

/* Computes the scale, along its own axes, of something rotated by `rot` inside a frame that is
 * scaled by `scale`. Returns false if that would shear it. */
bool tl_scale_in_rotated_frame(tl_vec3 scale, tl_quat rot, tl_vec3 *out);
