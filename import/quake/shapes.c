/* Turns brushes into the shapes of solids and volumes. */
#include "base/limits.h"
#include "import/quake/reader.h"

static bool find_hull(tl_quake_reader *self, const tl_brush *brush, tl_quake_hull *hull)
{
    tl_vec3 corners[TL_MAX_BRUSH_CORNERS];
    uint32_t count = tl_brush_corners(self->ctx, brush, corners);
    if (count == 0) {
        tl_import_warn(self->ctx, &brush->at, "this brush is skipped: its faces enclose no volume");
        return false;
    }
    hull->corners = (tl_points){.items = TL_IMPORT_NEW(self->ctx, tl_vec3, count), .count = count};
    for (uint32_t i = 0; i < count; i++)
        hull->corners.items[i] = tl_scale(corners[i], self->metres_per_unit);
    tl_bounds_add_points(&hull->bounds, hull->corners);
    return true;
}

/* The pivot is the middle of the origin brush, or else the key `origin`. */
static void find_pivot(tl_quake_reader *self, tl_quake_node *node)
{
    node->has_pivot = tl_quake_text(node->entity, "origin")[0] != '\0';
    node->pivot = tl_scale(tl_quake_origin(self->ctx, node->entity), self->metres_per_unit);
    TL_EACH (brush, node->entity->brushes) {
        tl_quake_hull hull = {brush, .bounds = TL_EMPTY_BOUNDS};
        if (tl_brush_contents_of(brush, self->game) == TL_BRUSH_ORIGIN &&
            find_hull(self, brush, &hull)) {
            node->has_pivot = true;
            node->pivot = tl_lerp(hull.bounds.min, hull.bounds.max, 0.5);
        }
    }
    node->pivot = tl_round_point(node->pivot);
}

/* Turns the hull about `middle`, so that `axis` points up. */
static void stand_on_axis(tl_quake_hull *hull, tl_vec3 middle, tl_quake_axis axis)
{
    TL_EACH (corner, hull->corners) {
        tl_vec3 p = tl_sub(*corner, middle);
        *corner = tl_add(middle, axis == TL_QUAKE_ABOUT_X ? (tl_vec3){p.y, p.z, p.x}
                                                          : (tl_vec3){p.z, p.x, p.y});
    }
    hull->bounds = TL_EMPTY_BOUNDS;
    tl_bounds_add_points(&hull->bounds, hull->corners);
}

/* Returns the hulls of the node's brushes in its own axes, and sets its bounds and its pivot. */
static tl_quake_hulls find_hulls(tl_quake_reader *self, tl_quake_node *node, bool only_solid)
{
    tl_quake_hulls hulls = {0};
    node->bounds = TL_EMPTY_BOUNDS;
    TL_EACH (brush, node->entity->brushes) {
        tl_quake_hull hull = {brush, tl_brush_contents_of(brush, self->game),
                              .bounds = TL_EMPTY_BOUNDS};
        if (hull.contents == TL_BRUSH_ORIGIN)
            continue;
        if (only_solid && (hull.contents == TL_BRUSH_LIQUID || hull.contents == TL_BRUSH_EMPTY)) {
            tl_import_skip(self->ctx,
                           hull.contents == TL_BRUSH_LIQUID
                               ? "liquid brushes in"
                               : "brushes that stop no player, such as hints, in",
                           node->draft.label, node->draft.number);
        } else if (find_hull(self, brush, &hull)) {
            tl_bounds_add_points(&node->bounds, hull.corners);
            TL_APPEND_IN(self->ctx->arena, hulls) = hull;
        }
    }
    if (node->does.uses_pivot)
        find_pivot(self, node);
    for (uint32_t i = 0; node->does.axis != TL_QUAKE_ABOUT_Z && i < hulls.count; i++)
        stand_on_axis(&hulls.items[i], tl_quake_position(self, node), node->does.axis);
    return hulls;
}

void tl_quake_measure(tl_quake_reader *self, tl_quake_node *node)
{
    find_hulls(self, node, false);
}

tl_value tl_quake_box(tl_import_ctx *ctx, tl_vec3 size)
{
    tl_value box = tl_new_shape(ctx, "box");
    tl_put_vector(ctx, &box, "size", size);
    return box;
}

/* This uses up the hull's corners. */
static tl_value hull_around(tl_import_ctx *ctx, tl_quake_hull *hull, tl_vec3 middle)
{
    TL_EACH (point, hull->corners)
        *point = tl_sub(*point, middle);
    return tl_new_hull(ctx, tl_distinct_points(hull->corners));
}

static bool is_at_either(double value, double low, double high)
{
    return tl_min(value - low, high - value) < 1e-6;
}

static bool is_box(const tl_quake_hull *hull)
{
    tl_vec3 low = hull->bounds.min, high = hull->bounds.max;
    TL_EACH (p, hull->corners)
        if (!is_at_either(p->x, low.x, high.x) || !is_at_either(p->y, low.y, high.y) ||
            !is_at_either(p->z, low.z, high.z))
            return false;
    return hull->corners.count == 8;
}

static void make_solid(tl_import_ctx *ctx, tl_import_object *object, tl_brush_contents contents)
{
    tl_map_add(ctx->arena, &object->keys, "solid",
               contents == TL_BRUSH_CLIP ? TL_MAP_OF(ctx->arena, {"transparent", tl_bool(true)})
                                         : tl_bool(true));
}

/* Adds one brush as a solid. It becomes a box if it can, which is much cheaper than a hull. */
static tl_import_object *add_brush(tl_quake_reader *self, const tl_quake_node *node,
                                   tl_quake_hull *hull)
{
    tl_import_ctx *ctx = self->ctx;
    tl_vec3 middle = tl_round_point(tl_lerp(hull->bounds.min, hull->bounds.max, 0.5));
    /* --merge matches by name, and must not take a clip brush for a wall. */
    const char *label = hull->contents == TL_BRUSH_CLIP ? "clip" : "brush";
    tl_import_object draft = {.at = hull->brush->at,
                              .label = label,
                              .number = tl_quake_next_number(self, label),
                              .numbered = true,
                              .parent = node->object};
    draft.shape = is_box(hull) ? tl_quake_box(ctx, tl_sub(hull->bounds.max, hull->bounds.min))
                               : hull_around(ctx, hull, middle);
    if (!tl_import_check_or_skip_shape(ctx, &draft, &draft.shape))
        return NULL;
    tl_import_object *object = tl_import_add_object(ctx, draft);
    tl_put_vector(ctx, &object->pose, "pos",
                  node->object ? tl_sub(middle, tl_quake_position(self, node)) : middle);
    make_solid(ctx, object, hull->contents);
    return object;
}

void tl_quake_add_world_brushes(tl_quake_reader *self, tl_quake_node *node)
{
    static const char *const shared_keys[] = {"tags", "layer"};
    tl_quake_hulls hulls = find_hulls(self, node, true);
    TL_EACH (hull, hulls) {
        tl_import_object *object = add_brush(self, node, hull);
        TL_APPEND_IN(self->ctx->arena, self->walls) = *hull;
        for (size_t i = 0; object && i < TL_COUNT(shared_keys); i++) {
            const tl_value *value = tl_get(&node->entity->keys, shared_keys[i]);
            if (value)
                tl_add_property(self->ctx, &object->properties, shared_keys[i], value);
        }
    }
}

/* Brushes are in map coordinates, so the entity is placed at their centre. */
static void add_union(tl_quake_reader *self, tl_quake_node *node, tl_quake_hulls hulls)
{
    tl_import_ctx *ctx = self->ctx;
    tl_import_object draft = node->draft;
    if (hulls.count == 0) {
        tl_import_skip(ctx, "entities that have no usable brush", draft.label, draft.number);
        return;
    }
    tl_vec3 middle = tl_quake_position(self, node);
    tl_value parts = tl_list();
    TL_EACH (hull, hulls)
        tl_list_add(ctx->arena, &parts, hull_around(ctx, hull, middle));
    draft.shape = tl_new_union(ctx, parts);
    if (!tl_import_check_or_skip_shape(ctx, &draft, &draft.shape))
        return;
    node->object = tl_import_add_object(ctx, draft);
    tl_put_vector(ctx, &node->object->pose, "pos", middle);
}

void tl_quake_add_volume(tl_quake_reader *self, tl_quake_node *node)
{
    add_union(self, node, find_hulls(self, node, false));
}

/* Returns the space above the faces that a player can stand on, or null if there are none. */
static tl_value deck_above(tl_quake_reader *self, const tl_quake_node *node, tl_quake_hulls hulls)
{
    tl_import_ctx *ctx = self->ctx;
    tl_value parts = tl_list();
    TL_EACH (hull, hulls) {
        tl_quake_hull above = {0};
        TL_EACH (corner, hull->corners) {
            if (!tl_brush_is_floor_corner(hull->brush,
                                          tl_scale(*corner, 1 / self->metres_per_unit)))
                continue;
            TL_APPEND_IN(ctx->arena, above.corners) = *corner;
            TL_APPEND_IN(ctx->arena, above.corners) =
                tl_add(*corner, (tl_vec3){0, 0, TL_QUAKE_DECK_METRES});
        }
        if (above.corners.count > 0)
            tl_list_add(ctx->arena, &parts,
                        hull_around(ctx, &above, tl_quake_position(self, node)));
    }
    if (parts.size > TL_MAX_PARTS)
        tl_import_warn(ctx, &node->draft.at,
                       "this entity carries no player: it has more than %d brushes to stand on",
                       TL_MAX_PARTS);
    return parts.size > 0 && parts.size <= TL_MAX_PARTS ? tl_new_union(ctx, parts) : tl_null();
}

/* A union has one kind of contents and a limited size, so other brushes become its children. */
void tl_quake_add_solid(tl_quake_reader *self, tl_quake_node *node)
{
    tl_arena *arena = self->ctx->arena;
    tl_quake_hulls hulls = find_hulls(self, node, true), own = {0}, others = {0};
    if (tl_quake_is_mover(node->does.role) && node->does.axis == TL_QUAKE_ABOUT_Z)
        node->deck = deck_above(self, node, hulls);
    tl_brush_contents contents = TL_BRUSH_CLIP;
    TL_EACH (hull, hulls)
        if (hull->contents == TL_BRUSH_SOLID)
            contents = TL_BRUSH_SOLID;
    TL_EACH (hull, hulls) {
        if (hull->contents == contents && own.count < TL_MAX_PARTS)
            TL_APPEND_IN(arena, own) = *hull;
        else
            TL_APPEND_IN(arena, others) = *hull;
        if (node->does.role == TL_QUAKE_WALL)
            TL_APPEND_IN(arena, self->walls) = *hull;
    }
    add_union(self, node, own);
    if (!node->object)
        return;
    make_solid(self->ctx, node->object, contents);
    TL_EACH (hull, others)
        add_brush(self, node, hull);
}

bool tl_quake_bounds_touch(tl_bounds a, tl_bounds b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

static bool is_in_wall(tl_quake_reader *self, const tl_quake_node *node, tl_vec3 pos)
{
    enum { WALLS_PER_WORK = 256 };
    const double radius = 0.21; /* the built-in player's core, which must not even touch */
    tl_bounds core = {tl_sub(pos, (tl_vec3){radius, radius, radius}),
                      tl_add(pos, (tl_vec3){radius, radius, radius})};
    double units = 1 / self->metres_per_unit;
    tl_import_add_work(self->ctx, &node->draft.at, self->walls.count / WALLS_PER_WORK);
    TL_EACH (wall, self->walls) {
        if (!tl_quake_bounds_touch(core, wall->bounds))
            continue;
        tl_import_add_work(self->ctx, &node->draft.at, 1);
        if (tl_brush_contains(wall->brush, tl_scale(pos, units), radius * units))
            return true;
    }
    return false;
}

/* The games put an origin near the middle of the body. Some maps put it on the floor instead. */
bool tl_quake_find_clear_place(tl_quake_reader *self, const tl_quake_node *node, tl_vec3 *pos)
{
    const double half_player_height = 0.9;
    *pos = tl_quake_position(self, node);
    if (!is_in_wall(self, node, *pos))
        return true;
    pos->z += half_player_height;
    return !is_in_wall(self, node, *pos);
}
