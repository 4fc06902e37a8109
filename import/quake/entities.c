/* Turns a .map's entities into triggers, interactables and the controllers that they target. */
#include "import/quake/quake.h"

#define UNITS_PER_METRE 32

typedef struct quake_reader {
    tl_import_ctx *ctx;
    double metres_per_unit;
    TL_ARRAY(tl_points) hulls;   /* the corners of each brush of the current entity */
    tl_ordered_map controllers;  /* by targetname */
    tl_ordered_map class_counts; /* int64_t counters, by classname */
    tl_ordered_map omitted; /* TrenchBroom's layers and groups that are not for export, by id */
} quake_reader;

static const char *key_of(const tl_quake_entity *entity, const char *key)
{
    const char *value = tl_get_text(&entity->keys, key);
    return value ? value : "";
}

/* TrenchBroom writes a layer or a group before what is in it. */
static bool is_omitted(const quake_reader *self, const tl_quake_entity *entity)
{
    return strcmp(key_of(entity, "_tb_layer_omit_from_export"), "1") == 0 ||
           tl_ordered_map_get(&self->omitted, key_of(entity, "_tb_layer")) ||
           tl_ordered_map_get(&self->omitted, key_of(entity, "_tb_group"));
}

static bool is_trigger(const tl_quake_entity *entity)
{
    return tl_after_prefix(key_of(entity, "classname"), "trigger_") && entity->brushes.count;
}

/* Adds the entity's keys as properties, except TrenchBroom's, `origin` and the one in `label`. */
static void add_properties(tl_import_ctx *ctx, tl_value *properties, const tl_quake_entity *entity,
                           const char *label)
{
    EACH_MEMBER (member, &entity->keys) {
        const char *key = member->key.text;
        tl_value value = member->value;
        bool is_name = strcmp(key, "name") == 0 || strcmp(key, "targetname") == 0;
        if (tl_after_prefix(key, "_tb_") || strcmp(key, "origin") == 0 ||
            (is_name && strcmp(value.text, label) == 0))
            continue;
        if (!is_name && strcmp(key, "prompt") != 0)
            value = tl_guess_type(value);
        tl_add_property(ctx, properties, key, &value);
    }
}

static void place_at_origin(quake_reader *self, const tl_quake_entity *entity,
                            tl_import_object *object)
{
    const tl_value *origin = tl_get(&entity->keys, "origin");
    if (!origin || origin->size == 0)
        return;
    double numbers[3];
    const char *at = origin->text;
    for (size_t i = 0; i < TL_COUNT(numbers); i++) {
        at += strspn(at, " \t");
        tl_value word = tl_untyped_text(self->ctx, at, strcspn(at, " \t"), origin);
        numbers[i] = tl_expect_number(self->ctx, &word, "a coordinate of origin");
        at += word.size;
    }
    tl_vec3 pos = {numbers[0], numbers[1], numbers[2]};
    tl_put_vector(self->ctx, &object->pose, "pos", tl_scale(pos, self->metres_per_unit));
}

/* Fills `hulls` with the corners of each brush, in metres. Returns the centre of their bounds. */
static tl_vec3 find_hulls(quake_reader *self, const tl_quake_entity *entity)
{
    tl_bounds bounds = TL_EMPTY_BOUNDS;
    self->hulls.count = 0;
    TL_EACH (brush, entity->brushes) {
        tl_vec3 corners[TL_MAX_BRUSH_CORNERS];
        tl_points hull = {.count = tl_brush_corners(self->ctx, brush, corners)};
        if (hull.count == 0) {
            tl_import_warn(self->ctx, &brush->at,
                           "this brush is skipped: its faces enclose no volume");
            continue;
        }
        hull.items = TL_IMPORT_NEW(self->ctx, tl_vec3, hull.count);
        for (uint32_t i = 0; i < hull.count; i++)
            hull.items[i] = tl_scale(corners[i], self->metres_per_unit);
        tl_bounds_add_points(&bounds, hull);
        TL_APPEND_IN(self->ctx->arena, self->hulls) = hull;
    }
    return self->hulls.count ? tl_round_point(tl_lerp(bounds.min, bounds.max, 0.5)) : (tl_vec3){0};
}

/* Brushes are in map coordinates, so the entity is placed at their centre. */
static bool shape_from_brushes(quake_reader *self, const tl_quake_entity *entity,
                               tl_import_object *object)
{
    tl_import_ctx *ctx = self->ctx;
    tl_vec3 middle = find_hulls(self, entity);
    tl_value parts = tl_list();
    TL_EACH (hull, self->hulls) {
        TL_EACH (point, *hull)
            *point = tl_sub(*point, middle);
        tl_list_add(ctx->arena, &parts, tl_new_hull(ctx, tl_distinct_points(*hull)));
    }
    if (parts.size == 0) {
        tl_import_skip(ctx, "entities whose brushes have no volume", object->label, object->number);
        return false;
    }
    tl_put_vector(ctx, &object->pose, "pos", middle);
    object->shape = tl_new_union(ctx, parts);
    return tl_import_check_or_skip_shape(ctx, object, &object->shape);
}

/* Entities are numbered within their class, so that adding a light renames no trigger. */
static int64_t next_number(quake_reader *self, const char *classname)
{
    int64_t *count =
        tl_ordered_map_get_or_add(self->ctx, &self->class_counts, classname, sizeof *count);
    return ++*count;
}

static void add_trigger_or_interactable(quake_reader *self, const tl_quake_entity *entity)
{
    const char *classname = key_of(entity, "classname"), *name = key_of(entity, "name");
    tl_import_object draft = {.role = is_trigger(entity) ? TL_IMPORT_TRIGGER : TL_IMPORT_PLAIN,
                              .at = entity->keys,
                              .label = name[0] ? name : classname,
                              .number = next_number(self, classname),
                              .numbered = !name[0],
                              .pose = tl_map()};
    if (!entity->brushes.count)
        place_at_origin(self, entity, &draft);
    else if (!shape_from_brushes(self, entity, &draft))
        return;
    if (entity->patch_count > 0)
        tl_import_skip(self->ctx, "curved patches, which have no inside, in", draft.label,
                       draft.number);

    tl_import_object *object = tl_import_add_object(self->ctx, draft);
    if (is_trigger(entity) && strcmp(classname, "trigger_once") == 0)
        tl_add_property(self->ctx, &object->properties, "once", (tl_value[]){tl_bool(true)});
    add_properties(self->ctx, &object->properties, entity, object->label);
}

/* A controller is a separate entity, because a trigger that had one would not follow its target.
 * The first entity with a targetname gives the controller its position and properties. */
static void add_controller(quake_reader *self, const tl_quake_entity *entity, bool has_component)
{
    const char *name = key_of(entity, "targetname");
    tl_import_object *object = tl_import_add_object(
        self->ctx, (tl_import_object){TL_IMPORT_CONTROLLER, entity->keys, name,
                                      .number = self->controllers.values.count + 1});
    tl_ordered_map_set(self->ctx, &self->controllers, name, object);
    if (entity->brushes.count)
        tl_put_vector(self->ctx, &object->pose, "pos", find_hulls(self, entity));
    else
        place_at_origin(self, entity, object);
    if (!has_component)
        add_properties(self->ctx, &object->properties, entity, object->label);
}

static void read_entity(quake_reader *self, const tl_quake_entity *entity)
{
    tl_import_ctx *ctx = self->ctx;
    const char *classname = key_of(entity, "classname"), *name = key_of(entity, "targetname");
    if (strcmp(classname, "worldspawn") == 0) {
        add_properties(ctx, &ctx->properties, entity, "");
        if (entity->brushes.count)
            tl_import_skip(ctx, "entities that neither trigger nor have a targetname", classname,
                           0);
        return;
    }
    if (is_omitted(self, entity)) {
        if (key_of(entity, "_tb_id")[0])
            tl_ordered_map_set(ctx, &self->omitted, key_of(entity, "_tb_id"), self);
        tl_import_skip(ctx, "entities in layers that are omitted from export", classname, 0);
        return;
    }
    bool has_component = is_trigger(entity) || tl_is_interactable(ctx, &entity->keys);
    bool is_first = name[0] && !tl_ordered_map_get(&self->controllers, name);
    if (has_component)
        add_trigger_or_interactable(self, entity);
    if (is_first)
        add_controller(self, entity, has_component);
    else if (!has_component && name[0])
        tl_import_skip(ctx, "further entities of a targetname, which share its controller", name,
                       0);
    else if (!has_component)
        tl_import_skip(ctx, "entities that neither trigger nor have a targetname", classname, 0);
}

/* Connects the object to its `target`. Only a controller keeps a valid `target` as a var. */
static void connect_target(quake_reader *self, tl_import_object *object)
{

    const tl_value *target = tl_get(&object->at, "target");
    if (!target || !target->text[0])
        return;
    tl_import_object *controller = tl_ordered_map_get(&self->controllers, target->text);
    if (!controller)
        tl_import_warn(self->ctx, target,
                       "target %s of %s is skipped: no entity has that targetname",
                       tl_quote(target->text).text, tl_quote(object->name).text);
    else if (object->role != TL_IMPORT_CONTROLLER)
        object->target = controller;
    if (!controller || object->target)
        object->properties = tl_map_without(self->ctx->arena, &object->properties, "target");
}

void tl_read_quake(tl_import_ctx *ctx, const tl_import_file *text)
{
    quake_reader self = {.ctx = ctx};
    self.metres_per_unit = 1 / (ctx->def->units > 0 ? ctx->def->units : UNITS_PER_METRE);
    ctx->z_up = true;
    tl_quake_entities entities = tl_parse_quake(ctx, text);
    TL_EACH (entity, entities)
        read_entity(&self, entity);
    tl_import_assign_names(ctx);
    EACH_OBJECT (object, ctx)
        if (tl_get(&object->properties, "target"))
            connect_target(&self, object);
}
