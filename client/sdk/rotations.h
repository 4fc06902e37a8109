/* The arithmetic that the SDK needs to turn objects. There is no shared state. */
#pragma once

#include "base/base.h"
#include "sdk/points.h"

#define TL_RADIANS_PER_DEGREE (3.14159265358979323846 / 180)

typedef struct tl_transform {
    tl_vec3 pos;
    tl_quat rot;
    tl_vec3 scale;
} tl_transform;

static inline tl_quat tl_rotation_of_yaw(double degrees, bool is_z_up)
{
    double half = remainder(degrees, 360) * TL_RADIANS_PER_DEGREE / 2;
    return (tl_quat){0, is_z_up ? 0 : sin(half), is_z_up ? sin(half) : 0, cos(half)};
}

/* Turns by `b`, and then by `a`. */
static inline tl_quat tl_rotation_product(tl_quat a, tl_quat b)
{
    return (tl_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                     a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                     a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                     a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline tl_vec3 tl_rotation_apply(tl_quat q, tl_vec3 v)
{
    tl_quat turned = tl_rotation_product(tl_rotation_product(q, (tl_quat){v.x, v.y, v.z, 0}),
                                         (tl_quat){-q.x, -q.y, -q.z, q.w});
    return (tl_vec3){turned.x, turned.y, turned.z};
}

static inline tl_vec3 tl_rotation_forward(tl_quat rot, bool is_z_up)
{
    return tl_rotation_apply(rot, is_z_up ? (tl_vec3){1, 0, 0} : (tl_vec3){0, 0, 1});
}

/* Returns the yaw of a direction, above -180 and up to 180. It is 0 for straight up or down. */
static inline double tl_heading_of(tl_vec3 direction, bool is_z_up)
{
    double ahead = is_z_up ? direction.x : direction.z, aside = is_z_up ? direction.y : direction.x;
    if (fabs(ahead) + fabs(aside) < 1e-12)
        return 0;
    /* Rounding makes a yaw of 30 come back as 30, and adding zero turns -0 into 0. */
    double degrees = round(atan2(aside, ahead) / TL_RADIANS_PER_DEGREE * 1e10) / 1e10 + 0.0;
    return degrees <= -180 ? 180 : degrees;
}

static inline double tl_rotation_yaw(tl_quat rot, bool is_z_up)
{
    return tl_heading_of(tl_rotation_forward(rot, is_z_up), is_z_up);
}

/* Returns the factor of `scale` that lies along an axis of something that is turned by `rot`. The
 * server allows no shear, so each axis has just one. */
static inline double tl_scale_along_axis(tl_vec3 scale, tl_quat rot, tl_vec3 axis)
{
    tl_vec3 turned = tl_rotation_apply(rot, axis);
    double x = fabs(turned.x), y = fabs(turned.y), z = fabs(turned.z);
    return x >= y && x >= z ? scale.x : y >= z ? scale.y : scale.z;
}

/* Returns `local`, which is relative to `base`, in the frame that `base` is in. */
static inline tl_transform tl_transform_compose(tl_transform base, tl_transform local)
{
    tl_vec3 offset = tl_rotation_apply(base.rot, (tl_vec3){local.pos.x * base.scale.x,
                                                           local.pos.y * base.scale.y,
                                                           local.pos.z * base.scale.z});
    return (tl_transform){
        {base.pos.x + offset.x, base.pos.y + offset.y, base.pos.z + offset.z},
        tl_rotation_product(base.rot, local.rot),
        {local.scale.x * tl_scale_along_axis(base.scale, local.rot, (tl_vec3){1, 0, 0}),
         local.scale.y * tl_scale_along_axis(base.scale, local.rot, (tl_vec3){0, 1, 0}),
         local.scale.z * tl_scale_along_axis(base.scale, local.rot, (tl_vec3){0, 0, 1})}};
}
