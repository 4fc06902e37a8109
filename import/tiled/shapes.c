/* An object's outline, from the pixels of the map to the ground of the world. */
#include "import/tiled/tiled.h"

#define ROUNDNESS 0.01 /* metres by which an outline may fall short of its curve */
enum { FEWEST_PER_QUARTER = 4, MOST_PER_QUARTER = 63 };

/* Where an object's own origin and axes lie in the world. */
typedef struct footing {
    tl_job *job;
    tl_thing *thing;
    tl_vec3 origin, across, down; /* the last two for one pixel */
} footing;

static tl_vec3 on_ground(const tl_tiled_grid *grid, tl_pixels point)
{
    return (tl_vec3){point.x / grid->metre.x, 0, point.y / grid->metre.y};
}

/* An isometric map keeps its objects in the coordinates of its grid, where a tile is a square of
 * its height. But it turns them, and moves its layers, on the screen. */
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

static tl_vec3 turned(const tl_tiled_grid *grid, double degrees, tl_pixels axis)
{
    double sine, cosine;
    tl_sincos_degrees(fmod(degrees, 360), &sine, &cosine);
    tl_pixels p = to_screen(grid, axis);
    p = (tl_pixels){p.x * cosine - p.y * sine, p.x * sine + p.y * cosine};
    return on_ground(grid, from_screen(grid, p));
}

static tl_vec3 reach(const footing *f, double x, double y)
{
    return tl_add(tl_scale(f->across, x), tl_scale(f->down, y));
}

/* Tiles that are not square bend the corners of what is turned. */
static bool is_square(const footing *f)
{
    return fabs(tl_dot(f->across, f->down)) <= 1e-9 * tl_length(f->across) * tl_length(f->down);
}

static void move_to(footing *f, double x, double y)
{
    tl_put_vector(f->job, &f->thing->pose, "pos", tl_add(f->origin, reach(f, x, y)));
}

/* Gives the entity the turn as its yaw, and takes it out of the axes. */
static void take_yaw(footing *f)
{
    if (!is_square(f))
        return;
    double yaw = tl_tidy(-atan2(f->across.z, f->across.x) * 180 / M_PI);
    if (yaw != 0)
        tl_put_length(f->job, &f->thing->pose, "yaw", yaw);
    f->across = (tl_vec3){tl_length(f->across), 0, 0};
    f->down = (tl_vec3){0, 0, tl_length(f->down)};
}

static void make_prism(footing *f, const tl_pixels *outline, uint32_t count)
{
    tl_job *job = f->job;
    tl_job_spend(job, &f->thing->at, count);
    tl_value points = tl_list();
    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 point = tl_tidy_point(reach(f, outline[i].x, outline[i].y));
        tl_value pair = tl_vector(job->arena, (tl_vec3){point.x, point.z, 0});
        pair.size = 2;
        tl_list_add(job->arena, &points, pair);
    }
    f->thing->shape = tl_new_shape(job, "prism");
    tl_put_length(job, &f->thing->shape, "height", job->def->height);
    tl_map_add(job->arena, &f->thing->shape, "points", points);
}

static void make_polygon(footing *f, const tl_value *points)
{
    tl_pixels *outline = TL_JOB_NEW(f->job, tl_pixels, points->size);
    for (uint32_t i = 0; i < points->size; i++) {
        const tl_value *point = tl_expect_map(f->job, &points->items[i], "a point");
        outline[i] = (tl_pixels){tl_number_field(f->job, point, "x", 0),
                                 tl_number_field(f->job, point, "y", 0)};
    }
    make_prism(f, outline, points->size);
}

/* The next two are centred on the entity. */
static void make_rectangle(footing *f, tl_pixels half)
{
    if (!is_square(f)) {
        double x = half.x, y = half.y;
        make_prism(f, (tl_pixels[]){{-x, -y}, {x, -y}, {x, y}, {-x, y}}, 4);
        return;
    }
    tl_vec3 size = tl_abs(reach(f, 2 * half.x, 2 * half.y));
    size.y = f->job->def->height;
    f->thing->shape = tl_new_shape(f->job, "box");
    tl_put_vector(f->job, &f->thing->shape, "size", size);
}

/* A rectangle whose corners are quarters of an ellipse with these radii. */
static void make_rounded(footing *f, tl_pixels half, tl_pixels radii)
{
    double across = tl_length(f->across) * radii.x, down = tl_length(f->down) * radii.y;
    bool is_ellipse = half.x == radii.x && half.y == radii.y;
    if (is_ellipse && is_square(f) && fabs(across - down) < 1e-4) {
        f->thing->shape = tl_new_shape(f->job, "cylinder");
        tl_put_length(f->job, &f->thing->shape, "radius", across);
        tl_put_length(f->job, &f->thing->shape, "height", f->job->def->height);
        return;
    }
    /* A chord over the angle a lies within r a² / 8 of its arc. */
    double radius = is_square(f) ? tl_max(across, down) : across + down;
    double wanted = ceil(M_PI / 2 * sqrt(radius / (8 * ROUNDNESS)));
    int steps = (int)tl_min(tl_max(wanted, FEWEST_PER_QUARTER), MOST_PER_QUARTER);

    tl_pixels outline[4 * (MOST_PER_QUARTER + 1)];
    uint32_t count = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        tl_pixels hub = {(half.x - radii.x) * (quarter % 3 == 0 ? 1 : -1),
                         (half.y - radii.y) * (quarter < 2 ? 1 : -1)};
        for (int step = 0; step < steps + !is_ellipse; step++) {
            double sine, cosine;
            tl_sincos_degrees(90.0 * (quarter * steps + step) / steps, &sine, &cosine);
            outline[count++] = (tl_pixels){hub.x + radii.x * cosine, hub.y + radii.y * sine};
        }
    }
    make_prism(f, outline, count);
}

/* From a tile object's position to its middle, in shares of its size. */
static tl_pixels toward_middle(tl_job *job, const tl_value *tileset)
{
    const char *alignment = tl_text_field(job, tileset, "objectalignment");
    if (!alignment[0] || strcmp(alignment, "unspecified") == 0)
        alignment = "bottomleft";
    return (tl_pixels){((strstr(alignment, "left") != NULL) - !!strstr(alignment, "right")) / 2.0,
                       ((strstr(alignment, "top") != NULL) - !!strstr(alignment, "bottom")) / 2.0};
}

static void place_tile(footing *f, const tl_tiled_grid *grid, const tl_value *tileset,
                       tl_pixels size)
{
    /* An isometric picture stands upright, and says nothing of the ground that it covers. */
    tl_pixels share = grid->isometric ? (tl_pixels){0} : toward_middle(f->job, tileset);
    if (grid->isometric)
        size = (tl_pixels){grid->tile.y, grid->tile.y};
    else if (size.x <= 0 || size.y <= 0)
        size = (tl_pixels){tl_number_field(f->job, tileset, "tilewidth", grid->tile.x),
                           tl_number_field(f->job, tileset, "tileheight", grid->tile.y)};
    f->thing->role = TL_THING_TILE;
    move_to(f, share.x * size.x, share.y * size.y);
    take_yaw(f);
    make_rectangle(f, (tl_pixels){size.x / 2, size.y / 2});
}

/* The key that says what kind of object it is; "" for a rectangle. */
static const char *kind_of(const tl_value *object)
{
    static const char *const kinds[] = {"polygon", "polyline", "text",
                                        "point",   "ellipse",  "capsule"};
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        const tl_value *value = tl_field_of(object, kinds[i]);
        if (value && (value->kind != TL_BOOL || value->boolean))
            return kinds[i];
    }
    return "";
}

static double measure(tl_job *job, const tl_tiled_object *object, const char *key)
{
    return tl_number_field(job, tl_tiled_source(object, key), key, 0);
}

static void place_volume(footing *f, const char *kind, const tl_value *polygon, tl_pixels size)
{
    tl_pixels middle = polygon ? (tl_pixels){0} : (tl_pixels){size.x / 2, size.y / 2};
    tl_pixels half = {fabs(middle.x), fabs(middle.y)};
    double shorter = tl_min(half.x, half.y);
    f->thing->role = TL_THING_TRIGGER;
    move_to(f, middle.x, middle.y);
    take_yaw(f);
    if (polygon)
        make_polygon(f, polygon);
    else if (kind[0])
        make_rounded(f, half, strcmp(kind, "ellipse") == 0 ? half : (tl_pixels){shorter, shorter});
    else
        make_rectangle(f, half);
}

bool tl_tiled_place(tl_job *job, const tl_tiled_grid *grid, tl_pixels layer_offset,
                    const tl_tiled_object *object, tl_thing *thing)
{
    const tl_value *drawn = kind_of(object->own)[0] ? object->own : object->template;
    const char *kind = kind_of(drawn);
    if (strcmp(kind, "polyline") == 0 || strcmp(kind, "text") == 0) {
        tl_skip(job, "polylines and text, which have no inside", thing->label, thing->number);
        return false;
    }
    tl_pixels size = {measure(job, object, "width"), measure(job, object, "height")};
    tl_pixels at = {tl_number_field(job, object->own, "x", 0),
                    tl_number_field(job, object->own, "y", 0)};
    double degrees = measure(job, object, "rotation");
    footing f = {
        job, thing, tl_add(on_ground(grid, at), on_ground(grid, from_screen(grid, layer_offset))),
        turned(grid, degrees, (tl_pixels){1, 0}), turned(grid, degrees, (tl_pixels){0, 1})};

    const tl_value *polygon = strcmp(kind, "polygon") == 0 ? tl_list_field(job, drawn, kind) : NULL;
    if (object->is_tile) {
        place_tile(&f, grid, object->tileset, size);
        return true;
    }
    /* Before Tiled had points, a click made a rectangle of no size. */
    if (strcmp(kind, "point") == 0 || (!polygon && size.x == 0 && size.y == 0)) {
        move_to(&f, 0, 0);
        take_yaw(&f);
        return true;
    }
    place_volume(&f, kind, polygon, size);
    return tl_shape_is_sound(job, thing, &thing->shape);
}
