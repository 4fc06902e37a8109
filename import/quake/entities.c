/* A .map's entities as triggers, and as the controllers that they fire. */
#include "import/quake/quake.h"

#define UNITS_PER_METRE 32

typedef struct quake_reader {
    tl_job *job;
    double metres_per_unit;
    tl_buffer *hulls;         /* of tl_points */
    tl_register controllers;  /* by targetname */
    tl_register class_counts; /* of int64_t */
    tl_register omitted;      /* TrenchBroom's layers and groups that are not for export, by id */
} quake_reader;

static const char *key_of(const tl_quake_entity *entity, const char *key)
{
    const char *value = tl_as_text(tl_get(&entity->keys, key));
    return value ? value : "";
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* TrenchBroom writes a layer or a group before what is in it. */
static bool is_omitted(const quake_reader *r, const tl_quake_entity *entity)
{
    return strcmp(key_of(entity, "_tb_layer_omit_from_export"), "1") == 0 ||
           tl_register_find(&r->omitted, key_of(entity, "_tb_layer")) ||
           tl_register_find(&r->omitted, key_of(entity, "_tb_group"));
}

static bool is_trigger(const tl_quake_entity *entity)
{
    return starts_with(key_of(entity, "classname"), "trigger_") && entity->brushes;
}

/* All keys but the editor's own, and those that have become the place or the `label`. */
static void add_properties(tl_job *job, tl_value *properties, const tl_quake_entity *entity,
                           const char *label)
{
    for (uint32_t i = 0; i < entity->keys.size; i++) {
        const char *key = entity->keys.members[i].key.text;
        tl_value value = entity->keys.members[i].value;
        bool names = strcmp(key, "name") == 0 || strcmp(key, "targetname") == 0;
        if (starts_with(key, "_tb_") || strcmp(key, "origin") == 0 ||
            (names && strcmp(value.text, label) == 0))
            continue;
        if (!names && strcmp(key, "prompt") != 0)
            value = tl_guess_type(value);
        tl_add_property(job, properties, key, &value);
    }
}

static void place_at_origin(quake_reader *r, const tl_quake_entity *entity, tl_thing *thing)
{
    const tl_value *origin = tl_get(&entity->keys, "origin");
    if (!origin || origin->size == 0)
        return;
    double numbers[3];
    const char *at = origin->text;
    for (size_t i = 0; i < TL_COUNT(numbers); i++) {
        at += strspn(at, " \t");
        tl_value word = *origin;
        word.kind = TL_PLAIN;
        word.size = (uint32_t)strcspn(at, " \t");
        word.text = tl_arena_text(r->job->arena, at, word.size);
        numbers[i] = tl_expect_number(r->job, &word, "a coordinate of origin");
        at += word.size;
    }
    tl_vec3 pos = {numbers[0], numbers[1], numbers[2]};
    tl_put_vector(r->job, &thing->pose, "pos", tl_scale(pos, r->metres_per_unit));
}

/* Leaves in `hulls` the corners, in metres, of each brush with a volume. Returns their middle. */
static tl_vec3 find_hulls(quake_reader *r, const tl_quake_entity *entity)
{
    tl_bounds bounds = TL_EMPTY_BOUNDS;
    tl_buffer_clear(r->hulls);
    for (const tl_brush *brush = entity->brushes; brush; brush = brush->next) {
        tl_vec3 corners[TL_MAX_BRUSH_CORNERS];
        tl_points hull = {.count = tl_brush_corners(r->job, brush, corners)};
        if (hull.count == 0) {
            tl_job_warn(r->job, &brush->at, "this brush is skipped: its faces enclose no volume");
            continue;
        }
        hull.items = TL_JOB_NEW(r->job, tl_vec3, hull.count);
        for (uint32_t i = 0; i < hull.count; i++)
            hull.items[i] = tl_scale(corners[i], r->metres_per_unit);
        tl_widen(&bounds, hull);
        tl_buffer_append(r->hulls, &hull, sizeof hull);
    }
    return r->hulls->size ? tl_tidy_point(tl_lerp(bounds.min, bounds.max, 0.5)) : (tl_vec3){0};
}

/* The entity goes to the middle of its brushes, which are in the map's own coordinates. */
static bool shape_from_brushes(quake_reader *r, const tl_quake_entity *entity, tl_thing *thing)
{
    tl_job *job = r->job;
    tl_vec3 middle = find_hulls(r, entity);
    tl_value parts = tl_list();
    for (size_t k = 0; k < r->hulls->size / sizeof(tl_points); k++) {
        tl_points hull = ((const tl_points *)r->hulls->bytes)[k];
        for (uint32_t i = 0; i < hull.count; i++)
            hull.items[i] = tl_sub(hull.items[i], middle);
        tl_list_add(job->arena, &parts, tl_new_hull(job, tl_distinct_points(hull)));
    }
    if (parts.size == 0) {
        tl_skip(job, "entities whose brushes have no volume", thing->label, thing->number);
        return false;
    }
    tl_put_vector(job, &thing->pose, "pos", middle);
    thing->shape = tl_new_union(job, parts);
    return tl_shape_is_sound(job, thing, &thing->shape);
}

/* Counted within its class, so that adding a light renames no trigger. */
static int64_t next_number(quake_reader *r, const char *classname)
{
    int64_t *count = tl_register_find(&r->class_counts, classname);
    if (!count) {
        count = TL_JOB_NEW(r->job, int64_t, 1);
        tl_register_set(r->job, &r->class_counts, classname, count);
    }
    return ++*count;
}

/* A trigger, or something to press. */
static void add_actor(quake_reader *r, const tl_quake_entity *entity)
{
    const char *classname = key_of(entity, "classname"), *name = key_of(entity, "name");
    tl_thing draft = {.role = is_trigger(entity) ? TL_THING_TRIGGER : TL_THING_PLAIN,
                      .at = entity->keys,
                      .label = name[0] ? name : classname,
                      .number = next_number(r, classname),
                      .numbered = !name[0],
                      .pose = tl_map()};
    if (!entity->brushes)
        place_at_origin(r, entity, &draft);
    else if (!shape_from_brushes(r, entity, &draft))
        return;
    if (entity->patch_count > 0)
        tl_skip(r->job, "curved patches, which have no inside, in", draft.label, draft.number);

    tl_thing *thing = tl_thing_add(r->job, draft);
    if (is_trigger(entity) && strcmp(classname, "trigger_once") == 0)
        tl_add_property(r->job, &thing->properties, "once", (tl_value[]){tl_bool(true)});
    add_properties(r->job, &thing->properties, entity, thing->label);
}

/* An entity of its own, as a trigger with a controller would not follow its target. The first that
 * has the name gives it its place and its properties. */
static void add_controller(quake_reader *r, const tl_quake_entity *entity, bool is_actor)
{
    const char *name = key_of(entity, "targetname");
    tl_thing *thing = tl_thing_add(r->job, (tl_thing){TL_THING_CONTROLLER, entity->keys, name,
                                                      .number = r->controllers.values.count + 1});
    tl_register_set(r->job, &r->controllers, name, thing);
    if (entity->brushes)
        tl_put_vector(r->job, &thing->pose, "pos", find_hulls(r, entity));
    else
        place_at_origin(r, entity, thing);
    if (!is_actor)
        add_properties(r->job, &thing->properties, entity, thing->label);
}

static void read_entity(quake_reader *r, const tl_quake_entity *entity)
{
    tl_job *job = r->job;
    const char *classname = key_of(entity, "classname"), *name = key_of(entity, "targetname");
    if (strcmp(classname, "worldspawn") == 0) {
        add_properties(job, &job->properties, entity, "");
        if (entity->brushes)
            tl_skip(job, "entities that neither trigger nor have a targetname", classname, 0);
        return;
    }
    if (is_omitted(r, entity)) {
        if (key_of(entity, "_tb_id")[0])
            tl_register_set(job, &r->omitted, key_of(entity, "_tb_id"), r);
        tl_skip(job, "entities in layers that are omitted from export", classname, 0);
        return;
    }
    bool is_actor = is_trigger(entity) || tl_is_interactable(job, &entity->keys);
    bool is_first = name[0] && !tl_register_find(&r->controllers, name);
    if (is_actor)
        add_actor(r, entity);
    if (is_first)
        add_controller(r, entity, is_actor);
    else if (!is_actor && name[0])
        tl_skip(job, "further entities of a targetname, which share its controller", name, 0);
    else if (!is_actor)
        tl_skip(job, "entities that neither trigger nor have a targetname", classname, 0);
}

/* A target that is followed need not stay as a var, and one that leads nowhere should not. */
static void connect_target(quake_reader *r, tl_thing *thing)
{
    tl_value kept = tl_map();
    for (uint32_t i = 0; i < thing->properties.size; i++)
        if (strcmp(thing->properties.members[i].key.text, "target") != 0)
            tl_map_add(r->job->arena, &kept, thing->properties.members[i].key.text,
                       thing->properties.members[i].value);
    const tl_value *target = tl_get(&thing->at, "target");
    if (!target || !target->text[0])
        return;
    tl_thing *controller = tl_register_find(&r->controllers, target->text);
    if (!controller)
        tl_job_warn(r->job, target, "target %s of %s is skipped: no entity has that targetname",
                    tl_quote(target->text).text, tl_quote(thing->name).text);
    else if (thing->role != TL_THING_CONTROLLER)
        thing->target = controller;
    if (!controller || thing->target)
        thing->properties = kept;
}

void tl_read_quake(tl_job *job, const tl_job_file *text)
{
    quake_reader r = {.job = job, .hulls = tl_job_buffer(job)};
    r.metres_per_unit = 1 / (job->def->units > 0 ? job->def->units : UNITS_PER_METRE);
    job->z_up = true;
    for (const tl_quake_entity *entity = tl_parse_quake(job, text); entity; entity = entity->next)
        read_entity(&r, entity);
    tl_name_things(job);
    EACH_THING (thing, job)
        if (tl_get(&thing->properties, "target"))
            connect_target(&r, thing);
}
