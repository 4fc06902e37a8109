#include "geometry/upright_set.h"

#include "geometry/piece.h"

/* These cover twice the skin, and the rounding of floats. */
#define SLACK_METRES 3e-5F
#define SLACK_OF_SIZE 2e-6F

typedef int32_t masks __attribute__((vector_size(sizeof(tl_floats))));

TL_ALWAYS_INLINE tl_floats absolute(tl_floats a)
{
    return (tl_floats)((masks)a & INT32_MAX);
}

TL_ALWAYS_INLINE tl_floats larger(tl_floats a, tl_floats b)
{
    for (int lane = 0; lane < TL_SET_LANES; lane++)
        a[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return a;
}

/* Combines the signed gaps along two perpendicular directions. */
TL_ALWAYS_INLINE tl_floats combine(tl_floats a, tl_floats b)
{
    const tl_floats zero = {0};
    tl_floats out_a = (tl_floats)((masks)a & (a > zero)),
              out_b = (tl_floats)((masks)b & (b > zero));
    tl_floats apart = out_a * out_a + out_b * out_b, widest = larger(a, b);
    for (int lane = 0; lane < TL_SET_LANES; lane++)
        apart[lane] = sqrtf(apart[lane]);
    return apart + (tl_floats)((masks)widest & (widest < zero));
}

void tl_upright_set_put(tl_upright_set *set, int lane, const tl_body *body, double exit_margin)
{
    tl_up_axis up = body->shape->up;
    tl_quat rot = tl_quat_to_y_up(body->pose.rot, up);
    if (body->shape->detail || !tl_is_upright(rot))
        return;
    tl_piece piece = tl_primitive_piece(body->shape);
    tl_vec3 centre = tl_add(tl_to_y_up(body->pose.pos, up), tl_rotate_upright(rot, piece.pose.pos));
    tl_vec3 forward = tl_rotate_upright(rot, (tl_vec3){0, 0, 1});
    set->x[lane] = (float)centre.x;
    set->y[lane] = (float)centre.y;
    set->z[lane] = (float)centre.z;
    set->sine[lane] = (float)forward.x;
    set->cosine[lane] = (float)forward.z;
    set->half_x[lane] = (float)piece.convex.half.x;
    set->half_y[lane] = (float)piece.convex.half.y;
    set->half_z[lane] = (float)piece.convex.half.z;
    set->disc[lane] = (float)piece.convex.disc_radius;
    set->ball[lane] = (float)piece.convex.ball_radius;
    set->exit_margin[lane] = (float)exit_margin;
    set->size[lane] = (float)(2 * (tl_length(centre) + tl_length(body->shape->half)) + exit_margin);
    set->is_used[lane] = 1;
}

/* Seen from above, each body is replaced by its bounds in the other's frame, and the wider of the
 * two gaps counts. That is exact unless both are boxes and apart, when it may be too small. */
TL_ALWAYS_INLINE tl_floats clearances_along(tl_up_axis up, const tl_upright_set *set, tl_vec3 pos,
                                            tl_yaw yaw, const tl_body *other, float exit_margin)
{
    tl_quat rot = tl_quat_to_y_up(other->pose.rot, up);
    if (other->shape->detail || !tl_is_upright(rot))
        return (tl_floats){0};
    tl_vec3 half = tl_to_y_up(other->shape->half, up);
    const tl_convex convex = tl_primitive_convex(other->shape->kind, half);
    tl_vec3 origin = tl_sub(
        tl_rotate_upright(tl_quat_inverse(rot), tl_to_y_up(tl_sub(pos, other->pose.pos), up)),
        tl_to_y_up(other->shape->offset, up));
    double half_sine = yaw.sine * rot.w - yaw.cosine * rot.y,
           half_cosine = yaw.cosine * rot.w + yaw.sine * rot.y;
    float sine = (float)(2 * half_sine * half_cosine),
          cosine = (float)(1 - 2 * half_sine * half_sine);
    float half_x = (float)convex.half.x, half_z = (float)convex.half.z;

    /* The set's primitives, in the other's frame. */
    tl_floats x = (float)origin.x + cosine * set->x + sine * set->z;
    tl_floats z = (float)origin.z + cosine * set->z - sine * set->x;
    tl_floats s = sine * set->cosine + cosine * set->sine,
              c = cosine * set->cosine - sine * set->sine;
    tl_floats across = absolute(s), along = absolute(c);
    tl_floats in_other = combine(absolute(x) - half_x - along * set->half_x - across * set->half_z,
                                 absolute(z) - half_z - across * set->half_x - along * set->half_z);
    tl_floats in_own =
        combine(absolute(c * x - s * z) - set->half_x - along * half_x - across * half_z,
                absolute(s * x + c * z) - set->half_z - across * half_x - along * half_z);
    tl_floats gap =
        combine(larger(in_other, in_own) - set->disc - (float)convex.disc_radius,
                absolute((float)origin.y + set->y) - set->half_y - (float)convex.half.y) -
        set->ball - (float)convex.ball_radius;

    tl_floats size = set->size + absolute(gap) + (float)(half.x + half.y + half.z) + exit_margin;
    tl_floats clearance =
        larger(gap - set->exit_margin - exit_margin, -gap) - SLACK_METRES - SLACK_OF_SIZE * size;
    return larger(clearance, (tl_floats){0}) * set->is_used;
}

tl_floats tl_upright_set_clearances(const tl_upright_set *set, tl_vec3 pos, tl_yaw yaw,
                                    const tl_body *other, double exit_margin)
{
    return other->shape->up == TL_UP_Y
               ? clearances_along(TL_UP_Y, set, pos, yaw, other, (float)exit_margin)
               : clearances_along(TL_UP_Z, set, pos, yaw, other, (float)exit_margin);
}
