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
    masks is_a = a > b;
    return (tl_floats)(((masks)a & is_a) | ((masks)b & ~is_a));
}

TL_ALWAYS_INLINE tl_floats positive_part(tl_floats a)
{
    return (tl_floats)((masks)a & (a > 0));
}

/* Combines the signed gaps along two perpendicular directions. */
TL_ALWAYS_INLINE tl_floats combine(tl_floats a, tl_floats b)
{
    tl_floats apart = positive_part(a) * positive_part(a) + positive_part(b) * positive_part(b);
    for (int lane = 0; lane < TL_SET_LANES; lane++)
        apart[lane] = sqrtf(apart[lane]);
    return apart - positive_part(-larger(a, b));
}

TL_ALWAYS_INLINE tl_floats in_all_lanes(float value)
{
    return (tl_floats){value, value, value, value};
}

/* `offset` is from its position to its centre, with Y up. */
TL_ALWAYS_INLINE bool describe(tl_up_axis up, const tl_shape *shape, tl_quat rot, tl_upright *out,
                               tl_vec3 *offset)
{
    rot = tl_quat_to_y_up(rot, up);
    const tl_convex convex = tl_primitive_convex(shape->kind, tl_to_y_up(shape->half, up));
    tl_vec3 forward = tl_rotate_upright(rot, (tl_vec3){0, 0, 1});
    *out = (tl_upright){(float)convex.half.x, (float)convex.half.y,
                        (float)convex.half.z, (float)(convex.ball_radius - convex.disc_radius),
                        (float)forward.x,     (float)forward.z};
    *offset = tl_rotate_upright(rot, tl_to_y_up(shape->offset, up));
    return !shape->detail && tl_is_upright(rot);
}

bool tl_upright_of(const tl_body *body, tl_upright *out, tl_vec3 *centre)
{
    tl_vec3 offset;
    bool is_upright = describe(body->shape->up, body->shape, body->pose.rot, out, &offset);
    *centre = tl_add(body->pose.pos, tl_from_y_up(offset, body->shape->up));
    return is_upright;
}

void tl_upright_set_put(tl_upright_set *set, int lane, const tl_body *body, double exit_margin)
{
    tl_upright shape;
    tl_vec3 centre;
    if (!tl_upright_of(body, &shape, &centre))
        return;
    centre = tl_to_y_up(centre, body->shape->up);
    set->x[lane] = (float)centre.x;
    set->y[lane] = (float)centre.y;
    set->z[lane] = (float)centre.z;
    set->sine[lane] = shape.sine;
    set->cosine[lane] = shape.cosine;
    set->half_x[lane] = shape.half_x;
    set->half_y[lane] = shape.half_y;
    set->half_z[lane] = shape.half_z;
    set->radius[lane] = shape.radius;
    set->exit_margin[lane] = (float)exit_margin;
    set->is_used[lane] = 1;
}

/* `set` is relative to the other's centre, along the world's axes. `reach` bounds the lengths that
 * were rounded to place it there.
 *
 * Seen from above, each primitive is replaced by its bounds in the other's frame, and the wider of
 * the two gaps counts. That is exact unless both are boxes and apart, when it may be too small. */
TL_ALWAYS_INLINE tl_floats clearances(const tl_upright_set *set, tl_floats reach,
                                      const tl_placed_upright *other)
{
    const tl_upright *shape = other->shape;
    tl_floats x = set->x, z = set->z, radius = in_all_lanes(shape->radius);
    tl_floats across = absolute(set->sine * shape->cosine - set->cosine * shape->sine);
    tl_floats along = absolute(set->cosine * shape->cosine + set->sine * shape->sine);
    tl_floats in_other = combine(absolute(shape->cosine * x - shape->sine * z) - shape->half_x -
                                     along * set->half_x - across * set->half_z,
                                 absolute(shape->sine * x + shape->cosine * z) - shape->half_z -
                                     across * set->half_x - along * set->half_z);
    tl_floats in_own = combine(absolute(set->cosine * x - set->sine * z) - set->half_x -
                                   along * shape->half_x - across * shape->half_z,
                               absolute(set->sine * x + set->cosine * z) - set->half_z -
                                   across * shape->half_x - along * shape->half_z);
    tl_floats gap =
        combine(larger(in_other, in_own) - positive_part(-set->radius) - positive_part(-radius),
                absolute(set->y) - set->half_y - shape->half_y) -
        positive_part(set->radius) - positive_part(radius);

    tl_floats margin = set->exit_margin + other->exit_margin;
    tl_floats size = reach + margin + set->half_x + set->half_y + set->half_z +
                     absolute(set->radius) + (shape->half_x + shape->half_y + shape->half_z) +
                     absolute(radius);
    tl_floats slack = SLACK_METRES + SLACK_OF_SIZE * size;
    return (positive_part(gap - margin - slack) - positive_part(-gap - slack)) * set->is_used;
}

tl_floats tl_upright_set_clearances(const tl_upright_set *set, const tl_vec3 *pos, tl_yaw yaw,
                                    const tl_placed_upright *other)
{
    tl_vec3 apart = tl_to_y_up(tl_sub(*pos, *other->centre), other->up);
    float sine = (float)(2 * yaw.sine * yaw.cosine), cosine = (float)(1 - 2 * yaw.sine * yaw.sine);
    tl_upright_set placed = *set;
    placed.x = (float)apart.x + cosine * set->x + sine * set->z;
    placed.y = (float)apart.y + set->y;
    placed.z = (float)apart.z + cosine * set->z - sine * set->x;
    placed.sine = sine * set->cosine + cosine * set->sine;
    placed.cosine = cosine * set->cosine - sine * set->sine;
    tl_floats reach = absolute(set->x) + absolute(set->y) + absolute(set->z) +
                      (float)(fabs(apart.x) + fabs(apart.y) + fabs(apart.z));
    return clearances(&placed, reach, other);
}

TL_ALWAYS_INLINE float clearance_along(tl_up_axis up, const tl_shape *shape, const tl_vec3 *pos,
                                       const tl_quat *rot, double exit_margin,
                                       const tl_placed_upright *other)
{
    tl_upright own;
    tl_vec3 offset;
    if (!describe(up, shape, *rot, &own, &offset))
        return 0;
    tl_vec3 apart = tl_add(tl_to_y_up(tl_sub(*pos, *other->centre), up), offset);
    const tl_upright_set set = {in_all_lanes((float)apart.x),
                                in_all_lanes((float)apart.y),
                                in_all_lanes((float)apart.z),
                                in_all_lanes(own.sine),
                                in_all_lanes(own.cosine),
                                in_all_lanes(own.half_x),
                                in_all_lanes(own.half_y),
                                in_all_lanes(own.half_z),
                                in_all_lanes(own.radius),
                                in_all_lanes((float)exit_margin),
                                in_all_lanes(1)};
    return clearances(&set, absolute(set.x) + absolute(set.y) + absolute(set.z), other)[0];
}

float tl_upright_clearance(const tl_shape *shape, const tl_vec3 *pos, const tl_quat *rot,
                           double exit_margin, const tl_placed_upright *other)
{
    return other->up == TL_UP_Y ? clearance_along(TL_UP_Y, shape, pos, rot, exit_margin, other)
                                : clearance_along(TL_UP_Z, shape, pos, rot, exit_margin, other);
}

/* Seen from above, they are apart if one of the primitive's sides or the line itself divides them.
 */
bool tl_line_nears_upright(tl_vec3 from, tl_vec3 to, double reach, const tl_placed_upright *other)
{
    const tl_upright *shape = other->shape;
    tl_vec3 middle = tl_to_y_up(tl_sub(tl_lerp(from, to, 0.5), *other->centre), other->up);
    tl_vec3 half = tl_to_y_up(tl_scale(tl_sub(to, from), 0.5), other->up);
    double x = shape->cosine * middle.x - shape->sine * middle.z,
           z = shape->sine * middle.x + shape->cosine * middle.z;
    double along_x = shape->cosine * half.x - shape->sine * half.z,
           along_z = shape->sine * half.x + shape->cosine * half.z;
    double length = sqrt(along_x * along_x + along_z * along_z);
    reach += fabsf(shape->radius);
    reach +=
        tl_touch_slack(2 * (fabs(x) + fabs(z) + length + reach + shape->half_x + shape->half_z));
    return (fabs(x) - fabs(along_x) <= shape->half_x + reach) &
           (fabs(z) - fabs(along_z) <= shape->half_z + reach) &
           (fabs(x * along_z - z * along_x) <=
            shape->half_x * fabs(along_z) + shape->half_z * fabs(along_x) + reach * length);
}

/* The gap is convex along a straight move, so it is never shallower inside than at one of the ends.
 * Outside, the move can at worst pass a corner, which the two balls round off. A turn adds the bend
 * of a centre's arc, and the swing of a box's corners. */
unsigned tl_upright_set_stays_clear(const tl_upright_set *set, tl_floats before, tl_floats after,
                                    float metres, float radians, const tl_upright *other)
{
    tl_floats arm = combine(absolute(set->x), absolute(set->z));
    tl_floats swing = radians * (set->half_x + set->half_z);
    tl_floats error = radians * radians / 8 * arm + swing / 2 + SLACK_METRES;
    tl_floats half_chord = (metres + radians * arm) / 2 + SLACK_METRES;
    tl_floats balls = positive_part(set->radius) + positive_part(in_all_lanes(other->radius));
    tl_floats nearest = -larger(-before, -after) - swing / 2, wanted = balls + error;
    masks stays_outside = (nearest > 0) & ((nearest + balls) * (nearest + balls) >
                                           wanted * wanted + half_chord * half_chord);
    masks stays_inside = larger(before, after) < -error - swing / 2;
    unsigned lanes = 0;
    for (int lane = 0; lane < TL_SET_LANES; lane++)
        lanes |= (unsigned)(stays_outside[lane] | stays_inside[lane]) & 1U << lane;
    return lanes;
}
