/* Placing a world file's shapes. */
#include "bots/world/solid.h"

#include "bots/memory.h"

enum { MAX_HULL_POINTS = 64 }; /* faces are found by trying every three */

static const tl_vec3 unscaled = {1, 1, 1};

static tl_vec3 along(const tl_vec3 axes[3], tl_vec3 v)
{
    return plus(plus(times(axes[0], v.x), times(axes[1], v.y)), times(axes[2], v.z));
}

tl_vec3 part_point(const part *shape, tl_vec3 local)
{
    return plus(shape->centre, along(shape->axes, local));
}

static tl_vec3 turned(tl_vec3 v, tl_turn turn, tl_up up)
{
    tl_vec3 axis = {turn.rot.x, turn.rot.y, turn.rot.z};
    double w = turn.rot.w;
    if (!turn.has_rot) {
        double half = turn.has_yaw ? fmod(turn.yaw, 360) * M_PI / 360 : 0;
        axis = up == TL_UP_Y ? (tl_vec3){0, sin(half), 0} : (tl_vec3){0, 0, sin(half)};
        w = cos(half);
    }
    tl_vec3 swing = times(cross(axis, v), 2 / (dot(axis, axis) + w * w));
    return plus(v, plus(times(swing, w), cross(axis, swing)));
}

frame world_frame(tl_up up)
{
    return (frame){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .up = up};
}

frame frame_within(const frame *parent, tl_vec3 pos, tl_turn turn, tl_vec3 scale)
{
    const tl_vec3 scaled[3] = {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    frame child = {.origin = plus(parent->origin, along(parent->axes, pos)), .up = parent->up};
    for (int i = 0; i < 3; i++)
        child.axes[i] = along(parent->axes, turned(scaled[i], turn, parent->up));
    return child;
}

/* In a part's own axes, scaled. */
static tl_vec3 upright(tl_vec3 v, tl_up up, tl_vec3 scale)
{
    tl_vec3 own = up == TL_UP_Y ? v : (tl_vec3){v.x, v.z, v.y};
    return (tl_vec3){own.x * scale.x, own.y * scale.y, own.z * scale.z};
}

static bool is_new_face(const part *hull, plane face)
{
    for (uint32_t i = 0; i < hull->point_count; i++) {
        if (dot(face.normal, hull->points[i]) > face.offset + 1e-9 * (1 + norm(hull->half)))
            return false;
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        if (norm(minus(face.normal, hull->faces[i].normal)) < 1e-7)
            return false;
    }
    return true;
}

/* False if the hull is too flat, or has too many faces, to be measured. */
static bool try_face(part *hull, tl_vec3 a, tl_vec3 b, tl_vec3 c)
{
    tl_vec3 normal = cross(minus(b, a), minus(c, a));
    if (norm(normal) <= 1e-9 * norm(minus(b, a)) * norm(minus(c, a)))
        return true;
    normal = times(normal, (dot(normal, minus(a, hull->core)) < 0 ? -1 : 1) / norm(normal));
    plane face = {normal, dot(normal, a)};
    if (!is_new_face(hull, face))
        return true;
    if (hull->face_count == 2 * hull->point_count || face.offset - dot(normal, hull->core) < 1e-6)
        return false;
    hull->faces[hull->face_count++] = face;
    return true;
}

static bool find_faces(tl_arena *arena, part *hull)
{
    uint32_t count = hull->point_count;
    if (count > MAX_HULL_POINTS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        hull->core = plus(hull->core, times(hull->points[i], 1.0 / count));
    hull->faces = zeroed(arena, 2 * count, sizeof(plane));
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < a; b++)
            for (uint32_t c = 0; c < b; c++)
                if (!try_face(hull, hull->points[a], hull->points[b], hull->points[c]))
                    return false;
    return hull->face_count >= 4;
}

static void copy_points(tl_arena *arena, part *out, const tl_shape_def *def, tl_up up,
                        tl_vec3 scale)
{
    out->point_count = def->points.count;
    out->points = zeroed(arena, out->point_count, sizeof(tl_vec3));
    for (uint32_t i = 0; i < out->point_count; i++) {
        /* A prism's pairs are in x and y, as if z were up. */
        tl_vec3 p =
            upright(def->points.items[i], def->kind == TL_SHAPE_PRISM ? TL_UP_Z : up, scale);
        out->points[i] = p;
        out->half = (tl_vec3){most(out->half.x, fabs(p.x)), most(out->half.y, fabs(p.y)),
                              most(out->half.z, fabs(p.z))};
    }
}

static bool size_part(tl_arena *arena, part *out, const tl_shape_def *def, tl_up up, tl_vec3 scale)
{
    double across = most(scale.x, scale.z);
    switch (def->kind) {
    case TL_SHAPE_SPHERE:
        out->radius = def->radius * most(across, scale.y);
        out->half = times(unscaled, out->radius);
        return true;
    case TL_SHAPE_BOX:
        out->half = times(upright(def->size, up, scale), 0.5);
        return true;
    case TL_SHAPE_CYLINDER:
    case TL_SHAPE_CAPSULE:
        out->radius = def->radius * across;
        out->half = (tl_vec3){out->radius, def->height * scale.y / 2, out->radius};
        /* The rules do not say what becomes of a capsule that is scaled wider than it is tall. */
        return def->kind == TL_SHAPE_CYLINDER || out->half.y >= out->radius - 1e-9;
    case TL_SHAPE_PRISM:
        copy_points(arena, out, def, up, scale);
        out->half.y = def->height * scale.y / 2;
        return true;
    case TL_SHAPE_HULL:
        copy_points(arena, out, def, up, scale);
        return find_faces(arena, out);
    default:
        return true;
    }
}

static box bounds_of(const part *shape)
{
    box bounds = EMPTY_BOX;
    double rise = shape->kind == TL_SHAPE_PRISM ? shape->half.y : 0;
    for (uint32_t i = 0; i < 2 * shape->point_count; i++) {
        tl_vec3 corner = plus(shape->points[i / 2], (tl_vec3){0, i % 2 ? rise : -rise, 0});
        bounds = box_join(bounds, box_around(part_point(shape, corner), 0));
    }
    for (int i = 0; i < 8 && !shape->points; i++) {
        tl_vec3 h = shape->half;
        tl_vec3 corner = {i & 1 ? h.x : -h.x, i & 2 ? h.y : -h.y, i & 4 ? h.z : -h.z};
        bounds = box_join(bounds, box_around(part_point(shape, corner), 0));
    }
    return bounds;
}

static void add_part(tl_arena *arena, solid *whole, const tl_shape_def *def, const frame *where)
{
    const tl_vec3 *axes = where->axes;
    const tl_vec3 own[3] = {axes[0], axes[where->up == TL_UP_Y ? 1 : 2],
                            axes[where->up == TL_UP_Y ? 2 : 1]};
    part *added = &whole->parts[whole->count++];
    *added = (part){.kind = def->kind, .centre = where->origin};
    for (int i = 0; i < 3; i++)
        added->axes[i] = times(own[i], 1 / norm(own[i]));
    for (int i = 0; i < 3; i++)
        whole->measurable &= fabs(dot(added->axes[i], added->axes[(i + 1) % 3])) < 1e-6;

    tl_vec3 scale = {norm(own[0]), norm(own[1]), norm(own[2])};
    whole->measurable &= size_part(arena, added, def, where->up, scale);
    added->bounds = bounds_of(added);
    whole->bounds = box_join(whole->bounds, added->bounds);
}

static void add_shape(tl_arena *arena, solid *whole, const tl_shape_def *def, const frame *parent)
{
    frame where = frame_within(parent, def->offset, def->turn, unscaled);
    if (def->kind != TL_SHAPE_UNION)
        add_part(arena, whole, def, &where);
    for (uint32_t i = 0; i < def->parts.count; i++)
        add_shape(arena, whole, &def->parts.items[i], &where);
}

static uint32_t count_parts(const tl_shape_def *def)
{
    uint32_t count = def->kind != TL_SHAPE_UNION;
    for (uint32_t i = 0; i < def->parts.count; i++)
        count += count_parts(&def->parts.items[i]);
    return count;
}

solid solid_create(tl_arena *arena, const tl_shape_def *shape, const frame *where)
{
    solid made = {.parts = zeroed(arena, count_parts(shape), sizeof(part)),
                  .bounds = EMPTY_BOX,
                  .measurable = true};
    add_shape(arena, &made, shape, where);
    return made;
}
