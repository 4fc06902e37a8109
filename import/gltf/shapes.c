/* A physics shape as parts of a union: itself where a world has the like, and otherwise a hull. */
#include "import/gltf/gltf.h"

enum {
    SIDES = 32,             /* of a hull that stands for something round */
    RINGS = 12,             /* from pole to pole */
    DIRECTIONS = 512,       /* in which a hull with too many points keeps the outermost */
    MOST_TRIANGLES = 65536, /* of a solid */
    DEEPEST_MESH = 64
};

static void add_point(tl_gltf_parts *parts, const tl_affine *frame, tl_vec3 point)
{
    point = tl_affine_apply(frame, point);
    tl_buffer_append(parts->points, &point, sizeof point);
}

static tl_points gathered(const tl_gltf_parts *parts)
{
    return (tl_points){(tl_vec3 *)parts->points->bytes,
                       (uint32_t)(parts->points->size / sizeof(tl_vec3))};
}

void tl_put_rotation(tl_job *job, tl_value *keys, tl_quat rot)
{
    if (tl_length((tl_vec3){rot.x, rot.y, rot.z}) < 1e-7)
        return;
    const double numbers[] = {rot.x, rot.y, rot.z, rot.w};
    tl_value list = tl_list();
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_list_add(job->arena, &list, tl_float(round(numbers[i] * 1e8) / 1e8 + 0));
    tl_map_add(job->arena, keys, "rot", list);
}

static bool differ(double a, double b)
{
    return fabs(a - b) > 1e-4 * tl_max(a, b);
}

/* False if it is tapered, flat, or would be sheared. */
static bool add_primitive(tl_gltf_parts *parts, const tl_gltf_shape *shape, const tl_affine *frame)
{
    static const char *const names[] = {[TL_GLTF_BOX] = "box",
                                        [TL_GLTF_SPHERE] = "sphere",
                                        [TL_GLTF_CAPSULE] = "capsule",
                                        [TL_GLTF_CYLINDER] = "cylinder"};
    tl_job *job = parts->gltf->job;
    tl_stance stance;
    tl_vec3 outer;
    if (shape->kind == TL_GLTF_PLANE || differ(shape->top, shape->bottom) ||
        !tl_affine_split(frame, &stance) || !tl_scale_through(parts->scale, stance.rot, &outer))
        return false;

    /* A world keeps round shapes round, whereas glTF stretches them. */
    tl_vec3 scale = stance.scale, whole = tl_webhook_range(outer, scale);
    bool has_ball = shape->kind == TL_GLTF_SPHERE || shape->kind == TL_GLTF_CAPSULE;
    if (shape->kind != TL_GLTF_BOX &&
        (differ(whole.x, whole.z) || (has_ball && differ(whole.x, whole.y))))
        return false;
    double widest = tl_max(tl_max(outer.x, outer.z), shape->kind == TL_GLTF_SPHERE ? outer.y : 0);

    tl_value part = tl_new_shape(job, names[shape->kind]);
    tl_put_vector(job, &part, "offset", stance.pos);
    if (shape->kind != TL_GLTF_SPHERE)
        tl_put_rotation(job, &part, stance.rot);
    if (shape->kind == TL_GLTF_BOX)
        tl_put_vector(job, &part, "size", tl_webhook_range(shape->size, scale));
    else
        tl_put_length(job, &part, "radius", shape->top * whole.x / widest);
    if (shape->kind == TL_GLTF_CAPSULE || shape->kind == TL_GLTF_CYLINDER)
        tl_put_length(job, &part, "height", (shape->height + 2 * shape->top * has_ball) * scale.y);
    tl_list_add(job->arena, &parts->list, part);
    return true;
}

static void add_ring(tl_gltf_parts *parts, const tl_affine *frame, double y, double radius)
{
    for (int i = 0; i < SIDES; i++) {
        double sine, cosine;
        tl_sincos_degrees(360.0 * i / SIDES, &sine, &cosine);
        add_point(parts, frame, (tl_vec3){radius * cosine, y, radius * sine});
    }
}

static void sample_primitive(tl_gltf_parts *parts, const tl_gltf_shape *shape,
                             const tl_affine *frame)
{
    double half = shape->height / 2;
    if (shape->kind == TL_GLTF_BOX || shape->kind == TL_GLTF_PLANE) {
        for (int i = 0; i < 8; i++) {
            tl_vec3 share = {i & 1 ? 0.5 : -0.5, i & 2 ? 0.5 : -0.5, i & 4 ? 0.5 : -0.5};
            add_point(parts, frame, tl_webhook_range(shape->size, share));
        }
    } else if (shape->kind == TL_GLTF_CYLINDER) {
        add_ring(parts, frame, half, shape->top);
        add_ring(parts, frame, -half, shape->bottom);
    } else {
        for (int i = 0; i <= RINGS; i++) {
            double sine, cosine;
            tl_sincos_degrees(180.0 * i / RINGS, &sine, &cosine);
            /* Each ring is of the ball that reaches farther that way; near a tie, of both. */
            double lead = shape->height * cosine + shape->top - shape->bottom;
            if (lead >= -shape->height * M_PI / RINGS)
                add_ring(parts, frame, half + shape->top * cosine, shape->top * sine);
            if (lead <= shape->height * M_PI / RINGS)
                add_ring(parts, frame, shape->bottom * cosine - half, shape->bottom * sine);
        }
    }
}

/* Directions spiral evenly over a ball that is stretched to the points' bounds. */
static tl_points keep_outermost(tl_job *job, tl_points all, uint32_t most)
{
    tl_bounds bounds = TL_EMPTY_BOUNDS;
    tl_widen(&bounds, all);
    tl_vec3 size = tl_add(tl_sub(bounds.max, bounds.min), (tl_vec3){1e-6, 1e-6, 1e-6});
    tl_points kept = {TL_JOB_NEW(job, tl_vec3, most), most};
    for (uint32_t i = 0; i < most; i++) {
        double y = 1 - (2.0 * i + 1) / most, across = sqrt(1 - y * y), sine, cosine;
        tl_sincos_degrees(137.507764 * i, &sine, &cosine);
        tl_vec3 direction = {across * cosine / size.x, y / size.y, across * sine / size.z};
        double farthest = -INFINITY;
        for (const tl_vec3 *point = all.items; point < all.items + all.count; point++) {
            if (tl_dot(*point, direction) > farthest) {
                farthest = tl_dot(*point, direction);
                kept.items[i] = *point;
            }
        }
    }
    return tl_distinct_points(kept);
}

static void add_hull(tl_gltf_parts *parts, const tl_value *at)
{
    tl_job *job = parts->gltf->job;
    tl_points points = tl_distinct_points(gathered(parts));
    uint32_t count = points.count, most = job->def->limits->points;
    if (count > most) {
        points = keep_outermost(job, points, most < DIRECTIONS ? most : DIRECTIONS);
        tl_job_warn(job, at,
                    "this hull has %u points, over the limit of %u (--max-points), "
                    "and keeps the outermost %u",
                    count, most, points.count);
    }
    tl_job_spend(job, at, points.count);
    tl_list_add(job->arena, &parts->list, tl_new_hull(job, points));
}

/* A solid's surface may be a room around the players, so its hull would not do. */
static void add_triangles(tl_gltf_parts *parts, const tl_value *at)
{
    tl_job *job = parts->gltf->job;
    tl_points corners = gathered(parts);
    if (corners.count / 3 > MOST_TRIANGLES) {
        tl_job_warn(job, at, "this surface has %u triangles, over the limit of %d",
                    corners.count / 3, MOST_TRIANGLES);
        return;
    }
    for (uint32_t i = 0; i < corners.count; i += 3)
        tl_list_add(job->arena, &parts->list, tl_new_hull(job, (tl_points){corners.items + i, 3}));
}

/* The meshes of a node and its descendants. */
static void gather_meshes(tl_gltf_parts *parts, const tl_gltf_shape *shape, const tl_value *index,
                          const tl_affine *outer, bool triangles, int depth)
{
    tl_job *job = parts->gltf->job;
    const tl_value *node = tl_pick(job, parts->gltf->document, "nodes", index);
    if (depth > DEEPEST_MESH)
        tl_job_refuse(job, node, "a shape's nodes are nested deeper than the limit of %d",
                      depth - 1);
    tl_job_spend(job, node, 1);
    tl_affine own = tl_gltf_transform(job, node), frame = tl_affine_chain(outer, &own);
    if (depth == 0 && node == shape->owner) /* its transform is in the frame already */
        frame = *outer;
    if (tl_field_of(node, "mesh"))
        tl_gltf_mesh(parts->gltf, tl_get(node, "mesh"), &frame, triangles, parts->points);
    EACH_ITEM (child, tl_list_field(job, node, "children"))
        gather_meshes(parts, shape, child, &frame, triangles, depth + 1);
}

void tl_gltf_add_shape(tl_gltf_parts *parts, const tl_gltf_shape *shape, const tl_affine *frame)
{
    tl_job *job = parts->gltf->job;
    if (shape->kind == TL_GLTF_UNKNOWN)
        tl_job_warn(job, shape->at, "this shape is endless, or of a type that is not supported");
    if (shape->kind == TL_GLTF_NONE || shape->kind == TL_GLTF_UNKNOWN)
        return;
    tl_buffer_clear(parts->points);
    bool triangles = shape->kind == TL_GLTF_SURFACE && parts->thing->role == TL_THING_SOLID;
    if (shape->mesh)
        tl_gltf_mesh(parts->gltf, shape->mesh, frame, triangles, parts->points);
    else if (shape->node)
        gather_meshes(parts, shape, shape->node, frame, triangles, 0);
    else if (shape->kind < TL_GLTF_HULL && add_primitive(parts, shape, frame))
        return;
    else if (shape->kind < TL_GLTF_HULL)
        sample_primitive(parts, shape, frame);

    if (parts->points->size == 0)
        tl_job_warn(job, shape->at, "this shape has no mesh, or an empty one");
    else if (triangles)
        add_triangles(parts, shape->at);
    else
        add_hull(parts, shape->at);
    if (shape->kind == TL_GLTF_SURFACE && !triangles)
        tl_job_warn(job, &parts->thing->at,
                    "a triangle mesh has no inside, so this trigger takes its convex hull");
}
