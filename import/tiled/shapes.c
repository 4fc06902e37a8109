/* Converts an object's outline from map pixels to a pose and shape on the world's ground plane. */
#include "import/tiled/tiled.h"

#define CURVE_TOLERANCE 0.01 /* metres by which an outline may fall short of its curve */
enum { MIN_QUARTER_STEPS = 4, MAX_QUARTER_STEPS = 63 };

/* The object that is being filled in, with its origin and axes in world coordinates. */
typedef struct shape_builder {
    tl_import_ctx *ctx;
    tl_import_object *out;
    tl_vec3 origin, x_axis, y_axis; /* each axis is one pixel long */
} shape_builder;

static tl_vec3 to_world(const tl_tiled_grid *grid, tl_pixels point)
{
    return (tl_vec3){point.x / grid->per_metre.x, 0, point.y / grid->per_metre.y};
}

/* An isometric map stores objects in grid coordinates, where a tile is a square with the tile's
 * height as its side. But rotations and layer offsets are in screen coordinates. */
static tl_pixels to_screen(const tl_tiled_grid *grid, tl_pixels p)
{
    double widening = grid->tile.x / grid->tile.y;
    return grid->isometric ? (tl_pixels){(p.x - p.y) * widening / 2, (p.x + p.y) / 2} : p;
}

static tl_pixels from_screen(const tl_tiled_grid *grid, tl_pixels p)
{
    double x = p.x * grid->tile.y / grid->tile.x;
    return grid->isometric ? (tl_pixels){p.y + x, p.y - x} : p;
}

static tl_vec3 rotated_axis(const tl_tiled_grid *grid, double degrees, tl_pixels axis)
{
    double sine, cosine;
    tl_sincos_degrees(fmod(degrees, 360), &sine, &cosine);
    tl_pixels p = to_screen(grid, axis);
    p = (tl_pixels){p.x * cosine - p.y * sine, p.x * sine + p.y * cosine};
    return to_world(grid, from_screen(grid, p));
}

static tl_vec3 local_offset(const shape_builder *self, double x, double y)
{
    return tl_add(tl_scale(self->x_axis, x), tl_scale(self->y_axis, y));
}

/* With tiles that are not square, a rotation shears the axes. */
static bool has_right_angles(const shape_builder *self)
{
    return fabs(tl_dot(self->x_axis, self->y_axis)) <=
           1e-9 * tl_length(self->x_axis) * tl_length(self->y_axis);
}

static void move_to(shape_builder *self, double x, double y)
{
    tl_put_vector(self->ctx, &self->out->pose, "pos",
                  tl_add(self->origin, local_offset(self, x, y)));
}

/* Moves the rotation out of the axes and into the entity's yaw. */
static void extract_yaw(shape_builder *self)
{
    if (!has_right_angles(self))
        return;
    double yaw = tl_round_length(-atan2(self->x_axis.z, self->x_axis.x) * 180 / M_PI);
    if (yaw != 0)
        tl_put_length(self->ctx, &self->out->pose, "yaw", yaw);
    self->x_axis = (tl_vec3){tl_length(self->x_axis), 0, 0};
    self->y_axis = (tl_vec3){0, 0, tl_length(self->y_axis)};
}

static void make_prism(shape_builder *self, const tl_pixels *outline, uint32_t count)
{
    tl_import_ctx *ctx = self->ctx;
    tl_import_add_work(ctx, &self->out->at, count);
    tl_value points = tl_list();
    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 point = tl_round_point(local_offset(self, outline[i].x, outline[i].y));
        tl_value pair = tl_vector(ctx->arena, (tl_vec3){point.x, point.z, 0});
        pair.size = 2;
        tl_list_add(ctx->arena, &points, pair);
    }
    self->out->shape = tl_new_shape(ctx, "prism");
    tl_put_length(ctx, &self->out->shape, "height", ctx->def->height);
    tl_map_add(ctx->arena, &self->out->shape, "points", points);
}

static void make_polygon(shape_builder *self, const tl_value *points)
{
    tl_pixels *outline = TL_IMPORT_NEW(self->ctx, tl_pixels, points->size);
    for (uint32_t i = 0; i < points->size; i++) {
        const tl_value *point = tl_expect_map(self->ctx, &points->items[i], "a point");
        outline[i] = (tl_pixels){tl_number_field(self->ctx, point, "x", 0),
                                 tl_number_field(self->ctx, point, "y", 0)};
    }
    make_prism(self, outline, points->size);
}

/* make_rectangle and make_rounded centre the shape on the entity. `half` is half its size. */
static void make_rectangle(shape_builder *self, tl_pixels half)
{
    if (!has_right_angles(self)) {
        double x = half.x, y = half.y;
        make_prism(self, (tl_pixels[]){{-x, -y}, {x, -y}, {x, y}, {-x, y}}, 4);
        return;
    }
    tl_vec3 size = tl_abs(local_offset(self, 2 * half.x, 2 * half.y));
    size.y = self->ctx->def->height;
    self->out->shape = tl_new_shape(self->ctx, "box");
    tl_put_vector(self->ctx, &self->out->shape, "size", size);
}

/* Makes a rectangle whose corners are quarters of an ellipse with these radii. */
static void make_rounded(shape_builder *self, tl_pixels half, tl_pixels radii)
{
    double radius_x = tl_length(self->x_axis) * radii.x,
           radius_y = tl_length(self->y_axis) * radii.y;
    bool is_ellipse = half.x == radii.x && half.y == radii.y;
    if (is_ellipse && has_right_angles(self) && fabs(radius_x - radius_y) < 1e-4) {
        self->out->shape = tl_new_shape(self->ctx, "cylinder");
        tl_put_length(self->ctx, &self->out->shape, "radius", radius_x);
        tl_put_length(self->ctx, &self->out->shape, "height", self->ctx->def->height);
        return;
    }
    /* A chord over the angle a lies within r a² / 8 of its arc. */
    double radius = has_right_angles(self) ? tl_max(radius_x, radius_y) : radius_x + radius_y;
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
    make_prism(self, outline, count);
}

/* Returns the offset from a tile object's position to its centre, as fractions of its size. */
static tl_pixels offset_to_centre(tl_import_ctx *ctx, const tl_value *tileset)
{
    const char *alignment = tl_text_field(ctx, tileset, "objectalignment");
    if (!alignment[0] || strcmp(alignment, "unspecified") == 0)
        alignment = "bottomleft";
    return (tl_pixels){((strstr(alignment, "left") != NULL) - !!strstr(alignment, "right")) / 2.0,
                       ((strstr(alignment, "top") != NULL) - !!strstr(alignment, "bottom")) / 2.0};
}

static void place_tile(shape_builder *self, const tl_tiled_grid *grid, const tl_value *tileset,
                       tl_pixels size)
{
    /* An isometric image stands upright, so its size says nothing about its footprint. */
    tl_pixels fraction = grid->isometric ? (tl_pixels){0} : offset_to_centre(self->ctx, tileset);
    if (grid->isometric)
        size = (tl_pixels){grid->tile.y, grid->tile.y};
    else if (size.x <= 0 || size.y <= 0)
        size = (tl_pixels){tl_number_field(self->ctx, tileset, "tilewidth", grid->tile.x),
                           tl_number_field(self->ctx, tileset, "tileheight", grid->tile.y)};
    self->out->role = TL_IMPORT_TILE;
    move_to(self, fraction.x * size.x, fraction.y * size.y);
    extract_yaw(self);
    make_rectangle(self, (tl_pixels){size.x / 2, size.y / 2});
}

/* Returns the key that gives the kind of object, or "" for a rectangle. */
static const char *kind_of(const tl_value *object)
{
    static const char *const kinds[] = {"polygon", "polyline", "text",
                                        "point",   "ellipse",  "capsule"};
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        const tl_value *value = tl_optional_field(object, kinds[i]);
        if (value && (value->kind != TL_BOOL || value->boolean))
            return kinds[i];
    }
    return "";
}

static double inherited_number(tl_import_ctx *ctx, const tl_tiled_object *object, const char *key)
{
    return tl_number_field(ctx, tl_tiled_source(object, key), key, 0);
}

static void place_volume(shape_builder *self, const char *kind, const tl_value *polygon,
                         tl_pixels size)
{
    tl_pixels middle = polygon ? (tl_pixels){0} : (tl_pixels){size.x / 2, size.y / 2};
    tl_pixels half = {fabs(middle.x), fabs(middle.y)};
    double shorter = tl_min(half.x, half.y);
    self->out->role = TL_IMPORT_TRIGGER;
    move_to(self, middle.x, middle.y);
    extract_yaw(self);
    if (polygon)
        make_polygon(self, polygon);
    else if (kind[0])
        make_rounded(self, half,
                     strcmp(kind, "ellipse") == 0 ? half : (tl_pixels){shorter, shorter});
    else
        make_rectangle(self, half);
}

bool tl_tiled_place(tl_import_ctx *ctx, const tl_tiled_grid *grid, tl_pixels layer_offset,
                    const tl_tiled_object *object, tl_import_object *out)
{
    const tl_value *drawn = kind_of(object->placed)[0] ? object->placed : object->template;
    const char *kind = kind_of(drawn);
    if (strcmp(kind, "polyline") == 0 || strcmp(kind, "text") == 0) {
        tl_import_skip(ctx, "polylines and text, which have no inside", out->label, out->number);
        return false;
    }
    tl_pixels size = {inherited_number(ctx, object, "width"),
                      inherited_number(ctx, object, "height")};
    tl_pixels at = {tl_number_field(ctx, object->placed, "x", 0),
                    tl_number_field(ctx, object->placed, "y", 0)};
    double degrees = inherited_number(ctx, object, "rotation");
    shape_builder self = {
        ctx, out, tl_add(to_world(grid, at), to_world(grid, from_screen(grid, layer_offset))),
        rotated_axis(grid, degrees, (tl_pixels){1, 0}),
        rotated_axis(grid, degrees, (tl_pixels){0, 1})};

    const tl_value *polygon = strcmp(kind, "polygon") == 0 ? tl_list_field(ctx, drawn, kind) : NULL;
    if (object->is_tile) {
        place_tile(&self, grid, object->tileset, size);
        return true;
    }
    /* Before Tiled had points, a click made a rectangle of no size. */
    if (strcmp(kind, "point") == 0 || (!polygon && size.x == 0 && size.y == 0)) {
        move_to(&self, 0, 0);
        extract_yaw(&self);
        return true;
    }
    place_volume(&self, kind, polygon, size);
    return tl_import_check_or_skip_shape(ctx, out, &out->shape);
}
