/* Finds the corners of a brush, which is the convex volume behind all of its faces. Each face
 * starts as a huge square, which is then clipped by the planes of the other faces. */
#include "import/quake/map.h"

#define MAX_EXTENT 0x1p26 /* map units; well beyond any editor's bounds */
#define EPSILON 0x1p-14   /* map units by which a corner may lie in front of a face */

enum { MAX_FACE_CORNERS = 2 * TL_MAX_BRUSH_FACES }; /* each clip adds about one */

typedef struct plane {
    tl_vec3 normal;
    double distance;
} plane;

typedef struct polygon {
    tl_vec3 corners[MAX_FACE_CORNERS];
    uint32_t count;
} polygon;

static double signed_distance(plane p, tl_vec3 point)
{
    return tl_dot(p.normal, point) - p.distance;
}

static void start_square(polygon *square, plane p)
{
    tl_vec3 helper_axis = fabs(p.normal.z) < 0.7 ? (tl_vec3){0, 0, 1} : (tl_vec3){1, 0, 0};
    tl_vec3 u = tl_cross(p.normal, helper_axis);
    u = tl_scale(u, 2 * MAX_EXTENT / tl_length(u));
    tl_vec3 v = tl_cross(p.normal, u), middle = tl_scale(p.normal, p.distance);
    square->corners[0] = tl_add(middle, tl_add(u, v));
    square->corners[1] = tl_add(middle, tl_sub(u, v));
    square->corners[2] = tl_sub(middle, tl_add(u, v));
    square->corners[3] = tl_sub(middle, tl_sub(u, v));
    square->count = 4;
}

static void clip_polygon(const polygon *whole, plane p, polygon *rest)
{
    rest->count = 0;
    for (uint32_t i = 0; i < whole->count && rest->count + 2 <= MAX_FACE_CORNERS; i++) {
        tl_vec3 from = whole->corners[i], to = whole->corners[(i + 1) % whole->count];
        double a = signed_distance(p, from), b = signed_distance(p, to);
        if (a <= EPSILON)
            rest->corners[rest->count++] = from;
        if ((a < -EPSILON && b > EPSILON) || (a > EPSILON && b < -EPSILON))
            rest->corners[rest->count++] = tl_lerp(from, to, a / (a - b));
    }
}

/* Skips a face whose points are collinear, as Quake's compilers do. */
static uint32_t find_planes(const tl_brush *brush, plane *planes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < brush->faces.count; i++) {
        const tl_vec3 *p = brush->faces.items[i].points;
        tl_vec3 normal = tl_cross(tl_sub(p[0], p[1]), tl_sub(p[2], p[1]));
        if (tl_length(normal) < 1e-12)
            continue;
        normal = tl_scale(normal, 1 / tl_length(normal));
        planes[count++] = (plane){normal, tl_dot(normal, p[1])};
    }
    return count;
}

/* Merges near duplicates, since each face at a corner finds it with different rounding. */
static void add_corner(tl_vec3 *corners, uint32_t *count, tl_vec3 corner)
{
    for (uint32_t i = 0; i < *count; i++)
        if (tl_length(tl_sub(corners[i], corner)) < 16 * EPSILON)
            return;
    corners[(*count)++] = corner;
}

uint32_t tl_brush_corners(tl_import_ctx *ctx, const tl_brush *brush,
                          tl_vec3 corners[TL_MAX_BRUSH_CORNERS])
{
    if (brush->faces.count > TL_MAX_BRUSH_FACES)
        tl_import_fail(ctx, &brush->at, "the brush has more than the limit of %d faces",
                       TL_MAX_BRUSH_FACES);
    tl_import_add_work(ctx, &brush->at, brush->faces.count * (1 + brush->faces.count / 8));
    plane planes[TL_MAX_BRUSH_FACES];
    uint32_t plane_count = find_planes(brush, planes), count = 0;

    for (uint32_t i = 0; i < plane_count; i++) {
        polygon faces[2];
        start_square(&faces[0], planes[i]);
        for (uint32_t j = 0; j < plane_count; j++)
            clip_polygon(&faces[j % 2], planes[j], &faces[(j + 1) % 2]);
        const polygon *face = &faces[plane_count % 2];
        for (uint32_t k = 0; k < face->count; k++) {
            if (!(tl_length(face->corners[k]) < MAX_EXTENT) || count == TL_MAX_BRUSH_CORNERS)
                return 0;
            add_corner(corners, &count, face->corners[k]);
        }
    }
    return count < 4 ? 0 : count;
}

bool tl_brush_contains(const tl_brush *brush, tl_vec3 point, double margin)
{
    plane planes[TL_MAX_BRUSH_FACES];
    for (uint32_t i = find_planes(brush, planes); i-- > 0;)
        if (signed_distance(planes[i], point) > margin)
            return false;
    return true;
}

bool tl_brush_is_floor_corner(const tl_brush *brush, tl_vec3 corner)
{
    const double steepest = 0.7; /* the cosine of about 45 degrees */
    plane planes[TL_MAX_BRUSH_FACES];
    for (uint32_t i = find_planes(brush, planes); i-- > 0;)
        if (planes[i].normal.z >= steepest && signed_distance(planes[i], corner) > -32 * EPSILON)
            return true;
    return false;
}
