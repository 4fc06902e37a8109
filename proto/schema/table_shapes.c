/* The tables of a shape's keys, and the rules that say which dimensions each shape needs. */
#include "base/each.h"
#include "schema/check.h"

const tl_shape_spec tl_shapes[] = {
    [TL_SHAPE_NONE] = {"", {NULL}, NULL},
    [TL_SHAPE_POINT] = {"point", {NULL}, "While it moves, it is a line segment."},
    [TL_SHAPE_SPHERE] = {"sphere", {"radius"}, "A ball."},
    [TL_SHAPE_BOX] = {"box", {"size"}, "Its sides follow the entity's own axes."},
    [TL_SHAPE_CYLINDER] = {"cylinder", {"radius", "height"}, "It stands along the up axis."},
    [TL_SHAPE_CAPSULE] = {"capsule", {"radius", "height"}, "Upright, and measured tip to tip."},
    [TL_SHAPE_PRISM] = {"prism", {"points", "height"}, "A floor plan, which may be concave."},
    [TL_SHAPE_HULL] = {"hull", {"points"}, "The smallest convex solid around the points."},
    [TL_SHAPE_UNION] = {"union", {"parts"}, "Several shapes as one volume, without seams."},
};

static const tl_type shape_type = {.form = TL_FORM_CHOICE,
                                   TL_CHOICES(tl_shapes, TL_SHAPE_POINT, TL_SHAPE_UNION)};

#define LENGTH(form) TL_TYPE(form, .exclusive_min = true, .max = TL_MAX_LENGTH)
#define CORNER TL_TYPE(POINT, .min = -TL_MAX_COORDINATE, .max = TL_MAX_COORDINATE)
#define SHAPE(member) .value_at = TL_MEMBER_AT(tl_shape_def, member)

/* The dimensions come last. */
enum { FIRST_DIMENSION = 2 };

static const tl_field shape_fields[] = {
    {TL_KEY("shape", &shape_type), SHAPE(kind), .doc = "The kind of shape."},
    {TL_KEY("offset", &tl_position_type), SHAPE(offset),
     .doc = "The shape's centre, relative to what holds it."},
    {TL_KEY("radius", LENGTH(NUMBER)), SHAPE(radius),
     .doc = "Metres, for a sphere, cylinder or capsule."},
    {TL_KEY("height", LENGTH(NUMBER)), SHAPE(height),
     .doc = "The full height of a cylinder, capsule or prism."},
    {TL_KEY("size", LENGTH(VECTOR)), SHAPE(size), .doc = "The full lengths of a box's sides."},
    {TL_KEY("points", TL_LIST_OF(CORNER, TL_MAX_POINTS)), SHAPE(points),
     .doc = "Measured from `offset`: a prism's outline as [x, z] pairs ([x, y] with Z up), or a "
            "hull's [x, y, z] corners."},
    {TL_KEY("parts", TL_LIST_OF(TL_RECORD(tl_volume_keys), TL_MAX_PARTS)), SHAPE(parts),
     .doc = "The shapes of a union."},
};

tl_shape_kind tl_shape_of(const tl_value *keys)
{
    int index = tl_choice_index(&shape_type, tl_get_text(keys, "shape"));
    return index < 0 ? TL_SHAPE_NONE : (tl_shape_kind)index;
}

static bool is_among_fields(const char *key, size_t first)
{
    for (size_t i = first; i < TL_COUNT(shape_fields); i++)
        if (strcmp(shape_fields[i].name, key) == 0)
            return true;
    return false;
}

bool tl_is_shape_key(const char *key)
{
    return is_among_fields(key, 0);
}

bool tl_is_dimension(const char *key)
{
    return is_among_fields(key, FIRST_DIMENSION);
}

bool tl_shape_needs(tl_shape_kind shape, const char *key)
{
    const char *const *needs = tl_shapes[shape].needs;
    return (needs[0] && strcmp(needs[0], key) == 0) || (needs[1] && strcmp(needs[1], key) == 0);
}

static void check_points(const tl_key_path *shape_path, const tl_value *points, tl_shape_kind shape)
{
    tl_key_path path = tl_key_path_member(shape_path, "points");
    uint32_t width = shape == TL_SHAPE_PRISM ? 2 : 3, min_points = width + 1;
    if (points->size < min_points)
        tl_report_fault(&path, points, TL_ERR_BAD_VALUE, "has %u, but a %s needs %u or more",
                        points->size, tl_shapes[shape].name, min_points);
    uint32_t max = tl_limits_of(path.checker)->points;
    if (points->size > max)
        tl_report_fault(&path, points, TL_ERR_LIMIT,
                        "has %u entries, over the limit of %u (--max-points)", points->size, max);
    for (uint32_t i = 0; i < points->size; i++) {
        const tl_value *point = &points->items[i];
        if (point->kind == TL_LIST && point->size != width) {
            tl_key_path item = tl_key_path_item(&path, i);
            tl_report_mismatch(&item, point, "%u numbers in a %s", width, tl_shapes[shape].name);
            return;
        }
    }
}

static size_t count_parts(const tl_value *shape)
{
    size_t count = 0;
    EACH_ITEM (part, tl_get(shape, "parts"))
        count += 1 + count_parts(part);
    return count;
}

static void check_parts(const tl_key_path *shape_path, const tl_value *shape, const tl_value *parts)
{
    tl_key_path path = tl_key_path_member(shape_path, "parts");
    if (parts->size == 0)
        tl_report_fault(&path, parts, TL_ERR_BAD_VALUE,
                        "is empty, but a union needs a shape or more");
    else if (count_parts(shape) > TL_MAX_PARTS)
        tl_report_fault(&path, parts, TL_ERR_LIMIT, "passes the limit of %d, nested parts included",
                        TL_MAX_PARTS);
}

static void check_capsule(const tl_key_path *shape_path, const tl_value *map)
{
    const tl_value *height = tl_get(map, "height");
    double min = 2 * tl_as_number(tl_get(map, "radius"), 0);
    tl_key_path path = tl_key_path_member(shape_path, "height");
    if (tl_as_number(height, min) < min)
        tl_report_mismatch(&path, height, "%g or more: a capsule's height includes both round ends",
                           min);
}

static void check_dimension(const tl_key_path *path, const tl_value *map, tl_shape_kind shape,
                            const char *key)
{
    const tl_value *value = tl_get(map, key);
    bool needed = tl_shape_needs(shape, key);
    tl_key_path here = tl_key_path_member(path, key);
    if (!value && needed)
        tl_report_fault(&here, tl_get(map, "shape"), TL_ERR_BAD_VALUE,
                        "is missing, and a %s needs it", tl_shapes[shape].name);
    if (!value || tl_is_invalid(value))
        return;
    if (shape == TL_SHAPE_NONE)
        tl_report_fault(&here, value, TL_ERR_BAD_VALUE, "is given, but `shape` is missing");
    else if (!needed)
        tl_report_fault(&here, value, TL_ERR_BAD_VALUE, "is given, but a %s has none",
                        tl_shapes[shape].name);
    else if (value->kind == TL_LIST && shape == TL_SHAPE_UNION)
        check_parts(path, map, value);
    else if (value->kind == TL_LIST && shape != TL_SHAPE_BOX)
        check_points(path, value, shape);
}

void tl_shape_rule(const tl_key_path *path, const tl_value *map)
{
    tl_shape_kind shape = tl_shape_of(map);
    if (shape == TL_SHAPE_NONE && tl_get(map, "shape"))
        return;
    for (size_t i = FIRST_DIMENSION; i < TL_COUNT(shape_fields); i++)
        check_dimension(path, map, shape, shape_fields[i].name);
    if (shape == TL_SHAPE_CAPSULE)
        check_capsule(path, map);
}

const tl_record tl_shape_keys = {

    TL_FIELDS(shape_fields), .size = sizeof(tl_shape_def), .rule = tl_shape_rule};

#define ORIENTATION(member) TL_OPTIONAL_AT(tl_orientation, member)

static const tl_field orientation_fields[] = {
    {TL_KEY("yaw", &tl_degrees_type), ORIENTATION(yaw), .excludes = "rot",
     .doc = "Degrees about the up axis. With Y up, 90 turns +Z into +X."},
    {TL_KEY("rot", TL_TYPE(ROTATION, .min = -1e9, .max = 1e9)), ORIENTATION(rot), .excludes = "yaw",
     .doc = "A quaternion [x, y, z, w], in place of `yaw`."},
};

const tl_record tl_orientation_keys = {TL_FIELDS(orientation_fields),
                                       .size = sizeof(tl_orientation)};

static void volume_rule(const tl_key_path *path, const tl_value *map)
{
    if (tl_get(map, "shape"))
        return;
    EACH_MEMBER (member, map)
        if (tl_is_dimension(member->key.text))
            return; /* tl_shape_rule has reported it. */
    tl_report_missing(path, map, "shape");
}

static const tl_field volume_fields[] = {
    {.type = TL_RECORD(tl_shape_keys)},
    {.type = TL_RECORD(tl_orientation_keys), SHAPE(orientation)},
};

const tl_record tl_volume_keys = {
    "volume", "A trigger's `area`, or one of a union's `parts`. It turns about its `offset`.",
    TL_FIELDS(volume_fields), .size = sizeof(tl_shape_def), .rule = volume_rule};

static const tl_field interactor_area_fields[] = {
    {.type = TL_RECORD(tl_volume_keys)},
    {TL_KEY("exit_margin", &tl_metres_type), SHAPE(exit_margin),
     .doc = "An interactable in the area leaves it only when it is this many metres outside."},
};

const tl_record tl_interactor_area_keys = {"reach", "An interactor's `area`.",
                                           TL_FIELDS(interactor_area_fields),
                                           .size = sizeof(tl_shape_def)};
