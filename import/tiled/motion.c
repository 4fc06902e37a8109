/* Turns an object's line, and properties such as `speed` and `spin`, into its `motion`. */
#include "import/tiled/reader.h"

#include <ctype.h>

#define DEFAULT_SPEED 1.0
#define SUSPICIOUS_SPEED 30.0 /* metres a second; more is usually meant as pixels */
#define CORNER_REACH 0.5      /* metres within which an object counts as drawn on a corner */

typedef struct motion_builder {
    tl_import_ctx *ctx;
    const tl_tiled_entity *entity;
    tl_value keys;
} motion_builder;

static tl_value as_numbers(tl_import_ctx *ctx, const tl_value *given)
{
    static const char separators[] = ", \t\n";
    tl_value numbers = tl_list();
    EACH_ITEM (item, given)
        tl_list_add(ctx->arena, &numbers,
                    tl_guess_type(tl_get(item, "value") ? *tl_get(item, "value") : *item));
    for (const char *at = tl_as_text(given); at && *(at += strspn(at, separators));) {
        size_t size = strcspn(at, separators);
        tl_list_add(ctx->arena, &numbers, tl_guess_type(tl_untyped_text(ctx, at, size, given)));
        at += size;
    }
    tl_import_add_work(ctx, given, numbers.size);
    return numbers.size > 1 ? numbers : numbers.size == 1 ? numbers.items[0] : *given;
}

/* The values of Tiled's enums are often capitalised. */
static tl_value in_lower_case(tl_import_ctx *ctx, const tl_value *given)
{
    if (!tl_as_text(given))
        return *given;
    char *text = tl_arena_text(ctx->arena, given->text, strnlen(given->text, TL_MAX_NAME));
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return tl_text(text);
}

static tl_value convert(tl_import_ctx *ctx, const tl_value *properties, const char *key)
{
    const tl_value *given = tl_get(properties, key);
    if (strcmp(key, "wait") == 0)
        return as_numbers(ctx, given);
    if (strcmp(key, "repeat") == 0)
        return in_lower_case(ctx, given);
    bool face = tl_flag_property(ctx, properties, key, false);
    bool is_flag = strcmp(key, "face") == 0 && face == tl_flag_property(ctx, properties, key, true);
    return is_flag ? tl_bool(face) : tl_guess_type(*given);
}

static void ignore(const motion_builder *self, const char *key, const char *cause)
{
    tl_import_warn(self->ctx, &self->entity->draft.at, "%s of %s is left out of its motion: %s",
                   key, tl_quote(self->entity->imported->name).text, cause);
}

/* Returns the owner's property as a key of `motion`, or null if it is absent, blank or unusable. */
static tl_value read_key_of(const motion_builder *self, const tl_tiled_entity *owner,
                            const char *key)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_value *given = tl_optional_field(&owner->properties, key);
    if (!given || (tl_as_text(given) && !given->text[0]))
        return tl_null();
    tl_value value = convert(ctx, &owner->properties, key), checked;
    tl_value patch = TL_MAP_OF(ctx->arena, {key, value});
    tl_checker checker = {.arena = ctx->arena, .limits = ctx->def->limits};
    if (tl_check(&checker, &tl_motion_keys, TL_CHECK_PATCH, &patch, &checked))
        return value;
    ignore(self, key, checker.error.message);
    return tl_null();
}

/* The object's own property overrides its line's. */
static tl_value read_key(const motion_builder *self, const char *key)
{
    const tl_tiled_entity *entity = self->entity;
    tl_value own = read_key_of(self, entity, key);
    return own.kind != TL_NULL || entity->line == entity ? own
                                                         : read_key_of(self, entity->line, key);
}

static void put_key(motion_builder *self, const char *key, tl_value value)
{
    if (value.kind != TL_NULL)
        tl_map_add(self->ctx->arena, &self->keys, key, value);
}

static tl_value read_speed(const motion_builder *self)
{
    const tl_import_object *object = self->entity->imported;
    tl_value speed = read_key(self, "speed");
    if (speed.kind == TL_NULL)
        tl_import_warn(self->ctx, &object->at, "%s goes at %g m/s: give it or its path a `speed`",
                       tl_quote(object->name).text, DEFAULT_SPEED);
    else if (tl_as_number(&speed, 0) > SUSPICIOUS_SPEED)
        tl_import_warn(self->ctx, &object->at, "%s goes at %g m/s: `speed` is not in pixels",
                       tl_quote(object->name).text, tl_as_number(&speed, 0));
    return speed.kind == TL_NULL ? tl_float(DEFAULT_SPEED) : speed;
}

static double distance_to_leg(tl_vec3 pos, tl_vec3 from, tl_vec3 to)
{
    tl_vec3 leg = tl_sub(to, from);
    double share = tl_dot(tl_sub(pos, from), leg) / tl_max(tl_dot(leg, leg), 1e-12);
    return tl_length(tl_sub(pos, tl_lerp(from, to, tl_min(tl_max(share, 0), 1))));
}

/* Returns the corner at which an object joins a loop, so that those on one loop keep apart. */
static uint32_t find_first_corner(tl_points loop, tl_vec3 pos)
{
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < loop.count; i++) {
        double distance = distance_to_leg(pos, loop.items[i], loop.items[(i + 1) % loop.count]);
        if (distance < least)
            nearest = i;
        least = tl_min(least, distance);
    }
    if (tl_length(tl_sub(pos, loop.items[nearest])) <= CORNER_REACH)
        return nearest;
    return nearest + 1 < loop.count ? nearest + 1 : 0;
}

/* Returns `count` items, starting at `first` and wrapping around. */
static tl_value rotated(tl_import_ctx *ctx, tl_value list, uint32_t first, uint32_t count)
{
    if (list.kind != TL_LIST)
        return list;
    tl_value items = tl_list();
    for (uint32_t i = 0; i < count; i++)
        tl_list_add(ctx->arena, &items, list.items[(first + i) % count]);
    return items;
}

static void add_path(motion_builder *self)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_tiled_entity *line = self->entity->line;
    tl_points points = tl_tiled_line_points(ctx, &line->layer->grid, &line->source);
    if (points.count < 2) {
        ignore(self, "path", "the line has fewer than two points");
        return;
    }
    uint32_t drawn = points.count;
    bool ends_at_start = drawn > 2 && tl_vec3_equal(points.items[0], points.items[drawn - 1]);
    tl_value repeat = read_key(self, "repeat"), wait = read_key(self, "wait"), path = tl_list();
    if (repeat.kind == TL_NULL && (ends_at_start || line->kind == TL_TILED_POLYGON))
        repeat = tl_text("loop");
    bool loops = tl_as_text(&repeat) && strcmp(repeat.text, "loop") == 0;
    points.count -= loops && ends_at_start;
    if (wait.kind == TL_LIST && wait.size != drawn && wait.size != points.count) {
        ignore(self, "wait",
               tl_arena_printf(ctx->arena, "it has %u numbers, but the path has %u points",
                               wait.size, points.count));
        wait = tl_null();
    }
    for (uint32_t i = 0; i < points.count; i++)
        tl_list_add(ctx->arena, &path, tl_vector(ctx->arena, points.items[i]));
    uint32_t first = loops ? find_first_corner(points, self->entity->pos) : 0;
    /* An entity without `pos` would start on its path. */
    tl_value *pose = &self->entity->imported->pose;
    if (!tl_get(pose, "pos"))
        tl_map_add(ctx->arena, pose, "pos", tl_vector(ctx->arena, (tl_vec3){0}));
    put_key(self, "path", rotated(ctx, path, first, points.count));
    put_key(self, "speed", read_speed(self));
    put_key(self, "wait", rotated(ctx, wait, first, points.count));
    put_key(self, "repeat", repeat);
    tl_value face = read_key(self, "face");
    if (face.kind == TL_BOOL && face.boolean)
        put_key(self, "face", face);
}

/* Tiled's angles are clockwise on the map, and a yaw is anticlockwise. */
static void add_spin(motion_builder *self)
{
    tl_value spin = read_key_of(self, self->entity, "spin");
    if (tl_as_number(&spin, 0) == 0)
        return;
    if (tl_get(&self->keys, "face"))
        ignore(self, "spin", "it cannot be given with `face`");
    else
        put_key(self, "spin", tl_float(-tl_as_number(&spin, 0)));
}

bool tl_tiled_is_motion_property(const char *name)
{
    return tl_is_one_of(name, "path", "speed", "wait") ||
           tl_is_one_of(name, "repeat", "face", "spin") || tl_after_prefix(name, "wait.");
}

void tl_tiled_add_motion(tl_import_ctx *ctx, const tl_tiled_entity *entity)
{
    tl_import_object *object = entity->imported;
    motion_builder self = {ctx, entity, tl_map()};
    if (entity->line)
        add_path(&self);
    add_spin(&self);
    if (self.keys.size == 0)
        return;
    tl_map_add(ctx->arena, &object->keys, "motion", self.keys);
    /* A trigger ignores walls by itself only while it is static. */
    if (tl_import_is_trigger(ctx, object))
        tl_map_add(ctx->arena, &object->keys, "trigger",
                   TL_MAP_OF(ctx->arena, {"ignore_static", tl_bool(true)}));
}
