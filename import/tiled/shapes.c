#include "import/tiled/shapes.h"

#include "import/tiled/polygon.h"

#define CURVE_TOLERANCE 0.01 /* metres by which an outline may fall short of its curve */
enum { MIN_QUARTER_STEPS = 4, MAX_QUARTER_STEPS = 63 };

typedef struct shape_builder {
    tl_import_ctx *ctx;
    const tl_value *at;
    tl_tiled_purpose purpose;
    tl_tiled_frame frame; /* in the world */
    tl_tiled_frame local; /* relative to the shape's position and yaw */
    tl_tiled_shape shape;
} shape_builder;

/* With tiles that are not square, a rotation shears the axes. */
static bool has_right_angles(const tl_tiled_frame *frame)
{
    return fabs(tl_dot(frame->x_axis, frame->y_axis)) <=
           1e-9 * tl_length(frame->x_axis) * tl_length(frame->y_axis);
}

/* Moves the frame's rotation into the shape's yaw, unless the frame is sheared. */
static shape_builder start_shape(tl_import_ctx *ctx, const tl_value *at, tl_tiled_frame frame,
                                 tl_tiled_purpose purpose)
{
    shape_builder self = {ctx,
                          at,
                          purpose,
                          frame,
                          {.x_axis = frame.x_axis, .y_axis = frame.y_axis},
                          {frame.origin, 0, tl_list(), .extent = {frame.origin, frame.origin}}};
    if (has_right_angles(&frame)) {
        bool mirrored = frame.x_axis.x * frame.y_axis.z < frame.x_axis.z * frame.y_axis.x;
        self.shape.yaw = tl_round_length(-atan2(frame.x_axis.z, frame.x_axis.x) * 180 / M_PI);
        self.local.x_axis = (tl_vec3){tl_length(frame.x_axis), 0, 0};
        self.local.y_axis = (tl_vec3){0, 0, tl_length(frame.y_axis) * (mirrored ? -1 : 1)};
    }
    return self;
}

/* Also grows the shape's extent to contain the point. */
static tl_vec3 local_point(shape_builder *self, tl_pixels point)
{
    tl_vec3 in_world = tl_frame_point(&self->frame, point);
    self->shape.extent = tl_bounds_merge(self->shape.extent, (tl_bounds){in_world, in_world});
    return tl_round_point(tl_frame_point(&self->local, point));
}

static tl_points to_local(shape_builder *self, const tl_pixels *outline, uint32_t count)
{
    tl_import_add_work(self->ctx, self->at, count);
    tl_points points = {TL_IMPORT_NEW(self->ctx, tl_vec3, count), .count = count};
    for (uint32_t i = 0; i < count; i++)
        points.items[i] = local_point(self, outline[i]);
    return points;
}

static void add_part(shape_builder *self, tl_value keys)
{
    tl_list_add(self->ctx->arena, &self->shape.parts, keys);
}

/* Adds nothing and returns false if the outline is no simple polygon, or has too many points. */
static bool add_prism(shape_builder *self, const tl_vec3 *outline, uint32_t count)
{
    tl_import_ctx *ctx = self->ctx;
    if (count < 3 || count > ctx->def->limits->points)
        return false;
    tl_vec3 *pairs = TL_IMPORT_NEW(ctx, tl_vec3, count);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = (tl_vec3){outline[i].x, outline[i].z, 0};
    tl_shape_def def = {.kind = TL_SHAPE_PRISM, .height = 1, .points = {pairs, count}};
    tl_shape made;
    if (tl_shape_create(&def, (tl_vec3){1, 1, 1}, TL_UP_Y, NULL, &made, NULL) != TL_OK)
        return false;
    tl_shape_destroy(&made, NULL);

    tl_value points = tl_list(), prism = tl_new_shape(ctx, "prism");
    for (uint32_t i = 0; i < count; i++) {
        tl_value pair = tl_vector(ctx->arena, pairs[i]);
        pair.size = 2;
        tl_list_add(ctx->arena, &points, pair);
    }
    tl_put_length(ctx, &prism, "height", ctx->def->height);
    tl_map_add(ctx->arena, &prism, "points", points);
    add_part(self, prism);
    return true;
}

static void add_thin_wall(shape_builder *self, tl_vec3 from, tl_vec3 to)
{
    if (self->purpose != TL_TILED_AS_WALL || tl_vec3_equal(from, to))
        return;
    tl_import_add_work(self->ctx, self->at, 4);
    tl_vec3 up = {0, self->ctx->def->height / 2, 0};
    tl_vec3 corners[] = {tl_sub(from, up), tl_sub(to, up), tl_add(to, up), tl_add(from, up)};
    add_part(self, tl_new_hull(self->ctx, (tl_points){corners, .count = TL_COUNT(corners)}));
}

static void add_polygon(shape_builder *self, tl_points outline)
{
    if (add_prism(self, outline.items, outline.count))
        return;
    tl_trapezoids trapezoids = tl_split_into_trapezoids(self->ctx, self->at, outline);
    TL_EACH (trapezoid, trapezoids) {
        tl_import_add_work(self->ctx, self->at, TL_COUNT(trapezoid->corners));
        add_prism(self, trapezoid->corners, TL_COUNT(trapezoid->corners));
    }
    for (uint32_t i = 0; i < outline.count; i++)
        if (tl_is_edge_doubled(outline, i))
            add_thin_wall(self, outline.items[i], outline.items[(i + 1) % outline.count]);
}

/* add_rectangle and add_rounded centre the shape on its position. `half` is half its size. */
static void add_rectangle(shape_builder *self, tl_pixels half)
{
    double x = half.x, y = half.y;
    tl_vec3 corners[] = {
        local_point(self, (tl_pixels){-x, -y}), local_point(self, (tl_pixels){x, -y}),
        local_point(self, (tl_pixels){x, y}), local_point(self, (tl_pixels){-x, y})};
    tl_vec3 size = tl_abs(tl_frame_vector(&self->local, (tl_pixels){2 * x, 2 * y}));
    if (tl_vec3_equal(corners[0], corners[1]) || tl_vec3_equal(corners[1], corners[2])) {
        add_thin_wall(self, corners[0], corners[2]);
    } else if (!has_right_angles(&self->frame)) {
        add_polygon(self, (tl_points){corners, .count = TL_COUNT(corners)});
    } else {
        tl_value box = tl_new_shape(self->ctx, "box");
        tl_put_vector(self->ctx, &box, "size", (tl_vec3){size.x, self->ctx->def->height, size.z});
        add_part(self, box);
        self->shape.fills_extent = fmod(self->shape.yaw, 90) == 0;
    }
}

/* Adds a rectangle whose corners are quarters of an ellipse with these radii. */
static void add_rounded(shape_builder *self, tl_pixels half, tl_pixels radii)
{
    double radius_x = tl_length(self->frame.x_axis) * radii.x,
           radius_y = tl_length(self->frame.y_axis) * radii.y;
    if (tl_round_length(tl_min(radius_x, radius_y)) == 0) {
        add_rectangle(self, half);
        return;
    }
    bool is_ellipse = half.x == radii.x && half.y == radii.y;
    if (is_ellipse && has_right_angles(&self->frame) && fabs(radius_x - radius_y) < 1e-4) {
        tl_value cylinder = tl_new_shape(self->ctx, "cylinder");
        tl_put_length(self->ctx, &cylinder, "radius", radius_x);
        tl_put_length(self->ctx, &cylinder, "height", self->ctx->def->height);
        add_part(self, cylinder);
        tl_vec3 reach = {radius_x, 0, radius_x};
        self->shape.extent =
            (tl_bounds){tl_sub(self->shape.pos, reach), tl_add(self->shape.pos, reach)};
        return;
    }
    /* A chord over the angle a lies within r a² / 8 of its arc. */
    double radius =
        has_right_angles(&self->frame) ? tl_max(radius_x, radius_y) : radius_x + radius_y;
    double wanted = ceil(M_PI / 2 * sqrt(radius / (8 * CURVE_TOLERANCE)));
    int steps = (int)tl_min(tl_max(wanted, MIN_QUARTER_STEPS), MAX_QUARTER_STEPS);

    tl_pixels outline[4 * (MAX_QUARTER_STEPS + 1)];
    uint32_t count = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        tl_pixels centre = {(half.x - radii.x) * (quarter % 3 == 0 ? 1 : -1),
                            (half.y - radii.y) * (quarter < 2 ? 1 : -1)};
        for (int step = 0; step < steps + !is_ellipse; step++) {
            double sine, cosine;
            tl_sincos_degrees(90.0 * (quarter * steps + step) / steps, &sine, &cosine);
            outline[count++] = (tl_pixels){centre.x + radii.x * cosine, centre.y + radii.y * sine};
        }
    }
    add_polygon(self, to_local(self, outline, count));
}

/* Returns the middle of the polygon's largest trapezoid. */
static tl_pixels find_inner_point(tl_import_ctx *ctx, const tl_value *at, const tl_pixels *outline,
                                  uint32_t count)
{
    tl_points points = {TL_IMPORT_NEW(ctx, tl_vec3, count), .count = count};
    for (uint32_t i = 0; i < count; i++)
        points.items[i] = tl_round_point((tl_vec3){outline[i].x, 0, outline[i].y});
    tl_trapezoids trapezoids = tl_split_into_trapezoids(ctx, at, points);
    tl_pixels best = {0};
    double largest = 0;
    TL_EACH (trapezoid, trapezoids) {
        const tl_vec3 *c = trapezoid->corners;
        double area = (c[1].x - c[0].x + c[2].x - c[3].x) * (c[2].z - c[0].z);
        if (area > largest)
            best = (tl_pixels){(c[0].x + c[1].x + c[2].x + c[3].x) / 4, (c[0].z + c[2].z) / 2};
        largest = tl_max(largest, area);
    }
    return best;
}

static tl_pixels read_point(tl_import_ctx *ctx, const tl_value *point)
{
    tl_expect_map(ctx, point, "a point");
    return (tl_pixels){tl_number_field(ctx, point, "x", 0), tl_number_field(ctx, point, "y", 0)};
}

static tl_tiled_shape shape_from_points(tl_import_ctx *ctx, const tl_value *points, bool closed,
                                        tl_tiled_frame frame, tl_tiled_purpose purpose)
{
    uint32_t count = points->size;
    tl_pixels *outline = TL_IMPORT_NEW(ctx, tl_pixels, count), origin = {0};
    for (uint32_t i = 0; i < count; i++)
        outline[i] = read_point(ctx, &points->items[i]);
    if (purpose == TL_TILED_AS_SPAWN)
        origin = find_inner_point(ctx, points, outline, count);
    for (uint32_t i = 0; i < count; i++)
        outline[i] = (tl_pixels){outline[i].x - origin.x, outline[i].y - origin.y};

    shape_builder self = start_shape(ctx, points, tl_frame_moved(frame, origin), purpose);
    tl_points corners = to_local(&self, outline, count);
    if (closed)
        add_polygon(&self, corners);
    for (uint32_t i = 1; !closed && i < count; i++)
        add_thin_wall(&self, corners.items[i - 1], corners.items[i]);
    return self.shape;
}

static const char *const kind_keys[] = {
    [TL_TILED_POLYGON] = "polygon", [TL_TILED_POLYLINE] = "polyline",
    [TL_TILED_TEXT] = "text",       [TL_TILED_POINT] = "point",
    [TL_TILED_ELLIPSE] = "ellipse", [TL_TILED_CAPSULE] = "capsule"};

static tl_tiled_kind written_kind(const tl_value *object)
{
    for (size_t kind = 0; kind < TL_COUNT(kind_keys); kind++) {
        const tl_value *value = tl_optional_field(object, kind_keys[kind]);
        if (value && (value->kind != TL_BOOL || value->boolean))
            return (tl_tiled_kind)kind;
    }
    return TL_TILED_RECTANGLE;
}

tl_tiled_kind tl_tiled_kind_of(tl_import_ctx *ctx, const tl_tiled_object *object)
{
    tl_tiled_kind kind = written_kind(object->placed);
    if (kind == TL_TILED_RECTANGLE)
        kind = written_kind(object->template);
    /* Before Tiled had points, a click made a rectangle of no size. */
    bool has_no_size = kind >= TL_TILED_ELLIPSE && tl_tiled_number(ctx, object, "width") == 0 &&
                       tl_tiled_number(ctx, object, "height") == 0;
    return has_no_size ? TL_TILED_POINT : kind;
}

tl_tiled_frame tl_tiled_object_frame(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                                     const tl_tiled_object *object)
{
    tl_pixels at = {tl_number_field(ctx, object->placed, "x", 0),
                    tl_number_field(ctx, object->placed, "y", 0)};
    return tl_frame_rotated(tl_frame_moved(grid->screen, tl_tiled_to_screen(grid, at)),
                            tl_tiled_number(ctx, object, "rotation"));
}

tl_tiled_shape tl_tiled_object_shape(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                                     const tl_tiled_object *object, tl_tiled_purpose purpose)
{
    tl_tiled_kind kind = tl_tiled_kind_of(ctx, object);
    tl_tiled_frame frame = tl_tiled_outline_frame(grid, tl_tiled_object_frame(ctx, grid, object));
    if (kind == TL_TILED_POINT || kind == TL_TILED_TEXT)
        return start_shape(ctx, object->placed, frame, purpose).shape;
    if (kind == TL_TILED_POLYGON || kind == TL_TILED_POLYLINE) {
        const char *key = kind_keys[kind];
        return shape_from_points(ctx, tl_list_field(ctx, tl_tiled_source(object, key), key),
                                 kind == TL_TILED_POLYGON, frame, purpose);
    }
    tl_pixels middle = {tl_tiled_number(ctx, object, "width") / 2,
                        tl_tiled_number(ctx, object, "height") / 2};
    tl_pixels half = {fabs(middle.x), fabs(middle.y)};
    double shorter = tl_min(half.x, half.y);
    shape_builder self = start_shape(ctx, object->placed, tl_frame_moved(frame, middle), purpose);
    if (kind == TL_TILED_RECTANGLE)
        add_rectangle(&self, half);
    else
        add_rounded(&self, half, kind == TL_TILED_ELLIPSE ? half : (tl_pixels){shorter, shorter});
    return self.shape;
}

tl_points tl_tiled_line_points(tl_import_ctx *ctx, const tl_tiled_grid *grid,
                               const tl_tiled_object *object)
{
    const char *key = kind_keys[tl_tiled_kind_of(ctx, object)];
    const tl_value *drawn = tl_list_field(ctx, tl_tiled_source(object, key), key);
    tl_tiled_frame frame = tl_tiled_outline_frame(grid, tl_tiled_object_frame(ctx, grid, object));
    tl_import_add_work(ctx, object->placed, drawn->size);
    tl_points points = {TL_IMPORT_NEW(ctx, tl_vec3, drawn->size), .count = drawn->size};
    for (uint32_t i = 0; i < drawn->size; i++)
        points.items[i] = tl_round_point(tl_frame_point(&frame, read_point(ctx, &drawn->items[i])));
    return points;
}

tl_tiled_shape tl_tiled_rectangle(tl_import_ctx *ctx, const tl_value *at, tl_tiled_frame frame,
                                  tl_pixels size)
{
    shape_builder self = start_shape(ctx, at, frame, TL_TILED_AS_AREA);
    add_rectangle(&self, (tl_pixels){size.x / 2, size.y / 2});
    return self.shape;
}

tl_tiled_shape tl_tiled_polygon(tl_import_ctx *ctx, const tl_value *at, tl_tiled_frame frame,
                                const tl_pixels *outline, uint32_t count)
{
    shape_builder self = start_shape(ctx, at, frame, TL_TILED_AS_AREA);
    add_polygon(&self, to_local(&self, outline, count));
    return self.shape;
}

tl_value tl_tiled_part(tl_import_ctx *ctx, const tl_value *keys, tl_vec3 offset, double yaw)
{
    tl_value part = tl_map();
    tl_map_add_all(ctx->arena, &part, keys);
    tl_put_vector(ctx, &part, "offset", offset);
    if (yaw != 0)
        tl_put_length(ctx, &part, "yaw", yaw);
    return part;
}

void tl_tiled_set_pose(tl_import_ctx *ctx, tl_import_object *object, tl_vec3 pos, double yaw)
{
    object->pose = tl_map();
    tl_put_vector(ctx, &object->pose, "pos", pos);
    if (yaw != 0)
        tl_put_length(ctx, &object->pose, "yaw", yaw);
}
