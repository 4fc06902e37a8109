#include "import/gltf/affine.h"

#define MAX_AXIS_COSINE 1e-5 /* perpendicular axes that were stored as floats are within this */

tl_affine tl_affine_from_trs(tl_trs trs)
{
    return (tl_affine){{tl_rotate(trs.rot, (tl_vec3){trs.scale.x, 0, 0}),
                        tl_rotate(trs.rot, (tl_vec3){0, trs.scale.y, 0}),
                        tl_rotate(trs.rot, (tl_vec3){0, 0, trs.scale.z})},
                       trs.pos};
}

static tl_vec3 transform_vector(const tl_affine *a, tl_vec3 v)
{
    return tl_add(tl_add(tl_scale(a->axes[0], v.x), tl_scale(a->axes[1], v.y)),
                  tl_scale(a->axes[2], v.z));
}

tl_vec3 tl_affine_apply(const tl_affine *affine, tl_vec3 point)
{
    return tl_add(affine->origin, transform_vector(affine, point));
}

tl_affine tl_affine_multiply(const tl_affine *outer, const tl_affine *inner)
{
    return (tl_affine){{transform_vector(outer, inner->axes[0]),
                        transform_vector(outer, inner->axes[1]),
                        transform_vector(outer, inner->axes[2])},
                       tl_affine_apply(outer, inner->origin)};
}

static tl_vec3 project_onto_axes(const tl_affine *frame, tl_vec3 v)
{
    const tl_vec3 *a = frame->axes;
    return (tl_vec3){tl_dot(v, a[0]) / tl_dot(a[0], a[0]), tl_dot(v, a[1]) / tl_dot(a[1], a[1]),
                     tl_dot(v, a[2]) / tl_dot(a[2], a[2])};
}

tl_affine tl_affine_relative_to(const tl_affine *frame, const tl_affine *affine)
{
    return (tl_affine){{project_onto_axes(frame, affine->axes[0]),
                        project_onto_axes(frame, affine->axes[1]),
                        project_onto_axes(frame, affine->axes[2])},
                       project_onto_axes(frame, tl_sub(affine->origin, frame->origin))};
}

/* Each candidate is q scaled by 4 times one of q's components. The longest is most accurate. */
static tl_quat rotation_of(tl_vec3 x, tl_vec3 y, tl_vec3 z)
{
    const tl_quat candidates[] = {{y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
                                  {1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                  {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                  {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x}};
    tl_quat best = TL_QUAT_IDENTITY;
    double longest = 0;
    for (int i = 0; i < 4; i++) {
        tl_quat q = candidates[i];
        double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
        if (length > longest) {
            longest = length;
            length = q.w < 0 ? -length : length;
            best = (tl_quat){q.x / length, q.y / length, q.z / length, q.w / length};
        }
    }
    return best;
}

bool tl_affine_decompose(const tl_affine *affine, tl_trs *out)
{
    *out = TL_TRS_IDENTITY;
    out->pos = affine->origin;
    tl_vec3 units[3];
    double lengths[3];
    for (int i = 0; i < 3; i++) {
        lengths[i] = tl_length(affine->axes[i]);
        if (!(lengths[i] > 1e-12 && isfinite(lengths[i])))
            return false;
        units[i] = tl_scale(affine->axes[i], 1 / lengths[i]);
    }
    for (int i = 0; i < 3; i++)
        if (fabs(tl_dot(units[i], units[(i + 1) % 3])) > MAX_AXIS_COSINE)
            return false;
    /* Undoes mirroring by flipping x, which leaves the up and forward directions unchanged. */
    if (tl_dot(tl_cross(units[0], units[1]), units[2]) < 0)
        units[0] = tl_scale(units[0], -1);
    out->scale = (tl_vec3){lengths[0], lengths[1], lengths[2]};
    out->rot = rotation_of(units[0], units[1], units[2]);
    return true;
}
