/* How far a point is from a shape: below zero inside. */
#include "bots/world/solid.h"

/* The distance from a shape that is the product of two, given the distance from each. */
static double extruded(double across, double along)
{
    return across > 0 && along > 0 ? sqrt(across * across + along * along) : most(across, along);
}

static double polygon_distance(const part *prism, tl_vec3 p)
{
    double nearest = INFINITY;
    bool inside = false;
    p.y = 0;
    for (uint32_t i = 0; i < prism->point_count; i++) {
        tl_vec3 a = prism->points[i], b = prism->points[(i + 1) % prism->point_count];
        tl_vec3 edge = minus(b, a), to_p = minus(p, a);
        double share = clamp(dot(to_p, edge) / most(dot(edge, edge), 1e-30), 0, 1);
        nearest = least(nearest, norm(minus(to_p, times(edge, share))));
        if ((a.z > p.z) != (b.z > p.z) && to_p.x < edge.x * to_p.z / edge.z)
            inside = !inside;
    }
    return inside ? -nearest : nearest;
}

/* Outside, a hull is no nearer than the plane of any face, and no farther than the place where the
 * line to its core meets it. */
static range hull_distance(const part *hull, tl_vec3 p)
{
    double farthest = -INFINITY, share = 0;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const plane *face = &hull->faces[i];
        double height = dot(face->normal, p) - face->offset;
        farthest = most(farthest, height);
        if (height > 0)
            share = most(share, height / dot(face->normal, minus(p, hull->core)));
    }
    return (range){farthest, farthest > 0 ? share * norm(minus(p, hull->core)) : farthest};
}

static double exact_distance(const part *shape, tl_vec3 p)
{
    double beyond_top = fabs(p.y) - shape->half.y;
    switch (shape->kind) {
    case TL_SHAPE_BOX:
        return extruded(extruded(fabs(p.x) - shape->half.x, fabs(p.z) - shape->half.z), beyond_top);
    case TL_SHAPE_CYLINDER:
        return extruded(sqrt(p.x * p.x + p.z * p.z) - shape->radius, beyond_top);
    case TL_SHAPE_CAPSULE:
        return norm((tl_vec3){p.x, most(beyond_top + shape->radius, 0), p.z}) - shape->radius;
    case TL_SHAPE_PRISM:
        return extruded(polygon_distance(shape, p), beyond_top);
    default:
        return norm(p) - shape->radius;
    }
}

range part_distance(const part *shape, tl_vec3 point)
{
    tl_vec3 away = minus(point, shape->centre);
    tl_vec3 p = {dot(away, shape->axes[0]), dot(away, shape->axes[1]), dot(away, shape->axes[2])};
    if (shape->kind == TL_SHAPE_HULL)
        return hull_distance(shape, p);
    double distance = exact_distance(shape, p);
    return (range){distance, distance};
}

range solid_distance(const solid *shape, tl_vec3 point)
{
    range nearest = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < shape->count; i++) {
        range one = part_distance(&shape->parts[i], point);
        nearest = (range){least(nearest.low, one.low), least(nearest.high, one.high)};
    }
    return nearest;
}
