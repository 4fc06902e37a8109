/* Builds a shape's convex pieces from its definition and its entity's scale. */
#include "base/limits.h"
#include "geometry/piece.h"

_Static_assert(sizeof(tl_shape) <= 64, "a shape should fit a cache line");

/* The pose and the scale that a shape's local coordinates are relative to. */
typedef struct shape_frame {
    tl_pose pose;
    tl_vec3 scale;
} shape_frame;

/* A shape is built in two passes. In the first, the arrays are NULL: it validates and counts. */
typedef struct shape_builder {
    tl_up_axis up;
    const tl_allocator *allocator;
    tl_error *err;
    tl_piece *pieces;
    tl_vec3 *points;
    size_t piece_count, point_count;
} shape_builder;

/* A prism or a hull that is being built. */
typedef struct point_source {
    shape_builder *builder;
    const tl_shape_def *def;
    shape_frame frame;
} point_source;

static bool is_primitive(tl_shape_kind kind)
{
    return kind != TL_SHAPE_PRISM && kind != TL_SHAPE_HULL && kind != TL_SHAPE_UNION;
}

static bool is_changed_by_rotation(tl_shape_kind kind, tl_quat rot)
{
    if (kind == TL_SHAPE_NONE || kind == TL_SHAPE_POINT || kind == TL_SHAPE_SPHERE)
        return false;
    bool round = kind == TL_SHAPE_CYLINDER || kind == TL_SHAPE_CAPSULE;
    return !tl_is_upright(rot) || (!round && rot.y != 0);
}

static tl_quat local_rotation(const tl_shape_def *def, tl_up_axis up)
{
    return tl_quat_to_y_up(tl_quat_from_orientation(&def->orientation, up), up);
}

static tl_vec3 primitive_half(const tl_shape_def *def, tl_vec3 scale, tl_up_axis up)
{
    scale = tl_abs(scale);
    double radius = def->radius * tl_max(scale.x, scale.z), half_height = def->height * scale.y / 2;
    switch (def->kind) {
    case TL_SHAPE_SPHERE:
        radius = tl_max(radius, def->radius * scale.y);
        return (tl_vec3){radius, radius, radius};
    case TL_SHAPE_BOX:
        return tl_scale(tl_mul_components(tl_to_y_up(def->size, up), scale), 0.5);
    case TL_SHAPE_CYLINDER:
        return (tl_vec3){radius, half_height, radius};
    case TL_SHAPE_CAPSULE:
        return (tl_vec3){radius, tl_max(half_height, radius), radius};
    default:
        return (tl_vec3){0, 0, 0};
    }
}

/* The comparisons are written so that NaN fails too. */
static tl_status check_reach(tl_vec3 centre, tl_vec3 half, tl_error *err)
{
    tl_vec3 reach = tl_add(tl_abs(centre), tl_abs(half));
    if (reach.x <= TL_MAX_REACH && reach.y <= TL_MAX_REACH && reach.z <= TL_MAX_REACH)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "once scaled, the shape reaches more than %.0f m from its entity", TL_MAX_REACH);
}

static void add_piece(shape_builder *builder, tl_convex convex, tl_pose pose)
{
    if (builder->pieces)
        builder->pieces[builder->piece_count] = (tl_piece){convex, pose};
    builder->piece_count++;
}

static tl_vec3 scaled_point(const point_source *source, uint32_t index)
{
    tl_vec3 point = source->def->points.items[index];
    tl_up_axis up = source->builder->up;
    if (source->def->kind == TL_SHAPE_PRISM)
        point = up == TL_UP_Y ? (tl_vec3){point.x, 0, point.y} : (tl_vec3){point.x, point.y, 0};
    return tl_mul_components(tl_to_y_up(point, up), source->frame.scale);
}

/* Adds a piece made of the given corners, or of all points if `corners` is NULL. The points are
 * stored relative to their centre, so that a small piece far from the origin loses no precision. */
static void add_points(void *context, const uint16_t *corners, uint32_t count)
{
    const point_source *source = context;
    shape_builder *builder = source->builder;
    tl_convex convex = {.kind = TL_CONVEX_HULL, .count = count};
    if (source->def->kind == TL_SHAPE_PRISM) {
        convex.kind = TL_CONVEX_PRISM;
        convex.half.y = fabs(source->def->height * source->frame.scale.y) / 2;
    }
    tl_pose middle = {.rot = TL_QUAT_IDENTITY};
    if (builder->points) {
        tl_vec3 *points = builder->points + builder->point_count;
        tl_bounds bounds = TL_NO_BOUNDS;
        for (uint32_t i = 0; i < count; i++) {
            points[i] = scaled_point(source, corners ? corners[i] : i);
            bounds = tl_bounds_merge(bounds, (tl_bounds){points[i], points[i]});
        }
        middle.pos = tl_bounds_to_centred_box(bounds).centre;
        for (uint32_t i = 0; i < count; i++)
            points[i] = tl_sub(points[i], middle.pos);
        convex.points = points;
    }
    builder->point_count += count;
    add_piece(builder, convex, tl_pose_compose(source->frame.pose, middle));
}

static tl_status add_prism_or_hull(shape_builder *builder, const tl_shape_def *def,
                                   shape_frame frame)
{
    uint32_t count = def->points.count;
    if (count == 0 || count > TL_MAX_POINTS)
        return tl_fail(builder->err, TL_ERR_BAD_VALUE, "the shape has %u points, must have 1 to %d",
                       count, TL_MAX_POINTS);
    point_source source = {builder, def, frame};
    tl_status status =
        check_reach(frame.pose.pos, (tl_vec3){0, def->height * frame.scale.y / 2, 0}, builder->err);
    for (uint32_t i = 0; i < count && status == TL_OK; i++)
        status = check_reach(frame.pose.pos, scaled_point(&source, i), builder->err);
    if (status != TL_OK)
        return status;
    if (def->kind == TL_SHAPE_PRISM)
        return tl_polygon_decompose(def->points.items, count, builder->allocator, add_points,
                                    &source, builder->err);
    add_points(&source, NULL, count);
    return TL_OK;
}

static tl_status add_shape(shape_builder *builder, const tl_shape_def *def, shape_frame outer)
{
    tl_pose local = {tl_mul_components(tl_to_y_up(def->offset, builder->up), outer.scale),
                     local_rotation(def, builder->up)};
    if (!is_changed_by_rotation(def->kind, local.rot))
        local.rot = TL_QUAT_IDENTITY;
    shape_frame frame = {.pose = tl_pose_compose(outer.pose, local)};
    if (!tl_scale_in_rotated_frame(outer.scale, local.rot, &frame.scale))
        return tl_fail(builder->err, TL_ERR_BAD_VALUE,
                       "an uneven scale would shear a turned part or area: scale it evenly, or "
                       "turn it by quarter turns");

    if (is_primitive(def->kind)) {
        tl_vec3 half = primitive_half(def, frame.scale, builder->up);
        add_piece(builder, tl_primitive_convex(def->kind, half), frame.pose);
        return check_reach(frame.pose.pos, half, builder->err);
    }
    if (def->kind != TL_SHAPE_UNION)
        return add_prism_or_hull(builder, def, frame);
    if (def->parts.count == 0)
        return tl_fail(builder->err, TL_ERR_BAD_VALUE, "the union has no parts");
    tl_status status = TL_OK;
    for (uint32_t i = 0; i < def->parts.count && status == TL_OK; i++)
        status = add_shape(builder, &def->parts.items[i], frame);
    return status;
}

static tl_shape_detail *build_detail(const shape_builder *counted, const tl_shape_def *def,
                                     shape_frame frame, const tl_allocator *allocator)
{
    size_t pieces = counted->piece_count, nodes = 2 * pieces - 1;
    tl_shape_detail *detail =
        tl_resize(allocator, NULL,
                  sizeof *detail + pieces * sizeof(tl_piece) + nodes * sizeof(tl_bvh_node) +
                      counted->point_count * sizeof(tl_vec3));
    if (!detail)
        return NULL;
    detail->piece_count = (uint32_t)pieces;
    detail->pieces = (tl_piece *)(detail + 1);
    detail->nodes = (tl_bvh_node *)(detail->pieces + pieces);

    shape_builder builder = {.up = counted->up,
                             .allocator = allocator,
                             .pieces = detail->pieces,
                             .points = (tl_vec3 *)(detail->nodes + nodes)};
    if (add_shape(&builder, def, frame) == TL_OK && tl_bvh_build(detail, allocator))
        return detail;
    tl_resize(allocator, detail, 0);
    return NULL;
}

tl_status tl_shape_create(const tl_shape_def *def, tl_vec3 scale, tl_up_axis up,
                          const tl_allocator *allocator, tl_shape *out, tl_error *err)
{
    shape_frame frame = {.pose.rot = TL_QUAT_IDENTITY, .scale = tl_to_y_up(scale, up)};
    shape_builder counted = {.up = up, .allocator = allocator, .err = err};
    tl_status status = add_shape(&counted, def, frame);
    if (status != TL_OK)
        return status;

    tl_shape shape = {.kind = (uint8_t)def->kind, .up = (uint8_t)up};
    if (is_primitive(def->kind) && !is_changed_by_rotation(def->kind, local_rotation(def, up))) {
        shape.half = tl_from_y_up(primitive_half(def, frame.scale, up), up);
        shape.offset = tl_mul_components(def->offset, scale);
    } else {
        shape.detail = build_detail(&counted, def, frame, allocator);
        if (!shape.detail)
            return tl_fail(err, TL_ERR_MEMORY, "memory ran out while building a shape");
        shape.half = tl_from_y_up(shape.detail->nodes->box.half, up);
        shape.offset = tl_from_y_up(shape.detail->nodes->box.centre, up);
    }
    *out = shape;
    return TL_OK;
}

void tl_shape_destroy(tl_shape *shape, const tl_allocator *allocator)
{
    if (shape->detail && !shape->is_borrowed)
        tl_resize(allocator, shape->detail, 0);
    *shape = (tl_shape){.kind = TL_SHAPE_NONE};
}

bool tl_shape_ignores_yaw(const tl_shape *shape)
{
    tl_vec3 offset = tl_to_y_up(shape->offset, shape->up);
    return !shape->detail && shape->kind != TL_SHAPE_BOX && offset.x == 0 && offset.z == 0;
}

tl_turn_radii tl_shape_turn_radii(const tl_shape *shape, bool is_upright)
{
    bool is_round = !shape->detail &&
                    (is_upright ? shape->kind != TL_SHAPE_BOX : shape->kind == TL_SHAPE_SPHERE);
    tl_vec3 offset = is_upright ? tl_horizontal(shape->offset, shape->up) : shape->offset;
    tl_vec3 half = is_upright ? tl_horizontal(shape->half, shape->up) : shape->half;
    return (tl_turn_radii){tl_length(offset), is_round ? 0 : tl_length(half)};
}
