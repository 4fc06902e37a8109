#include "geometry/vector.h"

#define RADIANS_PER_DEGREE 0.017453292519943295

static double polynomial(const double *terms, size_t count, double x)
{
    double sum = terms[--count];
    while (count > 0)
        sum = sum * x + terms[--count];
    return sum;
}

/* These Taylor series are accurate to about the last bit within 45 degrees. */
static const double sine_terms[] = {1,
                                    -1.0 / 6,
                                    1.0 / 120,
                                    -1.0 / 5040,
                                    1.0 / 362880,
                                    -1.0 / 39916800,
                                    1.0 / 6227020800,
                                    -1.0 / 1307674368000};
static const double cosine_terms[] = {1,
                                      -1.0 / 2,
                                      1.0 / 24,
                                      -1.0 / 720,
                                      1.0 / 40320,
                                      -1.0 / 3628800,
                                      1.0 / 479001600,
                                      -1.0 / 87178291200,
                                      1.0 / 20922789888000};

void tl_sincos_degrees(double degrees, double *sine, double *cosine)
{
    if (fabs(degrees) < 44) { /* the same result, without a division */
        double x = degrees * RADIANS_PER_DEGREE;
        *sine = x * polynomial(sine_terms, TL_COUNT(sine_terms), x * x);
        *cosine = polynomial(cosine_terms, TL_COUNT(cosine_terms), x * x);
        return;
    }
    if (!(fabs(degrees) <= 360))
        degrees = isfinite(degrees) ? fmod(degrees, 360) : 0; /* fmod never rounds */
    int quarters = (int)(degrees / 90 + 4.5);
    double rest = degrees - 90 * (quarters - 4);
    double x = rest * RADIANS_PER_DEGREE;
    double c = polynomial(cosine_terms, TL_COUNT(cosine_terms), x * x);
    /* The quaternion of a quarter turn should have two components of exactly equal size. */
    double s = rest == -45 ? -c : x * polynomial(sine_terms, TL_COUNT(sine_terms), x * x);

    /* This uses 0 - s, because -s would put a negative zero into events. */
    double around[] = {s, c, 0 - s, -c};
    *sine = around[quarters % 4];
    *cosine = around[(quarters + 1) % 4];
}

/* The slope must be from 0 to 1. */
static double arctangent_degrees(double slope)
{
    static const double terms[] = {1,       -1.0 / 3,  1.0 / 5,  -1.0 / 7,
                                   1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15};
    /* The series converges quickly only for small angles, so halve the angle three times. */
    for (int i = 0; i < 3; i++)
        slope /= 1 + sqrt(1 + slope * slope);
    return 8 * slope * polynomial(terms, TL_COUNT(terms), slope * slope) / RADIANS_PER_DEGREE;
}

/* Neither length may be negative, and one must be positive. */
static double angle_degrees(double opposite, double adjacent)
{
    return opposite <= adjacent ? arctangent_degrees(opposite / adjacent)
                                : 90 - arctangent_degrees(adjacent / opposite);
}

tl_quat tl_quat_from_yaw(double degrees, tl_up_axis up)
{
    double sine, cosine;
    tl_sincos_degrees(degrees / 2, &sine, &cosine);
    return tl_yaw_to_quat((tl_yaw){sine, cosine}, up);
}

enum { LANES = 4 };
typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t masks __attribute__((vector_size(LANES * sizeof(int64_t))));
typedef int32_t ints __attribute__((vector_size(LANES * sizeof(int32_t))));

#define SELECT(mask, a, b) ((doubles)(((mask) & (masks)(a)) | (~(mask) & (masks)(b))))

/* Each lane does the arithmetic of tl_sincos_degrees. Returns how many yaws it has converted, and
 * stops at any that is too large for this. */
TL_ALWAYS_INLINE size_t convert_yaws(const double *yaws, size_t count, tl_yaw *out)
{
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        doubles degrees, s = {0}, c = {0};
        memcpy(&degrees, yaws + done, sizeof degrees);
        degrees /= 2;
        masks is_small = degrees * degrees < 360 * 360;
        if (!(is_small[0] & is_small[1] & is_small[2] & is_small[3]))
            break;
        ints quarters = __builtin_convertvector(degrees / 90 + 4.5, ints);
        doubles rest = degrees - __builtin_convertvector(90 * (quarters - 4), doubles);
        doubles x = rest * RADIANS_PER_DEGREE,
                quarter = __builtin_convertvector(quarters & 3, doubles);
        for (size_t i = TL_COUNT(cosine_terms); i-- > 0;)
            c = c * (x * x) + cosine_terms[i];
        for (size_t i = TL_COUNT(sine_terms); i-- > 0;)
            s = s * (x * x) + sine_terms[i];
        s = SELECT(rest == -45, -c, x * s);
        masks is_odd = (quarter == 1) | (quarter == 3);
        doubles sine = SELECT(is_odd, c, s), cosine = SELECT(is_odd, 0 - s, c);
        sine = SELECT(quarter >= 2, 0 - sine, sine);
        cosine = SELECT(quarter == 2, -c, SELECT(quarter == 3, s, cosine));
        for (int lane = 0; lane < LANES; lane++)
            out[done + lane] = (tl_yaw){sine[lane], cosine[lane]};
    }
    return done;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static size_t convert_with_avx(const double *yaws, size_t count,
                                                               tl_yaw *out)
{
    return convert_yaws(yaws, count, out);
}
#endif

static size_t convert_some_yaws(const double *yaws, size_t count, bool portable, tl_yaw *out)
{
#if defined(__x86_64__)
    if (!portable && __builtin_cpu_supports("avx2"))
        return convert_with_avx(yaws, count, out);
#endif
    (void)portable;
    return convert_yaws(yaws, count, out);
}

void tl_yaws_from_degrees(const double *degrees, size_t count, bool portable, tl_yaw *out)
{
    for (size_t i = 0; i < count; i++) {
        i += convert_some_yaws(degrees + i, count - i, portable, out + i);
        if (i < count && !isfinite(degrees[i]))
            out[i] = (tl_yaw){NAN, NAN};
        else if (i < count)
            tl_sincos_degrees(degrees[i] / 2, &out[i].sine, &out[i].cosine);
    }
}

static tl_quat divided(tl_quat q, double by)
{
    return (tl_quat){q.x / by, q.y / by, q.z / by, q.w / by};
}

tl_quat tl_quat_from_orientation(const tl_orientation *turn, tl_up_axis up)
{
    if (turn->has_yaw)
        return tl_quat_from_yaw(turn->yaw, up);
    tl_quat q = turn->rot;
    double largest = tl_max(tl_max(fabs(q.x), fabs(q.y)), tl_max(fabs(q.z), fabs(q.w)));
    if (!turn->has_rot || largest == 0)
        return TL_QUAT_IDENTITY;
    q = divided(q, largest); /* otherwise the squares could overflow or underflow */
    return divided(q, sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w));
}

tl_vec3 tl_forward(tl_quat rot, tl_up_axis up)
{
    return tl_rotate(rot, up == TL_UP_Y ? (tl_vec3){0, 0, 1} : (tl_vec3){1, 0, 0});
}

double tl_yaw_of_direction(tl_vec3 direction, tl_up_axis up)
{
    double ahead = up == TL_UP_Y ? direction.z : direction.x;
    double aside = up == TL_UP_Y ? direction.x : direction.y;
    if (fabs(ahead) + fabs(aside) < 1e-12 || (aside == 0 && ahead > 0))
        return 0;

    double degrees = angle_degrees(fabs(aside), fabs(ahead));
    if (ahead < 0)
        degrees = 180 - degrees;
    /* Round to ten decimals, so that a yaw of 30 comes back as 30. */
    degrees = floor(degrees * 1e10 + 0.5) / 1e10;
    return aside < 0 && degrees < 180 ? 0 - degrees : degrees;
}

double tl_quat_yaw(tl_quat rot, tl_up_axis up)
{
    return tl_yaw_of_direction(tl_forward(rot, up), up);
}

/* A rotation, as its axis times the sine of half its angle, and the cosine of that. */
typedef struct half_angle {
    tl_vec3 axis;
    double sine, cosine;
} half_angle;

static half_angle shorter_arc(tl_quat from, tl_quat to)
{
    tl_quat turn = tl_quat_mul(tl_quat_inverse(from), to);
    tl_vec3 axis = tl_scale((tl_vec3){turn.x, turn.y, turn.z}, turn.w < 0 ? -1 : 1);
    return (half_angle){axis, tl_length(axis), fabs(turn.w)};
}

/* An angle is at most its tangent and, up to a right angle, at most pi / 2 times its sine. */
double tl_turn_bound(tl_quat from, tl_quat to)
{
    if (tl_quat_equal(from, to))
        return 0;
    half_angle arc = shorter_arc(from, to);
    return 2 * arc.sine / tl_max(arc.cosine, 1 / (90 * RADIANS_PER_DEGREE));
}

tl_arc tl_arc_between(tl_quat from, tl_quat to)
{
    half_angle arc = shorter_arc(from, to);
    return (tl_arc){from, arc.axis, arc.sine,
                    arc.sine == 0 ? 0 : angle_degrees(arc.sine, arc.cosine)};
}

tl_quat tl_arc_at(const tl_arc *arc, double fraction)
{
    if (arc->sine == 0)
        return arc->from;
    double sine, cosine;
    tl_sincos_degrees(arc->degrees * fraction, &sine, &cosine);
    tl_vec3 axis = tl_scale(arc->axis, sine / arc->sine);
    return tl_quat_mul(arc->from, (tl_quat){axis.x, axis.y, axis.z, cosine});
}

tl_quat tl_slerp(tl_quat from, tl_quat to, double fraction)
{
    const tl_arc arc = tl_arc_between(from, to);
    return tl_arc_at(&arc, fraction);
}

/* Computes how much `scale` stretches a unit vector. Returns false if it also turns the vector. */
static bool scale_along(tl_vec3 scale, tl_vec3 direction, double *out)
{
    tl_vec3 size = tl_abs(direction);
    *out = size.x >= size.y && size.x >= size.z ? scale.x : size.y >= size.z ? scale.y : scale.z;
    tl_vec3 bend = tl_sub(tl_mul_components(direction, scale), tl_scale(direction, *out));
    /* The tolerance accepts a quarter turn that an editor has stored as floats. */
    return tl_length(bend) <= 1e-5 * tl_length(scale);
}

bool tl_scale_in_rotated_frame(tl_vec3 scale, tl_quat rot, tl_vec3 *out)
{
    tl_vec3 through;
    if (!scale_along(scale, tl_rotate(rot, (tl_vec3){1, 0, 0}), &through.x) ||
        !scale_along(scale, tl_rotate(rot, (tl_vec3){0, 1, 0}), &through.y) ||
        !scale_along(scale, tl_rotate(rot, (tl_vec3){0, 0, 1}), &through.z))
        return false;
    *out = through;
    return true;
}
